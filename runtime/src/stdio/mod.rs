//! The stdio transport: one message a line.

pub(crate) mod guard;

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, IsTerminal, Read, Write};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Condvar, PoisonError};
use std::task::{Context, Waker};
use std::time::Duration;

use futures_util::future::BoxFuture;

use crate::executor::{self, Executor};
use crate::lock::Mutex;
use crate::server::{Core, Peer, Session};
use crate::signal::Stop;
use crate::wire::{MessageSink, RpcError};
use crate::{Caller, Server, StartError};

const BUFFER_BYTES: usize = 64 << 10;
/// Reading pauses while the requests in flight take as many bytes as this many of the largest messages.
const BACKLOG_MESSAGES: usize = 8;
/// Roughly what a request in flight takes beyond its text.
const REQUEST_BYTES: usize = 4 << 10;

impl Server {
    /// Serves until the input ends or `stop` completes, and the calls in flight are answered.
    pub(crate) fn serve_streams(&self, stop: Stop) -> Result<(), StartError> {
        let streams = guard::protocol_streams()?;
        let output =
            Arc::new(Output(Mutex::new(BufWriter::with_capacity(BUFFER_BYTES, streams.output))));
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
        let shared = Arc::new(Shared {
            core: self.0.clone(),
            peer,
            output,
            backlog: Backlog::default(),
            is_waiting: false.into(),
            is_stopping: false.into(),
        });
        let mut reader = Reader {
            input: BufReader::with_capacity(BUFFER_BYTES, streams.input),
            shared: shared.clone(),
            current: None,
        };
        let executor = Executor::new(move |executor| reader.take_turn(executor));
        let stopping = executor::spawn(Box::pin(shared.clone().end_at(stop, executor.clone())));
        executor.run();
        stopping.abort();
        self.close();
        shared.backlog.wait_until_at_most(0);
        Ok(())
    }
}

struct Shared {
    core: Arc<Core>,
    peer: Peer,
    output: Arc<Output>,
    backlog: Backlog,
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

struct Output(Mutex<BufWriter<File>>);

// A failed write means that the client is gone, and then the input ends too.
impl Output {
    fn queue(&self, message: &str) {
        let mut out = self.0.lock();
        let _ = out.write_all(message.as_bytes()).and_then(|()| out.write_all(b"\n"));
    }

    fn flush(&self) {
        let _ = self.0.lock().flush();
    }
}

impl MessageSink for Output {
    fn send(&self, message: String) {
        self.queue(&message);
        // The reader flushes before it waits, so answers to pipelined requests share a write.
        if !executor::in_turn() {
            self.flush();
        }
    }
}

/// The bytes of the requests that are being served in the background.
#[derive(Default)]
struct Backlog {
    bytes: Mutex<usize>,
    shrunk: Condvar,
}

impl Backlog {
    fn wait_until_at_most(&self, max: usize) {
        let waited = self.shrunk.wait_while(self.bytes.lock(), |bytes| *bytes > max);
        drop(waited.unwrap_or_else(PoisonError::into_inner));
    }
}

struct InBacklog(Arc<Shared>, usize);

impl Drop for InBacklog {
    fn drop(&mut self) {
        *self.0.backlog.bytes.lock() -= self.1;
        self.0.backlog.shrunk.notify_all();
    }
}

struct Reader {
    input: BufReader<File>,
    shared: Arc<Shared>,
    /// The request whose handler runs between turns, and its weight.
    current: Option<(BoxFuture<'static, ()>, usize)>,
}

impl Reader {
    fn take_turn(&mut self, executor: &Executor) -> ControlFlow<()> {
        executor.wake_finished();
        let cx = &mut Context::from_waker(Waker::noop());
        loop {
            let (mut request, weight) = match self.current.take() {
                Some(current) => current,
                None => self.next_request()?,
            };
            if request.as_mut().poll(cx).is_ready() {
                continue;
            }
            if executor.has_jobs(cx).is_ready() {
                self.current = Some((request, weight));
                return ControlFlow::Continue(());
            }
            self.continue_in_background(request, weight);
        }
    }

    fn continue_in_background(&self, request: BoxFuture<'static, ()>, weight: usize) {
        let Shared { core, output, backlog, .. } = &*self.shared;
        *backlog.bytes.lock() += weight;
        let in_backlog = InBacklog(self.shared.clone(), weight);
        executor::spawn(Box::pin(async move {
            request.await;
            drop(in_backlog);
        }));
        output.flush();
        backlog.wait_until_at_most((core.limits.message_bytes * BACKLOG_MESSAGES).max(64 << 20));
    }

    fn next_request(&mut self) -> ControlFlow<(), (BoxFuture<'static, ()>, usize)> {
        let line =
            self.next_line().inspect_err(|error| tracing::error!("cannot read stdin: {error}"));
        let Ok(Some(line)) = line else { return ControlFlow::Break(()) };
        let shared = self.shared.clone();
        let weight = line.len() + REQUEST_BYTES;
        let request = async move {
            if let Some(reply) = shared.core.receive(&line, &shared.peer).await {
                shared.output.send(reply.json);
            }
        };
        ControlFlow::Continue((Box::pin(request), weight))
    }

    /// The next line that is neither blank nor too long.
    fn next_line(&mut self) -> io::Result<Option<Vec<u8>>> {
        let Shared { core, peer, output, is_waiting, is_stopping, .. } = &*self.shared;
        let limit = core.limits.message_bytes;
        loop {
            let mut line = Vec::new();
            if let Some(end) =
                memchr::memchr(b'\n', self.input.buffer()).filter(|end| *end <= limit)
            {
                line.extend_from_slice(&self.input.buffer()[..=end]);
                self.input.consume(line.len());
            } else {
                output.flush();
                is_waiting.store(true, SeqCst);
                let length =
                    self.input.by_ref().take(limit as u64 + 1).read_until(b'\n', &mut line)?;
                is_waiting.store(false, SeqCst);
                if length == 0 || is_stopping.load(SeqCst) {
                    return Ok(None);
                }
            }
            if line.len() > limit && !line.ends_with(b"\n") {
                output.queue(&peer.refusal(None, RpcError::too_large(limit)).json);
                output.flush();
                self.input.skip_until(b'\n')?;
            } else if !line.trim_ascii().is_empty() {
                return Ok(Some(line));
            }
        }
    }
}
