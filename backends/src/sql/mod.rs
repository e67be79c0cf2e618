//! Queries on SQLite and PostgreSQL.

#[cfg(feature = "postgres")]
mod decode;
#[cfg(feature = "postgres")]
pub mod pool;
#[cfg(feature = "postgres")]
mod postgres;
mod rows;
#[cfg(feature = "sqlite")]
mod sqlite;
mod text;

use std::time::Duration;

use crate::{Error, Shape};
use text::Statement;

#[cfg(feature = "postgres")]
pub use postgres::Postgres;
#[cfg(feature = "sqlite")]
pub use sqlite::Sqlite;

/// How long a query may run unless its source says otherwise.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(20);

/// SQL with `:name` parameters, which are bound and never pasted.
#[must_use]
pub struct Query {
    statements: Vec<Statement>,
    writes: bool,
    returns: Option<Shape>,
}

impl Query {
    /// A query that the database itself keeps from changing anything.
    pub fn read(sql: &str) -> Self {
        Self { statements: text::split(sql), writes: false, returns: None }
    }

    /// Statements that run as one transaction. The last gives the result.
    pub fn write(sql: &str) -> Self {
        Self { writes: true, ..Self::read(sql) }
    }

    /// Declares what may leave of the rows.
    pub fn returns(mut self, shape: Shape) -> Self {
        self.returns = Some(shape);
        self
    }

    /// The names of its parameters.
    pub fn parameters(&self) -> impl Iterator<Item = &str> {
        self.statements.iter().flat_map(|statement| &statement.parameters).map(String::as_str)
    }

    /// What each statement does, such as `update`.
    pub fn verbs(&self) -> impl ExactSizeIterator<Item = &str> {
        self.statements.iter().map(|statement| statement.verb.as_str())
    }
}

/// A column of a prepared query.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    /// Its name in the result.
    pub name: String,
    /// The database's name for its type, if it knows one.
    pub type_name: String,
    /// The catalog's types that can hold it, `list` and `object` among them. `None` if that depends on the row.
    pub fits: Option<&'static [&'static str]>,
}

/// Why an attempt ended: the database's own error, or what we make of its result.
enum Failure<E> {
    Database(E),
    Result(Error),
}

impl<E> From<E> for Failure<E> {
    fn from(error: E) -> Self {
        Self::Database(error)
    }
}

fn timed_out(timeout: Duration) -> Error {
    Error::Explained(format!(
        "The query ran for {} and was stopped. Ask for less.",
        humantime::format_duration(timeout)
    ))
}

fn refused(reason: &str) -> Error {
    Error::Explained(format!("The database refused, and nothing was changed: {reason}."))
}
