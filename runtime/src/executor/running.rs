//! A handler under way, wherever it runs.

use std::sync::Arc;
use std::task::{Context, Poll};

use futures_util::future::BoxFuture;

use super::Timing;
use super::job::JobHandle;

/// Dropping it drops the work, as soon as that is not being polled.
pub(crate) enum Running<T> {
    /// Work that may block.
    Job(JobHandle<T>),
    /// Work that does not, and that its owner polls.
    InPlace { work: BoxFuture<'static, T>, has_waited: bool },
}

impl<T: Send + 'static> Running<T> {
    pub fn start(work: BoxFuture<'static, T>, timing: &Arc<Timing>) -> Self {
        Self::Job(JobHandle::submit(work, timing))
    }

    pub fn in_place(work: BoxFuture<'static, T>) -> Self {
        Self::InPlace { work, has_waited: false }
    }

    /// Gives the work a new owner, so that it outlives this one.
    pub fn hand_over(&mut self) -> Self {
        match self {
            Self::Job(job) => Self::Job(job.hand_over()),
            Self::InPlace { .. } => {
                std::mem::replace(self, Self::in_place(Box::pin(std::future::pending())))
            }
        }
    }

    /// Lets unfinished work go on while its owner waits for something else.
    pub fn keep_going(&mut self) {
        if let Self::InPlace { work, .. } = self {
            let work = std::mem::replace(work, Box::pin(std::future::pending()));
            *self = Self::start(work, &Arc::default());
        }
    }

    /// Also wakes `cx` when [`Self::is_detached`] or [`Self::has_waited`] turns true afterwards.
    pub fn poll(&mut self, cx: &mut Context<'_>) -> Poll<T> {
        match self {
            Self::Job(job) => job.poll(cx),
            Self::InPlace { work, has_waited } => {
                let polled = work.as_mut().poll(cx);
                *has_waited |= polled.is_pending();
                polled
            }
        }
    }

    /// Whether it did not simply finish inline, so that a timer is worth its cost.
    pub fn is_detached(&self) -> bool {
        match self {
            Self::Job(job) => job.is_detached(),
            Self::InPlace { has_waited, .. } => *has_waited,
        }
    }

    /// Whether its first poll ended in waiting for something.
    pub fn has_waited(&self) -> bool {
        match self {
            Self::Job(job) => job.has_waited(),
            Self::InPlace { has_waited, .. } => *has_waited,
        }
    }
}
