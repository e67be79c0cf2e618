//! A request's span and its line in the log. Spans follow OpenTelemetry's conventions for MCP.

use tracing::Span;
use tracing::field::Empty;

use crate::journal::{Called, Line, Outcome};

/// What is known of a request from its start.
pub(crate) struct Summary {
    pub method: String,
    /// Whether the server has what was called. Any other name is the client's own text.
    pub is_known: bool,
    pub revision: &'static str,
    pub transport: &'static str,
    pub trace_id: Option<String>,
}

impl Summary {
    /// `id` is the request's.
    pub fn open_span(&self, line: &Line, id: &str) -> Span {
        let (tool, prompt) = match &line.called {
            Some(Called::Tool(name)) => (Some(name.as_str()), None),
            Some(Called::Prompt(name)) => (None, Some(name.as_str())),
            Some(Called::Resource(_)) | None => (None, None),
        };
        let target = tool.or(prompt).filter(|_| self.is_known);
        tracing::info_span!(
            target: catalogen_rules::SPAN_TARGET,
            "request",
            "otel.name" = target.map_or(self.method.clone(), |name| format!("{} {name}", self.method)),
            "otel.kind" = "server",
            "otel.status_code" = Empty,
            "mcp.method.name" = self.method,
            "mcp.protocol.version" = self.revision,
            "jsonrpc.request.id" = id,
            "network.transport" = self.transport,
            "gen_ai.operation.name" = tool.map(|_| "execute_tool"),
            "gen_ai.tool.name" = tool,
            "gen_ai.prompt.name" = prompt,
            "error.type" = Empty,
            "rpc.response.status_code" = Empty,
            "catalogen.outcome" = Empty,
            "catalogen.source" = Empty,
        )
    }

    pub(super) fn close_span(span: &Span, line: &Line, outcome: Outcome, error_type: Option<&str>) {
        span.record("catalogen.outcome", outcome.name());
        span.record("catalogen.source", line.source.as_deref());
        span.record("error.type", error_type);
        span.record("otel.status_code", error_type.map(|_| "error"));
        span.record(
            "rpc.response.status_code",
            error_type.filter(|code| code.parse::<i32>().is_ok()),
        );
    }

    pub(super) fn log(&self, line: &Line, outcome: Outcome) {
        let Some(called) = &line.called else { return };
        tracing::info!(
            caller = line.caller.as_deref(),
            name = called.name(),
            outcome = outcome.name(),
            source = line.source.as_deref(),
            duration_ms = line.duration_ms,
            trace_id = self.trace_id.as_deref(),
            "{}",
            self.method,
        );
    }
}
