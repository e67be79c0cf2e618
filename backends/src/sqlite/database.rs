//! Runs a query on SQLite, as one transaction.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use catalogen_rules::Invalid;
use rusqlite::types::{Value as Bound, ValueRef};
use rusqlite::{Connection, ErrorCode};
use serde_json::Value;

use super::Settings;
use super::connections::{Connections, Lease, OpenError};
use crate::outcome::{Failure, Outcome};
use crate::shape::Origin;
use crate::sql::driver::explain::{BUSY, bad_value, refused, rejected, timed_out};
use crate::sql::driver::rows::{self, Rows, Undecodable};
use crate::sql::driver::{self, Call, Plan};
use crate::sql::{Column, Query};
use crate::{Argument, Caller, Encoded, Error, Open, Operation, Pending, Probe, keys, trace};

const STEPS_BETWEEN_CHECKS: i32 = 2000;

/// A SQLite file. Its calls block.
#[derive(Clone)]
pub struct Database {
    name: String,
    connections: Arc<Connections>,
    timeout: Duration,
}

type Abort = driver::Abort<rusqlite::Error>;

impl Open for Settings {
    type Opened = Database;

    /// It never creates a database.
    fn try_open(self, name: &str, folder: &Path) -> Result<Database, Invalid> {
        let path = folder.join(self.location);
        let timeout = keys::timeout(self.timeout.as_deref())?;
        let connections = Connections::new(&path, timeout);
        let problem = match connections.lease(false) {
            Ok(_) => {
                return Ok(Database {
                    name: name.to_owned(),
                    connections: connections.into(),
                    timeout,
                });
            }
            Err(OpenError::Missing) => format!("there is no database at `{}`", path.display()),
            Err(error) => format!("cannot open `{}`: {error}", path.display()),
        };
        Err(Invalid::new(problem, "name a SQLite file that can be read"))
    }
}

impl Probe for Database {
    fn is_ready(&self) -> Pending<'_, bool> {
        Box::pin(async { self.connections.lease(false).is_ok() })
    }
}

impl Database {
    /// Makes a consistent copy, even while it is being written.
    pub fn copy(&self, to: &Path) -> Result<(), Error> {
        let connection = self.connections.lease(false).map_err(Error::internal)?.connection;
        let copied = connection
            .pragma_update(None, "query_only", false)
            .and_then(|()| connection.execute("vacuum into ?1", [to.to_string_lossy()]));
        copied.map(drop).map_err(Error::internal)
    }

    /// Runs `query`, and stops it soon after the caller cancels.
    pub fn run<T>(
        &self,
        query: &Operation<Query, T>,
        arguments: &[&dyn Argument],
        caller: &dyn Caller,
    ) -> Result<Encoded<T>, Error> {
        self.perform(&query.plan, arguments, caller).map(Encoded::new)
    }

    fn perform(
        &self,
        query: &Plan,
        arguments: &[&dyn Argument],
        caller: &dyn Caller,
    ) -> Result<String, Error> {
        let call = Call::new(query, arguments, caller)?;
        let span = trace::query("sqlite", &self.name, query);
        trace::conclude(self.transact(&call, caller), &span, &self.name, caller)
    }

    fn transact(&self, call: &Call<'_>, caller: &dyn Caller) -> Result<String, Error> {
        let query = call.query;
        let is_cancelled = caller.cancellation();
        let deadline = Instant::now() + self.timeout;
        let mut lease = self.connections.lease(query.writes()).map_err(|error| match error {
            OpenError::Other(error) => self.explain(Abort::Prepare(error), call).cause,
            error => Error::Explained(format!("The database cannot be opened: {error}.")),
        })?;
        let should_stop = move || is_cancelled() || Instant::now() > deadline;
        lease
            .connection
            .progress_handler(STEPS_BETWEEN_CHECKS, Some(should_stop))
            .map_err(Error::internal)?;
        let result = if query.writes() {
            self.write(&mut lease, call)
        } else {
            execute(&lease.connection, call).map_err(|abort| self.explain(abort, call))
        };
        self.connections.give_back(lease);
        result.map_err(|failure| failure.report(query.writes()))
    }

    /// After a failure the transaction is still open, so the connection is closed, which undoes it.
    fn write(&self, lease: &mut Lease, call: &Call<'_>) -> Result<String, Failure> {
        let explain = |abort| self.explain(abort, call);
        let connection = &mut lease.connection;
        connection.execute_batch("begin immediate").map_err(Abort::Prepare).map_err(explain)?;
        let data = execute(connection, call).map_err(explain)?;
        // An interruption could be reported for a commit that has happened.
        let unwatched = connection.progress_handler(0, None::<fn() -> bool>);
        unwatched.map_err(Abort::Prepare).map_err(explain)?;
        connection.execute_batch("commit").map_err(Abort::Commit).map_err(explain)?;
        if self.connections.is_current(lease) {
            return Ok(data);
        }
        let cause = "The database's file was replaced during the write.".to_owned();
        Err(Outcome::Unknown.because(Error::Explained(cause)))
    }

