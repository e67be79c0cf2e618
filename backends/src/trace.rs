//! The span of one query or request, by OpenTelemetry's conventions, and whom to blame for a failure.

use tracing::Span;

use crate::{Caller, Error};

/// `system` is OpenTelemetry's name for the database. The text has placeholders, and no arguments.
#[cfg(feature = "sql")]
pub(crate) fn query(system: &str, source: &str, query: &crate::sql::Query) -> Span {
    let texts = || Vec::from_iter(query.statements().iter().map(|statement| &*statement.text));
    tracing::info_span!(
        target: catalogen_rules::SPAN_TARGET,
        "query",
        "otel.name" = source,
        "otel.kind" = "client",
        "otel.status_code" = tracing::field::Empty,
        "db.system.name" = system,
        "db.query.text" = texts().join("; "),
        "error.type" = tracing::field::Empty,
        "catalogen.source" = source,
    )
}

/// `template` is the path with its placeholders. The URL itself can hold secrets and arguments.
#[cfg(feature = "rest")]
pub(crate) fn request(
    source: &str,
    request: &reqwest::Request,
    template: &str,
    resends: usize,
) -> Span {
    tracing::info_span!(
        target: catalogen_rules::SPAN_TARGET,
        "http",
        "otel.name" = format!("{} {template}", request.method()).trim_end(),
        "otel.kind" = "client",
        "otel.status_code" = tracing::field::Empty,
        "http.request.method" = request.method().as_str(),
        "http.request.resend_count" = (resends > 0).then_some(resends as i64),
        "http.response.status_code" = tracing::field::Empty,
        "server.address" = request.url().host_str(),
        "server.port" = request.url().port_or_known_default().map(i64::from),
        "url.template" = template,
        "error.type" = tracing::field::Empty,
        "catalogen.source" = source,
    )
}

#[cfg(feature = "rest")]
pub(crate) fn note_response(span: &Span, sent: &reqwest::Result<reqwest::Response>) {
    match sent.as_ref().map(reqwest::Response::status) {
        Ok(status) => {
            span.record("http.response.status_code", i64::from(status.as_u16()));
            if status.as_u16() >= 400 {
                fail(span, status.as_str());
            }
        }
        Err(error) if error.is_timeout() => fail(span, "timeout"),
        Err(_) => fail(span, "_OTHER"),
    }
}

fn fail(span: &Span, kind: &str) {
    span.record("error.type", kind);
    span.record("otel.status_code", "error");
}

/// Blames `source` for an error, unless that only says that nothing was found.
pub(crate) fn conclude<T>(
    result: Result<T, Error>,
    span: &Span,
    source: &str,
    caller: &dyn Caller,
) -> Result<T, Error> {
    if matches!(result, Err(Error::Explained(_) | Error::Internal(_))) {
        fail(span, "_OTHER");
        caller.note_failure_of(source);
    }
    result
}
