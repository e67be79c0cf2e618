//! Traces and metrics for OpenTelemetry, over OTLP. The standard `OTEL_*` variables set them up.

use std::collections::HashMap;
use std::sync::OnceLock;
use std::time::Duration;

use opentelemetry::KeyValue;
use opentelemetry::metrics::{Histogram, MeterProvider as _};
use opentelemetry::propagation::TextMapPropagator as _;
use opentelemetry::trace::{TraceContextExt as _, TracerProvider as _};
use opentelemetry_otlp::{MetricExporter, Protocol, SpanExporter, WithExportConfig as _};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::metrics::SdkMeterProvider;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::SdkTracerProvider;
use tracing::level_filters::LevelFilter;
use tracing::{Level, Span};
use tracing_opentelemetry::OpenTelemetrySpanExt as _;
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::{Layer, Registry};

use super::Summary;
use crate::journal::{Called, Line, Outcome};
use crate::settings::variable;

const SCOPE: &str = "catalogen";
/// In seconds, as the conventions give them.
const BUCKETS: [f64; 14] =
    [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 30.0, 60.0, 120.0, 300.0];
const METHOD_NOT_FOUND: &str = "-32601";

static TRACES: OnceLock<Option<SdkTracerProvider>> = OnceLock::new();
static METRICS: OnceLock<Option<(SdkMeterProvider, Histogram<f64>)>> = OnceLock::new();

/// Starts each export that the environment asks for, and gives the layer that feeds the traces.
pub(super) fn start(server: &str) -> Option<impl Layer<Registry> + use<>> {
    METRICS.get_or_init(|| {
        let exporter = MetricExporter::builder().with_http().with_protocol(protocol("METRICS")?);
        let exporter = exporter.build().inspect_err(|error| warn("METRICS", error)).ok()?;
        let provider = SdkMeterProvider::builder()
            .with_resource(resource(server))
            .with_periodic_exporter(exporter)
            .build();
        let durations = provider
            .meter(SCOPE)
            .f64_histogram("mcp.server.operation.duration")
            .with_description("How long requests take")
            .with_unit("s")
            .with_boundaries(BUCKETS.into())
            .build();
        Some((provider, durations))
    });
    let traces = TRACES.get_or_init(|| {
        let exporter = SpanExporter::builder().with_http().with_protocol(protocol("TRACES")?);
        let exporter = exporter.build().inspect_err(|error| warn("TRACES", error)).ok()?;
        Some(
            SdkTracerProvider::builder()
                .with_resource(resource(server))
                .with_batch_exporter(exporter)
                .build(),
        )
    });
    let layer = tracing_opentelemetry::layer()
        .with_tracer(traces.as_ref()?.tracer(SCOPE))
        .with_location(false)
        .with_threads(false)
        .with_target(false)
        .with_tracked_inactivity(false);
    // Events stay in the log, since their text can quote anything.
    let spans = filter_fn(|metadata| metadata.is_span() && *metadata.level() <= Level::INFO);
    Some(layer.with_filter(spans.with_max_level_hint(LevelFilter::INFO)))
}

/// How `signal` is to be sent, if at all.
fn protocol(signal: &str) -> Option<Protocol> {
    let setting = |name: &str| {
        variable(&format!("OTEL_EXPORTER_OTLP_{signal}_{name}"))
            .or_else(|| variable(&format!("OTEL_EXPORTER_OTLP_{name}")))
    };
    let is_asked = match variable(&format!("OTEL_{signal}_EXPORTER")) {
        Some(exporters) => exporters.split(',').any(|exporter| exporter.trim() == "otlp"),
        None => setting("ENDPOINT").is_some(),
    };
    if !is_asked
        || variable("OTEL_SDK_DISABLED").is_some_and(|flag| flag.eq_ignore_ascii_case("true"))
    {
        return None;
    }
    match setting("PROTOCOL").as_deref() {
        None | Some("http/protobuf") => Some(Protocol::HttpBinary),
        Some("http/json") => Some(Protocol::HttpJson),
        Some(other) => {
            warn(
                signal,
                &format!("`{other}` is not supported; use `http/protobuf`, as a rule at port 4318"),
            );
            None
        }
    }
}

