//! `tests:`

use catalogen_formats::yaml::{Content, Node};
use catalogen_rules::{UriTemplate, name};
use serde_json::{Map, Value};

use super::{Checker, Location};
use crate::model::{Action, Expectation, Item, Reply, Role, Test, Verb};
use crate::syntax;

impl Checker<'_> {
    pub(super) fn tests(&mut self, items: &[Item]) -> Vec<Test> {
        self.root
            .get("tests")
            .items()
            .filter_map(|at| self.entry(at).and_then(|written| self.test(at, written, items)))
            .collect()
    }

    fn test(&mut self, at: Location<'_>, written: syntax::Test, items: &[Item]) -> Option<Test> {
        let verb = self.exactly_one(
            at,
            "this test",
            &[
                ("call", written.call.is_some()),
                ("read", written.read.is_some()),
                ("prompt", written.prompt.is_some()),
            ],
        )?;
        let target =
            written.call.as_ref().or(written.read.as_ref()).or(written.prompt.as_ref())?.clone();
        let section = if verb == "call" { "tools" } else { "prompts" };
        let item = items
            .iter()
            .find(|item| verb != "read" && item.role.section() == section && item.name == target);
        let known: Vec<_> = if item.is_none() {
            self.section(section).into_iter().map(|(name, _)| name).collect()
        } else {
            vec![&target]
        };
        if verb != "read" && !known.contains(&target.as_str()) {
            self.error(
                at.get(verb),
                format!("`{target}` is not among the {section}"),
                name::suggest(&target, known),
            );
        }
        if verb == "read" || item.is_some_and(|item| !matches!(item.action, Action::Search { .. }))
        {
            self.misplaced(at, &["finds", "questions"], "needs a tool with `search`");
        }
        let argument = |(name, value): (&str, Location<'_>)| {
            (
                name.to_owned(),
                self.typed(
                    value.node,
                    item.and_then(|item| item.param(name)).map(|param| &param.ty),
                ),
            )
        };
        let arguments: Map<_, _> = at.get("with").entries().map(argument).collect();

        let mut expectations = Vec::new();
        if let Some(finds) = written.finds {
            let ids = if finds.0 == ["nothing"] { Vec::new() } else { finds.0 };
            expectations.push(Expectation::Finds { ids, top: written.top.unwrap_or(3) });
        }
        if let Some(file) =
            written.questions.and_then(|file| self.existing(at.get("questions"), &file))
        {
            expectations.push(Expectation::Questions {
                file,
                top: written.top.unwrap_or(10),
                min_mrr: written.min_mrr.unwrap_or(0.0),
            });
        }
        let returns = item.and_then(|item| item.returns.as_ref()).map(|returns| &returns.ty);
        expectations.extend(
            written.expect.map(|_| Expectation::Has(self.typed(at.get("expect").node, returns))),
        );
        expectations.extend(written.contains.map(Expectation::Contains));
        expectations.extend(written.error.map(Expectation::Fails));

        let reply = |(index, reply): (usize, syntax::Reply)| {
            let body = at.get("replies").item(index).get("body");
            Reply {
                request: reply.request,
                status: reply.status.unwrap_or(200),
                body: if body.exists { exact_json(body.node) } else { String::new() },
            }
        };
        let shown =
            arguments.iter().map(|(name, value)| format!(" {name}={value}")).collect::<String>();
        // As text, so that an id such as `007` keeps its digits.
        let claims =
            at.get("caller").entries().filter(|(name, _)| written.caller.contains_key(*name));
        Some(Test {
            name: written.name.unwrap_or_else(|| format!("{target}{shown}")),
            place: self.place(at),
            verb: match verb {
                "call" => Verb::Call,
                "read" => Verb::Read,
                _ => Verb::Prompt,
            },
            needs_rust: item
                .or_else(|| resource_at(&target, items))
                .is_some_and(|item| matches!(item.action, Action::Rust)),
            target,
            arguments: arguments.into(),
            claims: claims
                .map(|(name, value)| (name.to_owned(), value.node.to_strings()))
                .collect(),
            confirms: written.confirm.unwrap_or(true),
            replies: written.replies.into_iter().enumerate().map(reply).collect(),
            expectations,
        })
    }
}

fn resource_at<'a>(uri: &str, items: &'a [Item]) -> Option<&'a Item> {
    let matching = items.iter().filter_map(|item| {
        let Role::Resource { uri: template, .. } = &item.role else { return None };
        let template = UriTemplate::parse(template).ok()?;
        template.capture(uri).map(|_| (template.specificity(), item))
    });
    matching.max_by_key(|(specificity, _)| *specificity).map(|(_, item)| item)
}

/// Numbers keep their spelling, so that a canned `19.90` is not sent as `19.9`.
fn exact_json(node: &Node) -> String {
    let member =
        |(key, value): &(Node, Node)| format!("{}:{}", key.to_strings(), exact_json(value));
    match &node.content {
        Content::Plain(text)
            if matches!(serde_json::from_str(text), Ok(Value::Number(_) | Value::Bool(_))) =>
        {
            text.clone()
        }
        Content::List(items) => {
            format!("[{}]", items.iter().map(exact_json).collect::<Vec<_>>().join(","))
        }
        Content::Map(entries) => {
            format!("{{{}}}", entries.iter().map(member).collect::<Vec<_>>().join(","))
        }
        _ => node.to_strings().to_string(),
    }
}
