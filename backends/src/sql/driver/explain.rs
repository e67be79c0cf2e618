//! What the model is told when a database gives no result.

use std::time::Duration;

use catalogen_rules::Invalid;
use serde_json::Value;

use crate::{Argument, Error};

/// Databases quote values with these, in the language that they are set to.
const QUOTES: [char; 7] = ['"', '\'', '«', '»', '„', '“', '”'];
pub const BUSY: &str = "it is busy, so try again";
const MAX_MESSAGE_CHARS: usize = 300;

pub fn timed_out(timeout: Duration) -> Error {
    Error::Explained(format!(
        "The query ran for {} and was stopped. Ask for less.",
        humantime::format_duration(timeout)
    ))
}

/// For the author, of a query that cannot be prepared.
pub fn rejected(reason: impl ToString) -> Invalid {
    Invalid::new("the database rejects this query", reason.to_string())
}

pub fn refused(reason: &str) -> Error {
    Error::Explained(format!("The database refused, and nothing was changed: {reason}."))
}

/// For a failure while a sound statement ran, which an argument may have caused.
///
/// The message can quote a value from a row that the caller may not see, so a quotation stays only
/// if it is from the arguments.
pub fn bad_value(message: &str, arguments: &[&dyn Argument]) -> Error {
    let mut shown = message.to_owned();
    if let Some((before, rest)) = message.split_once(QUOTES) {
        let (quoted, after) = rest.rsplit_once(QUOTES).unwrap_or((rest, ""));
        if !arguments.iter().any(|argument| holds_text(&argument.value(), quoted.trim())) {
            tracing::warn!("the database reported: {message}");
            shown = format!("{before}\"…\"{after}");
        }
    }
    let shown: String = shown.chars().take(MAX_MESSAGE_CHARS).collect();
    refused(&format!("{shown}. Check the arguments"))
}

fn holds_text(value: &Value, text: &str) -> bool {
    match value {
        Value::Array(items) => items.iter().any(|item| holds_text(item, text)),
        Value::Object(members) => members.values().any(|member| holds_text(member, text)),
        Value::String(own) => own.contains(text),
        Value::Number(number) => number.to_string() == text,
        Value::Bool(_) | Value::Null => false,
    }
}
