//! A composed schema, flattened.

use catalogen_formats::json::{is_required, items, members, text};
use serde_json::Value;

use super::document::Document;

pub(super) const MAX_DEPTH: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Side {
    Request,
    Response,
}

/// The schemas that one schema is composed of, each with whether it surely applies.
#[derive(Default)]
pub(super) struct Parts<'a>(pub Vec<(&'a Value, bool)>);

fn kinds_of(part: &Value) -> Vec<&str> {
    match (&part["type"], part.get("const").or(part["enum"].get(0))) {
        (Value::String(kind), _) => vec![kind.as_str()],
        (Value::Array(kinds), _) => kinds.iter().map(text).collect(),
        _ if part.get("properties").or(part.get("additionalProperties")).is_some() => {
            vec!["object"]
        }
        _ if part.get("items").is_some() => vec!["array"],
        (_, Some(Value::String(_))) => vec!["string"],
        _ => Vec::new(),
    }
}

/// Whether `schema`, or the one that it refers to, has this flag.
pub(super) fn is_marked(document: &Document, schema: &Value, flag: &str) -> bool {
    schema[flag] == true || document.resolve(schema).is_ok_and(|target| target[flag] == true)
}

impl<'a> Parts<'a> {
    /// Flattens `allOf`, `oneOf` and `anyOf`. Only what is reached through `allOf` alone is certain.
    pub fn gather(
        &mut self,
        document: &'a Document,
        schema: &'a Value,
        is_certain: bool,
        depth: usize,
    ) {
        let schema = document.resolve(schema).unwrap_or(&Value::Null);
        if depth > MAX_DEPTH
            || schema["type"] == "null"
            || self.0.iter().any(|(known, _)| std::ptr::eq(*known, schema))
        {
            return;
        }
        self.0.push((schema, is_certain));
        for keyword in ["allOf", "oneOf", "anyOf"] {
            let forms = items(&schema[keyword]);
            let is_sole = forms.iter().filter(|form| form["type"] != "null").count() == 1;
            forms.iter().for_each(|form| {
                self.gather(
                    document,
                    form,
                    is_certain && (keyword == "allOf" || is_sole),
                    depth + 1,
                )
            });
        }
    }

    pub fn keyword(&self, keyword: &str) -> Option<&'a Value> {
        self.0.iter().filter(|(_, is_certain)| *is_certain).find_map(|(part, _)| part.get(keyword))
    }

    pub fn kinds(&self) -> Vec<&'a str> {
        let kinds =
            self.0.iter().flat_map(|(part, _)| kinds_of(part)).filter(|kind| *kind != "null");
        indexmap::IndexSet::<_>::from_iter(kinds).into_iter().collect()
    }

    /// Of a union, the forms of this kind.
    pub fn of_kind(&self, kind: &str) -> Self {
        let applies = |(part, is_certain): &(&Value, bool)| match &kinds_of(part)[..] {
            [] => *is_certain,
            own => own.contains(&kind),
        };
        Self(self.0.iter().copied().filter(applies).collect())
    }

    /// Every property, with whether it surely applies.
    pub fn all_properties(&self) -> impl Iterator<Item = (&'a String, &'a Value, bool)> {
        self.0.iter().flat_map(|(part, is_certain)| {
            members(&part["properties"]).map(|(name, schema)| (name, schema, *is_certain))
        })
    }

    /// Those that travel on `side`.
    ///
    /// A reference to another record is its `id`, which is `readOnly` in that record's own schema.
    /// So a request keeps such a property wherever it is required.
    pub fn properties(
        &self,
        document: &'a Document,
        side: Side,
    ) -> impl Iterator<Item = (&'a String, &'a Value, bool)> {
        self.all_properties().filter(move |(name, schema, _)| match side {
            Side::Request => {
                !is_marked(document, schema, "readOnly")
                    || self.0.iter().any(|(part, _)| is_required(part, name))
            }
            Side::Response => !is_marked(document, schema, "writeOnly"),
        })
    }

    pub fn has_fields(&self, document: &'a Document, side: Side) -> bool {
        self.properties(document, side).next().is_some()
    }

    /// The values allowed, if every form lists its own.
    pub fn choices(&self, kind: &str) -> Option<Vec<Value>> {
        let listed = |part: &'a Value| {
            part.get("const")
                .map(std::slice::from_ref)
                .or(part["enum"].as_array().map(Vec::as_slice))
        };
        let mut forms =
            self.0.iter().filter(|(_, is_certain)| !is_certain).map(|(part, _)| listed(part));
        let all = match self
            .0
            .iter()
            .filter(|(_, is_certain)| *is_certain)
            .find_map(|(part, _)| listed(part))
        {
            Some(own) => own.to_vec(),
            None => forms.try_fold(Vec::new(), |all, more| Some([&all, more?].concat()))?,
        };
        let spelt = all.into_iter().filter_map(|choice| match (kind, choice) {
            ("string", choice @ (Value::Number(_) | Value::Bool(_))) => {
                Some(choice.to_string().into())
            }
            ("string", choice @ Value::String(_)) => Some(choice),
            ("integer", choice) if choice.is_i64() => Some(choice),
            _ => None,
        });
        Some(indexmap::IndexSet::<Value>::from_iter(spelt).into_iter().collect::<Vec<_>>())
            .filter(|choices| !choices.is_empty())
    }

    /// A keyword's value, with an exclusive bound of either version as the nearest inclusive one.
    pub fn bound(&self, keyword: &str, kind: &str) -> Option<Value> {
        let (exclusive, step) = match keyword {
            "minimum" => (self.keyword("exclusiveMinimum"), 1),
            "maximum" => (self.keyword("exclusiveMaximum"), -1),
            _ => (None, 0),
        };
        let edge = match exclusive {
            Some(edge @ Value::Number(_)) => edge,
            Some(Value::Bool(true)) => self.keyword(keyword)?,
            _ => return self.keyword(keyword).cloned(),
        };
        Some(
            edge.as_i64()
                .filter(|_| kind == "integer")
                .map_or_else(|| edge.clone(), |edge| edge.saturating_add(step).into()),
        )
    }

    pub fn examples(&self) -> impl Iterator<Item = &'a Value> {
        self.0
            .iter()
            .flat_map(|(part, _)| part.get("example").into_iter().chain(items(&part["examples"])))
    }
}
