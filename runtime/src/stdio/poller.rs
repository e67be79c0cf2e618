//! Waits for stdin together with the sockets of `nonblocking` handlers.
//!
//! Without one, the reader blocks on stdin, and such handlers go on among the workers.

cfg_select! {
    all(unix, feature = "net") => {
        pub(super) use polling::Poller;
    }
    _ => {
        pub(super) use absent::Poller;
    }
}

#[cfg(all(unix, feature = "net"))]
mod polling {
    use std::fs::File;
    use std::io::{self, IsTerminal};
    use std::ops::ControlFlow;
    use std::sync::Arc;

    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use rustix::io::retry_on_intr;
    use tokio::net::unix::pipe::Receiver;
    use tokio::task::AbortHandle;

    use crate::executor::{Executor, Lane};
    use crate::stdio::output::Output;

    pub struct Poller {
        /// Only asked whether it is readable, so a socket serves as well.
        input: Receiver,
        output: Arc<Output>,
        /// Sends the answers that the lane's tasks have queued, once those have had their turn.
        flusher: AbortHandle,
        lane: Lane,
    }

    impl Drop for Poller {
        fn drop(&mut self) {
            self.flusher.abort();
            self.output.flush();
        }
    }

    impl Poller {
        /// `None` for input that cannot be waited for, such as a file.
        pub fn new(input: &File, output: Arc<Output>) -> Option<Self> {
            // A terminal gives one line a read, though it may have more.
            if input.is_terminal() {
                return None;
            }
            let lane = Lane::new().ok()?;
            let input = {
                let _sockets = lane.handle().enter();
                Receiver::from_file_unchecked(input.try_clone().ok()?).ok()?
            };
            let queue = Arc::clone(&output);
            let flushing = lane.handle().spawn(async move {
                loop {
                    queue.has_queued.notified().await;
                    queue.flush();
                }
            });
            Some(Self { input, output, flusher: flushing.abort_handle(), lane })
        }

        pub fn take_turn(
            &self,
            executor: &Executor,
            reading: impl Future<Output = ControlFlow<()>>,
        ) -> ControlFlow<()> {
            self.lane.take_turn(executor, reading)
        }

        /// Returns once a read would not block. Stdin itself stays in blocking mode, since stdout or
        /// another process may share that.
        ///
        /// The system tells only of new input, so it is asked unless the last read `took_all`.
        pub async fn wait_for_input(&self, took_all: bool) -> io::Result<()> {
            if took_all || !self.has_input()? {
                self.input.readable().await?;
            } else {
                // A steady stream of requests must not starve the calls in flight.
                tokio::task::yield_now().await;
            }
            self.forget_readiness();
            Ok(())
        }

        fn has_input(&self) -> io::Result<bool> {
            let mut input = [PollFd::new(&self.input, PollFlags::IN)];
            Ok(retry_on_intr(|| poll(&mut input, Some(&Timespec::default())))? > 0)
        }

        fn forget_readiness(&self) {
            let _ = self.input.try_io(|| Err::<(), _>(io::ErrorKind::WouldBlock.into()));
        }
    }
}

#[cfg(not(all(unix, feature = "net")))]
mod absent {
    use std::fs::File;
    use std::io;
    use std::ops::ControlFlow;
    use std::sync::Arc;

    use crate::executor::Executor;
    use crate::stdio::output::Output;

    pub enum Poller {}

    impl Poller {
        pub fn new(_: &File, _: Arc<Output>) -> Option<Self> {
            None
        }

        pub fn take_turn(&self, _: &Executor, _: impl Future) -> ControlFlow<()> {
            match *self {}
        }

        pub async fn wait_for_input(&self, _: bool) -> io::Result<()> {
            match *self {}
        }
    }
}
