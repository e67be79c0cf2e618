//! A handler's view of the call that it serves.

mod ask;
mod dialogue;
mod permit;
mod request;
mod stop;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::lock::Mutex;
use crate::seal::Sealer;
use crate::store::{Memory, Store};
use crate::switches::Switches;
use crate::wire::{self, Client, Feature, LogLevel, MessageSink};
use crate::{Caller, Errors, Notifier, ToolError, executor, observe};

pub use ask::Answer;
pub(crate) use ask::CONFIRM_FIELD;
pub(crate) use dialogue::{Dialogue, Questions, RoundState, is_confirmation};
pub(crate) use permit::PermitGuard;
pub use request::ClientInfo;
pub(crate) use request::{Head, Request, SessionState};
pub(crate) use stop::as_handler;

const PROGRESS_EVERY: Duration = Duration::from_millis(20);

/// Progress, cancellation, the caller, and questions to the user.
///
/// A function receives it through a parameter of type `&Context`. In a plain unit test, pass
/// `&Context::default()`: it has no client, so it reports nothing and cannot ask.
#[derive(Clone, Default)]
pub struct Context(pub(crate) Arc<CallState>);

#[derive(Default)]
pub(crate) struct CallState {
    pub services: Arc<Services>,
    pub caller: Arc<Caller>,
    pub client: Client,
    pub dialogue: Dialogue,
    pub reports: Mutex<Reports>,
    pub stop: stop::Stop,
    pub place: permit::CallPermit,
    /// Set once the result may depend on who is calling.
    pub is_personal: AtomicBool,
    pub wants_task: AtomicBool,
    pub entry: Option<Arc<observe::Entry>>,
    pub request: Request,
    pub errors: Errors,
}

/// What all calls of a server share.
pub(crate) struct Services {
    pub store: Box<dyn Store>,
    pub sealer: Sealer,
    pub notifier: Notifier,
    pub switches: Switches,
    pub answer_time: Duration,
    /// Whether the host's own approval of a call confirms it, for a client that cannot ask.
    pub trusts_approval: bool,
}

impl Default for Services {
    fn default() -> Self {
        let answer_time = crate::Limits::default().answer_time;
        Self {
            store: Box::new(Memory::default()),
            sealer: Sealer::default(),
            notifier: Notifier::default(),
            switches: Switches::default(),
            answer_time,
            trusts_approval: false,
        }
    }
}

impl Services {
    /// Offers a tool or stops offering it, and tells clients if that is a change.
    pub fn switch(&self, tool: &str, is_enabled: bool) -> Result<(), ToolError> {
        if self.switches.set(tool, is_enabled)? {
            self.notifier.tools_changed();
        }
        Ok(())
    }
}

/// What the client asked to be told during the call.
#[derive(Default)]
pub(crate) struct Reports {
    /// Taken away before the response is sent, so that nothing follows that.
    pub sink: Option<Arc<dyn MessageSink>>,
    pub progress_token: Option<Value>,
    pub log_level: Option<LogLevel>,
    pub last_progress: Option<(f64, Instant)>,
}

impl Context {
    /// A context with only a caller, for unit tests.
    pub fn for_caller(caller: Caller) -> Self {
        Self(Arc::new(CallState { caller: caller.into(), ..CallState::default() }))
    }

    /// Who is calling. Reading this marks a resource's contents as `private` to caches.
    pub fn caller(&self) -> &Caller {
        self.0.is_personal.store(true, Relaxed);
        &self.0.caller
    }

    /// Whether the call was cancelled or ran out of time.
    ///
    /// An async handler is dropped at its next `.await`; a long blocking one should check this.
    pub fn is_cancelled(&self) -> bool {
        self.0.stop.is_set()
    }

