//! The limits that a request's values must keep.

use catalogen_formats::json::items;
use catalogen_rules::{Constraint, Literal, Subject};
use serde_json::{Map, Value};

use super::{Parts, Shape, Shapes, Side};

impl<'a> Shapes<'a> {
    pub(super) fn constraints(
        &mut self,
        parts: &Parts<'a>,
        kind: &str,
        side: Side,
    ) -> Map<String, Value> {
        let mut constraints = Map::new();
        let mut parsed = Vec::<Constraint>::new();
        if side == Side::Response {
            return constraints;
        }
        let limits = |constraint: &Constraint| match constraint.kind() {
            catalogen_rules::Kind::Text => kind == "string",
            catalogen_rules::Kind::Number => matches!(kind, "integer" | "number"),
            catalogen_rules::Kind::List => kind == "array",
        };
        if let Some(choices) = parts.choices(kind) {
            constraints.insert("enum".to_owned(), choices.into());
            return constraints;
        }
        let example = parts.keyword("example").and_then(Value::as_str).map(Subject::Text);
        for (option, keyword) in Constraint::OPTIONS {
            let Some(value) = parts.bound(keyword, kind) else { continue };
            match Constraint::parse(keyword, Literal::of(&value)) {
                // JSON Schema's `time` needs a zone, and services mean a time of day without one.
                _ if value == "time" && keyword == "format" => {}
                Some(Ok(constraint))
                    if keyword == "format"
                        && example.is_some_and(|example| !constraint.admits(example)) =>
                {
                    self.notes.push(format!(
                        "the format {value} is left to the service: its own example breaks it"
                    ));
                }
                Some(Ok(constraint))
                    if limits(&constraint)
                        && parsed.iter().all(|lower| lower.contradicts(&constraint).is_none()) =>
                {
                    parsed.push(constraint);
                    constraints.insert(option.to_owned(), value);
                }
                Some(Err(reason)) if keyword != "format" => self
                    .notes
                    .push(format!("the {keyword} {value} is left to the service: {reason}")),
                _ => {}
            }
        }
        let inexact =
            ["exclusiveMinimum", "exclusiveMaximum"].into_iter().filter(|_| kind == "number");
        for keyword in inexact
            .chain(["multipleOf", "uniqueItems"])
            .filter(|keyword| parts.keyword(keyword).is_some_and(|value| *value != false))
        {
            self.notes.push(format!("a rule with `{keyword}` is left to the service"));
        }
        constraints
    }
}

impl Shape {
    /// The values of an enum.
    pub fn choices(&self) -> &[Value] {
        let Self::Scalar(_, constraints) = self else { return &[] };
        constraints.get("enum").map_or(&[], items)
    }

    /// Whether `value` would pass as a default. Documents often have defaults that break their own rules.
    pub fn admits(&self, value: &Value) -> bool {
        let Self::Scalar(name, constraints) = self else { return false };
        let is_of_type = matches!(
            (*name, value),
            ("string", Value::String(_))
                | ("boolean", Value::Bool(_))
                | ("number", Value::Number(_))
        ) || (*name == "integer" && value.is_i64());
        let keeps = |(option, keyword): (&str, &str)| {
            let constraint = constraints
                .get(option)
                .and_then(|bound| Constraint::parse(keyword, Literal::of(bound))?.ok());
            constraint
                .zip(Literal::of(value))
                .is_none_or(|(constraint, value)| constraint.admits(Subject::from(value)))
        };
        is_of_type
            && constraints.get("enum").is_none_or(|choices| items(choices).contains(value))
            && Constraint::OPTIONS.into_iter().all(keeps)
    }
}
