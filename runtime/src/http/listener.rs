//! `--http`: accepts connections until a signal arrives, and then drains them.

use std::net::SocketAddr;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use hyper::server::conn::http1;
use hyper::service::{Service as _, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

use super::{Auth, ENDPOINT};
use crate::executor::Executor;
use crate::observe::announce;
use crate::signal::Stop;
use crate::{Options, Server, StartError};

const MAX_CONNECTIONS: usize = 10_000;
/// How long a request's head may take to arrive. This also closes idle connections, later than common proxies do.
const HEAD_TIME: Duration = Duration::from_secs(75);
const PAUSE: Duration = Duration::from_millis(50);

impl Server {
    pub(crate) fn serve_http(
        &self,
        address: &str,
        options: &Options,
        stop: Stop,
    ) -> Result<(), StartError> {
        let auth = Auth::from_env(options)?;
        let listener = std::net::TcpListener::bind(address).map_err(|error| {
            format!("cannot listen on `{address}`: {error}; give an address such as 127.0.0.1:3000")
        })?;
        let address = listener.local_addr()?;
        let is_local = address.ip().is_loopback();
        let surface = self.0.surface();
        let remedy = "set CATALOGEN_AUTH_ISSUER or CATALOGEN_TOKEN_<NAME>";
        if let (None, Some((item, _))) = (&auth, surface.restricted.first()) {
            return Err(format!(
                "`{item}` needs to know its caller, and HTTP has no authorization; {remedy}"
            )
            .into());
        }
        if auth.is_none() && !is_local && !options.public {
            return Err(format!(
                "anyone who reaches {address} could call; {remedy}, or pass --public"
            )
            .into());
        }
        match &auth {
            Some(auth) => auth.summary(&surface).iter().for_each(|line| announce(line)),
            None => announce("No token is needed to call."),
        }
        let router = self.routes(options, auth, is_local)?.fallback(super::endpoint::elsewhere);

        let runtime = Arc::new(tokio::runtime::Builder::new_current_thread().enable_all().build()?);
        listener.set_nonblocking(true)?;
        let mut serving = {
            let _sockets = runtime.enter();
            runtime.spawn(self.clone().accept(TcpListener::from_std(listener)?, router, stop))
        };
        announce(&format!("{} is listening at http://{address}{ENDPOINT}", surface.name));
        let turns = runtime.clone();
        Executor::new(move |executor| {
            turns.block_on(async {
                executor.wake_finished();
                tokio::select! {
                    biased;
                    () = std::future::poll_fn(|cx| executor.has_jobs(cx)) => ControlFlow::Continue(()),
                    _ = &mut serving => ControlFlow::Break(()),
                }
            })
        })
        .run();
        // A plain drop would panic under `#[tokio::main]`.
        if let Some(runtime) = Arc::into_inner(runtime) {
            runtime.shutdown_background();
        }
        Ok(())
    }

    async fn accept(self, listener: TcpListener, router: Router, stop: Stop) {
        let connections = GracefulShutdown::new();
        let room = Arc::new(Semaphore::new(MAX_CONNECTIONS));
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(HEAD_TIME).max_buf_size(128 << 10);
        let accepting = async {
            while let Ok(place) = room.clone().acquire_owned().await {
                let Ok((socket, from)) = listener
                    .accept()
                    .await
                    .inspect_err(|error| tracing::warn!("cannot accept: {error}"))
                else {
                    tokio::time::sleep(PAUSE).await;
                    continue;
                };
                let _ = socket.set_nodelay(true);
                let routes = TowerToHyperService::new(router.clone());
                let service = service_fn(move |mut request: hyper::Request<_>| {
                    request.extensions_mut().insert(ConnectInfo::<SocketAddr>(from));
                    routes.call(request)
                });
                let connection =
                    connections.watch(http.serve_connection(TokioIo::new(socket), service));
                tokio::spawn(async move { drop((connection.await, place)) });
            }
        };
        tokio::select! {
            () = accepting => {}
            () = stop => {}
        }
        drop(listener);
        self.close();
        let drained = async {
            connections.shutdown().await;
            while !self.0.tasks.lock().is_empty() {
                tokio::time::sleep(PAUSE).await;
            }
        };
        if tokio::time::timeout(self.0.limits.call_time, drained).await.is_err() {
            tracing::warn!("stopping with calls still in flight");
        }
    }
}
