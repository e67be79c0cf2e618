//! Reads a served tool's arguments as the types of a generated one would.

use std::collections::BTreeMap;
use std::sync::Arc;

use catalogen::{Arguments, ToolError};
use catalogen_backends::Parsed;
use catalogen_spec::model::{Body, Item, Kind, Types};
use serde_json::{Map, Value};

pub(super) struct Reader {
    params: Vec<(String, Kind)>,
    types: Arc<Types>,
}

impl Reader {
    pub fn new(item: &Item, types: Arc<Types>) -> Self {
        let params = item.params.iter().map(|param| (param.name.clone(), param.ty.kind.clone()));
        Self { params: params.collect(), types }
    }

    pub fn inputs(&self, arguments: &Arguments) -> Result<Vec<Parsed>, ToolError> {
        let mut inputs = Vec::with_capacity(self.params.len());
        for (name, kind) in &self.params {
            let value = if matches!(kind, Kind::Integer) {
                arguments.get::<Option<i64>>(name)?.into()
            } else {
                self.typed(arguments.get(name)?, kind).ok_or_else(|| {
                    ToolError::new(format!(
                        "Invalid arguments:\n- `{name}` holds an integer that is too large"
                    ))
                })?
            };
            inputs.push(Parsed(value));
        }
        Ok(inputs)
    }

    /// A `number` becomes an `f64`, a record's fields take their declared order, and a map is
    /// sorted. `None` if an `integer` is no `i64`.
    fn typed(&self, value: Value, kind: &Kind) -> Option<Value> {
        Some(match (kind, value) {
            (Kind::Integer, Value::Number(number)) => number.as_i64()?.into(),
            (Kind::Number, Value::Number(number)) => number.as_f64()?.into(),
            (Kind::List(item), Value::Array(items)) => items
                .into_iter()
                .map(|value| self.typed(value, &item.kind))
                .collect::<Option<_>>()?,
            (Kind::Map(inner), Value::Object(members)) => BTreeMap::from_iter(members)
                .into_iter()
                .map(|(key, value)| Some((key, self.typed(value, &inner.kind)?)))
                .collect::<Option<_>>()?,
            (Kind::Named(name), value) => match (&self.types[name].body, value) {
                (Body::Newtype(inner), value) => self.typed(value, &inner.kind)?,
                (Body::Union(forms), value) => {
                    let kind = match &value {
                        Value::Number(_) => "number",
                        Value::Array(_) => "array",
                        Value::Object(_) => "object",
                        Value::Null | Value::Bool(_) | Value::String(_) => return Some(value),
                    };
                    let form =
                        forms.iter().find(|form| form.json_kind(&self.types) == Some(kind))?;
                    self.typed(value, &form.kind)?
                }
                (Body::Record { fields, .. }, Value::Object(mut members)) => {
                    let mut record = Map::new();
                    for field in fields {
                        let is_given = |value: &Value| !value.is_null() || !field.is_optional;
                        if let Some(value) = members.remove(&field.name).filter(is_given) {
                            record.insert(field.name.clone(), self.typed(value, &field.ty.kind)?);
                        }
                    }
                    record.into()
                }
                (_, value) => value,
            },
            (_, value) => value,
        })
    }
}
