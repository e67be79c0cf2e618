//! A source with `http:`, and the requests to it.

mod clear;
mod pages;
mod request;

use catalogen_backends::Envelope;
use catalogen_backends::rest::{self, Auth, Pattern, Settings};
use catalogen_backends::variables::Piece;
use catalogen_rules::name;

use super::draft::Draft;
use super::{Checker, Location};
use crate::model::Source;

impl Checker<'_> {
    pub(super) fn service(&mut self, at: Location<'_>, settings: &Settings) {
        self.duration(at.get("timeout"), &settings.timeout);
        self.url(at.get("http"), &settings.base_url);
        self.authorities(at.get("ca"), &settings.ca);
        if settings
            .failure
            .as_ref()
            .is_some_and(|rule| !rule.is.is_empty() && !rule.is_not.is_empty())
        {
            self.error(
                at.get("failure").get("is_not").key(),
                "`failure` has both `is` and `is_not`",
                "keep one",
            );
        }
        if let Some(auth) = &settings.auth {
            self.auth(at.get("auth"), auth);
        }
        for (name, value) in &settings.headers {
            self.header(at.get("headers"), name, &value.as_str().into());
            self.personal_setting(at.get("headers").get(name), value);
        }
    }

    /// A record from a lenient source must be able to say which fields were left out of it.
    pub(super) fn room_for_notes(&self, draft: &mut Draft<'_>, source: &str) {
        if matches!(self.sources.get(source), Some(Source::Rest(settings)) if settings.lenient)
            && let Some(returns) = &mut draft.returns
            && returns.envelope == Envelope::None
            && let Some(fields) = returns.ty.fields(&self.types)
            && fields.iter().all(|field| field.name != "truncated")
        {
            returns.envelope = Envelope::Trimmed;
        }
    }

    pub(super) fn authorities(&mut self, at: Location<'_>, file: &Option<String>) {
        if let Some(file) = file.as_ref().filter(|file| !file.contains("${")) {
            self.existing(at, file);
        }
    }

    pub(super) fn url(&mut self, at: Location<'_>, text: &str) {
        let Some(pieces) = self.setting(at, text) else { return };
        self.no_secret_in_url(at, &pieces);
        if pieces == [Piece::Text(text)] {
            self.rule(at, rest::base_url(text));
        }
    }

    fn header(&mut self, headers: Location<'_>, name: &str, value: &Pattern) {
        let at = headers.get(name);
        self.rule(at.key(), name::check_header(name));
        if rest::is_secret_name(name) && value.placeholders().next().is_none() {
            self.secret(at, value.as_str());
        } else {
            self.setting(at, value.as_str());
        }
    }

    pub(super) fn auth(&mut self, at: Location<'_>, auth: &Auth) {
        let Auth { bearer, basic, api_key, oauth, exchange } = auth;
        let keys = [
            ("bearer", bearer.is_some()),
            ("basic", basic.is_some()),
            ("api_key", api_key.is_some()),
            ("oauth", oauth.is_some()),
            ("exchange", exchange.is_some()),
        ];
        let Some(key) = self.exactly_one(at, "`auth`", &keys) else { return };
        let at = at.get(key);
        if let Some(token) = bearer {
            self.secret(at, token);
        }
        if let Some(basic) = basic {
            self.setting(at.get("username"), &basic.username);
            // With a dummy password, the user name is the key.
            if basic.password.len() > 1 {
                self.secret(at.get("password"), &basic.password);
            } else {
                self.secret(at.get("username"), &basic.username);
            }
        }
        if let Some(key) = api_key {
            self.secret(at.get("value"), &key.value);
            self.exactly_one(
                at,
                "`api_key`",
                &[("header", key.header.is_some()), ("query", key.query.is_some())],
            );
            if let Some(name) = &key.header {
                self.rule(at.get("header"), name::check_header(name));
            }
        }
        if let Some(oauth) = oauth.as_ref().or(exchange.as_ref()) {
            self.url(at.get("token_url"), &oauth.token_url);
            self.setting(at.get("client_id"), &oauth.client_id);
            self.secret(at.get("client_secret"), &oauth.client_secret);
        }
    }
}
