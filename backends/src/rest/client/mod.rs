//! The driver: calls to REST services.

mod arguments;
mod auth;
mod body;
mod clear;
mod encode;
mod exchange;
mod failure;
mod get;
mod grant;
mod graphql;
mod link;
mod multipart;
mod open;
mod page;
mod pages;
mod reason;
mod response;
mod secrets;
mod styles;
mod turn;

use std::sync::Arc;

use reqwest::header::HeaderMap;
use reqwest::{Client, Url};
use tokio::sync::Semaphore;
use tracing::Span;

use super::{FailureRule, Request};
use crate::outcome::{Failure, Outcome};
use crate::paging::Pager;
use crate::shape::Origin;
use crate::{Argument, Caller, Encoded, Error, Operation, Pending, Probe, Shape, trace};
use auth::Credentials;
use encode::Prepared;
pub use get::Fetched;
pub use page::is_refusal_path;
use secrets::Secrets;

type Plan = crate::operation::Plan<Request>;

/// A file that a service gave.
pub struct Download {
    /// As the service declared it.
    pub mime_type: String,
    /// Its contents.
    pub bytes: Vec<u8>,
}

/// A service, with its pool of connections.
pub struct Service {
    name: String,
    base: Url,
    client: Client,
    headers: HeaderMap,
    /// Those with the caller's claims in them.
    personal_headers: Vec<(String, String)>,
    credentials: Credentials,
    secrets: Secrets,
    retries: u32,
    is_lenient: bool,
    failure: Option<FailureRule>,
    large_answers: Arc<Semaphore>,
}

impl Service {
    /// Sends the request of `operation`. A write carries `idempotency_key`.
    pub async fn call<T>(
        &self,
        operation: &Operation<Request, T>,
        arguments: &[&dyn Argument],
        caller: &dyn Caller,
        idempotency_key: Option<&str>,
    ) -> Result<Encoded<T>, Error> {
        self.perform(&operation.plan, arguments, caller, idempotency_key).await.map(Encoded::new)
    }

    async fn perform(
        &self,
        operation: &Plan,
        arguments: &[&dyn Argument],
        caller: &dyn Caller,
        idempotency_key: Option<&str>,
    ) -> Result<String, Error> {
        let mut request = Prepared::new(self, operation, arguments, caller, idempotency_key)?;
        let action = || format!("{} {}", self.name, request.request.url());
        let shape = operation.returns.as_ref().filter(|_| operation.pages.is_some());
        let pager = Pager::resume(shape, action, arguments, caller)?;
        let result = match (&operation.pages, shape, pager) {
            (Some(pages), Some(shape), Some(pager)) => {
                Box::pin(self.one_page(operation, pages, shape, &mut request, &pager)).await
            }
            _ => self.whole(operation, &mut request).await,
        };
        trace::conclude(result, &Span::none(), &self.name, caller)
    }

    async fn whole(&self, operation: &Plan, request: &mut Prepared) -> Result<String, Error> {
        let result = match &operation.returns {
            Some(shape) => self.result(operation, shape, request).await,
            None => match self.fetch(operation, request).await {
                // With nothing to show, it is no loss that the answer cannot be read.
                Ok(_) | Err(Failure { outcome: Outcome::Done, .. }) => Ok("null".to_owned()),
                Err(failure) => Err(failure),
            },
        };
        result.map_err(|failure| failure.report(request.is_write))
    }

    async fn result(
        &self,
        operation: &Plan,
        shape: &Shape,
        request: &mut Prepared,
    ) -> Result<String, Failure> {
        let reply = self.fetch(operation, request).await?;
        let done = |error| Outcome::Done.because(error);
        let (json, unread) = match &operation.pages {
            Some(paging) => {
                let pages = Box::pin(self.all_pages(operation, paging, shape, request, reply));
                let (items, unread) = pages.await.map_err(done)?;
                (items.into(), unread)
            }
            None => (reply.selected(operation, shape).map_err(done)?, None),
        };
        let is_bare_receipt = request.is_write && json == "{}";
        if !is_bare_receipt {
            // Whatever such an answer is, it is not the one that a success gives.
            require_some_field(shape, &json).map_err(|error| Outcome::Unknown.because(error))?;
        }
        let redact = |text| self.redact(text, &request.secrets);
        shape
            .project(
                &json,
                Origin::Service { redact: &redact, is_lenient: self.is_lenient },
                unread,
            )
            .map_err(done)
    }

    /// As [`call`](Self::call), for an operation whose answer is a file.
    pub async fn download<T>(
        &self,
        operation: &Operation<Request, T>,
        arguments: &[&dyn Argument],
        caller: &dyn Caller,
        idempotency_key: Option<&str>,
    ) -> Result<Download, Error> {
        let operation = &operation.plan;
        let mut request = Prepared::new(self, operation, arguments, caller, idempotency_key)?;
        let reply = self.fetch(operation, &mut request).await;
        let reply = reply.map_err(|failure| failure.report(request.is_write));
        let reply = trace::conclude(reply, &Span::none(), &self.name, caller)?;
        let mime_type = body::media_type(&reply.headers)
            .unwrap_or_else(|| "application/octet-stream".to_owned());
        Ok(Download { mime_type, bytes: reply.bytes })
    }

    /// Whether the service knows who each call is for.
    fn acts_as_caller(&self) -> bool {
        !self.personal_headers.is_empty() || matches!(self.credentials, Credentials::Exchange(_))
    }

    /// `secrets` are those of one call.
    fn redact(&self, text: String, secrets: &Secrets) -> String {
        self.secrets.redact(secrets.redact(text))
    }
}

impl Probe for Service {
    /// A refusal too shows that the service is up, unless a proxy gave it in the service's place.
    fn is_ready(&self) -> Pending<'_, bool> {
        Box::pin(async {
            let answer = self.client.head(self.base.clone()).send().await;
            answer.is_ok_and(|answer| !matches!(answer.status().as_u16(), 502..=504))
        })
    }
}

fn require_some_field(shape: &Shape, json: &str) -> Result<(), Error> {
    let problem = "The source's answer has none of the fields in this tool's `returns`.";
    if shape.misses_every_field(json) { Err(Error::Explained(problem.to_owned())) } else { Ok(()) }
}
