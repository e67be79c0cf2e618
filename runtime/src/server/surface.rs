//! All that a server offers at one time. A reload replaces it whole.

use std::cmp::Reverse;
use std::time::Duration;

use catalogen_rules::Invalid;
use futures_util::future::BoxFuture;
use serde_json::{Value, json};

use super::listing::Listing;
use crate::manifest::{PromptEntry, ResourceEntry, ToolEntry};
use crate::registry::Item;
use crate::switches::Switches;
use crate::wire::{self, Revision, shape};
use crate::{Handler, ItemKind, Problem};

pub(crate) struct Surface {
    pub name: String,
    /// JSON, by revision.
    info: [String; Revision::ALL.len()],
    pub instructions: Option<String>,
    pub list_cache_time: Duration,
    pub tools: Listing<ToolEntry>,
    pub prompts: Listing<PromptEntry>,
    /// By URI.
    pub resources: Listing<ResourceEntry>,
    pub templates: Listing<ResourceEntry>,
    /// The most specific first.
    template_order: Vec<(catalogen_rules::UriTemplate, String)>,
    /// The items that cannot be served without knowing the caller, each with its scopes.
    pub restricted: Vec<(String, Vec<String>)>,
    pub on_roots_changed: Option<Handler<()>>,
    pub probes: Vec<(String, Probe)>,
}

/// Says whether a service or a database that the server depends on answers.
pub(crate) type Probe = Box<dyn Fn() -> BoxFuture<'static, bool> + Send + Sync>;

