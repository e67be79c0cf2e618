//! A client in the same process, for tests.
//!
//! ```standalone_crate
//! use catalogen::{json, mcp_tool, testing::Client};
//!
//! /// Add two numbers.
//! #[mcp_tool(read_only)]
//! fn add(a: u8, b: u8) -> u16 {
//!     u16::from(a) + u16::from(b)
//! }
//!
//! # fn main() {
//! let client = Client::new(catalogen::server!());
//! assert_eq!(client.call("add", json!({ "a": 1, "b": 2 })), Ok(json!(3)));
//! assert!(client.call("add", json!({ "a": 1 })).unwrap_err().contains("`b` is required"));
//! # }
//! ```

use std::sync::{Arc, mpsc};

use serde_json::{Value, json};

use crate::context::CONFIRM_FIELD;
use crate::schema::{Leniency, Validator, Violation, raw};
use crate::server::{Peer, Session};
use crate::wire::shape::Structure;
use crate::wire::{MessageSink, Revision};
use crate::{Builder, Caller, Server, executor, observe};

type Answerer = dyn Fn(&str) -> Option<Value> + Send + Sync;

/// Calls a server through the whole protocol, with no transport.
///
/// Its methods block, in async tests too. Each error is the message that a model would get.
pub struct Client {
    server: Server,
    caller: Arc<Caller>,
    session: Arc<Session>,
    answerer: Option<Box<Answerer>>,
}

struct Discard;

impl MessageSink for Discard {
    fn send(&self, _: String) {}
}

impl From<Server> for Client {
    fn from(server: Server) -> Self {
        // A bad CATALOGEN_LOG should not fail a test.
        let _ = observe::start(&server.0.surface().name);
        Self { server, caller: Caller::from_env().into(), session: Arc::default(), answerer: None }
    }
}

impl Client {
    /// Builds the server and connects to it.
    ///
    /// # Panics
    ///
    /// If the server cannot start.
    #[track_caller]
    pub fn new(builder: Builder) -> Self {
        builder.build().expect("the server cannot start").into()
    }

    /// Calls as `caller`. By default, the environment says who calls, as on stdio.
    #[must_use]
    pub fn caller(mut self, caller: Caller) -> Self {
        self.caller = caller.into();
        self
    }

    /// Plays the user: given a question's message, returns the answer, or `None` to decline.
    ///
    /// The answer is the form's fields, the value of its only field, or a boolean for a confirmation.
    #[must_use]
    pub fn answering(
        mut self,
        answerer: impl Fn(&str) -> Option<Value> + Send + Sync + 'static,
    ) -> Self {
        self.answerer = Some(Box::new(answerer));
        self
    }

    /// Calls a tool, and returns its value, or its blocks if it has no output schema.
    ///
    /// A value that breaks the output schema is an error.
    pub fn call(&self, tool: &str, arguments: Value) -> Result<Value, String> {
        let mut result =
            self.request("tools/call", json!({ "name": tool, "arguments": arguments }))?;
        if result["isError"] == true {
            return Err(texts(&result["content"], "/text"));
        }
        let surface = self.server.0.surface();
        let tool = surface.tools.get(tool);
        tool.map_or(Ok(()), |tool| {
            check_output(&tool.listing["outputSchema"], &result["structuredContent"])
        })?;
        Ok(match tool.map(|tool| tool.details.structure) {
            Some(Structure::Wrapped) => result["structuredContent"]["result"].take(),
            Some(Structure::Object) => result["structuredContent"].take(),
            _ => result["content"].take(),
        })
    }

    /// Reads a resource's text.
    pub fn read(&self, uri: &str) -> Result<String, String> {
        Ok(texts(&self.request("resources/read", json!({ "uri": uri }))?["contents"], "/text"))
    }

    /// Gets a prompt's text, with a line break between messages.
    pub fn prompt(&self, name: &str, arguments: Value) -> Result<String, String> {
        let result =
            self.request("prompts/get", json!({ "name": name, "arguments": arguments }))?;
        Ok(texts(&result["messages"], "/content/text"))
    }

    /// Sends any request, sees it through its input rounds, and returns the whole result.
    pub fn request(&self, method: &str, mut params: Value) -> Result<Value, String> {
        let capabilities = if self.answerer.is_some() {
            json!({ "elicitation": { "form": {}, "url": {} } })
        } else {
            json!({})
        };
        params["_meta"]["io.modelcontextprotocol/protocolVersion"] =
            Revision::default().name().into();
        params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = capabilities;
        loop {
            let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
            let response = self.send(request.to_string()).expect("a request is answered");
            let mut response: Value = serde_json::from_str(&response).expect("a response is JSON");
            if let Some(message) = response["error"]["message"].as_str() {
                return Err(message.to_owned());
            }
            let mut result = response["result"].take();
            let (Some(questions), Some(answerer)) =
                (result["inputRequests"].as_object(), &self.answerer)
            else {
                return Ok(result);
            };
            let answer = |question: &Value| {
                let params = &question["params"];
                let given = answerer(params["message"].as_str().unwrap_or_default());
                match given.and_then(|given| filled(&params["requestedSchema"], given)) {
                    Some(content) => json!({ "action": "accept", "content": content }),
                    None => json!({ "action": "decline" }),
                }
            };
            params["inputResponses"] =
                questions.iter().map(|(key, question)| (key.clone(), answer(question))).collect();
            params["requestState"] = result["requestState"].take();
        }
    }

    /// Sends any bytes as one message, and returns the response if there is one.
    pub fn send(&self, message: impl Into<Vec<u8>>) -> Option<String> {
        let core = self.server.0.clone();
        let message = message.into();
        let (sender, receiver) = mpsc::channel();
        let peer = Peer {
            session: Some(self.session.clone()),
            caller: self.caller.clone(),
            share: None,
            sink: Arc::new(Discard),
            head: None,
        };
        executor::workers().spawn(async move { sender.send(core.receive(&message, &peer).await) });
        receiver.recv().expect("the server does not panic").map(|reply| reply.json)
    }
}

/// `None` for a no.
fn filled(form: &Value, answer: Value) -> Option<Value> {
    let fields: Vec<_> =
        form["properties"].as_object().into_iter().flat_map(|all| all.keys()).collect();
    match fields[..] {
        [] => (answer == true || answer == json!({})).then(|| json!({})),
        [only] if only == CONFIRM_FIELD && answer == json!({}) => Some(json!({ only: true })),
        [only] if !answer.is_object() => Some(json!({ only: answer })),
        _ => Some(answer),
    }
}

/// A server trusts its own results, though a `serialize_with` can break their schema.
fn check_output(schema: &Value, output: &Value) -> Result<(), String> {
    let json = output.to_string();
    let (Ok(validator), Some(members)) = (Validator::compile(schema), raw::members(&json)) else {
        return Ok(());
    };
    let checked = validator.check(&members, &|_| Leniency::Strict);
    checked.map(drop).map_err(|broken| {
        format!("The result does not fit its schema: {}", Violation::joined(&broken))
    })
}

fn texts(items: &Value, pointer: &str) -> String {
    let items = items.as_array().into_iter().flatten();
    items.filter_map(|item| item.pointer(pointer)?.as_str()).collect::<Vec<_>>().join("\n")
}
