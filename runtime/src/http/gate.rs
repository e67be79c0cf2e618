//! Keeps out web pages that were not invited: the checks on `Origin` and `Host`.

use std::net::IpAddr;

use axum::http::header::{HOST, ORIGIN, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::request::Parts;
use axum::http::{HeaderValue, Method, StatusCode, Uri};
use tower_http::cors::{AllowHeaders, CorsLayer};

use super::response::Refusal;
use super::sessions::SESSION_ID;
use crate::{Options, StartError};

pub(super) struct Gate {
    origins: Vec<HeaderValue>,
    /// The names that are known to be this server's, beyond the loopback ones.
    hosts: Vec<String>,
    admits_any_host: bool,
}

impl Gate {
    pub fn new(
        options: &Options,
        is_local: bool,
        own_host: Option<String>,
    ) -> Result<Self, StartError> {
        let origin = |text: &String| {
            let origin = text.trim_end_matches('/').to_lowercase();
            let is_origin =
                origin.parse::<Uri>().is_ok_and(|uri| uri.scheme().is_some() && uri.path() == "/");
            let value = HeaderValue::try_from(origin).ok().filter(|_| is_origin);
            value.ok_or_else(|| {
                format!("`{text}` is not an origin; write one such as https://app.example.com")
            })
        };
        let named = options.allowed_hosts.iter().map(|host| without_port(host).to_owned());
        Ok(Self {
            origins: options.allowed_origins.iter().map(origin).collect::<Result<_, _>>()?,
            hosts: named.chain(own_host).collect(),
            admits_any_host: !is_local && options.allowed_hosts.is_empty(),
        })
    }

    pub fn cors(&self) -> Option<CorsLayer> {
        (!self.origins.is_empty()).then(|| {
            CorsLayer::new()
                .allow_origin(self.origins.clone())
                .allow_methods([Method::GET, Method::POST, Method::DELETE])
                .allow_headers(AllowHeaders::mirror_request())
                .expose_headers([SESSION_ID, WWW_AUTHENTICATE, RETRY_AFTER])
        })
    }

    pub fn check(&self, request: &Parts) -> Result<(), Refusal> {
        let header = request.headers.get(HOST).and_then(|host| host.to_str().ok());
        let authority = header
            .or(request.uri.authority().map(|authority| authority.as_str()))
            .unwrap_or_default();
        let host = without_port(authority);
        let is_known_host =
            is_loopback(host) || self.hosts.iter().any(|named| named.eq_ignore_ascii_case(host));
        if !is_known_host && !self.admits_any_host {
            return Err(Refusal::new(
                StatusCode::FORBIDDEN,
                "This Host is not allowed; start the server with --allow-host",
            ));
        }
        // After DNS rebinding, a stranger's page has the same name in both headers.
        let is_own = |origin: &HeaderValue| {
            let own = origin.to_str().ok().and_then(|origin| origin.split_once("://"));
            is_known_host && own.is_some_and(|(_, own)| own.eq_ignore_ascii_case(authority))
        };
        match request.headers.get(ORIGIN) {
            Some(origin) if !self.origins.contains(origin) && !is_own(origin) => Err(Refusal::new(
                StatusCode::FORBIDDEN,
                "This Origin is not allowed; start the server with --allow-origin",
            )),
            _ => Ok(()),
        }
    }
}

fn without_port(authority: &str) -> &str {
    match authority.rsplit_once(':') {
        Some((host, port)) if port.bytes().all(|digit| digit.is_ascii_digit()) => host,
        _ => authority,
    }
}

pub(super) fn is_loopback(host: &str) -> bool {
    let address = host.trim_start_matches('[').trim_end_matches(']');
    host.eq_ignore_ascii_case("localhost")
        || address.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}
