//! A source with the key `http`.

use catalogen_rules::name::TOKEN_CLAIM;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::keys::Texts;
use crate::{Variables, caller};

/// Where a REST service is, and how to reach it.
#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The base URL of a REST service, such as `${SHOP_URL}`.
    #[serde(rename(deserialize = "http"))]
    pub base_url: String,
    /// The credentials. Secrets must be `${VARIABLES}`.
    pub auth: Option<Auth>,
    /// Headers for every request. `{caller.sub}` stands for a claim, and a call without it fails.
    pub headers: IndexMap<String, String>,
    /// Further attempts for an idempotent request: 2 by default.
    pub retries: Option<u32>,
    /// A PEM file of private certificate authorities.
    pub ca: Option<String>,
    /// How an answer with a status of success says that it failed, in place of the usual shapes.
    pub failure: Option<FailureRule>,
    /// Leaves out an optional field that has the wrong type, where otherwise the call would fail.
    pub lenient: bool,
    /// The longest that a request may take: 20s by default.
    pub timeout: Option<String>,
}

impl Settings {
    /// What every caller must have.
    pub fn claims(&self) -> Vec<&str> {
        let exchanges = self.auth.as_ref().is_some_and(|auth| auth.exchange.is_some());
        let in_headers = self.headers.values().flat_map(|value| caller::claims(value));
        in_headers.chain(exchanges.then_some(TOKEN_CLAIM)).collect()
    }
}

impl Variables for Settings {
    fn settings(&mut self) -> Vec<&mut String> {
        let mut settings = vec![&mut self.base_url];
        settings.extend(self.headers.values_mut().chain(&mut self.ca));
        settings.extend(self.auth.iter_mut().flat_map(Auth::settings));
        settings
    }
}

impl Variables for Auth {
    fn settings(&mut self) -> Vec<&mut String> {
        let Self { bearer, basic, api_key, oauth, exchange } = self;
        let mut settings = Vec::from_iter(bearer);
        if let Some(Basic { username, password }) = basic {
            settings.extend([username, password]);
        }
        if let Some(key) = api_key {
            settings.push(&mut key.value);
        }
        for grant in oauth.iter_mut().chain(exchange) {
            let OAuth { token_url, client_id, client_secret, scopes, audience, resource } = grant;
            settings.extend([token_url, client_id, client_secret]);
            settings.extend(scopes.iter_mut().chain(audience).chain(resource));
        }
        settings
    }
}

/// One way to sign in.
#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Auth {
    /// A token for `Authorization: Bearer`.
    pub bearer: Option<String>,
    /// HTTP Basic.
    pub basic: Option<Basic>,
    /// A key in a header or a query parameter.
    pub api_key: Option<ApiKey>,
    /// OAuth's client-credentials grant.
    pub oauth: Option<OAuth>,
    /// Exchanges each caller's token for one of this service, by RFC 8693.
    pub exchange: Option<OAuth>,
}

/// A user name and a password.
#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Basic {
    /// The user's name.
    pub username: String,
    /// Such as `${SHOP_PASSWORD}`.
    #[serde(default)]
    pub password: String,
}

/// A key, with one of `header` and `query`.
#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ApiKey {
    /// The header that carries the key.
    pub header: Option<String>,
    /// The query parameter that carries the key.
    pub query: Option<String>,
    /// Such as `${SHOP_KEY}`.
    pub value: String,
}

/// How to get tokens from an OAuth issuer.
#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OAuth {
    /// Where tokens are issued.
    pub token_url: String,
    /// This server's id at the issuer.
    pub client_id: String,
    /// Such as `${SHOP_CLIENT_SECRET}`.
    pub client_secret: String,
    /// The scopes to ask for.
    #[serde(default, deserialize_with = "Texts::read")]
    #[schemars(with = "Texts")]
    pub scopes: Vec<String>,
    /// For issuers that want an `audience`.
    pub audience: Option<String>,
    /// For issuers that want the service's address as `resource`.
    pub resource: Option<String>,
}

/// How a service says in its answer that it failed, in place of the usual shapes.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FailureRule {
    /// A place in the answer, such as `header.code`. By itself, it means failure when it is not empty, false or 0.
    pub field: String,
    /// Its values that mean failure.
    #[serde(default)]
    #[schemars(with = "Vec<serde_json::Value>")]
    pub is: Vec<String>,
    /// Its values that mean success. Any other is a failure, and so is its absence.
    #[serde(default)]
    #[schemars(with = "Vec<serde_json::Value>")]
    pub is_not: Vec<String>,
    /// Where the answer has the reason, for the model.
    pub message: Option<String>,
}

/// Reads a URL without repeating it in an error, since it may hold a secret.
#[cfg(feature = "url")]
pub fn base_url(text: &str) -> Result<url::Url, catalogen_rules::Invalid> {
    let url = url::Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| {
        catalogen_rules::Invalid::new(
            "this is not a usable URL",
            "expected a URL that starts with https:// or http://",
        )
    })
}
