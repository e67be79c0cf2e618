//! The document's schemas as the catalog's types.
//!
//! A request keeps the document's constraints. A response is read tolerantly, since real APIs omit
//! fields, send null and add values to enums more freely than their documents admit.

mod budget;
mod constraints;
mod examples;
mod merge;
mod write;

use std::collections::HashMap;

use catalogen_formats::json::{is_required, items, members, text};
use catalogen_spec::identifiers::Names;
use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::document::Document;
use super::parts::{MAX_DEPTH, Parts, Side, is_marked};
use crate::prose;

const MAX_DESCRIPTION_LENGTH: usize = 160;
/// Types are written out in full in a tool's schema, and some documents link everything to everything.
const MAX_PARTS: usize = 3000;

#[derive(Clone, PartialEq)]
pub(super) enum Shape {
    Any,
    /// A built-in type's name, and its constraints under the catalog's keys.
    Scalar(&'static str, Map<String, Value>),
    List(Box<Shape>, Map<String, Value>),
    Map(Box<Shape>),
    /// An index into [`Shapes::records`].
    Record(usize),
    /// Each of another kind.
    Union(Vec<Shape>),
}

#[derive(Clone, PartialEq)]
pub(super) struct Member {
    pub shape: Shape,
    pub is_required: bool,
    /// Whether the document lets a request send `null` for it.
    pub is_nullable: bool,
    pub description: String,
    pub default: Option<Value>,
}

impl Member {
    pub fn optional(shape: Shape, description: String) -> Self {
        Self { shape, is_required: false, is_nullable: false, description, default: None }
    }
}

#[derive(Default)]
struct Record<'a> {
    /// The component that it comes from.
    origin: Option<String>,
    /// Its name in the catalog, once it is written.
    name: Option<String>,
    fields: IndexMap<String, Member>,
    /// The properties that a request leaves out, unless an example sends them.
    read_only: HashMap<String, &'a Value>,
    /// The size of its schema, once it is complete.
    parts: usize,
}

pub(super) struct Shapes<'a> {
    pub document: &'a Document,
    records: Vec<Record<'a>>,
    /// By where the schema is in the document, so that none is read twice.
    known: HashMap<(*const Value, Side), Shape>,
    types: Map<String, Value>,
    names: Names,
    /// What could not be expressed for the current operation.
    pub notes: Vec<String>,
}

/// The `X` in `allOf: [X]` and `anyOf: [X, null]`, which only describe a reference or make it optional.
fn wrapped(schema: &Value) -> Option<&Value> {
    let adds_nothing = |part: &Value| {
        members(part).all(|(key, value)| {
            ["description", "nullable", "title"].contains(&key.as_str())
                || (key == "type" && value == "null")
        })
    };
    let mut parts = ["allOf", "anyOf", "oneOf"]
        .into_iter()
        .flat_map(|keyword| items(&schema[keyword]))
        .filter(|part| !adds_nothing(part));
    let is_bare = members(schema).all(|(key, _)| {
        ["anyOf", "oneOf", "default", "description", "title"].contains(&key.as_str())
    });
    let is_plain = schema.get("properties").is_none() && schema.get("required").is_none();
    parts.next().filter(|only| {
        is_plain
            && parts.next().is_none()
            && (schema.get("allOf").is_some() || (only.get("$ref").is_some() && is_bare))
    })
}

