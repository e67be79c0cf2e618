//! The Streamable HTTP transport: both eras on one endpoint.

mod auth;
mod body;
mod endpoint;
mod gate;
mod listener;
mod mirrored;
mod rate;
mod readiness;
mod response;
mod sessions;
mod stream;

use std::sync::Arc;

use axum::Router;
use axum::routing::{any, get};

use crate::server::Core;
use crate::shares::Shares;
use crate::{Caller, Options, Server, StartError};
use auth::Auth;
use gate::Gate;
use rate::Rates;
use readiness::Readiness;
use sessions::Sessions;

const ENDPOINT: &str = "/mcp";
/// Large bodies wait while this many of the largest are being read or served.
const BODIES_IN_FLIGHT: usize = 32;

struct Gateway {
    core: Arc<Core>,
    gate: Gate,
    auth: Option<Auth>,
    /// The rate limit. There is none where callers cannot be told apart, since one could use up everyone's.
    rates: Option<Rates>,
    sessions: Sessions,
    readiness: Readiness,
    anonymous: Arc<Caller>,
    /// In bytes.
    body_budget: Shares,
}

impl Server {
    /// The routes `/mcp`, `/healthz`, `/readyz` and OAuth's metadata, to merge or nest into an axum app.
    ///
    /// Authorization comes from the environment, as for `--http`. Without it, only requests for
    /// `localhost` and [`Options::allowed_hosts`] pass, unless [`Options::public`] is set; and a layer
    /// of yours that authenticates can put a [`Caller`], with its scopes, in the request's extensions.
    ///
    /// It logs to stderr, unless you have installed a `tracing` subscriber first.
    pub fn router(&self, options: &Options) -> Result<Router, StartError> {
        self.start_recording(options)?;
        let auth = Auth::from_env(options)?;
        let is_local = auth.is_none() && !options.public;
        self.routes(options, auth, is_local)
    }

    fn routes(
        &self,
        options: &Options,
        auth: Option<Auth>,
        is_local: bool,
    ) -> Result<Router, StartError> {
        let limits = &self.0.limits;
        let gate = Gate::new(options, is_local, auth.as_ref().and_then(Auth::host))?;
        let cors = gate.cors();
        let metadata_paths = auth.as_ref().map(Auth::metadata_paths).unwrap_or_default();
        let gateway = Gateway {
            core: self.0.clone(),
            gate,
            rates: (auth.is_some() || options.public).then(|| Rates::new(limits.rate)),
            auth,
            sessions: Sessions::default(),
            readiness: Readiness::default(),
            anonymous: Caller::default().with_scopes([""; 0]).into(),
            body_budget: Shares::new(limits.message_bytes.saturating_mul(BODIES_IN_FLIGHT)),
        };
        let mut router = Router::new()
            .route(ENDPOINT, any(endpoint::serve))
            .route(&format!("{ENDPOINT}/"), any(endpoint::serve))
            .route("/healthz", get(endpoint::health))
            .route("/readyz", get(readiness::ready));
        for path in metadata_paths {
            router = router.route(&path, get(endpoint::metadata));
        }
        let router = router.with_state(Arc::new(gateway));
        Ok(match cors {
            Some(cors) => router.layer(cors),
            None => router,
        })
    }
}
