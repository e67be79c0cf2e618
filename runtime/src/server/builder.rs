use std::any::Any;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use catalogen_rules::Invalid;
use serde_json::{Value, json};

use super::{Probe, Server, Surface};
use crate::manifest::Hooks;
use crate::registry::{Function, Functions, Item, Methods};
use crate::states::States;
use crate::{
    Call, Context, Errors, Handler, Limits, Next, Problem, Prompt, Resource, Response, StartError,
    Tool, ToolError,
};

/// Describes a server, for a program that owns its `main`.
///
/// ```no_run
/// use catalogen::{Server, functions, mcp_tool};
///
/// /// Add two numbers.
/// #[mcp_tool(read_only)]
/// fn add(a: f64, b: f64) -> f64 {
///     a + b
/// }
///
/// fn main() -> Result<(), catalogen::StartError> {
///     Server::builder("sums", "1.0.0").functions(functions!()).build()?.serve_stdio()
/// }
/// ```
#[must_use]
pub struct Builder {
    info: Value,
    instructions: Option<String>,
    list_cache_time: Duration,
    limits: Limits,
    state_key: Option<String>,
    items: Vec<Item>,
    functions: Vec<Functions>,
    methods: Vec<Function>,
    states: States,
    errors: Errors,
    hooks: Hooks,
    filters: Vec<Filter>,
    on_roots_changed: Option<Handler<()>>,
    pub(crate) probes: Vec<(String, FindProbe)>,
}

type Filter = Box<dyn FnMut(&Tool) -> bool + Send>;
/// A probe may need state that is supplied after it.
type FindProbe = Box<dyn FnOnce(&States) -> Result<Probe, Invalid> + Send>;

impl Builder {
    pub(super) fn new(name: String, version: String) -> Self {
        Self {
            info: json!({ "name": name, "version": version }),
            instructions: None,
            list_cache_time: Duration::from_secs(60),
            limits: Limits::default(),
            state_key: None,
            items: Vec::new(),
            functions: Vec::new(),
            methods: Vec::new(),
            states: States::default(),
            errors: Errors::default(),
            hooks: Hooks::default(),
            filters: Vec::new(),
            on_roots_changed: None,
            probes: Vec::new(),
        }
    }

