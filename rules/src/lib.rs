//! The rules that catalogen's macros, catalogs and runtime all apply.
//!
//! A broken rule is an [`Invalid`], ready to be shown at the place of the mistake.

mod constraint;
mod format;
mod invalid;
pub mod name;
mod number;
#[cfg(feature = "json")]
pub mod raw;
#[cfg(feature = "json")]
pub mod schema;
pub mod sentence;
mod uri_template;

use std::time::Duration;

pub use constraint::{Constraint, Kind, Literal, Pattern, Subject};
pub use format::{Format, is_date_time, is_uri};
pub use invalid::Invalid;
pub use number::Number;
pub use uri_template::{UriTemplate, encode_segment, is_contained};

/// Reads a length of time such as `30s` or `2m 30s`.
pub fn duration(text: &str) -> Result<Duration, Invalid> {
    humantime::parse_duration(text).map_err(|_| {
        Invalid::new(
            format!("`{text}` is not a length of time"),
            "write one such as \"30s\" or \"5m\"",
        )
    })
}

/// An environment variable. It counts as unset if it is empty, or if a host has passed on its own
/// reference to it, such as `${NAME}`, for want of a value.
pub fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name)?.to_string_lossy().into_owned();
    let reference = value.strip_prefix("${").and_then(|inner| inner.strip_suffix('}'));
    let is_unfilled = reference.is_some_and(|inner| inner.rsplit(':').next() == Some(name));
    (!value.is_empty() && !is_unfilled).then_some(value)
}

/// What makes `NAME` the variable that names a file with its value.
pub const FILE_SUFFIX: &str = "_FILE";

/// As [`variable`], or else the text of the file that `NAME_FILE` names, which is how containers
/// are given their secrets.
pub fn variable_or_file(name: &str) -> Result<Option<String>, Invalid> {
    let own = variable(name);
    let pointer = format!("{name}{FILE_SUFFIX}");
    let (None, Some(path)) = (&own, variable(&pointer)) else { return Ok(own) };
    // The path is not repeated, since it may be the secret itself, put there by mistake.
    let unusable = |problem: String| {
        Invalid::new(format!("the file in {pointer} {problem}"), "name a file that holds the value")
    };
    let text = std::fs::read_to_string(path)
        .map_err(|error| unusable(format!("cannot be read: {error}")))?;
    match text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']) {
        "" => Err(unusable("is empty".to_owned())),
        value => Ok(Some(value.to_owned())),
    }
}

/// The `tracing` target of the spans of requests, and of the queries and requests that they make.
pub const SPAN_TARGET: &str = "catalogen::span";
