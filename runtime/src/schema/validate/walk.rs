//! Checks one value against its schema's rules and alternatives.
//!
//! Each step returns the value's new text if it coerced anything, so clean input is never copied.

use std::fmt;

use catalogen_rules::Subject;
use catalogen_rules::schema::{Node, Path, Schema, Type};

use super::{Leniency, ROOT, Violation, Violations};
use crate::schema::raw::{self, Shallow};
use crate::schema::serde_view::SerdeView;
use crate::schema::{slips, within};

pub(super) const MAX_VIOLATIONS: usize = 50;
/// Above any depth that a message may have; it stops schemas that refer to themselves in place.
const MAX_DEPTH: usize = 400;

pub(super) struct Walk<'c> {
    pub schema: &'c Schema,
    pub serde: Option<&'c SerdeView<'c>>,
    pub violations: Violations,
    pub fuel: usize,
    depth: usize,
    /// Whether one of several forms is being tried, so that serde may be reading another.
    pub is_guessing: bool,
}

impl<'c> Walk<'c> {
    pub(super) fn new(schema: &'c Schema, serde: Option<&'c SerdeView<'c>>, fuel: usize) -> Self {
        Self { schema, serde, violations: Vec::new(), fuel, depth: 0, is_guessing: false }
    }

    pub(super) fn report(&mut self, path: &Path<'_>, problem: fmt::Arguments<'_>) {
        if self.violations.len() < MAX_VIOLATIONS {
            self.violations.push(format!("`{path}` {problem}").into());
        }
    }

    fn refuse(&mut self, path: &Path<'_>, rule: impl fmt::Display, json: &str) {
        if self.violations.len() < MAX_VIOLATIONS {
            let found = Some(raw::excerpt(json).into_owned());
            self.violations.push(Violation { rule: format!("`{path}` must {rule}"), found });
        }
    }

    pub(super) fn value(
        &mut self,
        node: &'c Node,
        json: &str,
        path: &Path<'_>,
        leniency: Leniency,
    ) -> Option<String> {
        self.fuel = if self.depth < MAX_DEPTH { self.fuel.saturating_sub(json.len()) } else { 0 };
        if self.fuel == 0 || self.violations.len() >= MAX_VIOLATIONS {
            return None;
        }
        self.depth += 1;
        let reported = self.violations.len();
        let list =
            (leniency == Leniency::Lenient).then(|| slips::list_in_text(json, node, self.schema));
        let list =
            list.flatten().filter(|list| self.attempt(node, list, Leniency::Strict).is_some());
        let mut coerced =
            self.own_rules(node, list.as_deref().unwrap_or(json), path, leniency).or(list);
        let referred = node.reference.map(|index| &self.schema.definitions[index]);
        for part in referred.into_iter().chain(&node.all_of) {
            coerced =
                self.value(part, coerced.as_deref().unwrap_or(json), path, leniency).or(coerced);
        }
        for (forms, only_one) in [(&node.any_of, false), (&node.one_of, true)] {
            if !forms.is_empty() {
                let json = coerced.as_deref().unwrap_or(json);
                coerced = self.alternatives(forms, only_one, json, path, leniency).or(coerced);
            }
        }
        if node.not.as_ref().is_some_and(|not| self.attempt(not, json, Leniency::Strict).is_some())
        {
            self.refuse(path, "be something else", json);
        }
        // The rules that came before the coercion saw `"999"`, and not 999.
        if let Some(json) = coerced.as_deref().filter(|_| node.is_composed())
            && leniency == Leniency::Lenient
            && self.violations.len() == reported
        {
            self.value(node, json, path, Leniency::Settled);
        }
        self.depth -= 1;
        coerced
    }

