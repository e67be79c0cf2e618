//! What an operator sees of a server, and how it stops.

use std::sync::{Arc, Barrier};

use catalogen::{Options, Server, functions, mcp_tool};
use catalogen_tests::programs::{Folder, program, run};
use catalogen_tests::stdio::Client;
use catalogen_tests::upstream::{self, Upstream};
use catalogen_tests::{assert_has, eventually, http, text};
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

const CATALOG: &str = "catalogen: 1\nname: desk\nsources: { desk: { http: '${URL}', retries: 0 }, db: { sqlite: a.db } }
tools:
  ticket: { description: Get., params: { id: integer }, returns: any, http: { source: desk, get: '/tickets/{id}' } }
  close: { description: Close., confirm: Sure?, http: { source: desk, post: /close } }
  count: { description: Count., returns: integer, sql: { source: db, query: select 1 } }";

fn folder() -> Folder {
    Folder::with(&[("catalog.yaml", CATALOG), ("a.db", "")])
}

/// Answers `/tickets/N` with the status N.
fn desk() -> Upstream {
    Upstream::start(|seen| {
        upstream::json(seen.uri.path().rsplit('/').next().unwrap().parse().unwrap_or(200), "{}")
    })
}

#[test]
fn json_logs_tell_outcomes_apart_and_name_a_refused_token() {
    let folder = folder();
    let desk = desk();
    let token = "ann-0123456789abcdef";
    let variables = [
        ("URL", &*desk.url),
        ("CATALOGEN_LOG", "info"),
        ("CATALOGEN_LOG_FORMAT", "json"),
        ("CATALOGEN_TOKEN_ANN", token),
    ];
    let (mut process, anyone) = http::start(folder.serve().envs(variables));
    let client = anyone.bearer(token).able(json!({ "elicitation": {} }));
    for id in [json!(200), json!("x"), json!(404), json!(500)] {
        client.call("ticket", json!({ "id": id }));
    }
    let asked = client.call("close", json!({}))["result"].take();
    let key = asked["inputRequests"].as_object().unwrap().keys().next().unwrap();
    client.ask("tools/call", json!({ "name": "close", "requestState": asked["requestState"], "inputResponses": { key: { "action": "decline" } } }));
    assert_eq!(anyone.bearer("eve-0123456789abcdef").send("tools/list", json!({})).status(), 401);
    process.wait_for("a token was refused");
    let log = process.stderr();
    assert!(!log.contains("0123456789"), "{log}");
    let lines =
        Vec::from_iter(log.lines().map(|line| serde_json::from_str::<Value>(line).expect(line)));
    let outcomes =
        lines.iter().filter_map(|line| Some((line["outcome"].as_str()?, line["source"].as_str())));
    let expected = [
        ("ok", None),
        ("invalid", None),
        ("not_found", None),
        ("upstream", Some("desk")),
        ("asked", None),
        ("declined", None),
    ];
    assert_eq!(Vec::from_iter(outcomes), expected);
    assert_eq!(lines.last().unwrap()["from"], "127.0.0.1");
}

#[test]
fn readiness_follows_the_sources_and_health_does_not() {
    let folder = folder();
    let desk = desk();
    let (_process, client) = http::start(folder.serve().env("URL", &desk.url));
    assert_eq!(client.get("/readyz").text().unwrap(), "ready\ndesk: ok\ndb: ok\n");
    drop(desk);
    std::fs::remove_file(folder.path("a.db")).unwrap();
    let report = eventually(|| Some(client.get("/readyz")).filter(|report| report.status() == 503));
    assert_eq!(report.text().unwrap(), "not ready\ndesk: down\ndb: down\n");
    assert_eq!(client.get("/healthz").text().unwrap(), "ok\n");
}

#[cfg(unix)]
#[test]
fn on_stdio_a_write_in_flight_outlasts_sigterm() {
    let meeting = Arc::new(Barrier::new(2));
    let theirs = meeting.clone();
    let desk = Upstream::start(move |_| {
        tokio::task::block_in_place(|| [theirs.wait(), theirs.wait()]);
        upstream::json(200, "{}")
    });
    let folder = folder();
    let mut client = Client::start(
        folder
            .serve()
            .env("URL", &desk.url)
            .env("CATALOGEN_CONFIRM", "host")
            .env("CATALOGEN_JOURNAL", folder.path("calls.jsonl")),
    );
    client.send_call("close", json!({}));
    meeting.wait();
    client.process.terminate();
    std::thread::sleep(std::time::Duration::from_millis(100));
    meeting.wait();
    assert_eq!(text(&client.receive()), "Done.");
    assert!(client.process.child.wait().unwrap().success());
    assert_has(folder.read("calls.jsonl"), r#""outcome":"ok""#);
}

#[test]
fn the_command_line_confirms_for_any_server() {
    let folder = folder();
    let desk = desk();
    let catalogen = program("catalogen");
    let call = |words: &[&str]| {
        run(folder
            .apart(words)
            .arg(catalogen.get_program())
            .args(["serve", "catalog.yaml"])
            .env("URL", &desk.url))
    };
    assert_has(call(&["call", "close", "--"]).failed(), "Pass --yes");
    assert_eq!(desk.take().len(), 0);
    assert_has(call(&["call", "close", "--yes", "--"]).succeeded(), "Done.");
}

type Jobs = mpsc::UnboundedSender<oneshot::Sender<u8>>;

/// Ask a task of the program's own.
#[mcp_tool]
async fn ask_actor(#[mcp(state)] jobs: &Jobs) -> anyhow::Result<u8> {
    let (reply, answer) = oneshot::channel();
    jobs.send(reply)?;
    Ok(answer.await?)
}

#[tokio::test(flavor = "current_thread")]
async fn tasks_of_the_callers_runtime_go_on_until_its_own_shutdown() {
    let (jobs, mut queue): (Jobs, _) = mpsc::unbounded_channel();
    tokio::spawn(async move { queue.recv().await.unwrap().send(7) });
    let server =
        Server::builder("own", "1").functions(functions!(ask_actor)).state(jobs).build().unwrap();
    let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut options = Options::default();
    options.http = Some(address.to_string());
    let calling = tokio::task::spawn_blocking(move || {
        eventually(|| std::net::TcpStream::connect(address).ok());
        http::Client::new(&format!("http://{address}/mcp")).call("ask_actor", json!({}))
    });
    let mut response = Value::Null;
    server.serve_until(&options, async { response = calling.await.unwrap() }).await.unwrap();
    assert_eq!(response["result"]["structuredContent"]["result"], 7);
    assert!(std::net::TcpStream::connect(address).is_err());
}

#[test]
fn a_misspelt_level_keeps_warnings_and_json_holds_every_line() {
    let catalog = format!("{CATALOG}\n  own: {{ description: Own., rust: true }}");
    let folder = Folder::with(&[("catalog.yaml", &catalog), ("a.db", "")]);
    let desk = desk();
    let variables = [
        ("URL", &*desk.url),
        ("CATALOGEN_LOG", "warning"),
        ("CATALOGEN_LOG_FORMAT", "json"),
        ("CATALOGEN_TOKEN_ANN", "ann-0123456789abcdef"),
    ];
    let (mut process, anyone) = http::start(folder.serve().envs(variables));
    anyone.bearer("eve-0123456789abcdef").send("tools/list", json!({}));
    process.wait_for("a token was refused");
    let log = process.stderr();
    assert_has(&log, "is written in Rust");
    assert!(log.lines().all(|line| serde_json::from_str::<Value>(line).is_ok()), "{log}");
}
