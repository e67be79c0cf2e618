//! All the items, and `tools:` and `prompts:` in particular.

use std::collections::HashMap;

use catalogen::Task;
use catalogen_backends::keys::Switch;
use catalogen_backends::template::Template;
use catalogen_rules::{Invalid, sentence};

use super::steps::mark_steps;
use super::types::tidy;
use super::{Checker, Location};
use crate::model::{Action, Item, Role, ToolOptions};
use crate::syntax;

/// Keys that concern a call from a client, and so mean nothing on an internal tool.
const KEYS_FOR_CLIENTS: [&str; 6] = ["title", "icons", "timeout", "confirm", "task", "app"];

impl<'a> Checker<'a> {
    pub(super) fn items(&mut self) -> Vec<Item> {
        let mut uris = HashMap::new();
        let mut resources = Vec::new();
        for (name, at) in self.section("resources") {
            resources.extend(self.entry(at).and_then(|written| self.resource(name, at, &written)));
            if let Some(first) = at.get("uri").node.text().and_then(|uri| uris.insert(uri, name)) {
                self.error(
                    at.get("uri"),
                    format!("the resource `{first}` has this URI too"),
                    "give each its own",
                );
            }
        }
        let mut items = self.tools(&resources);
        items.extend(resources);
        for (name, at) in self.section("prompts") {
            items.extend(self.entry(at).and_then(|written| self.prompt(name, at, &written)));
        }
        items
    }

    fn tools(&mut self, resources: &[Item]) -> Vec<Item> {
        let entries = self.section("tools");
        let mut tools = Vec::new();
        // A step may call a tool that is written further down.
        let (of_steps, others): (Vec<_>, Vec<_>) =
            entries.iter().partition(|(_, at)| at.get("steps").exists);
        for (name, at) in others.into_iter().chain(of_steps) {
            let Some(written) = self.entry(at) else { continue };
            let tool = self.tool(name, at, &written, resources, &tools);
            tools.extend(tool);
        }
        let order: HashMap<_, _> =
            entries.iter().zip(0..).map(|((name, _), n)| (*name, n)).collect();
        tools.sort_by_key(|tool| order[tool.name.as_str()]);
        mark_steps(&mut tools);
        tools
    }

    fn tool(
        &mut self,
        name: &'a str,
        at: Location<'a>,
        written: &syntax::Tool,
        resources: &[Item],
        tools: &[Item],
    ) -> Option<Item> {
        let common = written.common();
        let syntax::Tool { search, get, http, graphql, sql, steps, rust, .. } = written;
        let mut draft = self.draft(name, at, &common);
        if written.internal {
            self.misplaced(
                at,
                &KEYS_FOR_CLIENTS,
                "does not go with `internal`, since no client calls this tool",
            );
            self.misplaced(
                at,
                &["steps"],
                "does not go with `internal`, since no step can call them",
            );
            if *rust {
                self.error(
                    at.get("rust").key(),
                    "an internal tool is for Rust to call",
                    "write a plain function in `custom.rs`, and remove the tool",
                );
            }
        } else if tidy(common.description).is_none() {
            self.absent(
                at.key(),
                format!("`{name}` has no description"),
                "add one that tells the model when to use it",
            );
        }
        let keys = [
            ("search", search.is_some()),
            ("get", get.is_some()),
            ("http", http.is_some()),
            ("graphql", graphql.is_some()),
            ("sql", sql.is_some()),
            ("steps", steps.is_some()),
            ("rust", *rust),
        ];
        let key = self.exactly_one(at, "this tool", &keys);
        draft.read_only = written.read_only;
        let action = match (key, search.as_ref().or(get.as_ref())) {
            (Some(key), Some(lookup)) => self.lookup(&mut draft, key, lookup, written, resources),
            (None, Some(_)) => None,
            (_, None) => {
                self.parameters(&mut draft, &common);
                self.returns(
                    &mut draft,
                    &written.returns,
                    (written.max_rows, written.max_bytes),
                    !rust,
                );
                key.and_then(|_| match steps {
                    Some(steps) => self.steps(&mut draft, steps, &written.confirm, tools),
                    None => self.live(&mut draft, http, graphql, sql, written.idempotent),
                })
            }
        };
        if let Some(confirm) = &written.confirm {
            if confirm.to_lowercase().parse::<bool>().is_ok() {
                self.error(
                    at.get("confirm"),
                    "`confirm` is the question for the user",
                    "write one such as \"Cancel {{ id }}?\", or remove it",
                );
            }
            let placeholders = self.rule(at.get("confirm"), sentence::placeholders(confirm));
            for placeholder in placeholders.filter(|_| steps.is_none()).unwrap_or_default() {
                self.mention(&mut draft, at.get("confirm"), &placeholder, &placeholder);
            }
        }
        let is_read_only = draft.read_only == Some(true);
        if is_read_only && written.destructive == Some(true) {
            self.error(
                at.get("destructive").key(),
                "a tool that only reads cannot be destructive",
                "remove this, or add `read_only: false`",
            );
        }
        let task = match &written.task {
            None | Some(Switch::Flag(false)) => None,
            Some(Switch::Flag(true)) => Some(Task::Optional),
            Some(Switch::Word(word)) => self.rule(
                at.get("task"),
                (word == "required").then_some(Task::Required).ok_or_else(|| {
                    Invalid::new("unknown kind of task", "write `true` or `required`")
                }),
            ),
        };
        let is_app = |app: &str| {
            app.starts_with("ui://")
                && self
                    .section("resources")
                    .iter()
                    .any(|(_, resource)| resource.get("uri").node.text() == Some(app))
        };
        if written.app.as_ref().is_some_and(|app| !is_app(app)) {
            self.error(
                at.get("app"),
                "no `ui://` resource has this URI",
                "add one under `resources`",
            );
        }
        let options = ToolOptions {
            is_internal: written.internal,
            is_step: false,
            is_read_only,
            destructive: written.destructive,
            idempotent: written.idempotent,
            open_world: written.open_world,
            confirm: written.confirm.clone().filter(|_| steps.is_none()),
            task,
            app: written.app.clone(),
        };
        self.finish(draft, &common, Role::Tool(options), action)
    }

    fn prompt(
        &mut self,
        name: &'a str,
        at: Location<'a>,
        written: &syntax::Prompt,
    ) -> Option<Item> {
        let common = written.common();
        let mut draft = self.draft(name, at, &common);
        self.parameters(&mut draft, &common);
        self.exactly_one(at, "this prompt", &[("template", written.template.is_some())]);
        let action = written.template.as_ref().and_then(|source| {
            let variables = Template::new(source.clone(), &[])
                .variables()
                .map_err(|error| Invalid::new(error.to_string(), "write a value as `{{ name }}`"));
            for variable in self.rule(at.get("template"), variables)? {
                self.mention(&mut draft, at.get("template"), &variable, &variable);
            }
            Some(Action::Template(source.clone()))
        });
        self.finish(draft, &common, Role::Prompt, action)
    }
}
