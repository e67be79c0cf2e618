//! What a handler can learn of the request itself, and of its session.

use std::any::{Any, TypeId};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Context;
use crate::Arguments;
use crate::lock::Mutex;

/// The head of an HTTP request.
#[cfg(feature = "http")]
pub(crate) type Head = axum::http::request::Parts;
#[cfg(not(feature = "http"))]
pub(crate) type Head = !;

/// The id of an old-era HTTP session carries the client's name and version.
const MAX_NAME_BYTES: usize = 100;

/// What a client calls itself. Nothing verifies that, so base no rights on it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClientInfo {
    /// Such as `claude-code`.
    pub name: String,
    /// In the client's own form.
    #[serde(default)]
    pub version: String,
}

impl ClientInfo {
    pub(crate) fn parse(json: &str) -> Option<Self> {
        let given: Value = serde_json::from_str(json).ok()?;
        let text = |name: &str| {
            let text = given[name].as_str()?;
            Some(text[..text.floor_char_boundary(MAX_NAME_BYTES)].to_owned())
        };
        Some(Self { name: text("name")?, version: text("version").unwrap_or_default() })
    }
}

#[derive(Default)]
pub(crate) struct Request {
    pub head: Option<Arc<Head>>,
    /// As JSON.
    pub client_info: Option<Box<str>>,
    pub meta: Arguments,
    pub session: Option<Arc<SessionState>>,
}

/// The part of a session that handlers see.
#[derive(Default)]
pub(crate) struct SessionState {
    pub client_info: Mutex<Option<ClientInfo>>,
    values: Mutex<Vec<(TypeId, Arc<dyn Any + Send + Sync>)>>,
}

/// Reading any of these marks a resource's contents as `private` to caches.
impl Context {
    fn own_request(&self) -> &Request {
        self.0.is_personal.store(true, Relaxed);
        &self.0.request
    }

    /// A header of the HTTP request, by its name in any case. `None` on stdio.
    pub fn header(&self, name: &str) -> Option<&str> {
        let head = self.own_request().head.as_deref();
        cfg_select! {
            feature = "http" => str::from_utf8(head?.headers.get(name)?.as_bytes()).ok(),
            _ => { let _ = (head, name); None }
        }
    }

    /// What a layer of yours put in the HTTP request's extensions. `None` on stdio.
    pub fn extension<T: Send + Sync + 'static>(&self) -> Option<&T> {
        let head = self.own_request().head.as_deref();
        cfg_select! {
            feature = "http" => head?.extensions.get(),
            _ => { let _ = head; None }
        }
    }

    /// The client's name and version, if it gave them.
    pub fn client(&self) -> Option<ClientInfo> {
        let request = self.own_request();
        match &request.client_info {
            Some(json) => ClientInfo::parse(json),
            None => request.session.as_ref()?.client_info.lock().clone(),
        }
    }

    /// A member of the request's `_meta`, other than the protocol's own.
    pub fn meta(&self, key: &str) -> Option<Value> {
        serde_json::from_str(self.own_request().meta.json(key)?).ok()
    }

    /// This session's one value of the type `T`, which starts as its default.
    ///
    /// On stdio the session is the process. Over HTTP only clients before 2026-07-28 have one, and
    /// each replica has its own values.
    pub fn session<T: Default + Send + Sync + 'static>(&self) -> Option<Arc<T>> {
        let mut values = self.own_request().session.as_ref()?.values.lock();
        let id = TypeId::of::<T>();
        if values.iter().all(|(known, _)| *known != id) {
            values.push((id, Arc::new(T::default())));
        }
        values.iter().find(|(known, _)| *known == id)?.1.clone().downcast().ok()
    }
}
