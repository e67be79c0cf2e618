//! Who a call is for, and the `{caller.claim}` placeholders in a source's settings.

use crate::Error;

const OPENING: &str = "{caller.";

/// Gives the headers that make a service's span a child of this one.
pub type Propagator = fn(&tracing::Span) -> Vec<(String, String)>;

/// What a driver needs of the caller. A handler's context is one.
pub trait Caller: Sync {
    /// A claim as text. One that is missing or blank is an error, and never an empty value.
    fn claim(&self, name: &str) -> Result<String, Error>;

    /// The token that the caller signed in with. It is only for its issuer to exchange.
    fn token(&self) -> Result<&str, Error>;

    /// `position` as text that opens only for this caller, and only with the same `binding`.
    fn seal(&self, binding: &str, position: &[u8]) -> String;

    /// What was sealed. `None` if `cursor` is altered, or is bound to something else.
    fn unseal(&self, binding: &str, cursor: &str) -> Option<Vec<u8>>;

    /// Says whether the caller has stopped waiting, for a driver that blocks.
    fn cancellation(&self) -> Box<dyn Fn() -> bool + Send>;

    /// Has the call's record name `source`, should the call fail too.
    fn note_failure_of(&self, source: &str);

    /// `None` if this program exports no traces.
    fn propagator(&self) -> Option<Propagator>;
}

/// The text before the first placeholder, the claim in it, and the text after it.
fn next_placeholder(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once(OPENING)?;
    let (claim, after) = rest.split_once('}')?;
    Some((before, claim, after))
}

/// The claims that `setting` has placeholders for.
pub fn claims(mut setting: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (_, claim, after) = next_placeholder(setting)?;
        setting = after;
        Some(claim)
    })
}

/// Whether `setting` differs from caller to caller.
pub fn is_personal(setting: &str) -> bool {
    next_placeholder(setting).is_some()
}

/// `setting` with the claims of `caller`, which are never read as placeholders themselves.
pub fn fill(mut setting: &str, caller: &dyn Caller) -> Result<String, Error> {
    let mut filled = String::new();
    while let Some((before, claim, after)) = next_placeholder(setting) {
        filled.extend([before, &caller.claim(claim)?]);
        setting = after;
    }
    Ok(filled + setting)
}
