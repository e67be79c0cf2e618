//! Puts arguments into a request, each staying inside its own place.

use catalogen_rules::encode_segment;
use reqwest::header::{ACCEPT, CONTENT_LENGTH, CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::{Method, Url};
use serde_json::{Map, Value};

use super::arguments::Arguments;
use super::body::BodyPermit;
use super::secrets::{Secrets, set_header};
use super::styles::{self, Pairs};
use super::{Service, clear, graphql, multipart};
use crate::caller::Propagator;
use crate::rest::placeholder::{self, Part};
use crate::rest::{Body, Pattern, Request, Style};
use crate::{Argument, Caller, Error, caller};

/// A request that can be sent more than once.
pub(super) struct Prepared {
    pub request: reqwest::Request,
    /// Those of this call alone, beside the service's.
    pub secrets: Secrets,
    /// The caller's token, if the service takes one that is made from it.
    pub subject: Option<String>,
    pub body_permit: BodyPermit,
    pub propagator: Option<Propagator>,
    pub is_write: bool,
    pub is_idempotent: bool,
}

impl Prepared {
    pub fn new(
        service: &Service,
        operation: &Request,
        values: &[&dyn Argument],
        caller: &dyn Caller,
        idempotency_key: Option<&str>,
    ) -> Result<Self, Error> {
        let arguments = Arguments { names: &operation.parameters, values };
        let (method, path) = target(operation)?;
        let mut secrets = Secrets::default();
        let mut headers = service.headers.clone();
        let accepted = if operation.is_download { "*/*" } else { "application/json, */*;q=0.5" };
        headers.entry(ACCEPT).or_insert(HeaderValue::from_static(accepted));
        let body = body(operation, arguments, &mut headers)?;
        if let Some(key) = idempotency_key {
            set_header(&mut headers, "Idempotency-Key", key, &mut secrets)?;
        }
        for (name, value) in &operation.headers {
            if let Some(value) = filled(&value.parts, arguments)? {
                let text = styles::joined(name, &value, ',')?;
                set_header(&mut headers, name, &text, &mut secrets)?;
            }
        }
        // Last, so that no argument can stand in for the caller.
        for (name, value) in &service.personal_headers {
            set_header(&mut headers, name, &caller::fill(value, caller)?, &mut secrets)?;
        }
        if idempotency_key.is_some() {
            refuse_empty_filters(operation, arguments)?;
        }
        let url = url(&service.base, path, operation, arguments)?;
        // The builder moves a user name and password from the URL into a header.
        let mut request = service.client.request(method.clone(), url).headers(headers);
        if let Some(body) = body {
            request = request.body(body);
        } else if !method.is_safe() && method != Method::DELETE {
            request = request.header(CONTENT_LENGTH, 0);
        }
        Ok(Self {
            request: request.build().map_err(|error| Error::internal(error.without_url()))?,
            secrets,
            subject: service.credentials.subject(caller)?,
            body_permit: BodyPermit::new(service.large_answers.clone()),
            propagator: caller.propagator(),
            is_write: idempotency_key.is_some(),
            is_idempotent: operation.idempotent.unwrap_or(method.is_idempotent()),
        })
    }
}

/// A query cannot say "none", and `DELETE /orders` without its `ids` could delete them all.
fn refuse_empty_filters(operation: &Request, arguments: Arguments<'_>) -> Result<(), Error> {
    let is_empty = |name: &&str| {
        arguments.get(name).is_some_and(|value| value.as_array().is_some_and(Vec::is_empty))
    };
    match operation.query.iter().flat_map(|(_, value)| value.placeholders()).find(is_empty) {
        Some(name) => Err(Error::Explained(format!(
            "`{name}` cannot be an empty list, which the service could take to mean all. Nothing was sent."
        ))),
        None => Ok(()),
    }
}

fn target(request: &Request) -> Result<(Method, &Pattern), Error> {
    let given = request.paths().into_iter().find_map(|(key, path)| Some((key, path?)));
    let (key, path) = given.ok_or_else(|| Error::internal("the request has no method"))?;
    Ok((key.to_ascii_uppercase().parse().map_err(Error::internal)?, path))
}

/// Replaces any parameter of the same name. The others keep their spelling.
pub(super) fn set_query(url: &mut Url, name: &str, value: &str) {
    let is_other =
        |pair: &&str| form_urlencoded::parse(pair.as_bytes()).any(|(own, _)| own != name);
    let others: Vec<_> = url.query().unwrap_or_default().split('&').filter(is_other).collect();
    url.set_query(Some(&others.join("&")));
    url.query_pairs_mut().append_pair(name, value);
}

/// The body, whose type is added to `headers`.
fn body(
    operation: &Request,
    arguments: Arguments<'_>,
    headers: &mut HeaderMap,
) -> Result<Option<Vec<u8>>, Error> {
    if let Some(name) = &operation.bytes {
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/octet-stream"));
        return Ok(Some(arguments.bytes(name)?.unwrap_or_default()));
    }
    if operation.multipart {
        let Pairs(fields) = pairs(&operation.form, operation, arguments, &[])?;
        let (media_type, body) = multipart::body(operation, &fields, arguments)?;
        headers.insert(CONTENT_TYPE, media_type.parse().map_err(Error::internal)?);
        return Ok(Some(body));
    }
    let (body, media_type) = match &operation.json {
        _ if let Some(document) = &operation.graphql => {
            (Some(graphql::body(document, arguments)), "application/json")
        }
        Some(Body(template)) => (json_body(template, operation, arguments)?, "application/json"),
        None if operation.pages.as_ref().is_some_and(|pages| pages.in_body) => {
            (Some("{}".to_owned()), "application/json")
        }
        None if operation.form.is_empty() => return Ok(None),
        None => (Some(form_body(operation, arguments)?), "application/x-www-form-urlencoded"),
    };
    if body.is_some() {
        headers.entry(CONTENT_TYPE).or_insert(HeaderValue::from_static(media_type));
    }
    Ok(body.map(String::into_bytes))
}

fn json_body(
    template: &Value,
    operation: &Request,
    arguments: Arguments<'_>,
) -> Result<Option<String>, Error> {
    let mut body = tree(template, arguments)?;
    for place in operation.cleared(arguments) {
        clear::set_null(body.get_or_insert_default(), place)?;
    }
    if body.as_ref().is_none_or(clear::is_hollow) && !clear::is_hollow(template) {
        operation.refuse_empty_change(arguments)?;
    }
    let body = body.or_else(|| match template {
        Value::Object(_) => Some(Map::new().into()),
        Value::Array(_) => Some(Value::Array(Vec::new())),
        _ => None,
    });
    Ok(body.map(|body| body.to_string()))
}

fn form_body(operation: &Request, arguments: Arguments<'_>) -> Result<String, Error> {
    let mut pairs = pairs(&operation.form, operation, arguments, &[])?;
    for place in operation.cleared(arguments) {
        if form_urlencoded::parse(pairs.0.as_bytes()).any(|(name, _)| name == **place) {
            return Err(clear::both_given(place));
        }
        pairs.push(place, "");
    }
    if pairs.0.is_empty() {
        operation.refuse_empty_change(arguments)?;
    }
    Ok(pairs.0)
}

fn url(
    base: &Url,
    pattern: &Pattern,
    operation: &Request,
    arguments: Arguments<'_>,
) -> Result<Url, Error> {
    let mut path = base.path().trim_end_matches('/').to_owned();
    for part in &pattern.parts {
        match part {
            Part::Text(text) => path += text,
            Part::Placeholder(name) => path += &segment(name, arguments.get(name).as_deref())?,
        }
    }
    let mut url = base.clone();
    if !pattern.parts.is_empty() {
        url.set_path(&path);
    }
    let fixed: Vec<_> = base.query_pairs().map(|(name, _)| name.into_owned()).collect();
    let Pairs(own) = pairs(&operation.query, operation, arguments, &fixed)?;
    match base.query() {
        _ if own.is_empty() => {}
        None | Some("") => url.set_query(Some(&own)),
        Some(fixed) => url.set_query(Some(&format!("{fixed}&{own}"))),
    }
    Ok(url)
}

fn segment(name: &str, value: Option<&Value>) -> Result<String, Error> {
    // Some servers decode `%2F` before they resolve `..`.
    let is_unsafe = |item: &String| {
        item.trim().is_empty() || item.split(['/', '\\']).any(|step| matches!(step, "." | ".."))
    };
    let items = value.map(styles::items).unwrap_or_default();
    match value {
        Some(value) if !items.is_empty() && !items.iter().any(is_unsafe) => {
            Ok(styles::comma_separated(value, encode_segment))
        }
        _ => Err(Error::Explained(format!("`{name}` cannot be empty, `.` or `..`."))),
    }
}

/// `None` if an argument that it needs is absent.
pub(super) fn filled(parts: &[Part], arguments: Arguments<'_>) -> Result<Option<Value>, Error> {
    if let [Part::Placeholder(name)] = parts {
        return Ok(arguments
            .get(name)
            .map(|value| styles::without_zero_fractions(value.into_owned())));
    }
    let mut text = String::new();
    for part in parts {
        match part {
            Part::Text(literal) => text += literal,
            Part::Placeholder(name) => match arguments.get(name) {
                Some(value) => text += &styles::joined(name, &value, ',')?,
                None => return Ok(None),
            },
        }
    }
    Ok(Some(text.into()))
}

fn tree(template: &Value, arguments: Arguments<'_>) -> Result<Option<Value>, Error> {
    Ok(match template {
        Value::String(text) => filled(&placeholder::split(text), arguments)?,
        Value::Array(items) => {
            let mut kept = Vec::new();
            for item in items {
                kept.extend(tree(item, arguments)?);
            }
            // An empty list would clear the field.
            (items.is_empty() || !kept.is_empty()).then(|| kept.into())
        }
        Value::Object(members) => {
            let mut kept = Map::new();
            for (name, member) in members {
                kept.extend(tree(member, arguments)?.map(|value| (name.clone(), value)));
            }
            (members.is_empty() || !kept.is_empty()).then(|| kept.into())
        }
        constant => Some(constant.clone()),
    })
}

/// `fixed` are the names that the request has already.
fn pairs(
    fields: &[(String, Pattern)],
    request: &Request,
    arguments: Arguments<'_>,
    fixed: &[String],
) -> Result<Pairs, Error> {
    let mut pairs = Pairs::default();
    for (own_name, pattern) in fields {
        let style = request.styles.get(own_name).copied().unwrap_or_default();
        match (style, filled(&pattern.parts, arguments)?) {
            (_, None) => {}
            (Style::Repeat, Some(Value::Object(members))) => {
                // A field of a free-form object must not stand in for a parameter that the catalog sets.
                let is_taken = |name: &String| {
                    fixed.contains(name)
                        || fields.iter().any(|(other, _)| other == name && other != own_name)
                };
                for (name, value) in members.iter().filter(|(name, _)| !is_taken(name)) {
                    pairs.add(name, value, Style::Repeat)?;
                }
            }
            (style, Some(value)) => pairs.add(own_name, &value, style)?,
        }
    }
    Ok(pairs)
}
