//! What the tests share: real processes, clients for both transports, and a scriptable upstream.

#![allow(missing_docs, reason = "test support")]

#[cfg(doctest)]
mod book;
pub mod http;
pub mod programs;
pub mod spec;
pub mod stdio;
pub mod upstream;

use serde_json::{Value, json};

pub const MODERN: &str = "2026-07-28";
pub const LEGACY: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

/// A request, with the `_meta` of 2026-07-28 unless `capabilities` is null.
pub fn request(id: u64, method: &str, mut params: Value, capabilities: &Value) -> Value {
    if !capabilities.is_null() {
        params["_meta"]["io.modelcontextprotocol/protocolVersion"] = MODERN.into();
        params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = capabilities.clone();
    }
    json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })
}

pub fn handshake(revision: &str, capabilities: Value) -> Value {
    json!({ "protocolVersion": revision, "capabilities": capabilities, "clientInfo": { "name": "tests", "version": "1" } })
}

/// The text of a tool's result, which must be a success.
#[track_caller]
pub fn text(response: &Value) -> &str {
    assert_ne!(response["result"]["isError"], true, "{response}");
    response["result"]["content"][0]["text"]
        .as_str()
        .unwrap_or_else(|| panic!("no text in {response}"))
}

/// The text of a tool's result, which must be an error.
#[track_caller]
pub fn tool_error(response: &Value) -> &str {
    assert_eq!(response["result"]["isError"], true, "{response}");
    response["result"]["content"][0]["text"].as_str().unwrap()
}

#[track_caller]
pub fn assert_has(text: impl std::fmt::Display, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "{part:?} is not in: {text}");
}

/// `part` must be nothing that a time, a port or a random name could spell, as a few digits can.
#[track_caller]
pub fn assert_lacks(text: impl std::fmt::Display, part: &str) {
    let text = text.to_string();
    assert!(!text.contains(part), "{part:?} is in: {text}");
}

/// Polls until `attempt` gives something. The deadline only keeps a failure from hanging.
#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    for _ in 0..1500 {
        if let Some(value) = attempt() {
            return value;
        }
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    panic!("it never happened");
}
