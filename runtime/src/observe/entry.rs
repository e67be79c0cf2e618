//! Gathers what happens during a request, and reports that once.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tracing::Span;

use super::Summary;
use crate::ToolError;
use crate::error::Cause;
use crate::journal::{Journal, Line, Outcome, Search};
use crate::lock::Mutex;

/// How a confirmation ended.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Confirmation {
    ByUser,
    ByHost,
    Declined,
}

/// A request that is under way. It is reported when it is finished, or else dropped.
pub(crate) struct Entry {
    journal: Option<Arc<Journal>>,
    summary: Summary,
    span: Span,
    /// The span that its handler runs in: its own, or where that is filtered out, the one around it.
    pub scope: Span,
    began: Instant,
    progress: Mutex<Option<Progress>>,
}

struct Progress {
    line: Line,
    /// For the user's answers.
    waited: Duration,
    /// It is to blame only if the call fails too.
    failed_source: Option<String>,
}

impl Entry {
    pub fn begin(line: Line, summary: Summary, span: Span, journal: Option<Arc<Journal>>) -> Self {
        Self {
            journal: journal.filter(|_| line.called.is_some()),
            summary,
            scope: span.clone().or_current(),
            span,
            began: Instant::now(),
            progress: Mutex::new(Some(Progress {
                line,
                waited: Duration::ZERO,
                failed_source: None,
            })),
        }
    }

    fn edit(&self, change: impl FnOnce(&mut Progress)) {
        self.progress.lock().as_mut().map(change);
    }

    pub fn note_search(&self, question: &str, hits: Vec<String>, weak: bool) {
        let Some(journal) = &self.journal else { return };
        let question = journal.redactor.text(question);
        self.edit(|progress| progress.line.search = Some(Search { question, hits, weak }));
    }

    pub fn note_wait_for_user(&self, time: Duration) {
        self.edit(|progress| progress.waited += time);
    }

    pub fn note_confirmation(&self, confirmation: Confirmation) {
        self.edit(|Progress { line, .. }| {
            if confirmation == Confirmation::Declined {
                line.outcome = Some(Outcome::Declined);
            } else if let Some(write) = &mut line.write {
                write.confirmed = true;
                write.approved_by_host = confirmation == Confirmation::ByHost;
            }
        });
    }

    pub fn note_failure_of(&self, source: &str) {
        self.edit(|progress| progress.failed_source = Some(source.to_owned()));
    }

    /// Only its kind is kept, since a message can quote anything.
    pub fn note_error(&self, error: &ToolError) {
        self.edit(|Progress { line, failed_source, .. }| {
            if line.outcome.is_some() {
                return;
            }
            let outcome = match error.cause {
                Cause::Explained | Cause::Revealed | Cause::Foreign | Cause::Internal
                    if failed_source.is_some() =>
                {
                    line.source = failed_source.take();
                    Outcome::Upstream
                }
                Cause::Explained | Cause::Revealed => Outcome::Error,
                Cause::Foreign | Cause::Internal => Outcome::Internal,
                Cause::Panic => Outcome::Panic,
                Cause::TimedOut => Outcome::Timeout,
                Cause::NotFound => Outcome::NotFound,
                Cause::BadArguments | Cause::BadAnswer => Outcome::Invalid,
                Cause::Unable(_) | Cause::Busy => Outcome::Refused,
            };
            line.outcome = Some(outcome);
        });
    }

    /// Reports it, with `outcome` unless a more exact one was noted. `error_type` is the code of a
    /// protocol error, or `tool_error`.
    pub fn finish(&self, outcome: Outcome, error_type: Option<&str>) {
        let Some(Progress { mut line, waited, .. }) = self.progress.lock().take() else { return };
        let outcome = *line.outcome.get_or_insert(outcome);
        let duration = self.began.elapsed().saturating_sub(waited);
        line.duration_ms = duration.as_micros() as f64 / 1000.0;
        if let Some(journal) = &self.journal {
            journal.append(&line);
        }
        self.summary.log(&line, outcome);
        Summary::close_span(&self.span, &line, outcome, error_type);
        #[cfg(feature = "opentelemetry")]
        {
            super::telemetry::end(&self.span);
            super::telemetry::measure(&self.summary, &line, outcome, error_type, duration);
        }
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        self.finish(Outcome::Cancelled, None);
    }
}
