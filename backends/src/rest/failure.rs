//! Recognises an answer that has a status of success and says that it failed.
//!
//! The same words occur in harmless answers: a log entry has an `error`, and a job a `status` of
//! `failed`. So a record with an id is data, and so is any field that the tool declares.

use crate::outcome::Outcome;
use crate::shape::raw::{self, Members};

const FLAGS: [&str; 5] = ["ok", "success", "succeeded", "successful", "issuccess"];
const ERRORS: [&str; 10] = [
    "error",
    "errors",
    "err",
    "errcode",
    "errorcode",
    "errormessage",
    "errormessages",
    "exception",
    "fault",
    "usererrors",
];
const STATUSES: [&str; 5] = ["status", "result", "stat", "code", "statuscode"];
const FAILED: [&str; 7] = ["error", "err", "fail", "failed", "failure", "ko", "nok"];
const REASONS: [&str; 6] = ["message", "msg", "errmsg", "reason", "detail", "errordescription"];
/// What else an envelope holds beside its payload.
const BOOKKEEPING: [&str; 13] = [
    "description",
    "details",
    "documentationurl",
    "extensions",
    "jsonrpc",
    "meta",
    "path",
    "requestid",
    "timestamp",
    "title",
    "traceid",
    "type",
    "warning",
];
const IDS: [&str; 3] = ["id", "uuid", "sid"];

/// How a service says in its answer that it failed, in place of the usual shapes.
#[derive(Clone, Debug, Default, serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FailureRule {
    /// A place in the answer, such as `header.code`. By itself, it means failure when it is not empty, false or 0.
    pub field: String,
    /// Its values that mean failure.
    #[serde(default)]
    #[schemars(with = "Vec<serde_json::Value>")]
    pub is: Vec<String>,
    /// Its values that mean success. Any other is a failure, and so is its absence.
    #[serde(default)]
    #[schemars(with = "Vec<serde_json::Value>")]
    pub is_not: Vec<String>,
    /// Where the answer has the reason, for the model.
    pub message: Option<String>,
}

impl FailureRule {
    /// What became of a write, if `json` is a failure.
    pub(super) fn judge(&self, json: &str) -> Option<Outcome> {
        let Some(found) = raw::pick(json, &self.field) else {
            return (!self.is_not.is_empty()).then_some(Outcome::Unknown);
        };
        let value = raw::text(found).unwrap_or_else(|| found.to_owned());
        let has_failed = match (&self.is[..], &self.is_not[..]) {
            ([], []) => !is_empty(found),
            (failures, []) => failures.contains(&value),
            (_, successes) => !successes.contains(&value),
        };
        has_failed.then_some(Outcome::NotDone)
    }
}

/// What became of a write, if an answer with these members has one of the usual shapes of failure.
pub(super) fn usual(
    members: &Members<'_>,
    is_write: bool,
    is_declared: impl Fn(&str) -> bool,
) -> Option<Outcome> {
    let mut signs = Signs::default();
    for (name, json) in members {
        signs.note(name, json.get(), is_declared(name));
    }
    let is_record = signs.has_id && !members.contains_key("jsonrpc");
    let complains = signs.has_error || signs.has_failed_status;
    let has_failed = match signs.flag {
        Some(true) => false,
        Some(false) => is_write || complains || !is_record,
        None if is_record => false,
        None if is_write => complains,
        // GraphQL leaves holes in `data` for what failed.
        None if signs.has_payload => signs.has_error && members.contains_key("data"),
        None => signs.has_error || (signs.has_failed_status && signs.has_reason),
    };
    let has_result = is_record || signs.has_payload;
    has_failed.then_some(if has_result { Outcome::Unknown } else { Outcome::NotDone })
}

/// Whether text that is not JSON reports an error, as SOAP and small scripts do.
pub(super) fn is_error_text(body: &str) -> bool {
    let start = body[..body.floor_char_boundary(1000)].trim_start().to_lowercase();
    let first_word = start.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let mut tags = start.split('<').skip(1).filter_map(|tag| tag.split([' ', '>']).next());
    FAILED.contains(&first_word) || tags.any(|tag| tag == "error" || tag.ends_with(":fault"))
}

#[derive(Default)]
struct Signs {
    flag: Option<bool>,
    has_error: bool,
    has_failed_status: bool,
    has_reason: bool,
    has_id: bool,
    has_payload: bool,
}

impl Signs {
    fn note(&mut self, name: &str, json: &str, is_declared: bool) {
        let is_among = |words: &[&str]| {
            let letters = || name.bytes().filter(|c| *c != b'_').map(|c| c.to_ascii_lowercase());
            words.iter().any(|word| letters().eq(word.bytes()))
        };
        let word = json.trim_matches('"');
        if is_among(&IDS) {
            self.has_id = !is_empty(json);
        } else if is_declared {
            self.has_payload |= !is_empty(json);
        } else if is_among(&FLAGS) && matches!(word, "true" | "false") {
            self.flag = Some(word == "true");
        } else if is_among(&ERRORS) {
            // A number under `errors` is a count.
            let is_count = name.ends_with('s') && json.parse::<f64>().is_ok();
            let is_denial =
                ["none", "ok", "success"].iter().any(|no| word.eq_ignore_ascii_case(no));
            self.has_error |= !is_empty(json) && !is_count && !is_denial;
        } else if is_among(&STATUSES) && !json.starts_with(['{', '[']) {
            let is_http_error =
                name != "result" && word.parse().is_ok_and(|n: u16| n / 100 == 4 || n / 100 == 5);
            self.has_failed_status |=
                is_http_error || FAILED.iter().any(|no| word.eq_ignore_ascii_case(no));
        } else if is_among(&REASONS) {
            self.has_reason |= !is_empty(json);
        } else if !is_among(&BOOKKEEPING) {
            self.has_payload |= !is_empty(json);
        }
    }
}

fn is_empty(json: &str) -> bool {
    matches!(json, "null" | "false" | "0" | r#""""# | r#""0""#)
        || (json.starts_with(['[', '{']) && json[1..json.len() - 1].trim().is_empty())
}
