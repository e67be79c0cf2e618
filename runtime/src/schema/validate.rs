//! Walks raw JSON against a compiled schema, and coerces the slips that hosts are known to make.
//!
//! Each step returns the value's new text if it coerced anything, so clean input is never copied.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt;

use catalogen_rules::schema::{Node, Path, Schema, Type};
use catalogen_rules::{Constraint, Invalid, Number, Subject, name};
use serde_json::Value;
use serde_json::value::RawValue;

use super::raw::{self, Member, Shallow};
use super::serde_view::SerdeView;
use super::{slips, within};

/// Whether to take [`slips`] such as `"3"` for 3, and `null` for an optional member that was left out.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Leniency {
    Lenient,
    Strict,
    /// For a value that was coerced already.
    Settled,
}

/// A rule that a value breaks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// Such as "`limit` must be at most 10".
    pub rule: String,
    /// The start of the value, unless the rule says enough.
    pub found: Option<String>,
}

impl Violation {
    /// Several on one line.
    pub(crate) fn joined(violations: &[Self]) -> String {
        Vec::from_iter(violations.iter().map(Self::to_string)).join("; ")
    }
}

impl From<String> for Violation {
    fn from(rule: String) -> Self {
        Self { rule, found: None }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.found {
            Some(found) => write!(f, "{}; got {found}", self.rule),
            None => f.write_str(&self.rule),
        }
    }
}

pub(crate) type Violations = Vec<Violation>;

const MAX_VIOLATIONS: usize = 50;
/// Above any depth that a message may have; it stops schemas that refer to themselves in place.
const MAX_DEPTH: usize = 400;

/// The members of a checked object, each with its JSON text.
pub(crate) type Checked<'a> = Vec<(&'a str, Cow<'a, str>)>;

const ROOT: Path<'_> = Path::Root("arguments");

/// Enforces one schema.
pub(crate) struct Validator(Schema);

impl Validator {
    pub fn compile(schema: &Value) -> Result<Self, Invalid> {
        Schema::compile(schema).map(Self)
    }

    /// Checks an object. `leniency` is asked about each of its members.
    pub fn check<'a>(
        &'a self,
        members: &'a [Member<'_>],
        leniency: &dyn Fn(&str) -> Leniency,
    ) -> Result<Checked<'a>, Violations> {
        let (checked, violations) = self.check_with(members, leniency, None);
        if violations.is_empty() { Ok(checked) } else { Err(violations) }
    }

    /// The members as far as they could be coerced, and the rules that they break. With `serde`, it
    /// also takes what the Rust types do and the schema cannot show.
    pub fn check_with<'a>(
        &'a self,
        members: &'a [Member<'_>],
        leniency: &dyn Fn(&str) -> Leniency,
        serde: Option<&'a SerdeView<'a>>,
    ) -> (Checked<'a>, Violations) {
        // Overlapping, recursive `anyOf`s take exponential time, so the work is capped.
        let bytes: usize = members.iter().map(|(name, json)| name.len() + json.len()).sum();
        let fuel = bytes.saturating_mul(256).saturating_add(1 << 20);
        let mut walk = Walk::new(&self.0, serde, fuel);
        let (checked, _) = walk.object(&self.0.root, members, &ROOT, leniency);
        let is_unproven = walk.violations.is_empty() && serde.is_some_and(SerdeView::is_spent);
        if walk.fuel == 0 || is_unproven {
            return (checked, too_complex());
        }
        (checked, walk.violations)
    }

    /// Whether a name could pass as an extra member, and yet be a field's alias to serde.
    pub fn could_miss_aliases(&self) -> bool {
        within::has_open_struct(&self.0)
    }

    /// Checks a value for one member of the root object, by itself.
    pub fn check_member(&self, name: &str, json: &str, leniency: Leniency) -> Violations {
        let mut walk = Walk::new(&self.0, None, usize::MAX);
        if let Some(node) = self.0.root.properties.get(name) {
            walk.value(node, json, &Path::Member(&ROOT, name), leniency);
        }
        walk.violations
    }
}

pub(crate) fn too_complex() -> Violations {
    vec!["the value is too complex to check; send less at once".to_owned().into()]
}

struct Walk<'c> {
    schema: &'c Schema,
    serde: Option<&'c SerdeView<'c>>,
    violations: Violations,
    fuel: usize,
    depth: usize,
    /// Whether one of several forms is being tried, so that serde may be reading another.
    is_guessing: bool,
}

impl<'c> Walk<'c> {
    fn new(schema: &'c Schema, serde: Option<&'c SerdeView<'c>>, fuel: usize) -> Self {
        Self { schema, serde, violations: Vec::new(), fuel, depth: 0, is_guessing: false }
    }

