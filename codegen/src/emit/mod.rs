//! A catalog as Rust: the functions that an engineer would have written with the macros.

mod bodies;
mod calls;
mod custom;
mod format;
mod internal;
mod items;
mod literal;
mod names;
mod sources;
mod steps;
mod types;

use std::collections::{BTreeSet, HashMap};
use std::io;

use catalogen_spec::Catalog;
use catalogen_spec::identifiers::Names;
use catalogen_spec::model::{Action, Item};
use proc_macro2::Ident;

use crate::output::{File, Owner};

pub(crate) use format::{HEADER, formatted};

/// The modules and the data files of a catalog, without a `main`.
pub(crate) struct Emitted {
    /// Not yet formatted by rustfmt.
    pub files: Vec<File>,
    /// In alphabetical order.
    pub modules: Vec<&'static str>,
}

/// An item's section and name.
type ItemKey<'a> = (&'static str, &'a str);

fn key(item: &Item) -> ItemKey<'_> {
    (item.role.section(), &item.name)
}

struct Emitter<'a> {
    catalog: &'a Catalog,
    /// The field of `Sources` for each source.
    source_fields: HashMap<&'a str, Ident>,
    /// The method of `Custom` for each item in Rust.
    methods: HashMap<ItemKey<'a>, Ident>,
    /// The struct of the arguments of each item that the user's Rust implements or calls.
    argument_types: HashMap<ItemKey<'a>, Ident>,
    /// The function in `internal.rs` for each tool that steps or Rust call.
    functions: HashMap<&'a str, Ident>,
    files: Vec<File>,
    file_names: Names,
}

pub(crate) fn emit(catalog: &Catalog) -> io::Result<Emitted> {
    let mut emitter = Emitter::new(catalog);
    let has_sources = !emitter.source_fields.is_empty() || catalog.has_own_rust();
    let contents = [
        ("interface", emitter.interface()),
        ("internal", emitter.internal_functions()),
        ("prompts", emitter.items("prompts")),
        ("resources", emitter.items("resources")),
        ("sources", if has_sources { emitter.sources()? } else { Vec::new() }),
        ("tools", emitter.items("tools")),
        ("types", emitter.types()),
    ];
    let mut modules = Vec::new();
    if catalog.has_own_rust() {
        let text = emitter.module("custom", &emitter.first_implementation());
        let file = File::new("src/custom.rs", format!("{}\n{text}", custom::HEADER));
        emitter.files.push(File { owner: Owner::User, ..file });
        modules.push("custom");
    }
    for (name, items) in contents.into_iter().filter(|(_, items)| !items.is_empty()) {
        let text = emitter.module(name, &items);
        emitter.files.push(File::new(format!("src/{name}.rs"), format!("{HEADER}\n{text}")));
        modules.push(name);
    }
    Ok(Emitted { files: emitter.files, modules })
}

impl Emitted {
    pub fn declarations(&self, except: &str) -> String {
        let modules = self.modules.iter().filter(|name| **name != except);
        modules.map(|name| format!("mod {name};\n")).collect()
    }
}

impl<'a> Emitter<'a> {
    fn new(catalog: &'a Catalog) -> Self {
        let mut fields = Names::default();
        let mut methods = Names::without(["new"]);
        let mut types = Names::for_types();
        catalog.types.keys().for_each(|name| types.reserve(name));
        let has_struct = |item: &&Item| {
            if item.is_called() {
                item.params.iter().any(|param| param.from.is_none())
            } else {
                !item.params.is_empty() && matches!(item.action, Action::Rust)
            }
        };
        let mut struct_name =
            |item: &Item| names::ident(&types.upper_camel(&format!("{} arguments", item.name)));
        let called = catalog.items.iter().filter(|item| item.is_called());
        let called = Vec::from_iter(called.map(|tool| tool.name.as_str()));
        Self {
            catalog,
            functions: called
                .iter()
                .copied()
                .zip(names::snake_all(Names::default(), &called))
                .collect(),
            source_fields: catalog
                .used_sources()
                .map(|(name, _)| (name.as_str(), names::snake(&mut fields, name)))
                .collect(),
            methods: catalog
                .own_rust()
                .map(|item| (key(item), names::snake(&mut methods, &item.name)))
                .collect(),
            argument_types: catalog
                .items
                .iter()
                .filter(has_struct)
                .map(|item| (key(item), struct_name(item)))
                .collect(),
            files: Vec::new(),
            file_names: Names::default(),
        }
    }

    /// Adds a file to embed, and returns its path from `src`.
    fn embed(&mut self, name: &str, extension: &str, contents: Vec<u8>) -> String {
        let path = format!("data/{}.{extension}", self.file_names.snake(name));
        self.files.push(File::new(&path, contents));
        format!("../{path}")
    }
}

/// The features of `catalogen` that the emitted code needs.
pub(crate) fn features(catalog: &Catalog) -> BTreeSet<&'static str> {
    let mut features: BTreeSet<_> =
        catalog.used_sources().flat_map(|(_, source)| source.linkage().features).collect();
    if catalog.items.iter().any(|item| matches!(item.action, Action::Template(_))) {
        features.insert("template");
    }
    if catalog.has_own_rust() {
        features.insert("backends");
    }
    features
}
