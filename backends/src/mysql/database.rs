//! Runs a query on MySQL or MariaDB, as one transaction.

use std::path::Path;
use std::pin::pin;
use std::time::Duration;

use catalogen_rules::Invalid;
use mysql_async::prelude::Queryable;
use mysql_async::{Conn, Params};

use super::bind::bind;
use super::errors::{Abort, MISLEADING, explain, reported};
use super::session::{Session, Sessions};
use super::{Settings, decode, options};
use crate::outcome::{Failure, Outcome};
use crate::shape::Origin;
use crate::sql::driver::explain::{bad_value, rejected};
use crate::sql::driver::remote::{GRACE, MAX_DISCARDED_ROWS};
use crate::sql::driver::rows::Rows;
use crate::sql::driver::{Call, Plan};
use crate::sql::{Column, MAX_CONNECTIONS, Query, Remote};
use crate::{Argument, Caller, Encoded, Error, Open, Operation, Pending, Probe, keys, trace};

const BEGIN: &str = "start transaction read write";

/// A MySQL or MariaDB database.
pub struct Database {
    name: String,
    sessions: Sessions,
    timeout: Duration,
}

impl Open for Settings {
    type Opened = Database;

    fn try_open(self, name: &str, folder: &Path) -> Result<Database, Invalid> {
        let timeout = keys::timeout(self.timeout.as_deref())?;
        let options = options::parse(&self.location, folder)?;
        // This side gives up first, since a `sleep` that the database interrupts reports success.
        Ok(Database {
            name: name.to_owned(),
            sessions: Sessions::new(options, timeout + GRACE),
            timeout,
        })
    }
}

impl Probe for Database {
    fn is_ready(&self) -> Pending<'_, bool> {
        Box::pin(async {
            let Ok(mut session) = self.sessions.get().await else { return false };
            let is_ready = session.ping().await.is_ok();
            session.release();
            is_ready
        })
    }
}

impl Remote for Database {
    fn run_untyped<'a>(
        &'a self,
        query: &'a Operation<Query>,
        arguments: &'a [&'a dyn Argument],
        caller: &'a dyn Caller,
    ) -> Pending<'a, Result<Encoded, Error>> {
        Box::pin(self.run(query, arguments, caller))
    }

    fn describe<'a>(
        &'a self,
        query: &'a Query,
    ) -> Pending<'a, Option<Result<Vec<Column>, Invalid>>> {
        Box::pin(async {
            let mut session = self.sessions.get().await.ok()?;
            let described = columns(&mut session, query).await;
            session.query_drop("rollback").await.ok()?;
            session.release();
            match described {
                Ok(columns) => Some(Ok(columns)),
                Err(error) => Some(Err(rejected(&reported(&error)?.message))),
            }
        })
    }
}

impl Database {
    /// Runs `query`. Dropping the future stops it in the database.
    pub async fn run<T>(
        &self,
        query: &Operation<Query, T>,
        arguments: &[&dyn Argument],
        caller: &dyn Caller,
    ) -> Result<Encoded<T>, Error> {
        self.perform(&query.plan, arguments, caller).await.map(Encoded::new)
    }

    async fn perform(
        &self,
        query: &Plan,
        arguments: &[&dyn Argument],
        caller: &dyn Caller,
    ) -> Result<String, Error> {
        let call = Call::new(query, arguments, caller)?;
        let span = trace::query("mysql", &self.name, query);
        let attempts = pin!(self.attempts(&call));
        let result = call.within(self.timeout, self.timeout, attempts).await;
        trace::conclude(result, &span, &self.name, caller)
    }

    /// After a restart, every pooled connection may be lost. Nothing is changed before that shows.
    async fn attempts(&self, call: &Call<'_>) -> Result<String, Failure> {
        let mut retries = 0..MAX_CONNECTIONS;
        loop {
            let session = self.sessions.get().await;
            let mut session = session.map_err(|error| Outcome::NotDone.because(error))?;
            let abort = match transact(&mut session, call).await {
                Ok((result, is_drained)) => {
                    if is_drained {
                        session.release();
                    }
                    return Ok(result);
                }
                Err(abort) => abort,
            };
            let is_lost = abort.error().is_ok_and(|error| reported(error).is_none());
            let may_repeat = !call.query.writes() || matches!(abort, Abort::Prepare(_));
            let is_undone = end(session, call, &abort).await;
            if is_lost && may_repeat && retries.next().is_some() {
                continue;
            }
            let failure = explain(abort, call.arguments, self.timeout);
            return Err(if is_undone { failure } else { half_done(failure) });
        }
    }
}

