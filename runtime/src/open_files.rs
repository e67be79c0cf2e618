//! The limit on open files, whose usual 1,024 a few hundred connections can use up.

/// Enough for every connection and call that the limits allow. Child processes inherit it.
#[cfg(unix)]
const WANTED: u64 = if cfg!(target_os = "macos") { 10_240 } else { 65_536 };

#[cfg(unix)]
pub(crate) fn raise_limit() {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

    let limit = getrlimit(Resource::Nofile);
    let allowed = limit.maximum.map_or(WANTED, |maximum| maximum.min(WANTED));
    if limit.current.is_some_and(|current| current < allowed)
        && let Err(error) = setrlimit(Resource::Nofile, Rlimit { current: Some(allowed), ..limit })
    {
        tracing::warn!("cannot raise the limit on open files: {error}");
    }
}

#[cfg(not(unix))]
pub(crate) fn raise_limit() {}
