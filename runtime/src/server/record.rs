//! Begins and ends what is recorded of a request.

use std::sync::Arc;

use super::{Exchange, Server};
use crate::journal::{Called, Journal, Line, Outcome, Write};
use crate::observe::{self, Entry, Summary};
use crate::schema::raw::excerpt;
use crate::wire::{Answer, RpcError};
use crate::{Options, StartError, ToolError, settings};

impl Server {
    /// Starts the log, and the journal that `options` or the environment name, unless one is open.
    pub(crate) fn start_recording(&self, options: &Options) -> Result<(), StartError> {
        observe::start(&self.0.surface().name)?;
        let from_env = || settings::variable("CATALOGEN_JOURNAL").map(Into::into);
        if let Some(path) = options.journal.clone().or_else(from_env)
            && self.0.journal.get().is_none()
        {
            let _ = self.0.journal.set(Journal::open(&path)?.into());
        }
        Ok(())
    }
}

/// What OpenTelemetry calls the `error.type` of a response.
pub(super) fn error_type(response: &Result<Answer, RpcError>) -> Option<String> {
    match response {
        Ok(answer) => answer.is_tool_error.then(|| "tool_error".to_owned()),
        Err(rpc_error) => Some(rpc_error.kind.code().to_string()),
    }
}

fn trace_id(traceparent: &str) -> Option<String> {
    let id = traceparent.split('-').nth(1)?;
    (id.len() == 32 && id.bytes().all(|digit| digit.is_ascii_hexdigit())).then(|| id.to_owned())
}

impl Exchange<'_> {
    /// `None` for a request that is no call.
    fn called(&self) -> Option<Called> {
        let params = &self.request.params;
        let name = || excerpt(params.name.as_deref().unwrap_or_default()).to_string();
        let resource = || self.surface.locate(params.uri.as_ref()?)?.0.listing["name"].as_str();
        match &*self.request.method {
            "tools/call" => Some(Called::Tool(name())),
            "prompts/get" => Some(Called::Prompt(name())),
            "resources/read" => {
                Some(Called::Resource(resource().unwrap_or("(unknown)").to_owned()))
            }
            _ => None,
        }
    }

    /// `None` if nothing would come of it.
    pub(super) fn begin_entry(&self) -> Option<Arc<Entry>> {
        let journal = self.core.journal.get();
        if journal.is_none() && !observe::is_wanted() {
            return None;
        }
        let params = &self.request.params;
        let name = params.name.as_deref().unwrap_or_default();
        let mut line = Line::new(self.called(), self.peer.caller.subject());
        let (tool, prompt) = match line.called {
            Some(Called::Tool(_)) => (self.surface.tools.get(name), None),
            Some(Called::Prompt(_)) => (None, self.surface.prompts.get(name)),
            Some(Called::Resource(_)) | None => (None, None),
        };
        let may_write =
            tool.is_some_and(|tool| tool.listing["annotations"]["readOnlyHint"] != true);
        line.write = journal.filter(|_| may_write).map(|journal| Write {
            arguments: journal.redactor.arguments(params.arguments()),
            confirmed: false,
            approved_by_host: false,
        });
        let summary = Summary {
            method: excerpt(&self.request.method).into_owned(),
            is_known: tool.is_some() || prompt.is_some(),
            revision: self.client.revision.name(),
            transport: if self.peer.head.is_some() { "tcp" } else { "pipe" },
            trace_id: self.trace_field("traceparent").as_deref().and_then(trace_id),
        };
        let span = summary.open_span(&line, &excerpt(self.request.id.trim_matches('"')));
        #[cfg(feature = "opentelemetry")]
        let summary = Summary {
            trace_id: observe::telemetry::continue_trace(&span, |name| self.trace_field(name))
                .or(summary.trace_id),
            ..summary
        };
        Some(Entry::begin(line, summary, span, journal.cloned()).into())
    }

    /// From `_meta`, or from the headers if that has no `traceparent`.
    fn trace_field(&self, name: &str) -> Option<String> {
        let meta = &self.request.params.meta;
        #[cfg(feature = "http")]
        if let Some(head) = self.peer.head.as_ref().filter(|_| meta.text("traceparent").is_none()) {
            return head.headers.get(name)?.to_str().ok().map(String::from);
        }
        meta.text(name).map(String::from)
    }

    pub(super) fn note_error(&self, error: &ToolError) {
        if let Some(entry) = &self.entry {
            entry.note_error(error);
        }
    }

    /// `response` is `None` if the request was cancelled.
    pub(super) fn finish_entry(&self, response: Option<&Result<Answer, RpcError>>) {
        let Some(entry) = &self.entry else { return };
        let outcome = match response {
            None => Outcome::Cancelled,
            Some(Err(_)) => Outcome::Refused,
            Some(Ok(answer)) => match answer.result_type {
                // Its runner reports it, at the task's end.
                "task" => return,
                "input_required" => Outcome::Asked,
                _ => Outcome::Ok,
            },
        };
        entry.finish(outcome, response.and_then(error_type).as_deref());
    }
}
