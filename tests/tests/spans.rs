//! A program with a subscriber of its own. That is global, so this test has a process to itself.

use catalogen::testing::Client;
use catalogen::{Context, ToolError, json, mcp_tool};

/// Name the span at each place where a handler can run.
#[mcp_tool]
async fn spans(context: &Context) -> Result<Vec<Option<&'static str>>, ToolError> {
    let current = || tracing::Span::current().metadata().map(|span| span.name());
    let first = current();
    tokio::task::yield_now().await;
    Ok(vec![first, current(), context.unblock(move |_| Ok(current())).await?])
}

#[test]
fn a_handler_runs_in_the_span_of_its_request() {
    tracing::subscriber::set_global_default(tracing_subscriber::registry()).unwrap();
    let client = Client::new(catalogen::server!());
    assert_eq!(client.call("spans", json!({})), Ok(json!(["request", "request", "request"])));
}
