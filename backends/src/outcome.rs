//! What became of a write, and how the model is told.

use crate::Error;

/// What became of a write that gave no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// It took effect, and only its answer is lost.
    #[cfg_attr(not(feature = "rest"), expect(dead_code, reason = "SQL reads rows, then commits"))]
    Done,
    NotDone,
    Unknown,
}

/// A failed call. There is no conversion from [`Error`], so each path must name its outcome.
#[derive(Debug)]
pub(crate) struct Failure {
    pub outcome: Outcome,
    pub cause: Error,
}

impl Outcome {
    pub fn because(self, cause: Error) -> Failure {
        Failure { outcome: self, cause }
    }
}

impl Failure {
    /// The error for the model. After a write, it says whether the write may be repeated.
    pub fn report(self, is_write: bool) -> Error {
        let verdict = match self.outcome {
            _ if !is_write => return self.cause,
            Outcome::NotDone => return self.cause,
            Outcome::Done => {
                "The request succeeded, so do not repeat it, but its answer cannot be shown."
            }
            Outcome::Unknown => "The change may have been made, so check before you repeat it.",
        };
        match self.cause {
            Error::Explained(cause) | Error::NotFound(cause) => {
                Error::Explained(format!("{verdict} {cause}"))
            }
            Error::Internal(details) => {
                tracing::error!("{details}");
                Error::Explained(verdict.to_owned())
            }
        }
    }
}
