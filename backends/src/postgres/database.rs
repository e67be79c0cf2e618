//! Runs a query on PostgreSQL, as one transaction.

use std::path::Path;
use std::pin::pin;
use std::time::Duration;

use catalogen_pool::Pool;
use catalogen_rules::Invalid;
use futures_util::TryStreamExt;
use futures_util::future::{maybe_done, poll_immediate};

use super::Settings;
use super::bind::AsText;
use super::decode::{self, Undecoded};
use super::errors::{Abort, explain, is_lost, is_stale};
use super::rights::{Assignments, Rights};
use super::session::{Backends, Session};
use crate::outcome::{Failure, Outcome};
use crate::shape::Origin;
use crate::sql::driver::explain::rejected;
use crate::sql::driver::remote::{GRACE, MAX_DISCARDED_ROWS, unreachable};
use crate::sql::driver::rows::Rows;
use crate::sql::driver::{Call, Plan};
use crate::sql::{Column, MAX_CONNECTIONS, Query, Remote};
use crate::{Argument, Caller, Encoded, Error, Open, Operation, Pending, Probe, keys, trace};

/// A PostgreSQL database.
pub struct Database {
    name: String,
    pool: Pool,
    backends: Backends,
    rights: Rights,
    timeout: Duration,
}

/// What the statements of a transaction gave.
struct Executed<'a> {
    rows: Rows<'a>,
    /// How many rows each touched.
    changed: Vec<u64>,
    /// Whether the database has sent all its rows.
    is_drained: bool,
}

impl Open for Settings {
    type Opened = Database;

    fn try_open(self, name: &str, folder: &Path) -> Result<Database, Invalid> {
        let pool = Pool::new(&self.location, folder, MAX_CONNECTIONS)
            .map_err(|error| Invalid::new("this is not a usable URL", error.to_string()))?;
        let timeout = keys::timeout(self.timeout.as_deref())?;
        Ok(Database {
            name: name.to_owned(),
            pool,
            backends: Backends::default(),
            rights: Rights::new(self.settings),
            timeout,
        })
    }
}

impl Probe for Database {
    fn is_ready(&self) -> Pending<'_, bool> {
        Box::pin(async {
            // After a restart, every pooled connection is lost, and is dropped here.
            for _ in 0..=MAX_CONNECTIONS {
                let Ok(session) = self.session().await else { break };
                if session.connection().batch_execute("select 1").await.is_ok() {
                    session.release();
                    return true;
                }
            }
            false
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
        Box::pin(async { self.columns(&Operation::without_result(query.clone()).plan).await })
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
        let settings = self.rights.of(caller)?;
        let call = Call::new(query, arguments, caller)?;
        let span = trace::query("postgresql", &self.name, query);
        // The database's own timeout is reported first.
        let attempts = pin!(self.attempts(&call, &settings));
        let result = call.within(self.timeout + GRACE, self.timeout, attempts).await;
        trace::conclude(result, &span, &self.name, caller)
    }

    /// After a restart or a change to a table, every pooled connection may be stale. Nothing is
    /// committed before that shows, so even a write can start again.
    async fn attempts(&self, call: &Call<'_>, settings: &Assignments) -> Result<String, Failure> {
        let mut retries = 0..2 * MAX_CONNECTIONS;
        loop {
            let mut session =
                self.session().await.map_err(|error| Outcome::NotDone.because(error))?;
            let abort = match self.transact(&mut session, call, settings).await {
                Ok((result, is_drained)) => {
                    if is_drained {
                        session.release();
                    }
                    return result.map_err(|error| Outcome::NotDone.because(error));
                }
                Err(abort) => abort,
            };
            if !self.recover(session, &abort).await || retries.next().is_none() {
                return Err(explain(abort, call.arguments, self.timeout));
            }
        }
    }

    /// Ends a failed transaction, and says whether to try on another connection.
    async fn recover(&self, session: Session<'_>, abort: &Abort) -> bool {
        let is_stale = match abort {
            Abort::Prepare(error) => self.backends.notice_pooler(error) || is_stale(error),
            Abort::Execute(error) => is_stale(error),
            Abort::Commit(error) => {
                if is_lost(error) {
                    session.close()
                } else {
                    session.release()
                }
                return false;
            }
            // Rows may still be arriving, and dropping the session stops them.
            Abort::Rows(_) => return false,
        };
        let should_retry = is_stale && session.is_reused();
        // A pooler would close the backend of a client that leaves within a transaction.
        let is_rolled_back = session.connection().batch_execute("rollback").await.is_ok();
        if is_rolled_back && !is_stale {
            session.release()
        } else {
            session.close()
        }
        should_retry
    }

    async fn session(&self) -> Result<Session<'_>, Error> {
        let connection = self.pool.get().await.map_err(|error| unreachable(&error))?;
        Ok(Session::new(&self.pool, &self.backends, connection))
    }

