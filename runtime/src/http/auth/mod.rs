//! Bearer tokens: fixed ones from the environment, and those of an OAuth 2.1 issuer.

mod issuer;
mod keys;
mod scopes;

use std::collections::{BTreeSet, HashMap};
use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::ConnectInfo;
use axum::http::StatusCode;
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use catalogen_rules::{FILE_SUFFIX, name};
use serde_json::{Value, json};

use super::response::Refusal;
use crate::server::{Core, Surface};
use crate::{Caller, Options, StartError, seal, settings};
use issuer::{Issuer, Rejection};

const METADATA: &str = "/.well-known/oauth-protected-resource";
const TOKEN_PREFIX: &str = "CATALOGEN_TOKEN_";
const MIN_TOKEN_LENGTH: usize = 16;

pub(super) struct Auth {
    /// By digest, so that a lookup's timing tells nothing of a token.
    fixed: HashMap<String, Arc<Caller>>,
    issuer: Option<Issuer>,
    /// Who a request with no token is from, if such are let in.
    anonymous: Option<Arc<Caller>>,
}

impl Auth {
    /// `None` if the environment sets up no authorization.
    pub fn from_env(options: &Options) -> Result<Option<Self>, StartError> {
        if settings::variable_or_file("CATALOGEN_TOKEN")?.is_some() {
            return Err(
                "CATALOGEN_TOKEN needs its caller's name; set one such as CATALOGEN_TOKEN_OPS"
                    .to_owned()
                    .into(),
            );
        }
        let mut fixed = HashMap::new();
        for name in names_of_fixed_tokens() {
            let value = settings::variable_or_file(&format!("{TOKEN_PREFIX}{name}"))?;
            let value = value.unwrap_or_default();
            let mut words = value.split_whitespace();
            let token = words.next().filter(|token| token.len() >= MIN_TOKEN_LENGTH).ok_or_else(|| {
                format!("CATALOGEN_TOKEN_{name} needs {MIN_TOKEN_LENGTH} characters or more; make one with `openssl rand -hex 32`")
            })?;
            let scopes = words.collect::<Vec<_>>().join(" ");
            let caller = Caller::new(&name.to_lowercase()).with_written_scopes(&scopes);
            if fixed.insert(seal::digest(token), caller.into()).is_some() {
                return Err(format!(
                    "CATALOGEN_TOKEN_{name} is also another caller's token; give each its own"
                )
                .into());
            }
        }
        let issuer = Issuer::from_env()?;
        let takes_tokens = issuer.is_some() || !fixed.is_empty();
        if options.allow_anonymous && !takes_tokens {
            return Err("--allow-anonymous goes with tokens; set CATALOGEN_AUTH_ISSUER or \
                CATALOGEN_TOKEN_<NAME>, or pass --public in its place"
                .to_owned()
                .into());
        }
        let anonymous = options.allow_anonymous.then(|| Caller::without_token().into());
        Ok(takes_tokens.then_some(Self { fixed, issuer, anonymous }))
    }

    /// Who may call, a line for each.
    pub fn summary(&self, surface: &Surface) -> BTreeSet<String> {
        let used = scopes_of(surface);
        let token = |caller: &Arc<Caller>| {
            let held: Vec<_> = used.iter().filter(|scope| caller.has_scope(scope)).collect();
            let scopes = match held.len() {
                count if count == used.len() => "may use everything".to_owned(),
                0 => format!(
                    "has none of the scopes {}; write those that it needs after it, or `*` for all",
                    name::list(&used)
                ),
                _ => format!("has only {}", name::list(held)),
            };
            format!("The token of `{}` {scopes}.", caller.subject().unwrap_or_default())
        };
        let issuer =
            self.issuer.iter().map(|issuer| format!("Tokens of {} are accepted.", issuer.name));
        let anonymous = self
            .anonymous
            .iter()
            .map(|_| "A caller with no token may use all that needs no scope or claim.".to_owned());
        self.fixed.values().map(token).chain(issuer).chain(anonymous).collect()
    }

    /// The host in the server's public URL.
    pub fn host(&self) -> Option<String> {
        self.issuer.as_ref()?.resource.host_str().map(String::from)
    }

    /// Where the RFC 9728 document is served, the most specific path first.
    pub fn metadata_paths(&self) -> Vec<String> {
        let Some(issuer) = &self.issuer else { return Vec::new() };
        let mut paths = vec![
            format!("{METADATA}{}", issuer.resource.path().trim_end_matches('/')),
            METADATA.to_owned(),
        ];
        paths.dedup();
        paths
    }

