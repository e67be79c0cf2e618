//! Cuts a tool's parameters down until they cannot swamp a model.

use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::{Member, Shape, Shapes};

/// Of a tool's input schema. With its description, that is under 3,000 tokens.
const MAX_BYTES: usize = 10_500;
/// As a record with a field for each language has.
const MANY_ALIKE: usize = 8;
const LONG_ENUM: usize = 40;
/// What a schema has beside names and texts.
const FIELD_BYTES: usize = 24;
const RECORD_BYTES: usize = 55;
const DESCRIPTION_BYTES: usize = 17;

/// How much is kept, by levels of records. A parameter is at level 0.
#[derive(Clone, Copy)]
struct Detail {
    /// Whether fields that are alike become a map, and long enums plain strings.
    is_folded: bool,
    described_levels: usize,
    typed_levels: usize,
}

const WHOLE: Detail =
    Detail { is_folded: false, described_levels: usize::MAX, typed_levels: usize::MAX };

impl Shapes<'_> {
    pub fn fit_budget(&mut self, params: &mut [(String, Member)]) {
        let descriptions = [usize::MAX, 3, 2, 1].map(|levels| (levels, usize::MAX));
        let types = [6, 5, 4, 3, 2, 1].map(|levels| (1, levels));
        let mut cuts = descriptions.into_iter().chain(types).chain([(0, 1)]).map(
            |(described_levels, typed_levels)| Detail {
                is_folded: true,
                described_levels,
                typed_levels,
            },
        );
        let fits = |detail: &Detail| {
            let mut scale = Scale { shapes: self, detail: *detail, path: Vec::new(), bytes: 0 };
            params.iter().for_each(|(name, member)| scale.member(name, member));
            scale.bytes <= MAX_BYTES
        };
        if fits(&WHOLE) {
            return;
        }
        let least = Detail { is_folded: true, described_levels: 0, typed_levels: 0 };
        let detail = cuts.find(fits).unwrap_or(least);
        for (_, member) in params {
            *member = self.cut_member(member, detail, &mut Vec::new());
        }
        self.notes.push(format!(
            "its parameters would swamp a model, so {}",
            match detail {
                Detail { described_levels: usize::MAX, .. } =>
                    "fields that are alike became a map, and long enums strings",
                Detail { typed_levels: usize::MAX, .. } =>
                    "their inner fields have no descriptions",
                Detail { .. } => "their inner records take any fields",
            }
        ));
    }

    /// The one type of nearly all the fields of a record, and their names.
    fn alike(&self, index: usize) -> Option<(&Shape, Vec<&str>)> {
        let fields = &self.records[index].fields;
        let shape = fields
            .values()
            .map(|member| &member.shape)
            .find(|shape| matches!(shape, Shape::Record(_)))?;
        let (alike, others): (Vec<_>, Vec<_>) =
            fields.iter().partition(|(_, member)| member.shape == *shape);
        let is_map = alike.len() >= MANY_ALIKE
            && others.len() <= 1
            && fields.values().all(|member| !member.is_required);
        is_map.then(|| (shape, alike.into_iter().map(|(name, _)| name.as_str()).collect()))
    }

    fn cut_member(&mut self, member: &Member, detail: Detail, path: &mut Vec<usize>) -> Member {
        let mut description = if path.len() < detail.described_levels {
            member.description.clone()
        } else {
            String::new()
        };
        if let Shape::Record(index) = member.shape
            && let Some((_, keys)) = self.alike(index)
        {
            description =
                format!("{description} Keys: {}.", keys.join(", ")).trim_start().to_owned();
        }
        Member { shape: self.cut(&member.shape, detail, path), description, ..member.clone() }
    }

    fn cut(&mut self, shape: &Shape, detail: Detail, path: &mut Vec<usize>) -> Shape {
        match shape {
            Shape::Scalar(name, constraints) if is_long_enum(constraints) => {
                Shape::Scalar(name, Map::new())
            }
            Shape::Any | Shape::Scalar(..) => shape.clone(),
            Shape::List(item, constraints) => {
                Shape::List(self.cut(item, detail, path).into(), constraints.clone())
            }
            Shape::Map(inner) => Shape::Map(self.cut(inner, detail, path).into()),
            Shape::Union(forms) => {
                Shape::Union(forms.iter().map(|form| self.cut(form, detail, path)).collect())
            }
            Shape::Record(index)
                if path.contains(index) || path.len() + 1 >= detail.typed_levels =>
            {
                Shape::Map(Shape::Any.into())
            }
            Shape::Record(index) => {
                path.push(*index);
                let cut = match self.alike(*index).map(|(inner, _)| inner.clone()) {
                    Some(inner) => Shape::Map(self.cut(&inner, detail, path).into()),
                    None => {
                        let whole = self.records[*index].fields.clone();
                        let cut = |(name, member): (&String, _)| {
                            (name.clone(), self.cut_member(member, detail, path))
                        };
                        let fields: IndexMap<_, _> = whole.iter().map(cut).collect();
                        if fields == whole { shape.clone() } else { self.new_record(fields) }
                    }
                };
                path.pop();
                cut
            }
        }
    }
}