    /// The result, and whether the connection is idle again.
    async fn transact(
        &self,
        session: &mut Session<'_>,
        call: &Call<'_>,
        settings: &Assignments,
    ) -> Result<(Result<String, Error>, bool), Abort> {
        let writes = call.query.writes();
        let preamble = session.prepare(call.query, settings).await.map_err(Abort::Prepare)?;
        let client = session.connection();
        let begin = format!(
            "{preamble}; begin read {}; set local statement_timeout = {}",
            if writes { "write" } else { "only" },
            self.timeout.as_millis()
        );
        // Requests go out in the order of their first poll, so a read takes one round trip in all.
        let end_of_read =
            async { if writes { Ok(()) } else { client.batch_execute("rollback").await } };
        let mut end_of_read = pin!(maybe_done(end_of_read));
        let (began, applied, verified, executed, _) = tokio::join!(
            biased;
            client.batch_execute(&begin),
            settings.apply(client),
            self.rights.verify(client),
            execute(session, call),
            poll_immediate(end_of_read.as_mut()),
        );
        began.and(applied).map_err(Abort::Prepare)?;
        verified.map_err(Abort::Prepare)?.map_err(Abort::Rows)?;
        let executed = executed?;
        let result = executed.rows.finish(&executed.changed, Origin::Database);
        if writes && result.is_ok() {
            call.note_commit();
            client.batch_execute("commit").await.map_err(Abort::Commit)?;
        } else if writes {
            client.batch_execute("rollback").await.map_err(Abort::Execute)?;
        } else if executed.is_drained {
            end_of_read.await;
        }
        Ok((result, executed.is_drained))
    }

    async fn columns(&self, query: &Plan) -> Option<Result<Vec<Column>, Invalid>> {
        let settings = self.rights.of_nobody()?;
        loop {
            let mut session = self.session().await.ok()?;
            let Err(error) = session.prepare(query, &settings).await else {
                let last = session.statements(query).last();
                let columns = last.into_iter().flat_map(|last| last.columns()).map(describe_column);
                let columns = columns.collect();
                session.connection().batch_execute("rollback").await.ok()?;
                session.release();
                return Some(Ok(columns));
            };
            let reason = error.as_db_error().map(|reported| match reported.hint() {
                Some(hint) => format!("{}. {hint}", reported.message()),
                None => reported.message().to_owned(),
            });
            if !self.recover(session, &Abort::Prepare(error)).await {
                return reason.map(rejected).map(Err);
            }
        }
    }
}

async fn execute<'a>(session: &Session<'_>, call: &'a Call<'a>) -> Result<Executed<'a>, Abort> {
    let query = call.query;
    let prepared = session.statements(query);
    let columns = prepared.last().map(|last| last.columns()).unwrap_or_default();
    let mut rows =
        Rows::new(call, columns.iter().map(|column| column.name())).map_err(Abort::Rows)?;
    let money_places = session.money_places();
    let mut changed = Vec::new();
    for (index, statement) in query.statements().iter().enumerate() {
        let placeholders = statement.placeholders.iter();
        let values = placeholders.map(|placeholder| AsText(call.bound(*placeholder)));
        let stream = session.connection().query_raw(&prepared[index], values).await;
        let mut stream = pin!(stream.map_err(Abort::Execute)?);
        let mut discarded = 0;
        while let Some(row) = stream.try_next().await.map_err(Abort::Execute)? {
            if index + 1 == prepared.len() && rows.wants_more() {
                let cell = |at: usize| {
                    decode::json(columns[at].type_(), row.get::<_, Undecoded>(at).0, money_places)
                };
                rows.push(cell).map_err(Abort::Rows)?;
            } else if discarded == MAX_DISCARDED_ROWS && !query.writes() {
                return Ok(Executed { rows, changed, is_drained: false });
            } else {
                discarded += 1;
            }
        }
        changed.push(stream.rows_affected().unwrap_or_default());
    }
    Ok(Executed { rows, changed, is_drained: true })
}

fn describe_column(column: &tokio_postgres::Column) -> Column {
    Column {
        name: column.name().to_owned(),
        type_name: column.type_().name().to_owned(),
        fits: decode::fits(column.type_()),
    }
}
