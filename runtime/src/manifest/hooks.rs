//! Code that runs around every call. It is put around each handler at start-up, so a server
//! without hooks pays nothing for them.

use std::cell::Cell;
use std::future::poll_fn;
use std::sync::Arc;

use futures_util::future::BoxFuture;

use super::{Definition, Handler, Hints, Prompt, Resource, Tool};
use crate::registry::Item;
use crate::{Arguments, Caller, Contents, Context, ItemKind, Message, Output, ToolError};

type Pending = BoxFuture<'static, Result<Response, ToolError>>;
type Hook = dyn Fn(Call, Next) -> Pending + Send + Sync;

/// A call whose caller and arguments have passed their checks, as a hook sees it.
pub struct Call {
    target: Arc<Target>,
    arguments: Arguments,
    context: Context,
}

struct Target {
    kind: ItemKind,
    name: String,
    hints: Hints,
}

/// The later hooks, and then the handler.
pub struct Next(Arc<dyn Fn(Call) -> Pending + Send + Sync>);

/// What a handler gave, on its way out through the hooks.
#[derive(Debug)]
pub struct Response(Returned);

#[derive(Debug)]
enum Returned {
    Tool(Output),
    Resource(Vec<Contents>),
    Prompt(Vec<Message>),
}

impl Call {
    /// The name of the tool, the resource or the prompt.
    pub fn name(&self) -> &str {
        &self.target.name
    }

    /// Which of those it is.
    pub fn kind(&self) -> ItemKind {
        self.target.kind
    }

    /// A tool's hints. A resource or a prompt only reads.
    pub fn hints(&self) -> Hints {
        self.target.hints
    }

    /// The arguments, with their defaults.
    pub fn arguments(&self) -> &Arguments {
        &self.arguments
    }

    /// Who is calling.
    pub fn caller(&self) -> &Caller {
        self.context.caller()
    }

    /// The context that the handler will get.
    pub fn context(&self) -> &Context {
        &self.context
    }
}

impl Next {
    /// Goes on with the call.
    pub async fn run(self, call: Call) -> Result<Response, ToolError> {
        (self.0)(call).await
    }
}

impl Response {
    /// The value that a tool returned, as JSON.
    pub fn json(&self) -> Option<&str> {
        match &self.0 {
            Returned::Tool(output) => output.data.as_deref(),
            Returned::Resource(_) | Returned::Prompt(_) => None,
        }
    }
}

thread_local! {
    /// Set during a call's first poll, which runs where it may block. Until a hook has waited for
    /// something, the handler so needs no other thread.
    static MAY_BLOCK: Cell<bool> = const { Cell::new(false) };
}

/// The outermost first.
#[derive(Default)]
pub(crate) struct Hooks {
    hooks: Vec<Arc<Hook>>,
    /// Set by the first hook, so that a program with none links none of this.
    surround: Option<fn(&Self, &mut Item)>,
}

impl Hooks {
    pub fn add<F>(&mut self, hook: impl FnOnce(Call, Next) -> F + Clone + Send + Sync + 'static)
    where
        F: Future<Output = Result<Response, ToolError>> + Send + 'static,
    {
        self.hooks.push(Arc::new(move |call, next| Box::pin(hook.clone()(call, next))));
        self.surround = Some(|hooks, item| match item {
            Item::Tool(tool) => hooks.surround_tool(tool),
            Item::Resource(resource) => hooks.surround_resource(resource),
            Item::Prompt(prompt) => hooks.surround_prompt(prompt),
        });
    }

    pub fn apply(&self, item: &mut Item) {
        if let Some(surround) = self.surround {
            surround(self, item);
        }
    }

    fn surround_tool(&self, tool: &mut Tool) {
        let hints = tool.hints();
        // A task starts once the first poll is over, so that must not block.
        let may_block = !tool.is_task();
        self.surround(tool, ItemKind::Tool, hints, may_block, Returned::Tool, |returned| {
            if let Returned::Tool(output) = returned { Some(output) } else { None }
        });
    }

    fn surround_resource(&self, resource: &mut Resource) {
        let hints = Hints::OF_A_READ;
        self.surround(resource, ItemKind::Resource, hints, true, Returned::Resource, |returned| {
            if let Returned::Resource(contents) = returned { Some(contents) } else { None }
        });
    }

    fn surround_prompt(&self, prompt: &mut Prompt) {
        let hints = Hints::OF_A_READ;
        self.surround(prompt, ItemKind::Prompt, hints, true, Returned::Prompt, |returned| {
            if let Returned::Prompt(messages) = returned { Some(messages) } else { None }
        });
    }

    fn surround<D, T: Send + 'static>(
        &self,
        definition: &mut Definition<D, T>,
        kind: ItemKind,
        hints: Hints,
        may_block: bool,
        pack: fn(T) -> Returned,
        unpack: fn(Returned) -> Option<T>,
    ) {
        let target = Arc::new(Target { kind, name: definition.name.clone(), hints });
        let handler = definition.handler.clone();
        let mut chain: Arc<dyn Fn(Call) -> Pending + Send + Sync> = Arc::new(move |call| {
            let handler = handler.clone();
            Box::pin(async move {
                let result = match MAY_BLOCK.take() {
                    true => handler.call_in_place(call.arguments, call.context).await,
                    false => handler.call(call.arguments, call.context).await,
                };
                result.map(|value| Response(pack(value)))
            })
        });
        for hook in self.hooks.iter().rev().cloned() {
            chain = Arc::new(move |call| hook(call, Next(Arc::clone(&chain))));
        }
        definition.handler = Handler::new(move |arguments, context| {
            let mut pending = chain(Call { target: Arc::clone(&target), arguments, context });
            let mut may_block = may_block;
            async move {
                let response = poll_fn(|cx| {
                    MAY_BLOCK.set(std::mem::take(&mut may_block));
                    let _reset = Reset;
                    pending.as_mut().poll(cx)
                });
                unpack(response.await?.0)
                    .ok_or_else(|| ToolError::internal("a hook gave the response of another call"))
            }
        });
    }
}

/// Clears [`MAY_BLOCK`], after a panic too.
struct Reset;

impl Drop for Reset {
    fn drop(&mut self) {
        MAY_BLOCK.set(false);
    }
}
