//! What a request says of itself and of its client.

use std::borrow::Cow;
use std::fmt;

use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use super::{RpcError, RpcErrorKind};
use crate::schema::raw::{self, Member, Text};

#[derive(Default)]
pub(crate) struct Meta<'a> {
    pub protocol_version: Option<Text<'a>>,
    pub capabilities: Option<Declared>,
    pub log_level: Option<LogLevel>,
    /// As JSON.
    pub client_info: Option<&'a str>,
    /// All other members.
    pub others: Vec<Member<'a>>,
}

impl<'de: 'a, 'a> Deserialize<'de> for Meta<'a> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_any(Self::default())
    }
}

impl<'de: 'a, 'a> Visitor<'de> for Meta<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some(key) = members.next_key::<Text<'de>>()? {
            match key.strip_prefix("io.modelcontextprotocol/") {
                Some("protocolVersion") => self.protocol_version = members.next_value()?,
                Some("clientCapabilities") => self.capabilities = members.next_value()?,
                Some("logLevel") => self.log_level = members.next_value()?,
                Some("clientInfo") => {
                    self.client_info = Some(members.next_value::<&RawValue>()?.get())
                }
                _ => self.others.push((key.0, members.next_value::<&RawValue>()?.get())),
            }
        }
        Ok(self)
    }

    /// PHP writes an empty object as `[]`, and the parser refuses any items that are left unread.
    fn visit_seq<A: SeqAccess<'de>>(self, _: A) -> Result<Self, A::Error> {
        Ok(self)
    }
}

impl Meta<'_> {
    fn json(&self, key: &str) -> Option<&str> {
        self.others.iter().find(|(own, _)| own == key).map(|(_, json)| *json)
    }

    pub fn text(&self, key: &str) -> Option<Cow<'_, str>> {
        raw::text(self.json(key)?)
    }

    /// As JSON.
    pub fn progress_token(&self) -> Option<&str> {
        self.json("progressToken").filter(|token| super::incoming::is_id(token))
    }

    /// The revision's name and the capabilities, which every modern request must carry.
    pub fn required(&self) -> Result<(&str, Abilities), RpcError> {
        match (&self.protocol_version, &self.capabilities) {
            (Some(version), Some(declared)) => Ok((version, declared.abilities())),
            _ => Err(RpcErrorKind::BadMeta.because(
                "`params._meta` needs `io.modelcontextprotocol/protocolVersion` and \
                 `io.modelcontextprotocol/clientCapabilities`; older clients send `initialize` first",
            )),
        }
    }
}

/// How severe a message to the client's log is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "these are the syslog levels")]
pub enum LogLevel {
    Debug,
    Info,
    Notice,
    Warning,
    Error,
    Critical,
    Alert,
    Emergency,
}

/// Capabilities as a client declares them.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Declared {
    elicitation: Option<Modes>,
    sampling: Option<IgnoredAny>,
    roots: Option<IgnoredAny>,
    extensions: Option<Extensions>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Modes {
    form: Option<IgnoredAny>,
    url: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Extensions {
    #[serde(rename = "io.modelcontextprotocol/tasks")]
    tasks: Option<IgnoredAny>,
    #[serde(rename = "io.modelcontextprotocol/ui")]
    apps: Option<IgnoredAny>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Abilities {
    pub forms: bool,
    pub urls: bool,
    pub sampling: bool,
    pub roots: bool,
    pub tasks: bool,
    pub apps: bool,
}

impl Declared {
    pub fn abilities(&self) -> Abilities {
        let modes = self.elicitation.as_ref();
        let extensions = self.extensions.as_ref();
        Abilities {
            forms: modes.is_some_and(|modes| modes.form.is_some() || modes.url.is_none()),
            urls: modes.is_some_and(|modes| modes.url.is_some()),
            sampling: self.sampling.is_some(),
            roots: self.roots.is_some(),
            tasks: extensions.is_some_and(|extensions| extensions.tasks.is_some()),
            apps: extensions.is_some_and(|extensions| extensions.apps.is_some()),
        }
    }
}
