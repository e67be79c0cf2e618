//! Any ordinary function can be served. This crate forbids unsafe code, is checked with
//! `clippy::pedantic`, and knows catalogen by another name.

#![allow(
    clippy::needless_pass_by_value,
    clippy::unnecessary_wraps,
    reason = "the signatures are the subject"
)]

mod options;
mod parameters;
mod registration;
mod returns;
mod services;

use mcp::serde_json::Value;
use mcp::testing::Client;
use mcp::{Builder, Functions, Server, json};

fn serving(functions: Functions) -> Builder {
    Server::builder("test", "1.0.0").functions(functions)
}

fn listed(client: &Client, tool: &str) -> Value {
    let list = client.request("tools/list", json!({})).unwrap();
    list["tools"].as_array().unwrap().iter().find(|listed| listed["name"] == tool).unwrap().clone()
}
