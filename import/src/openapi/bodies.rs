//! An operation's body, as further parameters of its tool.

use catalogen_backends::rest::CLEAR;
use catalogen_formats::json::{members, text};
use catalogen_rules::name;
use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::document::{Document, Operation, Unsupported};
use super::parts::{Parts, Side};
use super::requests::{FORM, MULTIPART, Request, is_json, is_plain};
use super::shapes::{Member, Shape, Shapes};
use crate::prose;

/// In the name of an example that shows what the service refuses.
const BAD_EXAMPLES: [&str; 7] =
    ["bad", "invalid", "missing", "error", "failed", "unauthorized", "forbidden"];

fn text_parameter(description: String, is_required: bool) -> Member {
    Member { is_required, ..Member::optional(Shape::Scalar("string", Map::new()), description) }
}

/// The examples of requests that are meant to succeed.
fn examples<'a>(document: &'a Document, media: &'a Value) -> Vec<&'a Value> {
    let named = members(&media["examples"]).filter_map(|(name, example)| {
        let example = document.resolve(example).ok()?;
        let words = prose::snake(&format!("{name} {}", text(&example["summary"])));
        example.get("value").filter(|_| !words.split('_').any(|word| BAD_EXAMPLES.contains(&word)))
    });
    let of_schema =
        document.resolve(&media["schema"]).ok().and_then(|schema| schema.get("example"));
    named.chain(media.get("example")).chain(of_schema).collect()
}

impl Request {
    pub(super) fn body<'a>(
        &mut self,
        operation: &Operation<'_>,
        body: &'a Value,
        shapes: &mut Shapes<'a>,
    ) -> Result<(), Unsupported> {
        let content = || members(&body["content"]);
        let of_kind = |start: &str| content().find(|(kind, _)| kind.starts_with(start));
        let chosen =
            content().find(|(kind, _)| is_json(kind)).or(of_kind(FORM)).or(of_kind(MULTIPART));
        match chosen {
            None if content().next().is_none() => Ok(()),
            None => {
                let raw =
                    content().find(|(kind, _)| is_plain(kind) && !kind.starts_with("multipart/"));
                let (kind, _) = raw.filter(|_| operation.writes()).ok_or_else(|| {
                    let kinds =
                        name::list(content().map(|(kind, _)| kind.escape_debug().to_string()));
                    Unsupported::new(format!("its body is {kinds}, which cannot be sent"))
                })?;
                let parameter = text_parameter(format!("The {kind} body, in Base64."), true);
                let placeholder = self.add("body", "request", parameter);
                self.set_content_type(kind);
                self.http.insert("bytes".to_owned(), placeholder.trim_matches(['{', '}']).into());
                Ok(())
            }
            Some(_) if matches!(operation.method, "get" | "head") => {
                let reason = "a GET or HEAD cannot have one";
                if body["required"] == true {
                    return Err(Unsupported::new(format!("it needs a body, and {reason}")));
                }
                shapes.notes.push(format!("its body is left out: {reason}"));
                Ok(())
            }
            Some((kind, media)) => {
                self.structured(operation, body, kind, media, shapes);
                Ok(())
            }
        }
    }

    fn set_content_type(&mut self, kind: &str) {
        self.http.entry("headers").or_insert(json!({}))["Content-Type"] = kind.into();
    }

    fn structured<'a>(
        &mut self,
        operation: &Operation<'_>,
        body: &'a Value,
        kind: &str,
        media: &'a Value,
        shapes: &mut Shapes<'a>,
    ) {
        let is_form = !is_json(kind);
        let is_multipart = kind.starts_with(MULTIPART);
        let mut shape = shapes.of(&media["schema"], Side::Request, 0);
        for example in
            examples(shapes.document, media).into_iter().filter(|example| !example.is_string())
        {
            shape = shapes.accepting(&shape, example);
        }
        self.declared_body = Some(shape.clone());
        let key = if is_form { "form" } else { "json" };
        if !is_form && kind.contains('+') && is_plain(kind) {
            self.set_content_type(kind);
        }
        self.http.extend(is_multipart.then(|| ("multipart".to_owned(), true.into())));
        let Some(mut fields) = shapes.fields(&shape).cloned() else {
            let whole = Member {
                is_required: body["required"] == true,
                ..Member::optional(shape, shapes.description(body))
            };
            let placeholder = self.add("body", "request", whole);
            self.http.insert(
                key.to_owned(),
                if is_form { json!({ "body": placeholder }) } else { placeholder.into() },
            );
            return;
        };
        if is_multipart {
            self.files(&media["schema"], &mut fields, shapes.document);
        }
        // A POST to a collection creates, and has nothing to empty.
        let updates = !is_multipart
            && (matches!(operation.method, "patch" | "put") || operation.path.ends_with('}'));
        let mut placed = Map::new();
        let mut emptied = Vec::new();
        for (wire, mut field) in fields {
            // Where `clear` sends the `null`, the argument is left out.
            if updates && field.is_required && field.is_nullable && !wire.contains('.') {
                field.is_required = false;
                emptied.push(wire.clone());
            }
            match (&media["encoding"][&wire], &field.shape) {
                _ if !is_form => {}
                (Value::Null, Shape::Record(_) | Shape::Map(_)) => {
                    drop(self.styles.insert(wire.clone(), "json".into()))
                }
                (rules, shape) => self.style(&wire, rules, shape),
            }
            placed.insert(wire.clone(), self.add(&wire, "body", field).into());
        }
        self.body = Some((key, placed));
        // Many services wrap the fields in one object, as in `{"ticket": {…}}`, and JSON:API in two.
        let mut places = shapes.nullable_places(&shape, if is_form { 0 } else { 2 });
        places.retain(|place| place.matches('.').count() < 2 || place.starts_with("data."));
        places.extend(emptied);
        if updates && !places.is_empty() {
            if self.params.iter().any(|(name, _)| name == CLEAR) {
                shapes
                    .notes
                    .push("no field can be emptied: a parameter is named `clear`".to_owned());
            } else {
                self.http.insert(CLEAR.to_owned(), places.into());
            }
        }
    }

    /// Takes the files out of `fields`. Of a list of files, a call sends one.
    fn files(
        &mut self,
        schema: &Value,
        fields: &mut IndexMap<String, Member>,
        document: &Document,
    ) {
        let mut parts = Parts::default();
        parts.gather(document, schema, true, 0);
        let is_binary = |schema: &Value| {
            let schema = document.resolve(schema).unwrap_or(schema);
            schema["format"] == "binary" || schema.get("contentMediaType").is_some()
        };
        for (wire, schema, _) in parts.all_properties() {
            let is_file = is_binary(schema) || is_binary(&schema["items"]);
            let Some(field) = is_file.then(|| fields.shift_remove(wire)).flatten() else {
                continue;
            };
            let description = format!("{}. In Base64.", field.description.trim_end_matches('.'));
            let contents = text_parameter(
                description.trim_start_matches(['.', ' ']).to_owned(),
                field.is_required,
            );
            let contents = self.add(wire, "file", contents);
            let name = text_parameter(
                "The file's name, with its extension.".to_owned(),
                field.is_required,
            );
            let name = self.add(&format!("{wire}_name"), "file", name);
            self.http.shift_remove("multipart");
            self.http.entry("files").or_insert(json!({}))[wire] =
                json!({ "bytes": contents.trim_matches(['{', '}']), "name": name });
        }
    }
}
