//! Finds which revision a request speaks, and routes it to its method.

use std::sync::Arc;

use futures_util::FutureExt as _;
use futures_util::future::{BoxFuture, join_all};
use serde_json::value::RawValue;

use super::{Core, Exchange, Peer};
use crate::wire::{
    Answer, Client, Feature, Incoming, Reply, Request, Revision, RpcError, RpcErrorKind, Unreadable,
};

impl Peer {
    pub fn legacy_client(&self) -> Option<Client> {
        *self.session.as_ref()?.client.lock()
    }

    /// The response to a message whose own revision is unknown.
    pub fn refusal(&self, id: Option<&str>, rpc_error: RpcError) -> Reply {
        Reply::rpc_error(id, rpc_error, self.legacy_client().unwrap_or_default().revision)
    }

    fn client_of(&self, request: &Request<'_>) -> Result<Client, RpcError> {
        let meta = &request.params.meta;
        if meta.protocol_version.is_none() {
            if let Some(client) = self.legacy_client() {
                return Ok(client);
            }
            if self.session.is_some() && matches!(&*request.method, "initialize" | "ping") {
                return Ok(Client { revision: Revision::NEWEST_LEGACY, ..Client::default() });
            }
        }
        let (name, abilities) = meta.required()?;
        let revision = Revision::named(name).filter(|revision| revision.has(Feature::Stateless));
        Ok(Client {
            revision: revision.ok_or_else(|| RpcError::unknown_revision(name))?,
            abilities,
        })
    }
}

impl Core {
    /// The response to `message`, unless it needs none or was cancelled.
    pub async fn receive(self: &Arc<Self>, message: &[u8], peer: &Peer) -> Option<Reply> {
        self.handle(&Incoming::parse(message, self.limits.nesting), peer).await
    }

    pub async fn handle(
        self: &Arc<Self>,
        incoming: &Result<Incoming<'_>, Unreadable<'_>>,
        peer: &Peer,
    ) -> Option<Reply> {
        match (incoming, &peer.session) {
            (Ok(Incoming::Request(request)), _) => return self.respond(request, peer).await,
            (Ok(Incoming::Batch(messages)), _) => return self.batch(messages, peer).await,
            (Err(Unreadable { id, rpc_error }), _) => {
                return Some(peer.refusal(*id, rpc_error.clone()));
            }
            (Ok(Incoming::Cancellation(id)), Some(session)) => session.requests.deliver(id, ()),
            (Ok(Incoming::Response { id, result }), Some(session)) => {
                session
                    .questions
                    .deliver(id, result.and_then(|json| serde_json::from_str(json).ok()));
            }
            (Ok(Incoming::RootsChanged), Some(_)) => self.roots_changed(peer).boxed().await,
            _ => {}
        }
        None
    }

    fn batch<'a>(
        self: &'a Arc<Self>,
        messages: &'a [&'a RawValue],
        peer: &'a Peer,
    ) -> BoxFuture<'a, Option<Reply>> {
        let refuse =
            |id, reason: &str| Some(peer.refusal(id, RpcErrorKind::BadEnvelope.because(reason)));
        Box::pin(async move {
            if !peer.legacy_client().is_some_and(|client| client.revision.has(Feature::Batches)) {
                return refuse(
                    None,
                    "Only revision 2025-03-26 has batches; send one message at a time",
                );
            }
            if !(1..=self.limits.calls).contains(&messages.len()) {
                return refuse(None, &format!("A batch holds 1 to {} messages", self.limits.calls));
            }
            let replies = messages.iter().map(|message| async move {
                match Incoming::parse(message.get().as_bytes(), self.limits.nesting) {
                    Ok(Incoming::Batch(_)) => refuse(None, "A batch cannot hold a batch"),
                    Ok(Incoming::Request(request)) if &*request.method == "initialize" => {
                        refuse(Some(request.id), "A batch cannot hold `initialize`")
                    }
                    incoming => self.handle(&incoming, peer).await,
                }
            });
            let replies: Vec<_> =
                join_all(replies).await.into_iter().flatten().map(|reply| reply.json).collect();
            (!replies.is_empty())
                .then(|| Reply { json: format!("[{}]", replies.join(",")), rpc_error: None })
        })
    }

    async fn respond(self: &Arc<Self>, request: &Request<'_>, peer: &Peer) -> Option<Reply> {
        let client = match peer.client_of(request) {
            Ok(client) => client,
            Err(rpc_error) => return Some(peer.refusal(Some(request.id), rpc_error)),
        };
        let surface = self.surface();
        let mut exchange =
            Exchange { core: self, surface: &surface, request, client, peer, entry: None };
        exchange.entry = exchange.begin_entry();
        let cancellation =
            peer.session.as_ref().map(|session| session.requests.wait_for(request.id));
        let cancelled = async {
            match cancellation {
                Some(cancellation) => cancellation.await,
                None => std::future::pending().await,
            }
        };
        let outcome = tokio::select! {
            biased;
            () = cancelled => None,
            outcome = exchange.route() => Some(outcome),
        };
        exchange.finish_entry(outcome.as_ref());
        match outcome? {
            Ok(answer) => exchange.conclude(Reply::answer(
                request.id,
                answer,
                client.revision,
                surface.info(client.revision),
            )),
            Err(rpc_error) => Some(Reply::rpc_error(Some(request.id), rpc_error, client.revision)),
        }
    }
}

impl Exchange<'_> {
    // Rarer methods are boxed, to keep the future of a tool call small.
    async fn route(&self) -> Result<Answer, RpcError> {
        let surface = self.surface;
        let has_tools = !surface.tools.is_empty();
        let has_prompts = !surface.prompts.is_empty();
        let has_resources = surface.has_resources();
        let is_modern = self.is_modern();
        match &*self.request.method {
            "tools/call" if has_tools => self.call_tool().await,
            "tools/list" if has_tools => self.list(&surface.tools),
            "resources/read" if has_resources => self.read_resource().boxed().await,
            "resources/list" if has_resources => self.list_resources().boxed().await,
            "resources/templates/list" if has_resources => self.list(&surface.templates),
            "prompts/get" if has_prompts => self.get_prompt().boxed().await,
            "prompts/list" if has_prompts => self.list(&surface.prompts),
            "completion/complete" if surface.has_completions() => self.complete().boxed().await,
            "server/discover" if is_modern => Ok(self.discover()),
            "subscriptions/listen" if is_modern => self.listen().boxed().await,
            "tasks/get" if is_modern && surface.has_tasks() => self.get_task().boxed().await,
            "tasks/update" if is_modern && surface.has_tasks() => self.update_task().boxed().await,
            "tasks/cancel" if is_modern && surface.has_tasks() => self.cancel_task().boxed().await,
            "initialize" if !is_modern => self.initialize(),
            "ping" if !is_modern => Ok(Answer::empty()),
            "logging/setLevel" if !is_modern => self.set_log_level(),
            "resources/subscribe" if !is_modern && has_resources => self.subscribe(true),
            "resources/unsubscribe" if !is_modern && has_resources => self.subscribe(false),
            method => Err(RpcError::unknown_method(method)),
        }
    }

    pub(super) fn is_modern(&self) -> bool {
        self.client.revision.has(Feature::Stateless)
    }
}