    fn own_rules(
        &mut self,
        node: &'c Node,
        json: &str,
        path: &Path<'_>,
        leniency: Leniency,
    ) -> Option<String> {
        // Decoding a long text costs much, and only a `\u` escape can fail.
        if json.starts_with('"') && node.admits_any_text() && !json.contains("\\u") {
            return None;
        }
        let Some(value) = Shallow::of(json).filter(|_| !node.admits_nothing) else {
            self.report(path, format_args!("cannot be {}", raw::excerpt(json)));
            return None;
        };
        if !node.admits_type(&value) {
            let is_own_shape =
                leniency == Leniency::Lenient && self.is_own_shape(node, &value, json);
            if leniency == Leniency::Lenient
                && let Some(meant) = slips::retyped(&value, json)
                && node.admits_type_of(&meant)
            {
                // The rules hold for what is meant, even where the type wants it as it came.
                let coerced = self.own_rules(node, &meant, path, leniency).or(Some(meant));
                return coerced.filter(|_| !is_own_shape);
            }
            if is_own_shape {
                if let Some(item) = node.items.as_deref().filter(|_| !json.starts_with('"')) {
                    // One in place of many is held to the rules for each.
                    return self.value(item, json, path, leniency);
                }
                if !within::has_added_rules(node, self.schema) {
                    return None;
                }
                if let Shallow::Text(text) = &value
                    && let readings @ [_, ..] = &self.readings(node, text, json)[..]
                {
                    for meant in readings {
                        self.own_rules(node, meant, path, leniency);
                    }
                    return None;
                }
            }
            self.refuse(path, format_args!("be {}", node.describe()), json);
            return None;
        }
        if !node.admits_choice(json) {
            if let (Some(serde), Shallow::Text(name)) = (self.serde, &value)
                && let Some(choice) = serde.choice(node, name, path)
            {
                return Some(choice);
            }
            self.refuse(path, format_args!("be {}", node.describe()), json);
        }
        let subject = match &value {
            Shallow::Text(text) => Some(Subject::Text(text)),
            Shallow::Number(number) => Some(Subject::Number(*number)),
            Shallow::List(items) => Some(Subject::List(items.len())),
            _ => None,
        };
        for constraint in &node.constraints {
            if subject.is_some_and(|subject| !constraint.admits(subject))
                && !self.is_own_uri(node, constraint, json)
            {
                self.refuse(path, constraint, json);
            }
        }
        match value {
            // JSON Schema counts 3.0 as an integer, and serde does not.
            Shallow::Number(number) if node.types.contains(&Type::Integer) => {
                (json.contains(['.', 'e', 'E']) || json == "-0").then(|| number.to_string())
            }
            Shallow::List(items) => self.list(node, &items, path, leniency),
            Shallow::Object(members) => {
                let (members, is_coerced) = self.object(node, &members, path, &|_| leniency);
                is_coerced.then(|| raw::object(members))
            }
            _ => None,
        }
    }

    /// Checks without reporting: `Some` if the value passes.
    pub(super) fn attempt(
        &mut self,
        node: &'c Node,
        json: &str,
        leniency: Leniency,
    ) -> Option<Option<String>> {
        let reported = std::mem::take(&mut self.violations);
        let was_guessing = std::mem::replace(&mut self.is_guessing, true);
        let coerced = self.value(node, json, &ROOT, leniency);
        self.is_guessing = was_guessing;
        std::mem::replace(&mut self.violations, reported).is_empty().then_some(coerced)
    }

    fn alternatives(
        &mut self,
        forms: &'c [Node],
        only_one: bool,
        json: &str,
        path: &Path<'_>,
        leniency: Leniency,
    ) -> Option<String> {
        // When the type or a tag singles out one form, its own errors are the helpful ones.
        let value = Shallow::of(json)?;
        let likely: Vec<&Node> = forms.iter().filter(|form| form.resembles(&value, json)).collect();
        if let [only] = likely[..] {
            return self.value(only, json, path, leniency);
        }
        let mut passed =
            likely.iter().filter_map(|form| self.attempt(form, json, Leniency::Strict));
        match (passed.next(), if only_one { passed.next() } else { None }) {
            (Some(coerced), None) => return coerced,
            (Some(_), Some(_)) => {
                self.refuse(path, "fit only one of its forms", json);
                return None;
            }
            (None, _) => {}
        }
        if leniency != Leniency::Strict
            && let Some(coerced) = forms.iter().find_map(|form| self.attempt(form, json, leniency))
        {
            return coerced;
        }
        let forms: Vec<_> = forms.iter().map(Node::describe).collect();
        self.refuse(path, format_args!("be {}", forms.join(", or ")), json);
        None
    }
}
