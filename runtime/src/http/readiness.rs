//! `/readyz`: whether the services and databases that the server depends on answer.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::State;
use axum::http::StatusCode;
use futures_util::future::join_all;
use tokio::sync::Mutex;

use super::Gateway;
use crate::executor;
use crate::server::{Probe, Surface};

/// Less than the three seconds that many probes of load balancers allow.
const PROBE_TIME: Duration = Duration::from_secs(2);
/// The route needs no token, so it must not let anyone flood the sources.
const REPORT_LIFE: Duration = Duration::from_secs(1);

type Report = (StatusCode, String);

#[derive(Default)]
pub(super) struct Readiness(Mutex<Option<(Instant, Report)>>);

pub(super) async fn ready(State(gateway): State<Arc<Gateway>>) -> Report {
    if gateway.core.closing.initialized() {
        return (StatusCode::SERVICE_UNAVAILABLE, "closing\n".to_owned());
    }
    // Spawned, so that a client that hangs up cannot make the next one ask anew.
    let report = executor::workers().spawn(async move {
        let mut last = gateway.readiness.0.lock().await;
        if let Some((_, report)) = last.as_ref().filter(|(time, _)| time.elapsed() < REPORT_LIFE) {
            return report.clone();
        }
        let report = probe_all(&gateway.core.surface()).await;
        *last = Some((Instant::now(), report.clone()));
        report
    });
    report.await.unwrap_or((StatusCode::SERVICE_UNAVAILABLE, "not ready\n".to_owned()))
}

async fn probe_all(surface: &Surface) -> Report {
    let ask = |(_, probe): &(_, Probe)| tokio::time::timeout(PROBE_TIME, probe());
    let answers = join_all(Vec::from_iter(surface.probes.iter().map(ask))).await;
    let (status, mut text) = match answers.iter().all(|answer| *answer == Ok(true)) {
        true => (StatusCode::OK, "ready\n".to_owned()),
        false => (StatusCode::SERVICE_UNAVAILABLE, "not ready\n".to_owned()),
    };
    for ((source, _), answer) in surface.probes.iter().zip(answers) {
        text.extend([source.as_str(), if answer == Ok(true) { ": ok\n" } else { ": down\n" }]);
    }
    (status, text)
}
