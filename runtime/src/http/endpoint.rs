//! The handlers of the routes.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use axum::body::Body;
use axum::extract::{ConnectInfo, Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::response::{IntoResponse, Response};

use super::mirrored::{self, PROTOCOL_VERSION};
use super::response::{self, Refusal};
use super::sessions::{self, SESSION_ID};
use super::stream::{self, Outbox};
use super::{ENDPOINT, Gateway};
use crate::Caller;
use crate::server::Peer;
use crate::shares::Key;
use crate::wire::{Incoming, Reply, Revision, RpcErrorKind};

pub(super) async fn health(State(gateway): State<Arc<Gateway>>) -> impl IntoResponse {
    if gateway.core.closing.initialized() {
        (StatusCode::SERVICE_UNAVAILABLE, "closing\n")
    } else {
        (StatusCode::OK, "ok\n")
    }
}

pub(super) async fn elsewhere() -> Refusal {
    Refusal::new(StatusCode::NOT_FOUND, &format!("Nothing is here; the MCP endpoint is {ENDPOINT}"))
}

pub(super) async fn metadata(State(gateway): State<Arc<Gateway>>) -> Response {
    let document = gateway.auth.as_ref().map(|auth| auth.metadata(&gateway.core.surface()));
    response::json(StatusCode::OK, document.unwrap_or_default().to_string())
}

pub(super) async fn serve(
    State(gateway): State<Arc<Gateway>>,
    request: Request,
) -> Result<Response, Refusal> {
    let (request, body) = request.into_parts();
    gateway.gate.check(&request)?;
    let (caller, share) = gateway.admit(&request).await?;
    let outbox = Arc::<Outbox>::default();
    if request.method == Method::POST {
        let work = gateway.post(Arc::new(request), body, caller, share, outbox.clone());
        return Ok(stream::respond(Box::pin(async { work.await.into_response() }), outbox).await);
    }
    let core = &gateway.core;
    let headers = request.headers;
    let has_session = headers.contains_key(SESSION_ID) && !has_modern_header(&headers);
    match request.method {
        Method::GET if has_session => {
            let (_, session) = gateway.sessions.find(core, &headers, &caller).await?;
            let place = core
                .admit_subscription(share)
                .map_err(|rpc_error| Refusal::because(StatusCode::TOO_MANY_REQUESTS, rpc_error))?;
            // A message goes out on one stream only, so a new one takes over.
            session.stream_replaced.notify_waiters();
            let replaced = session.stream_replaced.clone().notified_owned();
            let notifying = core.notify_legacy(session, outbox.clone());
            let work = async move {
                let _place = place;
                tokio::select! {
                    () = notifying => None,
                    () = replaced => None,
                }
            };
            Ok(stream::events(work, outbox))
        }
        Method::DELETE if has_session => {
            Ok(gateway.sessions.end(core, &headers, &caller).await?.into_response())
        }
        _ => Err(Refusal::new(
            StatusCode::METHOD_NOT_ALLOWED,
            "This is an MCP endpoint; send it JSON-RPC with POST",
        )),
    }
}

fn has_modern_header(headers: &HeaderMap) -> bool {
    headers
        .get(PROTOCOL_VERSION)
        .is_some_and(|name| name.to_str().ok().and_then(Revision::legacy).is_none())
}

impl Gateway {
    /// Who calls, and whose share of the limits that uses.
    async fn admit(&self, request: &Parts) -> Result<(Arc<Caller>, Option<Key>), Refusal> {
        let caller = match (&self.auth, request.extensions.get::<Caller>()) {
            (Some(auth), _) => auth.caller(request, &self.core).await?,
            (None, Some(caller)) => Arc::new(caller.clone().with_stated_scopes_only()),
            (None, None) => self.anonymous.clone(),
        };
        let address = request.extensions.get::<ConnectInfo<SocketAddr>>();
        let share = match address.filter(|_| self.rates.is_some()) {
            _ if caller.is_known() => Some(Key::of(&caller.identity)),
            Some(address) => Some(Key::of(address.ip())),
            None => None,
        };
        if let Some(rates) = &self.rates {
            rates.admit(share)?;
        }
        Ok((caller, share))
    }

    async fn post(
        self: Arc<Self>,
        head: Arc<Parts>,
        body: Body,
        caller: Arc<Caller>,
        share: Option<Key>,
        outbox: Arc<Outbox>,
    ) -> Result<Response, Refusal> {
        let core = &self.core;
        let headers = &head.headers;
        let (body, _room) = self.read_body(headers, body, share).await?;
        let incoming = Incoming::parse(&body, core.limits.nesting);
        let mut peer =
            Peer { session: None, caller, share, sink: outbox.clone(), head: Some(head.clone()) };
        let request =
            if let Ok(Incoming::Request(request)) = &incoming { Some(request) } else { None };
        let has_modern_body =
            request.is_some_and(|request| request.params.meta.protocol_version.is_some());
        let is_handshake =
            !has_modern_body && request.is_some_and(|request| &*request.method == "initialize");
        let is_modern = has_modern_body || (!is_handshake && has_modern_header(headers));

        if is_handshake {
            peer.session = Some(Arc::default());
        } else if !is_modern && (incoming.is_ok() || headers.contains_key(SESSION_ID)) {
            match Box::pin(self.sessions.find(core, headers, &peer.caller)).await {
                Ok((_, session)) => peer.session = Some(session),
                Err(refusal) => return Ok(refusal.answering(request.map(|request| request.id))),
            }
            outbox.outlives_connection.store(true, Relaxed);
        } else if let Some(request) = request
            && let Err(rpc_error) = mirrored::check(core, headers, request)
        {
            return Ok(self.response(peer.refusal(Some(request.id), rpc_error), true));
        } else if request.is_none()
            && incoming.is_ok()
            && let Err(rpc_error) = mirrored::check_revision(headers)
        {
            return Ok(self.response(peer.refusal(None, rpc_error), true));
        }

        let is_request = request.is_some();
        let mut response = match core.handle(&incoming, &peer).await {
            Some(reply) => self.response(reply, is_modern || peer.session.is_none()),
            // A cancelled request still needs a response of a type that requests get.
            None if is_request => ([(CONTENT_TYPE, "text/event-stream")], "").into_response(),
            None => StatusCode::ACCEPTED.into_response(),
        };
        if is_handshake && let Some(id) = sessions::issue_id(core, &peer) {
            let id = HeaderValue::try_from(id);
            response.headers_mut().insert(SESSION_ID, id.expect("Base64 is valid in a header"));
        }
        Ok(response)
    }

    fn response(&self, reply: Reply, is_modern: bool) -> Response {
        let Some(rpc_error) = reply.rpc_error else {
            return response::json(StatusCode::OK, reply.json);
        };
        let scope = rpc_error.data.as_ref().and_then(|data| data["scope"].as_str());
        let challenge =
            self.auth.as_ref().zip(scope).and_then(|(auth, scope)| match rpc_error.kind {
                RpcErrorKind::MissingScope => {
                    Some(auth.challenge(Some("insufficient_scope"), scope))
                }
                RpcErrorKind::MissingToken => {
                    Some(auth.invitation(None, scope, &self.core.surface()))
                }
                _ => None,
            });
        response::with_challenge(
            response::json(response::status_of(&rpc_error, is_modern), reply.json),
            challenge,
        )
    }
}
