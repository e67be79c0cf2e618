//! A client of a server on loopback.

use std::io::{BufRead, BufReader};
use std::process::Command;

use reqwest::Method;
use reqwest::blocking::{RequestBuilder, Response};
use serde_json::{Value, json};

use crate::programs::Process;
use crate::{MODERN, handshake, request, spec};

/// Starts a server on a free port, and returns it with a client.
pub fn start(command: &mut Command) -> (Process, Client) {
    let mut process = Process::start(command.args(["--http", "127.0.0.1:0"]));
    let client = Client::new(process.wait_for("is listening at ").trim_end_matches(['"', '}']));
    (process, client)
}

#[derive(Clone)]
pub struct Client {
    pub url: String,
    /// Null in the old era.
    pub capabilities: Value,
    revision: &'static str,
    /// These replace the ones that a request would have; an empty value removes one.
    headers: Vec<(String, String)>,
    http: reqwest::blocking::Client,
}

impl Client {
    pub fn new(url: &str) -> Self {
        let http =
            reqwest::blocking::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        Self {
            url: url.to_owned(),
            capabilities: json!({}),
            revision: MODERN,
            headers: Vec::new(),
            http,
        }
    }

    pub fn with(&self, header: &str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.push((header.to_owned(), value.to_owned()));
        client
    }

    pub fn bearer(&self, token: &str) -> Self {
        self.with("authorization", &format!("Bearer {token}"))
    }

    pub fn able(&self, capabilities: Value) -> Self {
        Self { capabilities, ..self.clone() }
    }

    /// A client in a new old-era session.
    pub fn session(&self, revision: &'static str, capabilities: Value) -> Self {
        let client = Self { capabilities: Value::Null, revision, ..self.clone() };
        let response = client.send("initialize", handshake(revision, capabilities));
        client.with("mcp-session-id", response.headers()["mcp-session-id"].to_str().unwrap())
    }

    pub fn build(&self, method: Method, url: &str, usual: &[(&str, &str)]) -> RequestBuilder {
        let mut headers = std::collections::BTreeMap::from([
            ("content-type", "application/json"),
            ("accept", "application/json, text/event-stream"),
        ]);
        headers.extend(
            usual
                .iter()
                .copied()
                .chain(self.headers.iter().map(|(name, value)| (name.as_str(), value.as_str()))),
        );
        headers
            .into_iter()
            .filter(|(_, value)| !value.is_empty())
            .fold(self.http.request(method, url), |request, (name, value)| {
                request.header(name, value)
            })
    }

    pub fn post(&self, body: impl Into<reqwest::blocking::Body>) -> Response {
        self.build(Method::POST, &self.url, &[]).body(body).send().unwrap()
    }

    pub fn get(&self, path: &str) -> Response {
        self.build(Method::GET, &self.url.replace("/mcp", path), &[]).send().unwrap()
    }

    pub fn send(&self, method: &str, params: Value) -> Response {
        let name = ["name", "uri", "taskId"]
            .iter()
            .find_map(|key| params[key].as_str())
            .unwrap_or_default();
        let usual =
            [("mcp-protocol-version", self.revision), ("mcp-method", method), ("mcp-name", name)];
        self.build(Method::POST, &self.url, &usual)
            .body(request(1, method, params.clone(), &self.capabilities).to_string())
            .send()
            .unwrap()
    }

    /// The messages of a JSON response or an event stream, as they arrive.
    pub fn messages(
        &self,
        response: Response,
        method: &str,
    ) -> impl Iterator<Item = Value> + use<> {
        let revision = self.revision;
        let method = method.to_owned();
        let lines = BufReader::new(response).lines().map_while(Result::ok);
        let messages = lines.filter_map(|line| {
            serde_json::from_str::<Value>(line.trim_start_matches("data:")).ok()
        });
        messages.inspect(move |message| spec::validate(message, revision, Some(&method)))
    }

    pub fn ask(&self, method: &str, params: Value) -> Value {
        self.messages(self.send(method, params), method).last().unwrap()
    }

    pub fn call(&self, tool: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    /// Polls a task until it has `status`.
    pub fn await_task(&self, id: &Value, status: &str) -> Value {
        crate::eventually(|| {
            Some(self.ask("tasks/get", json!({ "taskId": id }))["result"].take())
                .filter(|task| task["status"] == status)
        })
    }
}