    /// [`is_cancelled`](Self::is_cancelled) as a function that can be handed to other code.
    pub fn cancellation(&self) -> impl Fn() -> bool + Send + 'static {
        let context = self.clone();
        move || context.is_cancelled()
    }

    /// Completes when the call is cancelled or runs out of time.
    ///
    /// A handler that is waiting for this, as in a `select!`, gets five seconds to clean up.
    pub async fn cancelled(&self) {
        self.0.stop.wait().await;
    }

    /// Runs blocking `work` on a thread of its own, for an async handler.
    ///
    /// The work goes on if the call is cancelled, so it should watch the context that it gets.
    pub async fn unblock<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T, ToolError> + Send + 'static,
    ) -> Result<T, ToolError> {
        let context = self.clone();
        let span = tracing::Span::current();
        let thread = executor::workers().spawn_blocking(move || span.in_scope(|| work(&context)));
        thread.await.map_err(ToolError::internal)?
    }

    /// Reports progress if the client asked for it; `message` may be empty.
    ///
    /// Reports that do not rise, or that come too quickly and are not the last, are dropped.
    pub fn progress(&self, done: impl Into<f64>, total: Option<f64>, message: &str) {
        let done = done.into();
        let reports = &mut *self.0.reports.lock();
        let (Some(sink), Some(token)) = (&reports.sink, &reports.progress_token) else {
            return;
        };
        let is_due = reports.last_progress.is_none_or(|(last, at)| {
            done > last && (at.elapsed() >= PROGRESS_EVERY || total == Some(done))
        });
        if !is_due || !done.is_finite() {
            return;
        }
        let mut params = json!({ "progressToken": token, "progress": done });
        if let Some(total) = total.filter(|total| total.is_finite()) {
            params["total"] = total.into();
        }
        if !message.is_empty() && self.0.client.revision.has(Feature::ProgressMessage) {
            params["message"] = message.into();
        }
        sink.send(wire::notification("notifications/progress", params));
        reports.last_progress = Some((done, Instant::now()));
    }

    /// Sends a message to the client's log, if the client asked for this level.
    #[deprecated = "the protocol deprecates logging to the client; use `tracing` or stderr"]
    pub fn log(&self, level: LogLevel, data: impl Into<Value>) {
        let reports = self.0.reports.lock();
        if let Some(sink) = &reports.sink
            && reports.log_level.is_some_and(|wanted| level >= wanted)
        {
            let params = json!({ "level": level, "data": data.into() });
            sink.send(wire::notification("notifications/message", params));
        }
    }

    /// Has the journal, if there is one, keep this search: its question, the ids of its hits, and
    /// whether those are too weak to count as an answer.
    pub fn note_search(&self, question: &str, hits: &[&str], is_weak: bool) {
        if let Some(entry) = &self.0.entry {
            entry.note_search(question, hits.iter().copied().map(String::from).collect(), is_weak);
        }
    }

    /// Notes that the service or database `source` has failed. If the call then fails too, its
    /// outcome is `upstream`, and names it.
    pub fn note_failure_of(&self, source: &str) {
        if let Some(entry) = &self.0.entry {
            entry.note_failure_of(source);
        }
    }

    /// Tells clients about changed lists and resources.
    pub fn notifier(&self) -> &Notifier {
        &self.0.services.notifier
    }

    /// As [`Server::enable`](crate::Server::enable), for every client.
    pub fn enable(&self, tool: &str) -> Result<(), ToolError> {
        self.0.services.switch(tool, true)
    }

    /// As [`Server::disable`](crate::Server::disable), for every client.
    pub fn disable(&self, tool: &str) -> Result<(), ToolError> {
        self.0.services.switch(tool, false)
    }

    /// Whether the client shows apps, the `ui://` resources tied to tools.
    pub fn shows_apps(&self) -> bool {
        self.0.client.abilities.apps
    }

    /// In a tool with the option `task`, has the questions that follow asked within the task.
    ///
    /// Without this, the task starts when the handler first waits for anything but an answer.
    pub fn start_task(&self) {
        self.0.wants_task.store(true, Relaxed);
    }
}
