//! A service's credentials.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use catalogen_rules::Invalid;
use reqwest::header::HeaderMap;
use reqwest::{Client, Request};

use super::encode::set_query;
use super::grant::Grant;
use super::secrets::{Secrets, set_header};
use crate::rest::{ApiKey, Auth, Basic};
use crate::{Caller, Error};

/// What must be added to each request beyond the service's fixed headers.
pub(super) enum Credentials {
    None,
    Query(String, String),
    OAuth(Box<Grant>),
    Exchange(Box<Grant>),
}

impl Credentials {
    pub fn new(
        Auth { bearer, basic, api_key, oauth, exchange }: Auth,
        headers: &mut HeaderMap,
        secrets: &mut Secrets,
    ) -> Result<Self, Invalid> {
        if let Some(token) = bearer {
            set_header(headers, "Authorization", &format!("Bearer {token}"), secrets)?;
        }
        if let Some(Basic { username, password }) = basic {
            let pair = STANDARD.encode(format!("{username}:{password}"));
            // Some services take their key as the user name, with a dummy password.
            secrets.add_all([if password.len() > 1 { password } else { username }]);
            set_header(headers, "Authorization", &format!("Basic {pair}"), secrets)?;
        }
        if let Some(ApiKey { header, query, value }) = api_key {
            secrets.add_all([value.clone()]);
            if let Some(name) = header {
                set_header(headers, &name, &value, secrets)?;
            }
            return Ok(query.map_or(Self::None, |name| Self::Query(name, value)));
        }
        let kind = if exchange.is_some() { Self::Exchange } else { Self::OAuth };
        let Some(oauth) = oauth.or(exchange) else { return Ok(Self::None) };
        secrets.add_all([oauth.client_secret.clone()]);
        Ok(kind(Grant::new(oauth)?.into()))
    }

    /// The token of `caller`, if these are made from it.
    pub fn subject(&self, caller: &dyn Caller) -> Result<Option<String>, Error> {
        let Self::Exchange(_) = self else { return Ok(None) };
        Ok(Some(caller.token()?.to_owned()))
    }

    pub async fn apply(
        &self,
        request: &mut Request,
        client: &Client,
        subject: Option<&str>,
        secrets: &mut Secrets,
    ) -> Result<(), Error> {
        match self {
            Self::None => {}
            Self::Query(name, value) => set_query(request.url_mut(), name, value),
            Self::Exchange(_) if subject.is_none() => {
                return Err(Error::internal("there is no caller whose token could be exchanged"));
            }
            Self::OAuth(grant) | Self::Exchange(grant) => {
                let bearer = format!("Bearer {}", Box::pin(grant.token(client, subject)).await?);
                set_header(request.headers_mut(), "Authorization", &bearer, secrets)
                    .map_err(Error::internal)?;
            }
        }
        Ok(())
    }

    /// Whether the next request will have a new token.
    pub async fn forget_token(&self, subject: Option<&str>) -> bool {
        let (Self::OAuth(grant) | Self::Exchange(grant)) = self else { return false };
        grant.forget(subject).await;
        true
    }
}
