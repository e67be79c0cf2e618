//! A REST service on loopback that gives a test's canned replies.

use std::collections::VecDeque;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::http::header::CONTENT_TYPE;
use axum::http::{Method, StatusCode, Uri};
use catalogen_spec::model::Reply;

use super::Failure;

#[derive(Clone)]
pub(super) struct Mock {
    pub url: String,
    script: Arc<Mutex<Script>>,
}

#[derive(Default)]
struct Script {
    replies: VecDeque<Reply>,
    complaint: Option<String>,
}

impl Mock {
    pub fn start() -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))?;
        let mock =
            Self { url: format!("http://{}", listener.local_addr()?), script: Arc::default() };
        let serving = mock.clone();
        let routes = axum::Router::new().fallback(async move |method: Method, uri: Uri| {
            let (status, body) = serving.answer(&method, &uri);
            (status, [(CONTENT_TYPE, "application/json")], body)
        });
        std::thread::spawn(move || runtime.block_on(axum::serve(listener, routes).into_future()));
        Ok(mock)
    }

    fn script(&self) -> MutexGuard<'_, Script> {
        self.script.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn answer(&self, method: &Method, uri: &Uri) -> (StatusCode, String) {
        let mut script = self.script();
        let request = format!("{method} {uri}");
        let is_meant = |wanted: &String| {
            decoded(wanted) == decoded(&request) || *wanted == format!("{method} {}", uri.path())
        };
        // Steps that run at once send their requests in any order.
        let own =
            script.replies.iter().position(|reply| reply.request.as_ref().is_some_and(is_meant));
        let is_next_open = script.replies.front().is_some_and(|reply| reply.request.is_none());
        let complaint = match script.replies.remove(own.filter(|_| !is_next_open).unwrap_or(0)) {
            Some(Reply { request: Some(wanted), .. }) if !is_meant(&wanted) => {
                format!("expected the request {wanted}\ngot {request}")
            }
            Some(reply) => {
                return (
                    StatusCode::from_u16(reply.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR),
                    reply.body,
                );
            }
            None => {
                format!("there is no reply for {request}; add one under `replies`, or pass --live")
            }
        };
        script.complaint.get_or_insert(complaint);
        (StatusCode::BAD_REQUEST, String::new())
    }

    pub fn expect(&self, replies: &[Reply]) {
        *self.script() = Script { replies: replies.iter().cloned().collect(), complaint: None };
    }

    /// Fails if a request was wrong or missing.
    pub fn finish(&self) -> Result<(), Failure> {
        let mut script = self.script();
        let unused = (!script.replies.is_empty())
            .then(|| format!("{} of the `replies` were never asked for", script.replies.len()));
        script.complaint.take().or(unused).map(Failure).map_or(Ok(()), Err)
    }
}

/// Its parts, however each was percent-encoded.
fn decoded(request: &str) -> Vec<Vec<u8>> {
    let decode =
        |part: &str| percent_encoding::percent_decode_str(&part.replace('+', " ")).collect();
    request.split(['/', '?', '&', '=']).map(decode).collect()
}
