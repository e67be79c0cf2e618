use catalogen_rules::{Constraint, Invalid, Kind, Literal};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value};

use super::Handler;
use crate::schema::derive::{self, Derive};
use crate::schema::serde_view::Reader;
use crate::schema::{close, normalise};

/// One parameter of a tool, resource or prompt.
#[must_use]
pub struct Parameter {
    pub(super) name: String,
    source: SchemaOrigin,
    keywords: Map<String, Value>,
    pub(super) is_optional: bool,
    /// Whether `null` is a value of its own, and does not mean that it is left out.
    is_clearable: bool,
    /// Set if the handler reads it only as this Rust type, which may then see a field's `null`.
    pub(crate) reader: Option<Reader>,
    pub(super) is_strict: bool,
    pub(super) is_flattened: bool,
    pub(super) claim: Option<String>,
    pub(super) completer: Option<Handler<Vec<String>>>,
}

enum SchemaOrigin {
    Derived(Derive),
    Given(Value),
}

impl Parameter {
    /// A parameter of type `T`. An `Option` is optional, and an `Option<Option<_>>` also takes `null`.
    pub fn of<T: JsonSchema>(name: impl Into<String>) -> Self {
        let options = derive::option_depth::<T>();
        let parameter =
            Self::new(name.into(), SchemaOrigin::Derived(SchemaGenerator::subschema_for::<T>));
        Self { is_optional: options > 0, is_clearable: options > 1, ..parameter }
    }

    /// A parameter with this JSON Schema.
    pub fn with_schema(name: impl Into<String>, schema: Value) -> Self {
        Self::new(name.into(), SchemaOrigin::Given(schema))
    }

    fn new(name: String, source: SchemaOrigin) -> Self {
        Self {
            name,
            source,
            keywords: Map::new(),
            is_optional: false,
            is_clearable: false,
            reader: None,
            is_strict: false,
            is_flattened: false,
            claim: None,
            completer: None,
        }
    }

    /// Adds a JSON Schema keyword, such as `description`, `maxLength` or `default`. On a list, `enum` limits its items.
    pub fn keyword(mut self, keyword: &str, value: impl Into<Value>) -> Self {
        self.keywords.insert(keyword.to_owned(), value.into());
        self
    }

    /// Lets a call leave it out.
    pub fn optional(mut self) -> Self {
        self.is_optional = true;
        self
    }

    /// Refuses `"3"` for 3 and 3 for `"3"`, and `null` or `""` for leaving it out.
    pub fn strict(mut self) -> Self {
        self.is_strict = true;
        self
    }

    /// Makes the fields of this struct parameters in its place.
    pub fn flatten(mut self) -> Self {
        self.is_flattened = true;
        self
    }

    /// Takes the value from this claim of the caller. The model can neither see nor set it.
    pub fn claim(mut self, claim: impl Into<String>) -> Self {
        self.claim = Some(claim.into());
        self
    }

    /// Suggests values. The handler's argument `value` is what was typed so far, and `arguments`,
    /// if the client sent it, has the others that are filled in.
    pub fn complete(mut self, completer: Handler<Vec<String>>) -> Self {
        self.completer = Some(completer);
        self
    }

    pub(super) fn is_derived(&self) -> bool {
        matches!(self.source, SchemaOrigin::Derived(_))
    }

    pub(super) fn default(&self) -> Option<&Value> {
        self.keywords.get("default")
    }

    /// The type's schema with the keywords added. This also settles whether it is optional.
    pub(super) fn schema(
        &mut self,
        generator: &mut SchemaGenerator,
    ) -> Result<Map<String, Value>, Invalid> {
        let mut schema = match &self.source {
            SchemaOrigin::Derived(derive) => {
                let mut schema = derive::schema(*derive, generator);
                if !self.is_clearable {
                    self.is_optional |= normalise::remove_null(schema.ensure_object());
                    derive::write_out_root(&mut schema, generator);
                }
                close::records(&mut schema);
                schema
            }
            SchemaOrigin::Given(schema) => {
                Schema::try_from(schema.clone()).map_err(Invalid::because)?
            }
        };
        let mut schema = std::mem::take(schema.ensure_object());
        normalise::adopt_definitions(&mut schema, generator);
        if self.is_clearable {
            schema.insert(normalise::CLEARABLE.to_owned(), true.into());
        } else {
            self.is_optional |= normalise::remove_null(&mut schema) || self.default().is_some();
        }
        for (keyword, value) in &self.keywords {
            if let Some(constraint) = Constraint::parse(keyword, Literal::of(value)) {
                check_kind(keyword, &constraint?, &schema)?;
            }
            if let Some(Value::Object(items)) =
                schema.get_mut("items").filter(|_| keyword == "enum")
            {
                items.insert(keyword.clone(), value.clone());
                continue;
            }
            let own = schema.get(keyword).and_then(Value::as_f64);
            let given = value.as_f64();
            let type_is_tighter = own.is_some()
                && ((keyword == "minimum" && own > given) || (keyword == "maximum" && own < given));
            if !type_is_tighter {
                schema.insert(keyword.clone(), value.clone());
            }
        }
        Ok(schema)
    }
}

fn check_kind(
    keyword: &str,
    constraint: &Constraint,
    schema: &Map<String, Value>,
) -> Result<(), Invalid> {
    let actual = match schema.get("type").and_then(Value::as_str) {
        None => return Ok(()),
        Some("string") => Some(Kind::Text),
        Some("integer" | "number") => Some(Kind::Number),
        Some("array") => Some(Kind::List),
        Some(_) => None,
    };
    if actual == Some(constraint.kind()) {
        return Ok(());
    }
    let option = Constraint::OPTIONS.iter().find(|(_, known)| *known == keyword);
    Err(constraint.kind().misapplied(option.map_or(keyword, |(option, _)| option), actual))
}
