//! One caller, or one source, does not stop the rest.

use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::process::Command;

use catalogen_tests::programs::{Folder, Process, program};
use catalogen_tests::stdio::{self, agreeing};
use catalogen_tests::{MODERN, assert_has, eventually, http, request, text};
use serde_json::{Value, json};

const GREEDY: &str = "greedy-0123456789abcdef";
const MODEST: &str = "modest-0123456789abcdef";

/// A server, and a client with each token.
fn start(command: &mut Command) -> (Process, http::Client, http::Client) {
    command.env("CATALOGEN_TOKEN_GREEDY", GREEDY).env("CATALOGEN_TOKEN_MODEST", MODEST);
    let (server, client) = http::start(command.env("CATALOGEN_MAX_RATE", "100000"));
    (server, client.bearer(GREEDY), client.bearer(MODEST))
}

/// A catalog with several tools on a service that never answers, and a search.
fn hung_service() -> (Folder, TcpListener) {
    let service = TcpListener::bind("127.0.0.1:0").unwrap();
    let tool = |n| {
        format!(
            "  hang{n}: {{ description: T., returns: any, http: {{ source: api, get: /a }} }}\n"
        )
    };
    let catalog = format!(
        "catalogen: 1\nname: a\nsources:\n  api: {{ http: 'http://{}', timeout: 60s }}\n  \
         help: {{ articles: [{{ title: Refunds, body: Ask us. }}] }}\ntools:\n{}  \
         hasty: {{ description: T., timeout: 300ms, returns: any, http: {{ source: api, get: /a }} }}\n  \
         search: {{ description: T., timeout: 20s, search: help }}",
        service.local_addr().unwrap(),
        String::from_iter((0..8).map(tool)),
    );
    (Folder::with(&[("catalog.yaml", &catalog)]), service)
}

/// Sends a call with a chunked body, and does not wait for the answer.
fn send_chunked(client: &http::Client, tool: &str) -> TcpStream {
    let body = request(1, "tools/call", json!({ "name": tool }), &json!({})).to_string();
    let mut socket = TcpStream::connect(client.url.split('/').nth(2).unwrap()).unwrap();
    write!(
        socket,
        "POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {GREEDY}\r\n\
         Content-Type: application/json\r\nMCP-Protocol-Version: {MODERN}\r\nMcp-Method: tools/call\r\n\
         Mcp-Name: {tool}\r\nTransfer-Encoding: chunked\r\n\r\n{:x}\r\n{body}\r\n0\r\n\r\n",
        body.len()
    )
    .unwrap();
    socket
}

#[test]
fn calls_to_a_hung_service_hold_up_no_search() {
    let (folder, service) = hung_service();
    let (_server, greedy, modest) = start(&mut folder.serve());
    let _calls: Vec<_> =
        (0..300).map(|n| send_chunked(&greedy, &format!("hang{}", n % 8))).collect();
    let _hanging: Vec<_> = service.incoming().take(128).collect();
    for client in [&modest, &greedy] {
        assert_has(text(&client.call("search", json!({ "query": "refunds" }))), "Refunds");
    }
    let padded =
        format!("{}{}", " ".repeat(1 << 20), request(1, "tools/list", json!({}), &json!({})));
    let lister = modest.with("mcp-protocol-version", MODERN).with("mcp-method", "tools/list");
    assert_eq!(lister.post(padded).status(), 200);
    // The wait for a place counts in the timeout, and the other token has a place at that service.
    assert_has(greedy.call("hasty", json!({})), "did not run");
    assert_has(modest.call("hasty", json!({})), "timed out after 300ms");
}

#[test]
fn on_stdio_one_source_leaves_room_for_the_others() {
    let (folder, _service) = hung_service();
    let mut client = stdio::Client::start(&mut folder.serve());
    (0..300).for_each(|n| _ = client.send_call(&format!("hang{}", n % 8), json!({})));
    assert_has(text(&client.call("search", json!({ "query": "refunds" }))), "Refunds");
}

#[test]
fn one_token_cannot_take_all_subscriptions_or_tasks() {
    let (_server, greedy, modest) = start(program("lab").env("CATALOGEN_MAX_STREAMS", "4"));
    let able = json!({ "extensions": { "io.modelcontextprotocol/tasks": {} } });
    for (method, params) in [
        ("subscriptions/listen", json!({ "notifications": {} })),
        ("tools/call", json!({ "name": "block" })),
    ] {
        let open = |client: &http::Client| {
            let mut messages =
                client.messages(client.able(able.clone()).send(method, params.clone()), method);
            messages.next().filter(|first| first["error"]["code"] != 429).map(|_| messages)
        };
        let taken: Vec<_> = (0..6).filter_map(|_| open(&greedy)).collect();
        assert_eq!(taken.len(), 3, "{method}");
        assert!(open(&modest).is_some(), "{method}");
    }
}

#[test]
fn task_results_take_no_room_from_confirmations_or_from_other_callers() {
    let (_server, greedy, modest) = start(&mut program("lab"));
    let able = json!({ "elicitation": {}, "extensions": { "io.modelcontextprotocol/tasks": {} } });
    let [greedy, modest] = [greedy, modest].map(|client| client.able(able.clone()));
    let report = |client: &http::Client| {
        let id = client.call("report", json!({ "bytes": 8 << 20 }))["result"]["taskId"].take();
        eventually(|| {
            let task: Value = client.send("tasks/get", json!({ "taskId": id })).json().unwrap();
            (task["result"]["status"] != "working").then(|| task["result"]["error"].clone())
        })
    };
    let refusal = (0..20).map(|_| report(&greedy)).find(|error| !error.is_null());
    assert_has(refusal.unwrap(), "its result could not be kept");
    assert!(report(&modest).is_null());
    for client in [greedy, modest] {
        let call = json!({ "name": "pay", "arguments": { "amount": 1 } });
        let question = client.ask("tools/call", call.clone());
        text(&client.ask("tools/call", agreeing(call, &question)));
    }
}

#[test]
fn a_cancelled_handler_keeps_its_place_while_it_blocks() {
    let mut client = stdio::Client::start(program("lab").env("CATALOGEN_MAX_CALLS", "1"));
    let call = json!({ "name": "stubborn", "arguments": { "millis": 500 }, "_meta": { "progressToken": 1 } });
    let id = client.send("tools/call", call);
    client.receive();
    client.cancel(id);
    assert_eq!(client.value("running", json!({}))["result"], 0);
}

#[test]
#[cfg(target_os = "linux")]
fn the_soft_limit_on_open_files_is_raised() {
    let mut shell = Command::new("sh");
    shell
        .args(["-c", "ulimit -n 2000; ulimit -Sn 64; exec \"$0\" \"$@\""])
        .arg(program("lab").get_program());
    let (_server, client) = http::start(&mut shell);
    let address = client.url.split('/').nth(2).unwrap();
    let _idle: Vec<_> = (0..100).map(|_| TcpStream::connect(address).unwrap()).collect();
    assert_eq!(text(&client.call("echo", json!({ "text": "a" }))), "a");
}
