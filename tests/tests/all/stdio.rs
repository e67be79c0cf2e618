//! The protocol on stdio.

use catalogen_tests::programs::{program, run};
use catalogen_tests::stdio::Client;
use catalogen_tests::{
    LEGACY, MODERN, assert_has, assert_lacks, eventually, request, text, tool_error,
};
use serde_json::{Value, json};

fn lab() -> Client {
    Client::start(&mut program("lab"))
}

fn await_running(client: &mut Client, count: u32) {
    eventually(|| (client.value("running", json!({}))["result"] == count).then_some(()));
}

#[test]
fn slow_handlers_hold_up_neither_calls_nor_cancellations() {
    let mut client = lab();
    let stuck = ["block", "block_async", "wait", "block", "block", "block_async"]
        .map(|tool| client.send_call(tool, json!({})));
    await_running(&mut client, 6);
    stuck.into_iter().for_each(|id| client.cancel(id));
    await_running(&mut client, 0);
    assert_eq!(client.finish(), [""; 0], "a cancelled call gets no response");
}

#[test]
fn a_blocking_handler_times_out() {
    let mut client = Client::start(program("lab").env("CATALOGEN_CALL_TIME", "50ms"));
    for tool in ["block", "block_async", "block", "wait"] {
        assert_has(client.error(tool, json!({})), "timed out");
    }
}

#[test]
fn calls_beyond_the_limit_wait_their_turn() {
    let mut client = Client::start(program("lab").env("CATALOGEN_MAX_CALLS", "1"));
    let first = client.send_call("wait", json!({}));
    let second = client.send_call("echo", json!({ "text": "a" }));
    assert!(client.ask("tools/list", json!({}))["result"]["tools"].is_array());
    client.cancel(first);
    assert_eq!(client.receive()["id"], second);
}

#[test]
fn at_the_end_of_input_calls_are_answered_and_subscriptions_end() {
    let mut client = lab();
    let listen = client
        .send("subscriptions/listen", json!({ "notifications": { "toolsListChanged": true } }));
    client.send_call("sleep", json!({ "millis": 100 }));
    let messages = client.finish();
    assert_eq!(messages[0]["method"], "notifications/subscriptions/acknowledged");
    assert!(
        messages
            .iter()
            .any(|message| message["result"]["_meta"]["io.modelcontextprotocol/subscriptionId"]
                == listen)
    );
    assert!(messages.iter().any(|message| message["params"]["requestId"] == listen));
    assert!(messages.iter().any(|message| message["result"]["structuredContent"]["result"] == 100));
}

#[test]
fn at_the_end_of_input_questions_end() {
    let mut client = lab();
    client.initialize("2025-11-25", json!({ "elicitation": {} }));
    client.send_call("introduce", json!({}));
    assert_has(tool_error(client.finish().last().unwrap()), "closed before the user answered");
}

#[test]
fn printing_and_panicking_harm_only_their_own_call() {
    let mut client = lab();
    let response = client.call("misbehave", json!({}));
    assert_eq!(response["error"]["code"], -32603);
    assert!(!response.to_string().contains("private"));
    assert_eq!(client.value("nested_runtime", json!({})), json!({ "result": 1 }));
    client.process.wait_for("a private reason");
    assert_has(client.process.stderr(), "a stray line");
}

#[test]
fn each_revision_gets_only_what_it_has() {
    for (revision, members, blocks) in [
        ("2024-11-05", "name description inputSchema", "text text"),
        ("2025-03-26", "name description inputSchema annotations", "audio text"),
        (
            "2025-06-18",
            "name title description inputSchema outputSchema annotations",
            "audio resource_link",
        ),
        (
            "2025-11-25",
            "name title description icons inputSchema outputSchema annotations",
            "audio resource_link",
        ),
    ] {
        let mut client = lab();
        assert_eq!(client.initialize(revision, json!({}))["result"]["protocolVersion"], revision);
        let tools = client.ask("tools/list", json!({}));
        let echo = tools["result"]["tools"]
            .as_array()
            .unwrap()
            .iter()
            .find(|tool| tool["name"] == "echo")
            .unwrap();
        assert_eq!(
            echo.as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(" "),
            members
        );
        let media = client.call("media", json!({}));
        assert_eq!(
            [0, 1]
                .map(|index| media["result"]["content"][index]["type"].as_str().unwrap())
                .join(" "),
            blocks
        );
        assert_eq!(
            client.call("echo", json!({ "text": "a" }))["result"]
                .get("structuredContent")
                .is_some(),
            members.contains("output")
        );
        assert_eq!(
            client.ask("resources/read", json!({ "uri": "lab://none" }))["error"]["code"],
            -32002
        );
    }
}

