//! What the templates get.

use std::collections::HashSet;

use catalogen_contract::{input_schema, tokens};
use catalogen_formats::json::{items, text};
use serde_json::{Value, json};

use super::example;
use super::records::Records;
use super::rows::Table;

#[derive(Default)]
struct Page {
    anchors: HashSet<String>,
    records: Records,
}

pub(crate) fn view(manifest: &Value) -> Value {
    let info = &manifest["serverInfo"];
    let tools = items(&manifest["tools"]);
    let resources =
        items(&manifest["resources"]).iter().chain(items(&manifest["resourceTemplates"]));
    let mut page = Page::default();
    json!({
        "name": text(&info["name"]),
        "title": info["title"].as_str().unwrap_or(text(&info["name"])),
        "version": text(&info["version"]),
        "instructions": text(&manifest["instructions"]),
        "knows_guards": manifest["hasPolicies"] == true,
        "hosts": items(&manifest["hosts"]),
        "variables": items(&manifest["variables"]),
        "tokens": tools.iter().map(tokens).sum::<usize>(),
        "tools": tools.iter().map(|tool| page.tool(tool)).collect::<Value>(),
        "resources": resources.map(|resource| page.item(resource, "resource")).collect::<Value>(),
        "prompts": items(&manifest["prompts"]).iter().map(|prompt| page.item(prompt, "prompt")).collect::<Value>(),
        "records": page.records.all,
    })
}

impl Page {
    /// A character that cannot be in one is spelt by its number, so names differ in their anchors
    /// too, whatever else is on the page. Only the same name twice needs a mark.
    fn anchor(&mut self, kind: &str, name: &str) -> String {
        let spell = |c: char| match c.is_ascii_alphanumeric() || "_-.".contains(c) {
            true => c.to_string(),
            false => format!("~{:x}~", u32::from(c)),
        };
        let mut anchor = format!("{kind}-{}", String::from_iter(name.chars().map(spell)));
        while !self.anchors.insert(anchor.clone()) {
            anchor.push('~');
        }
        anchor
    }

    fn item(&mut self, listed: &Value, kind: &str) -> Value {
        let input = input_schema(listed);
        let table = Table::of(&input);
        json!({
            "anchor": self.anchor(kind, text(&listed["name"])),
            "kind": kind,
            "name": text(&listed["name"]),
            "title": text(&listed["title"]),
            "description": text(&listed["description"]),
            "uri": listed["uri"].as_str().unwrap_or(text(&listed["uriTemplate"])),
            "mime_type": text(&listed["mimeType"]),
            "scopes": items(&listed["scopes"]),
            "claims": items(&listed["claims"]),
            "parameters": table.rows,
            "is_cut": table.is_cut,
            "fields": self.records.parameters(&input),
        })
    }

    fn tool(&mut self, listed: &Value) -> Value {
        let mut view = self.item(listed, "tool");
        let hints = &listed["annotations"];
        view["effect"] =
            match (hints["readOnlyHint"].as_bool(), hints["destructiveHint"].as_bool()) {
                (Some(true), _) => "reads",
                (_, Some(true)) => "destroys",
                (None, None) => "may write",
                _ => "writes",
            }
            .into();
        view["confirm"] = text(&listed["confirm"]).into();
        view["steps"] = items(&listed["steps"]).into();
        let output = &listed["outputSchema"];
        let table = Table::of(output);
        view["result"] = table.rows.into();
        view["is_cut"] = (table.is_cut || view["is_cut"] == true).into();
        let name = format!("{} result", text(&listed["name"]));
        view["result_records"] = self.records.within(output, output, &name).into();
        let arguments =
            example::arguments(&listed["inputSchema"], items(&listed["exampleArguments"]));
        let call =
            arguments.map(|arguments| json!({ "name": listed["name"], "arguments": arguments }));
        view["example"] = call.map(|call| format!("{call:#}")).unwrap_or_default().into();
        view["tokens"] = tokens(listed).into();
        view
    }
}
