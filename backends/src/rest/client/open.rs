//! Opening a service.

use std::path::Path;

use catalogen_rules::Invalid;
use reqwest::header::HeaderMap;
use reqwest::{Certificate, Client, redirect};
use tokio::sync::Semaphore;

use super::Service;
use super::auth::Credentials;
use super::body::MAX_LARGE_ANSWERS;
use super::secrets::{Secrets, set_header};
use crate::rest::{Settings, base_url, is_secret_name};
use crate::{Open, caller, keys};

const DEFAULT_RETRIES: u32 = 2;

impl Open for Settings {
    type Opened = Service;

    fn try_open(self, name: &str, folder: &Path) -> Result<Service, Invalid> {
        let base = base_url(&self.base_url)?;
        let auth = self.auth.unwrap_or_default();
        let agent = concat!("catalogen/", env!("CARGO_PKG_VERSION"));
        let mut client = Client::builder()
            .timeout(keys::timeout(self.timeout.as_deref())?)
            .redirect(redirect::Policy::none())
            .user_agent(agent);
        if let Some(file) = &self.ca {
            let pem = std::fs::read(folder.join(file))
                .map_err(|error| Invalid::because(format!("cannot read `{file}`: {error}")))?;
            let certificates =
                Certificate::from_pem_bundle(&pem).ok().filter(|found| !found.is_empty());
            client =
                client.tls_certs_merge(certificates.ok_or_else(|| {
                    Invalid::because(format!("`{file}` holds no PEM certificate"))
                })?);
        } else if base.scheme() == "http" && auth.oauth.is_none() && auth.exchange.is_none() {
            // Nothing will use TLS, and loading the system's roots takes longer than all the rest of start-up.
            client = client.tls_certs_only([]);
        }
        let mut secrets = Secrets::default();
        secrets.add_all(
            base.password().into_iter().map(String::from).chain(
                base.query_pairs()
                    .filter(|(name, _)| is_secret_name(name))
                    .map(|(_, value)| value.into()),
            ),
        );
        let mut headers = HeaderMap::new();
        let (personal_headers, fixed): (Vec<_>, Vec<_>) =
            self.headers.into_iter().partition(|(_, value)| caller::is_personal(value));
        for (name, value) in &fixed {
            set_header(&mut headers, name, value, &mut secrets)?;
        }
        let credentials = Credentials::new(auth, &mut headers, &mut secrets)?;
        Ok(Service {
            name: name.to_owned(),
            base,
            client: client.build().map_err(Invalid::because)?,
            headers,
            personal_headers,
            credentials,
            secrets,
            retries: self.retries.unwrap_or(DEFAULT_RETRIES),
            is_lenient: self.lenient,
            failure: self.failure,
            large_answers: Semaphore::new(MAX_LARGE_ANSWERS).into(),
        })
    }
}
