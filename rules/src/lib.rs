//! The rules that catalogen's macros, catalogs and runtime all apply.
//!
//! Each error is a sentence for the author, ready to be shown at the place of the mistake.

mod constraint;
mod format;
pub mod name;
mod number;
pub mod sentence;
mod uri_template;

use std::time::Duration;

pub use constraint::{Constraint, Kind, Literal, Pattern, Subject};
pub use format::{Format, is_uri};
pub use number::Number;
pub use uri_template::{UriTemplate, encode_segment, is_contained};

/// Reads a length of time such as `30s` or `2m 30s`.
pub fn duration(text: &str) -> Result<Duration, String> {
    humantime::parse_duration(text).map_err(|_| {
        format!("`{text}` is not a length of time; write one such as \"30s\" or \"5m\"")
    })
}
