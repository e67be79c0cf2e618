//! Reads a message in one pass, borrowing from it. Each argument stays as text.

use std::fmt;

use serde::de::{Error, IgnoredAny, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::meta::{Declared, LogLevel, Meta};
use super::{RpcError, RpcErrorKind};
use crate::schema::raw::{self, Member, Object, Text};

#[expect(clippy::large_enum_variant, reason = "the large variant is the common one")]
pub(crate) enum Incoming<'a> {
    Request(Request<'a>),
    /// `notifications/cancelled`, with the id of the request as JSON.
    Cancellation(&'a str),
    RootsChanged,
    OtherNotification,
    /// The client's answer to one of our requests; `None` if it is an error.
    Response {
        id: &'a str,
        result: Option<&'a str>,
    },
    Batch(Vec<&'a RawValue>),
}

pub(crate) struct Request<'a> {
    /// As JSON.
    pub id: &'a str,
    pub method: Text<'a>,
    pub params: Params<'a>,
}

/// The parameters of all methods together, so that the method need not come first.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(crate) struct Params<'a> {
    #[serde(rename = "_meta", default)]
    pub meta: Meta<'a>,
    pub name: Option<Text<'a>>,
    pub uri: Option<Text<'a>>,
    arguments: Option<Given<'a>>,
    pub cursor: Option<Text<'a>>,
    #[serde(default, deserialize_with = "even_null")]
    pub input_responses: Option<&'a RawValue>,
    pub request_state: Option<Text<'a>>,
    pub task_id: Option<Text<'a>>,
    pub protocol_version: Option<Text<'a>>,
    pub capabilities: Option<Declared>,
    pub client_info: Option<&'a RawValue>,
    pub level: Option<LogLevel>,
    #[serde(rename = "ref")]
    pub reference: Option<&'a RawValue>,
    pub argument: Option<&'a RawValue>,
    pub context: Option<&'a RawValue>,
    pub notifications: Option<&'a RawValue>,
    request_id: Option<&'a RawValue>,
}

impl<'a> Params<'a> {
    pub fn arguments(&self) -> &[Member<'a>] {
        self.arguments.as_ref().map_or(&[], |Given(Object(members))| members)
    }
}

/// A call's arguments. PHP writes an empty object as `[]`, which the structs here take by `default`.
#[derive(Default)]
struct Given<'a>(Object<'a>);

impl<'de: 'a, 'a> Deserialize<'de> for Given<'a> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_any(Self::default())
    }
}

impl<'de: 'a, 'a> Visitor<'de> for Given<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, members: A) -> Result<Self, A::Error> {
        self.0.visit_map(members).map(Self)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        match items.next_element()? {
            None => Ok(self),
            Some(IgnoredAny) => Err(Error::invalid_type(Unexpected::Seq, &self)),
        }
    }
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a, P: Deserialize<'de>"))]
struct Envelope<'a, P> {
    jsonrpc: Option<Text<'a>>,
    #[serde(default, deserialize_with = "even_null")]
    id: Option<&'a RawValue>,
    method: Option<Text<'a>>,
    params: Option<P>,
    #[serde(default, deserialize_with = "even_null")]
    result: Option<&'a RawValue>,
    error: Option<IgnoredAny>,
}

fn even_null<'de, D: Deserializer<'de>>(json: D) -> Result<Option<&'de RawValue>, D::Error> {
    Deserialize::deserialize(json).map(Some)
}

pub(super) fn is_id(json: &str) -> bool {
    json.starts_with('"') || json.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-')
}

/// Why a message cannot be served, with its id if that could be read.
pub(crate) struct Unreadable<'a> {
    pub id: Option<&'a str>,
    pub rpc_error: RpcError,
}

impl<'a> Incoming<'a> {
    pub fn parse(bytes: &'a [u8], nesting: usize) -> Result<Self, Unreadable<'a>> {
        let bad_json = |reason: String| Unreadable {
            id: None,
            rpc_error: RpcErrorKind::BadJson.because(format!("Invalid JSON: {reason}")),
        };
        let text =
            simdutf8::compat::from_utf8(bytes).map_err(|error| bad_json(error.to_string()))?;
        let text = text.trim_start_matches('\u{feff}').trim_ascii_start();
        if raw::nests_deeper(text, nesting) {
            return Err(refuse(
                text,
                format!("The message nests deeper than the limit of {nesting}"),
            ));
        }
        if text.starts_with('[') {
            return serde_json::from_str(text)
                .map(Self::Batch)
                .map_err(|error| bad_json(error.to_string()));
        }
        let error = match serde_json::from_str::<Envelope<Params>>(text) {
            Ok(envelope) => return envelope.classify(text),
            Err(error) => error,
        };
        serde_json::from_str::<IgnoredAny>(text).map_err(|error| bad_json(error.to_string()))?;
        let Envelope { jsonrpc, id, method, params, result, error: is_error } =
            serde_json::from_str::<Envelope<&RawValue>>(text)
                .map_err(|error| refuse(text, raw::reason(&error)))?;
        // The envelope is sound, so the fault lies in the parameters.
        match (Envelope { jsonrpc, id, method, params: None, result, error: is_error })
            .classify(text)?
        {
            Self::Request(request) => {
                let members =
                    params.and_then(|params| raw::members(params.get())).unwrap_or_default();
                let in_meta = members.iter().any(|(name, json)| {
                    name == "_meta" && serde_json::from_str::<Meta>(json).is_err()
                });
                let kind = if in_meta { RpcErrorKind::BadMeta } else { RpcErrorKind::BadParams };
                Err(Unreadable {
                    id: Some(request.id),
                    rpc_error: kind.because(format!("Invalid params: {}", raw::reason(&error))),
                })
            }
            other => Ok(other),
        }
    }
}

fn refuse(text: &str, reason: impl Into<String>) -> Unreadable<'_> {
    let id =
        raw::members(text).into_iter().flatten().find(|(name, json)| name == "id" && is_id(json));
    Unreadable {
        id: id.map(|(_, json)| json),
        rpc_error: RpcErrorKind::BadEnvelope.because(reason),
    }
}

impl<'a> Envelope<'a, Params<'a>> {
    fn classify(self, text: &'a str) -> Result<Incoming<'a>, Unreadable<'a>> {
        if self.jsonrpc.as_deref() != Some("2.0") {
            return Err(refuse(text, r#"`jsonrpc` must be "2.0""#));
        }
        let params = self.params.unwrap_or_default();
        match (self.method, self.id.map(RawValue::get)) {
            (Some(method), Some(id)) if is_id(id) => {
                Ok(Incoming::Request(Request { id, method, params }))
            }
            (Some(_), Some(_)) => Err(refuse(text, "`id` must be a string or an integer")),
            (Some(method), None) => Ok(match params.request_id {
                Some(id) if &*method == "notifications/cancelled" => {
                    Incoming::Cancellation(id.get())
                }
                _ if &*method == "notifications/roots/list_changed" => Incoming::RootsChanged,
                _ => Incoming::OtherNotification,
            }),
            (None, id) if self.result.is_some() || self.error.is_some() => Ok(Incoming::Response {
                id: id.unwrap_or("null"),
                result: self.result.map(RawValue::get),
            }),
            (None, _) => Err(refuse(text, "`method` is required")),
        }
    }
}
