//! Real API descriptions, imported and called against a mock that follows them.

use std::sync::{Arc, Mutex};

use axum::response::IntoResponse;
use catalogen_tests::programs::{Folder, shared};
use catalogen_tests::stdio::Client;
use catalogen_tests::upstream::{self, Seen, Upstream};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use serde_json::{Map, Value, json};

use crate::builds::assert_generates_clean;

const METHODS: [&str; 5] = ["get", "post", "put", "patch", "delete"];

fn resolve<'a>(root: &'a Value, node: &'a Value) -> &'a Value {
    node["$ref"].as_str().map_or(node, |to| resolve(root, root.pointer(&to[1..]).unwrap()))
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

/// A value that fits `schema`, with its optional members down to `depth`.
fn sample(root: &Value, schema: &Value, depth: u8) -> Value {
    let schema = resolve(root, schema);
    let given = [&schema["example"], &schema["const"], &schema["enum"][0], &schema["default"]];
    if let Some(value) = given.into_iter().find(|value| !value.is_null()) {
        return value.clone();
    }
    let mut parts = items(&schema["anyOf"]).take(1).chain(items(&schema["allOf"])).peekable();
    if parts.peek().is_some() {
        let mut whole = schema.clone();
        whole.as_object_mut().unwrap().retain(|keyword, _| !keyword.ends_with("Of"));
        for (keyword, value) in parts.flat_map(|part| members(resolve(root, part))) {
            match (&mut whole[keyword], value.clone()) {
                (Value::Array(known), Value::Array(more)) => known.extend(more),
                (Value::Object(known), Value::Object(more)) => known.extend(more),
                (known, value) => *known = value,
            }
        }
        return sample(root, &whole, depth);
    }
    if let Some(pattern) = schema["pattern"].as_str() {
        let texts = proptest::string::string_regex(
            &pattern.replace(['^', '$'], "").replace(r"\d", "[0-9]"),
        );
        return texts.unwrap().new_tree(&mut TestRunner::deterministic()).unwrap().current().into();
    }
    match (schema["type"].as_str(), schema["format"].as_str()) {
        (Some("string"), Some("date")) => "2030-01-31".into(),
        (Some("string"), Some("date-time")) => "2030-01-31T09:30:00Z".into(),
        (Some("string"), Some("email")) => "a@example.com".into(),
        (Some("string"), Some("uri")) => "https://example.com/".into(),
        (Some("string"), Some("uuid")) => "123e4567-e89b-12d3-a456-426614174000".into(),
        (Some("string"), _) => {
            "text".repeat(schema["minLength"].as_u64().unwrap_or(0) as usize / 4 + 1).into()
        }
        (Some("integer" | "number"), _) => schema.get("minimum").cloned().unwrap_or(1.into()),
        (Some("boolean"), _) => true.into(),
        (Some("array"), _) => json!([sample(root, &schema["items"], depth.saturating_sub(1))]),
        _ => members(&schema["properties"])
            .filter(|(name, _)| {
                depth > 0 || items(&schema["required"]).any(|required| required == *name)
            })
            .map(|(name, member)| (name.clone(), sample(root, member, depth.saturating_sub(1))))
            .collect(),
    }
}

struct Operation<'a> {
    document: &'a Value,
    method: &'a str,
    path: &'a str,
}

