//! Judges the final answer to a request, and decides what of a failure the model may know.

use std::borrow::Cow;
use std::time::{Duration, SystemTime};

use catalogen_rules::raw;
use reqwest::header::{ACCEPT, CONTENT_ENCODING, HeaderMap, RETRY_AFTER};
use reqwest::{Response, StatusCode, Url};
use serde_json::value::RawValue;

use super::body::{self, Unread, media_type};
use super::encode::Prepared;
use super::page::Page;
use super::{Plan, Service, failure, graphql, reason};
use crate::outcome::{Failure, Outcome};
use crate::shape::select;
use crate::{Error, Shape};

const MAX_BODY_BYTES: usize = 16 << 20;
const MAX_FILE_BYTES: usize = 4 << 20;

pub(super) struct Reply {
    pub url: Url,
    pub headers: HeaderMap,
    /// Empty for a download, unless that is labelled as JSON or HTML.
    pub body: String,
    /// Empty unless it is a download.
    pub bytes: Vec<u8>,
    is_json: bool,
}

impl Service {
    /// `outcome` is what the attempts so far have shown of a write.
    pub(super) async fn receive(
        &self,
        sent: reqwest::Result<Response>,
        outcome: Outcome,
        operation: &Plan,
        request: &mut Prepared,
    ) -> Result<Reply, Failure> {
        let may_repeat = !request.is_write || outcome == Outcome::NotDone;
        let advice = if may_repeat { " Try again later." } else { "" };
        let response = sent.map_err(|error| outcome.because(self.broken(error, advice)))?;
        if !response.status().is_success() {
            // The catalog's messages are about the write, not about the page that it led to.
            let own = operation.errors.get(response.status().as_str());
            let own = own.filter(|_| outcome != Outcome::Done || !request.is_write).cloned();
            return Err(
                outcome.because(self.refusal(response, own, advice, operation, request).await)
            );
        }
        let mut reply = self.read(response, operation, request).await?;
        match self.disguised_failure(&mut reply, operation, request) {
            // After a retry or a redirect, a refusal does not show that nothing was done.
            Some(failure) if outcome != Outcome::NotDone => {
                Err(Outcome::Unknown.because(failure.cause))
            }
            Some(failure) => Err(failure),
            None => Ok(reply),
        }
    }

    async fn read(
        &self,
        mut response: Response,
        operation: &Plan,
        request: &mut Prepared,
    ) -> Result<Reply, Failure> {
        let name = &self.name;
        let url = response.url().clone();
        let headers = std::mem::take(response.headers_mut());
        // The client removes this header from what it has decoded.
        if headers.get(CONTENT_ENCODING).is_some_and(|coding| coding == "br" || coding == "zstd") {
            let problem = format!("`{name}` compressed its answer, and not with gzip or deflate.");
            return Err(Outcome::Unknown.because(Error::Explained(problem)));
        }
        let limit = if operation.is_download { MAX_FILE_BYTES } else { MAX_BODY_BYTES };
        let mut bytes = match request.body_permit.read(response, limit).await {
            Ok(bytes) => bytes,
            Err(Unread::TooLarge) => {
                let problem =
                    format!("The answer from `{name}` is over {} MiB. Ask for less.", limit >> 20);
                return Err(Outcome::Done.because(Error::Explained(problem)));
            }
            // The rest might have said that it failed.
            Err(Unread::Broken(error)) => {
                return Err(Outcome::Unknown.because(self.broken(error, "")));
            }
        };
        let may_be_refusal = |kind: String| kind.contains("json") || kind.contains("html");
        let is_text = !operation.is_download || media_type(&headers).is_some_and(may_be_refusal);
        let body = if is_text { body::text(&headers, &bytes) } else { String::new() };
        if !operation.is_download {
            bytes = Vec::new();
        }
        Ok(Reply { url, headers, body, bytes, is_json: false })
    }

    /// The failure that an answer with a status of success amounts to.
    fn disguised_failure(
        &self,
        reply: &mut Reply,
        operation: &Plan,
        request: &Prepared,
    ) -> Option<Failure> {
        let body = reply.body.trim();
        let members = body.starts_with('{').then(|| raw::sorted_members(body)).flatten();
        reply.is_json = members.is_some() || serde_json::from_str::<&RawValue>(body).is_ok();
        if !reply.is_json {
            let problem = self.objection_to_text(body, operation, request)?;
            return Some(Outcome::Unknown.because(Error::Explained(problem)));
        }
        let failed = |outcome: Outcome, holder: &str| {
            let reason = reason::of_json(holder, |text| self.redact(text, &request.secrets));
            let reason = reason.map_or(".".to_owned(), |reason| format!(": {reason}"));
            outcome.because(Error::Explained(format!("`{}` reported a failure{reason}", self.name)))
        };
        if operation.graphql.is_some() {
            let (outcome, holder) = graphql::failure(body, request.is_write)?;
            return Some(failed(outcome, holder));
        }
        let is_declared = |name: &str| operation.declares(name);
        let is_shown = operation.returns.is_some();
        let outcome = match (&self.failure, &members) {
            (Some(rule), _) => rule.judge(body)?,
            (None, Some(members)) if request.is_write => failure::of_write(members, &is_declared)?,
            (None, Some(members)) => failure::of_read(members, is_declared)?,
            // The model reads each item's own verdict.
            (None, None) if is_shown || !request.is_write => return None,
            (None, None) if body == "false" => Outcome::Unknown,
            (None, None) => failure::of_batch(body)?,
        };
        let place = self.failure.as_ref().and_then(|rule| rule.message.as_ref());
        Some(failed(outcome, place.and_then(|place| select::pick(body, place)).unwrap_or(body)))
    }