#[test]
fn the_eras_coexist_in_one_process() {
    let mut client = lab();
    assert_eq!(client.ask("ping", json!({}))["error"]["code"], -32601);
    client.capabilities = Value::Null;
    client.revision = LEGACY[0].to_owned();
    assert_eq!(client.ask("tools/list", json!({}))["error"]["code"], -32602);
    assert_eq!(client.ask("ping", json!({}))["error"], Value::Null);
    let future = json!({ "_meta": { "io.modelcontextprotocol/protocolVersion": "2099-01-01", "io.modelcontextprotocol/clientCapabilities": {} } });
    assert_eq!(client.ask("tools/list", future)["error"]["data"]["requested"], "2099-01-01");
    client.initialize("2025-06-18", json!({}));
    assert_eq!(client.ask("prompts/list", json!({}))["result"].get("resultType"), None);
    client.capabilities = json!({});
    client.revision = MODERN.to_owned();
    assert_eq!(client.ask("prompts/list", json!({}))["result"]["resultType"], "complete");
}

#[test]
fn only_one_revision_takes_batches() {
    let batch = json!([
        request(8, "ping", json!({}), &Value::Null),
        request(
            9,
            "tools/call",
            json!({ "name": "sleep", "arguments": { "millis": 1 } }),
            &Value::Null
        )
    ]);
    let mut client = lab();
    client.initialize("2025-03-26", json!({}));
    client.write(&batch);
    let responses = client.receive();
    assert_eq!((&responses[0]["id"], text(&responses[1])), (&json!(8), r#"{"result":1}"#));
    client.initialize("2025-11-25", json!({}));
    client.write(&batch);
    assert_eq!(client.receive()["error"]["code"], -32600);
}

#[test]
fn lists_come_in_pages() {
    let all = lab().ask("tools/list", json!({}))["result"]["tools"].as_array().unwrap().clone();
    let mut client = Client::start(program("lab").env("CATALOGEN_PAGE_SIZE", "4"));
    let mut params = json!({});
    let mut paged = Vec::new();
    while params.get("cursor") != Some(&Value::Null) {
        let page = client.ask("tools/list", params)["result"].take();
        assert!(page["tools"].as_array().unwrap().len() <= 4);
        paged.extend(page["tools"].as_array().unwrap().clone());
        params = json!({ "cursor": page["nextCursor"] });
    }
    assert_eq!(paged, all);
    assert_eq!(client.ask("tools/list", json!({ "cursor": "nonsense" }))["error"]["code"], -32602);
}

#[test]
fn progress_comes_only_when_asked_for() {
    let mut client = lab();
    let id =
        client.send("tools/call", json!({ "name": "block", "_meta": { "progressToken": "p" } }));
    assert_eq!(
        client.receive()["params"],
        json!({ "progressToken": "p", "progress": 0.0, "message": "blocking" })
    );
    client.cancel(id);
    client.value("sleep", json!({ "millis": 1 }));
}

#[test]
fn subscribers_hear_of_changes_in_both_eras() {
    let mut client = lab();
    let hears_of_change = |client: &mut Client| {
        client.send_call("touch", json!({}));
        assert!(
            [client.receive(), client.receive()]
                .iter()
                .any(|message| message["params"]["uri"] == "lab://me")
        );
    };
    let id = client.send(
        "subscriptions/listen",
        json!({ "notifications": { "resourceSubscriptions": ["lab://me", "lab://none"] } }),
    );
    assert_eq!(
        client.receive()["params"]["notifications"],
        json!({ "resourceSubscriptions": ["lab://me"] })
    );
    hears_of_change(&mut client);
    client.cancel(id);
    client.initialize("2025-11-25", json!({}));
    client.ask("resources/subscribe", json!({ "uri": "lab://me" }));
    hears_of_change(&mut client);
    client.ask("resources/unsubscribe", json!({ "uri": "lab://me" }));
    client.call("touch", json!({}));
    assert_eq!(client.finish(), [""; 0]);
}

#[test]
fn the_environment_names_the_caller_and_asks_for_a_log() {
    let mut client = Client::start(
        program("lab").env("CATALOGEN_CALLER_SUB", "ann").env("CATALOGEN_LOG", "info"),
    );
    let read = client.ask("resources/read", json!({ "uri": "lab://me" }));
    assert_eq!(
        (&read["result"]["contents"][0]["text"], &read["result"]["cacheScope"]),
        (&json!("ann"), &json!("private"))
    );
    let traceparent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
    client.ask("tools/call", json!({ "name": "echo", "arguments": { "text": "an argument" }, "_meta": { "traceparent": traceparent } }));
    let line = client.process.wait_for("tools/call");
    [
        "caller=\"ann\"",
        "name=\"echo\"",
        "outcome=\"ok\"",
        "duration_ms=",
        "0af7651916cd43dd8448eb211c80319c",
    ]
    .iter()
    .for_each(|part| assert_has(&line, part));
    assert_lacks(client.process.stderr(), "an argument");
}

#[test]
fn a_server_explains_its_command_line() {
    assert_has(run(program("lab").arg("--help")).succeeded(), "--http <ADDR>");
    assert_has(run(program("lab").arg("--htp")).failed(), "try --help");
}