    /// Sets the name that people see.
    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.info["title"] = title.into().into();
        self
    }

    /// Tells the model how to use the server as a whole.
    pub fn instructions(mut self, instructions: impl Into<String>) -> Self {
        self.instructions = Some(instructions.into());
        self
    }

    /// Sets how long clients may keep the lists. The default is a minute.
    pub fn cache_lists(mut self, time: Duration) -> Self {
        self.list_cache_time = time;
        self
    }

    /// Replaces the default limits. The environment still overrides them.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Sets the secret that seals cursors and sessions, unless `CATALOGEN_STATE_KEY` does.
    pub fn state_key(mut self, secret: impl Into<String>) -> Self {
        self.state_key = Some(secret.into());
        self
    }

    /// Adds the annotated functions that [`functions!`](crate::functions) names.
    pub fn functions(mut self, functions: Functions) -> Self {
        self.functions.push(functions);
        self
    }

    /// Supplies the value for `#[mcp(state)]` parameters and `&self` of type `T`. An `Arc<T>` does too.
    pub fn state<T: Any + Send + Sync>(mut self, state: T) -> Self {
        self.states.insert(state);
        self
    }

    /// As [`state`](Self::state), and adds the methods of its generic `#[mcp_impl]` block.
    pub fn service<T: Methods>(mut self, service: T) -> Self {
        self.methods.extend(T::methods());
        self.state(service)
    }

    /// Sets what the model learns of an error that is no [`ToolError`]. An item's own choice comes first.
    pub fn errors(mut self, errors: Errors) -> Self {
        self.errors = errors;
        self
    }

    /// Runs `hook` around every tool, resource and prompt, once the call has passed its checks and
    /// any confirmation. The first hook is the outermost. It is cloned for each call.
    ///
    /// ```
    /// use catalogen::{Server, ToolError};
    ///
    /// let builder = Server::builder("shop", "1.0.0").around(async |call, next| {
    ///     if call.hints().destructive && !call.caller().has_scope("admin") {
    ///         return Err(ToolError::new("Only an administrator may do this."));
    ///     }
    ///     eprintln!("{} {}", call.name(), call.arguments());
    ///     next.run(call).await
    /// });
    /// ```
    pub fn around<F>(
        mut self,
        hook: impl FnOnce(Call, Next) -> F + Clone + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Response, ToolError>> + Send + 'static,
    {
        self.hooks.add(hook);
        self
    }

    /// Disables each tool that `keep` refuses, whenever that was added. Only [`Server::enable`]
    /// offers it again.
    ///
    /// ```
    /// let builder = catalogen::Server::builder("shop", "1.0.0").retain_tools(|tool| tool.hints().read_only);
    /// ```
    pub fn retain_tools(mut self, keep: impl FnMut(&Tool) -> bool + Send + 'static) -> Self {
        self.filters.push(Box::new(keep));
        self
    }

    /// Calls `listener` when a client says that its [roots](Context::roots) have changed, as only
    /// those before 2026-07-28 do.
    pub fn on_roots_changed(mut self, listener: impl Fn(&Context) + Send + Sync + 'static) -> Self {
        self.on_roots_changed = Some(Handler::blocking(move |_, context| {
            listener(context);
            Ok(())
        }));
        self
    }

    /// Has `/readyz` fail while `is_ready` says that the service or database `source` does not answer.
    pub fn ready_when<F>(
        mut self,
        source: impl Into<String>,
        is_ready: impl FnOnce() -> F + Clone + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = bool> + Send + 'static,
    {
        let probe: Probe = Box::new(move || Box::pin(is_ready.clone()()));
        self.probes.push((source.into(), Box::new(|_| Ok(probe))));
        self
    }

    /// Adds a tool.
    pub fn tool(self, tool: Tool) -> Self {
        self.item(tool.into())
    }

    /// Adds a resource.
    pub fn resource(self, resource: Resource) -> Self {
        self.item(resource.into())
    }

    /// Adds a prompt.
    pub fn prompt(self, prompt: Prompt) -> Self {
        self.item(prompt.into())
    }

    fn item(mut self, item: Item) -> Self {
        self.items.push(item);
        self
    }

    /// Checks everything, and reports all that is wrong at once.
    pub fn build(self) -> Result<Server, StartError> {
        let limits = self.limits.clone();
        let state_key = self.state_key.clone();
        Server::new(self.into_surface()?, limits, state_key)
    }

    /// What [`Server::manifest`] would give, without reading the environment.
    pub fn manifest(self) -> Result<Value, StartError> {
        Ok(self.into_surface()?.manifest())
    }

    pub(super) fn into_surface(mut self) -> Result<Surface, StartError> {
        let mut surface = Surface::new(&self.info, self.instructions, self.list_cache_time);
        let annotated = Functions::define_all(&self.functions, &self.methods, &self.states);
        let mut problems = Vec::new();
        for item in self.items.into_iter().map(Ok).chain(annotated) {
            let added = item.map_err(Problem::from).and_then(|mut item| {
                item.errors().get_or_insert(self.errors);
                self.hooks.apply(&mut item);
                let refused = match &item {
                    Item::Tool(tool) => (!self.filters.iter_mut().all(|keep| keep(tool)))
                        .then(|| tool.name().to_owned()),
                    Item::Resource(_) | Item::Prompt(_) => None,
                };
                surface.add(item)?;
                if let Some(tool) = refused.and_then(|name| surface.tools.get(&name)) {
                    tool.is_disabled.store(true, Relaxed);
                }
                Ok(())
            });
            problems.extend(added.err());
        }
        for (source, find) in self.probes {
            match find(&self.states) {
                Ok(probe) => surface.probes.push((source, probe)),
                Err(invalid) => problems.push(invalid.into()),
            }
        }
        surface.on_roots_changed = self.on_roots_changed;
        problems.extend(self.states.conflicts.into_iter().map(Problem::from));
        if problems.is_empty() {
            problems.extend(surface.finish().err());
        }
        problems.sort_by_cached_key(Problem::to_string);
        if problems.is_empty() { Ok(surface) } else { Err(StartError(problems)) }
    }
}