impl<'a> Operation<'a> {
    fn part(&self, name: &str) -> &'a Value {
        resolve(self.document, &self.document["paths"][self.path][self.method.to_lowercase()][name])
    }

    /// Each example of success, or else a sample; nothing where the body is not JSON.
    fn replies(&self) -> Vec<Option<Value>> {
        let success = members(self.part("responses")).find(|(status, _)| status.starts_with('2'));
        let content = success.and_then(|(_, response)| {
            resolve(self.document, response)["content"].get("application/json")
        });
        let Some(content) = content else { return vec![None] };
        let named = members(&content["examples"])
            .map(|(_, example)| &resolve(self.document, example)["value"]);
        let examples: Vec<_> = named.chain(content.get("example")).cloned().map(Some).collect();
        if examples.is_empty() {
            vec![Some(sample(self.document, &content["schema"], 3))]
        } else {
            examples
        }
    }

    fn request_examples(&self) -> impl Iterator<Item = (&'a String, &'a Value)> {
        let examples = &self.part("requestBody")["content"]["application/json"]["examples"];
        members(examples).map(|(label, example)| (label, &resolve(self.document, example)["value"]))
    }

    /// Those of `arguments` that are no part of the body, with the fields of `body`.
    fn with_body(&self, arguments: &Value, input: &Value, body: &Value) -> Value {
        let is_own = |(name, _): &(&String, _)| {
            self.parameters().any(|parameter| parameter["name"] == **name)
        };
        let mut given: Value =
            members(arguments).filter(is_own).map(|(name, value)| (name, value.clone())).collect();
        if !body.is_object() {
            given["body"] = body.clone();
        }
        for (name, value) in members(body) {
            let renamed = format!("body_{name}");
            given[if input["properties"].get(&renamed).is_some() { &renamed } else { name }] =
                value.clone();
        }
        given
    }

    fn errors(&self, schema: &Value, value: &Value) -> Option<String> {
        let schema = json!({ "allOf": [schema], "components": self.document["components"] });
        let validator = jsonschema::draft4::options().should_validate_formats(false);
        let validator = if self.document["openapi"].as_str() < Some("3.1") {
            validator.build(&schema)
        } else {
            jsonschema::validator_for(&schema)
        };
        validator.unwrap().validate(value).err().map(|error| error.to_string())
    }

    /// A value for each parameter of the tool, as the document would have it where it is in the body.
    fn arguments(&self, input: &Value) -> Value {
        let mut arguments = sample(input, input, 1);
        let body = &self.part("requestBody")["content"]["application/json"]["schema"];
        arguments.as_object_mut().unwrap().retain(|name, _| {
            body.is_null()
                || items(&input["required"]).any(|required| required == name)
                || self.parameters().any(|parameter| parameter["name"] == *name)
        });
        arguments.as_object_mut().unwrap().remove("clear");
        let mut whole = sample(self.document, body, 0);
        // An update needs a change.
        if whole == json!({}) && matches!(self.method, "PATCH" | "PUT") {
            let fields = sample(self.document, body, 1);
            whole = members(&fields).take(1).map(|(name, value)| (name, value.clone())).collect();
        }
        if whole.is_array() {
            arguments["body"] = whole.clone();
        }
        for (name, value) in members(&whole) {
            let name = [format!("body_{name}"), name.clone()]
                .into_iter()
                .find(|name| input["properties"].get(name).is_some());
            name.into_iter().for_each(|name| arguments[name] = value.clone());
        }
        for parameter in
            self.parameters().filter(|parameter| parameter["schema"]["type"] == "object")
        {
            arguments[parameter["name"].as_str().unwrap()] =
                sample(self.document, &parameter["schema"], 0);
        }
        arguments
    }

    fn parameters(&self) -> impl Iterator<Item = &'a Value> {
        let common = items(&self.document["paths"][self.path]["parameters"]);
        common
            .chain(items(self.part("parameters")))
            .map(|parameter| resolve(self.document, parameter))
    }

    fn misfit(&self, seen: &Seen) -> Option<String> {
        let pairs = |text: &str| -> Map<_, _> {
            let url = reqwest::Url::parse(&format!("a:?{text}")).unwrap();
            url.query_pairs().map(|(name, value)| (name.into_owned(), value.into())).collect()
        };
        let sent = seen.uri.path().split('/');
        let declared = self.path.split('/');
        let fits = |(sent, declared): (&str, &str)| {
            sent == declared || declared.contains('{') && !sent.contains("%7B")
        };
        if seen.method != self.method
            || sent.clone().count() != declared.clone().count()
            || !sent.zip(declared).all(fits)
        {
            return Some("another method or path".to_owned());
        }
        let mut query = pairs(seen.uri.query().unwrap_or_default());
        for parameter in self.parameters().filter(|parameter| parameter["in"] == "query") {
            let name = parameter["name"].as_str().unwrap();
            let before = query.len();
            let exploded = sample(self.document, &parameter["schema"], 1);
            query.retain(|key, _| {
                key != name && !key.starts_with(&format!("{name}[")) && exploded.get(key).is_none()
            });
            if query.len() == before && parameter["required"] == true {
                return Some(format!("no `{name}`"));
            }
        }
        let body = self.part("requestBody");
        let media = seen.header("content-type");
        let schema = &body["content"][media]["schema"];
        match media {
            _ if !query.is_empty() => Some(format!("undeclared: {query:?}")),
            "" => (body["required"] == true).then(|| "no body".to_owned()),
            _ if body["content"].get(media).is_none() => Some(format!("undeclared: {media}")),
            "application/json" => self.errors(schema, &serde_json::from_str(&seen.body).unwrap()),
            "application/x-www-form-urlencoded" => {
                let form = pairs(&seen.body);
                let schema = resolve(self.document, schema);
                let is_shown = |name: &str| {
                    members(&body["content"][media]["examples"])
                        .any(|(_, example)| example["value"].get(name).is_some())
                };
                let is_fit = form
                    .keys()
                    .all(|name| schema["properties"].get(name).is_some() || is_shown(name))
                    && items(&schema["required"])
                        .all(|name| form.contains_key(name.as_str().unwrap()));
                (!is_fit).then(|| "another form".to_owned())
            }
            _ => None,
        }
    }
}

