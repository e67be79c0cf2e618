use std::any::Any;
use std::time::Duration;

use serde_json::{Value, json};

use super::{Server, Surface};
use crate::registry::{Functions, Item, States};
use crate::{Limits, Problem, Prompt, Resource, StartError, Tool};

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
    states: States,
}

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
            states: States::default(),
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

    pub(super) fn into_surface(self) -> Result<Surface, StartError> {
        let mut surface = Surface::new(&self.info, self.instructions, self.list_cache_time);
        let annotated = Functions::define_all(&self.functions, &self.states);
        let items = self.items.into_iter().map(Ok).chain(annotated);
        let mut problems: Vec<_> = items
            .filter_map(|item| item.map_err(Problem::from).and_then(|item| surface.add(item)).err())
            .collect();
        problems.extend(self.states.conflicts.into_iter().map(Problem::from));
        if problems.is_empty() {
            problems.extend(surface.finish().err());
        }
        problems.sort_by_cached_key(Problem::to_string);
        if problems.is_empty() { Ok(surface) } else { Err(StartError(problems)) }
    }
}
