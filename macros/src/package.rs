//! The package that is being compiled.

use std::env;
use std::path::Path;

use toml_edit::Document;

/// The library beside the program that is being compiled. Unless something mentions it, it is not
/// linked, and its functions are never seen.
pub struct Library {
    pub name: String,
    /// Whether the program is the package's own, and no example or second binary.
    pub is_of_main_program: bool,
}

pub fn library() -> Option<Library> {
    let program = env::var("CARGO_BIN_NAME").ok()?;
    let package = env::var("CARGO_PKG_NAME").ok()?;
    let folder = env::var_os("CARGO_MANIFEST_DIR")?;
    let folder = Path::new(&folder);
    let manifest =
        Document::parse(std::fs::read_to_string(folder.join("Cargo.toml")).ok()?).ok()?;
    let setting = |name: &str| manifest.get("lib")?.get(name);
    let path = setting("path").and_then(|path| path.as_str()).unwrap_or("src/lib.rs");
    let can_be_linked = setting("crate-type")
        .and_then(|kinds| kinds.as_array())
        .is_none_or(|kinds| kinds.iter().any(|kind| matches!(kind.as_str(), Some("lib" | "rlib"))));
    let name = setting("name").and_then(|name| name.as_str()).unwrap_or(&package).replace('-', "_");
    (can_be_linked && folder.join(path).exists())
        .then_some(Library { name, is_of_main_program: program == package })
}
