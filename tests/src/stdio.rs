//! A client on a server's stdin and stdout.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::process::Command;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use serde_json::{Value, json};

use crate::programs::Process;
use crate::{MODERN, handshake, request, spec};

pub struct Client {
    pub process: Process,
    /// Null in the old era.
    pub capabilities: Value,
    /// What messages are validated against.
    pub revision: String,
    lines: Receiver<String>,
    methods: HashMap<u64, String>,
}

impl Client {
    pub fn start(command: &mut Command) -> Self {
        let mut process = Process::start(command);
        let (sender, lines) = mpsc::channel();
        let stdout = BufReader::new(process.child.stdout.take().unwrap());
        std::thread::spawn(move || {
            stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self {
            process,
            capabilities: json!({}),
            revision: MODERN.to_owned(),
            lines,
            methods: HashMap::new(),
        }
    }

    /// Switches to the old era, and returns the response.
    pub fn initialize(&mut self, revision: &str, capabilities: Value) -> Value {
        self.revision = revision.to_owned();
        self.capabilities = Value::Null;
        let response = self.ask("initialize", handshake(revision, capabilities));
        self.write(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        response
    }

    pub fn write(&mut self, line: impl std::fmt::Display) {
        self.write_bytes(format!("{line}\n").as_bytes());
    }

    pub fn write_bytes(&mut self, bytes: &[u8]) {
        self.process.child.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    /// Returns the request's id.
    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        let id = self.methods.len() as u64 + 1;
        self.methods.insert(id, method.to_owned());
        self.write(request(id, method, params, &self.capabilities));
        id
    }

    pub fn send_call(&mut self, tool: &str, arguments: Value) -> u64 {
        self.send("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    pub fn cancel(&mut self, id: u64) {
        self.write(json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": id } }));
    }

    /// `None` once the server has closed its output.
    #[track_caller]
    fn next(&mut self) -> Option<Value> {
        let line = match self.lines.recv_timeout(Duration::from_secs(120)) {
            Err(RecvTimeoutError::Timeout) => panic!("no message came: {}", self.process.stderr()),
            line => line.ok()?,
        };
        let message: Value =
            serde_json::from_str(&line).unwrap_or_else(|_| panic!("not JSON: {line}"));
        spec::validate(
            &message,
            &self.revision,
            message["id"].as_u64().and_then(|id| self.methods.get(&id)).map(String::as_str),
        );
        Some(message)
    }

    #[track_caller]
    pub fn receive(&mut self) -> Value {
        self.next().unwrap_or_else(|| panic!("the server ended: {}", self.process.stderr()))
    }

    /// The next message must be the response.
    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        let response = self.receive();
        assert_eq!(response["id"], id, "{response}");
        response
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    /// The `structuredContent` of a call that must succeed.
    #[track_caller]
    pub fn value(&mut self, tool: &str, arguments: Value) -> Value {
        let response = self.call(tool, arguments);
        crate::text(&response);
        response["result"]["structuredContent"].clone()
    }

    /// The text of a call that must fail.
    #[track_caller]
    pub fn error(&mut self, tool: &str, arguments: Value) -> String {
        crate::tool_error(&self.call(tool, arguments)).to_owned()
    }

    /// The items of each page of a list.
    #[track_caller]
    pub fn pages(&mut self, tool: &str, mut arguments: Value) -> Vec<Vec<Value>> {
        let mut pages = Vec::new();
        loop {
            let mut page = self.value(tool, arguments.clone());
            assert!(page.get("truncated").is_none() && pages.len() < 500, "{page}");
            pages.push(page["result"].as_array().unwrap().clone());
            if page.get("next_cursor").is_none() {
                return pages;
            }
            arguments["cursor"] = page["next_cursor"].take();
        }
    }

    /// Calls a tool and agrees to its confirmation.
    #[track_caller]
    pub fn call_confirmed(&mut self, tool: &str, arguments: Value) -> Value {
        self.capabilities = json!({ "elicitation": {} });
        let first = self.call(tool, arguments.clone());
        if first["result"]["resultType"] != "input_required" {
            return first;
        }
        self.ask("tools/call", agreeing(json!({ "name": tool, "arguments": arguments }), &first))
    }

    #[track_caller]
    pub fn ids(&mut self, query: &str) -> Vec<String> {
        let hits = self.value("search_articles", json!({ "query": query }));
        hits["result"]
            .as_array()
            .unwrap()
            .iter()
            .map(|hit| hit["id"].as_str().unwrap().to_owned())
            .collect()
    }

    #[track_caller]
    pub fn read(&mut self, uri: &str) -> Option<String> {
        self.ask("resources/read", json!({ "uri": uri }))["result"]["contents"][0]["text"]
            .as_str()
            .map(String::from)
    }

    /// Closes the input, and returns all that is sent before a clean exit.
    #[track_caller]
    pub fn finish(mut self) -> Vec<Value> {
        drop(self.process.child.stdin.take());
        let rest = std::iter::from_fn(|| self.next()).collect();
        assert!(self.process.child.wait().unwrap().success(), "{}", self.process.stderr());
        rest
    }
}

/// `params` for the next round, agreeing to each confirmation of `response`.
pub fn agreeing(mut params: Value, response: &Value) -> Value {
    let keys = response["result"]["inputRequests"]
        .as_object()
        .unwrap_or_else(|| panic!("no questions in {response}"))
        .keys();
    params["inputResponses"] = keys
        .map(|key| (key, json!({ "action": "accept", "content": { "confirm": true } })))
        .collect();
    params["requestState"] = response["result"]["requestState"].clone();
    params
}
