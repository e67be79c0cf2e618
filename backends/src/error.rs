use std::fmt;

/// Why a backend gave no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// A message that the model may read.
    Explained(String),
    /// As `Explained`, for something that does not exist.
    NotFound(String),
    /// Details for the log only.
    Internal(String),
}

impl Error {
    /// `error` with all its causes, for the log only.
    pub fn internal(error: impl Into<Box<dyn std::error::Error>>) -> Self {
        Self::Internal(Self::in_full(&*error.into()))
    }

    pub(crate) fn nothing_matches() -> Self {
        Self::NotFound("Nothing matches these arguments.".to_owned())
    }

    pub(crate) fn in_full(error: &(dyn std::error::Error + 'static)) -> String {
        let chain = std::iter::successors(Some(error), |error| error.source());
        chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Explained(message) | Self::NotFound(message) | Self::Internal(message)) = self;
        f.write_str(message)
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::internal(error)
    }
}

impl From<catalogen_rules::Invalid> for Error {
    fn from(invalid: catalogen_rules::Invalid) -> Self {
        Self::Explained(invalid.to_string())
    }
}
