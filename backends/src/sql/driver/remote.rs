//! What the drivers of database servers share.

use std::pin::Pin;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::explain::timed_out;
use super::{Abort, Call};
use crate::Error;
use crate::outcome::{Failure, Outcome};

/// Past this many unwanted rows, a new connection is cheaper than reading on.
pub const MAX_DISCARDED_ROWS: usize = 5000;
/// Between one side's timeout and the other's.
pub const GRACE: Duration = Duration::from_secs(2);

impl<E> Abort<E> {
    /// What became of a write whose step was cut short. Only the database's own refusal shows
    /// that a commit did not happen.
    pub fn if_interrupted(&self) -> Outcome {
        if matches!(self, Self::Commit(_)) { Outcome::Unknown } else { Outcome::NotDone }
    }
}

impl Call<'_> {
    /// From now on, a timeout leaves the outcome unknown.
    pub fn note_commit(&self) {
        self.is_committing.store(true, Relaxed);
    }

    /// Gives `attempts` the time `allowed`. `timeout` is the limit that the model is told of.
    pub async fn within(
        &self,
        allowed: Duration,
        timeout: Duration,
        attempts: Pin<&mut impl Future<Output = Result<String, Failure>>>,
    ) -> Result<String, Error> {
        let failure = match tokio::time::timeout(allowed, attempts).await {
            Ok(Ok(data)) => return Ok(data),
            Ok(Err(failure)) => failure,
            Err(_) if self.is_committing.load(Relaxed) => Outcome::Unknown
                .because(Error::Explained("The database did not answer in time.".to_owned())),
            Err(_) => Outcome::NotDone.because(timed_out(timeout)),
        };
        Err(failure.report(self.query.writes()))
    }
}

pub fn unreachable(error: &(dyn std::error::Error + 'static)) -> Error {
    tracing::warn!("{}", Error::in_full(error));
    Error::Explained("The database cannot be reached. Try again later.".to_owned())
}

pub fn lost(error: &(dyn std::error::Error + 'static)) -> Error {
    tracing::warn!("{}", Error::in_full(error));
    Error::Explained("The connection to the database was lost.".to_owned())
}

pub const READ_ONLY: &str = "this tool, or this server's account, may only read";
