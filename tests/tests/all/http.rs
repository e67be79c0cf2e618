//! The protocol on HTTP, beyond what the conformance suite covers.

use axum::response::IntoResponse;
use catalogen::{Caller, Options, Server, functions};
use catalogen_tests::http::{Client, start};
use catalogen_tests::programs::{program, run};
use catalogen_tests::{assert_has, eventually, text};
use reqwest::Method;
use serde_json::{Value, json};

fn await_running(client: &Client, count: u32) {
    eventually(|| {
        (client.call("running", json!({}))["result"]["structuredContent"]["result"] == count)
            .then_some(())
    });
}

fn with_progress(tool: &str, arguments: Value) -> Value {
    json!({ "name": tool, "arguments": arguments, "_meta": { "progressToken": 1 } })
}

#[test]
fn statuses_follow_the_era() {
    let (_server, client) = start(&mut program("lab"));
    let legacy = client.session("2025-11-25", json!({}));
    let status = |client: &Client, method| {
        client.send(method, json!({ "name": "introduce" })).status().as_u16()
    };
    assert_eq!([status(&client, "no/such"), status(&legacy, "no/such")], [404, 200]);
    assert_eq!([status(&client, "tools/call"), status(&legacy, "tools/call")], [400, 200]);
    assert_eq!(status(&client.with("mcp-method", "tools/call"), "tools/list"), 400);
    assert_eq!(status(&client.with("content-type", "text/plain"), "tools/list"), 415);
    assert_eq!(status(&legacy.with("mcp-session-id", ""), "ping"), 400);
    assert_eq!(status(&legacy.with("mcp-session-id", "made-up"), "ping"), 404);
    assert_eq!(status(&legacy.with("mcp-protocol-version", "1999-01-01"), "ping"), 400);
    assert_eq!(
        [client.get("/mcp"), client.get("/healthz")].map(|response| response.status().as_u16()),
        [405, 200]
    );
    assert_eq!(legacy.build(Method::DELETE, &legacy.url, &[]).send().unwrap().status(), 200);
    assert_eq!(status(&legacy, "ping"), 404);
}

