//! What a tool of several steps calls between them.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use catalogen_backends::steps::{Assembly, Part};

use crate::error::Cause;
use crate::schema::raw;
use crate::{Context, ToolError};

/// Takes a step. Its failure has its `name`.
pub async fn run<T>(
    name: &str,
    step: impl Future<Output = Result<T, ToolError>>,
) -> Result<T, ToolError> {
    step.await.map_err(|error| match error.cause {
        Cause::Foreign | Cause::Internal | Cause::Panic => {
            tracing::error!("the step `{name}` failed: {error}");
            ToolError::new(format!(
                "The step `{name}` failed, for a reason that the server's log has."
            ))
        }
        // The model did not choose a step's arguments.
        Cause::BadArguments => ToolError::new(format!("The step `{name}` failed. {error}")),
        _ => ToolError { message: format!("The step `{name}` failed. {error}"), ..error },
    })
}

/// The value of `reference`. An absent one ends the call even where the parameter is optional,
/// since a list without its filter would have everyone's records.
pub fn present<T>(value: Option<T>, reference: &str) -> Result<T, ToolError> {
    value.ok_or_else(|| {
        ToolError::not_found(format!("There is no `{reference}`, which the next step needs."))
    })
}

/// As [`present`], for a list that goes into a URL's query, which has no way to say "none".
pub fn not_empty<'a, T: Serialize>(list: &'a T, reference: &str) -> Result<&'a T, ToolError> {
    present((text(list) != "[]").then_some(list), reference)
}

/// `value` as another type that travels in the same way, such as a string as an enum.
pub fn convert<T: DeserializeOwned>(value: &impl Serialize, step: &str) -> Result<T, ToolError> {
    let json = serde_json::to_string(value).map_err(ToolError::internal)?;
    serde_json::from_str(&json).map_err(|error| {
        let reason = raw::reason(&error);
        ToolError::new(format!("The step `{step}` failed. An argument does not fit: {reason}"))
    })
}

/// `value` as it stands within a longer text.
pub fn text(value: &impl Serialize) -> String {
    match serde_json::to_value(value).unwrap_or_default() {
        Value::String(text) => text,
        other => other.to_string(),
    }
}

/// Has the user confirm `sentence`, which quotes `parts`. The yes holds only for those words and
/// for these `arguments` of the last step, so the user is asked again if either has changed since.
pub async fn confirm(
    context: &Context,
    sentence: &str,
    parts: &[Part<'_>],
    arguments: &(impl Serialize + Sync),
) -> Result<(), ToolError> {
    for path in catalogen_rules::sentence::placeholders(sentence).unwrap_or_default() {
        catalogen_backends::steps::require_whole(parts, &path)?;
    }
    let find = |path: &str| catalogen_backends::steps::find(parts, path);
    context.require_confirmation(sentence, find, &raw::canonical(&text(arguments))).await
}
