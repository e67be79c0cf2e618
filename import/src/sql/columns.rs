//! A column as its database describes it, and what a catalog makes of it.

use serde::Deserialize;

use super::Engine;
use crate::prose::snake;

/// Words in the name of a column whose values should not reach a model.
const SECRET_WORDS: &str = "password passwords passwd pass pwd passphrase passcode secret secrets token \
    tokens salt credential credentials otp totp pin ssn cvv cvc apikey passwordhash jwt cookie";
/// The same, where neither word says it alone.
const SECRET_PAIRS: &str = "api_key access_key private_key license_key encryption_key signing_key \
    auth_key session_key session_id recovery_code recovery_codes backup_codes reset_code reset_key \
    verification_code security_answer security_stamp card_number credit_card social_security";
/// A table that is named for a secret has it under one of these.
const BARE_NAMES: [&str; 5] = ["key", "value", "hash", "digest", "code"];

/// One row of an engine's query for its schema.
#[derive(Default, Deserialize, schemars::JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub(super) struct Column {
    /// `None` if the table is found without it.
    #[schemars(with = "String")]
    pub schema: Option<String>,
    pub table: String,
    pub table_comment: String,
    pub name: String,
    declared: String,
    is_array: bool,
    pub is_required: bool,
    pub comment: String,
    #[schemars(with = "i64")]
    pub key_position: Option<i64>,
    pub is_indexed: bool,
    choices: Vec<String>,
}

/// How a column's values reach the model.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Values {
    /// As this type of the catalog's.
    Plain(&'static str),
    ListOf(&'static str),
    /// Only once the query has cast them.
    AsText,
    /// SQLite has no such type, and keeps a time as text or as a number.
    LooseTime,
    Binary,
}

fn has_secret_word(name: &str) -> bool {
    let spaced = format!("_{}_", snake(name));
    let mut known = SECRET_WORDS.split_whitespace().chain(SECRET_PAIRS.split_whitespace());
    known.any(|word| spaced.contains(&format!("_{word}_")))
        || ["password", "secret"]
            .iter()
            .any(|word| spaced.contains(word) && !spaced.contains("secretar"))
}

impl Column {
    pub fn values(&self, engine: Engine) -> Values {
        let declared = self.declared.to_lowercase();
        let base = declared.trim_start_matches('_').split(['(', ' ']).next().unwrap_or_default();
        let has = |words: &[&str]| words.iter().any(|word| declared.contains(word));
        let ty = match base {
            _ if !self.choices().is_empty() => "string",
            "bool" | "boolean" => "boolean",
            _ if matches!(&*declared, "tinyint(1)" | "bit(1)") && engine == Engine::MySql => {
                "boolean"
            }
            "numeric" | "decimal" | "money" => "decimal",
            "bytea" | "binary" | "varbinary" | "tsvector" | "vector" => return Values::Binary,
            _ if base.ends_with("blob") => return Values::Binary,
            _ if engine == Engine::Sqlite => match () {
                () if has(&["date", "timestamp"]) => return Values::LooseTime,
                () if has(&["int"]) => "integer",
                () if has(&["char", "clob", "text"]) => "string",
                () if has(&["real", "floa", "doub"]) => "number",
                () => "any",
            },
            "int2" | "int4" | "int8" | "oid" | "tinyint" | "smallint" | "mediumint" | "int"
            | "bigint" | "year" => "integer",
            "bit" if engine == Engine::MySql => "integer",
            "float4" | "float8" | "float" | "double" => "number",
            "date" => "date",
            "timestamp" | "timestamptz" | "datetime" => "datetime",
            "json" | "jsonb" => "any",
            "text" | "varchar" | "bpchar" | "name" | "citext" | "uuid" | "time" | "interval"
            | "inet" | "cidr" => "string",
            _ if engine == Engine::MySql && !has(&["point", "line", "polygon", "geom"]) => "string",
            _ => return Values::AsText,
        };
        if self.is_array { Values::ListOf(ty) } else { Values::Plain(ty) }
    }

    /// The values of an enum.
    pub fn choices(&self) -> Vec<String> {
        match self.declared.strip_prefix("enum('").and_then(|rest| rest.strip_suffix("')")) {
            Some(listed) => listed.split("','").map(|choice| choice.replace("''", "'")).collect(),
            None => self.choices.clone(),
        }
    }

    /// When a password was changed, or whether it must be, is no secret.
    pub fn looks_secret(&self, engine: Engine) -> bool {
        let is_harmless = matches!(
            self.values(engine),
            Values::Plain("boolean" | "date" | "datetime") | Values::LooseTime
        );
        let is_reference =
            self.values(engine) == Values::Plain("integer") && snake(&self.name).ends_with("_id");
        let is_bare = BARE_NAMES.contains(&snake(&self.name).as_str());
        let table = snake(&self.table);
        let is_of_secrets = has_secret_word(&table) || has_secret_word(table.trim_end_matches('s'));
        !is_harmless && !is_reference && (has_secret_word(&self.name) || (is_bare && is_of_secrets))
    }
}
