//! The databases, and how they differ for `check` and `generate`.

use catalogen_backends::{Variables, mysql, sql};
use schemars::JsonSchema;
use serde::Serialize;
use sqlparser::dialect::{MySqlDialect, PostgreSqlDialect, SQLiteDialect};

use super::Source;
use super::source::{Family, SourceKind, read};

/// Defines [`Database`] from one list, so that none can be in the enum and unknown to catalogs.
macro_rules! databases {
    ($($variant:ident($module:ident) speaks $dialect:ident,)*) => {
        /// A source that runs SQL.
        #[derive(Clone, Serialize)]
        #[serde(untagged)]
        #[allow(missing_docs, reason = "the settings say what they are")]
        pub enum Database {
            $($variant(catalogen_backends::$module::Settings),)*
        }

        impl Database {
            pub(super) const KINDS: &[SourceKind] = &[$(SourceKind {
                key: stringify!($module),
                family: Family::Database,
                schema: catalogen_backends::$module::Settings::json_schema,
                read: |yaml| read(yaml).map(Self::$variant).map(Source::Database),
            },)*];

            /// Its key in a catalog, which is also its module and its feature.
            pub fn key(&self) -> &'static str {
                match self { $(Self::$variant(_) => stringify!($module),)* }
            }

            /// What is particular to its kind.
            pub fn dialect(&self) -> &'static Dialect {
                match self { $(Self::$variant(_) => &$dialect,)* }
            }

            /// Its path or its URL.
            pub(crate) fn location(&self) -> &str {
                match self { $(Self::$variant(settings) => &settings.location,)* }
            }

            pub(crate) fn timeout(&self) -> &Option<String> {
                match self { $(Self::$variant(settings) => &settings.timeout,)* }
            }
        }

        impl Variables for Database {
            fn settings(&mut self) -> Vec<&mut String> {
                match self { $(Self::$variant(settings) => settings.settings(),)* }
            }
        }
    };
}

databases! {
    Sqlite(sqlite) speaks SQLITE,
    Postgres(postgres) speaks POSTGRES,
    MySql(mysql) speaks MYSQL,
}

impl Database {
    /// What is set for each transaction.
    pub(crate) fn session_settings(&self) -> Vec<(&String, &String)> {
        match self {
            Self::Postgres(settings) => settings.settings.iter().collect(),
            Self::Sqlite(_) | Self::MySql(_) => Vec::new(),
        }
    }
}

/// What is particular to one database.
pub struct Dialect {
    /// As its makers spell it.
    pub(crate) name: &'static str,
    /// Whether it runs within the process. Then its location is a file and its driver blocks.
    /// Otherwise its location is a URL and its driver is async.
    pub is_embedded: bool,
    pub(crate) max_connections: Option<usize>,
    /// Whether it has no decimals, times or lists, and so compares them as text.
    pub(crate) compares_as_text: bool,
    pub(crate) tokens: &'static (dyn sqlparser::dialect::Dialect + Sync),
    /// Spells the placeholder with this number, from 1.
    pub(crate) placeholder: fn(usize) -> String,
    /// Whether a placeholder has no number, so that each use needs one of its own.
    pub(crate) counts_by_position: bool,
    /// Spells a column that cannot be decoded as text.
    pub as_text: fn(&str) -> String,
    /// Spells `in (:list)` around the placeholder of the list.
    pub(crate) is_in: fn(&str) -> String,
    /// Spells `not in (:list)`.
    pub(crate) is_not_in: fn(&str) -> String,
    /// Spells a placeholder that `is null` follows.
    pub(crate) before_null_test: fn(&str) -> String,
    /// Spells the placeholder of a number or a decimal.
    pub(crate) as_number: fn(&str) -> String,
}

static SQLITE: Dialect = Dialect {
    name: "SQLite",
    is_embedded: true,
    max_connections: None,
    compares_as_text: true,
    tokens: &SQLiteDialect {},
    placeholder: |number| format!("${number}"),
    counts_by_position: false,
    as_text: |column| format!("cast({column} as text)"),
    // The `+` lets the column's affinity apply, as it does to a written list.
    is_in: |list| format!("in (select +value from json_each({list}))"),
    is_not_in: |list| format!("not in (select +value from json_each({list}))"),
    before_null_test: str::to_owned,
    as_number: str::to_owned,
};

pub(crate) static POSTGRES: Dialect = Dialect {
    name: "PostgreSQL",
    is_embedded: false,
    max_connections: Some(sql::MAX_CONNECTIONS),
    compares_as_text: false,
    tokens: &PostgreSqlDialect {},
    placeholder: |number| format!("${number}"),
    counts_by_position: false,
    as_text: |column| format!("{column}::text"),
    is_in: |list| format!("= any({list})"),
    is_not_in: |list| format!("<> all({list})"),
    before_null_test: |value| format!("{value}::text"),
    as_number: str::to_owned,
};

static MYSQL: Dialect = Dialect {
    name: "MySQL",
    is_embedded: false,
    max_connections: Some(sql::MAX_CONNECTIONS),
    compares_as_text: false,
    tokens: &MySqlDialect {},
    placeholder: |_| "?".to_owned(),
    counts_by_position: true,
    as_text: |column| format!("st_astext({column})"),
    is_in: |_| format!("in ({})", mysql::LIST),
    is_not_in: |_| format!("not in ({})", mysql::LIST),
    before_null_test: str::to_owned,
    as_number: |_| mysql::NUMBER.to_owned(),
};
