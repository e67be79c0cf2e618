//! Text with `{name}` placeholders, as paths, query values, headers and bodies are written.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

/// Text in which `{name}` stands for an argument.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(from = "String")]
#[schemars(inline, with = "String", description = "")]
pub struct Pattern {
    written: String,
    pub(super) parts: Vec<Part>,
}

/// A stretch of a pattern.
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    /// Text as it stands.
    Text(String),
    /// The name between braces.
    Placeholder(String),
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c))
}

/// Other braces are text, and `{{name}}` is the text `{name}`.
pub(super) fn split(mut text: &str) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut literal = String::new();
    while let Some((before, after)) = text.split_once('{') {
        literal += before;
        let name = |text: &'_ str, closing: &str| {
            text.split_once(closing)
                .filter(|(name, _)| is_name(name))
                .map(|(name, _)| name.to_owned())
        };
        if let Some(name) = after.strip_prefix('{').and_then(|inner| name(inner, "}}")) {
            literal += &format!("{{{name}}}");
            text = &after[name.len() + 3..];
        } else if let Some(name) = name(after, "}").filter(|_| !literal.ends_with('$')) {
            text = &after[name.len() + 1..];
            parts.extend([Part::Text(std::mem::take(&mut literal)), Part::Placeholder(name)]);
        } else {
            literal.push('{');
            text = after;
        }
    }
    parts.push(Part::Text(literal + text));
    parts.retain(|part| *part != Part::Text(String::new()));
    parts
}

impl Pattern {
    /// The pattern that is the argument `name` and nothing else.
    pub fn of_parameter(name: &str) -> Self {
        format!("{{{name}}}").into()
    }

    /// As it was written.
    pub fn as_str(&self) -> &str {
        &self.written
    }

    /// Its stretches, in order.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The names in its placeholders.
    pub fn placeholders(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| match part {
            Part::Placeholder(name) => Some(name.as_str()),
            Part::Text(_) => None,
        })
    }

    /// Those that stand between other braces, as in GraphQL or JSON that is written as text.
    pub fn placeholders_within_braces(&self) -> Vec<&str> {
        let mut names = Vec::new();
        let mut depth = 0isize;
        for part in &self.parts {
            match part {
                Part::Text(text) => {
                    depth +=
                        text.matches('{').count() as isize - text.matches('}').count() as isize;
                }
                Part::Placeholder(name) => names.extend((depth > 0).then_some(name.as_str())),
            }
        }
        names
    }

    /// The text between its placeholders. What is put into that is never read as one.
    pub(super) fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        self.parts.iter_mut().filter_map(|part| match part {
            Part::Text(text) => Some(text),
            Part::Placeholder(_) => None,
        })
    }
}

impl From<String> for Pattern {
    fn from(written: String) -> Self {
        Self { parts: split(&written), written }
    }
}

impl From<&str> for Pattern {
    fn from(written: &str) -> Self {
        written.to_owned().into()
    }
}

impl Serialize for Pattern {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(&self.written)
    }
}
