use serde_json::{Value, json};

use super::Revision;
use crate::ToolError;
use crate::error::Cause;
use crate::schema::raw::excerpt;

/// A JSON-RPC error.
#[derive(Clone, Debug)]
pub(crate) struct RpcError {
    pub kind: RpcErrorKind,
    pub message: String,
    pub data: Option<Box<Value>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(feature = "http"), expect(dead_code, reason = "some arise only over HTTP"))]
pub(crate) enum RpcErrorKind {
    BadJson,
    BadEnvelope,
    UnknownMethod,
    BadMeta,
    BadParams,
    Internal,
    HeaderMismatch,
    MissingCapability,
    UnknownRevision,
    LegacyNotFound,
    MissingToken,
    MissingScope,
    Busy,
}

impl RpcErrorKind {
    pub fn because(self, message: impl Into<String>) -> RpcError {
        RpcError { kind: self, message: message.into(), data: None }
    }

    pub fn code(self) -> i32 {
        match self {
            Self::BadJson => -32700,
            Self::BadEnvelope => -32600,
            Self::UnknownMethod => -32601,
            Self::BadMeta | Self::BadParams => -32602,
            Self::Internal => -32603,
            Self::HeaderMismatch => -32020,
            Self::MissingCapability => -32021,
            Self::UnknownRevision => -32022,
            Self::LegacyNotFound => -32002,
            // Our own codes, outside the reserved range and named after their HTTP statuses.
            Self::MissingToken => 401,
            Self::MissingScope => 403,
            Self::Busy => 429,
        }
    }
}

impl RpcError {
    pub fn with(mut self, data: Value) -> Self {
        self.data = Some(data.into());
        self
    }

    pub fn bad_params(message: impl Into<String>) -> Self {
        RpcErrorKind::BadParams.because(message)
    }

    pub fn missing(parameter: &str) -> Self {
        Self::bad_params(format!("`params.{parameter}` is required"))
    }

    pub fn unknown_method(method: &str) -> Self {
        RpcErrorKind::UnknownMethod
            .because(format!("This server has no method `{}`", excerpt(method)))
    }

    pub fn unknown_revision(requested: &str) -> Self {
        let message =
            "Unsupported protocol version; those before 2026-07-28 start with `initialize`";
        let data = json!({ "supported": Revision::ALL.map(Revision::name), "requested": excerpt(requested) });
        RpcErrorKind::UnknownRevision.because(message).with(data)
    }

    pub fn missing_capability(message: impl Into<String>, required: &Value) -> Self {
        RpcErrorKind::MissingCapability
            .because(message)
            .with(json!({ "requiredCapabilities": required }))
    }

    pub fn too_large(limit: usize) -> Self {
        RpcErrorKind::BadEnvelope.because(format!("The message is over the limit of {limit} bytes"))
    }

    pub fn to_json(&self) -> Value {
        let mut error = json!({ "code": self.kind.code(), "message": self.message });
        if let Some(data) = &self.data {
            error["data"] = Value::clone(data);
        }
        error
    }
}

/// A failure of the server's own machinery: the log gets the reason, and the client does not.
impl From<ToolError> for RpcError {
    fn from(error: ToolError) -> Self {
        if error.cause == Cause::Busy {
            return RpcErrorKind::Busy.because(error.message);
        }
        tracing::error!("{error}");
        RpcErrorKind::Internal.because("Internal error; the server's log has the details")
    }
}
