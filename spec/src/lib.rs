//! From the text of a catalog to a checked [model], or to all its mistakes.
//!
//! This crate links no driver. Whoever has one can lend it to [`check`], which then has each
//! database judge its queries.

mod check;
mod describe;
mod diagnostics;
pub mod identifiers;
pub mod model;
mod schema;
mod syntax;

pub use check::{Checked, Connect, Depth, Describe, RESERVED_NAMES, check};
pub use describe::Bind;
pub use diagnostics::{Diagnostic, Diagnostics, Place, Severity};
pub use model::Catalog;
pub use syntax::DECLARATION_KEYS;

/// The JSON Schema of a catalog, for editors.
pub fn catalog_schema() -> serde_json::Value {
    schemars::generate::SchemaSettings::draft07()
        .into_generator()
        .into_root_schema_for::<syntax::Catalog>()
        .to_value()
}
