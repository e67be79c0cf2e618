//! Checks the items of a list and the members of an object.

use std::borrow::Cow;
use std::collections::HashSet;

use catalogen_rules::name;
use catalogen_rules::schema::{Node, Path};
use serde_json::value::RawValue;

use super::walk::{MAX_VIOLATIONS, Walk};
use super::{Checked, Leniency};
use crate::schema::raw::{self, Member};
use crate::schema::slips;

impl<'c> Walk<'c> {
    pub(super) fn list(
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

    pub(super) fn object<'a>(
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
