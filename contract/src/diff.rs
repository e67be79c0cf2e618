//! What changed between two manifests, and whether a client that worked before still does.

use std::collections::{BTreeMap, HashSet};

use catalogen_formats::json::{is_required, items, members, resolved, text};
use catalogen_rules::Number;
use serde::Serialize;
use serde_json::{Value, json};

/// How a change affects clients.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Impact {
    /// Something that worked may now fail, or do more than it did.
    Breaking,
    /// All that worked still does.
    Compatible,
    /// Only text for models and people.
    Wording,
}

/// One difference.
#[derive(Clone, Debug, Serialize)]
pub struct Change {
    /// How it affects clients.
    pub impact: Impact,
    /// Such as ``tool `search` ``.
    pub subject: String,
    /// What changed.
    pub detail: String,
}

/// Every difference, the breaking ones first.
pub fn diff(old: &Value, new: &Value) -> Vec<Change> {
    let mut differ =
        Differ { changes: Vec::new(), subject: "server".to_owned(), compared: HashSet::new() };
    differ.wording("", "instructions", old, new);
    let have_policies = old["hasPolicies"] == true && new["hasPolicies"] == true;
    for (list, kind, key) in [
        ("tools", "tool", "name"),
        ("resources", "resource", "uri"),
        ("resourceTemplates", "resource", "uriTemplate"),
        ("prompts", "prompt", "name"),
    ] {
        let mut pairs = BTreeMap::<&str, [Option<&Value>; 2]>::new();
        for (side, manifest) in [old, new].into_iter().enumerate() {
            items(&manifest[list])
                .iter()
                .for_each(|item| pairs.entry(text(&item[key])).or_default()[side] = Some(item));
        }
        for (name, pair) in pairs {
            differ.subject = format!("{kind} `{name}`");
            match pair {
                [Some(old), Some(new)] => {
                    differ.item(old, new);
                    if have_policies {
                        differ.policies(old, new);
                    }
                }
                [Some(_), None] => differ.add(true, "is gone".to_owned()),
                _ => differ.add(false, "is new".to_owned()),
            }
        }
    }
    differ.changes.sort_by_key(|change| change.impact);
    differ.changes
}

struct Differ {
    changes: Vec<Change>,
    subject: String,
    /// Pairs of references, so that a recursive type is compared once.
    compared: HashSet<(String, String)>,
}

#[derive(Clone, Copy)]
struct Schemas<'a> {
    roots: [&'a Value; 2],
    /// A narrower input breaks callers, and a wider output does.
    is_input: bool,
}

impl Differ {
    fn add(&mut self, is_breaking: bool, detail: String) {
        self.changes.push(Change {
            impact: if is_breaking { Impact::Breaking } else { Impact::Compatible },
            subject: self.subject.clone(),
            detail,
        });
    }

    fn wording(&mut self, owner: &str, member: &str, old: &Value, new: &Value) {
        if old[member] != new[member] {
            let of = if owner.is_empty() { String::new() } else { format!(" of {owner}") };
            self.changes.push(Change {
                impact: Impact::Wording,
                subject: self.subject.clone(),
                detail: format!("changed the {member}{of}"),
            });
        }
    }

    /// Only a catalog's manifest holds these.
    fn policies(&mut self, old: &Value, new: &Value) {
        match (old.get("confirm"), new.get("confirm")) {
            (None, Some(_)) => {
                self.add(true, "now needs a client that can ask for confirmation".to_owned())
            }
            (Some(_), None) => self.add(true, "now acts without asking".to_owned()),
            _ => self.wording("", "confirm", old, new),
        }
        let only_in = |one: &Value, other: &Value, list: &str| {
            let own = items(&one[list]).iter().filter(|entry| !items(&other[list]).contains(entry));
            Vec::from_iter(own.cloned())
        };
        for scope in only_in(new, old, "scopes") {
            self.add(true, format!("now needs the scope {scope}"));
        }
        for scope in only_in(old, new, "scopes") {
            self.add(false, format!("no longer needs the scope {scope}"));
        }
        for claim in only_in(new, old, "claims") {
            self.add(true, format!("now needs a caller with {claim}"));
        }
        for claim in only_in(old, new, "claims") {
            self.add(true, format!("no longer acts by the caller's {claim}"));
        }
        for step in only_in(new, old, "steps") {
            self.add(false, format!("now takes the step {step}"));
        }
        for step in only_in(old, new, "steps") {
            self.add(false, format!("no longer takes the step {step}"));
        }
        if old["requiresTask"] != new["requiresTask"] {
            let is_added = new["requiresTask"] == true;
            self.add(
                is_added,
                format!("{} needs a client with tasks", if is_added { "now" } else { "no longer" }),
            );
        }
    }

