//! What a reader is told of one schema.

use catalogen_formats::json::{is_required, items, members, resolved, text};
use catalogen_rules::{Constraint, Literal};
use serde_json::{Value, json};

/// Lists and unions can hold themselves.
const MAX_DEPTH: usize = 6;

/// The forms that a value can take, apart from null. `root` has the definitions.
pub(super) fn forms<'a>(schema: &'a Value, root: &'a Value) -> Vec<&'a Value> {
    let schema = resolved(schema, root);
    let listed = ["anyOf", "oneOf", "allOf"]
        .into_iter()
        .flat_map(|keyword| items(&schema[keyword]))
        .map(|form| resolved(form, root));
    let forms: Vec<_> = listed.filter(|form| form["type"] != "null").collect();
    if forms.is_empty() || schema.get("properties").is_some() { vec![schema] } else { forms }
}

/// Of several forms, a field is required only if all have it.
pub(super) fn is_required_in_all(forms: &[&Value], name: &str) -> bool {
    forms.iter().all(|form| form.get("properties").is_none() || is_required(form, name))
}

pub(super) fn field(name: &str, schema: &Value, root: &Value, is_required: bool) -> Value {
    let forms = forms(schema, root);
    let of_items = forms
        .iter()
        .flat_map(|form| rules(resolved(&form["items"], root)))
        .map(|rule| format!("each {rule}"));
    json!({
        "name": name,
        "type": type_name(schema, root, 0),
        "required": is_required,
        "rules": forms.iter().flat_map(|form| rules(form)).chain(of_items).collect::<Vec<_>>(),
        "default": schema.get("default").map(Value::to_string).unwrap_or_default(),
        "description": schema["description"].as_str().unwrap_or(text(&forms[0]["description"])),
    })
}

fn type_name(schema: &Value, root: &Value, depth: usize) -> String {
    let name = |form: &Value| match &form["type"] {
        Value::String(kind) if kind == "array" && depth < MAX_DEPTH => {
            format!("list of {}", type_name(&form["items"], root, depth + 1))
        }
        Value::String(kind) => {
            form["format"].as_str().filter(|_| kind == "string").unwrap_or(kind).to_owned()
        }
        Value::Array(kinds) => kinds.iter().map(text).collect::<Vec<_>>().join(" or "),
        _ => "any".to_owned(),
    };
    let null = items(&schema["anyOf"]).iter().filter(|form| form["type"] == "null");
    let names =
        indexmap::IndexSet::<_>::from_iter(forms(schema, root).into_iter().chain(null).map(name));
    Vec::from_iter(names).join(" or ")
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