/// No error, since a stdio server inherits variables that are meant for its host. The log is not open yet.
fn warn(signal: &str, reason: &impl std::fmt::Display) {
    eprintln!("warning: no {} are exported: {reason}", signal.to_lowercase());
}

fn resource(server: &str) -> Resource {
    let is_named = variable("OTEL_SERVICE_NAME").is_some()
        || variable("OTEL_RESOURCE_ATTRIBUTES")
            .is_some_and(|pairs| pairs.contains("service.name="));
    let resource = Resource::builder();
    if is_named { resource } else { resource.with_service_name(server.to_owned()) }.build()
}

/// Whether metrics are exported, which need no span.
pub(super) fn is_on() -> bool {
    METRICS.get().is_some_and(Option::is_some)
}

pub(super) fn flush() {
    // The exporters log their own failures.
    if let Some(Some(traces)) = TRACES.get() {
        let _ = traces.force_flush();
    }
    if let Some(Some((metrics, _))) = METRICS.get() {
        let _ = metrics.force_flush();
    }
}

/// Makes `span` a child of the client's, if `find` gives a `traceparent`. Returns its trace's id.
pub(crate) fn continue_trace(span: &Span, find: impl Fn(&str) -> Option<String>) -> Option<String> {
    let given = ["traceparent", "tracestate"].map(|name| Some((name.to_owned(), find(name)?)));
    let carrier: HashMap<_, _> = given.into_iter().flatten().collect();
    let parent = TraceContextPropagator::new().extract_with_context(&Default::default(), &carrier);
    if parent.span().span_context().is_valid() {
        span.set_parent(parent).ok()?;
    }
    let own = span.context().span().span_context().clone();
    own.is_valid().then(|| own.trace_id().to_string())
}

/// Left alone, a span lasts as long as anything refers to it, such as a connection that was opened within it.
pub(super) fn end(span: &Span) {
    span.context().span().end();
}

/// The headers that make a service's span a child of `span`.
#[cfg(feature = "backends")]
pub(crate) fn trace_headers(span: &Span) -> Vec<(String, String)> {
    let mut headers = HashMap::new();
    TraceContextPropagator::new().inject_context(&span.context(), &mut headers);
    headers.into_iter().filter(|(_, value)| !value.is_empty()).collect()
}

pub(super) fn measure(
    summary: &Summary,
    line: &Line,
    outcome: Outcome,
    error_type: Option<&str>,
    duration: Duration,
) {
    let Some(Some((_, durations))) = METRICS.get() else { return };
    // A client could otherwise make any number of series.
    let method = if error_type == Some(METHOD_NOT_FOUND) { "_OTHER" } else { &summary.method };
    let mut attributes = vec![
        KeyValue::new("mcp.method.name", method.to_owned()),
        KeyValue::new("mcp.protocol.version", summary.revision),
        KeyValue::new("network.transport", summary.transport),
        KeyValue::new("catalogen.outcome", outcome.name()),
    ];
    match line.called.as_ref().filter(|_| summary.is_known) {
        Some(Called::Tool(name)) => attributes.extend([
            KeyValue::new("gen_ai.operation.name", "execute_tool"),
            KeyValue::new("gen_ai.tool.name", name.clone()),
        ]),
        Some(Called::Prompt(name)) => {
            attributes.push(KeyValue::new("gen_ai.prompt.name", name.clone()))
        }
        Some(Called::Resource(_)) | None => {}
    }
    attributes.extend(error_type.map(|kind| KeyValue::new("error.type", kind.to_owned())));
    attributes.extend(line.source.clone().map(|source| KeyValue::new("catalogen.source", source)));
    durations.record(duration.as_secs_f64(), &attributes);
}
