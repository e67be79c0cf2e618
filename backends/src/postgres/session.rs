//! A connection in use, and the proof that its prepared statements are its own.
//!
//! A prepared statement lives in a backend process, under a name such as `s1` that every client
//! uses. A transaction pooler gives each transaction any backend, where `s1` may be missing, or be
//! someone else's query. No setting and no handshake tells reliably whether there is a pooler.
//!
//! So a connection *claims* its backend: it drops all statements there, and leaves its id in a
//! setting. Each later transaction starts with a check that fails unless the id is still there,
//! which costs no round trip. After one such failure, every transaction claims and prepares anew.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

use catalogen_pool::{Connection, Pool, Pooled};
use tokio_postgres::error::SqlState;
use tokio_postgres::types::Type;
use tokio_postgres::{Error, Statement};

use super::rights::Assignments;
use super::{decode, infer};
use crate::sql::driver::Plan;

/// What the connections to one database have learnt of it.
#[derive(Default)]
pub(super) struct Backends {
    are_shared: AtomicBool,
    /// The enums and the like that queries have used.
    custom_types: Mutex<Vec<Type>>,
    /// It follows from `lc_monetary`, and is asked for once a query needs it.
    money_places: OnceLock<u32>,
}

/// Dropped before [`Session::release`], its query is cancelled and its transaction rolled back.
pub(super) struct Session<'a> {
    pool: &'a Pool,
    backends: &'a Backends,
    connection: Option<Pooled>,
}

impl<'a> Session<'a> {
    pub fn new(pool: &'a Pool, backends: &'a Backends, connection: Pooled) -> Self {
        Self { pool, backends, connection: Some(connection) }
    }

    pub fn connection(&self) -> &Connection {
        self.connection.as_ref().expect("it is taken only at the end")
    }

    /// Whether an earlier call had this connection, so that what it holds may be out of date.
    pub fn is_reused(&self) -> bool {
        self.connection.as_ref().is_some_and(|pooled| Pooled::metrics(pooled).recycle_count > 0)
    }

    /// Begins a transaction that fails unless the backend is still this connection's.
    fn check_of_owner(&self) -> String {
        let id = self.connection().id;
        format!(
            "begin; select where 0 = 1 / (current_setting('catalogen.owner', true) is not distinct from '{id}')::int"
        )
    }

    /// Makes sure that the connection has `query`. Returns the SQL that must come first in the
    /// message that begins the transaction.
    pub async fn prepare(&mut self, query: &Plan, settings: &Assignments) -> Result<String, Error> {
        let are_shared = self.backends.are_shared.load(Relaxed);
        if !are_shared && self.connection().prepared.contains_key(&query.id) {
            // In the query's own transaction, the check would fix the snapshot before a `set transaction` or a `lock`.
            return Ok(self.check_of_owner() + "; commit");
        }
        Box::pin(self.prepare_now(query, settings, are_shared)).await?;
        Ok("commit".to_owned())
    }

    /// Leaves its transaction open, so that a pooler keeps to this backend.
    async fn prepare_now(
        &mut self,
        query: &Plan,
        settings: &Assignments,
        are_shared: bool,
    ) -> Result<(), Error> {
        let is_reused = self.is_reused();
        let check = self.check_of_owner();
        let connection = &mut **self.connection.as_mut().expect("it is taken only at the end");
        let id = connection.id;
        if are_shared || connection.prepared.is_empty() {
            connection.prepared.clear();
            let claim =
                format!("begin; deallocate all; set catalogen.owner = '{id}'; commit; begin");
            connection.batch_execute(&claim).await?;
        } else {
            connection.batch_execute(&check).await?;
        }
        if are_shared && !is_reused {
            self.backends.teach_types(connection).await;
        }
        // The role and the search path decide which tables a statement can name.
        let (applied, saved) = tokio::join!(
            biased;
            settings.apply(connection),
            connection.batch_execute("savepoint preparing"),
        );
        applied.and(saved)?;
        let mut statements = Vec::new();
        for statement in query.statements() {
            statements.push(infer::prepare(connection, statement).await?);
        }
        self.backends.note_types(&statements);
        let mut columns = statements.iter().flat_map(Statement::columns);
        if self.backends.money_places.get().is_none()
            && columns.any(|column| decode::holds_money(column.type_()))
        {
            let rows = connection.query_typed("select scale(0::money::numeric)", &[]).await?;
            self.backends.money_places.get_or_init(|| rows[0].get::<_, i32>(0).unsigned_abs());
        }
        connection.prepared.insert(query.id, statements);
        Ok(())
    }

    /// The statements of a query that was prepared.
    pub fn statements(&self, query: &Plan) -> &[Statement] {
        &self.connection().prepared[&query.id]
    }

    /// Known once a query with `money` in it was prepared.
    pub fn money_places(&self) -> u32 {
        self.backends.money_places.get().copied().unwrap_or_default()
    }

    /// Returns the connection to the pool. Its transaction must be over.
    pub fn release(mut self) {
        self.connection = None;
    }

    /// Closes a connection that is running nothing.
    pub fn close(mut self) {
        drop(self.connection.take().map(Pooled::take));
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        if let Some(connection) = self.connection.take() {
            self.pool.cancel(Pooled::take(connection));
        }
    }
}

impl Backends {
    /// Whether `error`, from before any statement ran, is the check on the backend's owner.
    pub fn notice_pooler(&self, error: &Error) -> bool {
        let is_other_backend = error.code() == Some(&SqlState::DIVISION_BY_ZERO);
        if is_other_backend && !self.are_shared.swap(true, Relaxed) {
            tracing::info!("PostgreSQL is behind a pooler; each call now prepares its own query");
        }
        is_other_backend
    }

    fn note_types(&self, statements: &[Statement]) {
        let mut known = self.custom_types.lock().unwrap_or_else(PoisonError::into_inner);
        for statement in statements {
            let columns = statement.columns().iter().map(|column| column.type_());
            for ty in statement.params().iter().chain(columns) {
                if Type::from_oid(ty.oid()).is_none() && !known.contains(ty) {
                    known.push(ty.clone());
                }
            }
        }
    }

    /// tokio-postgres looks up a new type with a statement that it prepares once, and that the
    /// next claim drops. A connection that meets a new type after that has to be replaced, so
    /// each learns all known types at its start.
    async fn teach_types(&self, connection: &Connection) {
        let known = self.custom_types.lock().unwrap_or_else(PoisonError::into_inner).clone();
        if !known.is_empty() && connection.prepare_typed("select", &known).await.is_err() {
            // One of them was dropped.
            self.custom_types.lock().unwrap_or_else(PoisonError::into_inner).clear();
        }
    }
}
