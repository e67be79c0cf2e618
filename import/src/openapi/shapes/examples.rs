//! Widens shapes to take the document's own examples, which often show more than its schemas do.

use serde_json::{Map, Value};

use super::{Member, Shape, Shapes, Side};

impl Shapes<'_> {
    /// A response's `shape`, changed as little as possible to take `example`.
    pub fn widened(&mut self, shape: &Shape, example: &Value) -> Shape {
        let is_any = |inner: &Shape| *inner == Shape::Any;
        match (shape, example) {
            (_, Value::Null)
            | (Shape::Scalar("string", _), Value::String(_))
            | (Shape::Scalar("boolean", _), Value::Bool(_))
            | (Shape::Scalar("number", _), Value::Number(_)) => shape.clone(),
            (Shape::Scalar("integer", _), Value::Number(number)) if number.is_i64() => {
                shape.clone()
            }
            (Shape::List(item, _), Value::Array(values)) if !values.contains(&Value::Null) => {
                Shape::List(
                    values
                        .iter()
                        .fold(Shape::clone(item), |item, value| {
                            if is_any(&item) { item } else { self.widened(&item, value) }
                        })
                        .into(),
                    Map::new(),
                )
            }
            (Shape::Map(inner), Value::Object(values)) => Shape::Map(
                values
                    .values()
                    .fold(Shape::clone(inner), |inner, value| self.widened(&inner, value))
                    .into(),
            ),
            (Shape::Record(index), Value::Object(values)) => {
                self.add_renamed_list(*index, values);
                for (name, value) in values {
                    if let Some(own) =
                        self.records[*index].fields.get(name).map(|member| member.shape.clone())
                    {
                        self.records[*index].fields[name].shape = self.widened(&own, value);
                    }
                }
                shape.clone()
            }
            (Shape::Union(forms), _)
                if forms.iter().any(|form| form.kind() == Shape::of(example).kind()) =>
            {
                shape.clone()
            }
            _ => Shape::Any,
        }
    }

    /// A record's only list can have another name in an example, which shows what is really sent.
    fn add_renamed_list(&mut self, record: usize, example: &Map<String, Value>) {
        let fields = &mut self.records[record].fields;
        let declared =
            Vec::from_iter(fields.iter().filter(|(_, own)| matches!(own.shape, Shape::List(..))));
        let sent = Vec::from_iter(example.iter().filter(|(_, value)| value.is_array()));
        if let ([(declared_name, list)], [(name, _)]) = (&declared[..], &sent[..])
            && !example.contains_key(*declared_name)
            && !fields.contains_key(*name)
        {
            let list = Member { is_required: false, ..Member::clone(list) };
            fields.insert(String::clone(name), list);
        }
    }

    /// A request's `shape`, changed likewise. It also gains the fields that `example` sends, and no longer
    /// requires those that it leaves out.
    pub fn accepting(&mut self, shape: &Shape, example: &Value) -> Shape {
        match (shape, example) {
            (Shape::Any, _) | (_, Value::Null) => shape.clone(),
            (Shape::Scalar(..), _) if shape.admits(example) => shape.clone(),
            (Shape::Scalar("date", _), Value::String(text))
                if text.parse::<catalogen_backends::Date>().is_ok() =>
            {
                shape.clone()
            }
            (Shape::Scalar("datetime", _), Value::String(text))
                if catalogen_rules::is_date_time(text) =>
            {
                shape.clone()
            }
            (Shape::Scalar("string", constraints), Value::String(_))
                if constraints.contains_key("enum") =>
            {
                let choice = Map::from_iter([("enum".to_owned(), vec![example.clone()].into())]);
                self.either(shape, &Shape::Scalar("string", choice), 0)
            }
            // A server reads a number in a string as that number.
            (Shape::Scalar("integer" | "number" | "boolean", _), Value::String(text))
                if serde_json::from_str(text).is_ok_and(|meant| shape.admits(&meant)) =>
            {
                shape.clone()
            }
            (Shape::List(item, constraints), Value::Array(values)) => {
                let item = values
                    .iter()
                    .fold(Shape::clone(item), |item, value| self.accepting(&item, value));
                let mut constraints = constraints.clone();
                constraints.retain(|key, least| {
                    key != "min_items" || least.as_u64() <= Some(values.len() as u64)
                });
                Shape::List(item.into(), constraints)
            }
            (Shape::Map(inner), Value::Object(values)) => Shape::Map(
                values
                    .values()
                    .fold(Shape::clone(inner), |inner, value| self.accepting(&inner, value))
                    .into(),
            ),
            (Shape::Record(index), Value::Object(values)) => {
                self.accept_fields(*index, values);
                shape.clone()
            }
            (Shape::Union(forms), _)
                if let Some(index) =
                    forms.iter().position(|form| form.kind() == Shape::of(example).kind()) =>
            {
                let mut forms = forms.clone();
                forms[index] = self.accepting(&forms[index], example);
                Shape::Union(forms)
            }
            _ => self.either(shape, &Shape::of(example), 0),
        }
    }

    fn accept_fields(&mut self, index: usize, values: &Map<String, Value>) {
        for (name, member) in &mut self.records[index].fields {
            member.is_required &= values.get(name).is_some_and(|value| !value.is_null());
        }
        for (name, value) in values {
            let member = match (
                self.records[index].fields.get(name),
                self.records[index].read_only.get(name).copied(),
            ) {
                (Some(member), _) => member.clone(),
                (None, Some(schema)) => {
                    Member::optional(self.of(schema, Side::Request, 0), self.description(schema))
                }
                (None, None) => Member::optional(Shape::of(value), String::new()),
            };
            let shape = self.accepting(&member.shape, value);
            self.records[index].fields.insert(name.clone(), Member { shape, ..member });
        }
    }
}

impl Shape {
    /// What one value shows of its type.
    fn of(value: &Value) -> Self {
        let name = match value {
            Value::Null => return Self::Any,
            Value::Array(items) => {
                return Self::List(items.first().map_or(Self::Any, Self::of).into(), Map::new());
            }
            Value::Object(_) => return Self::Map(Self::Any.into()),
            Value::String(_) => "string",
            Value::Bool(_) => "boolean",
            Value::Number(number) if number.is_i64() => "integer",
            Value::Number(_) => "number",
        };
        Self::Scalar(name, Map::new())
    }
}
