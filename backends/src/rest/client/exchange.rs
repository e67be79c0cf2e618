//! Sends a request until it has its final answer, and tracks what became of a write meanwhile.

use std::time::Duration;

use reqwest::header::{CONTENT_LENGTH, CONTENT_TYPE, HeaderName, LOCATION};
use reqwest::{Method, Request, Response, StatusCode, Url};

use super::encode::Prepared;
use super::response::{Reply, retry_after};
use super::{Plan, Service, page};
use crate::caller::Propagator;
use crate::outcome::{Failure, Outcome};
use crate::rest::Pattern;
use crate::{Error, trace};

const FIRST_BACK_OFF: Duration = Duration::from_millis(200);
const MAX_WAIT: Duration = Duration::from_secs(10);
const MAX_REDIRECTS: usize = 5;

impl Service {
    /// A successful reply, after any redirects and retries.
    pub(super) async fn fetch(
        &self,
        operation: &Plan,
        prepared: &mut Prepared,
    ) -> Result<Reply, Failure> {
        let mut redirected: Option<Box<Request>> = None;
        let mut outcome = Outcome::NotDone;
        let mut redirects = 0;
        let mut retries = 0;
        let mut may_renew = true;
        loop {
            let request = redirected.as_deref().unwrap_or(&prepared.request);
            let mut authorized = request.try_clone().expect("no body is a stream");
            let subject = prepared.subject.as_deref();
            let applied = self.credentials.apply(
                &mut authorized,
                &self.client,
                subject,
                &mut prepared.secrets,
            );
            applied.await.map_err(|error| outcome.because(error))?;
            let resends = redirects + retries as usize;
            let sent = self.send(authorized, operation, resends, prepared.propagator).await;
            let status = sent.as_ref().ok().map(Response::status);
            tracing::debug!("`{}`: {} gave {status:?}", self.name, self.outline(request));

            if let Ok(response) = &sent
                && redirects < MAX_REDIRECTS
                && let Some(next) = self.redirect(request, response, prepared.is_write)
            {
                // "See Other" says that the write was handled, and where to read of it.
                if next.method() != request.method() {
                    outcome = Outcome::Done;
                }
                redirected = Some(next.into());
                redirects += 1;
                continue;
            }
            if status == Some(StatusCode::UNAUTHORIZED)
                && std::mem::take(&mut may_renew)
                && self.credentials.forget_token(subject).await
            {
                continue;
            }
            // A later refusal never shows that an earlier attempt did nothing.
            if outcome == Outcome::NotDone && may_have_acted(&sent) {
                outcome = Outcome::Unknown;
            }
            let may_retry = prepared.is_idempotent || outcome == Outcome::Done;
            match back_off(&sent, retries, MAX_WAIT).filter(|_| may_retry && retries < self.retries)
            {
                Some(wait) => tokio::time::sleep(wait).await,
                None => return self.receive(sent, outcome, operation, prepared).await,
            }
            retries += 1;
        }
    }

    async fn send(
        &self,
        mut request: Request,
        operation: &Plan,
        resends: usize,
        propagator: Option<Propagator>,
    ) -> reqwest::Result<Response> {
        let path = operation.paths().into_iter().find_map(|(_, path)| path);
        let span = trace::request(&self.name, &request, path.map_or("", Pattern::as_str), resends);
        if let Some(propagate) = propagator.filter(|_| !span.is_disabled()) {
            for (name, value) in propagate(&span) {
                if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), value.try_into()) {
                    request.headers_mut().insert(name, value);
                }
            }
        }
        let sent = self.client.execute(request).await;
        trace::note_response(&span, &sent);
        sent
    }

    /// The request to send next, unless it would leave the origin or turn a write into a read.
    fn redirect(&self, request: &Request, response: &Response, is_write: bool) -> Option<Request> {
        let location = response.headers().get(LOCATION)?.to_str().ok()?;
        let url = request.url().join(location).ok()?;
        if url.origin() != self.base.origin() {
            return None;
        }
        let mut next = request.try_clone()?;
        match response.status().as_u16() {
            307 | 308 => {}
            301..=303 if request.method().is_safe() => {}
            303 if is_write && leads_to_refusal(request.url(), &url) => return None,
            303 => {
                *next.method_mut() = Method::GET;
                *next.body_mut() = None;
                next.headers_mut().remove(CONTENT_LENGTH);
                next.headers_mut().remove(CONTENT_TYPE);
            }
            _ => return None,
        }
        *next.url_mut() = url;
        Some(next)
    }

    /// For the log, without the base URL or the query's values, which may be secret.
    fn outline(&self, request: &Request) -> String {
        let path = request.url().path().strip_prefix(self.base.path().trim_end_matches('/'));
        let names: Vec<_> = request.url().query_pairs().map(|(name, _)| name).collect();
        format!("{} {} with {names:?}", request.method(), path.unwrap_or("another path"))
    }

    /// A request or an answer that did not get through.
    pub(super) fn broken(&self, error: reqwest::Error, advice: &str) -> Error {
        let what = if error.is_connect() {
            "cannot be reached"
        } else if error.is_timeout() {
            "did not answer in time"
        } else {
            "broke off its answer"
        };
        tracing::warn!("`{}`: {}", self.name, Error::in_full(&error.without_url()));
        Error::Explained(format!("`{}` {what}.{advice}", self.name))
    }
}

fn leads_to_refusal(from: &Url, to: &Url) -> bool {
    page::is_refusal_path(to.path()) && !page::is_refusal_path(from.path())
}

/// Whether an attempt that did not succeed may have taken effect all the same.
fn may_have_acted(sent: &reqwest::Result<Response>) -> bool {
    match sent {
        Ok(response) => response.status().is_server_error() || response.status().is_redirection(),
        Err(error) => !error.is_connect(),
    }
}

/// How long to wait before another attempt, if one could succeed.
pub(super) fn back_off(
    sent: &reqwest::Result<Response>,
    retries: u32,
    max_wait: Duration,
) -> Option<Duration> {
    let own = FIRST_BACK_OFF.saturating_mul(2u32.saturating_pow(retries)).min(MAX_WAIT);
    match sent {
        Ok(response) if matches!(response.status().as_u16(), 408 | 429 | 500 | 502..=504) => {
            Some(retry_after(response.headers()).unwrap_or(own)).filter(|wait| *wait <= max_wait)
        }
        Err(error) if !error.is_timeout() => Some(own),
        _ => None,
    }
}
