//! `steps:` on a tool.

mod fit;
mod inputs;
mod result;

use std::collections::HashSet;

use catalogen_backends::{CURSOR, Envelope};
use catalogen_rules::{name, sentence};
use indexmap::{IndexMap, IndexSet};

use super::draft::Draft;
use super::{Checker, Location};
use crate::model::{Action, Input, Item, Kind, Role, Step, Steps};
use crate::syntax;

/// Far beyond a tool that anyone could follow, and within what one `try_join!` takes.
const MAX_STEPS: usize = 32;

/// The steps so far, each with its tool unless that has a mistake.
type Earlier<'a> = IndexMap<&'a str, Option<&'a Item>>;

impl Checker<'_> {
    pub(super) fn steps(
        &mut self,
        draft: &mut Draft<'_>,
        written: &IndexMap<String, syntax::Step>,
        confirm: &Option<String>,
        tools: &[Item],
    ) -> Option<Action> {
        let at = draft.at.get("steps");
        if !(1..=MAX_STEPS).contains(&written.len()) {
            let remedy = "write each as `name: { call: a_tool, with: { … } }`";
            self.absent(at.key(), format!("a tool has 1 to {MAX_STEPS} steps"), remedy);
            return None;
        }
        let mut earlier = Earlier::new();
        let mut steps = Vec::new();
        let mut quoted = Vec::new();
        for (index, (name, step)) in written.iter().enumerate() {
            let at = at.get(name);
            let is_last = index + 1 == written.len();
            self.step_name(draft, at, name);
            let tool = self.callee(at.get("call"), &step.call, tools);
            match tool {
                Some(tool) => {
                    self.rights_of_step(draft, at, tool, is_last, confirm.is_some());
                    let arguments = self.step_arguments(draft, at, step, tool, &earlier);
                    steps.push(Step { name: name.clone(), tool: tool.name.clone(), arguments });
                }
                // Which parameters it uses cannot be known.
                None => draft.used.clone_from(&draft.declared),
            }
            if is_last && let Some(sentence) = confirm {
                quoted = self.quoted(draft, sentence, &earlier);
            }
            earlier.insert(name, tool);
        }
        let called: Vec<_> = earlier.values().copied().collect::<Option<_>>()?;
        let last = called.last()?;
        if *draft.read_only.get_or_insert(!last.writes()) && last.writes() {
            let problem = format!("`{}` writes", last.name);
            self.error(draft.at.get("read_only"), problem, "remove `read_only: true`");
        }
        let (assembly, shown) = self.result_of_steps(draft, &earlier);
        let sources =
            IndexSet::<_>::from_iter(called.iter().flat_map(|tool| tool.action.sources()));
        Some(Action::Steps(Box::new(Steps {
            stages: stages(steps, last.writes() || confirm.is_some()),
            confirm: confirm.clone(),
            quoted,
            assembly,
            shown,
            sources: sources.into_iter().map(String::from).collect(),
            written_sources: last.written_sources().into_iter().map(String::from).collect(),
        })))
    }

    fn step_name(&mut self, draft: &Draft<'_>, at: Location<'_>, name: &str) {
        if !name::is_parameter(name) || name.contains('.') {
            self.error(at.key(), "this cannot name a step", "use letters, digits, `_` and `-`");
        } else if draft.declared.iter().any(|param| param == name) {
            self.error(at.key(), format!("a parameter is named `{name}` too"), "rename one");
        }
    }

    fn callee<'t>(&mut self, at: Location<'_>, name: &str, tools: &'t [Item]) -> Option<&'t Item> {
        let known = self.section("tools");
        let Some((_, entry)) = known.iter().find(|(own, _)| *own == name) else {
            let advice = name::suggest(name, known.iter().map(|(own, _)| *own));
            self.error(at, format!("unknown tool `{name}`"), advice);
            return None;
        };
        let (problem, remedy) = if entry.get("steps").exists {
            ("has steps of its own", "write those steps here")
        } else if entry.get("rust").flag() == Some(true) {
            (
                "is written in Rust",
                "write this tool in Rust too, and call internal tools from there",
            )
        } else if entry.get("returns").node.text() == Some("file") {
            ("gives a file", "let the model call it directly")
        } else {
            return tools.iter().find(|tool| tool.name == name);
        };
        self.error(at, format!("`{name}` {problem}, so no step can call it"), remedy);
        None
    }

    /// Calling a tool as a step must get round none of its guards.
    fn rights_of_step(
        &mut self,
        draft: &mut Draft<'_>,
        at: Location<'_>,
        tool: &Item,
        is_last: bool,
        asks: bool,
    ) {
        let name = &tool.name;
        if (tool.writes() || tool.confirmation().is_some()) && !is_last {
            let verb = if tool.writes() { "writes" } else { "asks first" };
            self.error(
                at.get("call"),
                format!("`{name}` {verb}, so its step must be the last"),
                "move it to the end; a tool that writes twice is written in Rust",
            );
        } else if tool.confirmation().is_some() && !asks {
            let problem = format!("`{name}` asks the user first, and this tool does not");
            self.absent(at.get("call"), problem, "give this tool a `confirm`");
        }
        draft.scopes.extend_from_slice(&tool.scopes);
        draft.claims.extend(tool.params.iter().filter_map(|param| param.from.clone()));
    }

    fn step_arguments(
        &mut self,
        draft: &mut Draft<'_>,
        at: Location<'_>,
        step: &syntax::Step,
        tool: &Item,
        earlier: &Earlier<'_>,
    ) -> Vec<(String, Input)> {
        let is_paged = tool.returns.as_ref().is_some_and(|own| own.envelope == Envelope::Paged);
        for name in step.with.keys() {
            let at = at.get("with").get(name).key();
            if tool.param(name).is_some_and(|param| param.from.is_some()) {
                self.error(at, format!("`{name}` comes from the caller"), "remove it here");
            } else if is_paged && name == CURSOR {
                self.error(at, "a step reads only the first page", "remove this");
            }
        }
        let params =
            Vec::from_iter(tool.params.iter().filter(|param| param.from.is_none()).cloned());
        let given = if at.get("with").exists { at.get("with") } else { at.get("call").get("with") };
        let skipped = |name: &str| tool.param(name).is_some();
        let owner = format!("`{}`", tool.name);
        let mut arguments = self.members(draft, given, &params, &owner, earlier, &skipped);
        for (name, input) in &mut arguments {
            if let (Input::Reference(reference), Action::Rest(request)) = (input, &tool.action) {
                let mut in_query = request.query.iter().flat_map(|(_, value)| value.placeholders());
                reference.needs_items = in_query.any(|own| own == name)
                    && earlier.contains_key(reference.root.as_str())
                    && matches!(reference.ty.plain(&self.types).kind, Kind::List(_));
            }
        }
        arguments
    }

    /// The steps and parameters that `sentence` quotes.
    fn quoted(
        &mut self,
        draft: &mut Draft<'_>,
        sentence: &str,
        earlier: &Earlier<'_>,
    ) -> Vec<String> {
        let at = draft.at.get("confirm");
        let placeholders = sentence::placeholders(sentence).unwrap_or_default();
        let found = placeholders.iter().filter_map(|text| self.reference(draft, at, text, earlier));
        IndexSet::<_>::from_iter(found.map(|reference| reference.root)).into_iter().collect()
    }
}

/// Each step as early as its references allow, or the last after all the others.
fn stages(steps: Vec<Step>, is_last_apart: bool) -> Vec<Vec<Step>> {
    let mut stages = Vec::<Vec<Step>>::new();
    let count = steps.len();
    for (index, step) in steps.into_iter().enumerate() {
        let is_needed = |stage: &Vec<Step>| {
            stage.iter().any(|earlier| step.roots().contains(&earlier.name.as_str()))
        };
        let stage = match stages.iter().rposition(is_needed) {
            _ if is_last_apart && index + 1 == count => stages.len(),
            Some(needed) => needed + 1,
            None => 0,
        };
        stages.resize(stages.len().max(stage + 1), Vec::new());
        stages[stage].push(step);
    }
    stages
}

/// Notes on each tool whether a step calls it.
pub(super) fn mark_steps(tools: &mut [Item]) {
    let mut called = HashSet::new();
    for tool in &*tools {
        if let Action::Steps(steps) = &tool.action {
            called.extend(steps.all().map(|step| step.tool.clone()));
        }
    }
    for tool in tools {
        if let Role::Tool(options) = &mut tool.role {
            options.is_step = called.contains(&tool.name);
        }
    }
}
