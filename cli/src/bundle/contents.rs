//! The catalog that goes into a bundle, and the files that it names.
//!
//! It is written anew, since the original's comments, tests and inline drafts must stay behind.

use std::collections::BTreeSet;
use std::fs;

use anstream::eprintln;
use anyhow::{Context, bail, ensure};
use catalogen_articles::{Pack, Settings};
use catalogen_formats::yaml::{Content, Node};
use catalogen_rules::{Invalid, name};
use catalogen_spec::Catalog;
use catalogen_spec::model::{Action, Database, Item, Source};
use heck::ToShoutySnakeCase;

use super::CATALOG;
use crate::catalog;

/// What still applies once a source's articles are read.
const SEARCH_KEYS: [&str; 5] = ["articles", "language", "scopes", "semantic", "synonyms"];

#[derive(Default)]
pub(super) struct Contents(Vec<(String, Vec<u8>)>);

impl Contents {
    /// `tree` is the YAML of `catalog`, and `scopes` are those that its reader is meant to have.
    pub fn of(catalog: &Catalog, mut tree: Node, scopes: &[String]) -> anyhow::Result<Self> {
        if let Some(item) = catalog.own_rust().next() {
            bail!(Invalid::new(
                format!("`{}` is written in Rust, which a served catalog cannot run", item.name),
                "remove it, or hand out the generated program"
            ));
        }
        let mut contents = Self::default();
        tree.retain(|key| key != "include" && key != "tests");
        remove_notes(&mut tree);
        if let Some(sources) = tree.get_mut("sources") {
            sources.retain(|key| catalog.used_sources().any(|(name, _)| name == key));
            for (name, source) in catalog.used_sources() {
                let entry = sources.get_mut(name).context("a source is not in its catalog")?;
                contents.source(catalog, name, source, entry, scopes)?;
            }
        }
        for item in &catalog.items {
            if matches!(item.action, Action::File { .. } | Action::Text(_) | Action::Template(_)) {
                require_scopes(&format!("the text of `{}`", item.name), &[item], scopes)?;
            }
            let Action::File { path, bytes, .. } = &item.action else { continue };
            let entry =
                tree.get_mut("resources").and_then(|all| all.get_mut(&item.name)?.get_mut("file"));
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            *entry.context("a resource is not in its catalog")? =
                contents.add(&name, bytes.clone());
        }
        contents.0.push((CATALOG.to_owned(), (flow(&tree, 0) + "\n").into_bytes()));
        Ok(contents)
    }

    fn source(
        &mut self,
        catalog: &Catalog,
        name: &str,
        source: &Source,
        entry: &mut Node,
        scopes: &[String],
    ) -> anyhow::Result<()> {
        match source {
            Source::Articles(settings)
                if settings.model.as_ref().is_some_and(|model| model.starts_with(['.', '/'])) =>
            {
                bail!(Invalid::new(
                    format!("the model of `{name}` is a folder here"),
                    "name one on the hub under `semantic`"
                ))
            }
            Source::Articles(settings) if settings.remote().is_none() => {
                let uses =
                    |item: &&Item| !item.is_internal() && item.action.sources().contains(&name);
                let readers = Vec::from_iter(catalog.items.iter().filter(uses));
                require_scopes(&format!("the articles of `{name}`"), &readers, scopes)?;
                let pack = edition(name, settings, scopes).pack()?;
                ensure!(
                    !pack.bytes()?.is_empty(),
                    Invalid::new(
                        format!("`{name}` has no article that may be packed"),
                        "pass `--scope` for its internal ones"
                    )
                );
                entry.retain(|key| SEARCH_KEYS.contains(&key));
                let file = self.add(&format!("articles.{}", Pack::EXTENSION), pack.bytes()?.into());
                entry.get_mut("articles").into_iter().for_each(|place| place.clone_from(&file));
            }
            // It may hold far more than its tools give, and a copy would take their writes.
            Source::Database(Database::Sqlite(settings)) => {
                let location = &settings.location;
                if let Some(place) =
                    entry.get_mut("sqlite").filter(|_| !is_required_variable(location))
                {
                    *place = text(format!("${{{}_DATABASE}}", name.to_shouty_snake_case()));
                }
                eprintln!(
                    "{name}: the database is not packed; the install dialog asks for its file"
                );
            }
            Source::Articles(_) | Source::Rest(_) | Source::Database(_) => {}
        }
        if let Some(place) = entry.get_mut("ca")
            && let Some(file) = place.text().filter(|file| !is_required_variable(file))
        {
            ensure!(
                !file.contains("${"),
                Invalid::new(
                    format!("the `ca` of `{name}` can be a file of this machine"),
                    "write the file's path, or a variable with no default"
                )
            );
            let certificates = fs::read(catalog.folder.join(file))
                .with_context(|| format!("cannot read `{file}`"))?;
            let has_key = String::from_utf8_lossy(&certificates).contains("PRIVATE KEY");
            ensure!(
                !has_key,
                Invalid::new(
                    format!("`{file}` holds a private key"),
                    "keep only certificates in it"
                )
            );
            *place = self.add("ca.pem", certificates);
        }
        Ok(())
    }

