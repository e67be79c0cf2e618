//! The keys at the top of a catalog, beside its sections.

use catalogen_formats::yaml::{Content, Node};
use catalogen_rules::name;

use super::{Checker, Location, SECTIONS};
use crate::syntax;

const FORMAT_VERSION: u64 = 1;
/// Cargo keeps these for itself, or they would clash with what a generated crate needs.
pub const RESERVED_NAMES: [&str; 5] = ["build", "catalogen", "deps", "examples", "incremental"];

impl Checker<'_> {
    /// Those of one file. `None` for a format that this version cannot judge.
    fn top_keys(&mut self, root: Location<'_>) -> Option<syntax::Catalog> {
        let is_section = |key: &str, node: &Node| match node.content {
            Content::List(_) => key == "tests",
            Content::Map(_) => {
                SECTIONS.iter().any(|section| name::nearest(key, [*section]).is_some())
            }
            Content::Null => key == "tests" || SECTIONS.contains(&key),
            _ => false,
        };
        let value = |key, at: Location<'_>| match (is_section(key, at.node), key) {
            (true, "tests") => serde_yaml::Value::Sequence(Vec::new()),
            (true, _) => serde_yaml::Value::Mapping(Default::default()),
            (false, _) => at.node.to_value(),
        };
        let head = root.entries().map(|(key, at)| (key.into(), value(key, at))).collect();
        let head: syntax::Catalog = self
            .read_value(root, serde_yaml::Value::Mapping(head), crate::model::source::read)
            .unwrap_or_default();
        match head.catalogen {
            Some(FORMAT_VERSION) => {}
            None if root.node.position.file > 0 => {}
            None => self.absent(
                root.key(),
                "the format version is missing",
                "start the catalog with `catalogen: 1`",
            ),
            Some(other) => {
                self.error(
                    root.get("catalogen"),
                    format!("this catalogen reads format 1, not {other}"),
                    "upgrade catalogen, or write `catalogen: 1`",
                );
                return None;
            }
        }
        Some(head)
    }

    /// Those of the first file. An included one may be a catalog by itself, with a name of its own.
    pub(super) fn head(&mut self) -> Option<syntax::Catalog> {
        let root = self.root;
        for included in &self.files.roots[1..] {
            self.top_keys(Location::root(included))?;
        }
        self.is_damaged = false;
        let head = self.top_keys(root)?;
        match head.name.as_deref() {
            None => {
                self.absent(root.key(), "the server has no name", "add one, as in `name: support`")
            }
            Some(name) if RESERVED_NAMES.contains(&name) => self.error(
                root.get("name"),
                format!("a program cannot be named `{name}`"),
                "choose another name",
            ),
            Some(name) => drop(self.rule(root.get("name"), name::check(name))),
        }
        let is_version = |version: &str| {
            version
                .split('.')
                .map(|part| part.parse::<u32>().is_ok_and(|number| number.to_string() == part))
                .eq([true; 3])
        };
        if head.version.as_deref().is_some_and(|version| !is_version(version)) {
            self.error(
                root.get("version"),
                "a version has three numbers",
                "write one such as 1.0.0",
            );
        }
        Some(head)
    }
}
