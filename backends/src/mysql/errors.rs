//! What MySQL's errors and warnings mean for a call.

use std::time::Duration;

use mysql_async::ServerError;

use crate::outcome::{Failure, Outcome};
use crate::sql::driver::explain::{BUSY, bad_value, refused, timed_out};
use crate::sql::driver::remote::{READ_ONLY, lost};
use crate::{Argument, Error};

pub(super) type Abort = crate::sql::driver::Abort<mysql_async::Error>;

/// The server is shutting down, or has closed this connection.
const ENDED: [u16; 4] = [1053, 1152, 1927, 4031];
const TIMED_OUT: [u16; 3] = [1317, 1969, 3024];
/// In a read-only transaction, on a replica, or with no such privilege.
const MAY_NOT_WRITE: [u16; 4] = [1792, 1290, 1836, 1142];
/// A deadlock, or a lock that was waited for in vain.
const LOCKED: [u16; 3] = [1205, 1213, 3572];
/// `signal`, and a broken `check` in either database.
const OWN_RULES: [u16; 3] = [1644, 3819, 4025];
/// A foreign key, a missing value, or a repeated one.
const CONSTRAINTS: &str = "23";
const DUPLICATE: u16 = 1062;

/// Warnings of a wrong result. Text that is compared with a number is cut to its leading digits, so
/// that the claim `7f3a` would match customer 7; and `group_concat` stops at a limit.
pub(super) const MISLEADING: [u32; 5] = [1260, 1265, 1292, 1301, 1366];

/// `None` if the connection is lost.
pub(super) fn reported(error: &mysql_async::Error) -> Option<&ServerError> {
    let mysql_async::Error::Server(reported) = error else { return None };
    (!ENDED.contains(&reported.code)).then_some(reported)
}

pub(super) fn explain(abort: Abort, arguments: &[&dyn Argument], timeout: Duration) -> Failure {
    let error = match abort.error() {
        Ok(error) => error,
        Err(of_rows) => return Outcome::NotDone.because(of_rows.clone()),
    };
    let Some(ServerError { code, message, state }) = reported(error) else {
        return abort.if_interrupted().because(lost(error));
    };
    let cause = match code {
        _ if TIMED_OUT.contains(code) => return abort.if_interrupted().because(timed_out(timeout)),
        _ if MAY_NOT_WRITE.contains(code) => refused(READ_ONLY),
        _ if LOCKED.contains(code) => refused(BUSY),
        _ if !matches!(abort, Abort::Execute(_)) => {
            let details = format!("the database reported: {message}");
            return abort.if_interrupted().because(Error::Internal(details));
        }
        // The message quotes the values, of which some may not be the caller's.
        &DUPLICATE => match message.rsplit_once(" for key ") {
            Some((_, key)) => refused(&format!("a row has that value already, for the key {key}")),
            None => bad_value(message, arguments),
        },
        _ if OWN_RULES.contains(code) || state.starts_with(CONSTRAINTS) || state == "45000" => {
            refused(message)
        }
        _ => bad_value(message, arguments),
    };
    Outcome::NotDone.because(cause)
}
