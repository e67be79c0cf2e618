//! 500 tools, 200 resource templates and a prompt.

use std::process::ExitCode;

use catalogen::{Builder, mcp_prompt, mcp_resource, mcp_tool};

include!(concat!(env!("OUT_DIR"), "/many.rs"));

/// Repeat some text.
#[mcp_tool]
fn echo(text: String) -> String {
    text
}

/// Repeat some text, after a yield.
#[mcp_tool]
async fn echo_later(text: String) -> String {
    tokio::task::yield_now().await;
    text
}

/// Answer a question.
#[mcp_prompt]
fn answer(text: &str) -> String {
    format!("Answer this: {text}")
}

/// Count the units of an order.
#[mcp_tool]
fn total(lines: Vec<workload::Line>) -> String {
    workload::total(&lines)
}

/// Wait for a while.
#[mcp_tool]
fn nap(millis: u64) -> String {
    workload::nap(millis)
}

fn main() -> ExitCode {
    catalogen::run("wide", "1", || {
        let hooks = std::env::var("HOOKS").map_or(Ok(0), |count| count.parse())?;
        let with_hook =
            |builder: Builder, _| builder.around(async |call, next| next.run(call).await);
        Ok((0..hooks).fold(catalogen::server!(), with_hook))
    })
}
