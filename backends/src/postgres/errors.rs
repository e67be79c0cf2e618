//! What PostgreSQL's errors mean for a call.

use std::time::Duration;

use tokio_postgres::error::SqlState;

use crate::outcome::{Failure, Outcome};
use crate::sql::driver::explain::{BUSY, bad_value, refused, timed_out};
use crate::sql::driver::remote::{READ_ONLY, lost};
use crate::{Argument, Error};

pub(super) type Abort = crate::sql::driver::Abort<tokio_postgres::Error>;

pub(super) fn is_lost(error: &tokio_postgres::Error) -> bool {
    error.code().is_none_or(|code| code.code().starts_with("57P") || code.code().starts_with("08"))
}

/// Whether a new connection may succeed where an old one gave `error`.
pub(super) fn is_stale(error: &tokio_postgres::Error) -> bool {
    let Some(reported) = error.as_db_error().filter(|_| !is_lost(error)) else { return true };
    match *reported.code() {
        // A table gained or lost a column.
        SqlState::FEATURE_NOT_SUPPORTED => reported.routine() == Some("RevalidateCachedQuery"),
        // A column's type changed under a parameter.
        SqlState::UNDEFINED_FUNCTION | SqlState::DATATYPE_MISMATCH => true,
        SqlState::INVALID_SQL_STATEMENT_NAME | SqlState::DUPLICATE_PSTATEMENT => true,
        _ => false,
    }
}

pub(super) fn explain(abort: Abort, arguments: &[&dyn Argument], timeout: Duration) -> Failure {
    let error = match abort.error() {
        Ok(error) => error,
        Err(of_rows) => return Outcome::NotDone.because(of_rows.clone()),
    };
    let if_interrupted = abort.if_interrupted();
    let Some(reported) = error.as_db_error().filter(|_| !is_lost(error)) else {
        return if_interrupted.because(lost(error));
    };
    let message = reported.message();
    let internal = || Error::Internal(format!("the database reported: {message}"));
    let code = reported.code();
    let cause = match (code, code.code().get(..2).unwrap_or_default()) {
        (&SqlState::QUERY_CANCELED, _) => return if_interrupted.because(timed_out(timeout)),
        (&SqlState::T_R_STATEMENT_COMPLETION_UNKNOWN, _) | (_, "53" | "58" | "XX") => {
            return if_interrupted.because(internal());
        }
        (&SqlState::READ_ONLY_SQL_TRANSACTION, _) => refused(READ_ONLY),
        (&SqlState::LOCK_NOT_AVAILABLE, _) | (_, "40") => refused(BUSY),
        _ if matches!(abort, Abort::Prepare(_)) => internal(),
        // Constraints, and `raise` with any code. Their details can quote other rows, and are left out.
        (_, "23" | "44" | "P0") => refused(message),
        _ if reported.routine() == Some("exec_stmt_raise") => refused(message),
        _ => bad_value(message, arguments),
    };
    Outcome::NotDone.because(cause)
}
