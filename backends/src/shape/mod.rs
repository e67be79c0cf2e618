//! The one projector: applies `returns` to what a service or a database gave.
//!
//! It is compiled from the declared type's schema, so a served tool and a generated one cannot differ.

#![cfg_attr(not(feature = "live"), allow(dead_code, reason = "only live backends project"))]

mod project;
mod scalar;
pub(crate) mod select;

use std::borrow::Cow;
use std::sync::LazyLock;

use catalogen_rules::schema::{Node, Property, Schema, Type};
use schemars::JsonSchema;
use serde_json::Value;

use crate::Envelope;

/// The most that one result holds. The model is told what was cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Caps {
    /// Items of a list that is the whole result.
    pub rows: usize,
    /// Bytes of JSON.
    pub bytes: usize,
}

impl Caps {
    /// The most bytes of what cannot be cut, such as one record with a long text. Under the default cap
    /// that goes whole, since a host would show more of it than an error does.
    pub(crate) fn uncut_bytes(self) -> usize {
        if self.bytes == Self::default().bytes { 60_000 } else { self.bytes }
    }
}

impl Default for Caps {
    fn default() -> Self {
        // Codex cuts the middle out of a result of over about 12,000 characters.
        Self { rows: 100, bytes: 10_000 }
    }
}

#[derive(Clone, Copy)]
#[cfg_attr(
    not(all(feature = "rest", feature = "sqlite", feature = "postgres")),
    allow(dead_code, reason = "each backend has its own")
)]
pub(crate) enum Origin<'a> {
    Service {
        /// Takes credentials out of its text.
        redact: &'a dyn Fn(String) -> String,
        /// Whether an optional field of the wrong type is left out, and no error.
        is_lenient: bool,
    },
    /// Where booleans can be 0 and 1, and lists and objects can be JSON in text.
    Database,
    /// The same, and a number with a fraction is always a float.
    Sqlite,
    /// Results that were projected once, and so have their fields' own names.
    Steps {
        /// Whether they are the members of one object, in which the result's fields have places.
        is_record: bool,
    },
}

impl Origin<'_> {
    fn is_database(self) -> bool {
        matches!(self, Self::Database | Self::Sqlite)
    }

    /// Where a field at this depth is found.
    fn place(self, field: &Property, depth: usize) -> &str {
        match self {
            Self::Steps { is_record } if depth > 0 || !is_record => &field.name,
            _ => &field.from,
        }
    }

    fn is_lenient(self) -> bool {
        matches!(self, Self::Service { is_lenient: true, .. })
    }

    fn redacted(self, text: Cow<'_, str>) -> Cow<'_, str> {
        match self {
            Self::Service { redact, .. } => redact(text.into_owned()).into(),
            Self::Database | Self::Sqlite | Self::Steps { .. } => text,
        }
    }
}

/// What may leave the server, and how much of it.
#[derive(Debug)]
pub struct Shape {
    schema: Schema,
    pub(crate) caps: Caps,
    envelope: Envelope,
    is_internal: bool,
}