    /// Returns its path. Each file has a folder of its own, so that it can keep its name.
    fn add(&mut self, name: &str, bytes: Vec<u8>) -> Node {
        let path = format!("data/{}/{name}", self.0.len() + 1);
        self.0.push((path.clone(), bytes));
        text(path)
    }

    pub fn files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.0.iter().map(|(path, bytes)| (path.as_str(), bytes.as_slice()))
    }

    /// The catalog as it will be read, with nothing else around it.
    pub fn check(&self) -> anyhow::Result<Catalog> {
        let folder = tempfile::tempdir()?;
        for (path, bytes) in self.files() {
            let path = folder.path().join(path);
            fs::create_dir_all(path.with_file_name(""))?;
            fs::write(path, bytes)?;
        }
        catalog::load(&folder.path().join(CATALOG))
    }
}

/// A scope guards nothing in a file that anyone can unzip, so its content goes in only on request.
fn require_scopes(content: &str, readers: &[&Item], held: &[String]) -> Result<(), Invalid> {
    let needed = readers.iter().flat_map(|item| &item.scopes);
    let lacking = BTreeSet::from_iter(needed.filter(|scope| !held.contains(scope)).cloned());
    let lacking = Vec::from_iter(lacking);
    match lacking.is_empty() {
        true => Ok(()),
        false => Err(Invalid::new(
            format!(
                "whoever has the bundle could read {content}, without the scope {}",
                name::list(&lacking)
            ),
            format!(
                "pass `--scope {}` if it is only for such people, or remove what needs it",
                lacking.join(" --scope ")
            ),
        )),
    }
}

/// Removes the `x-` keys, which hold the author's notes and what YAML anchors were set on.
fn remove_notes(tree: &mut Node) {
    let remove = |node: &mut Node| node.retain(|key| !key.starts_with("x-"));
    remove(tree);
    for section in ["sources", "tools", "resources", "prompts"] {
        for entry in tree.get_mut(section).into_iter().flat_map(Node::children_mut) {
            remove(entry);
            entry.get_mut("params").into_iter().flat_map(Node::children_mut).for_each(remove);
        }
    }
}

/// Whether it is `${NAME}` and no more.
fn is_required_variable(text: &str) -> bool {
    let name = text.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
    name.is_some_and(|name| !name.contains([':', '}']))
}

fn edition(name: &str, settings: &Settings, scopes: &[String]) -> Settings {
    match settings.for_staff() {
        Some(staff) if settings.internal_scopes.iter().all(|scope| scopes.contains(scope)) => staff,
        Some(_) => {
            let flags = settings.internal_scopes.join(" --scope ");
            eprintln!("{name}: its internal articles are left out; `--scope {flags}` packs them");
            settings.clone()
        }
        None => settings.clone(),
    }
}

fn text(text: String) -> Node {
    Node { content: Content::Quoted(text), ..Node::default() }
}

/// YAML that reads as `node` did. A number keeps its spelling, as in `1.10`.
fn flow(node: &Node, depth: usize) -> String {
    let indent = |depth| format!("\n{}", "  ".repeat(depth));
    match &node.content {
        Content::Null => "null".to_owned(),
        Content::Plain(text) if !node.to_value().is_string() => text.clone(),
        Content::Plain(text) | Content::Quoted(text) => catalogen_import::yaml_writer::scalar(text),
        Content::List(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(|item| flow(item, depth))).join(", "))
        }
        Content::Map(entries) => {
            let entry = |(key, value): &(Node, Node)| {
                format!("{}{}: {},", indent(depth + 1), flow(key, 0), flow(value, depth + 1))
            };
            format!("{{{}{}}}", String::from_iter(entries.iter().map(entry)), indent(depth))
        }
    }
}
