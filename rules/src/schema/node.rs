use std::collections::BTreeMap;

use crate::raw::{self, Shallow};
use crate::{Constraint, Format, Pattern, name};

/// The rules for one value.
#[derive(Debug, Default)]
#[allow(missing_docs, reason = "the rest are the JSON Schema keywords of their names")]
pub struct Node {
    /// Set by the schema `false`.
    pub admits_nothing: bool,
    /// Empty admits every type.
    pub types: Vec<Type>,
    /// In canonical spelling.
    pub choices: Option<Vec<String>>,
    pub constraints: Vec<Constraint>,
    /// Whether it has `format: decimal`, which limits nothing beside its pattern.
    pub is_decimal: bool,
    pub properties: Properties,
    pub patterned: Vec<(Pattern, Node)>,
    pub additional: Option<Box<Node>>,
    pub names: Option<Box<Node>>,
    pub required: Vec<String>,
    /// Optional members whose `null` is not advertised, and is left for their Rust type to read.
    pub takes_null: Vec<String>,
    pub min_properties: usize,
    pub max_properties: Option<usize>,
    pub prefix_items: Vec<Node>,
    pub items: Option<Box<Node>>,
    pub unique_items: bool,
    pub all_of: Vec<Node>,
    pub any_of: Vec<Node>,
    pub one_of: Vec<Node>,
    pub not: Option<Box<Node>>,
    /// An index into the schema's definitions.
    pub reference: Option<usize>,
}

/// An object's declared members, in their order.
#[derive(Debug, Default)]
pub struct Properties {
    in_order: Vec<Property>,
    positions: BTreeMap<String, usize>,
}

/// One declared member.
#[derive(Debug)]
pub struct Property {
    /// Its name.
    pub name: String,
    /// Its place in a source's answer: its name, unless [`FROM`](super::FROM) says otherwise.
    pub from: String,
    /// Whether the object must have it.
    pub is_required: bool,
    /// The rules for its value.
    pub node: Node,
}

impl Properties {
    pub(super) fn push(&mut self, property: Property) {
        self.positions.insert(property.name.clone(), self.in_order.len());
        self.in_order.push(property);
    }

    /// The rules for the member `name`.
    pub fn get(&self, name: &str) -> Option<&Node> {
        self.positions.get(name).map(|position| &self.in_order[*position].node)
    }

    /// The names, sorted.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.positions.keys().map(String::as_str)
    }

    /// All of them, as they were declared.
    pub fn in_order(&self) -> &[Property] {
        &self.in_order
    }
}

/// A value of the keyword `type`.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "they are JSON Schema's names")]
pub enum Type {
    Null,
    Boolean,
    Integer,
    Number,
    String,
    Array,
    Object,
}

impl Type {
    /// Whether `value` is of this type.
    pub fn admits(self, value: &Shallow<'_>) -> bool {
        match (self, value) {
            (Self::Integer, Shallow::Number(number)) => number.is_integer(),
            (Self::Null, Shallow::Null)
            | (Self::Boolean, Shallow::Boolean)
            | (Self::Number, Shallow::Number(_))
            | (Self::String, Shallow::Text(_))
            | (Self::Array, Shallow::List(_))
            | (Self::Object, Shallow::Object(_)) => true,
            _ => false,
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Boolean => "true or false",
            Self::Integer => "an integer",
            Self::Number => "a number",
            Self::String => "a string",
            Self::Array => "an array",
            Self::Object => "an object",
        }
    }
}

impl Node {
    /// Whether other schemas apply to the same value.
    pub fn is_composed(&self) -> bool {
        self.reference.is_some()
            || self.not.is_some()
            || [&self.all_of, &self.any_of, &self.one_of].iter().any(|forms| !forms.is_empty())
    }

    /// The format of its text.
    pub fn format(&self) -> Option<Format> {
        self.constraints.iter().find_map(|constraint| match constraint {
            Constraint::Format(format) => Some(*format),
            _ => None,
        })
    }

    /// Whether its text must be a number.
    pub fn has_decimal_pattern(&self) -> bool {
        let is_decimal = |pattern: &Pattern| pattern.0.as_str() == super::DECIMAL;
        self.constraints
            .iter()
            .any(|rule| matches!(rule, Constraint::Pattern(pattern) if is_decimal(pattern)))
    }

    /// Whether every string passes, so that none needs decoding.
    pub fn admits_any_text(&self) -> bool {
        let is_free = !self.admits_nothing && self.choices.is_none() && self.constraints.is_empty();
        is_free && self.admits_type(&Shallow::Text("".into()))
    }

    /// Whether `value` is of one of its types.
    pub fn admits_type(&self, value: &Shallow<'_>) -> bool {
        self.types.is_empty() || self.types.iter().any(|kind| kind.admits(value))
    }

    /// As [`Self::admits_type`], for JSON text.
    pub fn admits_type_of(&self, json: &str) -> bool {
        Shallow::of(json).is_some_and(|value| self.admits_type(&value))
    }

    /// Whether `json` is among its `enum`, if it has one.
    pub fn admits_choice(&self, json: &str) -> bool {
        self.choices.as_ref().is_none_or(|choices| {
            let given = raw::canonical(json);
            choices.iter().any(|choice| *choice == given)
        })
    }

    /// Whether `value` looks meant for this form. A value that passes it always does.
    pub fn resembles(&self, value: &Shallow<'_>, json: &str) -> bool {
        let Shallow::Object(members) = value else {
            return self.admits_type(value) && self.admits_choice(json);
        };
        let is_tag = |rules: &&Node| rules.choices.as_ref().is_some_and(|only| only.len() == 1);
        let has_other_tag = members.iter().any(|(name, json)| {
            self.properties.get(name).filter(is_tag).is_some_and(|tag| !tag.admits_choice(json))
        });
        let has_required = self.required.is_empty()
            || members
                .iter()
                .any(|(name, _)| self.required.iter().any(|required| required == name));
        self.admits_type(value) && has_required && !has_other_tag
    }

    /// What a value must be, for an error message.
    pub fn describe(&self) -> String {
        if let Some(choices) = &self.choices {
            let one_of = if choices.len() == 1 { "" } else { "one of " };
            return format!("{one_of}{}", choices.join(", "));
        }
        if !self.required.is_empty() {
            let member = |name: &String| match self.properties.get(name).map(|rules| &rules.choices)
            {
                Some(Some(tag)) if tag.len() == 1 => format!("{name}: {}", tag[0]),
                _ => name.clone(),
            };
            return format!("an object with {}", name::list(self.required.iter().map(member)));
        }
        let nouns: Vec<_> = self.types.iter().map(|kind| kind.noun()).collect();
        if nouns.is_empty() { "as its schema describes".to_owned() } else { nouns.join(" or ") }
    }
}
