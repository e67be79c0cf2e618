//! Runs handlers on the transport's own thread without letting one hold it up.
//!
//! Handing each call to a thread pool costs more than the rest of a quick call together. So one
//! thread, the leader, takes turns: it runs the transport until that has queued some handlers, then
//! runs those. A watchdog looks in every few milliseconds. If the same handler is still running,
//! it starts a new leader and leaves the old thread to finish. A handler that was slow lately
//! goes to the pool straight away.
//!
//! Handlers run between turns, outside any async runtime, so they may block or call `block_on`.

mod block;
mod job;
#[cfg(any(feature = "http", all(unix, feature = "net")))]
mod lane;
#[cfg(test)]
mod model;
mod running;
#[cfg_attr(test, path = "model/threads.rs")]
mod threads;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::{Arc, LazyLock};
use std::task::Waker;
use std::thread;
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::task::AbortHandle;

pub(crate) use block::block_on;
use job::Job;
pub(crate) use job::Timing;
#[cfg(any(feature = "http", all(unix, feature = "net")))]
pub(crate) use lane::Lane;
pub(crate) use running::Running;
use threads::{Condvar, Mutex};

/// A stuck handler holds up others for one to two of these.
const WATCH_EVERY: Duration = Duration::from_millis(2);
const STACK_BYTES: usize = 8 << 20;

/// The runtime on which handlers continue once they have waited for something.
pub(crate) fn workers() -> &'static Handle {
    static WORKERS: LazyLock<Runtime> = LazyLock::new(|| {
        let threads = thread::available_parallelism().map_or(2, |cores| cores.get().clamp(2, 16));
        let mut builder = Builder::new_multi_thread();
        builder.worker_threads(threads).thread_stack_size(STACK_BYTES).enable_all();
        // The limits on calls and tasks bound these, and share them out fairly.
        builder.max_blocking_threads(usize::from(u16::MAX));
        builder.build().expect("the system can start threads")
    });
    WORKERS.handle()
}

/// Runs `work` on the workers. Boxed, since tokio compiles kilobytes of code for each type of task.
pub(crate) fn spawn(work: BoxFuture<'static, ()>) -> AbortHandle {
    workers().spawn(work).abort_handle()
}

/// As [`spawn`], but during a lane's turn it stays on that lane.
pub(crate) fn spawn_here(work: BoxFuture<'static, ()>) {
    Handle::current().spawn(work);
}

threads::thread_local! {
    static TAKING_TURN: RefCell<Option<Arc<Executor>>> = const { RefCell::new(None) };
}

/// Whether this thread is running a transport's turn.
pub(crate) fn in_turn() -> bool {
    TAKING_TURN.with(|executor| executor.borrow().is_some())
}

type Turn = Box<dyn FnMut(&Executor) -> ControlFlow<()> + Send>;

pub(crate) struct Executor {
    turn: Mutex<Turn>,
    state: Mutex<State>,
    watchdog: Condvar,
}

#[derive(Default)]
struct State {
    queued: VecDeque<Arc<dyn Job>>,
    running: Option<Arc<dyn Job>>,
    /// Woken during the next turn, where that takes no system call.
    to_wake: Vec<Arc<dyn Job>>,
    /// Changes when a job starts and when the leader is replaced.
    serial: u64,
    turn_waker: Option<Waker>,
    is_idle: bool,
    is_over: bool,
}

impl Executor {
    /// A turn must call [`Self::wake_finished`], and return once [`Self::is_needed`].
    pub fn new(turn: impl FnMut(&Self) -> ControlFlow<()> + Send + 'static) -> Arc<Self> {
        Arc::new(Self {
            turn: Mutex::new(Box::new(turn)),
            state: Mutex::default(),
            watchdog: Condvar::default(),
        })
    }

    /// Takes turns, from whichever thread leads, until one breaks.
    pub fn run(self: &Arc<Self>) {
        self.start_leader();
        self.watch();
    }

    /// Has [`Self::run`] return, even during a turn that waits for input.
    pub fn end(&self) {
        self.state.lock().is_over = true;
        self.watchdog.notify();
    }

    pub fn wake_finished(&self) {
        self.state.lock().to_wake.drain(..).for_each(|job| job.wake());
    }

    /// Whether handlers wait for the end of the turn.
    pub fn is_needed(&self) -> bool {
        !self.state.lock().queued.is_empty()
    }

    #[cfg(any(test, feature = "http", all(unix, feature = "net")))]
    pub fn has_jobs(&self, cx: &std::task::Context<'_>) -> std::task::Poll<()> {
        use std::task::Poll;

        let mut state = self.state.lock();
        if state.queued.is_empty() {
            state.turn_waker = Some(cx.waker().clone());
            return Poll::Pending;
        }
        Poll::Ready(())
    }

    /// Queues `job` if this thread is in a turn, and else gives it to the pool.
    fn submit(job: Arc<dyn Job>) {
        TAKING_TURN.with(|executor| {
            let Some(executor) = &*executor.borrow() else { return job.run_in_pool() };
            let mut state = executor.state.lock();
            state.queued.push_back(job);
            if let Some(waker) = state.turn_waker.take() {
                waker.wake();
            }
        });
    }

    fn start_leader(self: &Arc<Self>) {
        let executor = Arc::clone(self);
        threads::spawn_leader(move || executor.lead());
    }

    fn lead(self: Arc<Self>) {
        loop {
            TAKING_TURN.with(|executor| executor.replace(Some(Arc::clone(&self))));
            let flow = threads::exit_on_panic(|| (self.turn.lock())(&self));
            TAKING_TURN.with(RefCell::take);
            if flow.is_break() {
                // What the transport holds goes now, though a stuck thread may keep the executor.
                *self.turn.lock() = Box::new(|_| ControlFlow::Break(()));
                return self.end();
            }
            if self.run_jobs().is_break() {
                return;
            }
        }
    }

    /// Breaks if this thread was replaced meanwhile.
    fn run_jobs(&self) -> ControlFlow<()> {
        let mut state = self.state.lock();
        while let Some(job) = state.queued.pop_front() {
            // After the end there is no watchdog.
            if state.is_over || job.timing().is_slow() {
                job.run_in_pool();
                continue;
            }
            state.serial += 1;
            state.running = Some(Arc::clone(&job));
            let serial = state.serial;
            if std::mem::take(&mut state.is_idle) {
                self.watchdog.notify();
            }
            drop(state);
            Arc::clone(&job).run();
            state = self.state.lock();
            if state.serial != serial {
                job.wake();
                return ControlFlow::Break(());
            }
            state.running = None;
            state.to_wake.push(job);
        }
        ControlFlow::Continue(())
    }

    fn watch(self: &Arc<Self>) {
        let mut state = self.state.lock();
        while !state.is_over {
            let serial = state.serial;
            state = self.watchdog.nap(&self.state, state, WATCH_EVERY);
            if state.serial != serial {
                continue;
            }
            if state.running.is_some() {
                self.replace_stuck_leader(&mut state);
            } else {
                state.is_idle = true;
                state = self.watchdog.wait_while(state, |state| state.is_idle && !state.is_over);
            }
        }
        // The calls still in flight may need the lane.
        self.replace_stuck_leader(&mut state);
    }

    fn replace_stuck_leader(self: &Arc<Self>, state: &mut State) {
        let Some(stuck) = state.running.take() else { return };
        stuck.timing().record(Duration::MAX);
        state.to_wake.push(stuck);
        state.serial += 1;
        self.start_leader();
    }
}