/// Their examples have no field of their own schemas.
const WRONG_EXAMPLES: [&str; 2] =
    ["attach_contact_to_conversation", "detach_contact_from_conversation"];

/// With every source at `service`.
fn client(folder: &Folder, service: &Upstream) -> Client {
    let mut serve = folder.serve();
    let catalog = folder.read("catalog.yaml");
    for name in catalog.split("${").skip(1).filter_map(|rest| rest.split([':', '}']).next()) {
        serve.env(name, if name.ends_with("_URL") { &service.url } else { "secret" });
    }
    Client::start(&mut serve)
}

fn import_and_call(file: &str) {
    let folder = Folder::with(&[]);
    let file = shared().join("data/openapi").join(file);
    // Some of their `oneOf`s overlap, so that no value could fit exactly one.
    let text = std::fs::read_to_string(&file).unwrap().replace("oneOf:", "anyOf:");
    let document: Value = serde_yaml::from_str(&text).unwrap();
    let import = |more: &[&str]| {
        folder
            .catalogen(&[&["import", "openapi", file.to_str().unwrap(), "--writes"], more].concat())
            .succeeded()
    };
    import(&["--out", "catalog.yaml"]);
    folder.catalogen(&["check", "catalog.yaml", "--openapi", file.to_str().unwrap()]).succeeded();

    let reply = Arc::new(Mutex::new(None::<Value>));
    let next = reply.clone();
    let service = Upstream::start(move |_| match &*next.lock().unwrap() {
        Some(body) => upstream::json(200, body),
        None => "text".into_response(),
    });
    let mut client = client(&folder, &service);
    let tools = client.ask("tools/list", json!({}))["result"]["tools"].take();
    let operations = members(&document["paths"])
        .flat_map(|(_, path)| METHODS.map(|method| path.get(method)))
        .flatten();
    assert_eq!(items(&tools).count(), operations.count());

    let mut faults = Vec::new();
    let mut examples = 0;
    let mut refused = Vec::new();
    for line in import(&["--list"]).lines().skip(1) {
        let [_, name, method, path, ..] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let operation = Operation { document: &document, method, path };
        let tool = items(&tools).find(|tool| tool["name"] == name).unwrap();
        let input = &tool["inputSchema"];
        let mut arguments = operation.arguments(input);
        if ["result", "next_cursor"]
            .iter()
            .all(|name| tool["outputSchema"]["properties"].get(name).is_some())
        {
            arguments.as_object_mut().unwrap().remove("cursor");
        }
        let tokens: usize = line.split_whitespace().next().unwrap().parse().unwrap();
        assert!(tokens < 3000, "{line}");
        for (label, example) in operation.request_examples() {
            examples += 1;
            client.call_confirmed(name, operation.with_body(&arguments, input, example));
            if service.take().is_empty() {
                refused.push(format!("{name}: {label}"));
            }
        }
        for example in operation.replies() {
            *reply.lock().unwrap() = example;
            let response = client.call_confirmed(name, arguments.clone());
            let is_refused = response.to_string().contains("none of the fields");
            // A list that counts its pages looks at the next one too.
            let fault = match &service.take()[..] {
                [seen, ..] if WRONG_EXAMPLES.contains(&name) && is_refused => {
                    operation.misfit(seen)
                }
                [seen, ..] if response["result"]["isError"] != true => operation.misfit(seen),
                _ => Some(response["result"]["content"].to_string()),
            };
            faults.extend(fault.map(|fault| format!("{name}: {fault}")));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    // Some examples are of requests that the service refuses too.
    assert!(refused.len() * 20 <= examples, "{examples} examples, and refused: {refused:#?}");
    assert_generates_clean(&folder);
}

#[test]
fn intercom() {
    import_and_call("intercom-2.16.yaml");
}

#[test]
fn museum() {
    import_and_call("museum.yaml");
}

#[test]
fn petstore() {
    import_and_call("petstore.yaml");
}

#[test]
fn twilio() {
    import_and_call("twilio-conversations.yaml");
}