    pub fn metadata(&self, surface: &Surface) -> Value {
        let Some(issuer) = &self.issuer else { return Value::Null };
        let mut document = json!({
            "resource": issuer.own_url,
            "authorization_servers": [issuer.name],
            "bearer_methods_supported": ["header"],
        });
        let used = scopes_of(surface).into_iter().chain(issuer.scopes.initial([].into_iter()));
        let scopes = Vec::from_iter(
            BTreeSet::from_iter(used).into_iter().map(|scope| issuer.scopes.advertised(scope)),
        );
        if !scopes.is_empty() {
            document["scopes_supported"] = scopes.into();
        }
        document
    }

    pub fn challenge(&self, error: Option<&str>, scope: &str) -> String {
        let advertised = |scope: &str| {
            self.issuer
                .as_ref()
                .map_or_else(|| scope.to_owned(), |issuer| issuer.scopes.advertised(scope))
        };
        let scope = Vec::from_iter(scope.split_whitespace().map(advertised)).join(" ");
        let metadata = self.issuer.as_ref().map(|issuer| {
            issuer.resource.origin().ascii_serialization() + &self.metadata_paths()[0]
        });
        let parameters =
            [("error", error), ("resource_metadata", metadata.as_deref()), ("scope", Some(&scope))];
        let given = parameters.into_iter().filter_map(|(name, value)| {
            Some(format!(r#" {name}="{}""#, value.filter(|v| !v.is_empty())?))
        });
        format!("Bearer{}", given.collect::<Vec<_>>().join(","))
    }

    /// The challenge to sign in, with the scopes for reading and those in `needed`.
    pub fn invitation(&self, error: Option<&str>, needed: &str, surface: &Surface) -> String {
        let reading = surface.scopes_for_reading().into_iter();
        let mut scopes = match &self.issuer {
            Some(issuer) => issuer.scopes.initial(reading),
            None => reading.collect(),
        };
        let further =
            Vec::from_iter(needed.split_whitespace().filter(|scope| !scopes.contains(scope)));
        scopes.extend(further);
        self.challenge(error, &scopes.join(" "))
    }

    pub async fn caller(&self, request: &Parts, core: &Core) -> Result<Arc<Caller>, Refusal> {
        let headers = &request.headers;
        if let Some(caller) =
            self.anonymous.as_ref().filter(|_| !headers.contains_key(AUTHORIZATION))
        {
            return Ok(caller.clone());
        }
        let refuse = |status, error, message: &str| {
            Refusal::new(status, message).challenging(self.invitation(error, "", &core.surface()))
        };
        let mut given =
            headers.get_all(AUTHORIZATION).iter().map(|value| value.to_str().unwrap_or_default());
        let (scheme, token) =
            given.next().map_or(("", ""), |value| value.split_once(' ').unwrap_or((value, "")));
        if !scheme.eq_ignore_ascii_case("bearer") {
            return Err(refuse(
                StatusCode::UNAUTHORIZED,
                None,
                "Send `Authorization: Bearer <token>`",
            ));
        }
        let token = token.trim();
        if token.is_empty() || token.contains(' ') || given.next().is_some() {
            return Err(refuse(
                StatusCode::BAD_REQUEST,
                Some("invalid_request"),
                "Send exactly one bearer token",
            ));
        }
        let digest = seal::digest(token);
        let verified = match (self.fixed.get(&digest), &self.issuer) {
            (Some(caller), _) => Ok(caller.clone()),
            (None, Some(issuer)) => issuer.verify(token, digest).await,
            (None, None) => Err(Rejection::Invalid("it is unknown")),
        };
        verified.map_err(|rejection| match rejection {
            Rejection::Invalid(reason) => {
                let from = request.extensions.get::<ConnectInfo<SocketAddr>>();
                tracing::warn!(
                    from = from.map(|from| from.ip().to_string()),
                    reason,
                    "a token was refused"
                );
                let message = format!("The token was refused: {reason}");
                refuse(StatusCode::UNAUTHORIZED, Some("invalid_token"), &message)
            }
            Rejection::Unverifiable(error) => error.into(),
        })
    }
}

/// The `NAME` of each `CATALOGEN_TOKEN_NAME` and `CATALOGEN_TOKEN_NAME_FILE`.
fn names_of_fixed_tokens() -> BTreeSet<String> {
    let name_in = |variable: &str| {
        let name = variable.strip_prefix(TOKEN_PREFIX)?;
        Some(name.strip_suffix(FILE_SUFFIX).unwrap_or(name).to_owned())
    };
    std::env::vars_os().filter_map(|(variable, _)| name_in(variable.to_str()?)).collect()
}

/// Items are hidden from a caller without their scope, so a client learns of scopes only here.
fn scopes_of(surface: &Surface) -> Vec<&str> {
    let scopes = surface.restricted.iter().flat_map(|(_, scopes)| scopes).map(String::as_str);
    BTreeSet::from_iter(scopes).into_iter().collect()
}
