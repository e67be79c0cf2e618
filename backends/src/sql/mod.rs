//! What the databases share.

#[cfg(feature = "sql")]
pub(crate) mod driver;
mod query;

use catalogen_rules::Invalid;

use crate::{Argument, Caller, Encoded, Error, Operation, Pending, Probe};

pub use query::{Effect, Placeholder, Query, Statement, Type};

/// To one database server.
pub const MAX_CONNECTIONS: usize = 16;

/// A page's query reads this many rows beyond those that it may show: the last of the page before,
/// and one that tells whether there is a next.
pub const ROWS_AROUND_A_PAGE: usize = 2;

/// A database that is reached over a network, as a served catalog uses it.
pub trait Remote: Probe {
    /// Runs a query. Dropping the future stops it in the database.
    fn run_untyped<'a>(
        &'a self,
        query: &'a Operation<Query>,
        arguments: &'a [&'a dyn Argument],
        caller: &'a dyn Caller,
    ) -> Pending<'a, Result<Encoded, Error>>;

    /// Prepares `query` without running it, and gives the columns of its result. `None` if the
    /// database cannot be reached.
    fn describe<'a>(
        &'a self,
        query: &'a Query,
    ) -> Pending<'a, Option<Result<Vec<Column>, Invalid>>>;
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
