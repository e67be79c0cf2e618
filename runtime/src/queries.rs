//! What the functions that `complete` and `list` name are asked.

use std::collections::HashMap;

use crate::Context;

/// A request for suggestions.
///
/// ```
/// use catalogen::{Completion, mcp_prompt};
///
/// async fn cities(completion: Completion) -> Vec<&'static str> {
///     let all = if completion.argument("country") == Some("de") { ["Bonn"] } else { ["Bath"] };
///     all.into_iter().filter(|city| city.starts_with(&completion.typed)).collect()
/// }
///
/// /// Plan a trip.
/// #[mcp_prompt]
/// fn trip(country: &str, #[mcp(complete = cities)] city: &str) -> String {
///     format!("Plan a day in {city}, {country}.")
/// }
/// ```
#[derive(Clone, Default)]
pub struct Completion {
    /// What was typed so far.
    pub typed: String,
    /// The other arguments that are filled in, which nothing has checked.
    pub arguments: HashMap<String, String>,
    /// The caller and the request.
    pub context: Context,
}

impl Completion {
    /// One of the other arguments.
    pub fn argument(&self, name: &str) -> Option<&str> {
        self.arguments.get(name).map(String::as_str)
    }
}

/// A request for the resources of a template.
#[derive(Clone, Default)]
pub struct ListQuery {
    /// `None` at first, and then a [`next_cursor`](crate::ResourcePage::next_cursor). It comes from
    /// the client, who may have altered it.
    pub cursor: Option<String>,
    /// The caller and the request.
    pub context: Context,
}
