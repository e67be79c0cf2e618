//! Reads an answer, and decides what of a failure the model may know.

use std::borrow::Cow;
use std::time::{Duration, SystemTime};

use encoding_rs::{Encoding, UTF_8};
use mime::Mime;
use reqwest::header::{CONTENT_TYPE, HeaderMap, RETRY_AFTER};
use reqwest::{Response, StatusCode, Url};
use serde_json::Value;
use serde_json::value::RawValue;

use super::encode::Prepared;
use super::{Operation, Service};
use crate::shape::raw;
use crate::{Error, Shape};

const MOST_BODY_BYTES: usize = 16 << 20;
const MOST_FILE_BYTES: usize = 4 << 20;
const LONGEST_EXPLANATION: usize = 300;

pub(super) struct Reply {
    pub url: Url,
    pub headers: HeaderMap,
    /// Empty for a download.
    pub body: String,
    /// Empty unless it is a download.
    pub bytes: Vec<u8>,
}

pub(super) enum Unread {
    TooLarge,
    Broken(reqwest::Error),
}

pub(super) async fn bytes(mut response: Response, most: usize) -> Result<Vec<u8>, Unread> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(Unread::Broken)? {
        if bytes.len() + chunk.len() > most {
            return Err(Unread::TooLarge);
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}

impl Service {
    pub(super) async fn receive(
        &self,
        outcome: reqwest::Result<Response>,
        operation: &Operation,
        request: &Prepared,
    ) -> Result<Reply, Error> {
        let name = &self.name;
        let mut response = outcome.map_err(|error| self.unreachable(error, operation))?;
        let (status, url, headers) =
            (response.status(), response.url().clone(), std::mem::take(response.headers_mut()));
        let own_message = operation
            .errors
            .iter()
            .find(|(code, _)| status == *code)
            .map(|(_, message)| message.clone());
        let most = if operation.is_download { MOST_FILE_BYTES } else { MOST_BODY_BYTES };
        let read = bytes(response, most).await;
        let message = match status {
            _ if status.is_success() => {
                let bytes = match read {
                    Ok(bytes) => bytes,
                    Err(_) if operation.returns.is_none() && !operation.is_download => Vec::new(),
                    Err(Unread::TooLarge) => {
                        let problem = format!(
                            "The answer from `{name}` is over {} MiB. Ask for less.",
                            most >> 20
                        );
                        return Err(request.unshown(Error::Explained(problem)));
                    }
                    Err(Unread::Broken(error)) => return Err(self.unreachable(error, operation)),
                };
                let (body, bytes) = if operation.is_download {
                    (String::new(), bytes)
                } else {
                    (text(&headers, &bytes), Vec::new())
                };
                return Ok(Reply { url, headers, body, bytes });
            }
            _ if let Some(message) = own_message => message,
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                format!("`{name}` refused this server's credentials or their rights ({status}).")
            }
            StatusCode::TOO_MANY_REQUESTS => {
                let when = retry_after(&headers)
                    .map_or("later".to_owned(), |wait| format!("in {} seconds", wait.as_secs()));
                format!("`{name}` is getting too many requests. Try again {when}.")
            }
            _ if status.is_client_error() => {
                let explanation = read
                    .ok()
                    .and_then(|bytes| explanation(&headers, &text(&headers, &bytes)))
                    .map(|reason| {
                        String::from_iter(
                            self.redact(reason, &request.secrets).chars().take(LONGEST_EXPLANATION),
                        )
                    });
                format!(
                    "`{name}` answered {status}{}",
                    explanation
                        .map_or(". Check the arguments.".to_owned(), |text| format!(": {text}"))
                )
            }
            _ if status.is_redirection() && !operation.method.is_safe() => {
                format!("`{name}` answered {status}, which was not followed. {}", advice(operation))
            }
            _ if status.is_redirection() => {
                format!("`{name}` redirected to another origin or too often, and was not followed.")
            }
            _ => {
                tracing::warn!("`{name}` answered {status}");
                format!("`{name}` failed with {status}. {}", advice(operation))
            }
        };
        Err(if matches!(status, StatusCode::NOT_FOUND | StatusCode::GONE) {
            Error::NotFound(message)
        } else {
            Error::Explained(message)
        })
    }

    fn unreachable(&self, error: reqwest::Error, operation: &Operation) -> Error {
        let what = match () {
            () if error.is_connect() => "cannot be reached. Try again later.".to_owned(),
            () if error.is_timeout() => format!("did not answer in time. {}", advice(operation)),
            () => format!("broke off its answer. {}", advice(operation)),
        };
        tracing::warn!("`{}`: {}", self.name, Error::internal(error.without_url()));
        Error::Explained(format!("`{}` {what}", self.name))
    }
}

