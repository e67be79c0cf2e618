use std::any::Any;
use std::future::poll_fn;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{self, Poll};

use futures_util::future::BoxFuture;

use crate::context::{PermitGuard, as_handler};
use crate::error::Cause;
use crate::executor::{Running, Timing};
use crate::{Arguments, Context, ToolError};

/// What a handler gave. With its type erased, the code that runs handlers is compiled only once.
pub(crate) struct Erased(Box<dyn Any + Send>);

impl Erased {
    /// `T` is the type of its [`Handler`].
    pub fn typed<T: 'static>(self) -> T {
        *self.0.downcast().expect("a handler gives its own type")
    }
}

type Pending = BoxFuture<'static, Result<Erased, ToolError>>;

/// The code behind a tool, resource, prompt or completion. It receives checked arguments.
pub struct Handler<T> {
    pub(crate) code: Code,
    returns: PhantomData<fn() -> T>,
}

/// A handler of any type.
#[derive(Clone)]
pub(crate) struct Code {
    start: Arc<dyn Fn(Arguments, Context) -> Pending + Send + Sync>,
    timing: Arc<Timing>,
    pub may_ask: bool,
    pub is_nonblocking: bool,
}

impl<T> Clone for Handler<T> {
    fn clone(&self) -> Self {
        Self { code: self.code.clone(), returns: PhantomData }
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
            let work = async move { Ok(Erased(Box::new(handler(arguments, context).await?))) };
            Box::pin(guarded(work, guard)) as Pending
        };
        let code = Code {
            start: Arc::new(start),
            timing: Arc::default(),
            may_ask: true,
            is_nonblocking: false,
        };
        Self { code, returns: PhantomData }
    }

    /// A plain handler, which may block for as long as it needs.
    pub fn blocking(
        handler: impl Fn(&Arguments, &Context) -> Result<T, ToolError> + Send + Sync + 'static,
    ) -> Self {
        let mut blocking =
            Self::new(move |arguments, context| std::future::ready(handler(&arguments, &context)));
        blocking.code.may_ask = false;
        blocking
    }

    /// Promises that it never blocks, so that it can stay on the thread that read its request.
    ///
    /// That saves waking other threads, which is half the cost of a quick call to a service. The
    /// tasks that it spawns stay there too. If it or they block, other requests wait. The sockets
    /// that it opens may not outlast the serving.
    #[must_use]
    pub fn nonblocking(mut self) -> Self {
        self.code.is_nonblocking = true;
        self
    }

    /// Runs it as a part of another handler's call.
    pub async fn call(&self, arguments: Arguments, context: Context) -> Result<T, ToolError> {
        let mut running = self.code.start(arguments, context);
        poll_fn(|cx| running.poll(cx)).await.map(Erased::typed)
    }

    /// As [`Self::call`], but on this thread, which must be one that may block.
    pub(crate) async fn call_in_place(
        &self,
        arguments: Arguments,
        context: Context,
    ) -> Result<T, ToolError> {
        (self.code.start)(arguments, context).await.map(Erased::typed)
    }
}

impl Code {
    pub fn start(
        &self,
        arguments: Arguments,
        context: Context,
    ) -> Running<Result<Erased, ToolError>> {
        let work = (self.start)(arguments, context);
        if self.is_nonblocking {
            Running::in_place(work)
        } else {
            Running::start(work, &self.timing)
        }
    }
}

/// Confines a panic to its call, and holds back questions until each poll is over.
async fn guarded(
    work: impl Future<Output = Result<Erased, ToolError>> + Send,
    guard: PermitGuard,
) -> Result<Erased, ToolError> {
    let mut work = pin!(work);
    poll_fn(|cx| poll_guarded(work.as_mut(), &guard.0, cx)).await
}

fn poll_guarded(
    work: Pin<&mut dyn Future<Output = Result<Erased, ToolError>>>,
    Context(call): &Context,
    cx: &mut task::Context<'_>,
) -> Poll<Result<Erased, ToolError>> {
    let _busy = call.dialogue.busy();
    let _in_span = call.entry.as_ref().map(|entry| entry.scope.enter());
    let polled = as_handler(|| catch_unwind(AssertUnwindSafe(|| work.poll(cx))));
    let panicked = |_| Poll::Ready(Err(ToolError::caused_by(Cause::Panic, "the handler panicked")));
    polled.unwrap_or_else(panicked).map_err(|error| {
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