    fn item(&mut self, old: &Value, new: &Value) {
        ["title", "description", "icons"]
            .into_iter()
            .for_each(|member| self.wording("", member, old, new));
        let is_read_only = |item: &Value| item["annotations"]["readOnlyHint"] == true;
        let is_destructive =
            |item: &Value| !is_read_only(item) && item["annotations"]["destructiveHint"] != false;
        match (is_read_only(old), is_read_only(new)) {
            (true, false) => self.add(true, "now writes".to_owned()),
            (false, true) => self.add(false, "no longer writes".to_owned()),
            _ if !is_destructive(old) && is_destructive(new) => {
                self.add(true, "is now destructive".to_owned())
            }
            _ if old["annotations"]["idempotentHint"] == true
                && new["annotations"]["idempotentHint"] != true =>
            {
                self.add(true, "is no longer idempotent".to_owned())
            }
            _ if old["annotations"] != new["annotations"] => {
                self.add(false, "has other hints".to_owned())
            }
            _ => {}
        }
        if old["mimeType"] != new["mimeType"] {
            self.add(!old["mimeType"].is_null(), format!("is now of type {}", new["mimeType"]));
        }
        let inputs = [old, new].map(input_schema);
        self.compared.clear();
        self.schema(
            "",
            &inputs[0],
            &inputs[1],
            Schemas { roots: inputs.each_ref(), is_input: true },
        );
        self.compared.clear();
        match (old.get("outputSchema"), new.get("outputSchema")) {
            (Some(old), Some(new)) => {
                self.schema("", old, new, Schemas { roots: [old, new], is_input: false })
            }
            (Some(_), None) => self.add(true, "no longer gives a structured result".to_owned()),
            (None, Some(_)) => self.add(false, "now gives a structured result".to_owned()),
            (None, None) => {}
        }
    }