    fn explain(&self, abort: Abort, call: &Call<'_>) -> Failure {
        let error = match abort.error() {
            Ok(error) => error,
            Err(of_rows) => return Outcome::NotDone.because(of_rows.clone()),
        };
        let cause = match (error.sqlite_error_code(), &abort) {
            (Some(ErrorCode::OperationInterrupted), _) => timed_out(self.timeout),
            (Some(ErrorCode::ConstraintViolation), _) => refused(&error.to_string()),
            (Some(ErrorCode::ReadOnly), _) if call.query.writes() => {
                refused("its file, or the folder that holds it, is read-only for this server")
            }
            (Some(ErrorCode::ReadOnly), _) => refused("this tool may only read"),
            (Some(ErrorCode::DatabaseBusy), _) => refused(BUSY),
            (
                Some(ErrorCode::Unknown | ErrorCode::TypeMismatch | ErrorCode::TooBig),
                Abort::Execute(_),
            ) => bad_value(&error.to_string(), call.arguments),
            (_, Abort::Commit(_)) => {
                return Outcome::Unknown.because(Error::Internal(Error::in_full(error)));
            }
            _ => Error::Internal(Error::in_full(error)),
        };
        Outcome::NotDone.because(cause)
    }

    /// Prepares `query` without running it, and gives the columns of its result.
    pub fn describe(&self, query: &Query) -> Result<Vec<Column>, Invalid> {
        let lease = self.connections.lease(false).map_err(Invalid::because)?;
        let described = columns(&lease.connection, query);
        // A new connection would read the whole schema again.
        self.connections.give_back(lease);
        described
    }
}

fn columns(connection: &Connection, query: &Query) -> Result<Vec<Column>, Invalid> {
    let mut columns = Vec::new();
    for statement in query.statements() {
        let prepared = connection.prepare(&statement.text).map_err(|error| match error {
            rusqlite::Error::SqlInputError { msg, .. } => rejected(msg),
            error => rejected(error),
        })?;
        if !prepared.readonly() && !query.writes() {
            return Err(Invalid::new("this statement writes", "say so with `read_only: false`"));
        }
        if prepared.parameter_count() != statement.placeholders.len() {
            return Err(rejected("write each parameter as `:name`"));
        }
        let column = |column: rusqlite::Column<'_>| {
            let type_name = column.decl_type().unwrap_or_default().to_lowercase();
            Column { name: column.name().to_owned(), fits: fits(&type_name), type_name }
        };
        columns = prepared.columns().map(column).collect();
    }
    Ok(columns)
}

/// By SQLite's rules of affinity.
fn fits(declared: &str) -> Option<&'static [&'static str]> {
    let has = |words: &[&str]| words.iter().any(|word| declared.contains(word));
    match () {
        () if has(&["int"]) => Some(&["integer", "number", "decimal", "boolean"]),
        () if has(&["char", "clob", "text"]) => {
            Some(&["string", "decimal", "date", "datetime", "list", "object"])
        }
        () if has(&["real", "floa", "doub"]) => Some(&["number", "decimal"]),
        () => None,
    }
}

fn execute(connection: &Connection, call: &Call<'_>) -> Result<String, Abort> {
    let query = call.query;
    let mut changed = Vec::new();
    let mut result = None;
    for (index, statement) in query.statements().iter().enumerate() {
        let is_last = index + 1 == query.statements().len();
        let mut prepared = connection.prepare_cached(&statement.text).map_err(Abort::Prepare)?;
        for (position, placeholder) in statement.placeholders.iter().enumerate() {
            let value = sqlite_value(call.bound(*placeholder).into_owned());
            prepared.raw_bind_parameter(position + 1, value).map_err(Abort::Execute)?;
        }
        let before = connection.total_changes();
        let mut cursor = prepared.raw_query();
        while let Some(row) = cursor.next().map_err(Abort::Execute)? {
            // Only now are the columns known: after `alter table`, the first step prepares anew.
            if is_last && result.is_none() {
                result = Some(Rows::new(call, row.as_ref().column_names()).map_err(Abort::Rows)?);
            }
            match result.as_mut().filter(|rows| rows.wants_more()) {
                Some(rows) => rows.push(|at| json(row.get_ref_unwrap(at))).map_err(Abort::Rows)?,
                None if query.writes() => {}
                None => break,
            }
        }
        changed.extend(query.writes().then(|| connection.total_changes() - before));
    }
    result.unwrap_or_else(|| Rows::none(call)).finish(&changed, Origin::Sqlite).map_err(Abort::Rows)
}

/// A list or an object is bound as JSON text, for `json_each`.
fn sqlite_value(argument: Value) -> Bound {
    match argument {
        Value::Null => Bound::Null,
        Value::Bool(boolean) => Bound::Integer(boolean.into()),
        Value::Number(number) => number
            .as_i64()
            .map_or_else(|| Bound::Real(number.as_f64().unwrap_or_default()), Bound::Integer),
        Value::String(text) => Bound::Text(text),
        nested => Bound::Text(nested.to_string()),
    }
}

fn json(value: ValueRef<'_>) -> Result<String, Undecodable> {
    match value {
        ValueRef::Null => Ok("null".to_owned()),
        ValueRef::Integer(integer) => Ok(integer.to_string()),
        ValueRef::Real(number) => rows::float(number),
        ValueRef::Text(text) => rows::text(text),
        ValueRef::Blob(bytes) => Ok(rows::bytes(bytes)),
    }
}
