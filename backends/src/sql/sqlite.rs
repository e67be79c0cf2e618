use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::types::{Value as Bound, ValueRef};
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};
use serde_json::Value;

use super::rows::{self, Rows};
use super::{Column, Query, refused, timed_out};
use crate::{Data, Error};

const MOST_IDLE: usize = 8;
const STEPS_BETWEEN_CHECKS: i32 = 2000;

/// A SQLite file. Its calls block.
pub struct Sqlite {
    path: PathBuf,
    timeout: Duration,
    /// Idle connections: those that can only read, and those that can write.
    idle: [Mutex<Vec<Connection>>; 2],
}

type Failure = super::Failure<rusqlite::Error>;

impl Sqlite {
    /// Opens a database that exists. It never creates one.
    pub fn open(path: &Path, timeout: Duration) -> Result<Self, Error> {
        let database = Self { path: path.to_owned(), timeout, idle: Default::default() };
        let probe = database
            .connect(false)
            .and_then(|connection| connection.query_row("pragma schema_version", [], |_| Ok(())));
        match probe {
            Ok(()) => Ok(database),
            Err(_) if !path.exists() => {
                Err(Error::Explained(format!("there is no database at `{}`", path.display())))
            }
            Err(error) => {
                Err(Error::Explained(format!("cannot open `{}`: {error}", path.display())))
            }
        }
    }

    /// Makes a consistent copy of the database at `from`, even while it is being written.
    pub fn copy(from: &Path, to: &Path) -> Result<(), Error> {
        let connection =
            Self::open(from, super::DEFAULT_TIMEOUT)?.connect(false).map_err(Error::internal)?;
        let copied = connection
            .pragma_update(None, "query_only", false)
            .and_then(|()| connection.execute("vacuum into ?1", [to.to_string_lossy()]));
        copied.map(drop).map_err(Error::internal)
    }

    fn connect(&self, writes: bool) -> rusqlite::Result<Connection> {
        let access = if writes {
            OpenFlags::SQLITE_OPEN_READ_WRITE
        } else {
            OpenFlags::SQLITE_OPEN_READ_ONLY
        };
        let connection =
            Connection::open_with_flags(&self.path, access | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
        // Otherwise a misspelt "column" is read as a string.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_FKEY, true)?;
        connection.pragma_update(None, "query_only", !writes)?;
        connection.busy_timeout(self.timeout.min(Duration::from_secs(5)))?;
        connection.set_prepared_statement_cache_capacity(256);
        Ok(connection)
    }

    /// Runs `query` with the members of `arguments`, and stops it soon after `is_cancelled` turns true.
    pub fn run(
        &self,
        query: &Query,
        arguments: &Value,
        is_cancelled: impl Fn() -> bool + Send + 'static,
    ) -> Result<Data, Error> {
        let idle =
            || self.idle[usize::from(query.writes)].lock().unwrap_or_else(PoisonError::into_inner);
        let pooled = idle().pop();
        let mut connection =
            pooled.map_or_else(|| self.connect(query.writes), Ok).map_err(Error::internal)?;
        let deadline = Instant::now() + self.timeout;
        let should_stop = move || is_cancelled() || Instant::now() > deadline;
        connection
            .progress_handler(STEPS_BETWEEN_CHECKS, Some(should_stop))
            .map_err(Error::internal)?;
        let outcome = if query.writes {
            transact(&mut connection, query, arguments)
        } else {
            execute(&connection, query, arguments)
        };
        let result = match outcome {
            Err(Failure::Database(error)) => return Err(self.explain(error)),
            Err(Failure::Result(error)) => Err(error),
            Ok(data) => Ok(data),
        };
        let mut idle = idle();
        if idle.len() < MOST_IDLE && connection.is_autocommit() {
            idle.push(connection);
        }
        result
    }

    fn explain(&self, error: rusqlite::Error) -> Error {
        match error.sqlite_error_code() {
            Some(ErrorCode::OperationInterrupted) => timed_out(self.timeout),
            Some(ErrorCode::ConstraintViolation) => refused(&error.to_string()),
            Some(ErrorCode::ReadOnly) => refused("this tool may only read"),
            Some(ErrorCode::DatabaseBusy) => refused("it is busy, so try again"),
            _ => Error::internal(error),
        }
    }

    /// Prepares `query` without running it, and gives the columns of its result.
    pub fn describe(&self, query: &Query) -> Result<Vec<Column>, String> {
        let connection = self.connect(false).map_err(|error| error.to_string())?;
        let mut columns = Vec::new();
        for statement in &query.statements {
            let prepared = connection.prepare(&statement.sql).map_err(|error| match error {
                rusqlite::Error::SqlInputError { msg, .. } => msg,
                error => error.to_string(),
            })?;
            if !prepared.readonly() && !query.writes {
                return Err("this statement writes; say so with `read_only: false`".to_owned());
            }
            if prepared.parameter_count() != statement.parameters.len() {
                return Err("write each parameter as `:name`".to_owned());
            }
            let column = |column: rusqlite::Column<'_>| {
                let type_name = column.decl_type().unwrap_or_default().to_lowercase();
                Column { name: column.name().to_owned(), fits: fits(&type_name), type_name }
            };
            columns = prepared.columns().map(column).collect();
        }
        Ok(columns)
    }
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

fn transact(
    connection: &mut Connection,
    query: &Query,
    arguments: &Value,
) -> Result<Data, Failure> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let data = execute(&transaction, query, arguments)?;
    transaction.commit()?;
    Ok(data)
}

fn execute(connection: &Connection, query: &Query, arguments: &Value) -> Result<Data, Failure> {
    let (mut changed, mut result) = (Vec::new(), None);
    for (index, statement) in query.statements.iter().enumerate() {
        let mut prepared = connection.prepare_cached(&statement.sql)?;
        for (position, name) in statement.parameters.iter().enumerate() {
            prepared.raw_bind_parameter(position + 1, bound(&arguments[name]))?;
        }
        if index + 1 == query.statements.len() {
            result = Some(Rows::new(query, prepared.column_names()).map_err(Failure::Result)?);
        }
        let (before, mut rows) = (connection.total_changes(), prepared.raw_query());
        while let Some(row) = rows.next()? {
            match result.as_mut().filter(|result| result.wants_more()) {
                Some(result) => result
                    .push(|column| json(row.get_ref_unwrap(column)))
                    .map_err(Failure::Result)?,
                None if query.writes => {}
                None => break,
            }
        }
        changed.extend(query.writes.then(|| connection.total_changes() - before));
    }
    let result = result.ok_or_else(|| Error::internal("the query is empty"));
    result.and_then(|result| result.finish(&changed)).map_err(Failure::Result)
}

/// A list or an object is bound as JSON text, for `json_each`.
fn bound(argument: &Value) -> Bound {
    match argument {
        Value::Null => Bound::Null,
        Value::Bool(boolean) => Bound::Integer((*boolean).into()),
        Value::Number(number) => number
            .as_i64()
            .map_or_else(|| Bound::Real(number.as_f64().unwrap_or_default()), Bound::Integer),
        Value::String(text) => Bound::Text(text.clone()),
        nested => Bound::Text(nested.to_string()),
    }
}

fn json(value: ValueRef<'_>) -> Result<String, String> {
    match value {
        ValueRef::Null => Ok("null".to_owned()),
        ValueRef::Integer(integer) => Ok(integer.to_string()),
        ValueRef::Real(number) => rows::float(number),
        ValueRef::Text(text) => rows::text(text),
        ValueRef::Blob(bytes) => Ok(rows::bytes(bytes)),
    }
}