/// A node, as one of the catalog's types.
#[derive(Clone, Copy)]
enum Kind<'a> {
    Any,
    Scalar(Scalar<'a>),
    List(&'a Node),
    Map(&'a Node),
    Record(&'a [Property]),
    Union(&'a [Node]),
}

#[derive(Clone, Copy)]
enum Scalar<'a> {
    Text,
    /// Each as JSON.
    Choice(&'a [String]),
    Integer,
    Number,
    Decimal,
    Boolean,
    Date,
    DateTime,
}

static ANY: LazyLock<Node> = LazyLock::new(Node::default);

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
    ///
    /// # Panics
    ///
    /// If `schema` is not that of a type that has passed the catalog's checks.
    pub fn from_schema(schema: &Value) -> Self {
        let mut schema = schema.clone();
        remove_number_formats(&mut schema);
        let schema = Schema::compile(&schema).expect("a catalog's type has only known keywords");
        let mut shape =
            Self { schema, caps: Caps::default(), envelope: Envelope::None, is_internal: false };
        shape.envelope = match shape.root() {
            Kind::Record(fields) if fields.iter().any(|field| field.name == "truncated") => {
                Envelope::None
            }
            _ if !shape.can_grow(&shape.schema.root, &mut Vec::new()) => Envelope::None,
            Kind::Record(_) => Envelope::Trimmed,
            _ => Envelope::Capped,
        };
        shape
    }

    /// Replaces the default caps.
    #[must_use]
    pub fn capped(mut self, caps: Caps) -> Self {
        self.caps = caps;
        self
    }

    /// Replaces the envelope that its type calls for.
    #[must_use]
    pub fn within(mut self, envelope: Envelope) -> Self {
        self.envelope = envelope;
        self
    }

    /// For a result that other code reads, which a note that a field was left out would make
    /// count as incomplete.
    #[must_use]
    pub fn internal(mut self) -> Self {
        self.is_internal = true;
        self
    }

    /// How its results travel.
    pub fn envelope(&self) -> Envelope {
        self.envelope
    }

    /// Of a record, where each field is taken from.
    pub(crate) fn origins(&self) -> Vec<&str> {
        let Kind::Record(fields) = self.root() else { return Vec::new() };
        fields.iter().map(|field| field.from.as_str()).collect()
    }

    fn root(&self) -> Kind<'_> {
        self.kind(&self.schema.root)
    }

    fn kind<'a>(&'a self, node: &'a Node) -> Kind<'a> {
        let node = self.schema.resolve(node);
        let additional = node.additional.as_deref().unwrap_or(&ANY);
        match node.types[..] {
            [Type::String] => Kind::Scalar(match (&node.choices, node.format()) {
                (Some(choices), _) => Scalar::Choice(choices),
                _ if node.is_decimal => Scalar::Decimal,
                (_, Some(format)) if format.name == "date" => Scalar::Date,
                (_, Some(format)) if format.name == "date-time" => Scalar::DateTime,
                _ => Scalar::Text,
            }),
            [Type::Integer] => Kind::Scalar(Scalar::Integer),
            [Type::Number] => Kind::Scalar(Scalar::Number),
            [Type::Boolean] => Kind::Scalar(Scalar::Boolean),
            [Type::Array] => Kind::List(node.items.as_deref().unwrap_or(&ANY)),
            [Type::Object] if additional.admits_nothing => Kind::Record(node.properties.in_order()),
            [Type::Object] => Kind::Map(additional),
            [] if !node.any_of.is_empty() => Kind::Union(&node.any_of),
            _ => Kind::Any,
        }
    }

    /// The whole result, or each of its items.
    fn row(&self) -> Kind<'_> {
        match self.root() {
            Kind::List(item) => self.kind(item),
            kind => kind,
        }
    }

    fn can_grow(&self, node: &Node, visited: &mut Vec<usize>) -> bool {
        if let Some(index) = node.reference {
            if visited.contains(&index) {
                return false;
            }
            visited.push(index);
        }
        match self.kind(node) {
            Kind::Scalar(_) => false,
            Kind::Union(forms) => forms.iter().any(|form| self.can_grow(form, visited)),
            Kind::Any | Kind::List(_) | Kind::Map(_) => true,
            Kind::Record(fields) => fields.iter().any(|field| self.can_grow(&field.node, visited)),
        }
    }
}

/// schemars notes the Rust type of each number, such as `int64`, which is no rule.
fn remove_number_formats(schema: &mut Value) {
    if let Value::Array(forms) = schema {
        forms.iter_mut().for_each(remove_number_formats);
    }
    let Value::Object(keywords) = schema else { return };
    if keywords.get("type").is_some_and(|ty| ty == "integer" || ty == "number") {
        keywords.shift_remove("format");
    }
    keywords.values_mut().for_each(remove_number_formats);
}

#[cfg(feature = "sql")]
impl Shape {
    /// Whether the result is all the rows, not one.
    pub(crate) fn is_list(&self) -> bool {
        matches!(self.root(), Kind::List(_) | Kind::Any)
    }

    /// Whether a row is an object of its columns, not the value of its only one.
    pub(crate) fn has_record_rows(&self) -> bool {
        matches!(self.row(), Kind::Record(_) | Kind::Any | Kind::Map(_))
    }

    pub(crate) fn uses_column(&self, column: &str) -> bool {
        let Kind::Record(fields) = self.row() else { return true };
        fields.iter().any(|field| is_from(field, column))
    }
}

#[cfg(feature = "rest")]
impl Shape {
    pub(crate) fn is_text(&self) -> bool {
        matches!(self.root(), Kind::Scalar(Scalar::Text))
    }

    /// The JSON that an answer with no body amounts to.
    pub(crate) fn of_empty_answer(&self) -> &'static str {
        match self.root() {
            Kind::Record(fields) if fields.iter().all(|field| !field.is_required) => "{}",
            Kind::Map(_) => "{}",
            _ => "null",
        }
    }

    /// Whether it is a record with a field that is read from `member`.
    pub(crate) fn has_field_from(&self, member: &str) -> bool {
        let Kind::Record(fields) = self.root() else { return false };
        fields.iter().any(|field| is_from(field, member))
    }

    /// Whether `json` would be projected as records with nothing in them.
    pub(crate) fn misses_every_field(&self, json: &str) -> bool {
        use catalogen_rules::raw;

        let Kind::Record(fields) = self.row() else { return false };
        // The projector names a required field that is missing.
        if fields.iter().any(|field| field.is_required) {
            return false;
        }
        let is_miss = |record: &str| {
            raw::members(record).is_some_and(|members| {
                !members.iter().any(|(name, _)| fields.iter().any(|field| is_from(field, name)))
            })
        };
        match raw::items(json) {
            Some(items) => !items.is_empty() && items.iter().all(|item| is_miss(item.get())),
            None => matches!(self.root(), Kind::Record(_)) && is_miss(json),
        }
    }

    pub(crate) fn is_any(&self) -> bool {
        matches!(self.root(), Kind::Any)
    }
}

fn is_from(field: &Property, member: &str) -> bool {
    field.from == member || field.from.split('.').next() == Some(member)
}
