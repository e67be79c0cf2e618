//! Puts arguments into a request, each staying inside its own place.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use catalogen_rules::encode_segment;
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderValue};
use reqwest::{Request, Url};
use serde_json::{Map, Value};

use super::Service;
use super::gaps::{self, Part};
use super::operation::{Field, Operation, Style};
use super::secrets::{Secrets, set_header};
use crate::Error;

/// A request that can be sent more than once.
pub(super) struct Prepared {
    pub request: Request,
    /// Those of this call alone, beside the service's.
    pub secrets: Secrets,
    is_write: bool,
}

impl Prepared {
    pub fn new(
        service: &Service,
        operation: &Operation,
        arguments: &Value,
        idempotency_key: Option<&str>,
    ) -> Result<Self, Error> {
        let (mut headers, mut secrets) = (service.headers.clone(), Secrets::default());
        headers.entry(ACCEPT).or_insert(HeaderValue::from_static(if operation.is_download {
            "*/*"
        } else {
            "application/json, */*;q=0.5"
        }));
        if operation.bytes.is_some() {
            headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/octet-stream"));
        }
        let own = pairs(&operation.headers, arguments, &[]);
        for (name, value) in idempotency_key
            .map(|key| ("Idempotency-Key", key))
            .into_iter()
            .chain(own.iter().map(|(name, value)| (&**name, &**value)))
        {
            set_header(&mut headers, name, value, &mut secrets).map_err(Error::Explained)?;
        }
        let mut request = service
            .client
            .request(operation.method.clone(), url(&service.base, operation, arguments)?)
            .headers(headers);
        let body = |template: &Value| {
            tree(template, arguments).or_else(|| template.is_object().then(|| Map::new().into()))
        };
        if let Some(body) = operation.json.as_ref().and_then(body) {
            request = request.json(&body);
        } else if let Some(name) = &operation.bytes {
            let bytes = STANDARD.decode(arguments[name].as_str().unwrap_or_default());
            request = request
                .body(bytes.map_err(|_| Error::Explained(format!("`{name}` must be Base64.")))?);
        } else if !operation.form.is_empty() {
            request = request.form(&pairs(&operation.form, arguments, &[]));
        } else if !operation.method.is_safe() && operation.method != reqwest::Method::DELETE {
            request = request.header(reqwest::header::CONTENT_LENGTH, 0);
        }
        Ok(Self {
            request: request.build().map_err(|error| Error::internal(error.without_url()))?,
            secrets,
            is_write: idempotency_key.is_some(),
        })
    }

    /// The model must not take an answer that cannot be shown for a failure, and write again.
    pub fn unshown(&self, error: Error) -> Error {
        if !self.is_write {
            return error;
        }
        Error::Explained(format!(
            "The request succeeded, so do not repeat it, but its answer cannot be shown. {error}"
        ))
    }
}

/// Replaces any parameter of the same name.
pub(super) fn set_query(url: &mut Url, name: &str, value: &str) {
    let others: Vec<_> =
        url.query_pairs().into_owned().filter(|(other, _)| other != name).collect();
    url.query_pairs_mut().clear().extend_pairs(others).append_pair(name, value);
}

fn url(base: &Url, operation: &Operation, arguments: &Value) -> Result<Url, Error> {
    let mut path = base.path().trim_end_matches('/').to_owned();
    for part in &operation.path {
        match part {
            Part::Text(text) => path += text,
            Part::Gap(name) => {
                let value =
                    argument(arguments, name).map(|value| joined(value, ",")).unwrap_or_default();
                // Some servers decode `%2F` before they resolve `..`.
                if value.trim().is_empty()
                    || value.split(['/', '\\']).any(|segment| matches!(segment, "." | ".."))
                {
                    return Err(Error::Explained(format!(
                        "`{name}` cannot be empty, `.` or `..`."
                    )));
                }
                path += &encode_segment(&value);
            }
        }
    }
    let mut url = base.clone();
    url.set_path(&path);
    let fixed: Vec<_> = base.query_pairs().map(|(name, _)| name.into_owned()).collect();
    let query = pairs(&operation.query, arguments, &fixed);
    if !query.is_empty() {
        url.query_pairs_mut().extend_pairs(query);
    }
    Ok(url)
}