impl<'a> Shapes<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self {
            document,
            records: Vec::new(),
            known: HashMap::new(),
            types: Map::new(),
            names: Names::default(),
            notes: Vec::new(),
        }
    }

    pub fn fields(&self, shape: &Shape) -> Option<&IndexMap<String, Member>> {
        if let Shape::Record(index) = shape { Some(&self.records[*index].fields) } else { None }
    }

    /// A record that is no part of the document.
    pub fn new_record(&mut self, fields: IndexMap<String, Member>) -> Shape {
        let parts = 1 + fields.values().map(|member| self.parts(&member.shape)).sum::<usize>();
        self.records.push(Record { fields, parts, ..Record::default() });
        Shape::Record(self.records.len() - 1)
    }

    pub fn of(&mut self, schema: &'a Value, side: Side, depth: usize) -> Shape {
        if let Some(inner) = wrapped(schema) {
            return self.of(inner, side, depth + 1);
        }
        let reference = schema["$ref"].as_str();
        let resolved = self.document.resolve(schema);
        let key = (std::ptr::from_ref(resolved.as_deref().unwrap_or(schema)), side);
        if let Some(known) = self.known.get(&key) {
            // A record that holds itself needs a name.
            if let Shape::Record(index) = *known
                && self.records[index].parts == 0
            {
                self.records[index].origin.get_or_insert_with(|| "nested".to_owned());
            }
            return known.clone();
        }
        let schema = match resolved {
            Ok(schema) if depth <= MAX_DEPTH => schema,
            outcome => {
                self.notes.push(format!(
                    "a schema became `any`: {}",
                    outcome
                        .err()
                        .map_or("it is nested too deeply".to_owned(), |reason| reason.to_string())
                ));
                return Shape::Any;
            }
        };
        let mut parts = Parts::default();
        parts.gather(self.document, schema, true, depth);
        let mut shape = if parts.has_fields(self.document, side)
            && parts.kinds().iter().all(|kind| *kind == "object")
        {
            let index = self.records.len();
            let origin =
                reference.and_then(|reference| reference.rsplit('/').next()).map(String::from);
            self.records.push(Record { origin, ..Record::default() });
            // Known before its fields are, so that a cycle finds it.
            self.known.insert(key, Shape::Record(index));
            self.fill_record(index, &parts, side, depth);
            Shape::Record(index)
        } else {
            self.known.extend(reference.map(|_| (key, Shape::Any)));
            self.of_kinds(&parts, side, depth)
        };
        if side == Side::Response {
            parts.examples().for_each(|example| shape = self.widened(&shape, example));
        }
        self.known.insert(key, shape.clone());
        shape
    }

    fn fill_record(&mut self, index: usize, parts: &Parts<'a>, side: Side, depth: usize) {
        let mut fields = IndexMap::<String, Member>::new();
        let mut size = 1;
        for (name, schema, is_certain) in parts.properties(self.document, side) {
            let mut shape = self.of(schema, side, depth + 1);
            if size + self.parts(&shape) > MAX_PARTS {
                self.notes.push(format!(
                    "`{}` became `any`: written out, it would make the schema too large",
                    name.escape_debug()
                ));
                shape = Shape::Any;
            }
            size += self.parts(&shape);
            // The document requires a `readOnly` property only of a response.
            let is_required = side == Side::Request
                && !is_marked(self.document, schema, "readOnly")
                && parts.0.iter().any(|(part, is_certain)| *is_certain && is_required(part, name));
            let description =
                if side == Side::Request { self.description(schema) } else { String::new() };
            let is_nullable = side == Side::Request && self.is_nullable(schema);
            match fields.get_mut(name) {
                Some(known) if !is_certain => known.shape = self.either(&known.shape, &shape, 0),
                Some(known) => {
                    let later =
                        Member { shape, is_required, is_nullable, description, default: None };
                    *known = self.refined(known, &later, 0);
                }
                None => drop(fields.insert(
                    name.clone(),
                    Member { shape, is_required, is_nullable, description, default: None },
                )),
            }
        }
        let others = parts.all_properties().filter(|(name, ..)| !fields.contains_key(*name));
        self.records[index].read_only =
            others.map(|(name, schema, _)| (name.clone(), schema)).collect();
        self.records[index].fields = fields;
        self.records[index].parts = size;
    }

    fn is_nullable(&self, schema: &'a Value) -> bool {
        let says_so = |form: &Value| {
            form["nullable"] == true
                || form["x-nullable"] == true
                || form["type"] == "null"
                || items(&form["type"]).iter().any(|kind| kind == "null")
        };
        let resolved = self.document.resolve(schema).unwrap_or(schema);
        let forms =
            ["allOf", "anyOf", "oneOf"].iter().flat_map(|keyword| items(&resolved[keyword]));
        [schema, resolved].into_iter().chain(forms).any(says_so)
    }

    /// The dotted places of the nullable fields in `shape`, down to `depth` records below it.
    pub fn nullable_places(&self, shape: &Shape, depth: usize) -> Vec<String> {
        let mut places = Vec::new();
        let fields = self.fields(shape).into_iter().flatten();
        for (name, member) in fields.filter(|(name, _)| !name.contains('.')) {
            places.extend((member.is_nullable && !member.is_required).then(|| name.clone()));
            if depth > 0 {
                let below = self.nullable_places(&member.shape, depth - 1);
                places.extend(below.iter().map(|place| format!("{name}.{place}")));
            }
        }
        places
    }

    fn parts(&self, shape: &Shape) -> usize {
        match shape {
            Shape::Record(index) => self.records[*index].parts.max(1),
            Shape::List(inner, _) | Shape::Map(inner) => 1 + self.parts(inner),
            Shape::Union(forms) => forms.iter().map(|form| self.parts(form)).sum(),
            _ => 1,
        }
    }

    pub fn description(&self, schema: &'a Value) -> String {
        let own = schema.get("description").or(self
            .document
            .resolve(schema)
            .ok()
            .and_then(|target| target.get("description")));
        prose::plain(own.map_or("", text), MAX_DESCRIPTION_LENGTH)
    }

    /// A union, or a shape that is no record.
    fn of_kinds(&mut self, parts: &Parts<'a>, side: Side, depth: usize) -> Shape {
        let kinds = parts.kinds();
        let form = |kind: &&str| {
            let own = parts.of_kind(kind);
            if *kind != "object" || !own.has_fields(self.document, side) {
                return self.without_fields(&own, kind, side, depth);
            }
            let index = self.records.len();
            self.records.push(Record::default());
            self.fill_record(index, &own, side, depth);
            Shape::Record(index)
        };
        let forms = Vec::from_iter(kinds.iter().map(form));
        forms.into_iter().reduce(|a, b| self.either(&a, &b, 0)).unwrap_or(Shape::Any)
    }

    fn without_fields(&mut self, parts: &Parts<'a>, kind: &str, side: Side, depth: usize) -> Shape {
        let inner = |shapes: &mut Self, keyword: &str| {
            let each: Vec<_> = parts
                .0
                .iter()
                .filter_map(|(part, _)| part.get(keyword))
                .filter(|inner| inner.is_object())
                .map(|inner| shapes.of(inner, side, depth + 1))
                .collect();
            Box::new(each.into_iter().reduce(|a, b| shapes.either(&a, &b, 0)).unwrap_or(Shape::Any))
        };
        let format = parts.keyword("format").map_or("", text);
        let name = match kind {
            "array" => {
                return Shape::List(inner(self, "items"), self.constraints(parts, "array", side));
            }
            "object" => {
                return Some(Shape::Map(inner(self, "additionalProperties")))
                    .filter(|map| side == Side::Request || *map != Shape::Map(Shape::Any.into()))
                    .unwrap_or(Shape::Any);
            }
            "string" if side == Side::Request && format == "date" => {
                return Shape::Scalar("date", Map::new());
            }
            "string" if side == Side::Request && format == "date-time" => {
                return Shape::Scalar("datetime", Map::new());
            }
            "string" => "string",
            "integer" => "integer",
            "number" => "number",
            "boolean" => "boolean",
            _ => return Shape::Any,
        };
        Shape::Scalar(name, self.constraints(parts, name, side))
    }
}
