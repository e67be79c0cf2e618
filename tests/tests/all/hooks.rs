//! Hooks around calls, and choosing tools.

use std::sync::{Arc, Mutex};

use catalogen::testing::Client;
use catalogen::{
    Builder, Context, Server, ToolError, functions, mcp_prompt, mcp_resource, mcp_tool,
};
use catalogen_tests::assert_has;
use serde_json::{Value, json};

fn server() -> Builder {
    Server::builder("hooks", "1").functions(functions!(self))
}

/// Double a number, on a thread that may block.
#[mcp_tool(read_only)]
fn double(#[mcp(default = 1)] number: u8) -> u8 {
    tokio::runtime::Handle::current().block_on(async { number * 2 })
}

/// Delete it all.
#[mcp_tool(confirm = "Sure?")]
fn wipe() {}

/// Offer `wipe`.
#[mcp_tool(read_only)]
fn unlock(context: &Context) -> Result<(), ToolError> {
    context.enable("wipe")
}

#[mcp_resource("notes://{id}")]
fn note(id: &str) -> String {
    id.to_owned()
}

#[mcp_prompt]
fn greet() -> &'static str {
    "Hello"
}

#[test]
fn hooks_see_each_checked_call_once_in_their_order_and_can_refuse_it() {
    let seen = Arc::<Mutex<Vec<String>>>::default();
    let log = seen.clone();
    let builder = server()
        .around(async move |call, next| {
            let line = format!("{} {} {}", call.kind(), call.name(), call.arguments());
            let result = next.run(call).await;
            log.lock()
                .unwrap()
                .push(format!("{line} {:?}", result.as_ref().ok().map(|response| response.json())));
            result
        })
        .around(async |call, next| {
            if call.hints().destructive {
                return Err(ToolError::new("Not today."));
            }
            if call.arguments().json("number") == Some("4") {
                tokio::task::yield_now().await;
            }
            next.run(call).await
        });
    let client = Client::new(builder).answering(|_| Some(json!(true)));
    assert_eq!(client.call("double", json!({})), Ok(json!(2)));
    assert_eq!(client.call("double", json!({ "number": "4" })), Ok(json!(8)));
    assert_has(client.call("double", json!({ "number": -1 })).unwrap_err(), "Invalid arguments");
    assert_eq!(client.call("wipe", json!({})), Err("Not today.".to_owned()));
    assert_eq!(client.read("notes://7").as_deref(), Ok("7"));
    assert_eq!(client.prompt("greet", json!({})).as_deref(), Ok("Hello"));
    let expected = [
        r#"tool double {"number":1} Some(Some("2"))"#,
        r#"tool double {"number":4} Some(Some("8"))"#,
        "tool wipe {} None",
        r#"resource note {"id":"7"} Some(None)"#,
        "prompt greet {} Some(None)",
    ];
    assert_eq!(*seen.lock().unwrap(), expected);
}

#[test]
fn tools_come_and_go_and_clients_are_told() {
    let readers = || server().retain_tools(|tool| tool.hints().read_only);
    let server = readers().build().unwrap();
    let (_runtime, client) = crate::request::mount(server.router(&Default::default()).unwrap());
    let names = || {
        let tools = client.ask("tools/list", json!({}))["result"]["tools"].take();
        Value::from_iter(tools.as_array().unwrap().iter().map(|tool| tool["name"].clone()))
    };
    assert_eq!(names(), json!(["double", "unlock"]));
    let refusal = client.call("wipe", json!({}))["error"]["message"].to_string();
    assert!(
        refusal.contains("is not among the tools") && refusal.matches("wipe").count() == 1,
        "{refusal}"
    );

    let stream = client
        .send("subscriptions/listen", json!({ "notifications": { "toolsListChanged": true } }));
    let mut changes = client.messages(stream, "subscriptions/listen");
    changes.next();
    client.call("unlock", json!({}));
    server.enable("wipe").unwrap();
    server.disable("double").unwrap();
    assert_eq!(names(), json!(["unlock", "wipe"]));
    assert_has(server.disable("wype").unwrap_err(), "did you mean `wipe`?");
    server.replace(readers()).unwrap();
    assert_eq!(names(), json!(["unlock", "wipe"]));
    server.close();
    assert_eq!(
        changes.filter(|message| message["method"] == "notifications/tools/list_changed").count(),
        3
    );
}
