//! Example arguments. Each candidate is checked against its schema, and the first that fits is taken.

use catalogen::Parameter;
use catalogen_formats::json::{is_required, items, members, resolved, text};
use serde_json::{Map, Value, json};

use super::matching;

const MAX_DEPTH: usize = 8;
const MAX_ITEMS: u64 = 20;
const MAX_LENGTH: u64 = 200;

/// One of `known`, or else the required arguments. `None` if none that fit are found.
pub(super) fn arguments(schema: &Value, known: &[Value]) -> Option<Value> {
    let maker = Maker { root: schema };
    let made = || maker.values(schema, "", 0, 1).pop();
    known.iter().find(|known| maker.fits(known, schema)).cloned().or_else(made)
}

struct Maker<'a> {
    root: &'a Value,
}

impl Maker<'_> {
    fn fits(&self, value: &Value, schema: &Value) -> bool {
        let mut whole = schema.as_object().cloned().unwrap_or_default();
        if schema.to_string().contains("\"$ref\"") {
            whole.extend(self.root.get("$defs").map(|all| ("$defs".to_owned(), all.clone())));
        }
        Parameter::with_schema("example", whole.into()).violation(value).is_none()
    }

    /// Up to `count` different values for the place `name`.
    fn values(&self, schema: &Value, name: &str, depth: usize, count: usize) -> Vec<Value> {
        let referred = resolved(schema, self.root);
        let given = [schema, referred].into_iter().flat_map(|own| {
            let single = ["example", "default", "const"].map(|keyword| &own[keyword]);
            items(&own["examples"]).iter().chain(single).chain(items(&own["enum"]))
        });
        let made = std::iter::once_with(|| self.candidates(referred, name, depth)).flatten();
        let mut found = Vec::new();
        for value in given.filter(|value| !value.is_null()).cloned().chain(made) {
            if !found.contains(&value) && self.fits(&value, schema) {
                found.push(value);
            }
            if found.len() == count {
                break;
            }
        }
        found
    }

    fn candidates(&self, schema: &Value, name: &str, depth: usize) -> Vec<Value> {
        if depth > MAX_DEPTH {
            return Vec::new();
        }
        let forms =
            ["anyOf", "oneOf", "allOf"].into_iter().flat_map(|keyword| items(&schema[keyword]));
        let forms = Vec::from_iter(forms.flat_map(|form| self.values(form, name, depth + 1, 1)));
        let kinds = [schema["type"].as_str().unwrap_or_default()]
            .into_iter()
            .chain(items(&schema["type"]).iter().map(text));
        let mut own = Vec::new();
        for kind in kinds {
            match kind {
                "object" => own.extend(self.object(schema, depth)),
                "array" => own.extend(self.lists(schema, name, depth)),
                "integer" | "number" => own.extend(numbers(schema)),
                "boolean" => own.extend([json!(true), json!(false)]),
                "null" => own.push(Value::Null),
                "" if !forms.is_empty() || schema["type"].is_array() => {}
                _ => own.extend(texts(schema, name).map(Value::from)),
            }
        }
        // An object's fields can be spread over it and its parts.
        let merged: Map<_, _> = own
            .iter()
            .chain(&forms)
            .flat_map(members)
            .map(|(name, value)| (name.clone(), value.clone()))
            .collect();
        let merged = Some(merged).filter(|merged| !merged.is_empty()).map(Value::from);
        own.into_iter().chain(forms).chain(merged).collect()
    }

    fn object(&self, schema: &Value, depth: usize) -> Option<Value> {
        let value = |(name, member): (&String, _)| {
            Some((name.clone(), self.values(member, name, depth + 1, 1).pop()?))
        };
        let (required, optional): (Vec<_>, Vec<_>) =
            members(&schema["properties"]).partition(|(name, _)| is_required(schema, name));
        let mut object: Map<_, _> = required.into_iter().map(value).collect::<Option<_>>()?;
        let lacking =
            (schema["minProperties"].as_u64().unwrap_or(0) as usize).saturating_sub(object.len());
        object.extend(optional.into_iter().filter_map(value).take(lacking));
        Some(object.into())
    }

    fn lists(&self, schema: &Value, name: &str, depth: usize) -> Vec<Value> {
        let one = |schema| self.values(schema, name, depth + 1, 1).pop();
        let mut list = Vec::from_iter(items(&schema["prefixItems"]).iter().filter_map(one));
        let length = schema["minItems"].as_u64().unwrap_or(1).clamp(1, MAX_ITEMS) as usize;
        if let lacking @ 1.. = length.saturating_sub(list.len()) {
            let different = self.values(&schema["items"], name, depth + 1, lacking);
            list.extend(different.into_iter().cycle().take(lacking));
        }
        vec![list.into(), json!([])]
    }
}

fn numbers(schema: &Value) -> Vec<Value> {
    let bound =
        |keywords: [&str; 2]| keywords.into_iter().find_map(|keyword| schema[keyword].as_f64());
    let low = bound(["minimum", "exclusiveMinimum"]);
    let high = bound(["maximum", "exclusiveMaximum"]);
    let step = schema["multipleOf"].as_f64().unwrap_or(1.0);
    let steps = || (0..MAX_ITEMS).map(|count| count as f64 * step);
    let rising = [step]
        .into_iter()
        .chain(low.map(|low| (low / step).ceil() * step))
        .flat_map(|start| steps().map(move |up| start + up));
    let falling = high
        .into_iter()
        .flat_map(|high| steps().map(move |down| (high / step).floor() * step - down));
    let middle = low.zip(high).map(|(low, high)| low.midpoint(high));
    let exact =
        |number: f64| if number.fract() == 0.0 { json!(number as i64) } else { json!(number) };
    rising.chain(falling).chain(middle).map(exact).collect()
}

fn texts(schema: &Value, name: &str) -> impl Iterator<Item = String> {
    let by_format = match text(&schema["format"]) {
        "date" => Some("2030-01-31"),
        "date-time" => Some("2030-01-31T09:30:00Z"),
        "time" => Some("09:30:00Z"),
        "duration" => Some("P1D"),
        "email" => Some("name@example.com"),
        "hostname" => Some("example.com"),
        "ipv4" => Some("192.0.2.1"),
        "ipv6" => Some("2001:db8::1"),
        "uri" | "uri-reference" => Some("https://example.com/"),
        "uuid" => Some("123e4567-e89b-12d3-a456-426614174000"),
        _ => None,
    };
    let mut all = Vec::from_iter(by_format.map(String::from));
    let shortest = schema["minLength"].as_u64().unwrap_or(0).min(MAX_LENGTH) as usize;
    if let Some(pattern) = schema["pattern"].as_str() {
        // A description such as "Such as P-204." often holds a value that fits. A plain word is seldom one.
        let words = text(&schema["description"]).split_whitespace().rev();
        let words = words.map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
        all.extend(
            words
                .filter(|word| {
                    !word.chars().any(char::is_lowercase) || word.contains(char::is_numeric)
                })
                .map(String::from),
        );
        all.push("10.00".to_owned());
        all.extend(
            [3, 1, 0]
                .into_iter()
                .chain(2..=shortest)
                .filter_map(|repeats| matching::text(pattern, repeats)),
        );
    } else {
        all.push(format!("<{name}>"));
        all.extend(('a'..='z').map(|letter| letter.to_string().repeat(shortest.max(1))));
    }
    all.into_iter().filter(|text| !text.is_empty()).chain([String::new()])
}
