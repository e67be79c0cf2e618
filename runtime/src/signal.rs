//! The signals that ask a server to stop.

use std::io;

use futures_util::future::BoxFuture;

/// Completes when the server is to finish the calls in flight, and take no more.
pub(crate) type Stop = BoxFuture<'static, ()>;

/// The first SIGTERM or SIGINT. A second has its usual effect, as has one that nothing waits for.
#[cfg(unix)]
pub(crate) fn stop() -> io::Result<Stop> {
    use signal_hook::consts::{SIGINT, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGTERM, SIGINT])?;
    let (sender, receiver) = tokio::sync::oneshot::channel();
    let mut sender = Some(sender);
    std::thread::Builder::new().name("catalogen-signals".to_owned()).spawn(move || {
        for signal in &mut signals {
            if sender.take().is_none_or(|sender| sender.send(()).is_err()) {
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        }
    })?;
    Ok(Box::pin(async { receiver.await.unwrap_or_default() }))
}

#[cfg(all(windows, feature = "http"))]
pub(crate) fn stop() -> io::Result<Stop> {
    use tokio::signal::windows::{ctrl_c, ctrl_shutdown};

    let mut shutdown = ctrl_shutdown()?;
    let mut interrupt = ctrl_c()?;
    Ok(Box::pin(async move {
        tokio::select! {
            _ = shutdown.recv() => {}
            _ = interrupt.recv() => {}
        }
    }))
}

/// There, a host ends a stdio server by closing its input.
#[cfg(all(windows, not(feature = "http")))]
pub(crate) fn stop() -> io::Result<Stop> {
    Ok(Box::pin(std::future::pending()))
}
