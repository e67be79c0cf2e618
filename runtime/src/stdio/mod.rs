//! The stdio transport: one message a line.

mod backlog;
pub(crate) mod guard;
mod lines;
mod output;
mod poller;

use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::task::{Context, Waker};
use std::time::Duration;

use futures_util::future::BoxFuture;

use crate::executor::{self, Executor};
use crate::server::{Core, Peer, Session};
use crate::signal::Stop;
use crate::wire::{MessageSink, RpcError};
use crate::{Caller, Server, StartError};
use backlog::Backlog;
use lines::{Line, Lines};
use output::Output;
use poller::Poller;

const BUFFER_BYTES: usize = 64 << 10;
/// Reading pauses while the requests in flight take as many bytes as this many of the largest messages.
const BACKLOG_MESSAGES: usize = 8;
/// Roughly what a request in flight takes beyond its text.
const REQUEST_BYTES: usize = 4 << 10;

impl Server {
    /// Serves until the input ends or `stop` completes, and the calls in flight are answered.
    pub(crate) fn serve_streams(&self, stop: Stop) -> Result<(), StartError> {
        let streams = guard::protocol_streams()?;
        let output = Arc::new(Output::new(streams.output));
        if streams.input.is_terminal() {
            eprintln!(
                "{} is waiting for an MCP client on stdin. Try --help, or press Ctrl-D to stop.",
                self.0.surface().name
            );
        }
        let session = Arc::<Session>::default();
        let peer = Peer {
            session: Some(session.clone()),
            caller: Caller::from_env().into(),
            share: None,
            sink: output.clone(),
            head: None,
        };
        executor::spawn(Box::pin(self.0.notify_legacy(session, peer.sink.clone())));
        let poller = match self.0.surface().has_nonblocking_handlers() {
            true => Poller::new(&streams.input, output.clone()),
            false => None,
        };
        let shared = Arc::new(Shared {
            core: self.0.clone(),
            peer,
            output,
            backlog: Arc::default(),
            is_waiting: false.into(),
            is_stopping: false.into(),
        });
        let mut reader = Reader {
            lines: Lines::new(streams.input, self.0.limits.message_bytes),
            shared: shared.clone(),
            current: None,
        };
        let executor = Executor::new(move |executor| match &poller {
            Some(poller) => poller.take_turn(executor, reader.serve(executor, Some(poller))),
            None => {
                executor.wake_finished();
                executor::block_on(reader.serve(executor, None))
            }
        });
        let stopping = executor::spawn(Box::pin(shared.clone().end_at(stop, executor.clone())));
        executor.run();
        stopping.abort();
        self.close();
        executor::block_on(shared.backlog.wait_until_at_most(0));
        shared.output.flush();
        Ok(())
    }
}

struct Shared {
    core: Arc<Core>,
    peer: Peer,
    output: Arc<Output>,
    backlog: Arc<Backlog>,
    /// Whether the reader waits for input, and so has no request in hand.
    is_waiting: AtomicBool,
    is_stopping: AtomicBool,
}

impl Shared {
    /// A read cannot be interrupted, so the reader is left waiting, and serves nothing that it gets.
    async fn end_at(self: Arc<Self>, stop: Stop, executor: Arc<Executor>) {
        stop.await;
        self.is_stopping.store(true, SeqCst);
        while !self.is_waiting.load(SeqCst) {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        executor.end();
    }
}

struct Reader {
    lines: Lines,
    shared: Arc<Shared>,
    /// The request whose handler runs between turns, and its weight.
    current: Option<(BoxFuture<'static, ()>, usize)>,
}

impl Reader {
    /// Serves requests until a handler is queued. It loses nothing if it is dropped while it waits.
    async fn serve(&mut self, executor: &Executor, poller: Option<&Poller>) -> ControlFlow<()> {
        loop {
            let (mut request, weight) = match self.current.take() {
                Some(current) => current,
                None => self.next_request(poller).await?,
            };
            if request.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_ready() {
                continue;
            }
            if executor.is_needed() {
                self.current = Some((request, weight));
                return ControlFlow::Continue(());
            }
            let in_backlog = self.shared.backlog.add(weight);
            executor::spawn_here(Box::pin(async move {
                request.await;
                drop(in_backlog);
            }));
        }
    }

    async fn next_request(
        &mut self,
        poller: Option<&Poller>,
    ) -> ControlFlow<(), (BoxFuture<'static, ()>, usize)> {
        let message = self.next_message(poller).await;
        let message = message.inspect_err(|error| tracing::error!("cannot read stdin: {error}"));
        let Ok(Some(message)) = message else { return ControlFlow::Break(()) };
        let shared = self.shared.clone();
        let weight = message.len() + REQUEST_BYTES;
        let request = async move {
            if let Some(reply) = shared.core.receive(&message, &shared.peer).await {
                shared.output.send(reply.json);
            }
        };
        ControlFlow::Continue((Box::pin(request), weight))
    }

    async fn next_message(&mut self, poller: Option<&Poller>) -> io::Result<Option<Vec<u8>>> {
        let Shared { core, peer, output, backlog, is_waiting, is_stopping } = &*self.shared;
        let limit = core.limits.message_bytes;
        let max_backlog = (limit * BACKLOG_MESSAGES).max(64 << 20);
        if backlog.is_over(max_backlog) {
            output.flush();
            backlog.wait_until_at_most(max_backlog).await;
        }
        loop {
            match self.lines.next() {
                Line::Message(message) => return Ok(Some(message)),
                Line::TooLong => output.queue(&peer.refusal(None, RpcError::too_large(limit)).json),
                Line::End => return Ok(None),
                Line::Incomplete => {
                    output.flush();
                    is_waiting.store(true, SeqCst);
                    if let Some(poller) = poller {
                        poller.wait_for_input(self.lines.took_all).await?;
                    }
                    self.lines.read()?;
                    is_waiting.store(false, SeqCst);
                    if is_stopping.load(SeqCst) {
                        return Ok(None);
                    }
                }
            }
        }
    }
}
