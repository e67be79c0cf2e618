//! A catalog after checking: every name resolved, every default filled in.
//!
//! Each source and each action holds the backend's own description of it, which `serve` binds and
//! `generate` prints as it is.

pub(crate) mod database;
mod item;
pub(crate) mod source;
mod steps;
mod test;
mod types;
mod variables;

use std::collections::HashSet;
use std::path::PathBuf;

use catalogen_articles::Inventory;
use indexmap::IndexMap;

pub use database::{Database, Dialect};
pub use item::{Action, Item, Returns, Role, ToolOptions};
pub use source::{Linkage, Source, Upstream};
pub use steps::{Access, Input, Reference, Step, Steps};
pub use test::{Expectation, Reply, Test, Verb};
pub use types::{Body, Field, Kind, Named, Type, Types};
pub use variables::Variable;

/// A catalog with no mistakes in it.
#[allow(missing_docs, reason = "the rest are the catalog's keys")]
pub struct Catalog {
    pub name: String,
    pub version: String,
    pub title: Option<String>,
    pub instructions: Option<String>,
    /// Paths are relative to this.
    pub folder: PathBuf,
    pub sources: IndexMap<String, Source>,
    pub types: Types,
    /// Its tools, resources and prompts.
    pub items: Vec<Item>,
    pub tests: Vec<Test>,
}

impl Catalog {
    /// The named types that some item uses.
    pub fn reachable_types(&self) -> HashSet<&str> {
        let mut open: Vec<&Type> = self.items.iter().flat_map(Item::types).collect();
        let mut reached = HashSet::new();
        while let Some(ty) = open.pop() {
            let named = ty
                .innermost_name()
                .filter(|name| reached.insert(*name))
                .and_then(|name| self.types.get(name));
            open.extend(named.into_iter().flat_map(Named::parts));
        }
        reached
    }

    /// The sources that some item uses; with Rust of the user's own, all of them.
    pub fn used_sources(&self) -> impl Iterator<Item = (&String, &Source)> {
        let used: HashSet<_> = self.items.iter().flat_map(|item| item.action.sources()).collect();
        let has_own_rust = self.has_own_rust();
        self.sources.iter().filter(move |(name, _)| has_own_rust || used.contains(name.as_str()))
    }

    /// The first of an item's sources that can hang. Calls are shared out by it.
    pub fn upstream<'a>(&self, item: &'a Item) -> Option<(&'a str, Upstream)> {
        let upstream = |name| Some((name, self.sources.get(name)?.upstream()?));
        item.action.sources().into_iter().find_map(upstream)
    }

    /// Has the filters on `source` list the values that its articles have now.
    pub fn update_filters(&mut self, source: &str, inventory: &Inventory) {
        let items = self.items.iter_mut().filter(|item| item.action.sources().contains(&source));
        for filter in
            items.flat_map(|item| &mut item.params).filter(|param| param.lists_found_values)
        {
            match inventory.facets.get(&filter.name).cloned().flatten() {
                Some(values) => filter.ty.constraints.insert("enum".to_owned(), values.into()),
                None => filter.ty.constraints.shift_remove("enum"),
            };
        }
    }

    /// The tool that a step calls.
    pub fn callee(&self, step: &Step) -> &Item {
        let mut callable = self.items.iter().filter(|item| item.is_called());
        callable.find(|tool| tool.name == step.tool).expect("`check` has found each step's tool")
    }

    /// Whether any tool asks the user first.
    pub fn has_confirmations(&self) -> bool {
        self.items.iter().any(|item| item.confirmation().is_some())
    }

    /// The items with `rust: true`.
    pub fn own_rust(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| matches!(item.action, Action::Rust))
    }

    /// Whether any item has `rust: true`.
    pub fn has_own_rust(&self) -> bool {
        self.own_rust().next().is_some()
    }
}