/// Such as `text/plain`, without parameters.
pub(super) fn media_type(headers: &HeaderMap) -> Option<String> {
    Some(headers.get(CONTENT_TYPE)?.to_str().ok()?.split(';').next()?.trim().to_lowercase())
}

fn is_json(headers: &HeaderMap) -> bool {
    media_type(headers).is_some_and(|kind| kind.contains("json"))
}

/// JSON is UTF-8 whatever it declares (RFC 8259).
fn text(headers: &HeaderMap, bytes: &[u8]) -> String {
    let declared = || {
        let kind: Mime =
            headers.get(CONTENT_TYPE).filter(|_| !is_json(headers))?.to_str().ok()?.parse().ok()?;
        Encoding::for_label(kind.get_param(mime::CHARSET)?.as_str().as_bytes())
    };
    declared().unwrap_or(UTF_8).decode(bytes).0.into_owned()
}

pub(super) fn advice(operation: &Operation) -> &'static str {
    if operation.method.is_safe() {
        "Try again later."
    } else {
        "The change may have been made, so check before you repeat it."
    }
}

/// The sentence that a 4xx answer gives as its reason, and nothing else of it.
fn explanation(headers: &HeaderMap, body: &str) -> Option<String> {
    let is_plain = media_type(headers).is_some_and(|kind| kind == "text/plain");
    let places = [
        "/message",
        "/error/message",
        "/errors/0/message",
        "/errors/0/detail",
        "/error_description",
        "/detail",
        "/error",
        "/title",
    ];
    Some(match &serde_json::from_str::<Value>(body) {
        // FastAPI's, for a value that breaks a rule.
        Ok(json) if let Some(rule) = json["detail"][0]["msg"].as_str() => {
            format!("{}: {rule}", json["detail"][0]["loc"].as_array()?.last()?)
        }
        Ok(json) => places.iter().find_map(|place| json.pointer(place)?.as_str())?.to_owned(),
        Err(_) => body.lines().next().filter(|_| is_plain)?.to_owned(),
    })
}

impl Reply {
    /// The part of the answer that is the result, as JSON.
    pub fn selected(&self, operation: &Operation, shape: &Shape) -> Result<Cow<'_, str>, Error> {
        let json = serde_json::from_str::<&RawValue>(&self.body).map(RawValue::get).ok();
        let is_declared_json = is_json(&self.headers);
        match (json, &operation.select) {
            (_, None) if shape.is_text() && !is_declared_json => Ok(raw::quote(&self.body).into()),
            (None, _) if self.body.trim().is_empty() => Ok(shape.of_empty_answer().into()),
            (None, None) if shape.is_any() && !is_declared_json => {
                Ok(raw::quote(&self.body).into())
            }
            (None, _) => Err(Error::Explained("The source's answer is not JSON.".to_owned())),
            (Some(json), None) => Ok(json.into()),
            (Some(json), Some(path)) => {
                match (raw::pick(json, path), path.rsplit_once('.').unwrap_or(("", path))) {
                    (Some(picked), _) => Ok(picked.into()),
                    // The first of no matches.
                    (None, (list, "0"))
                        if (if list.is_empty() { Some(json) } else { raw::pick(json, list) })
                            .is_some_and(|list| list.starts_with('[')) =>
                    {
                        Ok("null".into())
                    }
                    (None, _) => Err(Error::Explained(format!(
                        "The source's answer has no `{path}`, which this tool selects."
                    ))),
                }
            }
        }
    }
}

pub(super) fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?.to_str().ok()?;
    let until = |date: SystemTime| date.duration_since(SystemTime::now()).unwrap_or_default();
    value
        .parse()
        .map(Duration::from_secs)
        .ok()
        .or_else(|| httpdate::parse_http_date(value).ok().map(until))
}
