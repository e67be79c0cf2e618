//! What a Rust type takes beyond what its schema shows.

use catalogen_rules::schema::{Node, Type};
use catalogen_rules::{Constraint, Number, Subject};

use super::walk::Walk;
use crate::schema::raw::{self, Shallow};

impl Walk<'_> {
    /// Whether the Rust type reads this other shape by a `deserialize_with` or the like.
    pub(super) fn is_own_shape(&self, node: &Node, value: &Shallow<'_>, json: &str) -> bool {
        // serde takes a list for any struct and an object for any enum, which would get round their rules.
        let is_serdes_own = match value {
            Shallow::List(_) => node.types.contains(&Type::Object),
            Shallow::Object(_) => node.choices.is_some(),
            _ => json == "null",
        };
        let serde = self.serde.filter(|_| !is_serdes_own && !self.is_guessing);
        serde.is_some_and(|serde| serde.approves(node, json, "[[true,{}]]"))
    }

    /// The values of `node`'s type that the Rust type may make of `text`. Its rules must hold for each.
    pub(super) fn readings(&self, node: &Node, text: &str, json: &str) -> Vec<String> {
        let Some(item) = &node.items else {
            let number = Number::parse(text.trim()).map(|number| number.to_string());
            return Vec::from_iter(number.filter(|number| node.admits_type_of(number)));
        };
        let pieces = Vec::from_iter(text.split(',').map(|piece| raw::quote(piece.trim())));
        let mut readings = vec![format!("[{}]", pieces.join(","))];
        if item.admits_type_of(json) && self.serde.is_some_and(|serde| serde.takes_list(node, json))
        {
            readings.push(format!("[{json}]"));
        }
        readings
    }

    /// A `Url` takes letters beyond ASCII, which the format does not.
    pub(super) fn is_own_uri(&self, node: &Node, constraint: &Constraint, json: &str) -> bool {
        matches!(constraint, Constraint::Format(format) if format.name == "uri")
            && raw::text(json).is_some_and(|text| {
                constraint.admits(Subject::Text(&text.replace(|c: char| !c.is_ascii(), "a")))
            })
            && self.serde.is_some_and(|serde| serde.approves(node, json, r#""""#))
    }
}
