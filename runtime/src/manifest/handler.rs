use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;

use futures_util::future::BoxFuture;

use crate::context::{PermitGuard, as_handler};
use crate::error::Cause;
use crate::executor::{Running, Timing};
use crate::{Arguments, Context, ToolError};

type Start<T> =
    dyn Fn(Arguments, Context) -> BoxFuture<'static, Result<T, ToolError>> + Send + Sync;

/// The code behind a tool, resource, prompt or completion. It receives checked arguments.
pub struct Handler<T> {
    start: Arc<Start<T>>,
    timing: Arc<Timing>,
    pub(crate) may_ask: bool,
}

impl<T> Clone for Handler<T> {
    fn clone(&self) -> Self {
        Self { start: self.start.clone(), timing: self.timing.clone(), may_ask: self.may_ask }
    }
}

impl<T: Send + 'static> Handler<T> {
    /// An async handler.
    pub fn new<F>(handler: impl Fn(Arguments, Context) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<T, ToolError>> + Send + 'static,
    {
        let handler = Arc::new(handler);
        let start = move |arguments, context: Context| {
            let handler = Arc::clone(&handler);
            let guard = PermitGuard::new(context.clone());
            Box::pin(guarded(async move { handler(arguments, context).await }, guard))
                as BoxFuture<_>
        };
        Self { start: Arc::new(start), timing: Arc::default(), may_ask: true }
    }

    /// A plain handler, which may block for as long as it needs.
    pub fn blocking(
        handler: impl Fn(&Arguments, &Context) -> Result<T, ToolError> + Send + Sync + 'static,
    ) -> Self {
        let ready = move |arguments, context| std::future::ready(handler(&arguments, &context));
        Self { may_ask: false, ..Self::new(ready) }
    }

    /// Runs it as a part of another handler's call.
    pub async fn call(&self, arguments: Arguments, context: Context) -> Result<T, ToolError> {
        let running = self.start(arguments, context);
        poll_fn(|cx| running.poll(cx)).await
    }

    /// As [`Self::call`], but on this thread, which must be one that may block.
    pub(crate) fn call_in_place(
        &self,
        arguments: Arguments,
        context: Context,
    ) -> BoxFuture<'static, Result<T, ToolError>> {
        (self.start)(arguments, context)
    }

    pub(crate) fn start(
        &self,
        arguments: Arguments,
        context: Context,
    ) -> Running<Result<T, ToolError>> {
        Running::start((self.start)(arguments, context), &self.timing)
    }
}

/// Confines a panic to its call, and holds back questions until each poll is over.
async fn guarded<T>(
    work: impl Future<Output = Result<T, ToolError>>,
    guard: PermitGuard,
) -> Result<T, ToolError> {
    let call = &*guard.0.0;
    let mut work = pin!(work);
    let result = poll_fn(|cx| {
        let _busy = call.dialogue.busy();
        let _in_span = call.entry.as_ref().map(|entry| entry.scope.enter());
        as_handler(|| catch_unwind(AssertUnwindSafe(|| work.as_mut().poll(cx)))).unwrap_or_else(
            |_| Poll::Ready(Err(ToolError::caused_by(Cause::Panic, "the handler panicked"))),
        )
    })
    .await;
    result.map_err(|error| {
        let error = error.settled(call.errors);
        if !call.dialogue.with_round_state(|state| std::mem::take(&mut state.has_written)) {
            return error;
        }
        if let Some(entry) = &call.entry {
            entry.note_error(&error);
        }
        error.after_a_write()
    })
}
