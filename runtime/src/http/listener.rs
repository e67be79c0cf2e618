//! `--http`: spreads connections over the cores until a signal arrives, and then drains them.

use std::net::SocketAddr;
use std::num::NonZero;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use futures_util::FutureExt as _;
use hyper::server::conn::http1;
use hyper::service::{Service as _, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Handle;
use tokio::sync::{Semaphore, oneshot};
use tokio::task::JoinSet;

use super::{Auth, ENDPOINT};
use crate::executor::{Executor, Lane};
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

        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let lanes = (0..cores).map(|_| Lane::new()).collect::<Result<Vec<_>, _>>()?;
        let handles = Vec::from_iter(lanes.iter().map(|lane| lane.handle().clone()));
        let (ends, ended): (Vec<_>, Vec<_>) =
            lanes.iter().map(|_| oneshot::channel::<()>()).unzip();
        listener.set_nonblocking(true)?;
        let listener = {
            let _sockets = handles[0].enter();
            TcpListener::from_std(listener)?
        };
        let serving = self.clone().accept(listener, handles, router, stop);
        lanes[0].handle().spawn(async move {
            serving.await;
            drop(ends);
        });
        announce(&format!("{} is listening at http://{address}{ENDPOINT}", surface.name));
        std::thread::scope(|threads| {
            for (lane, ended) in lanes.into_iter().zip(ended) {
                threads.spawn(|| lead(lane, ended));
            }
        });
        Ok(())
    }

    /// Gives each connection to the lane that has least to do.
    async fn accept(self, listener: TcpListener, lanes: Vec<Handle>, router: Router, stop: Stop) {
        // Dropping these cuts off whatever outlasts the drain.
        let mut tasks = JoinSet::new();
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
                let Ok(socket) = socket.into_std() else { continue };
                let http = http.clone();
                let watcher = connections.watcher();
                let connection = async move {
                    let _place = place;
                    let socket = TokioIo::new(TcpStream::from_std(socket).ok()?);
                    watcher.watch(http.serve_connection(socket, service)).await.ok()
                };
                while tasks.try_join_next().is_some() {}
                let lane = lanes.iter().min_by_key(|lane| lane.metrics().num_alive_tasks());
                tasks.spawn_on(connection, lane.expect("there is a core"));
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

/// Serves the connections of `lane` until the sender of `ended` is dropped.
fn lead(lane: Lane, mut ended: oneshot::Receiver<()>) {
    Executor::new(move |executor| {
        lane.take_turn(executor, (&mut ended).map(|_| ControlFlow::Break(())))
    })
    .run();
}
