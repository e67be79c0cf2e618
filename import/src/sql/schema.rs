//! Asks a database for its columns.

use catalogen_backends::Shape;
use catalogen_rules::Invalid;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Engine;
use super::columns::Column;

/// Runs a query, whose rows have this shape.
type Run<'a> = &'a dyn Fn(&str, Shape) -> Result<Value, Invalid>;

/// What an account may read of a database.
pub struct Schema {
    pub(super) engine: Engine,
    /// By table, and in each table's order.
    pub(super) columns: Vec<Column>,
    /// The views and virtual tables whose columns cannot be told.
    pub(super) unreadable: Vec<String>,
}

impl Schema {
    /// `run` runs a query, and gives its rows in the shape that it is handed.
    pub fn read(engine: Engine, run: Run<'_>) -> Result<Self, Invalid> {
        let query = match engine {
            Engine::Sqlite => return Self::of_sqlite(run),
            Engine::Postgres => include_str!("postgres.sql"),
            Engine::MySql => include_str!("mysql.sql"),
        };
        Ok(Self { engine, columns: rows(run, query)?, unreadable: Vec::new() })
    }

    /// SQLite keeps a view whose table was dropped, and a virtual table whose extension is not
    /// loaded. One of those fails the whole query, so then each is tried alone.
    fn of_sqlite(run: Run<'_>) -> Result<Self, Invalid> {
        let without = |unreadable: Vec<String>| {
            let names = Vec::from_iter(unreadable.iter().map(|name| literal(name))).join(", ");
            let query = include_str!("sqlite.sql").replace("/* unreadable */", &names);
            Ok(Self { engine: Engine::Sqlite, columns: rows(run, &query)?, unreadable })
        };
        without(Vec::new()).or_else(|_: Invalid| {
            let mut suspects: Vec<String> = rows(
                run,
                "select name from sqlite_schema where type in ('table', 'view') and rootpage = 0",
            )?;
            suspects.retain(|name| {
                let query = format!("select name from pragma_table_xinfo({})", literal(name));
                rows::<String>(run, &query).is_err()
            });
            without(suspects)
        })
    }
}

fn rows<T: DeserializeOwned + JsonSchema>(run: Run<'_>, query: &str) -> Result<Vec<T>, Invalid> {
    let shape = Shape::from_schema(schemars::schema_for!(Vec<T>).as_value());
    serde_json::from_value(run(query, shape)?).map_err(Invalid::because)
}

/// `text` as a string of SQLite's.
fn literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}