/// Ends a failed transaction, and says whether all of it was undone.
async fn end(mut session: Session<'_>, call: &Call<'_>, abort: &Abort) -> bool {
    if !call.query.writes() {
        // Otherwise rows may still be arriving, and dropping the session stops them.
        if abort.error().is_ok() {
            session.release();
        }
        return true;
    }
    let is_rolled_back = session.query_drop("rollback").await.is_ok();
    // The one warning of a rollback is that a table has no transactions.
    let is_undone = !is_rolled_back || session.get_warnings() == 0;
    if is_rolled_back {
        session.release();
    }
    is_undone
}

fn half_done(failure: Failure) -> Failure {
    tracing::warn!("a write to a table with no transactions failed: {}", failure.cause);
    let cause = "It failed partway, and its table cannot undo changes.";
    Outcome::Unknown.because(Error::Explained(cause.to_owned()))
}

/// The result, and whether the connection is idle again.
async fn transact(connection: &mut Conn, call: &Call<'_>) -> Result<(String, bool), Abort> {
    let writes = call.query.writes();
    if writes {
        connection.query_drop(BEGIN).await.map_err(Abort::Prepare)?;
    }
    let mut rows = Rows::none(call);
    let mut changed = Vec::new();
    let statements = call.query.statements();
    for (index, statement) in statements.iter().enumerate() {
        let (text, values) = bind(statement, call).map_err(Abort::Rows)?;
        let prepared = connection.prep(&*text).await.map_err(Abort::Prepare)?;
        let values = if values.is_empty() { Params::Empty } else { Params::Positional(values) };
        let mut result = connection.exec_iter(prepared, values).await.map_err(Abort::Execute)?;
        let columns = result.columns().unwrap_or_default();
        let is_shown = index + 1 == statements.len() && !columns.is_empty();
        if is_shown {
            let names = Vec::from_iter(columns.iter().map(|column| column.name_str()));
            rows = Rows::new(call, names.iter().map(|name| &**name)).map_err(Abort::Rows)?;
        }
        let mut count = 0;
        let mut discarded = 0;
        while let Some(row) = result.next().await.map_err(Abort::Execute)? {
            count += 1;
            if is_shown && rows.wants_more() {
                rows.push(|at| decode::json(&columns[at], &row[at])).map_err(Abort::Rows)?;
            } else if discarded == MAX_DISCARDED_ROWS && !writes {
                return Ok((rows.finish(&[], Origin::Database).map_err(Abort::Rows)?, false));
            } else {
                discarded += 1;
            }
        }
        result.drop_result().await.map_err(Abort::Execute)?;
        changed.push(if columns.is_empty() { connection.affected_rows() } else { count });
        refuse_misleading(connection, call).await?;
    }
    let result = rows.finish(&changed, Origin::Database).map_err(Abort::Rows)?;
    if writes {
        call.note_commit();
        connection.query_drop("commit").await.map_err(Abort::Commit)?;
    }
    Ok((result, true))
}

async fn refuse_misleading(connection: &mut Conn, call: &Call<'_>) -> Result<(), Abort> {
    if connection.get_warnings() == 0 {
        return Ok(());
    }
    let warnings: Vec<(String, u32, String)> =
        connection.query("show warnings").await.map_err(Abort::Execute)?;
    match warnings.iter().find(|(level, code, _)| level != "Note" && MISLEADING.contains(code)) {
        Some((.., message)) => Err(Abort::Rows(bad_value(message, call.arguments))),
        None => Ok(()),
    }
}

/// It may leave a transaction open.
async fn columns(connection: &mut Conn, query: &Query) -> mysql_async::Result<Vec<Column>> {
    if query.writes() {
        connection.query_drop(BEGIN).await?;
    }
    let mut columns = Vec::new();
    for statement in query.statements() {
        columns = connection
            .prep(&statement.text)
            .await?
            .columns()
            .iter()
            .map(decode::describe)
            .collect();
    }
    Ok(columns)
}
