use std::pin::pin;
use std::time::Duration;

use bytes::BytesMut;
use deadpool_postgres::Object;
use futures_util::TryStreamExt;
use serde_json::Value;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{Format, IsNull, Kind, ToSql, Type, to_sql_checked};

use super::decode::{self, Undecoded};
use super::pool::Pool;
use super::rows::Rows;
use super::{Column, Query, refused, timed_out};
use crate::{Data, Error};

/// Past this many unwanted rows, a new connection is cheaper than reading on.
const MOST_DISCARDED_ROWS: usize = 5000;
/// For the database's own timeout to be reported first.
const GRACE: Duration = Duration::from_secs(2);

/// A PostgreSQL database.
pub struct Postgres {
    pool: Pool,
    timeout: Duration,
}

/// A connection in use. Dropped unfinished, its query is cancelled and its transaction rolled back.
struct Session<'a> {
    pool: &'a Pool,
    client: Option<Object>,
    is_finished: bool,
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        if let Some(client) = self.client.take().filter(|_| !self.is_finished) {
            self.pool.cancel(Object::take(client).cancel_token());
        }
    }
}

type Failure = super::Failure<tokio_postgres::Error>;

impl Postgres {
    /// Checks `url` without connecting.
    pub fn open(name: &str, url: &str, timeout: Duration) -> Result<Self, Error> {
        Ok(Self {
            pool: Pool::new(url)
                .map_err(|problem| Error::Explained(format!("source `{name}`: {problem}")))?,
            timeout,
        })
    }

    /// Runs `query` with the members of `arguments`. Dropping the future stops it in the database.
    pub async fn run(&self, query: &Query, arguments: &Value) -> Result<Data, Error> {
        let attempts = async {
            match self.attempt(query, arguments).await {
                // The pool may have held a connection from before a restart.
                Err(Failure::Database(error)) if !query.writes && is_lost(&error) => {
                    self.attempt(query, arguments).await
                }
                outcome => outcome,
            }
        };
        match tokio::time::timeout(self.timeout + GRACE, attempts).await {
            Ok(Ok(data)) => Ok(data),
            Ok(Err(Failure::Result(error))) => Err(error),
            Ok(Err(Failure::Database(error))) => Err(self.explain(error)),
            Err(_) => Err(timed_out(self.timeout)),
        }
    }

    async fn attempt(&self, query: &Query, arguments: &Value) -> Result<Data, Failure> {
        let client = self.pool.get().await.map_err(|error| {
            tracing::warn!("{}", Error::internal(error));
            Failure::Result(Error::Explained(
                "The database cannot be reached. Try again later.".to_owned(),
            ))
        })?;
        let mut session = Session { pool: &self.pool, client: None, is_finished: false };
        let client = &*session.client.insert(client);
        let mut prepared = Vec::new();
        for statement in &query.statements {
            prepared.push(client.prepare_cached(&statement.sql).await?);
        }
        let columns = prepared.last().map(|last| last.columns()).unwrap_or_default();
        let mut rows = Rows::new(query, columns.iter().map(|column| column.name()))
            .map_err(Failure::Result)?;
        let access = if query.writes { "write" } else { "only" };
        let begin = format!(
            "begin read {access}; set local statement_timeout = {}",
            self.timeout.as_millis()
        );
        let statements = async {
            let mut changed = Vec::new();
            for (index, (statement, prepared)) in query.statements.iter().zip(&prepared).enumerate()
            {
                let values = statement.parameters.iter().map(|name| AsText(&arguments[name]));
                let (mut stream, mut discarded) =
                    (pin!(client.query_raw(prepared, values).await?), 0);
                while let Some(row) = stream.try_next().await? {
                    if index + 1 == query.statements.len() && rows.wants_more() {
                        rows.push(|column| {
                            decode::json(columns[column].type_(), row.get::<_, Undecoded>(column).0)
                        })
                        .map_err(Failure::Result)?;
                    } else if discarded == MOST_DISCARDED_ROWS && !query.writes {
                        return Ok((changed, false));
                    } else {
                        discarded += 1;
                    }
                }
                changed.push(stream.rows_affected().unwrap_or_default());
            }
            Ok::<_, Failure>((changed, true))
        };
        // Requests go out in the order of their first poll, so a read takes one round trip in all.
        let end_of_read =
            async { if query.writes { Ok(()) } else { client.batch_execute("rollback").await } };
        let mut end_of_read = pin!(futures_util::future::maybe_done(end_of_read));
        let (began, outcome, _) = tokio::join!(biased; client.batch_execute(&begin), statements, futures_util::future::poll_immediate(end_of_read.as_mut()));
        let (changed, is_drained) = began.map_err(Failure::from).and(outcome)?;
        let result = rows.finish(&changed);
        if query.writes {
            client.batch_execute(if result.is_ok() { "commit" } else { "rollback" }).await?;
        } else if is_drained {
            end_of_read.await;
        }
        session.is_finished = is_drained;
        result.map_err(Failure::Result)
    }

