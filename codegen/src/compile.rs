//! A catalog as a module, from a build script.

use std::io;
use std::path::{Path, PathBuf};

use catalogen_spec::Catalog;
use catalogen_spec::{Depth, check};

use crate::emit;
use crate::output::{File, Owner, Plan};

/// For a `build.rs`: compiles the catalog at `file` into a module, or fails the build with its mistakes.
/// It opens no database, so only `catalogen check` finds a query that its database rejects.
///
/// For a catalog named `support`, mount it beside your own annotated functions like this:
///
/// ```text
/// mod support {
///     include!(concat!(env!("OUT_DIR"), "/support/src/mod.rs"));
/// }
///
/// catalogen::main!(state = support::Sources::open()?);
/// ```
///
/// If it has `rust: true` items, also put a `pub mod custom` in that module, with a `Handlers` that
/// implements `Custom`, and add one to the state.
pub fn compile(file: impl AsRef<Path>) {
    let checked = check(file.as_ref(), Depth::Errors, None);
    checked.inputs.iter().for_each(|input| println!("cargo::rerun-if-changed={}", input.display()));
    let failure = match checked.catalog.as_ref().map(write_module) {
        Some(Ok(())) => {
            return checked
                .diagnostics
                .render(false)
                .lines()
                .for_each(|line| println!("cargo::warning={line}"));
        }
        Some(Err(error)) => error.to_string(),
        None => checked.diagnostics.render(false),
    };
    failure.lines().for_each(|line| println!("cargo::error={line}"));
}

fn write_module(catalog: &Catalog) -> io::Result<()> {
    let folder = PathBuf::from(
        std::env::var_os("OUT_DIR")
            .ok_or_else(|| io::Error::other("`compile` is for a build script"))?,
    )
    .join(&catalog.name);
    let mut emitted = emit::emit(catalog)?;
    let mut root = emitted.declarations("custom").replace("mod types", "pub mod types");
    // Only a program with its own `main` calls `probed`.
    root = root.replace("mod sources", "#[allow(dead_code)]\nmod sources");
    for (module, item) in [("interface", "Custom"), ("sources", "{Sources, probed}")]
        .into_iter()
        .filter(|(module, _)| emitted.modules.contains(module))
    {
        root += &format!("#[allow(unused_imports)]\npub use {module}::{item};\n");
    }
    emitted.files.retain(|file| file.owner != Owner::User);
    emitted.files.push(File::new("src/mod.rs", root));
    Plan::new(&folder, "module", &emitted.files)?.apply()
}
