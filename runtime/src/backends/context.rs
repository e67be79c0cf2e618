//! A call's context, as the caller that a driver asks for.

use catalogen_backends::caller::Propagator;
use catalogen_backends::{Caller, Error};

use crate::{Context, ToolError};

impl Caller for Context {
    fn claim(&self, name: &str) -> Result<String, Error> {
        let refusal = |error: ToolError| Error::Explained(error.message);
        match self.caller().required_claim(name).map_err(refusal)? {
            // A header loses such spaces, which would make `admin ` pass for `admin`.
            serde_json::Value::String(text) if text.trim() != text => {
                Err(refusal(crate::caller::lacking(name)))
            }
            serde_json::Value::String(text) => Ok(text.clone()),
            other => Ok(other.to_string()),
        }
    }

    fn token(&self) -> Result<&str, Error> {
        self.caller().token().map_err(|error| Error::Explained(error.message))
    }

    fn seal(&self, binding: &str, position: &[u8]) -> String {
        self.0.services.sealer.seal_briefly(&self.cursor_binding(binding), position)
    }

    fn unseal(&self, binding: &str, cursor: &str) -> Option<Vec<u8>> {
        self.0.services.sealer.open_brief(&self.cursor_binding(binding), cursor)
    }

    fn cancellation(&self) -> Box<dyn Fn() -> bool + Send> {
        Box::new(Self::cancellation(self))
    }

    fn note_failure_of(&self, source: &str) {
        Self::note_failure_of(self, source);
    }

    fn propagator(&self) -> Option<Propagator> {
        cfg_select! {
            feature = "opentelemetry" => Some(crate::observe::telemetry::trace_headers),
            _ => None,
        }
    }
}

impl Context {
    fn cursor_binding(&self, binding: &str) -> String {
        serde_json::json!(["cursor", self.caller().identity, binding]).to_string()
    }
}
