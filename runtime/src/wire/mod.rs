//! The protocol's messages: reading them, writing them, and how revisions differ.

mod incoming;
mod meta;
mod revision;
mod rpc_error;
pub(crate) mod shape;

use std::fmt::Write as _;

use serde_json::{Value, json};

pub(crate) use incoming::{Incoming, Request, Unreadable};
pub(crate) use meta::Abilities;
pub use meta::LogLevel;
pub(crate) use revision::{Feature, Revision};
pub(crate) use rpc_error::{RpcError, RpcErrorKind};

const SERVER_INFO: &str = "io.modelcontextprotocol/serverInfo";
pub(crate) const TASKS_EXTENSION: &str = "io.modelcontextprotocol/tasks";
pub(crate) const APPS_EXTENSION: &str = "io.modelcontextprotocol/ui";
pub(crate) const APP_MIME_TYPE: &str = "text/html;profile=mcp-app";

/// Where a request's own notifications and questions go.
pub(crate) trait MessageSink: Send + Sync {
    fn send(&self, message: String);
}

/// What is known of the client for one request.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Client {
    pub revision: Revision,
    pub abilities: Abilities,
}

/// A result as a JSON object, before the members that every 2026-07-28 result has are added.
pub(crate) struct Answer {
    pub json: String,
    pub result_type: &'static str,
    /// More members for `_meta`, each with a comma after it.
    pub meta: String,
    pub is_tool_error: bool,
}

impl Answer {
    pub fn complete(json: String) -> Self {
        Self::of_type("complete", json)
    }

    pub fn empty() -> Self {
        Self::complete("{}".to_owned())
    }

    pub fn of_type(result_type: &'static str, json: String) -> Self {
        Self { json, result_type, meta: String::new(), is_tool_error: false }
    }

    /// Adds the members of a handler's `_meta`.
    pub fn with_meta(mut self, meta: Option<&Value>) -> Self {
        let members = meta.and_then(Value::as_object).into_iter().flatten();
        for (key, value) in members.filter(|(key, _)| *key != SERVER_INFO) {
            let _ = write!(self.meta, "{}:{value},", crate::schema::raw::quote(key));
        }
        self
    }

    /// The whole result, made in place since it may be large. `server_info` is JSON.
    pub fn into_json(self, revision: Revision, server_info: &str) -> String {
        let mut json = self.json;
        json.pop();
        let comma = if json == "{" { "" } else { "," };
        if revision.has(Feature::Stateless) {
            json.extend([comma, r#""resultType":""#, self.result_type, r#"","_meta":{"#]);
            json.extend([&self.meta, "\"", SERVER_INFO, "\":", server_info, "}"]);
        } else if let Some(members) = self.meta.strip_suffix(',') {
            json.extend([comma, r#""_meta":{"#, members, "}"]);
        }
        json + "}"
    }
}

/// A response, ready to send.
pub(crate) struct Reply {
    pub json: String,
    #[cfg_attr(not(feature = "http"), expect(dead_code, reason = "it picks the HTTP status"))]
    pub rpc_error: Option<RpcError>,
}

impl Reply {
    /// `id` and `server_info` are JSON.
    pub fn answer(id: &str, answer: Answer, revision: Revision, server_info: &str) -> Self {
        let mut json = answer.into_json(revision, server_info);
        json.insert_str(0, &[r#"{"jsonrpc":"2.0","id":"#, id, r#","result":"#].concat());
        json.push('}');
        Self { json, rpc_error: None }
    }

    pub fn rpc_error(id: Option<&str>, rpc_error: RpcError, revision: Revision) -> Self {
        let mut json = r#"{"jsonrpc":"2.0","#.to_owned();
        if let Some(id) = id.or((!revision.has(Feature::ErrorsWithoutId)).then_some("null")) {
            let _ = write!(json, r#""id":{id},"#);
        }
        let _ = write!(json, r#""error":{}}}"#, rpc_error.to_json());
        Self { json, rpc_error: Some(rpc_error) }
    }
}

pub(crate) fn notification(method: &str, params: Value) -> String {
    json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string()
}
