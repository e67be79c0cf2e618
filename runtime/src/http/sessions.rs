//! Old-era sessions. The id carries all that a call needs, so that any replica can serve it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use axum::http::{HeaderMap, HeaderName, StatusCode};

use super::response::Refusal;
use crate::lock::Mutex;
use crate::server::{Core, Peer, Session};
use crate::wire::Client;
use crate::{Caller, ClientInfo, seal};

pub(super) const SESSION_ID: HeaderName = HeaderName::from_static("mcp-session-id");
/// How many sessions are remembered for each stream that the limits allow. A session that is
/// forgotten still works, but loses its subscriptions and its handlers' state.
const REMEMBERED: usize = 10;

/// What this replica alone knows of each session: its calls in flight, subscriptions and log level.
#[derive(Default)]
pub(super) struct Sessions(Mutex<HashMap<String, (Arc<Session>, Instant)>>);

fn binding(caller: &Caller) -> String {
    format!("session {}", caller.identity)
}

/// `None` if the handshake failed.
pub(super) fn issue_id(core: &Core, peer: &Peer) -> Option<String> {
    let client_info = peer.session.as_ref()?.state.client_info.lock().clone();
    let contents = (seal::random_id(), peer.legacy_client()?, client_info);
    Some(core.services.sealer.seal(&binding(&peer.caller), &contents, core.limits.session_time))
}

impl Sessions {
    /// The session that the request names, and its key.
    pub async fn find(
        &self,
        core: &Core,
        headers: &HeaderMap,
        caller: &Caller,
    ) -> Result<(String, Arc<Session>), Refusal> {
        let missing = || {
            Refusal::new(
                StatusCode::BAD_REQUEST,
                "Send `Mcp-Session-Id` from `initialize`, or the `_meta` of 2026-07-28",
            )
        };
        let gone =
            || Refusal::new(StatusCode::NOT_FOUND, "No such session; send `initialize` again");
        let id = headers.get(SESSION_ID).ok_or_else(missing)?.to_str().unwrap_or_default();
        let (key, client, client_info): (String, Client, Option<ClientInfo>) =
            core.services.sealer.open(&binding(caller), id).ok_or_else(gone)?;
        if core.services.store.get(&format!("ended/{key}")).await?.is_some() {
            return Err(gone());
        }
        let mut sessions = self.0.lock();
        if sessions.len() >= REMEMBERED * core.limits.streams && !sessions.contains_key(&key) {
            forget_older_half(&mut sessions);
        }
        let now = Instant::now();
        let fresh = || {
            let session = Session { client: Mutex::new(Some(client)), ..Session::default() };
            *session.state.client_info.lock() = client_info;
            (Arc::new(session), now)
        };
        let (session, used) = sessions.entry(key.clone()).or_insert_with(fresh);
        *used = now;
        Ok((key, session.clone()))
    }

    pub async fn end(
        &self,
        core: &Core,
        headers: &HeaderMap,
        caller: &Caller,
    ) -> Result<(), Refusal> {
        let (key, session) = self.find(core, headers, caller).await?;
        core.services
            .store
            .put(&format!("ended/{key}"), "", core.limits.session_time, &caller.identity)
            .await?;
        self.0.lock().remove(&key);
        let _ = session.ended.set(());
        Ok(())
    }
}

/// A session with a call or a stream open is never forgotten.
fn forget_older_half(sessions: &mut HashMap<String, (Arc<Session>, Instant)>) {
    let mut times: Vec<_> = sessions.values().map(|(_, used)| *used).collect();
    let (_, median, _) = times.select_nth_unstable(sessions.len() / 2);
    sessions.retain(|_, (session, used)| used > median || Arc::strong_count(session) > 1);
}
