//! Types, and the fields and parameters that have them.

#![allow(missing_docs, reason = "the rest are named as the catalog's keys and types are")]

use indexmap::IndexMap;
use serde_json::{Map, Value};

/// By their names in Rust. Enums, records and constrained items that are written in place get one too.
pub type Types = IndexMap<String, Named>;

#[derive(Clone)]
pub struct Named {
    pub description: Option<String>,
    pub body: Body,
}

#[derive(Clone)]
pub enum Body {
    Enum(Vec<String>),
    /// A closed record refuses and advertises no other fields.
    Record {
        fields: Vec<Field>,
        is_closed: bool,
    },
    Newtype(Type),
    /// Any one of these, each of which is another kind of JSON value.
    Union(Vec<Type>),
}

#[derive(Clone, Debug)]
pub struct Type {
    pub kind: Kind,
    /// As JSON Schema keywords.
    pub constraints: Map<String, Value>,
}

#[derive(Clone, Debug)]
pub enum Kind {
    String,
    Integer,
    Number,
    Decimal,
    Boolean,
    Date,
    DateTime,
    Any,
    List(Box<Type>),
    Map(Box<Type>),
    Named(String),
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Self {
        Self { kind, constraints: Map::new() }
    }
}

impl Type {
    /// Itself, or the type that it only adds constraints to.
    pub fn plain<'a>(&'a self, types: &'a Types) -> &'a Self {
        match &self.kind {
            Kind::Named(name)
                if let Some(Named { body: Body::Newtype(inner), .. }) = types.get(name) =>
            {
                inner.plain(types)
            }
            _ => self,
        }
    }

    /// What it travels as. `None` if that can vary.
    pub fn json_kind(&self, types: &Types) -> Option<&'static str> {
        Some(match &self.plain(types).kind {
            Kind::String | Kind::Decimal | Kind::Date | Kind::DateTime => "string",
            Kind::Integer | Kind::Number => "number",
            Kind::Boolean => "boolean",
            Kind::List(_) => "array",
            Kind::Map(_) => "object",
            Kind::Any => return None,
            Kind::Named(name) => match types.get(name).map(|named| &named.body) {
                Some(Body::Enum(_)) => "string",
                Some(Body::Union(_)) => return None,
                _ => "object",
            },
        })
    }

    /// Its fields, if it is a record.
    pub fn fields<'a>(&self, types: &'a Types) -> Option<&'a [Field]> {
        let Kind::Named(name) = &self.kind else { return None };
        let Body::Record { fields, .. } = &types.get(name)?.body else { return None };
        Some(fields)
    }

    /// The named type that it is, or is a list or map of.
    pub fn innermost_name(&self) -> Option<&str> {
        match &self.kind {
            Kind::Named(name) => Some(name),
            Kind::List(inner) | Kind::Map(inner) => inner.innermost_name(),
            _ => None,
        }
    }
}

impl Named {
    pub fn parts(&self) -> Vec<&Type> {
        match &self.body {
            Body::Enum(_) => Vec::new(),
            Body::Record { fields, .. } => fields.iter().map(|field| &field.ty).collect(),
            Body::Newtype(inner) => vec![inner],
            Body::Union(forms) => forms.iter().collect(),
        }
    }
}

/// A field of a record, or a parameter.
#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    pub is_optional: bool,
    pub description: Option<String>,
    /// A field's place in the source, or a parameter's claim.
    pub from: Option<String>,
    pub default: Option<Value>,
    pub examples: Option<Value>,
    pub is_strict: bool,
    pub header: Option<String>,
    /// Whether it is a filter whose choices are the values that the articles have.
    pub lists_found_values: bool,
}

impl Field {
    pub fn new(name: &str, ty: impl Into<Type>) -> Self {
        Self {
            name: name.to_owned(),
            ty: ty.into(),
            is_optional: false,
            description: None,
            from: None,
            default: None,
            examples: None,
            is_strict: false,
            header: None,
            lists_found_values: false,
        }
    }

    /// As a parameter, the JSON Schema keywords beyond those of its type.
    pub fn keywords(&self) -> Vec<(&str, Value)> {
        let text = |text: &Option<String>| text.clone().map(Value::from);
        let mut keywords =
            Vec::from_iter(text(&self.description).map(|text| ("description", text)));
        keywords.extend(
            self.ty.constraints.iter().map(|(keyword, value)| (keyword.as_str(), value.clone())),
        );
        keywords.extend(self.default.clone().map(|value| ("default", value)));
        keywords.extend(self.examples.clone().map(|values| ("examples", values)));
        keywords.extend(text(&self.header).map(|name| ("x-mcp-header", name)));
        keywords
    }

    /// Whether a handler can find it absent.
    pub fn may_be_absent(&self) -> bool {
        self.is_optional && self.default.is_none()
    }
}
