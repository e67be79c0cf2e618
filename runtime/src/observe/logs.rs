//! The subscriber of a program that installs none of its own.

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::layer;
use tracing_subscriber::prelude::*;

use crate::StartError;
use crate::settings::variable;

const FORMAT: &str = "CATALOGEN_LOG_FORMAT";

/// `message` as a line of the log, if that is in JSON.
pub fn as_json_line(message: &str) -> Option<String> {
    (variable(FORMAT)? == "json").then(|| {
        let timestamp = humantime::format_rfc3339_micros(std::time::SystemTime::now()).to_string();
        serde_json::json!({ "timestamp": timestamp, "level": "INFO", "message": message })
            .to_string()
    })
}

/// Tells whoever started the server, at any level of the log.
#[cfg(feature = "http")]
pub(crate) fn announce(message: &str) {
    eprintln!("{}", as_json_line(message).as_deref().unwrap_or(message));
}

/// Logs to stderr and starts exporting, as the environment asks. `server` is the server's name.
pub(crate) fn start(server: &str) -> Result<(), StartError> {
    let wanted = variable("CATALOGEN_LOG").unwrap_or_else(|| "warn".to_owned());
    let filter: Targets = wanted.parse().map_err(|error| format!("CATALOGEN_LOG: {error}"))?;
    // A misspelt level reads as a module's name, and must not silence all others.
    let level = filter.default_level().unwrap_or(LevelFilter::WARN);
    let filter = filter.with_default(level);
    // A span's many fields would stand before each line within it.
    let filter = filter.with_target(catalogen_rules::SPAN_TARGET, LevelFilter::OFF);
    let lines = layer().with_writer(std::io::stderr).with_target(false);
    let lines = match variable(FORMAT).as_deref() {
        None | Some("text") => lines.boxed(),
        Some("json") => {
            std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
            lines.json().flatten_event(true).with_span_list(false).boxed()
        }
        Some(other) => {
            return Err(format!("{FORMAT} cannot be `{other}`; set it to `text` or `json`").into());
        }
    };
    cfg_select! {
        feature = "opentelemetry" => {
            let mut layers = vec![lines.with_filter(filter).boxed()];
            layers.extend(super::telemetry::start(server).map(|spans| spans.boxed()));
        }
        _ => {
            let _ = server;
            let layers = lines.and_then(filter);
        }
    }
    let _ = tracing::subscriber::set_global_default(tracing_subscriber::registry().with(layers));
    Ok(())
}
