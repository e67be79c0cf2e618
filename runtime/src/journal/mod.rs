//! The journal: one line of JSON for each call. The book's chapter on it gives the format.

mod file;
mod line;
mod redact;

use std::path::Path;

use crate::StartError;
use file::Appender;
pub(crate) use line::{Called, Line, Outcome, Search, Write};
use redact::Redactor;

pub(crate) struct Journal {
    file: Appender,
    pub redactor: Redactor,
}

impl Journal {
    pub fn open(path: &Path) -> Result<Self, StartError> {
        let file = Appender::open(path).map_err(|error| {
            format!(
                "cannot open the journal `{}`: {error}; name a new file in a folder that you may write to",
                path.display()
            )
        })?;
        Ok(Self { file, redactor: Redactor::from_env() })
    }

    pub fn append(&self, line: &Line) {
        self.file.append(serde_json::to_string(line).expect("a line is plain data"));
    }
}
