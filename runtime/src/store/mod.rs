//! Expiring values that outlive a request: tasks, unused confirmations and ended sessions.

mod memory;
#[cfg(feature = "postgres")]
mod postgres;

use std::time::Duration;

use futures_util::future::BoxFuture;

use crate::{StartError, ToolError, settings};

pub(crate) use memory::Memory;

pub(crate) type Pending<'a, T> = BoxFuture<'a, Result<T, ToolError>>;

/// A value to store.
#[derive(Clone, Copy)]
pub(crate) struct Write<'a> {
    pub key: &'a str,
    pub value: &'a str,
    pub life: Duration,
    /// The identity of the caller whose share it takes.
    pub owner: &'a str,
    /// Whether it takes the place of a value that is there.
    pub replaces: bool,
}

/// Each operation is atomic among all the replicas that share the store.
pub(crate) trait Store: Send + Sync {
    /// Sets a value, and says whether it did.
    fn set<'a>(&'a self, write: Write<'a>) -> Pending<'a, bool>;

    fn get<'a>(&'a self, key: &'a str) -> Pending<'a, Option<String>>;

    /// Removes a value, and says whether it was there.
    fn remove<'a>(&'a self, key: &'a str) -> Pending<'a, bool>;
}

impl dyn Store {
    /// Sets a value unless there is one, and says whether it did.
    pub async fn add(
        &self,
        key: &str,
        value: &str,
        life: Duration,
        owner: &str,
    ) -> Result<bool, ToolError> {
        self.set(Write { key, value, life, owner, replaces: false }).await
    }

    pub async fn put(
        &self,
        key: &str,
        value: &str,
        life: Duration,
        owner: &str,
    ) -> Result<(), ToolError> {
        self.set(Write { key, value, life, owner, replaces: true }).await.map(drop)
    }
}

/// The database at `CATALOGEN_STORE_URL`, or else this process's memory.
pub(crate) fn from_env(server: &str) -> Result<Box<dyn Store>, StartError> {
    match settings::variable_or_file("CATALOGEN_STORE_URL")? {
        None => Ok(Box::new(Memory::default())),
        #[cfg(feature = "postgres")]
        Some(url) => Ok(Box::new(postgres::Postgres::new(&url, server)?)),
        #[cfg(not(feature = "postgres"))]
        Some(_) => Err(format!("CATALOGEN_STORE_URL is set, but `{server}` was built without catalogen's feature `postgres`").into()),
    }
}