#[test]
fn a_stream_is_chosen_only_when_something_precedes_the_result() {
    let (_server, client) = start(&mut program("lab"));
    let plain =
        client.send("tools/call", json!({ "name": "sleep", "arguments": { "millis": 20 } }));
    assert_eq!(plain.headers()["content-type"], "application/json");
    let streamed = client.send("tools/call", with_progress("sleep", json!({ "millis": 1 })));
    assert_eq!(streamed.headers()["content-type"], "text/event-stream");
    assert_eq!(client.messages(streamed, "tools/call").count(), 2);
    assert_eq!(text(&client.call("nested_runtime", json!({}))), r#"{"result":1}"#);
}

#[test]
fn a_disconnect_cancels_only_a_modern_call() {
    let (_server, client) = start(&mut program("lab"));
    let streams = ["block", "block_async", "wait"]
        .map(|tool| client.send("tools/call", with_progress(tool, json!({}))));
    await_running(&client, 3);
    drop(streams);
    await_running(&client, 0);

    let legacy = client.session("2025-11-25", json!({}));
    drop(legacy.send("tools/call", with_progress("wait", json!({}))));
    client.call("sleep", json!({ "millis": 100 }));
    await_running(&client, 1);
    let cancel = json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": 1 } });
    assert_eq!(legacy.post(cancel.to_string()).status(), 202);
    await_running(&client, 0);
}

#[test]
fn an_old_client_hears_of_changes_on_its_own_stream() {
    let (_server, client) = start(&mut program("lab"));
    let legacy = client.session("2025-06-18", json!({}));
    let mut messages = legacy.messages(legacy.get("/mcp"), "");
    legacy.ask("resources/subscribe", json!({ "uri": "lab://me" }));
    client.call("touch", json!({}));
    assert_eq!(messages.next().unwrap()["params"]["uri"], "lab://me");
}

#[test]
fn only_invited_origins_and_hosts_pass() {
    let (_server, client) = start(program("lab").args([
        "--allow-origin",
        "https://app.example",
        "--allow-host",
        "mcp.example",
    ]));
    let send = |header, value| client.with(header, value).send("tools/list", json!({}));
    assert_eq!(
        [
            send("origin", "https://other.example"),
            send("origin", "null"),
            send("host", "other.example")
        ]
        .map(|response| response.status()),
        [403; 3]
    );
    assert_eq!(send("host", "mcp.example:443").status(), 200);
    assert_eq!(
        send("origin", "https://app.example").headers()["access-control-allow-origin"],
        "https://app.example"
    );
    let preflight = [
        ("origin", "https://app.example"),
        ("access-control-request-method", "POST"),
        ("access-control-request-headers", "mcp-name"),
    ];
    assert_eq!(
        client.build(Method::OPTIONS, &client.url, &preflight).send().unwrap().headers()["access-control-allow-headers"],
        "mcp-name"
    );
}

#[test]
fn an_open_address_needs_authorization_or_public() {
    assert_has(run(program("lab").args(["--http", "0.0.0.0:0"])).failed(), "pass --public");
}

#[test]
fn only_callers_that_can_be_told_apart_have_a_rate() {
    let refusals = |flags: &[&str]| {
        let (_server, client) = start(program("lab").args(flags).env("CATALOGEN_MAX_RATE", "1"));
        (0..8)
            .map(|_| client.send("prompts/list", json!({})))
            .filter(|response| {
                response.status() == 429 && response.headers().contains_key("retry-after")
            })
            .count()
    };
    assert_eq!(refusals(&[]), 0);
    assert!(refusals(&["--public"]) > 0);
}

#[cfg(unix)]
#[test]
fn a_signal_drains_calls_and_ends_subscriptions() {
    let (mut server, client) = start(&mut program("lab"));
    let listening = client.send("subscriptions/listen", json!({ "notifications": {} }));
    let sleeping = client.send("tools/call", with_progress("sleep", json!({ "millis": 300 })));
    run(std::process::Command::new("kill").arg(server.child.id().to_string())).succeeded();
    assert_eq!(text(&client.messages(sleeping, "tools/call").last().unwrap()), r#"{"result":300}"#);
    assert_eq!(
        client.messages(listening, "subscriptions/listen").last().unwrap()["result"]["resultType"],
        "complete"
    );
    assert!(server.child.wait().unwrap().success());
}

/// Say who calls.
#[catalogen::mcp_tool]
fn whoami(#[mcp(from = "caller.sub")] subject: String) -> String {
    subject
}

#[test]
fn the_router_mounts_under_an_apps_own_layers() {
    let sign_in = async |mut request: axum::extract::Request| {
        request.extensions_mut().insert(Caller::new("ann"));
        request
    };
    let server = Server::builder("mounted", "1").functions(functions!(whoami)).build().unwrap();
    let routes =
        server.router(&Options::default()).unwrap().layer(axum::middleware::map_request(sign_in));
    let app = axum::Router::new().nest("/api", routes).fallback(async || "the app".into_response());
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let client = Client::new(&format!("http://{}/api/mcp", listener.local_addr().unwrap()));
    runtime.spawn(axum::serve(listener, app).into_future());
    assert_eq!(text(&client.call("whoami", json!({}))), "ann");
    assert_eq!(client.get("/other").text().unwrap(), "the app");
}

#[cfg(unix)]
#[test]
fn a_server_under_an_async_main_stops_cleanly() {
    let (mut server, _client) = start(&mut program("own-main"));
    run(std::process::Command::new("kill").arg(server.child.id().to_string())).succeeded();
    assert!(server.child.wait().unwrap().success(), "{}", server.stderr());
}