    fn objection_to_text(
        &self,
        body: &str,
        operation: &Plan,
        request: &Prepared,
    ) -> Option<String> {
        let name = &self.name;
        let accepted = request.request.headers().get(ACCEPT);
        let wants_pages = accepted.is_some_and(|kinds| kinds.as_bytes().starts_with(b"text/html"));
        // A web form is answered with a page.
        let expects_data = request.is_write && operation.form.is_empty() && !operation.is_download;
        match Page::of(body) {
            Some(Page::Login) if request.is_write || !wants_pages => Some(format!(
                "`{name}` answered with a sign-in page, so this server's credentials may have lapsed."
            )),
            Some(Page::Error) if request.is_write => {
                Some(format!("`{name}` answered with an error page."))
            }
            Some(Page::Other) if expects_data && !wants_pages => {
                Some(format!("`{name}` answered with a web page, and not with a result."))
            }
            None if request.is_write && self.failure.is_none() && failure::is_error_text(body) => {
                Some(format!("`{name}` answered with the text of an error."))
            }
            _ => None,
        }
    }

    async fn refusal(
        &self,
        mut response: Response,
        own_message: Option<String>,
        advice: &str,
        operation: &Plan,
        request: &Prepared,
    ) -> Error {
        let name = &self.name;
        let status = response.status();
        let headers = std::mem::take(response.headers_mut());
        let body = body::text(&headers, &body::read_start(response).await);
        let redact = |text| self.redact(text, &request.secrets);
        let errors = operation.graphql.as_ref().and_then(|_| graphql::errors(body.trim()));
        let message = match status {
            _ if let Some(message) = own_message => message,
            StatusCode::FORBIDDEN if self.acts_as_caller() => {
                format!("`{name}` does not allow this caller to do that ({status}).")
            }
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                format!("`{name}` refused this server's credentials or their rights ({status}).")
            }
            StatusCode::TOO_MANY_REQUESTS => match retry_after(&headers) {
                Some(wait) if !advice.is_empty() => format!(
                    "`{name}` is getting too many requests. Try again in {} seconds.",
                    wait.as_secs()
                ),
                _ => format!("`{name}` is getting too many requests.{advice}"),
            },
            _ if let Some(reason) = errors.and_then(|errors| reason::of_json(errors, redact)) => {
                format!("`{name}` answered {status}: {reason}")
            }
            _ if status.is_client_error() => {
                let is_plain = media_type(&headers).is_some_and(|kind| kind == "text/plain");
                let first_line =
                    body.lines().next().filter(|line| is_plain && !line.starts_with('{'));
                let reason = reason::of_json(&body, redact)
                    .or_else(|| Some(reason::clipped(&redact(first_line?.to_owned()))));
                match reason {
                    Some(reason) => format!("`{name}` answered {status}: {reason}"),
                    None => format!("`{name}` answered {status}. Check the arguments."),
                }
            }
            _ if status.is_redirection() && !request.request.method().is_safe() => {
                format!("`{name}` answered {status}, which was not followed.")
            }
            _ if status.is_redirection() => {
                format!("`{name}` redirected to another origin or too often, and was not followed.")
            }
            _ => {
                tracing::warn!("`{name}` answered {status}");
                format!("`{name}` failed with {status}.{advice}")
            }
        };
        if matches!(status, StatusCode::NOT_FOUND | StatusCode::GONE) {
            Error::NotFound(message)
        } else {
            Error::Explained(message)
        }
    }
}

impl Reply {
    /// The part of the answer that is the result, as JSON.
    pub fn selected(&self, operation: &Plan, shape: &Shape) -> Result<Cow<'_, str>, Error> {
        let json = self.is_json.then(|| self.body.trim());
        let is_declared_json =
            || media_type(&self.headers).is_some_and(|kind| kind.contains("json"));
        match (json, &operation.select) {
            // No text has this character, and hardly an archive, an image or a PDF lacks it.
            (None, _) if self.body.contains('\0') => Err(Error::Explained(
                "The source's answer is a file, and this tool would need `returns: file` to pass it on."
                    .to_owned(),
            )),
            (_, None) if shape.is_text() && !is_declared_json() => {
                Ok(raw::quote(&self.body).into())
            }
            (None, _) if self.body.trim().is_empty() => Ok(shape.of_empty_answer().into()),
            (None, None) if shape.is_any() && !is_declared_json() => {
                Ok(raw::quote(&self.body).into())
            }
            (None, _) => Err(Error::Explained("The source's answer is not JSON.".to_owned())),
            (Some(json), None) => Ok(json.into()),
            (Some(json), Some(path)) => match select::pick(json, path) {
                Some(picked) => Ok(picked.into()),
                None if selects_first_of_none(json, path) => Ok("null".into()),
                None if operation.graphql.is_some() && graphql::ends_before(json, path) => {
                    Err(Error::nothing_matches())
                }
                None => Err(Error::Explained(format!(
                    "The source's answer has no `{path}`, which this tool selects."
                ))),
            },
        }
    }
}

impl Plan {
    /// Whether the result is taken, by name, from this member of the answer.
    fn declares(&self, member: &str) -> bool {
        match (&self.select, &self.returns) {
            (Some(path), _) => path.split('.').next() == Some(member),
            (None, Some(shape)) => shape.has_field_from(member),
            (None, None) => false,
        }
    }
}

fn selects_first_of_none(json: &str, path: &str) -> bool {
    let list = if path == "0" {
        Some(json)
    } else {
        path.strip_suffix(".0").and_then(|list| select::pick(json, list))
    };
    list.is_some_and(|list| list.starts_with('['))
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