fn argument<'a>(arguments: &'a Value, name: &str) -> Option<&'a Value> {
    arguments.get(name).filter(|value| !value.is_null())
}

/// `None` if an argument that it needs is absent.
fn filled(parts: &[Part], arguments: &Value) -> Option<Value> {
    let text = |part: &Part| match part {
        Part::Text(text) => Some(text.clone()),
        Part::Gap(name) => argument(arguments, name).map(|value| joined(value, ",")),
    };
    match parts {
        [Part::Gap(name)] => argument(arguments, name).map(without_zero_fractions),
        _ => parts.iter().map(text).collect::<Option<String>>().map(Value::from),
    }
}

/// A `number` that came as 3 has been through an `f64` in a generated server, and must still leave as 3.
fn without_zero_fractions(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(without_zero_fractions).collect(),
        Value::Object(members) => members
            .iter()
            .map(|(name, value)| (name.clone(), without_zero_fractions(value)))
            .collect(),
        _ => value
            .as_f64()
            .filter(|float| value.is_f64() && float.fract() == 0.0 && float.abs() < 1e15)
            .map_or_else(|| value.clone(), |float| (float as i64).into()),
    }
}

fn tree(template: &Value, arguments: &Value) -> Option<Value> {
    Some(match template {
        Value::String(text) => filled(&gaps::split(text), arguments)?,
        Value::Array(items) => items.iter().filter_map(|item| tree(item, arguments)).collect(),
        Value::Object(members) => {
            let kept: Map<_, _> = members
                .iter()
                .filter_map(|(name, value)| Some((name.clone(), tree(value, arguments)?)))
                .collect();
            (members.is_empty() || !kept.is_empty()).then_some(kept)?.into()
        }
        constant => constant.clone(),
    })
}

fn joined(value: &Value, separator: &str) -> String {
    let text = |value: &Value| {
        value.as_str().map_or_else(|| without_zero_fractions(value).to_string(), String::from)
    };
    match value {
        Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(separator),
        Value::Object(members) => members
            .iter()
            .flat_map(|(name, value)| [name.clone(), text(value)])
            .collect::<Vec<_>>()
            .join(separator),
        scalar => text(scalar),
    }
}

/// `fixed` are the names that the request has already.
fn pairs(fields: &[Field], arguments: &Value, fixed: &[String]) -> Vec<(String, String)> {
    let mut pairs = Vec::new();
    for field in fields {
        let Some(value) = filled(&field.value, arguments) else { continue };
        if let (Style::Repeat, Value::Object(members)) = (field.style, &value) {
            // A field of a free-form object must not stand in for a parameter that the catalog sets.
            let free = members.iter().filter(|(name, _)| {
                !fixed.contains(name)
                    && fields.iter().all(|other| other.name != **name || other.name == field.name)
            });
            free.for_each(|(name, value)| add_pairs(name, value, Style::Repeat, &mut pairs));
        } else {
            add_pairs(&field.name, &value, field.style, &mut pairs);
        }
    }
    pairs
}

fn add_pairs(name: &str, value: &Value, style: Style, pairs: &mut Vec<(String, String)>) {
    let text = match (style, value) {
        (Style::Deep, Value::Object(members)) => {
            return members.iter().for_each(|(key, value)| {
                add_pairs(&format!("{name}[{key}]"), value, style, pairs)
            });
        }
        (Style::Deep, Value::Array(items)) => {
            return items
                .iter()
                .for_each(|item| add_pairs(&format!("{name}[]"), item, style, pairs));
        }
        (Style::Repeat, Value::Array(items)) => {
            return items.iter().for_each(|item| add_pairs(name, item, style, pairs));
        }
        (Style::Json, _) | (Style::Repeat, Value::Object(_)) => value.to_string(),
        (Style::Space, _) => joined(value, " "),
        (Style::Pipe, _) => joined(value, "|"),
        _ => joined(value, ","),
    };
    pairs.push((name.to_owned(), text));
}
