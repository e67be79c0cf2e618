//! The pool, and a connection in use.

use std::ops::{Deref, DerefMut};
use std::time::Duration;

use mysql_async::prelude::Queryable;
use mysql_async::{Conn, Opts, OptsBuilder, Pool, PoolConstraints, PoolOpts};

use crate::Error;
use crate::sql::MAX_CONNECTIONS;
use crate::sql::driver::remote::unreachable;

const CONNECT_TIME: Duration = Duration::from_secs(10);
const CANCEL_TIME: Duration = Duration::from_secs(2);
const STATEMENTS_KEPT: usize = 128;

pub(super) struct Sessions {
    pool: Pool,
    options: Opts,
}

/// Dropped before [`Session::release`], its connection is killed, which stops its statement and
/// undoes its transaction.
pub(super) struct Session<'a> {
    options: &'a Opts,
    connection: Option<Conn>,
}

impl Sessions {
    /// The database stops a statement after `backstop`, should this process die before it can.
    pub fn new(options: OptsBuilder, backstop: Duration) -> Self {
        let set_up = vec![
            // For the whole session, so that a procedure cannot leave it by committing.
            "set session transaction read only".to_owned(),
            // Without a strict mode, a value that is too long is cut in silence.
            format!(
                "set time_zone = '+00:00', autocommit = 1, group_concat_max_len = 1048576, \
                 sql_mode = concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_ALL_TABLES') \
                 /*!50708 , max_execution_time = {} */ /*M! , max_statement_time = {} */",
                backstop.as_millis(),
                backstop.as_secs_f64(),
            ),
        ];
        let all_kept =
            PoolConstraints::new(MAX_CONNECTIONS, MAX_CONNECTIONS).expect("they are equal");
        let options = Opts::from(
            options
                .init(set_up)
                // An `update` that sets what is there already has still found its row.
                .client_found_rows(true)
                .stmt_cache_size(STATEMENTS_KEPT)
                .pool_opts(PoolOpts::new().with_constraints(all_kept).with_reset_connection(false)),
        );
        Self { pool: Pool::new(options.clone()), options }
    }

    pub async fn get(&self) -> Result<Session<'_>, Error> {
        let connection = tokio::time::timeout(CONNECT_TIME, self.pool.get_conn()).await;
        let connection =
            connection.map_err(|late| unreachable(&late))?.map_err(|error| unreachable(&error))?;
        Ok(Session { options: &self.options, connection: Some(connection) })
    }
}

impl Session<'_> {
    /// Returns the connection to the pool, which drops it if it is broken. Its transaction must be over.
    pub fn release(mut self) {
        self.connection = None;
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        let Some(connection) = self.connection.take() else { return };
        let Ok(runtime) = tokio::runtime::Handle::try_current() else { return };
        let options = self.options.clone();
        runtime.spawn(async move {
            let kill = async {
                let mut other = Conn::new(options).await?;
                other.query_drop(format!("kill connection {}", connection.id())).await?;
                other.disconnect().await
            };
            if let Ok(Err(error)) = tokio::time::timeout(CANCEL_TIME, kill).await {
                tracing::debug!("cannot stop a statement: {error}");
            }
            // Whatever state it is in, no other call may get it.
            let _ = connection.disconnect().await;
        });
    }
}

impl Deref for Session<'_> {
    type Target = Conn;

    fn deref(&self) -> &Conn {
        self.connection.as_ref().expect("it is taken only at the end")
    }
}

impl DerefMut for Session<'_> {
    fn deref_mut(&mut self) -> &mut Conn {
        self.connection.as_mut().expect("it is taken only at the end")
    }
}
