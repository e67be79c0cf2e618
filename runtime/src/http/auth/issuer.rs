//! Verifies an issuer's JWT access tokens.

use std::collections::HashMap;
use std::sync::Arc;

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Validation, get_current_timestamp};
use reqwest::Url;
use serde_json::{Map, Value};

use super::keys::{Keys, trusted_url};
use super::scopes::Scopes;
use crate::lock::Mutex;
use crate::settings::{variable, words};
use crate::{Caller, StartError, ToolError};

/// How far the issuer's clock may differ from ours.
const LEEWAY_SECONDS: u64 = 5;
/// A signature check costs more than a call, so its result is kept this long.
const REMEMBER_SECONDS: u64 = 60;
const MAX_REMEMBERED: usize = 10_000;

const OTHER_AUDIENCE: &str = "it is for another audience";
const INCOMPLETE: &str = "it needs the claims exp, iss, aud and sub";

pub(super) struct Issuer {
    pub name: String,
    /// This server's public URL, as it was written.
    pub own_url: String,
    pub resource: Url,
    /// A token's `aud` must have one of these.
    audiences: Vec<String>,
    pub scopes: Scopes,
    keys: Keys,
    /// The callers of verified tokens, by the token's digest, each with the time until which it holds.
    verified: Mutex<HashMap<String, (Arc<Caller>, u64)>>,
}

pub(super) enum Rejection {
    Invalid(&'static str),
    Unverifiable(ToolError),
}

impl Issuer {
    pub fn from_env() -> Result<Option<Self>, StartError> {
        let jwks = variable("CATALOGEN_AUTH_JWKS_URL");
        let audiences = words("CATALOGEN_AUTH_AUDIENCE");
        let public_url = variable("CATALOGEN_PUBLIC_URL");
        let (name, own_url) = match (variable("CATALOGEN_AUTH_ISSUER"), public_url.as_ref().or(audiences.first())) {
            (Some(name), Some(own_url)) => (name, own_url.clone()),
            (None, _) if jwks.is_none() && audiences.is_empty() => return Ok(None),
            _ => return Err("OAuth needs both CATALOGEN_AUTH_ISSUER and CATALOGEN_PUBLIC_URL, this server's public URL".to_owned().into()),
        };
        let resource = trusted_url(&own_url).map_err(|error| match public_url {
            Some(_) => format!("CATALOGEN_PUBLIC_URL: {error}"),
            None => {
                format!("CATALOGEN_AUTH_AUDIENCE: {error}; or set CATALOGEN_PUBLIC_URL beside it")
            }
        })?;
        let url = |variable: &str, text: &str| {
            trusted_url(text).map_err(|error| format!("{variable}: {error}"))
        };
        let jwks = jwks.map(|jwks| url("CATALOGEN_AUTH_JWKS_URL", &jwks)).transpose()?;
        Ok(Some(Self {
            keys: Keys::new(url("CATALOGEN_AUTH_ISSUER", &name)?, jwks)?,
            scopes: Scopes::from_env()?,
            audiences: if audiences.is_empty() { vec![own_url.clone()] } else { audiences },
            name,
            own_url,
            resource,
            verified: Mutex::default(),
        }))
    }

    pub async fn verify(&self, token: &str, digest: String) -> Result<Arc<Caller>, Rejection> {
        let now = get_current_timestamp();
        if let Some((caller, _)) =
            self.verified.lock().get(&digest).filter(|(_, until)| now < *until)
        {
            return Ok(caller.clone());
        }
        let claims = Box::pin(self.claims(token)).await?;
        let expiry = claims.get("exp").and_then(Value::as_u64).unwrap_or(now);
        let caller = Caller::from_claims(claims).with_token(Some(token.to_owned()));
        let scopes = self.scopes.granted_to(&caller);
        let caller = Arc::new(caller.with_scopes(scopes));
        let mut verified = self.verified.lock();
        if verified.len() >= MAX_REMEMBERED {
            verified.clear();
        }
        verified.insert(digest, (caller.clone(), expiry.min(now + REMEMBER_SECONDS)));
        Ok(caller)
    }

    async fn claims(&self, token: &str) -> Result<Map<String, Value>, Rejection> {
        let header = jsonwebtoken::decode_header(token)
            .map_err(|_| Rejection::Invalid("it is not a signed JWT"))?;
        let keys = self.keys.for_header(&header).await.map_err(Rejection::Unverifiable)?;
        let mut validation = Validation::new(header.alg);
        validation.set_issuer(&[&self.name]);
        validation.set_audience(&self.audiences);
        validation.set_required_spec_claims(&["exp", "iss", "sub"]);
        validation.leeway = LEEWAY_SECONDS;
        validation.validate_nbf = true;
        let mut reason = "it is not signed with a key of the issuer";
        for key in keys {
            reason = match jsonwebtoken::decode(token, &key, &validation)
                .map_err(|error| error.into_kind())
            {
                Ok(decoded) => return self.admitted(decoded.claims),
                Err(ErrorKind::ExpiredSignature) => "it has expired",
                Err(ErrorKind::ImmatureSignature) => "it is not valid yet",
                Err(ErrorKind::InvalidAudience) => OTHER_AUDIENCE,
                Err(ErrorKind::InvalidIssuer) => "it is from another issuer",
                Err(ErrorKind::MissingRequiredClaim(_)) => INCOMPLETE,
                Err(_) => reason,
            };
        }
        Err(Rejection::Invalid(reason))
    }

    /// Cognito's access tokens name their client in place of an audience, and its ID tokens have that as one.
    fn admitted(&self, claims: Map<String, Value>) -> Result<Map<String, Value>, Rejection> {
        let text = |name: &str| claims.get(name).and_then(Value::as_str);
        let has_audience =
            claims.get("aud").is_some_and(|audience| audience.is_string() || audience.is_array());
        match (text("token_use"), text("client_id")) {
            (Some("id"), _) => Err(Rejection::Invalid("it is an ID token")),
            _ if has_audience => Ok(claims),
            (Some("access"), Some(client)) if self.audiences.iter().any(|own| own == client) => {
                Ok(claims)
            }
            (Some("access"), Some(_)) => Err(Rejection::Invalid(OTHER_AUDIENCE)),
            _ => Err(Rejection::Invalid(INCOMPLETE)),
        }
    }
}
