//! What outlives one message: a stdio process, or an old-era HTTP session.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde_json::Value;
use tokio::sync::{SetOnce, oneshot};

use crate::context::SessionState;
use crate::lock::Mutex;
use crate::wire::{Client, LogLevel};

#[derive(Default)]
pub(crate) struct Session {
    /// Set by `initialize`.
    pub client: Mutex<Option<Client>>,
    pub state: Arc<SessionState>,
    pub log_level: Mutex<Option<LogLevel>>,
    pub subscribed: Mutex<HashSet<String>>,
    pub ended: SetOnce<()>,
    #[cfg(feature = "http")]
    pub stream_replaced: Arc<tokio::sync::Notify>,
    /// The client's requests in flight, which it may cancel.
    pub requests: Waiting<()>,
    /// Our questions in flight; `None` arrives for an error.
    pub questions: Waiting<Option<Value>>,
}

/// Things that wait for a message with a given id.
pub(crate) struct Waiting<T>(Mutex<BTreeMap<String, oneshot::Sender<T>>>);

impl<T> Default for Waiting<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Waiting<T> {
    /// Registers at once, and unregisters when the future is dropped.
    pub fn wait_for<'a>(&'a self, id: &'a str) -> impl Future<Output = T> {
        struct Registration<'a, T>(&'a Waiting<T>, &'a str);

        impl<T> Drop for Registration<'_, T> {
            fn drop(&mut self) {
                self.0.0.lock().remove(self.1);
            }
        }

        let (sender, receiver) = oneshot::channel();
        self.0.lock().insert(id.to_owned(), sender);
        let registration = Registration(self, id);
        async move {
            let _registration = registration;
            match receiver.await {
                Ok(value) => value,
                // The client used this id for another request too.
                Err(_) => std::future::pending().await,
            }
        }
    }

    /// An unknown id is ignored.
    pub fn deliver(&self, id: &str, value: T) {
        let waiting = self.0.lock().remove(id);
        if let Some(sender) = waiting {
            let _ = sender.send(value);
        }
    }
}
