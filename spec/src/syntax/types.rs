use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};
use serde_json::{Number, Value};
use serde_untagged::UntaggedEnumVisitor;

/// A type: a name, `[a list]`, or `{ type: …, more keys }`.
#[derive(JsonSchema)]
#[schemars(untagged)]
pub enum TypeSpec {
    /// string, integer, number, decimal, boolean, date, datetime, any, or a name from `types`. A final `?` makes it optional.
    Name(String),
    /// A list of the one type in it.
    List(Vec<TypeSpec>),
    /// A type with a description, constraints or a default.
    Detailed(Box<Details>),
}

impl<'de> Deserialize<'de> for TypeSpec {
    fn deserialize<D: Deserializer<'de>>(yaml: D) -> Result<Self, D::Error> {
        UntaggedEnumVisitor::new()
            .expecting("a type, such as `string`, `[Order]` or `{ type: integer, min: 1 }`")
            .string(|name| Ok(Self::Name(name.to_owned())))
            .seq(|list| list.deserialize().map(Self::List))
            .map(|details| details.deserialize().map(Self::Detailed))
            .deserialize(yaml)
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Details {
    /// A name, or `[a list]`.
    #[serde(rename = "type")]
    pub base: Option<TypeSpec>,
    /// The only values allowed.
    #[serde(rename = "enum")]
    #[schemars(with = "Option<Vec<Value>>")]
    pub choices: Option<Vec<String>>,
    /// Makes it a record with these fields.
    pub fields: Option<IndexMap<String, TypeSpec>>,
    /// Makes it an object with any keys, and values of this type.
    pub map: Option<TypeSpec>,
    /// Makes it any one of these types, each another kind of value, such as `[string, integer]`.
    pub one_of: Option<Vec<TypeSpec>>,
    /// What it means. The model reads this.
    pub description: Option<String>,
    /// Whether it may be left out.
    pub optional: Option<bool>,
    /// The fewest characters.
    pub min_length: Option<Number>,
    /// The most characters.
    pub max_length: Option<Number>,
    /// A regular expression that it must match.
    pub pattern: Option<String>,
    /// date, time, date-time, email, uri, uuid, ipv4 or ipv6.
    pub format: Option<String>,
    /// The least value.
    pub min: Option<Number>,
    /// The greatest value.
    pub max: Option<Number>,
    /// The fewest items.
    pub min_items: Option<Number>,
    /// The most items.
    pub max_items: Option<Number>,
    /// On a parameter, a claim such as `caller.sub`, which the model cannot set. On a field, its place in the source, such as `price.net`.
    pub from: Option<String>,
    /// Parameters: the value when a call leaves it out.
    pub default: Option<Value>,
    /// Parameters: values that show its form.
    pub examples: Option<Vec<Value>>,
    /// Parameters: refuses "3" for 3.
    pub strict: Option<bool>,
    /// Parameters of tools: HTTP clients repeat it in the header `Mcp-Param-<this>`.
    pub header: Option<String>,
}

impl Details {
    /// Each constraint that is given, in the order of `Constraint::OPTIONS`.
    pub fn constraints(&self) -> [Option<Value>; 8] {
        let number = |number: &Option<Number>| number.clone().map(Value::from);
        let text = |text: &Option<String>| text.clone().map(Value::from);
        let Self {
            min_length, max_length, pattern, format, min, max, min_items, max_items, ..
        } = self;
        [
            number(min_length),
            number(max_length),
            text(pattern),
            text(format),
            number(min),
            number(max),
            number(min_items),
            number(max_items),
        ]
    }
}

/// A record, as its fields with their types; or `enum: […]` or `fields: …`, with a `description`.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
#[expect(
    dead_code,
    reason = "the checker tells the two forms apart by their keys, which gives better errors"
)]
pub enum TypeDefinition {
    Fields(IndexMap<String, TypeSpec>),
    Detailed(Box<Details>),
}