    fn report(&mut self, path: &Path<'_>, problem: fmt::Arguments<'_>) {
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

    fn value(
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

    /// Whether the Rust type reads this other shape by a `deserialize_with` or the like.
    fn is_own_shape(&self, node: &Node, value: &Shallow<'_>, json: &str) -> bool {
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
    fn readings(&self, node: &Node, text: &str, json: &str) -> Vec<String> {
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
    fn is_own_uri(&self, node: &Node, constraint: &Constraint, json: &str) -> bool {
        matches!(constraint, Constraint::Format(format) if format.name == "uri")
            && raw::text(json).is_some_and(|text| {
                constraint.admits(Subject::Text(&text.replace(|c: char| !c.is_ascii(), "a")))
            })
            && self.serde.is_some_and(|serde| serde.approves(node, json, r#""""#))
    }

    fn list(
        &mut self,
        node: &'c Node,
        items: &[&RawValue],
        path: &Path<'_>,
        leniency: Leniency,
    ) -> Option<String> {
        let mut checked: Vec<Cow<'_, str>> = items.iter().map(|item| item.get().into()).collect();
        let mut is_coerced = false;
        for (index, item) in checked.iter_mut().enumerate() {
            let Some(rules) = node.prefix_items.get(index).or(node.items.as_deref()) else { break };
            if let Some(coerced) = self.value(rules, item, &Path::Item(path, index), leniency) {
                *item = coerced.into();
                is_coerced = true;
            }
        }
        if node.unique_items {
            let mut seen = HashSet::new();
            if let Some(repeated) = checked.iter().find(|item| !seen.insert(raw::canonical(item))) {
                self.report(path, format_args!("must not repeat {}", raw::excerpt(repeated)));
            }
        }
        is_coerced.then(|| format!("[{}]", checked.join(",")))
    }

    fn object<'a>(
        &mut self,
        node: &'c Node,
        members: &'a [Member<'_>],
        path: &Path<'_>,
        leniency_of: &dyn Fn(&str) -> Leniency,
    ) -> (Checked<'a>, bool)
    where
        'c: 'a,
    {
        if let Some(name) = repeated_name(members) {
            self.report(&Path::Member(path, name), format_args!("is given twice"));
        }
        let mut checked = Vec::with_capacity(members.len());
        let mut is_coerced = false;
        for (name, json) in members {
            let json = *json;
            let leniency = leniency_of(name);
            let serde = self.serde.filter(|_| node.properties.get(name).is_none());
            let field = serde.and_then(|serde| serde.field(node, name, json));
            is_coerced |= field.is_some();
            let name = field.unwrap_or(name);
            if json == "null"
                && leniency != Leniency::Strict
                && node.takes_null.iter().any(|known| known == name)
            {
                checked.push((name, json.into()));
                continue;
            }
            if matches!(json, "null" | r#""""#)
                && leniency == Leniency::Lenient
                && self.means_absent(node, name, json)
            {
                is_coerced = true;
                continue;
            }
            let coerced = self.member(node, name, json, &Path::Member(path, name), leniency);
            is_coerced |= coerced.is_some();
            checked.push((name, coerced.map_or(json.into(), Cow::Owned)));
        }
        for name in &node.required {
            if !checked.iter().any(|(given, _)| given == name) {
                self.report(&Path::Member(path, name), format_args!("is required"));
            }
        }
        if checked.len() < node.min_properties {
            self.report(path, format_args!("must have at least {} members", node.min_properties));
        }
        if let Some(max) = node.max_properties.filter(|max| checked.len() > *max) {
            self.report(path, format_args!("must have at most {max} members"));
        }
        (checked, is_coerced)
    }

    fn member(
        &mut self,
        object: &'c Node,
        name: &str,
        json: &str,
        path: &Path<'_>,
        leniency: Leniency,
    ) -> Option<String> {
        if let Some(names) = &object.names {
            self.value(names, &raw::quote(name), path, Leniency::Strict);
        }
        let patterned = object.patterned.iter().filter(|(pattern, _)| pattern.is_match(name));
        let mut is_known = false;
        let mut coerced = None;
        for rules in
            object.properties.get(name).into_iter().chain(patterned.map(|(_, rules)| rules))
        {
            is_known = true;
            coerced = self.value(rules, json, path, leniency).or(coerced);
        }
        match &object.additional {
            Some(rules) if !is_known && rules.admits_nothing => {
                if self.violations.len() < MAX_VIOLATIONS {
                    let advice = name::suggest(name, object.properties.names());
                    self.report(path, format_args!("is not a known name; {advice}"));
                }
                None
            }
            Some(rules) if !is_known => self.value(rules, json, path, leniency),
            _ => coerced,
        }
    }

    /// `json` is `null` or `""`.
    fn means_absent(&mut self, object: &'c Node, name: &str, json: &str) -> bool {
        let is_optional = !object.required.iter().any(|required| required == name);
        let rules = object.properties.get(name).filter(|_| is_optional);
        let rules = rules.filter(|rules| json == "null" || slips::has_no_blank(rules, self.schema));
        rules.is_some_and(|rules| self.attempt(rules, json, Leniency::Strict).is_none())
    }

    /// Checks without reporting: `Some` if the value passes.
    fn attempt(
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

fn repeated_name<'a>(members: &'a [Member<'_>]) -> Option<&'a str> {
    let mut names = members.iter().map(|(name, _)| &**name);
    if members.len() > 8 {
        let mut seen = HashSet::new();
        return names.find(|name| !seen.insert(*name));
    }
    while let Some(name) = names.next() {
        if names.clone().any(|later| later == name) {
            return Some(name);
        }
    }
    None
}
