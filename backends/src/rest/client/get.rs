//! Gets an address whole, for a source that keeps a copy of what it reads.

use std::time::Duration;

use reqwest::header::{
    DATE, ETAG, HeaderMap, HeaderName, IF_MODIFIED_SINCE, IF_NONE_MATCH, LAST_MODIFIED, LINK,
    LOCATION,
};
use reqwest::{Response, StatusCode, Url};

use super::body::{self, BodyPermit, Unread};
use super::exchange::back_off;
use super::response::retry_after;
use super::secrets::Secrets;
use super::{Service, link};
use crate::Error;
use crate::rest::Validators;

/// No caller waits for these requests, so they can sit out a rate limit's whole window.
const MAX_WAIT: Duration = Duration::from_mins(2);
const RETRIES_AT_RATE_LIMIT: u32 = 6;

/// An answer of any status.
#[allow(missing_docs, reason = "the rest are named as in HTTP")]
pub struct Fetched {
    pub status: u16,
    pub location: Option<Url>,
    /// The target of its `Link` to the next page.
    pub next: Option<String>,
    pub media_type: Option<String>,
    /// Its `X-Robots-Tag` headers.
    pub robots: Vec<String>,
    pub retry_after: Option<Duration>,
    pub validators: Validators,
    /// HTML is in UTF-8. `None` if it is over the limit.
    pub body: Option<Vec<u8>>,
}

fn texts<'a>(headers: &'a HeaderMap, name: &HeaderName) -> impl Iterator<Item = &'a str> + use<'a> {
    headers.get_all(name).into_iter().filter_map(|value| value.to_str().ok())
}

impl Validators {
    fn of(headers: &HeaderMap) -> Self {
        let text = |name| texts(headers, &name).next();
        let time = |name| httpdate::parse_http_date(text(name)?).ok();
        // It counts in seconds, and would miss a second edit within this one.
        let is_settled = time(LAST_MODIFIED) != time(DATE);
        Self {
            etag: text(ETAG).map(String::from),
            last_modified: text(LAST_MODIFIED).filter(|_| is_settled).map(String::from),
        }
    }
}

impl Service {
    /// Gets up to `limit` bytes at `url`, which must have the service's origin. It follows no redirect.
    pub async fn get(&self, url: &Url, known: &Validators, limit: usize) -> Result<Fetched, Error> {
        if url.origin() != self.base.origin() {
            return Err(Error::internal("a request would leave its source's origin"));
        }
        let response = self.send_patiently(url, known).await?;
        let status = response.status();
        let headers = response.headers().clone();
        let media_type = body::media_type(&headers);
        let is_html = media_type.as_ref().is_some_and(|kind| kind.contains("html"));
        let body = match BodyPermit::new(self.large_answers.clone()).read(response, limit).await {
            Ok(bytes) if is_html => Some(body::text(&headers, &bytes).into_bytes()),
            Ok(bytes) => Some(bytes),
            Err(Unread::TooLarge) => None,
            Err(Unread::Broken(error)) => return Err(self.broken(error, "")),
        };
        let robots = texts(&headers, &HeaderName::from_static("x-robots-tag"));
        Ok(Fetched {
            status: status.as_u16(),
            location: texts(&headers, &LOCATION).find_map(|target| url.join(target).ok()),
            next: texts(&headers, &LINK).find_map(link::next).map(String::from),
            media_type,
            robots: robots.map(String::from).collect(),
            retry_after: retry_after(&headers),
            validators: Validators::of(&headers),
            body,
        })
    }

    async fn send_patiently(&self, url: &Url, known: &Validators) -> Result<Response, Error> {
        let mut retries = 0;
        let mut may_renew = true;
        loop {
            let mut request = self.client.get(url.clone()).headers(self.headers.clone());
            for (name, value) in
                [(IF_NONE_MATCH, &known.etag), (IF_MODIFIED_SINCE, &known.last_modified)]
            {
                if let Some(value) = value {
                    request = request.header(name, value);
                }
            }
            let mut request = request.build().map_err(|error| self.broken(error, ""))?;
            self.credentials
                .apply(&mut request, &self.client, None, &mut Secrets::default())
                .await?;
            let sent = self.client.execute(request).await;
            let allowed = match sent.as_ref().map(Response::status) {
                Ok(StatusCode::UNAUTHORIZED)
                    if std::mem::take(&mut may_renew)
                        && self.credentials.forget_token(None).await =>
                {
                    continue;
                }
                Ok(StatusCode::TOO_MANY_REQUESTS) => RETRIES_AT_RATE_LIMIT,
                _ => self.retries,
            };
            match back_off(&sent, retries, MAX_WAIT).filter(|_| retries < allowed) {
                Some(wait) => tokio::time::sleep(wait).await,
                None => return sent.map_err(|error| self.broken(error, "")),
            }
            retries += 1;
        }
    }
}