    fn explain(&self, error: tokio_postgres::Error) -> Error {
        let Some(reported) = error.as_db_error().filter(|_| !is_lost(&error)) else {
            tracing::warn!("{}", Error::internal(error));
            return Error::Explained("The connection to the database was lost. Check whether a change was made before you repeat it.".to_owned());
        };
        match reported.code() {
            &SqlState::QUERY_CANCELED => timed_out(self.timeout),
            &SqlState::READ_ONLY_SQL_TRANSACTION => refused("this tool may only read"),
            // Constraints and `raise`. Their details can quote other rows, and are left out.
            code if code.code().starts_with("23") || *code == SqlState::RAISE_EXCEPTION => {
                refused(reported.message())
            }
            code if code.code().starts_with("22") => {
                tracing::warn!("{}", reported.message());
                refused("a value is of the wrong form or out of range")
            }
            _ => Error::Internal(format!("the database reported: {}", reported.message())),
        }
    }

    /// Prepares `query` without running it, and gives the columns of its result. `None` if the database cannot be reached.
    pub async fn describe(&self, query: &Query) -> Option<Result<Vec<Column>, String>> {
        let client = self.pool.get().await.ok()?;
        let mut columns = Vec::new();
        for statement in &query.statements {
            let prepared = match client.prepare(&statement.sql).await {
                Ok(prepared) => prepared,
                Err(error) => {
                    let reported = error.as_db_error()?;
                    return Some(Err([reported.message()]
                        .into_iter()
                        .chain(reported.hint())
                        .collect::<Vec<_>>()
                        .join(". ")));
                }
            };
            let column = |column: &tokio_postgres::Column| Column {
                name: column.name().to_owned(),
                type_name: column.type_().name().to_owned(),
                fits: decode::fits(column.type_()),
            };
            columns = prepared.columns().iter().map(column).collect();
        }
        Some(Ok(columns))
    }
}

fn is_lost(error: &tokio_postgres::Error) -> bool {
    error.code().is_none_or(|code| code.code().starts_with("57P") || code.code().starts_with("08"))
}

/// An argument bound in the text format, which the database reads as whatever type the query needs.
#[derive(Debug)]
struct AsText<'a>(&'a Value);

fn spelt(value: &Value, ty: &Type) -> String {
    match (value, ty.kind()) {
        _ if matches!(*ty, Type::JSON | Type::JSONB) => value.to_string(),
        (Value::Array(items), Kind::Array(member)) => {
            let item = |item: &Value| {
                format!("\"{}\"", spelt(item, member).replace('\\', r"\\").replace('"', "\\\""))
            };
            format!("{{{}}}", items.iter().map(item).collect::<Vec<_>>().join(","))
        }
        (Value::String(text), _) => text.clone(),
        _ => value
            .as_f64()
            .filter(|_| value.is_f64())
            .map_or_else(|| value.to_string(), |float| float.to_string()),
    }
}

impl ToSql for AsText<'_> {
    fn to_sql(
        &self,
        ty: &Type,
        out: &mut BytesMut,
    ) -> Result<IsNull, Box<dyn std::error::Error + Sync + Send>> {
        if self.0.is_null() {
            return Ok(IsNull::Yes);
        }
        out.extend_from_slice(spelt(self.0, ty).as_bytes());
        Ok(IsNull::No)
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    fn encode_format(&self, _: &Type) -> Format {
        Format::Text
    }

    to_sql_checked!();
}
