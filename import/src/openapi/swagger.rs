//! Rewrites a Swagger 2.0 document as OpenAPI 3.
//!
//! Its schemas stay under `definitions`, since a `$ref` can point anywhere.

use catalogen_formats::json::{items, members, text};
use serde_json::{Map, Value, json};

use super::document::{Document, METHODS};
use super::requests::{FORM, MULTIPART, is_json};

/// What a parameter says of itself. The rest is its schema.
const OWN_KEYS: [&str; 4] = ["name", "in", "description", "required"];

pub(super) fn upgrade(old: &Document) -> Value {
    let mut new = old.0.clone();
    new["servers"] = json!([{ "url": server(&old.0) }]);
    let schemes = members(&old.0["securityDefinitions"]);
    new["components"] = json!({ "securitySchemes": Value::from_iter(schemes.map(|(name, own)| (name, scheme(own)))) });
    for (path, shared) in members(&old.0["paths"]) {
        let Ok(shared) = old.resolve(shared) else { continue };
        let methods = METHODS.into_iter().filter(|method| shared[method].is_object());
        new["paths"][path] =
            methods.map(|method| (method, operation(old, shared, &shared[method]))).collect();
    }
    new
}

fn server(root: &Value) -> String {
    let schemes = items(&root["schemes"]);
    let scheme = if schemes.is_empty() || schemes.iter().any(|one| one == "https") {
        "https"
    } else {
        "http"
    };
    let origin = root["host"].as_str().map(|host| format!("{scheme}://{host}"));
    origin.unwrap_or_default() + text(&root["basePath"])
}

fn scheme(old: &Value) -> Value {
    match (text(&old["type"]), text(&old["flow"])) {
        ("basic", _) => json!({ "type": "http", "scheme": "basic" }),
        ("oauth2", "application") => {
            json!({ "type": "oauth2", "flows": { "clientCredentials": old } })
        }
        _ => old.clone(),
    }
}

fn operation(document: &Document, shared: &Value, old: &Value) -> Value {
    let media_types = |key: &str| {
        Vec::from_iter(items(old.get(key).unwrap_or(&document.0[key])).iter().map(text))
    };
    let written = items(&shared["parameters"]).iter().chain(items(&old["parameters"]));
    let all = Vec::from_iter(written.map(|one| document.resolve(one).unwrap_or(one)));
    let placed = |place: &'static str| all.iter().copied().filter(move |one| one["in"] == place);
    let mut new = old.clone();
    let others = all.iter().filter(|one| one["in"] != "body" && one["in"] != "formData");
    new["parameters"] = others.map(|one| parameter(one)).collect();
    if let Some(body) = placed("body").next_back() {
        let consumes = media_types("consumes");
        let kind = consumes.iter().find(|kind| is_json(kind)).or(consumes.first());
        let content = json!({ *kind.unwrap_or(&"application/json"): { "schema": body["schema"] } });
        new["requestBody"] = json!({ "description": body["description"], "required": body["required"], "content": content });
    } else if placed("formData").next().is_some() {
        new["requestBody"] = form(&Vec::from_iter(placed("formData")), &media_types("consumes"));
    }
    let answer = |(status, one)| {
        (status, response(document.resolve(one).unwrap_or(one), &media_types("produces")))
    };
    new["responses"] = members(&old["responses"]).map(answer).collect();
    new
}

fn parameter(old: &Value) -> Value {
    if old.get("$ref").is_some() {
        return old.clone();
    }
    let (mut new, schema): (Map<_, _>, Map<_, _>) = members(old)
        .map(|(key, value)| (key.clone(), value.clone()))
        .partition(|(key, _)| OWN_KEYS.contains(&key.as_str()));
    let (style, explodes) = match text(&old["collectionFormat"]) {
        "multi" => ("form", true),
        "ssv" => ("spaceDelimited", false),
        "pipes" => ("pipeDelimited", false),
        _ => ("form", false),
    };
    new.insert("schema".to_owned(), schema.into());
    new.insert("style".to_owned(), style.into());
    new.insert("explode".to_owned(), explodes.into());
    new.into()
}

fn form(fields: &[&Value], consumes: &[&str]) -> Value {
    let mut media = json!({ "schema": { "type": "object" } });
    for old in fields {
        let name = text(&old["name"]);
        let new = parameter(old);
        let own = if old["type"] == "file" {
            json!({ "type": "string", "format": "binary" })
        } else {
            new["schema"].clone()
        };
        media["schema"]["properties"][name] = own;
        media["schema"]["properties"][name]["description"] = old["description"].clone();
        media["encoding"][name] = json!({ "style": new["style"], "explode": new["explode"] });
    }
    let required = fields.iter().filter(|one| one["required"] == true);
    media["schema"]["required"] = required.map(|one| one["name"].clone()).collect();
    let is_multipart = fields.iter().any(|one| one["type"] == "file")
        || (consumes.contains(&MULTIPART) && !consumes.contains(&FORM));
    json!({ "content": { if is_multipart { MULTIPART } else { FORM }: media } })
}

fn response(old: &Value, produces: &[&str]) -> Value {
    let Some(schema) = old.get("schema") else { return old.clone() };
    let kind = match produces.iter().find(|kind| is_json(kind)).or(produces.first()) {
        _ if schema["type"] == "file" => "application/octet-stream",
        Some(kind) => kind,
        None => "application/json",
    };
    let media = json!({ "schema": schema, "example": old["examples"][kind] });
    json!({ "headers": old["headers"], "content": { kind: media } })
}
