use std::time::Duration;

use catalogen_rules::{Invalid, UriTemplate};

use super::{Definition, Entry, Handler, ResourcePage};
use crate::Contents;
use crate::wire::APP_MIME_TYPE;

/// A resource or a template for many, for the builder. [`mcp_resource`](crate::mcp_resource) makes one from a function.
pub type Resource = Definition<ResourceDetails, Vec<Contents>>;

pub(crate) type ResourceEntry = Entry<(ResourceDetails, UriTemplate), Vec<Contents>>;

pub struct ResourceDetails {
    pub(crate) uri: String,
    pub(crate) mime_type: Option<String>,
    pub(crate) cache_time: Duration,
    pub(crate) is_private: bool,
    pub(crate) lister: Option<Handler<ResourcePage>>,
}

impl Resource {
    /// The resource at `uri`. Each `{variable}` in that needs a parameter of its name.
    pub fn new(
        name: impl Into<String>,
        uri: impl Into<String>,
        handler: Handler<Vec<Contents>>,
    ) -> Self {
        let uri: String = uri.into();
        let mime_type = uri.starts_with("ui://").then(|| APP_MIME_TYPE.to_owned());
        Self::with_details(
            name.into(),
            handler,
            ResourceDetails {
                uri,
                mime_type,
                cache_time: Duration::ZERO,
                is_private: false,
                lister: None,
            },
        )
    }

    /// Sets the MIME type.
    pub fn mime_type(mut self, mime_type: impl Into<String>) -> Self {
        self.details.mime_type = Some(mime_type.into());
        self
    }

    /// Lets clients keep the contents for this long. By default they are stale at once.
    pub fn cache(mut self, time: Duration) -> Self {
        self.details.cache_time = time;
        self
    }

    /// Keeps the contents out of shared caches, as happens anyway when the caller is known or read.
    pub fn private(mut self, value: bool) -> Self {
        self.details.is_private = value;
        self
    }

    /// Lists the resources of this template at run time. The handler's one argument, `cursor`, is
    /// absent at first, and then its own `next_cursor` as the client sends that back.
    pub fn list(mut self, lister: Handler<ResourcePage>) -> Self {
        self.details.lister = Some(lister);
        self
    }

    pub(crate) fn compile(self) -> Result<ResourceEntry, Invalid> {
        let (mut entry, details) = self.compile_common(None)?;
        let template = UriTemplate::parse(&details.uri)?;
        if let Some(variable) = template
            .variables()
            .find(|variable| entry.signature.parameters().all(|(name, ..)| name != *variable))
        {
            return Err(Invalid::new(
                format!("`{{{variable}}}` has no parameter"),
                "add one of that name",
            ));
        }
        for (name, _, is_required) in entry.signature.parameters() {
            if template.variables().all(|variable| variable != name) {
                return Err(Invalid::new(
                    format!("parameter `{name}` is not in the URI"),
                    format!("add `{{{name}}}` to it"),
                ));
            }
            if is_required && template.is_optional(name) {
                return Err(Invalid::new(
                    format!("a URI may leave out `{name}`"),
                    "make it optional or give it a default",
                ));
            }
        }
        let key = if template.variables().next().is_some() { "uriTemplate" } else { "uri" };
        if details.lister.is_some() && key == "uri" {
            return Err(Invalid::new(
                "a URI with no `{variable}` is listed anyway",
                "remove `list`",
            ));
        }
        entry.listing[key] = details.uri.clone().into();
        entry.listing["mimeType"] = details.mime_type.clone().into();
        Ok(entry.with((details, template)))
    }
}
