//! An operation as an entry of `tools:`.

use std::collections::BTreeMap;

use catalogen_formats::json::{members, text};
use serde_json::{Map, Value, json};

use super::document::Operation;
use super::parts::Side;
use super::requests::Request;
use super::shapes::Shapes;
use crate::prose::plain;

const MAX_DESCRIPTION_LENGTH: usize = 300;

pub(super) fn tool(
    operation: &Operation<'_>,
    source: &str,
    request: Request,
    returns: Option<Value>,
    shapes: &mut Shapes<'_>,
) -> Value {
    let summary = description(operation);
    let mut tool = json!({ "description": summary });
    for param in &request.params {
        tool["params"][&param.0] = shapes.member(&param.1, Side::Request);
    }
    if let Some(returns) = returns {
        tool["returns"] = returns;
    }
    match operation.method {
        "post" if request.http.contains_key("paging") => tool["read_only"] = true.into(),
        "options" => tool["read_only"] = true.into(),
        _ if operation.writes() => tool["read_only"] = false.into(),
        _ => {}
    }
    if operation.method == "delete" {
        let action = plain(text(&operation.spec["summary"]), 80).replace(['{', '}'], "");
        let action = if action.is_empty() { operation.name.replace('_', " ") } else { action };
        let required = request
            .params
            .iter()
            .filter(|(_, member)| member.is_required)
            .map(|(name, _)| format!("{name} {{{{ {name} }}}}"));
        let subjects = required.collect::<Vec<_>>().join(", ");
        tool["destructive"] = true.into();
        tool["confirm"] = format!(
            "{}{}{subjects}?",
            action.trim_end_matches(['.', '?']),
            if subjects.is_empty() { "" } else { ": " }
        )
        .into();
    }
    tool["http"] = json!({ "source": source });
    for (key, value) in request.into_http(operation) {
        tool["http"][key] = value;
    }
    tool
}

/// Moves a fixed header that most of a source's tools send, such as an API version, to the source.
pub(super) fn share_headers(sources: &mut Map<String, Value>, tools: &mut Map<String, Value>) {
    for (name, source) in sources {
        let mut requests: Vec<_> = tools
            .values_mut()
            .map(|tool| &mut tool["http"])
            .filter(|http| http["source"] == *name)
            .collect();
        let mut counts = BTreeMap::<(String, String), usize>::new();
        for (header, value) in requests.iter().flat_map(|http| members(&http["headers"])) {
            *counts.entry((header.clone(), text(value).to_owned())).or_default() +=
                usize::from(!text(value).contains('{') && header != "Content-Type");
        }
        let total = requests.len();
        for ((header, value), _) in
            counts.into_iter().filter(|(_, count)| *count > 1 && count * 2 > total)
        {
            for http in requests.iter_mut().filter_map(|http| http.as_object_mut()) {
                let Some(Value::Object(headers)) = http.get_mut("headers") else { continue };
                headers.retain(|own, own_value| *own != header || *own_value != value);
                http.retain(|key, value| key != "headers" || *value != json!({}));
            }
            source["headers"][header] = value.into();
        }
    }
}

fn description(operation: &Operation<'_>) -> String {
    let summary = plain(text(&operation.spec["summary"]), 120);
    let details = plain(text(&operation.spec["description"]), MAX_DESCRIPTION_LENGTH);
    let summary = summary.trim_end_matches('.');
    let description = match (summary, details.as_str()) {
        ("", "") => format!("Calls {operation}."),
        (_, "") => format!("{summary}."),
        _ if details.to_lowercase().contains(&summary.to_lowercase()) => details,
        _ => format!("{summary}. {details}"),
    };
    if operation.spec["deprecated"] == true {
        format!("Deprecated. {description}")
    } else {
        description
    }
}
