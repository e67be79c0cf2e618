//! Turns a catalog's text into its model, and finds every mistake on the way.

mod articles;
mod claims;
mod declarations;
mod draft;
mod files;
mod graphql;
mod head;
mod items;
mod location;
mod paging;
mod read;
mod report;
mod resources;
mod rest;
mod scopes;
mod secrets;
mod sources;
mod sql;
mod steps;
mod test_cases;
mod types;
mod unions;
mod values;
mod whole;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use catalogen_articles::Inventory;
use catalogen_formats::text;
use catalogen_formats::yaml::{Node, Position};
use catalogen_rules::{Invalid, name};
use indexmap::IndexMap;

use crate::identifiers::Names;
use crate::model::source::Family;
use crate::model::{Catalog, Source, Type, Types};
use crate::{Diagnostic, Diagnostics, Severity};
use files::Files;
pub use head::RESERVED_NAMES;
use location::Location;
pub use sql::{Connect, Describe};

const SECTIONS: [&str; 5] = ["sources", "types", "tools", "resources", "prompts"];

/// How much to look for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// All that makes a catalog unusable.
    Errors,
    /// Warnings too.
    Advice,
}

/// The outcome of [`check`].
#[derive(Default)]
pub struct Checked {
    /// Absent if there is any error.
    pub catalog: Option<Catalog>,
    /// What it lists, as [`Catalog::manifest`] gives it; null if there is any error.
    pub manifest: serde_json::Value,
    /// The errors and warnings.
    pub diagnostics: Diagnostics,
    /// What was loaded, held back or skipped.
    pub notes: Vec<String>,
    /// The files and folders that it was read from, as far as they are known.
    pub inputs: Vec<PathBuf>,
    /// Its YAML, with the entries of the files that it includes. Each path starts from its own folder.
    pub tree: Node,
}

struct Checker<'a> {
    files: &'a Files,
    folder: PathBuf,
    root: Location<'a>,
    depth: Depth,
    outcome: Checked,
    /// Part of the current entry was dropped, so that what seems absent may not be.
    is_damaged: bool,
    /// Every name, with its family if that is known, even if the source itself has a mistake.
    source_families: IndexMap<String, Option<Family>>,
    sources: IndexMap<String, Source>,
    source_scopes: HashMap<String, Vec<String>>,
    /// What each source of articles in files has.
    inventories: HashMap<String, Inventory>,
    connect: Option<Connect>,
    /// The databases that may be at hand. One is removed once it has proved not to be.
    databases: HashMap<String, Option<Describe>>,
    /// The Rust name of each of the catalog's types.
    type_names: IndexMap<String, String>,
    rust_names: Names,
    types: Types,
    /// Each `one_of`, until all types are known.
    unions: Vec<(Position, Type)>,
}

