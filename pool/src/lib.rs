//! Pooled PostgreSQL connections, for a catalog's queries and for the store that replicas share.

mod tls;
mod url;

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::time::Duration;

use deadpool::managed::{self, Metrics, Object, PoolError, RecycleError, RecycleResult};
use tokio::task::AbortHandle;
use tokio_postgres::{Client, Config, Statement};
use tokio_postgres_rustls::MakeRustlsConnect;

pub use tokio_postgres::Row;
pub use tokio_postgres::types::{ToSql, Type};

const CONNECT_TIME: Duration = Duration::from_secs(10);
const CANCEL_TIME: Duration = Duration::from_secs(2);

/// Why a connection URL cannot be used. It never repeats the URL, which holds a password.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum UrlError {
    #[error("expected a URL such as postgres://user:password@host/database")]
    Malformed,
    #[error("the option `{0}` is not supported, or not with this value; remove it from the URL")]
    Unsupported(String),
    #[error("`sslmode` must be disable, allow, prefer, require, verify-ca or verify-full")]
    SslMode,
    #[error("cannot read `{option}` from `{}`: {reason}; name a PEM file", file.display())]
    Pem { option: &'static str, file: PathBuf, reason: String },
    #[error("`sslcert` and `sslkey` go together; give both")]
    HalfAnIdentity,
    #[error("no root certificates were found; add `sslrootcert=FILE`, or `sslmode=disable`")]
    NoRoots,
    #[error("TLS cannot be set up: {0}")]
    Tls(#[from] rustls::Error),
}

/// A connection that returns to its pool when dropped.
pub type Pooled = Object<Connector>;

/// Connections that open on demand and are replaced when they break.
pub struct Pool(managed::Pool<Connector>);

/// Opens the connections of a [`Pool`].
pub struct Connector {
    config: Config,
    tls: MakeRustlsConnect,
}

/// One connection, with what was prepared on it.
pub struct Connection {
    client: Client,
    driver: AbortHandle,
    /// Unlike that of any other connection, in any process.
    pub id: u64,
    /// Each query's statements, by the query's id.
    pub prepared: HashMap<u64, Vec<Statement>>,
}

impl Pool {
    /// Reads `url` as psql does, without connecting. Files that it names are found from `folder`.
    pub fn new(url: &str, folder: &Path, max_connections: usize) -> Result<Self, UrlError> {
        let (mut config, options) = url::parse(url)?;
        let tls = options.apply(&mut config, folder)?;
        let connections = managed::Pool::builder(Connector { config, tls })
            .max_size(max_connections)
            .runtime(deadpool::Runtime::Tokio1)
            .create_timeout(Some(CONNECT_TIME))
            .build();
        Ok(Self(connections.expect("a runtime is named")))
    }

    /// A connection, which returns to the pool when dropped.
    pub async fn get(&self) -> Result<Pooled, PoolError<tokio_postgres::Error>> {
        self.0.get().await
    }

    /// Stops what `connection` is running, and closes it.
    pub fn cancel(&self, connection: Connection) {
        let Ok(runtime) = tokio::runtime::Handle::try_current() else { return };
        let tls = self.0.manager().tls.clone();
        runtime.spawn(tokio::time::timeout(CANCEL_TIME, async move {
            connection.cancel_token().cancel_query(tls).await?;
            // A pooler passes the request on only while the connection is open.
            connection.check_connection().await
        }));
    }
}

impl managed::Manager for Connector {
    type Type = Connection;
    type Error = tokio_postgres::Error;

    async fn create(&self) -> Result<Connection, Self::Error> {
        // Boxed, or every call would copy its kilobytes.
        let (client, driver) = Box::pin(self.config.connect(self.tls.clone())).await?;
        Ok(Connection {
            client,
            driver: tokio::spawn(driver).abort_handle(),
            id: RandomState::new().hash_one(std::process::id()),
            prepared: HashMap::new(),
        })
    }

    async fn recycle(
        &self,
        connection: &mut Connection,
        _: &Metrics,
    ) -> RecycleResult<Self::Error> {
        if connection.is_closed() { Err(RecycleError::message("it is closed")) } else { Ok(()) }
    }
}

impl Deref for Connection {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.driver.abort();
    }
}
