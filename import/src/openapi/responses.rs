//! An operation's successful responses, as a tool's `returns`.

use catalogen_formats::json::members;
use serde_json::{Map, Value};

use super::document::{Document, Operation, Unsupported};
use super::parts::Side;
use super::requests::{is_json, is_plain};
use super::shapes::{Shape, Shapes};

/// What to ask for, of a service whose only JSON is a type of its own.
pub(super) fn own_media_type<'a>(
    operation: &Operation<'a>,
    document: &'a Document,
) -> Option<&'a str> {
    let (_, success) =
        members(&operation.spec["responses"]).find(|(status, _)| status.starts_with('2'))?;
    let kinds = || {
        members(&document.resolve(success).unwrap_or(success)["content"])
            .map(|(kind, _)| kind.as_str())
    };
    let has_plain_json = kinds().any(|kind| kind.starts_with("application/json"));
    kinds()
        .find(|kind| !has_plain_json && kind.contains("+json") && is_plain(&kind.replace(' ', "")))
}

/// `None` for a write that gives nothing back.
pub(super) fn of<'a>(
    operation: &Operation<'a>,
    shapes: &mut Shapes<'a>,
) -> Result<Option<Shape>, Unsupported> {
    let document = shapes.document;
    let all = || members(&operation.spec["responses"]);
    let has_success = all().any(|(status, _)| status.starts_with('2'));
    let mut returns = None::<Shape>;
    let mut has_file = false;
    let is_a_failure_too = |response: &Value| {
        let schema =
            |response: &Value| response.pointer("/content/application~1json/schema").cloned();
        all().any(|(status, failure)| {
            status.starts_with(['4', '5']) && schema(failure) == schema(response)
        })
    };
    let is_success = |(status, response): &(&String, &Value)| {
        if has_success {
            status.starts_with('2')
        } else {
            *status == "default" && !is_a_failure_too(response)
        }
    };
    for (_, response) in all().filter(is_success) {
        let content = &document.resolve(response)?["content"];
        let shape = if let Some((_, media)) = members(content).find(|(kind, _)| is_json(kind)) {
            let named = members(&media["examples"])
                .filter_map(|(_, example)| document.resolve(example).ok()?.get("value"));
            let declared = shapes.of(&media["schema"], Side::Response, 0);
            media
                .get("example")
                .into_iter()
                .chain(named)
                .fold(declared, |shape, example| shapes.widened(&shape, example))
        } else if members(content).any(|(kind, _)| {
            kind.starts_with("text/") || kind.contains("xml") || kind.contains("yaml")
        }) {
            Shape::Scalar("string", Map::new())
        } else {
            has_file |= members(content).next().is_some();
            continue;
        };
        returns = Some(returns.map_or(shape.clone(), |known| shapes.either(&known, &shape, 0)));
    }
    Ok(returns
        .or(has_file.then(|| Shape::Scalar("file", Map::new())))
        .or((!operation.writes()).then_some(Shape::Any)))
}
