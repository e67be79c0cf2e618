//! Shapes results for the client's revision.

use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};

use super::{Feature, Revision};
use crate::content::{Block, Content, Message};
use crate::schema::raw;

/// Room for what surrounds a result in its message.
const ENVELOPE_BYTES: usize = 320;

pub(crate) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("protocol types are plain data")
}

/// Drops the members of a list item or of the server's description that `revision` lacks.
pub(crate) fn trimmed(item: &Value, revision: Revision) -> Value {
    let introduced_by = |member: &str| match member {
        "annotations" => Some(Feature::ToolAnnotations),
        "completions" => Some(Feature::CompletionsCapability),
        "extensions" => Some(Feature::Extensions),
        "title" | "_meta" => Some(Feature::Titles),
        "outputSchema" => Some(Feature::StructuredOutput),
        "icons" => Some(Feature::Icons),
        _ => None,
    };
    let members = item.as_object().into_iter().flatten();
    let kept = members.filter(|(name, value)| {
        !value.is_null() && introduced_by(name).is_none_or(|feature| revision.has(feature))
    });
    kept.map(|(name, value)| (name.clone(), value.clone())).collect()
}

/// How a tool's value relates to its `structuredContent`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Structure {
    /// The tool has no output schema.
    None,
    Object,
    /// The value is not an object, so it travels as `{"result": …}`.
    Wrapped,
}

pub(crate) fn tool_result(
    data: Option<String>,
    blocks: Vec<Content>,
    structure: Structure,
    revision: Revision,
) -> String {
    let value = match data {
        None => return format!(r#"{{"content":[{}]}}"#, joined(blocks, revision)),
        Some(value) if structure == Structure::None && value == "null" => r#""Done.""#.to_owned(),
        // Raw values can bring line breaks, which would split a message on stdio.
        Some(value) if memchr::memchr(b'\n', value.as_bytes()).is_some() => {
            value.replace(['\n', '\r'], " ")
        }
        Some(value) => value,
    };
    let (open, close) =
        if structure == Structure::Wrapped { (r#"{"result":"#, "}") } else { ("", "") };
    let is_structured = structure != Structure::None && revision.has(Feature::StructuredOutput);
    let has_own_text = blocks.iter().any(|content| matches!(content.block, Block::Text { .. }));
    let mut json = String::with_capacity(value.len() * 9 / 4 + ENVELOPE_BYTES);
    json.push_str(r#"{"content":["#);
    if !(is_structured && has_own_text) {
        json.push_str(r#"{"type":"text","text":"#);
        if value.starts_with('"') {
            json.push_str(&value);
        } else {
            let quoted = raw::quote(&value);
            let open = if open.is_empty() { "\"" } else { r#""{\"result\":"# };
            json.extend([open, &quoted[1..quoted.len() - 1], close, "\""]);
        }
        json.push_str(if blocks.is_empty() { "}" } else { "}," });
    }
    json.extend([&joined(blocks, revision), "]"]);
    if is_structured {
        json.extend([r#","structuredContent":"#, open, &value, close]);
    }
    json + "}"
}

pub(crate) fn tool_error(message: String, mut blocks: Vec<Content>, revision: Revision) -> String {
    blocks.insert(0, Content::text(message));
    format!(r#"{{"content":[{}],"isError":true}}"#, joined(blocks, revision))
}

pub(crate) fn prompt_result(
    description: Option<&str>,
    messages: Vec<Message>,
    revision: Revision,
) -> String {
    let shape = |Message { role, content }| {
        format!(r#"{{"role":"{role}","content":{}}}"#, block(content, revision))
    };
    let messages = Vec::from_iter(messages.into_iter().map(shape)).join(",");
    match description {
        Some(text) => format!(r#"{{"description":{},"messages":[{messages}]}}"#, raw::quote(text)),
        None => format!(r#"{{"messages":[{messages}]}}"#),
    }
}

/// With commas between them.
fn joined(blocks: Vec<Content>, revision: Revision) -> String {
    Vec::from_iter(blocks.into_iter().map(|content| block(content, revision))).join(",")
}

fn block(content: Content, revision: Revision) -> String {
    let mut json = to_json(&match content.block {
        Block::Audio { mime_type, .. } if !revision.has(Feature::Audio) => {
            Block::Text { text: format!("[{mime_type} audio, which this client cannot receive]") }
        }
        Block::ResourceLink { uri, name } if !revision.has(Feature::ResourceLinks) => {
            Block::Text { text: format!("{name}: {uri}") }
        }
        block => block,
    });
    for name in ["annotations", "_meta"] {
        if let Some(note @ Value::Object(_)) = content.notes.as_ref().map(|notes| &notes[name]) {
            json.pop();
            json += &format!(r#","{name}":{note}}}"#);
        }
    }
    json
}

/// Adds cache hints to a result that has other members.
pub(crate) fn cacheable(
    mut result: String,
    life: Duration,
    is_private: bool,
    revision: Revision,
) -> String {
    if revision.has(Feature::Stateless) {
        let scope = if is_private { "private" } else { "public" };
        result.pop();
        result += &format!(r#","ttlMs":{},"cacheScope":"{scope}"}}"#, life.as_millis());
    }
    result
}

/// A question as an old-era server sends it: a request of its own.
pub(crate) fn legacy_request(id: &str, question: &Value, revision: Revision) -> String {
    let mut params = question["params"].clone();
    if params["mode"] == "url" {
        params["elicitationId"] = id.into();
    }
    if !revision.has(Feature::RichForms)
        && let Some(Value::Object(fields)) = params.pointer_mut("/requestedSchema/properties")
    {
        for field in fields.values_mut().filter(|field| field["type"] != "boolean") {
            field.as_object_mut().map(|field| field.shift_remove("default"));
        }
    }
    json!({ "jsonrpc": "2.0", "id": id, "method": question["method"], "params": params })
        .to_string()
}
