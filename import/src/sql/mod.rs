//! A database's schema as an ordinary catalog, which only reads.

mod columns;
mod schema;
mod secrets;
mod table;

use catalogen_contract::MAX_PAIR_LENGTH;
use catalogen_rules::{Invalid, name};
use catalogen_spec::identifiers::Names;
use catalogen_spec::model::{Database, Dialect};
use serde_json::{Map, json};

use crate::{prose, yaml_writer};
use table::Table;

pub use schema::Schema;

const SOURCE: &str = "db";

/// A kind of database.
#[derive(Clone, Copy, PartialEq)]
#[allow(missing_docs, reason = "they are the databases' names")]
pub enum Engine {
    Sqlite,
    Postgres,
    MySql,
}

/// The outcome of [`import`].
pub struct Import {
    /// The catalog's text.
    pub yaml: String,
    /// Each column or tool that is left out, with the reason.
    pub left_out: Vec<String>,
}

impl Engine {
    /// The one that a URL or a path is for.
    pub fn of(location: &str) -> Result<Self, Invalid> {
        match location.split_once("://") {
            Some(("postgres" | "postgresql", _)) => Ok(Self::Postgres),
            Some(("mysql" | "mariadb", _)) => Ok(Self::MySql),
            None if location.contains("host=") || location.contains("dbname=") => {
                Ok(Self::Postgres)
            }
            None => Ok(Self::Sqlite),
            Some(_) => Err(Invalid::new(
                "this is no database that can be imported",
                "name a SQLite file, or a URL that starts with postgres:// or mysql://",
            )),
        }
    }

    /// As a source.
    pub fn at(self, location: &str) -> Database {
        use catalogen_backends::{mysql, postgres, sqlite};
        let location = location.to_owned();
        match self {
            Self::Sqlite => Database::Sqlite(sqlite::Settings { location, ..Default::default() }),
            Self::Postgres => {
                Database::Postgres(postgres::Settings { location, ..Default::default() })
            }
            Self::MySql => Database::MySql(mysql::Settings { location, ..Default::default() }),
        }
    }

    fn dialect(self) -> &'static Dialect {
        self.at("").dialect()
    }

    fn quote(self, name: &str) -> String {
        let mark = if self == Self::MySql { "`" } else { "\"" };
        [mark, &name.replace(mark, &mark.repeat(2)), mark].concat()
    }
}

/// The catalog is named for `title`, and finds its database at `location`. With no table `chosen`,
/// it takes all.
pub fn import(
    Schema { engine, columns, unreadable }: Schema,
    title: &str,
    location: &str,
    chosen: &[String],
) -> Result<Import, Invalid> {
    let tables = columns.chunk_by(|a, b| (&a.schema, &a.table) == (&b.schema, &b.table));
    let tables = choose(tables.map(|columns| Table { engine, columns }).collect(), chosen)?;
    let server = prose::server_name(title);
    let mut type_names = Names::default();
    let mut tool_names = Names::default();
    let mut types = Map::new();
    let mut tools = Map::new();
    let note = |name: &String| {
        format!(
            "{} is left out: it needs a table or an extension that is missing",
            name.escape_debug()
        )
    };
    let mut left_out = Vec::from_iter(unreadable.iter().filter(|_| chosen.is_empty()).map(note));
    for table in &tables {
        let name = table.name();
        let shown = name.escape_debug();
        for column in table.columns {
            let note =
                |reason| format!("{shown}.{} is left out: {reason}", column.name.escape_debug());
            left_out.extend(table.objection(column).map(note));
        }
        if table.shown().next().is_none() {
            continue;
        }
        let ty = type_names.upper_camel(&name);
        let room = MAX_PAIR_LENGTH - server.len() - "list__99".len();
        let suffix = tool_names.snake(&name[..name.floor_char_boundary(room)]);
        types.insert(ty.clone(), table.record());
        match table.get(&ty) {
            Some(tool) => drop(tools.insert(format!("get_{suffix}"), tool)),
            None => {
                left_out.push(format!("{shown} has no key to get a row by, so it has only a list"))
            }
        }
        tools.insert(format!("list_{suffix}"), table.list(&ty));
    }
    if tools.is_empty() {
        return Err(Invalid::new(
            "there is no table to import",
            "check the database's name, and what this account may read",
        ));
    }
    let sources = json!({ SOURCE: { engine.at("").key(): location } });
    let catalog = json!({ "catalogen": 1, "name": server, "sources": sources, "types": types, "tools": tools });
    let advice = "# Imported from a database. Every caller can read every row, so keep the tools that a model needs,\n# and cut each type down to the columns that may leave the server.\n";
    Ok(Import { yaml: advice.to_owned() + &yaml_writer::document(&catalog), left_out })
}

fn choose<'a>(mut tables: Vec<Table<'a>>, chosen: &[String]) -> Result<Vec<Table<'a>>, Invalid> {
    let is_named = |table: &Table<'_>, wanted: &String| {
        let name = table.name();
        [name.clone(), format!("public.{name}")]
            .iter()
            .any(|name| name.eq_ignore_ascii_case(wanted))
    };
    if let Some(unknown) =
        chosen.iter().find(|wanted| !tables.iter().any(|table| is_named(table, wanted)))
    {
        let known = Vec::from_iter(tables.iter().map(Table::name));
        let advice = name::suggest(unknown, known.iter().map(String::as_str));
        return Err(Invalid::new(format!("this account can read no table `{unknown}`"), advice));
    }
    tables.retain(|table| chosen.is_empty() || chosen.iter().any(|wanted| is_named(table, wanted)));
    Ok(tables)
}
