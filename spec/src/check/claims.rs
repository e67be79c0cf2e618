//! The caller's claims in a source's settings.

use catalogen_backends::caller;
use catalogen_backends::rest::{Pattern, Request};
use catalogen_rules::name::TOKEN_CLAIM;
use indexmap::IndexSet;

use super::{Checker, Location};
use crate::model::{Action, Database, Source};

impl Checker<'_> {
    /// Checks a setting that can hold `{caller.claim}`.
    pub(super) fn personal_setting(&mut self, at: Location<'_>, text: &str) {
        for claim in caller::claims(text) {
            if claim == TOKEN_CLAIM {
                self.error(
                    at,
                    "a caller's token is for this server, and is never passed on",
                    "have the issuer give one for the service, with `auth: { exchange: … }`",
                );
            } else if claim.is_empty() || claim.contains(char::is_whitespace) {
                self.error(at, "this names no claim", "write one such as `{caller.sub}`");
            }
        }
        // Sent as it is, it would leave every call with the rights of the server's own account.
        let squeezed = text.replace(' ', "").to_lowercase();
        let is_misspelt = !caller::is_personal(text) && squeezed.contains("caller.");
        let pattern = Pattern::from(text);
        if text.contains("{{caller.") || (is_misspelt && squeezed.contains('{')) {
            self.error(at, "this would be sent as it is", "write a claim as `{caller.sub}`");
        } else if let Some(name) = pattern.placeholders().find(|name| !name.starts_with("caller."))
        {
            let problem = format!("`{{{name}}}` is sent as it is");
            self.warn(at, problem, "a source can hold only claims, such as `{caller.sub}`");
        } else if text.starts_with("caller.") {
            self.warn(at, "this is sent as it is", format!("for the claim, write \"{{{text}}}\""));
        }
    }

    pub(super) fn session_settings(&mut self, at: Location<'_>, database: &Database) {
        for (name, value) in database.session_settings() {
            self.setting(at.get(name), value);
            self.personal_setting(at.get(name), value);
            let is_known = ["role", "search_path", "timezone", "application_name"];
            if !name.contains('.') && !is_known.contains(&name.as_str()) {
                self.error(
                    at.get(name).key(),
                    format!("`{name}` cannot be set here"),
                    format!(
                        "give a setting of your own a prefix, as in `app.{name}`; the others are {}",
                        catalogen_rules::name::list(is_known)
                    ),
                );
            }
        }
    }

    /// A header that tells a service who calls is the source's alone.
    pub(super) fn leaves_personal_headers(&mut self, at: Location<'_>, request: &Request) {
        let Some(Source::Rest(source)) = self.sources.get(&request.source) else { return };
        let is_personal = |name: &&String| {
            let mut own = source.headers.iter();
            own.any(|(own, value)| own.eq_ignore_ascii_case(name) && caller::is_personal(value))
        };
        for name in Vec::from_iter(request.headers.keys().filter(is_personal)) {
            let problem = format!("the source sets `{name}` from the caller");
            self.error(at.get(name).key(), problem, "remove it here");
        }
    }

    /// What the sources of `action` need of every caller, and then `further`.
    pub(super) fn claims_of_item(&self, further: &[String], action: &Action) -> Vec<String> {
        let sources = action.sources().into_iter().filter_map(|name| self.sources.get(name));
        let claims = sources.flat_map(Source::claims).map(String::from).chain(further.to_vec());
        IndexSet::<_>::from_iter(claims).into_iter().collect()
    }
}