/// The complaint, if the path alone shows that `file` is no catalog.
fn wrong_path(file: &Path) -> Option<Invalid> {
    let is_table = file.extension().is_some_and(|extension| {
        ["csv", "ods", "xls", "xlsx"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    });
    let shown = file.display();
    let inside = file.join("catalog.yaml");
    if !file.exists() {
        Some(Invalid::new(
            format!("`{shown}` does not exist"),
            "check the path, or start a catalog with `catalogen init`",
        ))
    } else if inside.exists() {
        Some(Invalid::new(format!("`{shown}` is a folder"), format!("name `{}`", inside.display())))
    } else if is_table || file.is_dir() {
        Some(Invalid::new(
            format!("`{shown}` is not a catalog"),
            "make one of its articles with `catalogen init DIR --from`",
        ))
    } else {
        None
    }
}

/// Reads and checks the catalog in `file`. It needs no variable to be set.
///
/// With `connect`, each query is prepared in its database if that can be reached. Without it, no
/// database is opened.
pub fn check(file: &Path, depth: Depth, connect: Option<Connect>) -> Checked {
    if let Some(problem) = wrong_path(file) {
        return Checked::failure(file, Diagnostic::new(Severity::Error, problem));
    }
    match text::read(file, None) {
        Ok(text) => check_text(file, &text, depth, connect),
        Err(_) if file.extension().is_none_or(|extension| extension == "exe") => {
            let problem = Invalid::new(
                format!("`{}` is not a catalog", file.display()),
                "`check`, `docs` and `manifest` take a program after `--`",
            );
            Checked::failure(file, Diagnostic::new(Severity::Error, problem))
        }
        Err(unreadable) => Checked::failure(file, unreadable.into()),
    }
}

impl Checked {
    fn failure(file: &Path, diagnostic: Diagnostic) -> Self {
        Self {
            diagnostics: Diagnostics(vec![diagnostic]),
            inputs: vec![file.to_owned()],
            ..Self::default()
        }
    }
}

fn check_text(file: &Path, text: &str, depth: Depth, connect: Option<Connect>) -> Checked {
    let mut files = Files::read(file, text);
    let root = (!files.is_incomplete).then(|| files.merged());
    let outcome = Checked {
        diagnostics: Diagnostics(std::mem::take(&mut files.mistakes)),
        inputs: files.paths.clone(),
        ..Checked::default()
    };
    let Some(root) = root else { return outcome };
    let mut checker = Checker {
        files: &files,
        folder: file.parent().unwrap_or(file).to_owned(),
        root: Location::root(&root),
        depth,
        outcome,
        rust_names: Names::for_types(),
        is_damaged: false,
        source_families: IndexMap::new(),
        sources: IndexMap::new(),
        source_scopes: HashMap::new(),
        inventories: HashMap::new(),
        connect,
        databases: HashMap::new(),
        type_names: IndexMap::new(),
        types: Types::new(),
        unions: Vec::new(),
    };
    let catalog = checker.catalog();
    let mut outcome = checker.outcome;
    outcome.tree = root;
    let place = |diagnostic: &Diagnostic| {
        (
            diagnostic.file.as_deref() != Some(file),
            diagnostic.file.clone(),
            diagnostic.line,
            diagnostic.column,
        )
    };
    outcome.diagnostics.0.sort_by_cached_key(place);
    outcome.diagnostics.0.dedup();
    outcome.catalog = catalog.filter(|_| outcome.diagnostics.count(Severity::Error) == 0);
    outcome
}

impl<'a> Checker<'a> {
    fn catalog(&mut self) -> Option<Catalog> {
        let head = self.head()?;
        self.sources();
        self.declare_types();
        let items = self.items();
        self.check_unions();
        self.unguarded_readers(&items);
        let tests = self.tests(&items);
        let catalog = Catalog {
            name: head.name.unwrap_or_default(),
            version: head.version.unwrap_or_else(|| "0.1.0".to_owned()),
            title: head.title,
            instructions: head.instructions.map(|text| text.trim().to_owned()),
            folder: self.folder.clone(),
            sources: std::mem::take(&mut self.sources),
            types: std::mem::take(&mut self.types),
            items,
            tests,
        };
        self.as_a_whole(&catalog);
        Some(catalog)
    }

    /// A section's entries. One whose key is misspelt is still checked, and its names still known.
    fn section(&self, section: &str) -> Vec<(&'a str, Location<'a>)> {
        let exact = Some(self.root.get(section)).filter(|at| at.exists);
        let misspelt = || {
            self.root.entries().find(|(key, _)| {
                !SECTIONS.contains(key)
                    && !key.starts_with("x-")
                    && name::nearest(key, SECTIONS) == Some(section)
            })
        };
        exact.or_else(|| Some(misspelt()?.1)).into_iter().flat_map(Location::entries).collect()
    }

    /// Reads the next entry of a section.
    fn entry<T: serde::de::DeserializeOwned>(&mut self, at: Location<'_>) -> Option<T> {
        self.is_damaged = false;
        self.read(at)
    }
}
