//! What is particular to GraphQL: its body, and its way to say that it failed.

use catalogen_rules::raw;
use serde_json::{Map, json};

use super::arguments::Arguments;
use super::{failure, styles};
use crate::outcome::Outcome;
use crate::shape::select;

/// An absent argument is no variable at all, so that the document's own default applies.
pub(super) fn body(document: &str, arguments: Arguments<'_>) -> String {
    let variable = |name: &String| {
        Some((name.clone(), styles::without_zero_fractions(arguments.get(name)?.into_owned())))
    };
    let variables: Map<_, _> = arguments.names.iter().filter_map(variable).collect();
    json!({ "query": document, "variables": variables }).to_string()
}

/// The list `errors` of an answer, unless that is empty.
pub(super) fn errors(answer: &str) -> Option<&str> {
    select::pick(answer, "errors")
        .filter(|json| raw::items(json).is_some_and(|all| !all.is_empty()))
}

/// What became of a write, if `answer` is a failure, and the part of it that has the reason.
///
/// Errors beside data fail a read too: a `null` where an error was would pass for an absent value.
pub(super) fn failure(answer: &str, is_write: bool) -> Option<(Outcome, &str)> {
    let Some(data) = select::pick(answer, "data") else {
        // Without `data`, the service has refused the document before running any of it.
        return Some(
            errors(answer).map_or((Outcome::Unknown, answer), |all| (Outcome::NotDone, all)),
        );
    };
    if let Some(errors) = errors(answer) {
        return Some((Outcome::Unknown, errors));
    }
    // Many services put a mutation's refusal into its payload, as `userErrors` or `ok: false`.
    let payloads = raw::members(data).filter(|_| is_write)?;
    payloads.iter().find_map(|(_, payload)| {
        let outcome = failure::of_write(&raw::sorted_members(payload)?, &|_| false)?;
        let reason = select::pick(payload, "userErrors").unwrap_or(payload);
        Some((if payloads.len() == 1 { outcome } else { Outcome::Unknown }, reason))
    })
}

/// Whether a field on the way to `path` is null, as when no record has the id that was given.
pub(super) fn ends_before(answer: &str, path: &str) -> bool {
    path.match_indices('.').any(|(dot, _)| select::pick(answer, &path[..dot]) == Some("null"))
}
