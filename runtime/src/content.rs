//! The blocks, contents and messages that handlers return.

use std::time::SystemTime;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde::Serialize;
use serde_json::{Value, json};

use crate::ToolError;

/// One block of a tool's result or a prompt's message.
///
/// A client whose revision lacks a kind of block gets a line of text in its place.
#[derive(Clone, Debug, PartialEq)]
pub struct Content {
    pub(crate) block: Block,
    /// `annotations` and `_meta`, where they are set.
    pub(crate) notes: Option<Box<Value>>,
}

/// Whom a block is meant for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Audience {
    /// The person.
    User,
    /// The model.
    Assistant,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub(crate) enum Block {
    Text { text: String },
    Image { data: String, mime_type: String },
    Audio { data: String, mime_type: String },
    ResourceLink { uri: String, name: String },
    Resource { resource: Document },
}

impl Content {
    /// Plain text.
    pub fn text(text: impl Into<String>) -> Self {
        Self::new(Block::Text { text: text.into() })
    }

    /// An image, such as the bytes of a PNG file with `image/png`.
    pub fn image(bytes: impl AsRef<[u8]>, mime_type: impl Into<String>) -> Self {
        Self::new(Block::Image { data: STANDARD.encode(bytes), mime_type: mime_type.into() })
    }

    /// Sound, such as the bytes of a WAV file with `audio/wav`.
    pub fn audio(bytes: impl AsRef<[u8]>, mime_type: impl Into<String>) -> Self {
        Self::new(Block::Audio { data: STANDARD.encode(bytes), mime_type: mime_type.into() })
    }

    /// A link to a resource that the client can read.
    pub fn link(uri: impl Into<String>, name: impl Into<String>) -> Self {
        Self::new(Block::ResourceLink { uri: uri.into(), name: name.into() })
    }

    /// A resource, included whole.
    pub fn embedded(uri: impl Into<String>, contents: Contents) -> Self {
        Self::new(Block::Resource { resource: contents.0.located(&uri.into(), None) })
    }

    pub(crate) fn new(block: Block) -> Self {
        Self { block, notes: None }
    }

    /// Tells the host whom it is meant for. That is a hint, and hides nothing.
    #[must_use]
    pub fn audience(self, audience: impl IntoIterator<Item = Audience>) -> Self {
        self.annotation("audience", json!(Vec::from_iter(audience)))
    }

    /// Tells the host how much it matters, from 0 to 1.
    #[must_use]
    pub fn priority(self, priority: f64) -> Self {
        let priority = if priority.is_nan() { 0.0 } else { priority.clamp(0.0, 1.0) };
        self.annotation("priority", priority.into())
    }

    /// Tells the host when its source was last changed.
    #[must_use]
    pub fn last_modified(self, time: SystemTime) -> Self {
        let time = humantime::format_rfc3339_seconds(time.max(SystemTime::UNIX_EPOCH));
        self.annotation("lastModified", time.to_string().into())
    }

    /// Sets `_meta`, an object for the host's own use.
    #[must_use]
    pub fn meta(mut self, meta: Value) -> Self {
        self.notes.get_or_insert_default()["_meta"] = meta;
        self
    }

    fn annotation(mut self, name: &str, value: Value) -> Self {
        self.notes.get_or_insert_default()["annotations"][name] = value;
        self
    }
}

/// What a resource holds. Return it in place of a string or bytes to set more than the data.
#[derive(Clone, Debug, PartialEq)]
pub struct Contents(pub(crate) Document);

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Document {
    uri: Option<String>,
    mime_type: Option<String>,
    #[serde(flatten)]
    data: Data,
    #[serde(rename = "_meta", skip_serializing_if = "Option::is_none")]
    meta: Option<Box<Value>>,
    #[serde(skip)]
    likely_mime_type: &'static str,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Data {
    Text(String),
    Blob(String),
}

impl Contents {
    /// Text; `text/plain` unless a MIME type is given here or on the resource.
    pub fn text(text: impl Into<String>) -> Self {
        Self::new(Data::Text(text.into()), "text/plain")
    }

    /// Bytes; `application/octet-stream` unless a MIME type is given here or on the resource.
    pub fn bytes(bytes: impl AsRef<[u8]>) -> Self {
        Self::new(Data::Blob(STANDARD.encode(bytes)), "application/octet-stream")
    }

    /// A value as `application/json` text.
    pub fn json(value: &impl Serialize) -> Result<Self, ToolError> {
        crate::finite::to_json(value).map(Self::of_json_text)
    }

    pub(crate) fn of_json_text(json: String) -> Self {
        Self::new(Data::Text(json), "application/json")
    }

    fn new(data: Data, likely_mime_type: &'static str) -> Self {
        Self(Document { uri: None, mime_type: None, data, meta: None, likely_mime_type })
    }

    /// Sets the MIME type.
    #[must_use]
    pub fn mime_type(mut self, mime_type: impl Into<String>) -> Self {
        self.0.mime_type = Some(mime_type.into());
        self
    }

    /// Sets the URI, where it is not the one that was read.
    #[must_use]
    pub fn uri(mut self, uri: impl Into<String>) -> Self {
        self.0.uri = Some(uri.into());
        self
    }

    /// Sets `_meta`, such as an app's `{"ui": {"csp": …}}`.
    #[must_use]
    pub fn meta(mut self, meta: Value) -> Self {
        self.0.meta = Some(meta.into());
        self
    }
}

impl Document {
    /// Fills in what the handler left open.
    pub fn located(mut self, uri: &str, mime_type: Option<&str>) -> Self {
        self.uri.get_or_insert_with(|| uri.to_owned());
        self.mime_type.get_or_insert_with(|| mime_type.unwrap_or(self.likely_mime_type).to_owned());
        self
    }
}

/// One message of a prompt.
#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    pub(crate) role: &'static str,
    pub(crate) content: Content,
}

impl Message {
    /// A message from the user.
    pub fn user(content: impl Into<Content>) -> Self {
        Self { role: "user", content: content.into() }
    }

    /// A message from the model.
    pub fn assistant(content: impl Into<Content>) -> Self {
        Self { role: "assistant", content: content.into() }
    }
}

macro_rules! from_text {
    ($($text:ty),*) => {$(
        impl From<$text> for Content {
            fn from(text: $text) -> Self {
                Self::text(text)
            }
        }
    )*};
}

from_text!(String, &String, &str, std::borrow::Cow<'_, str>);