/// A resource, with the values of its template's variables.
pub(super) type Located<'a> = (&'a ResourceEntry, Vec<(&'a str, String)>);

impl Surface {
    pub(super) fn new(
        info: &Value,
        instructions: Option<String>,
        list_cache_time: Duration,
    ) -> Self {
        let mut oldest_first = Revision::ALL;
        oldest_first.reverse();
        Self {
            name: info["name"].as_str().unwrap_or_default().to_owned(),
            info: oldest_first.map(|revision| shape::trimmed(info, revision).to_string()),
            instructions,
            list_cache_time,
            tools: Listing::new("tools"),
            prompts: Listing::new("prompts"),
            resources: Listing::new("resources"),
            templates: Listing::new("resourceTemplates"),
            template_order: Vec::new(),
            restricted: Vec::new(),
            on_roots_changed: None,
            probes: Vec::new(),
        }
    }

    pub(super) fn connect(&self, switches: &Switches) {
        switches.connect(self.tools.iter().map(|(name, tool)| (name, &tool.is_disabled)));
    }

    pub fn has_nonblocking_handlers(&self) -> bool {
        let tools = self.tools.iter().map(|(_, tool)| &tool.handler.code);
        let resources = self.resources.iter().chain(self.templates.iter());
        let prompts = self.prompts.iter().map(|(_, prompt)| &prompt.handler.code);
        let mut all =
            tools.chain(resources.map(|(_, resource)| &resource.handler.code)).chain(prompts);
        all.any(|code| code.is_nonblocking)
    }

    /// The scopes of the items that only read.
    #[cfg(feature = "http")]
    pub fn scopes_for_reading(&self) -> std::collections::BTreeSet<&str> {
        let tools = self.tools.iter().map(|(_, tool)| tool);
        let readers = tools.filter(|tool| tool.listing["annotations"]["readOnlyHint"] == true);
        let others = self
            .resources
            .restricted()
            .chain(self.templates.restricted())
            .chain(self.prompts.restricted());
        let scopes = readers.map(|tool| &tool.scopes).chain(others.map(|(_, scopes)| scopes));
        scopes.flatten().map(String::as_str).collect()
    }

    pub(super) fn add(&mut self, item: Item) -> Result<(), Problem> {
        let identity = item.identity();
        let added = match item {
            Item::Tool(tool) => {
                let name = tool.name().to_owned();
                tool.compile().and_then(|entry| self.tools.insert(name, entry))
            }
            Item::Prompt(prompt) => {
                let name = prompt.name().to_owned();
                prompt.compile().and_then(|entry| self.prompts.insert(name, entry))
            }
            Item::Resource(resource) => resource.compile().and_then(|entry| {
                let (details, template) = &entry.details;
                if template.variables().next().is_none() {
                    return self.resources.insert(details.uri.clone(), entry);
                }
                self.template_order.push((template.clone(), details.uri.clone()));
                self.templates.insert(details.uri.clone(), entry)
            }),
        };
        added.map_err(|invalid| Problem { item: Some(identity), invalid })
    }

    /// The checks that concern more than one item.
    pub(super) fn finish(&mut self) -> Result<(), Problem> {
        self.template_order
            .sort_unstable_by_key(|(template, uri)| (Reverse(template.specificity()), uri.clone()));
        let resources = self.resources.restricted().chain(self.templates.restricted());
        let restricted = self.tools.restricted().chain(self.prompts.restricted()).chain(resources);
        self.restricted = restricted.map(|(key, scopes)| (key.clone(), scopes.clone())).collect();
        if self.tools.is_empty() && self.prompts.is_empty() && !self.has_resources() {
            let remedy = "add a tool, a resource or a prompt, \
                or name the crate that has them with `crates = […]`";
            return Err(Invalid::new("there is nothing to serve", remedy).into());
        }
        for (name, tool) in self.tools.iter() {
            if let Some(uri) = tool.details.app.as_ref().filter(|uri| self.locate(uri).is_none()) {
                let invalid =
                    Invalid::new(format!("no resource serves its app `{uri}`"), "add one");
                return Err(Problem { item: Some((ItemKind::Tool, name.clone())), invalid });
            }
        }
        Ok(())
    }

    /// The server's name and version, as JSON.
    pub fn info(&self, revision: Revision) -> &str {
        &self.info[revision as usize]
    }

    pub(super) fn has_resources(&self) -> bool {
        !self.resources.is_empty() || !self.templates.is_empty()
    }

    pub(super) fn has_completions(&self) -> bool {
        !self.prompts.is_empty() || !self.templates.is_empty()
    }

    pub(super) fn has_tasks(&self) -> bool {
        self.tools.iter().any(|(_, tool)| tool.details.task.is_some())
    }

    pub(super) fn locate(&self, uri: &str) -> Option<Located<'_>> {
        if let Some(resource) = self.resources.get(uri) {
            return Some((resource, Vec::new()));
        }
        self.template_order.iter().find_map(|(template, key)| {
            let values = template.capture(uri)?;
            Some((self.templates.get(key)?, values))
        })
    }

    pub(super) fn capabilities(&self, revision: Revision) -> Value {
        let mut extensions = serde_json::Map::new();
        if self.has_tasks() {
            extensions.insert(wire::TASKS_EXTENSION.to_owned(), json!({}));
        }
        if self.tools.iter().any(|(_, tool)| tool.details.app.is_some()) {
            extensions.insert(wire::APPS_EXTENSION.to_owned(), json!({}));
        }
        let all = json!({
            "tools": (!self.tools.is_empty()).then(|| json!({ "listChanged": true })),
            "prompts": (!self.prompts.is_empty()).then(|| json!({ "listChanged": true })),
            "resources": self.has_resources().then(|| json!({ "listChanged": true, "subscribe": true })),
            "completions": self.has_completions().then(|| json!({})),
            "logging": {},
            "extensions": (!extensions.is_empty()).then_some(extensions),
        });
        shape::trimmed(&all, revision)
    }

    pub(super) fn manifest(&self) -> Value {
        let revision = Revision::default();
        let manifest = json!({
            "serverInfo": serde_json::from_str::<Value>(self.info(revision)).ok(),
            "instructions": self.instructions,
            "tools": self.tools.items(revision),
            "resources": self.resources.items(revision),
            "resourceTemplates": self.templates.items(revision),
            "prompts": self.prompts.items(revision),
        });
        shape::trimmed(&manifest, revision)
    }
}
