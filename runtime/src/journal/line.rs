//! What is known of one call.

use std::time::SystemTime;

use serde::{Serialize, Serializer};
use serde_json::Value;

const VERSION: u32 = 1;

#[derive(Serialize)]
pub(crate) struct Line {
    version: u32,
    time: String,
    pub caller: Option<String>,
    /// `None` for a request that is no call, which the journal does not keep.
    #[serde(flatten)]
    pub called: Option<Called>,
    pub duration_ms: f64,
    pub outcome: Option<Outcome>,
    /// The source that failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    #[serde(flatten)]
    pub search: Option<Search>,
    #[serde(flatten)]
    pub write: Option<Write>,
}

/// What was called.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Called {
    Tool(String),
    /// By its name, since its URI holds arguments.
    Resource(String),
    Prompt(String),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Outcome {
    Ok,
    /// It put a question to the user, and goes on in a later call.
    Asked,
    Cancelled,
    Declined,
    Invalid,
    NotFound,
    Error,
    Upstream,
    Timeout,
    Internal,
    Panic,
    Refused,
}

#[derive(Serialize)]
pub(crate) struct Search {
    pub question: String,
    pub hits: Vec<String>,
    pub weak: bool,
}

#[derive(Serialize)]
pub(crate) struct Write {
    pub arguments: Value,
    pub confirmed: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub approved_by_host: bool,
}

impl Line {
    /// For a call that starts now.
    pub fn new(called: Option<Called>, caller: Option<&str>) -> Self {
        Self {
            version: VERSION,
            time: humantime::format_rfc3339_millis(SystemTime::now()).to_string(),
            caller: caller.map(String::from),
            called,
            duration_ms: 0.0,
            outcome: None,
            source: None,
            search: None,
            write: None,
        }
    }
}

impl Called {
    pub fn name(&self) -> &str {
        let (Self::Tool(name) | Self::Resource(name) | Self::Prompt(name)) = self;
        name
    }
}

impl Outcome {
    /// The same in the journal, the log, spans and metrics.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Asked => "asked",
            Self::Cancelled => "cancelled",
            Self::Declined => "declined",
            Self::Invalid => "invalid",
            Self::NotFound => "not_found",
            Self::Error => "error",
            Self::Upstream => "upstream",
            Self::Timeout => "timeout",
            Self::Internal => "internal",
            Self::Panic => "panic",
            Self::Refused => "refused",
        }
    }
}

impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
