//! Calls to REST services.

mod auth;
mod connection;
mod encode;
mod gaps;
mod operation;
mod pages;
mod response;
mod secrets;

use std::time::Duration;

use reqwest::header::{CONTENT_LENGTH, HeaderMap, LOCATION};
use reqwest::{Client, Method, Request, Response, StatusCode, Url};
use serde_json::Value;

use crate::shape::Origin;
use crate::{Data, Error};
use auth::Credentials;
use encode::Prepared;
use response::{Reply, retry_after};
use secrets::Secrets;

pub use auth::Auth;
pub use connection::Connection;
pub use gaps::gaps;
pub use operation::{Operation, Paging, Style};
pub use secrets::is_secret_name;

const FIRST_BACK_OFF: Duration = Duration::from_millis(200);
const LONGEST_WAIT: Duration = Duration::from_secs(10);
const MOST_REDIRECTS: usize = 5;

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
    credentials: Credentials,
    secrets: Secrets,
    retries: u32,
}

/// Reads a URL without repeating it in an error, since it may hold a secret.
pub fn base_url(text: &str) -> Result<Url, String> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| "expected a URL that starts with https:// or http://".to_owned())
}

impl Service {
    /// Performs `operation` with the members of `arguments`. A write carries `idempotency_key`.
    pub async fn call(
        &self,
        operation: &Operation,
        arguments: &Value,
        idempotency_key: Option<&str>,
    ) -> Result<Data, Error> {
        let mut request = Prepared::new(self, operation, arguments, idempotency_key)?;
        let reply = self.fetch(operation, &mut request).await?;
        let Some(shape) = &operation.returns else { return Ok(Data("null".to_owned())) };
        let projected = async {
            let (json, unread) = match &operation.paging {
                Some(paging) => {
                    Box::pin(self.all_pages(operation, paging, shape, &mut request, reply)).await?
                }
                None => (reply.selected(operation, shape)?.into_owned(), None),
            };
            shape.project(
                &json,
                Origin::Service(&|text| self.redact(text, &request.secrets)),
                unread,
            )
        };
        projected.await.map_err(|error| request.unshown(error))
    }

    /// As [`call`](Self::call), for an operation whose answer is a file.
    pub async fn download(
        &self,
        operation: &Operation,
        arguments: &Value,
        idempotency_key: Option<&str>,
    ) -> Result<Download, Error> {
        let Reply { headers, bytes, .. } = self
            .fetch(operation, &mut Prepared::new(self, operation, arguments, idempotency_key)?)
            .await?;
        let mime_type =
            response::media_type(&headers).unwrap_or_else(|| "application/octet-stream".to_owned());
        Ok(Download { mime_type, bytes })
    }

    /// For the log, without the base URL or the query's values, which may be secret.
    fn outline(&self, request: &Request) -> String {
        let path = request.url().path().strip_prefix(self.base.path().trim_end_matches('/'));
        let names: Vec<_> = request.url().query_pairs().map(|(name, _)| name).collect();
        format!("{} {} with {names:?}", request.method(), path.unwrap_or("another path"))
    }

    /// `secrets` are those of one call.
    fn redact(&self, text: String, secrets: &Secrets) -> String {
        self.secrets.redact(secrets.redact(text))
    }

    /// Follows redirects within the origin, except those that would turn a write into a read.
    async fn send(&self, mut request: Request) -> reqwest::Result<Response> {
        for _ in 0..MOST_REDIRECTS {
            let response =
                self.client.execute(request.try_clone().expect("no body is a stream")).await?;
            let location = response
                .headers()
                .get(LOCATION)
                .and_then(|to| request.url().join(to.to_str().ok()?).ok());
            let Some(next) = location.filter(|next| next.origin() == self.base.origin()) else {
                return Ok(response);
            };
            match response.status().as_u16() {
                307 | 308 => {}
                301..=303 if request.method().is_safe() => {}
                303 => {
                    (*request.method_mut(), *request.body_mut()) = (Method::GET, None);
                    request.headers_mut().remove(CONTENT_LENGTH);
                }
                _ => return Ok(response),
            }
            *request.url_mut() = next;
        }
        self.client.execute(request).await
    }

    /// A successful reply, after any retries.
    async fn fetch(&self, operation: &Operation, request: &mut Prepared) -> Result<Reply, Error> {
        let (mut retries, mut may_renew) = (0, true);
        loop {
            let mut authorized = request.request.try_clone().expect("no body is a stream");
            self.credentials.apply(&mut authorized, &self.client, &mut request.secrets).await?;
            let outcome = self.send(authorized).await;
            let status = outcome.as_ref().ok().map(Response::status);
            tracing::debug!("`{}`: {} gave {status:?}", self.name, self.outline(&request.request));
            if status == Some(StatusCode::UNAUTHORIZED)
                && std::mem::take(&mut may_renew)
                && self.credentials.forget_token().await
            {
                continue;
            }
            let back_off =
                FIRST_BACK_OFF.saturating_mul(2u32.saturating_pow(retries)).min(LONGEST_WAIT);
            let wait = match &outcome {
                Ok(response)
                    if matches!(response.status().as_u16(), 408 | 429 | 500 | 502..=504) =>
                {
                    Some(retry_after(response.headers()).unwrap_or(back_off))
                }
                Err(error) if !error.is_timeout() => Some(back_off),
                _ => None,
            };
            match wait.filter(|wait| {
                *wait <= LONGEST_WAIT && operation.is_idempotent && retries < self.retries
            }) {
                Some(wait) => tokio::time::sleep(wait).await,
                None if retries > 0
                    && status == Some(StatusCode::NOT_FOUND)
                    && !operation.method.is_safe() =>
                {
                    return Err(Error::Explained(format!(
                        "`{}` failed, and then found nothing. {}",
                        self.name,
                        response::advice(operation)
                    )));
                }
                None => return self.receive(outcome, operation, request).await,
            }
            retries += 1;
        }
    }
}
