//! A leader's own sockets and timers.
//!
//! Waking another thread costs as much as the rest of a call to a database. So a request, its
//! `nonblocking` handler and that handler's connections share one runtime, which the leader drives.

use std::future::poll_fn;
use std::io;
use std::ops::ControlFlow;
use std::time::Duration;

use tokio::runtime::{Builder, Handle, Runtime};

use super::{Executor, STACK_BYTES};

const LOOK_FOR_TASKS_EVERY: Duration = Duration::from_secs(1);

pub(crate) struct Lane(Option<Runtime>);

impl Lane {
    pub fn new() -> io::Result<Self> {
        Ok(Self(Some(Builder::new_current_thread().enable_all().build()?)))
    }

    fn runtime(&self) -> &Runtime {
        self.0.as_ref().expect("it is taken only at the end")
    }

    pub fn handle(&self) -> &Handle {
        self.runtime().handle()
    }

    /// Runs its tasks and `transport`, until that returns or a handler is queued.
    pub fn take_turn(
        &self,
        executor: &Executor,
        transport: impl Future<Output = ControlFlow<()>>,
    ) -> ControlFlow<()> {
        self.runtime().block_on(async {
            executor.wake_finished();
            tokio::select! {
                biased;
                () = poll_fn(|cx| executor.has_jobs(cx)) => ControlFlow::Continue(()),
                flow = transport => flow,
            }
        })
    }
}

/// Its tasks go on after the transport, since they include the calls still in flight and the pooled
/// connections of a server that may be served again.
impl Drop for Lane {
    fn drop(&mut self) {
        let Some(runtime) = self.0.take() else { return };
        let finish_tasks = move || {
            runtime.block_on(async {
                while runtime.metrics().num_alive_tasks() > 0 {
                    tokio::time::sleep(LOOK_FOR_TASKS_EVERY).await;
                }
            });
        };
        let started = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(finish_tasks);
        started.expect("the system can start threads");
    }
}
