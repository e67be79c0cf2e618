//! A handler's future: polled first where it may block, and after that on the workers.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use futures_util::future::BoxFuture;

use super::Executor;
use super::threads::{self, AbortHandle, Mutex};

/// Above this, a hand-over to the pool costs little by comparison.
const SLOW: Duration = Duration::from_micros(750);
/// So many hand-overs take about as long as one stall of the leader.
const QUICK_CALLS_TO_RETURN: u32 = 256;

/// How many quick calls in a row a handler still needs before it may run on the leader again.
#[derive(Default)]
pub(crate) struct Timing(AtomicU32);

impl Timing {
    pub(super) fn is_slow(&self) -> bool {
        self.0.load(Relaxed) > 0
    }

    pub(super) fn record(&self, took: Duration) {
        if took > SLOW {
            self.0.store(QUICK_CALLS_TO_RETURN, Relaxed);
        } else {
            let _ = self.0.try_update(Relaxed, Relaxed, |needed| needed.checked_sub(1));
        }
    }
}

pub(super) trait Job: Send + Sync {
    fn timing(&self) -> &Timing;
    fn run(self: Arc<Self>);
    fn run_in_pool(self: Arc<Self>);
    fn wake(&self);
}

struct Shared<T> {
    timing: Arc<Timing>,
    slot: Mutex<Slot<T>>,
}

struct Slot<T> {
    work: Option<BoxFuture<'static, T>>,
    output: Option<T>,
    waker: Option<Waker>,
    spawned: Option<AbortHandle>,
    is_detached: bool,
    is_abandoned: bool,
}

impl<T: Send + 'static> Job for Shared<T> {
    fn timing(&self) -> &Timing {
        &self.timing
    }

    fn run(self: Arc<Self>) {
        let Some(mut work) = self.slot.lock().work.take() else { return };
        let (first_poll, took) =
            threads::timed(|| work.as_mut().poll(&mut Context::from_waker(Waker::noop())));
        self.timing.record(took);
        let mut slot = self.slot.lock();
        match first_poll {
            Poll::Ready(output) => slot.output = Some(output),
            Poll::Pending if slot.is_abandoned => {}
            Poll::Pending => {
                let shared = Arc::clone(&self);
                let task = threads::spawn_task(async move {
                    let output = work.await;
                    shared.slot.lock().output = Some(output);
                    shared.wake();
                });
                slot.spawned = Some(task);
            }
        }
    }

    fn run_in_pool(self: Arc<Self>) {
        self.wake();
        threads::spawn_in_pool(move || {
            Arc::clone(&self).run();
            self.wake();
        });
    }

    fn wake(&self) {
        let mut slot = self.slot.lock();
        slot.is_detached = true;
        let waker = slot.waker.take();
        drop(slot);
        if let Some(waker) = waker {
            waker.wake();
        }
    }
}

/// The owner's side of a job, for [`Running`](super::Running).
pub(crate) struct JobHandle<T> {
    shared: Arc<Shared<T>>,
    is_owner: bool,
}

impl<T: Send + 'static> JobHandle<T> {
    pub fn submit(work: BoxFuture<'static, T>, timing: &Arc<Timing>) -> Self {
        let slot = Slot {
            work: Some(work),
            output: None,
            waker: None,
            spawned: None,
            is_detached: false,
            is_abandoned: false,
        };
        let shared = Arc::new(Shared { timing: Arc::clone(timing), slot: Mutex::new(slot) });
        Executor::submit(shared.clone());
        Self { shared, is_owner: true }
    }

    pub fn hand_over(&mut self) -> Self {
        Self { shared: Arc::clone(&self.shared), is_owner: std::mem::take(&mut self.is_owner) }
    }

    pub fn poll(&self, cx: &Context<'_>) -> Poll<T> {
        let mut slot = self.shared.slot.lock();
        let Some(output) = slot.output.take() else {
            slot.waker = Some(cx.waker().clone());
            return Poll::Pending;
        };
        Poll::Ready(output)
    }

    pub fn is_detached(&self) -> bool {
        self.shared.slot.lock().is_detached
    }

    pub fn has_waited(&self) -> bool {
        self.shared.slot.lock().spawned.is_some()
    }
}

impl<T> Drop for JobHandle<T> {
    fn drop(&mut self) {
        if !self.is_owner {
            return;
        }
        let mut slot = self.shared.slot.lock();
        slot.is_abandoned = true;
        slot.work = None;
        if let Some(task) = slot.spawned.take() {
            task.abort();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_handler_that_is_slow_now_and_then_keeps_off_the_leader() {
        let timing = Timing::default();
        for call in 0..1000 {
            timing.record(if call % 200 == 0 { 10 * SLOW } else { Duration::ZERO });
            assert!(timing.is_slow());
        }
        (0..QUICK_CALLS_TO_RETURN).for_each(|_| timing.record(Duration::ZERO));
        assert!(!timing.is_slow());
    }
}
