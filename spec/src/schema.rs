//! The JSON Schemas of a catalog's types.
//!
//! They are what schemars derives for the generated Rust types, so that a served catalog and a
//! generated one advertise the same. The tests compare the two.

use catalogen_backends::{Date, DateTime, Decimal, Shape};
use catalogen_rules::schema::{FROM, references};
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value, json};

use crate::model::{Body, Field, Kind, Returns, Type, Types};

/// For the types of one item.
pub(crate) const MAX_NODES: usize = 20_000;
const MAX_DEPTH: usize = 40;

pub(crate) struct Schemas<'a> {
    types: &'a Types,
    /// Whether named types are written out in place.
    inlines: bool,
    /// The named types being written out; meeting one of them again makes a reference.
    pending: Vec<&'a str>,
    /// Referred to, and not yet among the definitions.
    undefined: Vec<&'a str>,
    definitions: Map<String, Value>,
    nodes: usize,
}

impl<'a> Schemas<'a> {
    pub fn new(types: &'a Types) -> Self {
        Self {
            types,
            inlines: true,
            pending: Vec::new(),
            undefined: Vec::new(),
            definitions: Map::new(),
            nodes: 0,
        }
    }

    pub fn is_too_large(&self) -> bool {
        self.nodes > MAX_NODES
    }

    /// The schema of `ty`, with the types that it refers to under `$defs`.
    pub fn standalone(&mut self, ty: &'a Type, wrap: impl FnOnce(Value) -> Value) -> Value {
        let mut referring = Self { inlines: false, ..Self::new(self.types) };
        let mut schema = referring.with_definitions(ty);
        if references::are_too_many_to_inline(&schema, &referring.definitions) {
            self.nodes += referring.nodes;
            self.definitions.extend(referring.definitions);
            if let Some(name) = references::name(&schema) {
                schema = self.definitions[name].clone();
            }
        } else {
            schema = self.with_definitions(ty);
        }
        let mut schema = wrap(schema);
        if !self.definitions.is_empty() {
            schema["$defs"] = self.definitions.clone().into();
        }
        schema
    }

    fn with_definitions(&mut self, ty: &'a Type) -> Value {
        let schema = self.of(ty);
        while let Some(name) = self.undefined.pop() {
            self.definitions[name] = self.named(name);
        }
        schema
    }

    fn of(&mut self, ty: &'a Type) -> Value {
        self.nodes += if self.pending.len() > MAX_DEPTH { MAX_NODES } else { 1 };
        let own = |derive: fn(&mut SchemaGenerator) -> schemars::Schema| {
            derive(&mut SchemaGenerator::default()).to_value()
        };
        let mut schema = match &ty.kind {
            _ if self.is_too_large() => json!({}),
            Kind::String => json!({ "type": "string" }),
            Kind::Integer => json!({ "type": "integer" }),
            Kind::Number => json!({ "type": "number" }),
            Kind::Boolean => json!({ "type": "boolean" }),
            Kind::Decimal => own(Decimal::json_schema),
            Kind::Date => own(Date::json_schema),
            Kind::DateTime => own(DateTime::json_schema),
            Kind::Any => json!({}),
            Kind::List(item) => json!({ "type": "array", "items": self.of(item) }),
            Kind::Map(value) => json!({ "type": "object", "additionalProperties": self.of(value) }),
            Kind::Named(name) if !self.inlines || self.pending.contains(&name.as_str()) => {
                self.reference(name)
            }
            Kind::Named(name) => self.named(name),
        };
        for (keyword, value) in &ty.constraints {
            schema[keyword] = value.clone();
        }
        schema
    }

    fn reference(&mut self, name: &'a str) -> Value {
        if !self.definitions.contains_key(name) {
            self.definitions.insert(name.to_owned(), Value::Null);
            if self.inlines {
                self.definitions[name] = self.named(name);
            } else {
                self.undefined.push(name);
            }
        }
        json!({ "$ref": format!("#/$defs/{name}") })
    }

    fn named(&mut self, name: &'a str) -> Value {
        let Some(named) = self.types.get(name) else { return json!({}) };
        self.pending.push(name);
        let mut schema = match &named.body {
            Body::Enum(choices) => json!({ "type": "string", "enum": choices }),
            Body::Newtype(inner) => self.of(inner),
            Body::Union(forms) => {
                json!({ "anyOf": Vec::from_iter(forms.iter().map(|form| self.of(form))) })
            }
            Body::Record { fields, is_closed } => self.record(fields, *is_closed),
        };
        self.pending.pop();
        if let Some(description) = &named.description {
            schema["description"] = description.as_str().into();
        }
        schema
    }

    fn record(&mut self, fields: &'a [Field], is_closed: bool) -> Value {
        let mut schema = json!({ "type": "object" });
        for field in fields {
            let mut member = self.of(&field.ty);
            for (keyword, text) in [("description", &field.description), (FROM, &field.from)] {
                text.iter().for_each(|text| member[keyword] = text.as_str().into());
            }
            schema["properties"][&field.name] = member;
        }
        if is_closed {
            schema["additionalProperties"] = false.into();
        }
        let required: Vec<_> = fields
            .iter()
            .filter(|field| !field.is_optional)
            .map(|field| field.name.as_str())
            .collect();
        if !required.is_empty() {
            schema["required"] = required.into();
        }
        schema
    }
}

impl Type {
    pub(crate) fn shape(&self, types: &Types) -> Shape {
        Shape::from_schema(&Schemas::new(types).standalone(self, |schema| schema))
    }
}

impl Returns {
    /// What the projector lets through to a model.
    pub fn shape(&self, types: &Types) -> Shape {
        self.ty.shape(types).capped(self.caps).within(self.envelope)
    }

    /// What it lets through to a step.
    pub fn internal_shape(&self, types: &Types) -> Shape {
        self.shape(types).capped(self.internal_caps).internal()
    }

    /// The schema of the whole result.
    pub(crate) fn schema(&self, types: &Types) -> schemars::Schema {
        let as_schema =
            |value: Value| schemars::Schema::try_from(value).expect("a schema is an object");
        as_schema(
            Schemas::new(types)
                .standalone(&self.ty, |value| self.envelope.around(as_schema(value)).to_value()),
        )
    }
}