fn is_long_enum(constraints: &Map<String, Value>) -> bool {
    constraints
        .get("enum")
        .and_then(Value::as_array)
        .is_some_and(|choices| choices.len() > LONG_ENUM)
}

/// Adds up a schema's size as it would be with this much detail, until it is too large.
struct Scale<'s, 'a> {
    shapes: &'s Shapes<'a>,
    detail: Detail,
    path: Vec<usize>,
    bytes: usize,
}

impl Scale<'_, '_> {
    fn member(&mut self, name: &str, member: &Member) {
        self.bytes += FIELD_BYTES + name.len() * (1 + usize::from(member.is_required));
        if self.path.len() < self.detail.described_levels && !member.description.is_empty() {
            self.bytes += DESCRIPTION_BYTES + member.description.len();
        }
        self.shape(&member.shape);
    }

    fn shape(&mut self, shape: &Shape) {
        // A limit is also spelt out in its description.
        let size = |constraints: &Map<String, Value>| {
            let each = constraints.iter().map(|(key, value)| {
                (key.len() + value.to_string().len() + 4) * if key == "enum" { 1 } else { 3 }
            });
            each.sum::<usize>()
        };
        match shape {
            _ if self.bytes > MAX_BYTES => {}
            Shape::Scalar(_, constraints) if self.detail.is_folded && is_long_enum(constraints) => {
            }
            Shape::Scalar("date" | "datetime", _) => self.bytes += 2 * FIELD_BYTES,
            Shape::Scalar(_, constraints) => self.bytes += size(constraints),
            Shape::Any => {}
            Shape::List(inner, constraints) => {
                self.bytes += FIELD_BYTES + size(constraints);
                self.shape(inner);
            }
            Shape::Map(inner) => {
                self.bytes += RECORD_BYTES;
                self.shape(inner);
            }
            Shape::Union(forms) => {
                self.bytes += FIELD_BYTES * forms.len();
                forms.iter().for_each(|form| self.shape(form));
            }
            Shape::Record(index) => self.record(*index),
        }
    }

    fn record(&mut self, index: usize) {
        self.bytes += RECORD_BYTES;
        if self.path.contains(&index) || self.path.len() + 1 >= self.detail.typed_levels {
            return;
        }
        let shapes = self.shapes;
        self.path.push(index);
        match shapes.alike(index).filter(|_| self.detail.is_folded) {
            Some((inner, keys)) => {
                self.bytes += keys.join(", ").len();
                self.shape(inner);
            }
            None => shapes.records[index]
                .fields
                .iter()
                .for_each(|(name, member)| self.member(name, member)),
        }
        self.path.pop();
    }
}
