//! A statement's text and values for one call.

use std::borrow::Cow;

use catalogen_rules::raw;
use jiff::tz::Offset;
use mysql_async::Value as Bound;
use serde_json::Value;

use super::{LIST, NUMBER};
use crate::Error;
use crate::sql::driver::Call;
use crate::sql::{Placeholder, Statement, Type};

/// The protocol takes 65,535 values for a statement.
const MAX_ITEMS: usize = 16_384;
/// The most that a column can have.
const MAX_PLACES: usize = 30;
/// SQL has no way to write a list of nothing.
const NO_ITEMS: &str = "select null from dual where false";

pub(super) fn bind<'a>(
    statement: &'a Statement,
    call: &Call<'_>,
) -> Result<(Cow<'a, str>, Vec<Bound>), Error> {
    let mut text = Cow::from(&statement.text);
    let mut values = Vec::new();
    for placeholder in &statement.placeholders {
        let value = call.bound(*placeholder);
        match (*placeholder, &*value) {
            (Placeholder::Member(_, ty) | Placeholder::Members(_, ty), Value::Array(items)) => {
                if items.len() > MAX_ITEMS {
                    return Err(Error::Explained(format!(
                        "A list can have {MAX_ITEMS} items at most."
                    )));
                }
                // The database keeps each text prepared, so lists come in only a few lengths.
                let length = if items.is_empty() { 0 } else { items.len().next_power_of_two() };
                values.extend(items.iter().cycle().take(length).map(|item| bound(item, ty)));
                let marks = vec![mark(items, ty); length].join(", ");
                text = text.replacen(LIST, if length == 0 { NO_ITEMS } else { &marks }, 1).into();
            }
            (Placeholder::Value(_, ty), value) => {
                if ty == Type::Number {
                    text = text.replacen(NUMBER, &mark(std::slice::from_ref(value), ty), 1).into();
                }
                values.push(bound(value, ty));
            }
            (_, value) => values.push(bound(value, Type::Text)),
        }
    }
    Ok((text, values))
}

/// A placeholder that suits each of `values`.
fn mark(values: &[Value], ty: Type) -> String {
    let decimals = values.iter().filter_map(Value::as_str).filter(|_| ty == Type::Number);
    let places = decimals.map(|text| text.split_once('.').map_or(0, |(_, places)| places.len()));
    match places.max() {
        Some(places) => format!("cast(? as decimal(65, {}))", places.min(MAX_PLACES)),
        None => "?".to_owned(),
    }
}

fn bound(value: &Value, ty: Type) -> Bound {
    match value {
        Value::Null => Bound::NULL,
        Value::String(text) if ty == Type::Json => raw::quote(text).into(),
        Value::Bool(_) if ty == Type::Json => value.to_string().into(),
        Value::Bool(flag) => Bound::Int((*flag).into()),
        Value::Number(number) => number
            .as_i64()
            .map_or_else(|| Bound::Double(number.as_f64().unwrap_or_default()), Bound::Int),
        // Each connection's time zone is UTC.
        Value::String(text)
            if ty == Type::DateTime
                && let Ok(moment) = text.parse::<crate::DateTime>() =>
        {
            Offset::UTC.to_datetime(*moment).strftime("%F %T%.6f").to_string().into()
        }
        Value::String(text) => text.as_str().into(),
        Value::Array(_) | Value::Object(_) => value.to_string().into(),
    }
}
