//! What a server offers: tools, resources and prompts, each with its handler.

mod guard;
mod handler;
mod hints;
mod hooks;
mod host_keys;
mod listed;
mod mirrored;
mod parameter;
mod prompt;
mod resource;
mod signature;
mod tool;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use catalogen_rules::{Invalid, is_uri, name};
use serde_json::{Value, json};

use crate::shares::{Key, Upstream};
use crate::{Caller, Errors};
pub use guard::Guard;
pub use handler::Handler;
pub(crate) use handler::{Code, Erased};
pub use hints::Hints;
pub(crate) use hooks::Hooks;
pub use hooks::{Call, Next, Response};
pub use listed::{ListedResource, ResourcePage};
pub use parameter::Parameter;
pub use prompt::Prompt;
pub(crate) use prompt::PromptEntry;
pub use resource::Resource;
pub(crate) use resource::ResourceEntry;
pub(crate) use signature::Signature;
pub(crate) use tool::ToolEntry;
pub use tool::{Task, Tool};

/// What [`Tool`], [`Resource`] and [`Prompt`] have in common. The macros fill one in for each function.
#[must_use]
pub struct Definition<Details, Returns> {
    name: String,
    title: Option<String>,
    description: Option<String>,
    icons: Vec<String>,
    scopes: Vec<String>,
    claims: Vec<String>,
    timeout: Option<Duration>,
    source: Option<String>,
    source_limit: Option<usize>,
    meta: Option<Value>,
    pub(crate) errors: Option<Errors>,
    parameters: Vec<Parameter>,
    handler: Handler<Returns>,
    details: Details,
}

impl<Details, Returns> Definition<Details, Returns> {
    fn with_details(name: String, handler: Handler<Returns>, details: Details) -> Self {
        Self {
            name,
            title: None,
            description: None,
            icons: Vec::new(),
            scopes: Vec::new(),
            claims: Vec::new(),
            timeout: None,
            source: None,
            source_limit: None,
            meta: None,
            errors: None,
            parameters: Vec::new(),
            handler,
            details,
        }
    }

    /// Sets the name that people see.
    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.title = Some(title.into());
        self
    }

    /// Sets the text that the model reads.
    pub fn description(mut self, description: impl Into<String>) -> Self {
        self.description = Some(description.into());
        self
    }

    /// Adds an icon, by an `https:` or `data:` URI.
    pub fn icon(mut self, uri: impl Into<String>) -> Self {
        self.icons.push(uri.into());
        self
    }

    /// Hides it from callers without `scope`, and refuses their calls.
    pub fn scope(mut self, scope: impl Into<String>) -> Self {
        self.scopes.push(scope.into());
        self
    }

    /// Refuses callers without this claim, before anything is asked or run.
    pub fn claim(mut self, claim: impl Into<String>) -> Self {
        self.claims.push(claim.into());
        self
    }

    /// Replaces the server's limit on the time of a call.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    /// Names the service or database that it depends on. The items of one source share a part of
    /// the calls in flight, so that one source that hangs does not stop the others.
    pub fn source(mut self, source: impl Into<String>) -> Self {
        self.source = Some(source.into());
        self
    }

    /// How many calls its source can take at once, such as the size of a pool. Callers share these.
    pub fn source_limit(mut self, calls: usize) -> Self {
        self.source_limit = Some(calls);
        self
    }

    /// Sets the `_meta` that it is listed with, an object for the host's own use.
    pub fn meta(mut self, meta: Value) -> Self {
        self.meta = Some(meta);
        self
    }

    /// Replaces the server's choice of what the model learns of its errors.
    pub fn errors(mut self, errors: Errors) -> Self {
        self.errors = Some(errors);
        self
    }

    /// For an option whose constant may be a list.
    #[doc(hidden)]
    pub fn each(self, values: Vec<String>, add: fn(Self, String) -> Self) -> Self {
        values.into_iter().fold(self, add)
    }

    /// Adds a parameter.
    pub fn parameter(mut self, parameter: Parameter) -> Self {
        self.parameters.push(parameter);
        self
    }

    /// The name that clients know it by.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Checks the common part. `verbatim` replaces the schema that the parameters would make.
    fn compile_common(
        self,
        verbatim: Option<Value>,
    ) -> Result<(Entry<(), Returns>, Details), Invalid> {
        self.scopes.iter().try_for_each(|scope| name::check_scope(scope))?;
        if let Some(icon) = self.icons.iter().find(|icon| !is_uri(icon)) {
            return Err(Invalid::new(
                format!("the icon `{icon}` is not a URI"),
                "use an `https:` or `data:` one",
            ));
        }
        if self.meta.as_ref().is_some_and(|meta| !meta.is_object()) {
            return Err(Invalid::new("`meta` is no object", "write it as `json!({ … })`"));
        }
        let icons: Vec<_> = self.icons.iter().map(|icon| json!({ "src": icon })).collect();
        let entry = Entry {
            listing: json!({
                "name": self.name,
                "title": self.title,
                "description": self.description,
                "icons": (!icons.is_empty()).then_some(icons),
                "_meta": self.meta,
            }),
            errors: self.errors.unwrap_or_default(),
            is_disabled: Arc::default(),
            scopes: self.scopes,
            claims: self.claims,
            timeout: self.timeout,
            source: Upstream {
                key: Key::of(self.source.as_ref().ok_or(&self.name)),
                limit: self.source_limit,
            },
            signature: Signature::compile(self.parameters, verbatim)?,
            handler: self.handler,
            details: (),
        };
        Ok((entry, self.details))
    }
}

/// A definition, checked and ready to serve.
pub(crate) struct Entry<Details, Returns> {
    /// As the newest revision lists it; a null member is left out.
    pub listing: Value,
    pub errors: Errors,
    /// Shared with the server's [`Switches`](crate::switches::Switches).
    pub is_disabled: Arc<AtomicBool>,
    pub scopes: Vec<String>,
    pub claims: Vec<String>,
    pub timeout: Option<Duration>,
    /// An item that names no source counts as its own.
    pub source: Upstream,
    pub signature: Signature,
    pub handler: Handler<Returns>,
    pub details: Details,
}

impl<Returns> Entry<(), Returns> {
    fn with<Details>(self, details: Details) -> Entry<Details, Returns> {
        Entry {
            listing: self.listing,
            errors: self.errors,
            is_disabled: self.is_disabled,
            scopes: self.scopes,
            claims: self.claims,
            timeout: self.timeout,
            source: self.source,
            signature: self.signature,
            handler: self.handler,
            details,
        }
    }
}

impl<Details, Returns> Entry<Details, Returns> {
    pub fn is_enabled(&self) -> bool {
        !self.is_disabled.load(Relaxed)
    }

    pub fn is_shown_to(&self, caller: &Caller) -> bool {
        self.is_enabled() && caller.has_scopes(&self.scopes)
    }

    /// Whether it cannot be served without knowing who calls.
    pub fn needs_caller(&self) -> bool {
        !self.scopes.is_empty() || !self.claims.is_empty() || self.signature.has_claims()
    }
}
