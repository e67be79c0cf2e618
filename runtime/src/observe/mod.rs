//! What an operator sees of requests: the log, the journal, spans and metrics.

mod entry;
mod logs;
mod summary;
#[cfg(feature = "opentelemetry")]
pub(crate) mod telemetry;

pub(crate) use entry::{Confirmation, Entry};
#[cfg(feature = "http")]
pub(crate) use logs::announce;
pub use logs::as_json_line;
pub(crate) use logs::start;
pub(crate) use summary::Summary;
use tracing::level_filters::LevelFilter;

/// Whether anything but a journal would record a request.
pub(crate) fn is_wanted() -> bool {
    #[cfg(feature = "opentelemetry")]
    if telemetry::is_on() {
        return true;
    }
    LevelFilter::current() >= LevelFilter::INFO
}

/// Sends what has not been exported yet.
pub(crate) fn flush() {
    #[cfg(feature = "opentelemetry")]
    telemetry::flush();
}
