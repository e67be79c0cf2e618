//! JSON Schema: putting it in the form that hosts accept, and enforcing it on raw JSON.

pub(crate) mod close;
pub(crate) mod composed;
pub(crate) mod derive;
pub(crate) mod form;
pub(crate) mod normalise;
pub(crate) mod serde_view;
mod slips;
mod validate;
mod variant;
#[cfg(feature = "jsonschema")]
pub(crate) mod verbatim;
mod within;

pub(crate) use catalogen_rules::raw;
pub use validate::Violation;
pub(crate) use validate::{Leniency, Validator, Violations, too_complex};
