//! A column as its database describes it, and what a catalog makes of it.

use serde::Deserialize;

use super::Engine;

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
    /// MySQL's 16 bytes, in hexadecimal.
    Uuid,
    Binary,
}

impl Column {
    pub fn values(&self, engine: Engine) -> Values {
        let declared = self.declared.to_lowercase();
        let base = declared.trim_start_matches('_').split(['(', ' ']).next().unwrap_or_default();
        let has = |words: &[&str]| words.iter().any(|word| declared.contains(word));
        let ty = match base {
            _ if !self.choices().is_empty() => "string",
            "bool" | "boolean" => "boolean",
            // A `tinyint(1)` is mostly a flag, but holds a 2 just as well, so it stays an integer.
            _ if declared == "bit(1)" && engine == Engine::MySql => "boolean",
            _ if declared == "binary(16)" && engine == Engine::MySql => return Values::Uuid,
            "numeric" | "decimal" | "money" => "decimal",
            "bytea" | "binary" | "varbinary" | "tsvector" | "vector" => return Values::Binary,
            _ if base.ends_with("blob") => return Values::Binary,
            _ if engine == Engine::Sqlite => match () {
                () if has(&["date", "timestamp"]) => return Values::LooseTime,
                () if has(&["int"]) => "integer",
                () if has(&["char", "clob", "text", "uuid", "guid"]) => "string",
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

    /// Whether it has one of two values, as a rule.
    pub fn is_flag(&self, engine: Engine) -> bool {
        self.values(engine) == Values::Plain("boolean") || self.declared == "tinyint(1)"
    }

    /// The values of an enum.
    pub fn choices(&self) -> Vec<String> {
        match self.declared.strip_prefix("enum('").and_then(|rest| rest.strip_suffix("')")) {
            Some(listed) => listed.split("','").map(|choice| choice.replace("''", "'")).collect(),
            None => self.choices.clone(),
        }
    }
}
