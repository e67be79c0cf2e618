//! Tokens from an OAuth issuer: the server's own, or one for each caller.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use catalogen_rules::{Invalid, encode_segment};
use lru::LruCache;
use reqwest::{Client, StatusCode, Url};
use serde_json::Value;

use super::body::read_start;
use crate::Error;
use crate::rest::{OAuth, base_url};

const MAX_CALLERS: NonZeroUsize = NonZeroUsize::new(10_000).unwrap();
const EXCHANGE: &str = "urn:ietf:params:oauth:grant-type:token-exchange";
const ACCESS_TOKEN: &str = "urn:ietf:params:oauth:token-type:access_token";
/// The errors of RFC 6749 and RFC 8693 that say that the caller's token will not do.
const REFUSALS: [&str; 4] = ["invalid_grant", "invalid_request", "invalid_token", "access_denied"];

/// A token with the time to renew it. Calls that need the same one wait for one request.
type Slot = tokio::sync::Mutex<Option<(String, Instant)>>;

pub(super) struct Grant {
    token_url: Url,
    client: (String, String),
    parameters: Vec<(&'static str, String)>,
    /// By the whole token that was exchanged, since one subject can hold tokens of different rights.
    tokens: Mutex<LruCache<Option<String>, Arc<Slot>>>,
}

impl Grant {
    pub fn new(oauth: OAuth) -> Result<Self, Invalid> {
        let mut parameters = Vec::new();
        parameters.extend((!oauth.scopes.is_empty()).then(|| ("scope", oauth.scopes.join(" "))));
        parameters.extend(oauth.audience.map(|audience| ("audience", audience)));
        parameters.extend(oauth.resource.map(|resource| ("resource", resource)));
        let mut tokens = LruCache::unbounded();
        tokens.resize(MAX_CALLERS);
        Ok(Self {
            token_url: base_url(&oauth.token_url).map_err(|error| error.within("`token_url`"))?,
            client: (oauth.client_id, oauth.client_secret),
            parameters,
            tokens: tokens.into(),
        })
    }

    fn slot(&self, subject: Option<&str>) -> Arc<Slot> {
        let mut tokens = self.tokens.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(tokens.get_or_insert(subject.map(String::from), Arc::default))
    }

    pub async fn forget(&self, subject: Option<&str>) {
        self.slot(subject).lock().await.take();
    }

    /// The token to send in place of `subject`, a caller's; or with none, the server's own.
    pub async fn token(&self, client: &Client, subject: Option<&str>) -> Result<String, Error> {
        let slot = self.slot(subject);
        let mut cached = slot.lock().await;
        if let Some((token, _)) = cached.as_ref().filter(|(_, renew)| Instant::now() < *renew) {
            return Ok(token.clone());
        }
        let (status, answer) = self.request(client, subject).await?;
        let Some(token) = answer["access_token"].as_str().filter(|_| status.is_success()) else {
            let code = answer["error"].as_str().unwrap_or("no access token");
            return Err(match subject {
                Some(_) if REFUSALS.contains(&code) => Error::Explained(format!(
                    "The issuer gives this caller no token for the service ({code}). \
                     They may lack the right to use it, or have to sign in again."
                )),
                _ => Error::Internal(format!("the token endpoint answered {status}: {code:.60}")),
            });
        };
        let life = Duration::from_secs(answer["expires_in"].as_u64().unwrap_or(300).min(86_400));
        *cached = Some((token.to_owned(), Instant::now() + life * 9 / 10));
        Ok(token.to_owned())
    }

    async fn request(
        &self,
        client: &Client,
        subject: Option<&str>,
    ) -> Result<(StatusCode, Value), Error> {
        let mut form = match subject {
            Some(token) => vec![
                ("grant_type", EXCHANGE),
                ("subject_token", token),
                ("subject_token_type", ACCESS_TOKEN),
                ("requested_token_type", ACCESS_TOKEN),
            ],
            None => vec![("grant_type", "client_credentials")],
        };
        form.extend(self.parameters.iter().map(|(name, value)| (*name, value.as_str())));
        let send = async |request: reqwest::RequestBuilder| {
            let sent = request.send().await;
            let response = sent.map_err(|error| Error::internal(error.without_url()))?;
            let status = response.status();
            let answer = serde_json::from_slice::<Value>(&read_start(response).await);
            Ok::<_, Error>((status, answer.unwrap_or_default()))
        };
        let (id, secret) = &self.client;
        let post = || client.post(self.token_url.clone());
        let in_header = post().basic_auth(encode_segment(id), Some(encode_segment(secret)));
        let (status, answer) = send(in_header.form(&form)).await?;
        if !status.is_client_error() {
            return Ok((status, answer));
        }
        // RFC 6749 lets an issuer want the client's secret in the body.
        form.extend([("client_id", id.as_str()), ("client_secret", secret.as_str())]);
        let second = send(post().form(&form)).await?;
        Ok(if second.1["error"] == "invalid_client" { (status, answer) } else { second })
    }
}
