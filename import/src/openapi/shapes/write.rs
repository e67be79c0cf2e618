//! Shapes in the words of a catalog.

use std::collections::HashSet;

use catalogen_spec::DECLARATION_KEYS;
use serde_json::{Map, Value, json};

use super::{Member, Shape, Shapes, Side};

impl Shapes<'_> {
    /// As a catalog writes it.
    pub fn spec(&mut self, shape: &Shape, side: Side) -> Value {
        let (base, constraints) = match shape {
            Shape::Any => return "any".into(),
            Shape::Map(inner) => return json!({ "map": self.spec(inner, side) }),
            Shape::Union(_) if self.holds_any(shape) => return "any".into(),
            Shape::Union(forms) => {
                return json!({ "one_of": Value::from_iter(forms.iter().map(|form| self.spec(form, side))) });
            }
            Shape::Record(index) => return self.record(*index, side),
            Shape::Scalar("string", constraints) if constraints.contains_key("enum") => {
                return constraints.clone().into();
            }
            Shape::Scalar(name, constraints) => (json!(name), constraints),
            Shape::List(item, constraints) => (json!([self.spec(item, side)]), constraints),
        };
        if constraints.is_empty() {
            base
        } else {
            [("type".to_owned(), base)].into_iter().chain(constraints.clone()).collect()
        }
    }

    pub fn member(&mut self, member: &Member, side: Side) -> Value {
        let mut spec = match self.spec(&member.shape, side) {
            Value::String(name) if member.description.is_empty() && member.default.is_none() => {
                return (name + if member.is_required { "" } else { "?" }).into();
            }
            spec if member.is_required && member.description.is_empty() => return spec,
            spec @ Value::Object(_) => spec,
            base => json!({ "type": base }),
        };
        match &member.default {
            Some(default) => spec["default"] = default.clone(),
            None if member.is_required => {}
            None => spec["optional"] = true.into(),
        }
        if !member.description.is_empty() {
            spec["description"] = member.description.as_str().into();
        }
        spec
    }

    /// A catalog's `one_of` cannot.
    fn holds_any(&self, shape: &Shape) -> bool {
        let mut open = vec![shape];
        let mut seen = HashSet::new();
        while let Some(shape) = open.pop() {
            match shape {
                Shape::Any => return true,
                Shape::List(inner, _) | Shape::Map(inner) => open.push(inner),
                Shape::Union(forms) => open.extend(forms),
                Shape::Record(index) if seen.insert(index) => {
                    open.extend(self.records[*index].fields.values().map(|member| &member.shape));
                }
                Shape::Record(_) | Shape::Scalar(..) => {}
            }
        }
        false
    }

    fn record(&mut self, index: usize, side: Side) -> Value {
        if let Some(name) = &self.records[index].name {
            return name.as_str().into();
        }
        let suffix = if side == Side::Request { " input" } else { "" };
        let name = self.records[index]
            .origin
            .as_ref()
            .map(|origin| self.names.upper_camel(&format!("{origin}{suffix}")));
        self.records[index].name.clone_from(&name);
        let fields: Map<_, _> = self.records[index]
            .fields
            .clone()
            .iter()
            .map(|(name, member)| (name.clone(), self.member(member, side)))
            .collect();
        let Some(name) = name else { return json!({ "fields": fields }) };
        let looks_detailed = fields.keys().all(|key| DECLARATION_KEYS.contains(&key.as_str()));
        self.types.insert(
            name.clone(),
            if looks_detailed { json!({ "fields": fields }) } else { fields.into() },
        );
        name.into()
    }

    pub fn into_types(mut self) -> Map<String, Value> {
        self.types.sort_keys();
        self.types
    }
}
