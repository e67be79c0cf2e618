//! The protocol core: from a message to the messages that answer it, with no I/O of its own.

mod aside;
mod builder;
mod completion;
mod dispatch;
mod invoke;
mod lifecycle;
mod listing;
mod record;
mod resources;
mod rounds;
mod run;
mod session;
mod subscriptions;
mod surface;
mod tasks;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use serde_json::Value;
use tokio::sync::{Notify, SetOnce};

use crate::context::{Head, Services};
use crate::journal::Journal;
use crate::lock::Mutex;
use crate::seal::Sealer;
use crate::shares::{Key, Shares};
use crate::wire::{Client, MessageSink, Request};
use crate::{Caller, Limits, Notifier, StartError, ToolError, observe, store};

pub use builder::Builder;
pub(crate) use session::Session;
pub(crate) use surface::{Probe, Surface};

/// A server that is ready to serve. Clones are the same server.
#[derive(Clone)]
pub struct Server(pub(crate) Arc<Core>);

pub(crate) struct Core {
    surface: Mutex<Arc<Surface>>,
    pub services: Arc<Services>,
    pub limits: Limits,
    /// Set at the end of input or on a signal, to end whatever would wait for a client.
    pub closing: SetOnce<()>,
    journal: OnceLock<Arc<Journal>>,
    calls: Shares,
    subscriptions: Shares,
    task_places: Shares,
    /// The tasks that run here, each with a way to make it look at the store.
    pub tasks: Mutex<HashMap<String, Arc<Notify>>>,
}

/// The other end of a transport, as one message sees it.
#[derive(Clone)]
pub(crate) struct Peer {
    /// Absent for modern HTTP.
    pub session: Option<Arc<Session>>,
    pub caller: Arc<Caller>,
    /// Whose share of the limits it uses. Absent where callers cannot be told apart.
    pub share: Option<Key>,
    pub sink: Arc<dyn MessageSink>,
    /// Absent on stdio.
    pub head: Option<Arc<Head>>,
}

/// One request, with all that serving it needs.
struct Exchange<'a> {
    core: &'a Arc<Core>,
    surface: &'a Surface,
    request: &'a Request<'a>,
    client: Client,
    peer: &'a Peer,
    /// What is recorded of it, if anything.
    entry: Option<Arc<observe::Entry>>,
}

impl Server {
    /// Starts describing a server.
    pub fn builder(name: impl Into<String>, version: impl Into<String>) -> Builder {
        Builder::new(name.into(), version.into())
    }

    fn new(
        surface: Surface,
        limits: Limits,
        state_key: Option<String>,
    ) -> Result<Self, StartError> {
        let limits = limits.overridden_by_env()?;
        crate::open_files::raise_limit();
        let services = Services {
            store: store::from_env(&surface.name)?,
            sealer: Sealer::from_env(&surface.name, state_key)?,
            notifier: Notifier::default(),
            switches: Default::default(),
            answer_time: limits.answer_time,
            trusts_approval: crate::settings::trusts_approval()?,
        };
        surface.connect(&services.switches);
        Ok(Self(Arc::new(Core {
            surface: Mutex::new(surface.into()),
            services: services.into(),
            closing: SetOnce::new(),
            journal: OnceLock::new(),
            calls: Shares::new(limits.calls),
            subscriptions: Shares::new(limits.streams),
            task_places: Shares::new(limits.streams),
            tasks: Mutex::default(),
            limits,
        })))
    }

    /// Offers what `builder` describes from now on, and tells clients. Calls in flight go on.
    pub fn replace(&self, builder: Builder) -> Result<(), StartError> {
        let surface = builder.into_surface()?;
        surface.connect(&self.0.services.switches);
        *self.0.surface.lock() = surface.into();
        let notifier = self.notifier();
        notifier.tools_changed();
        notifier.resources_changed();
        notifier.prompts_changed();
        Ok(())
    }

    /// Offers a tool that was disabled or not retained, and tells clients. It fails for an unknown name.
    pub fn enable(&self, tool: &str) -> Result<(), ToolError> {
        self.0.services.switch(tool, true)
    }

    /// Stops listing a tool and taking calls to it, and tells clients. Calls in flight go on.
    pub fn disable(&self, tool: &str) -> Result<(), ToolError> {
        self.0.services.switch(tool, false)
    }

    /// Tells clients about changed lists and resources.
    pub fn notifier(&self) -> &Notifier {
        &self.0.services.notifier
    }

    /// Ends subscriptions and open questions, so that an app that mounts the router can shut down.
    pub fn close(&self) {
        let _ = self.0.closing.set(());
    }

    /// All that the server offers, as the newest revision lists it.
    pub fn manifest(&self) -> Value {
        self.0.surface().manifest()
    }
}

impl Core {
    pub fn surface(&self) -> Arc<Surface> {
        self.surface.lock().clone()
    }
}
