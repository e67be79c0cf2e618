//! One shape for the values of two.

use catalogen_formats::json::items;
use indexmap::IndexSet;
use serde_json::Map;

use super::{Member, Shape, Shapes};

/// Records that differ further down than this are not worth merging field by field.
const MAX_DEPTH: usize = 4;

impl Shape {
    /// What it travels as in JSON. `None` if that can vary.
    pub fn kind(&self) -> Option<&'static str> {
        match self {
            Self::Any | Self::Union(_) => None,
            Self::Scalar("integer" | "number", _) => Some("number"),
            Self::Scalar("boolean", _) => Some("boolean"),
            Self::Scalar(..) => Some("string"),
            Self::List(..) => Some("array"),
            Self::Map(_) | Self::Record(_) => Some("object"),
        }
    }

    /// Those of a union, or else itself.
    pub fn forms(&self) -> &[Self] {
        if let Self::Union(forms) = self { forms } else { std::slice::from_ref(self) }
    }
}

impl Shapes<'_> {
    pub fn either(&mut self, a: &Shape, b: &Shape, depth: usize) -> Shape {
        if a == b {
            return a.clone();
        }
        if *a == Shape::Any || *b == Shape::Any {
            return Shape::Any;
        }
        let mut forms = a.forms().to_vec();
        for other in b.forms() {
            match forms.iter().position(|form| form.kind() == other.kind()) {
                Some(index) => forms[index] = self.of_one_kind(&forms[index], other, depth),
                None => forms.push(other.clone()),
            }
        }
        if forms.len() == 1 { forms.remove(0) } else { Shape::Union(forms) }
    }

    /// A property that two parts of an `allOf` describe. Each may have only some of its fields.
    pub(super) fn refined(&mut self, first: &Member, later: &Member, depth: usize) -> Member {
        let description =
            if later.description.is_empty() { first } else { later }.description.clone();
        Member {
            shape: self.both(&first.shape, &later.shape, depth),
            is_required: first.is_required || later.is_required,
            description,
            ..later.clone()
        }
    }

    fn both(&mut self, first: &Shape, later: &Shape, depth: usize) -> Shape {
        match (first, later) {
            _ if first == later => first.clone(),
            (_, Shape::Any) | (Shape::Record(_), Shape::Map(_)) => first.clone(),
            (Shape::List(first, _), Shape::List(later, constraints)) => {
                Shape::List(self.both(first, later, depth).into(), constraints.clone())
            }
            (Shape::Record(a), Shape::Record(b)) if self.can_merge(*a, *b, depth) => {
                let mut fields = self.records[*a].fields.clone();
                for (name, member) in self.records[*b].fields.clone() {
                    let member = fields
                        .get(&name)
                        .map(|own| self.refined(own, &member, depth + 1))
                        .unwrap_or(member);
                    fields.insert(name, member);
                }
                self.new_record(fields)
            }
            _ => later.clone(),
        }
    }

    /// A record that is still being read has no size yet.
    fn can_merge(&self, a: usize, b: usize, depth: usize) -> bool {
        depth <= MAX_DEPTH && self.records[a].parts > 0 && self.records[b].parts > 0
    }

    fn of_one_kind(&mut self, a: &Shape, b: &Shape, depth: usize) -> Shape {
        match (a, b) {
            _ if a == b => a.clone(),
            (Shape::Scalar(a, own), Shape::Scalar(b, other)) if a == b => {
                let both = own.get("enum").zip(other.get("enum"));
                let choices = both.map(|(own, other)| {
                    IndexSet::<_>::from_iter([items(own), items(other)].concat())
                });
                let choices =
                    choices.map(|choices| ("enum".to_owned(), choices.into_iter().collect()));
                Shape::Scalar(a, choices.into_iter().collect())
            }
            (Shape::Scalar(..), _) => Shape::Scalar(a.kind().unwrap_or("string"), Map::new()),
            (Shape::List(a, _), Shape::List(b, _)) => {
                Shape::List(self.either(a, b, depth + 1).into(), Map::new())
            }
            (Shape::Map(a), Shape::Map(b)) => Shape::Map(self.either(a, b, depth + 1).into()),
            (Shape::Record(a), Shape::Record(b)) if self.can_merge(*a, *b, depth) => {
                self.either_record(*a, *b, depth)
            }
            _ => Shape::Map(Shape::Any.into()),
        }
    }

    fn either_record(&mut self, a: usize, b: usize, depth: usize) -> Shape {
        let mut fields = self.records[a].fields.clone();
        let others = self.records[b].fields.clone();
        for (name, own) in &mut fields {
            own.is_required &= others.get(name).is_some_and(|other| other.is_required);
        }
        for (name, other) in others {
            let member = match fields.get(&name) {
                Some(own) => Member {
                    shape: self.either(&own.shape, &other.shape, depth + 1),
                    ..own.clone()
                },
                None => Member { is_required: false, ..other },
            };
            fields.insert(name, member);
        }
        self.new_record(fields)
    }
}
