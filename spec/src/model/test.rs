//! A catalog's `tests:`.

use std::path::PathBuf;

use serde_json::Value;

/// One of a catalog's `tests:`.
pub struct Test {
    /// For the report.
    pub name: String,
    /// Where it is written.
    pub place: crate::Place,
    /// What it does.
    pub verb: Verb,
    /// Whether its target has `rust: true`.
    pub needs_rust: bool,
    /// The tool, the URI or the prompt.
    pub target: String,
    /// An object.
    pub arguments: Value,
    /// The caller's claims.
    pub claims: Vec<(String, Value)>,
    /// Whether the user agrees when asked.
    pub confirms: bool,
    /// Canned answers for the REST service.
    pub replies: Vec<Reply>,
    /// All that must hold.
    pub expectations: Vec<Expectation>,
}

/// What a test does with its target.
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are the catalog's keys")]
pub enum Verb {
    Call,
    Read,
    Prompt,
}

/// A canned answer from a REST service.
#[derive(Clone)]
pub struct Reply {
    /// Such as `GET /orders/1`.
    pub request: Option<String>,
    /// The HTTP status.
    pub status: u16,
    /// JSON text.
    pub body: String,
}

/// What a test demands.
#[allow(missing_docs, reason = "each variant says what its fields are")]
pub enum Expectation {
    /// These ids are among the `top` hits; none means that there are no hits.
    Finds { ids: Vec<String>, top: usize },
    /// The labelled questions in `file` reach `min_mrr` within the `top` hits.
    Questions { file: PathBuf, top: usize, min_mrr: f64 },
    /// The result has these values.
    Has(Value),
    /// The result holds this text.
    Contains(String),
    /// The call fails with this text.
    Fails(String),
}
