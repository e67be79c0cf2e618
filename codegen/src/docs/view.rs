//! What the templates get: a manifest with its schemas laid out as rows.

use catalogen_contract::{input_schema, tokens};
use catalogen_formats::json::{is_required, items, members, resolved, text};
use catalogen_rules::{Constraint, Literal};
use serde_json::{Value, json};

use super::example::example;

const MAX_DEPTH: usize = 6;
const MAX_ROWS: usize = 300;

pub(crate) fn view(manifest: &Value) -> Value {
    let info = &manifest["serverInfo"];
    let tools = items(&manifest["tools"]);
    let resources =
        items(&manifest["resources"]).iter().chain(items(&manifest["resourceTemplates"]));
    json!({
        "name": text(&info["name"]),
        "title": info["title"].as_str().unwrap_or(text(&info["name"])),
        "version": text(&info["version"]),
        "instructions": text(&manifest["instructions"]),
        "tokens": tools.iter().map(tokens).sum::<usize>(),
        "tools": tools.iter().map(tool).collect::<Value>(),
        "resources": resources.map(|resource| item(resource, "resource")).collect::<Value>(),
        "prompts": items(&manifest["prompts"]).iter().map(|prompt| item(prompt, "prompt")).collect::<Value>(),
    })
}

fn item(listed: &Value, kind: &str) -> Value {
    json!({
        "anchor": format!("{kind}-{}", text(&listed["name"]).replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-")),
        "name": text(&listed["name"]),
        "title": text(&listed["title"]),
        "description": text(&listed["description"]),
        "uri": listed["uri"].as_str().unwrap_or(text(&listed["uriTemplate"])),
        "mime_type": text(&listed["mimeType"]),
        "scopes": items(&listed["scopes"]),
        "claims": items(&listed["claims"]),
        "parameters": rows(&input_schema(listed)),
    })
}

fn tool(listed: &Value) -> Value {
    let mut view = item(listed, "tool");
    let hints = &listed["annotations"];
    let input = &listed["inputSchema"];
    view["effect"] = match (hints["readOnlyHint"].as_bool(), hints["destructiveHint"].as_bool()) {
        (Some(true), _) => "reads",
        (_, Some(true)) => "destroys",
        (None, None) => "may write",
        _ => "writes",
    }
    .into();
    view["confirm"] = text(&listed["confirm"]).into();
    view["steps"] = items(&listed["steps"]).into();
    view["result"] = rows(&listed["outputSchema"]).into();
    view["example"] = format!(
        "{:#}",
        json!({ "name": listed["name"], "arguments": example(input, input, "", 0) })
    )
    .into();
    view["tokens"] = tokens(listed).into();
    view
}

fn rows(root: &Value) -> Vec<Value> {
    let mut table = Table { root, rows: Vec::new(), open: Vec::new() };
    table.fields(root, "", 0);
    table.rows
}

struct Table<'a> {
    root: &'a Value,
    rows: Vec<Value>,
    /// The objects being laid out, so that a recursive type ends.
    open: Vec<&'a Value>,
}

impl<'a> Table<'a> {
    /// The forms that a value can take, apart from null.
    fn forms(&self, schema: &'a Value) -> Vec<&'a Value> {
        let schema = resolved(schema, self.root);
        let listed = ["anyOf", "oneOf", "allOf"]
            .into_iter()
            .flat_map(|keyword| items(&schema[keyword]))
            .map(|form| resolved(form, self.root));
        let forms: Vec<_> = listed.filter(|form| form["type"] != "null").collect();
        if forms.is_empty() || schema.get("properties").is_some() { vec![schema] } else { forms }
    }

    fn fields(&mut self, schema: &'a Value, path: &str, depth: usize) {
        let forms = self.forms(schema);
        for &form in &forms {
            if depth > MAX_DEPTH || self.open.iter().any(|open| std::ptr::eq(*open, form)) {
                continue;
            }
            self.open.push(form);
            for (name, member) in members(&form["properties"]) {
                let path = if path.is_empty() { name.clone() } else { format!("{path}.{name}") };
                if self.rows.len() < MAX_ROWS {
                    // Of several forms, a field is required only if all have it.
                    let is_required = forms
                        .iter()
                        .all(|form| form.get("properties").is_none() || is_required(form, name));
                    self.rows.push(self.row(&path, member, is_required));
                    self.fields(member, &path, depth + 1);
                }
            }
            for (keyword, suffix) in [("items", "[]"), ("additionalProperties", ".*")]
                .into_iter()
                .filter(|(keyword, _)| form[keyword].is_object())
            {
                self.fields(&form[keyword], &format!("{path}{suffix}"), depth);
            }
            self.open.pop();
        }
    }

    fn row(&self, path: &str, schema: &'a Value, is_required: bool) -> Value {
        let forms = self.forms(schema);
        let of_items = forms
            .iter()
            .flat_map(|form| rules(resolved(&form["items"], self.root)))
            .map(|rule| format!("each {rule}"));
        json!({
            "name": path,
            "type": self.type_name(schema, 0),
            "required": is_required,
            "rules": forms.iter().flat_map(|form| rules(form)).chain(of_items).collect::<Vec<_>>(),
            "default": schema.get("default").map(Value::to_string).unwrap_or_default(),
            "description": schema["description"].as_str().unwrap_or(text(&forms[0]["description"])),
        })
    }

    fn type_name(&self, schema: &'a Value, depth: usize) -> String {
        let name = |form: &'a Value| match &form["type"] {
            Value::String(kind) if kind == "array" && depth < MAX_DEPTH => {
                format!("list of {}", self.type_name(&form["items"], depth + 1))
            }
            Value::String(kind) => {
                form["format"].as_str().filter(|_| kind == "string").unwrap_or(kind).to_owned()
            }
            Value::Array(kinds) => kinds.iter().map(text).collect::<Vec<_>>().join(" or "),
            _ => "any".to_owned(),
        };
        let null = items(&schema["anyOf"]).iter().filter(|form| form["type"] == "null");
        indexmap::IndexSet::<_>::from_iter(self.forms(schema).into_iter().chain(null).map(name))
            .into_iter()
            .collect::<Vec<_>>()
            .join(" or ")
    }
}

/// Such as "at most 5" and "one of "a", "b"".
fn rules(schema: &Value) -> Vec<String> {
    let rule = |(keyword, value): (&String, &Value)| match keyword.as_str() {
        "enum" => Some(format!(
            "one of {}",
            items(value).iter().map(Value::to_string).collect::<Vec<_>>().join(", ")
        )),
        // The bounds of a 32-bit integer.
        "minimum" | "maximum" if *value == i32::MIN || *value == i32::MAX || *value == u32::MAX => {
            None
        }
        "const" => Some(format!("always {value}")),
        "pattern" => Some(format!("matching {}", text(value))),
        _ => {
            let demand =
                Constraint::parse(keyword, Literal::of(value).filter(|_| value.is_number()))?
                    .ok()?
                    .to_string();
            Some(demand.split_once(' ')?.1.to_owned())
        }
    };
    members(schema).filter_map(rule).collect()
}
