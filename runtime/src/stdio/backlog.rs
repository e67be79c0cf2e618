//! The bytes of the requests that are being served in the background.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use tokio::sync::Notify;

#[derive(Default)]
pub(super) struct Backlog {
    bytes: AtomicUsize,
    shrunk: Notify,
}

/// Counts until it is dropped.
pub(super) struct InBacklog(Arc<Backlog>, usize);

impl Backlog {
    pub fn add(self: &Arc<Self>, bytes: usize) -> InBacklog {
        self.bytes.fetch_add(bytes, SeqCst);
        InBacklog(Arc::clone(self), bytes)
    }

    pub fn is_over(&self, max: usize) -> bool {
        self.bytes.load(SeqCst) > max
    }

    pub async fn wait_until_at_most(&self, max: usize) {
        loop {
            let shrunk = self.shrunk.notified();
            if !self.is_over(max) {
                return;
            }
            shrunk.await;
        }
    }
}

impl Drop for InBacklog {
    fn drop(&mut self) {
        self.0.bytes.fetch_sub(self.1, SeqCst);
        self.0.shrunk.notify_waiters();
    }
}
