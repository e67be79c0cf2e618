//! The one projector: applies `returns` to what a service or a database gave.
//!
//! It is compiled from the declared type's schema, so a served tool and a generated one cannot differ.

#![cfg_attr(
    not(any(feature = "rest", feature = "sqlite", feature = "postgres")),
    allow(dead_code, reason = "only live backends project")
)]

mod project;
pub(crate) mod raw;
mod scalar;

use catalogen_rules::{Constraint, Literal};
use schemars::JsonSchema;
use serde_json::Value;

use crate::Envelope;

/// The schema keyword for a field that has another name or place in the source, such as `price.net`.
pub const FROM: &str = "x-catalogen-from";

/// The most that one result holds. The model is told what was cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Caps {
    /// Items of a list that is the whole result.
    pub rows: usize,
    /// Bytes of JSON.
    pub bytes: usize,
}

impl Default for Caps {
    fn default() -> Self {
        Self { rows: 100, bytes: 60_000 }
    }
}

#[derive(Clone, Copy)]
#[cfg_attr(
    not(all(feature = "rest", any(feature = "sqlite", feature = "postgres"))),
    allow(dead_code, reason = "each backend has its own")
)]
pub(crate) enum Origin<'a> {
    /// With what takes credentials out of its text.
    Service(&'a dyn Fn(String) -> String),
    /// Where booleans can be 0 and 1, and lists and objects can be JSON in text.
    Postgres,
    /// The same, and a number with a fraction is always a float.
    Sqlite,
}

impl Origin<'_> {
    fn is_database(self) -> bool {
        !matches!(self, Self::Service(_))
    }

    fn redacted(self, text: String) -> String {
        match self {
            Self::Service(redact) => redact(text),
            Self::Postgres | Self::Sqlite => text,
        }
    }
}

/// What may leave the server, and how much of it.
#[derive(Debug)]
pub struct Shape {
    root: Node,
    definitions: Vec<Node>,
    pub(crate) caps: Caps,
    envelope: Envelope,
}

#[derive(Debug)]
struct Node {
    kind: Kind,
    constraints: Vec<Constraint>,
}

#[derive(Debug)]
enum Kind {
    Any,
    Scalar(Scalar),
    List(Box<Node>),
    Map(Box<Node>),
    Object(Vec<Field>),
    /// An index into [`Shape::definitions`].
    Defined(usize),
}

#[derive(Debug)]
enum Scalar {
    Text,
    Choice(Vec<String>),
    Integer,
    Number,
    Decimal,
    Boolean,
    Date,
    DateTime,
}

#[derive(Debug)]
struct Field {
    name: String,
    from: String,
    is_required: bool,
    node: Node,
}

impl Shape {
    /// The shape of a generated type.
    pub fn of<T: JsonSchema>() -> Self {
        let mut generator =
            schemars::generate::SchemaSettings::draft2020_12().for_serialize().into_generator();
        let mut schema = generator.subschema_for::<T>();
        schema.insert("$defs".to_owned(), generator.take_definitions(false).into());
        Self::from_schema(schema.as_value())
    }

    /// The shape that a catalog's type describes.
    pub fn from_schema(schema: &Value) -> Self {
        let definitions = schema["$defs"].as_object().into_iter().flatten();
        let names: Vec<_> =
            definitions.clone().map(|(name, _)| format!("#/$defs/{name}")).collect();
        let definitions = definitions.map(|(_, schema)| Node::of(schema, &names)).collect();
        let mut shape = Self {
            root: Node::of(schema, &names),
            definitions,
            caps: Caps::default(),
            envelope: Envelope::None,
        };
        shape.envelope = match shape.kind(&shape.root) {
            Kind::Object(fields) if fields.iter().any(|field| field.name == "truncated") => {
                Envelope::None
            }
            _ if !shape.can_grow(&shape.root, &mut Vec::new()) => Envelope::None,
            Kind::Object(_) => Envelope::Trimmed,
            _ => Envelope::Capped,
        };
        shape
    }

    /// Replaces the default caps.
    #[must_use]
    pub fn capped(mut self, rows: usize, bytes: usize) -> Self {
        self.caps = Caps { rows, bytes };
        self
    }

    /// How its results travel.
    pub fn envelope(&self) -> Envelope {
        self.envelope
    }

    fn kind<'a>(&'a self, node: &'a Node) -> &'a Kind {
        if let Kind::Defined(index) = node.kind {
            &self.definitions[index].kind
        } else {
            &node.kind
        }
    }

    /// The whole result, or each of its items.
    fn row(&self) -> &Kind {
        match self.kind(&self.root) {
            Kind::List(item) => self.kind(item),
            kind => kind,
        }
    }

