//! Runs the user's code for what is no call: a completion, a list, or a change of roots.

use std::sync::Arc;

use super::invoke::Interruption;
use super::{Core, Exchange, Peer};
use crate::context::{CallState, Request};
use crate::manifest::Entry;
use crate::wire::Abilities;
use crate::{Arguments, Context, Handler};

impl Exchange<'_> {
    /// Runs `handler` under the limits of the item that it belongs to.
    pub(super) async fn run_aside<D, R, T: Send + 'static>(
        &self,
        owner: &Entry<D, R>,
        handler: &Handler<T>,
        arguments: Arguments,
    ) -> Result<T, Interruption> {
        let mut client = self.client;
        // Only a call can have input rounds.
        if self.is_modern() {
            client.abilities = Abilities { apps: client.abilities.apps, ..Abilities::default() };
        }
        let exchange = Exchange { client, entry: self.entry.clone(), ..*self };
        let started = exchange.start(owner, &handler.code, arguments).await?;
        Ok(exchange.finish(started).await?.typed())
    }
}

impl Core {
    pub(super) async fn roots_changed(&self, peer: &Peer) {
        let Some(handler) = self.surface().on_roots_changed.clone() else { return };
        let session = peer.session.as_ref().map(|session| Arc::clone(&session.state));
        let context = Context(Arc::new(CallState {
            services: Arc::clone(&self.services),
            caller: Arc::clone(&peer.caller),
            request: Request { head: peer.head.clone(), session, ..Request::default() },
            ..CallState::default()
        }));
        // It fails only by a panic, which is on stderr already.
        let _ = handler.call(Arguments::default(), context).await;
    }
}