    fn schema(&mut self, path: &str, old: &Value, new: &Value, schemas: Schemas<'_>) {
        if (old.get("$ref").is_some() || new.get("$ref").is_some())
            && !self.compared.insert((old.to_string(), new.to_string()))
        {
            return;
        }
        let old = resolved(old, schemas.roots[0]);
        let new = resolved(new, schemas.roots[1]);
        let label = |path: &str| {
            format!("{} `{path}`", if schemas.is_input { "parameter" } else { "result field" })
        };
        let own = if path.is_empty() {
            if schemas.is_input { "the input" } else { "the result" }.to_owned()
        } else {
            label(path)
        };
        ["description", "examples"]
            .into_iter()
            .for_each(|member| self.wording(&own, member, old, new));
        for (keyword, (narrows, widens)) in KEYWORDS
            .iter()
            .filter_map(|keyword| Some((keyword, movement(keyword, &old[keyword], &new[keyword])?)))
        {
            let spelt =
                |value: &Value| if value.is_null() { "none".to_owned() } else { value.to_string() };
            self.add(
                if schemas.is_input { narrows } else { widens },
                format!(
                    "{own}: `{keyword}` went from {} to {}",
                    spelt(&old[keyword]),
                    spelt(&new[keyword])
                ),
            );
            if *keyword == "type" && narrows && widens {
                return;
            }
        }
        let inside =
            |name: &str| if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
        for (name, before) in members(&old["properties"]) {
            let path = inside(name);
            let Some(after) = new["properties"].get(name) else {
                self.add(true, format!("{} is gone", label(&path)));
                continue;
            };
            let is_now_required = is_required(new, name);
            if is_required(old, name) != is_now_required {
                self.add(
                    is_now_required == schemas.is_input,
                    format!(
                        "{} is now {}",
                        label(&path),
                        if is_now_required { "required" } else { "optional" }
                    ),
                );
            }
            self.schema(&path, before, after, schemas);
        }
        for (name, _) in
            members(&new["properties"]).filter(|(name, _)| old["properties"].get(name).is_none())
        {
            let is_demanded = schemas.is_input && is_required(new, name);
            self.add(
                is_demanded,
                format!(
                    "{} is new{}",
                    label(&inside(name)),
                    if is_demanded { " and required" } else { "" }
                ),
            );
        }
        match (&old["additionalProperties"], &new["additionalProperties"]) {
            (before @ Value::Object(_), after @ Value::Object(_)) => {
                self.schema(&inside("*"), before, after, schemas)
            }
            (before, after) if before != after && schemas.is_input => {
                self.add(*before != false, format!("{own} takes other extra members"))
            }
            _ => {}
        }
        if old.get("items").is_some() || new.get("items").is_some() {
            self.schema(&format!("{path}[]"), &old["items"], &new["items"], schemas);
        }
        for keyword in ["anyOf", "oneOf", "allOf", "prefixItems"] {
            let before = items(&old[keyword]);
            let after = items(&new[keyword]);
            if before.len() == after.len() {
                before
                    .iter()
                    .zip(after)
                    .for_each(|(before, after)| self.schema(path, before, after, schemas));
            } else {
                let (fewer, more) =
                    if schemas.is_input { (before, after) } else { (after, before) };
                self.add(
                    fewer.is_empty()
                        || keyword != "anyOf"
                        || !fewer.iter().all(|form| more.contains(form)),
                    format!("{own} has other forms"),
                );
            }
        }
    }
}

const KEYWORDS: [&str; 16] = [
    "type",
    "enum",
    "const",
    "default",
    "pattern",
    "format",
    "multipleOf",
    "uniqueItems",
    "minLength",
    "minItems",
    "minimum",
    "exclusiveMinimum",
    "maxLength",
    "maxItems",
    "maximum",
    "exclusiveMaximum",
];

/// If a keyword changed: whether it now refuses some value that it took, and whether it takes a new one.
fn movement(keyword: &str, old: &Value, new: &Value) -> Option<(bool, bool)> {
    let number = |value: &Value| Number::parse(&value.as_number()?.to_string());
    let lacks =
        |all: &Value, some: &Value| items(some).iter().any(|value| !items(all).contains(value));
    let (narrows, widens) = match (keyword, number(old).zip(number(new))) {
        _ if old == new => return None,
        ("default", _) => return Some((false, false)),
        _ if old.is_null() || new.is_null() => (old.is_null(), new.is_null()),
        ("enum", _) => (lacks(new, old), lacks(old, new)),
        ("type", _) if old == "integer" && new == "number" => (false, true),
        ("type", _) if old == "number" && new == "integer" => (true, false),
        (_, Some((old, new))) if keyword.to_lowercase().contains("min") => (new > old, new < old),
        (_, Some((old, new))) if keyword.to_lowercase().contains("max") => (new < old, new > old),
        _ => (true, true),
    };
    (narrows || widens).then_some((narrows, widens))
}

/// A tool's input schema, or the like for a prompt's arguments.
pub fn input_schema(item: &Value) -> Value {
    let arguments = items(&item["arguments"]);
    let properties: Value = arguments
        .iter()
        .map(|argument| {
            (
                text(&argument["name"]),
                json!({ "type": "string", "description": argument["description"] }),
            )
        })
        .collect();
    let required: Vec<_> = arguments
        .iter()
        .filter(|argument| argument["required"] == true)
        .map(|argument| &argument["name"])
        .collect();
    item.get("inputSchema")
        .cloned()
        .unwrap_or_else(|| json!({ "properties": properties, "required": required }))
}