    fn can_grow(&self, node: &Node, visited: &mut Vec<usize>) -> bool {
        match &node.kind {
            Kind::Scalar(_) => false,
            Kind::Any | Kind::List(_) | Kind::Map(_) => true,
            Kind::Object(fields) => fields.iter().any(|field| self.can_grow(&field.node, visited)),
            Kind::Defined(index) if visited.contains(index) => false,
            Kind::Defined(index) => {
                visited.push(*index);
                self.can_grow(&self.definitions[*index], visited)
            }
        }
    }
}

#[cfg(any(feature = "postgres", feature = "sqlite"))]
impl Shape {
    /// Whether the result is all the rows, not one.
    pub(crate) fn is_list(&self) -> bool {
        matches!(self.kind(&self.root), Kind::List(_) | Kind::Any)
    }

    /// Whether a row is an object of its columns, not the value of its only one.
    pub(crate) fn has_record_rows(&self) -> bool {
        matches!(self.row(), Kind::Object(_) | Kind::Any | Kind::Map(_))
    }

    pub(crate) fn uses_column(&self, column: &str) -> bool {
        let Kind::Object(fields) = self.row() else { return true };
        fields.iter().any(|field| field.is_from(column))
    }
}

#[cfg(feature = "rest")]
impl Shape {
    pub(crate) fn is_text(&self) -> bool {
        matches!(self.kind(&self.root), Kind::Scalar(Scalar::Text))
    }

    /// The JSON that an answer with no body amounts to.
    pub(crate) fn of_empty_answer(&self) -> &'static str {
        match self.kind(&self.root) {
            Kind::Object(fields) if fields.iter().all(|field| !field.is_required) => "{}",
            Kind::Map(_) => "{}",
            _ => "null",
        }
    }

    /// Whether it is a record with a field that is read from `member`.
    pub(crate) fn has_field_from(&self, member: &str) -> bool {
        let Kind::Object(fields) = self.kind(&self.root) else { return false };
        fields.iter().any(|field| field.is_from(member))
    }

    /// Whether `json` would be projected as records with nothing in them.
    pub(crate) fn misses_every_field(&self, json: &str) -> bool {
        let Kind::Object(fields) = self.row() else { return false };
        // The projector names a required field that is missing.
        if fields.iter().any(|field| field.is_required) {
            return false;
        }
        let is_miss = |record: &str| {
            raw::members(record).is_some_and(|members| {
                !members.keys().any(|name| fields.iter().any(|field| field.is_from(name)))
            })
        };
        match raw::items(json) {
            Some(items) => !items.is_empty() && items.iter().all(|item| is_miss(item.get())),
            None => matches!(self.kind(&self.root), Kind::Object(_)) && is_miss(json),
        }
    }

    pub(crate) fn is_any(&self) -> bool {
        matches!(self.kind(&self.root), Kind::Any)
    }
}

impl Field {
    fn is_from(&self, member: &str) -> bool {
        self.from == member || self.from.split('.').next() == Some(member)
    }
}

impl Node {
    fn of(schema: &Value, names: &[String]) -> Self {
        let inner = |keyword: &str| Box::new(Self::of(&schema[keyword], names));
        let kind = match (schema["type"].as_str(), schema["format"].as_str()) {
            _ if let Some(index) = names.iter().position(|name| schema["$ref"] == *name) => {
                Kind::Defined(index)
            }
            (Some("string"), _) if let Some(choices) = schema["enum"].as_array() => {
                Kind::Scalar(Scalar::Choice(
                    choices.iter().filter_map(Value::as_str).map(String::from).collect(),
                ))
            }
            (Some("string"), Some("decimal")) => Kind::Scalar(Scalar::Decimal),
            (Some("string"), Some("date")) => Kind::Scalar(Scalar::Date),
            (Some("string"), Some("date-time")) => Kind::Scalar(Scalar::DateTime),
            (Some("string"), _) => Kind::Scalar(Scalar::Text),
            (Some("integer"), _) => Kind::Scalar(Scalar::Integer),
            (Some("number"), _) => Kind::Scalar(Scalar::Number),
            (Some("boolean"), _) => Kind::Scalar(Scalar::Boolean),
            (Some("array"), _) => Kind::List(inner("items")),
            (Some("object"), _) if schema["additionalProperties"] != false => {
                Kind::Map(inner("additionalProperties"))
            }
            (Some("object"), _) => {
                let field = |(name, field): (&String, &Value)| Field {
                    name: name.clone(),
                    from: field[FROM].as_str().unwrap_or(name).to_owned(),
                    is_required: schema["required"]
                        .as_array()
                        .is_some_and(|required| required.iter().any(|required| required == name)),
                    node: Self::of(field, names),
                };
                Kind::Object(
                    schema["properties"].as_object().into_iter().flatten().map(field).collect(),
                )
            }
            _ => Kind::Any,
        };
        let constraint = |(keyword, value): (&String, &Value)| {
            Constraint::parse(keyword, Literal::of(value))?.ok()
        };
        Self {
            kind,
            constraints: schema.as_object().into_iter().flatten().filter_map(constraint).collect(),
        }
    }
}
