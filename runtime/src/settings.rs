//! Settings from the environment, which every kind of server reads alike.

use std::time::Duration;

pub(crate) use catalogen_rules::{variable, variable_or_file};

use crate::StartError;

/// What a server refuses to go beyond. The variable named on a field overrides it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes in one message: 8 MiB, `CATALOGEN_MAX_MESSAGE_BYTES`.
    pub message_bytes: usize,
    /// Arrays and objects inside one another: 64, `CATALOGEN_MAX_NESTING`.
    pub nesting: usize,
    /// Handlers that run at once, while further calls wait: 256, `CATALOGEN_MAX_CALLS`.
    pub calls: usize,
    /// Running tasks, and open subscriptions: 1,000 of each, `CATALOGEN_MAX_STREAMS`.
    pub streams: usize,
    /// Requests a second from one authenticated or public caller: 100, `CATALOGEN_MAX_RATE`.
    pub rate: usize,
    /// Time for a call, apart from waiting for the user: 60 seconds, `CATALOGEN_CALL_TIME`.
    pub call_time: Duration,
    /// Time for the user to answer a question: 10 minutes, `CATALOGEN_ANSWER_TIME`.
    pub answer_time: Duration,
    /// Time from a task's start until it is stopped and forgotten: 1 hour, `CATALOGEN_TASK_TIME`.
    pub task_time: Duration,
    /// Life of an old-era HTTP session: 24 hours, `CATALOGEN_SESSION_TIME`.
    pub session_time: Duration,
    /// Items in one page of a list: 1,000, `CATALOGEN_PAGE_SIZE`.
    pub page_size: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            message_bytes: 8 << 20,
            nesting: 64,
            calls: 256,
            streams: 1000,
            rate: 100,
            call_time: Duration::from_secs(60),
            answer_time: Duration::from_mins(10),
            task_time: Duration::from_hours(1),
            session_time: Duration::from_hours(24),
            page_size: 1000,
        }
    }
}

impl Limits {
    pub(crate) fn overridden_by_env(mut self) -> Result<Self, StartError> {
        for (name, count) in [
            ("CATALOGEN_MAX_MESSAGE_BYTES", &mut self.message_bytes),
            ("CATALOGEN_MAX_NESTING", &mut self.nesting),
            ("CATALOGEN_MAX_CALLS", &mut self.calls),
            ("CATALOGEN_MAX_STREAMS", &mut self.streams),
            ("CATALOGEN_MAX_RATE", &mut self.rate),
            ("CATALOGEN_PAGE_SIZE", &mut self.page_size),
        ] {
            if let Some(text) = variable(name) {
                let positive = text.parse::<u32>().ok().filter(|count| *count > 0);
                *count = positive.ok_or_else(|| format!("{name} must be a whole number above 0"))?
                    as usize;
            }
        }
        for (name, time) in [
            ("CATALOGEN_CALL_TIME", &mut self.call_time),
            ("CATALOGEN_ANSWER_TIME", &mut self.answer_time),
            ("CATALOGEN_TASK_TIME", &mut self.task_time),
            ("CATALOGEN_SESSION_TIME", &mut self.session_time),
        ] {
            if let Some(text) = variable(name) {
                *time =
                    catalogen_rules::duration(&text).map_err(|error| format!("{name}: {error}"))?;
            }
        }
        Ok(self)
    }
}

/// A variable's words, which spaces or commas part.
#[cfg(feature = "http")]
pub(crate) fn words(name: &str) -> Vec<String> {
    variable(name)
        .unwrap_or_default()
        .replace(',', " ")
        .split_whitespace()
        .map(String::from)
        .collect()
}

/// Reads `CATALOGEN_CONFIRM`.
pub(crate) fn trusts_approval() -> Result<bool, StartError> {
    match variable("CATALOGEN_CONFIRM").as_deref() {
        None => Ok(false),
        Some("host") => Ok(true),
        Some(other) => {
            Err(format!("CATALOGEN_CONFIRM cannot be `{other}`; set it to `host`, or unset it")
                .into())
        }
    }
}
