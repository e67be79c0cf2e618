use std::collections::BTreeMap;

use catalogen_backends::rest::FailureRule;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Switch, Texts};

/// A source: one of `articles`, `http`, `sqlite` and `postgres`, with the keys that go with it.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Source {
    /// A folder, a file, or a list of folders, files and articles written here.
    #[schemars(with = "Option<serde_json::Value>")]
    pub articles: Option<IgnoredAny>,
    /// Articles: the column for id, title, body, summary, url, category, locale or tags, where its name is unusual.
    pub fields: BTreeMap<String, String>,
    /// Articles: for a column such as `status`, the values that mean public. `any` makes it no mark at all.
    pub public: BTreeMap<String, Texts>,
    /// Articles: accepts an export that cannot show who may read them.
    pub assume_public: bool,
    /// Articles: for files that are not UTF-8, such as windows-1252.
    pub encoding: Option<String>,
    /// Articles: the language of those that name none, such as `de`. By default it is told from their words.
    pub language: Option<String>,
    /// Articles: groups of words or phrases that mean the same.
    pub synonyms: Vec<Vec<String>>,
    /// Articles: `true` also ranks by meaning, with all-MiniLM-L6-v2; or name another model or its folder.
    pub semantic: Option<Switch>,

    /// The base URL of a REST service, such as `${SHOP_URL}`.
    pub http: Option<String>,
    /// REST: the credentials. Secrets must be `${VARIABLES}`.
    pub auth: Option<Auth>,
    /// REST: headers for every request.
    pub headers: IndexMap<String, String>,
    /// REST: further attempts for an idempotent request: 2 by default.
    pub retries: Option<u32>,
    /// REST: a PEM file of private certificate authorities.
    pub ca: Option<String>,
    /// REST: how an answer with a status of success says that it failed, in place of the usual shapes.
    pub failure: Option<FailureRule>,

    /// The path of a SQLite file.
    pub sqlite: Option<String>,
    /// The URL of a PostgreSQL database, such as `${DATABASE_URL}`.
    pub postgres: Option<String>,
    /// REST and SQL: the longest that a request or a statement may take: 20s by default.
    pub timeout: Option<String>,
}

/// One way to sign in.
#[derive(Default, Deserialize, JsonSchema)]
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
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Basic {
    /// The user's name.
    pub username: String,
    /// Such as `${SHOP_PASSWORD}`.
    #[serde(default)]
    pub password: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ApiKey {
    /// The header that carries the key.
    pub header: Option<String>,
    /// The query parameter that carries the key.
    pub query: Option<String>,
    /// Such as `${SHOP_KEY}`.
    pub value: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OAuth {
    /// Where tokens are issued.
    pub token_url: String,
    /// This server's id at the issuer.
    pub client_id: String,
    /// Such as `${SHOP_CLIENT_SECRET}`.
    pub client_secret: String,
    /// The scopes to ask for.
    #[serde(default)]
    pub scopes: Texts,
    /// For issuers that want an `audience`.
    pub audience: Option<String>,
}
