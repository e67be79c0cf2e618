//! Results with blocks and notes, and who reads which error.

use anyhow::Context as _;
use catalogen::testing::Client;
use catalogen::{
    Audience, Builder, Content, Errors, Server, Structured, ToolError, functions, mcp_tool,
};
use catalogen_tests::{LEGACY, assert_has};
use serde_json::json;

fn server() -> Builder {
    Server::builder("results", "1").functions(functions!(self))
}

/// Chart.
#[mcp_tool(meta = json!({ "example.com/cost": 1 }))]
fn chart(caption: Option<&str>) -> Structured<u8> {
    let picture = Content::image("x", "image/png")
        .audience([Audience::User])
        .priority(2.0)
        .meta(json!({ "a": 1 }));
    let result = Structured::new(7).with(picture).meta(json!({ "example.com/took": 3 }));
    caption.into_iter().fold(result, Structured::with)
}

/// Tell.
#[mcp_tool(structured = false)]
fn tell() -> &'static str {
    "once"
}

/// Fail.
#[mcp_tool]
fn screenshot() -> Result<(), ToolError> {
    Err(ToolError::new("No such button.").with(Content::image("x", "image/png")))
}

#[test]
fn blocks_data_and_notes_reach_each_revision() {
    let (_runtime, modern) =
        crate::request::mount(server().build().unwrap().router(&Default::default()).unwrap());
    let picture = json!({ "type": "image", "data": "eA==", "mimeType": "image/png", "annotations": { "audience": ["user"], "priority": 1.0 }, "_meta": { "a": 1 } });
    let as_text = json!({ "type": "text", "text": r#"{"result":7}"# });
    let caption = json!({ "type": "text", "text": "Seven" });
    for client in [modern.clone(), modern.session(LEGACY[0], json!({}))] {
        let result = client.call("chart", json!({}))["result"].take();
        assert_eq!(result["content"], json!([as_text, picture]));
        assert_eq!(
            (&result["structuredContent"]["result"], &result["_meta"]["example.com/took"]),
            (&json!(7), &json!(3))
        );
        assert_eq!(
            client.call("chart", json!({ "caption": "Seven" }))["result"]["content"],
            json!([picture, caption])
        );
        assert_eq!(client.call("tell", json!({})).to_string().matches("once").count(), 1);
        let failure = client.call("screenshot", json!({}))["result"].take();
        assert_eq!(
            (&failure["isError"], &failure["content"][1]["type"]),
            (&json!(true), &json!("image"))
        );
    }
    let oldest = modern.session(LEGACY[3], json!({})).call("chart", json!({ "caption": "Seven" }));
    assert_eq!(oldest["result"]["content"], json!([as_text, picture, caption]));
    let tools = server().manifest().unwrap()["tools"].take();
    assert_eq!(tools[0]["_meta"], json!({ "example.com/cost": 1 }));
}

#[derive(Debug, thiserror::Error)]
enum Own {
    #[error("cannot open the shelf")]
    Shelf(#[source] std::io::Error),
    #[error(transparent)]
    Told(ToolError),
    #[error(transparent)]
    Other(anyhow::Error),
}

/// Fail in one of many ways.
#[mcp_tool]
fn fail(how: &str) -> Result<(), Own> {
    let disk = || std::io::Error::other("secret");
    let told = || ToolError::new("Told.");
    Err(match how {
        "thiserror" => Own::Shelf(disk()),
        "anyhow" => Own::Other(anyhow::Error::new(disk()).context("reading")),
        "transparent" => Own::Told(told()),
        "context" => {
            Own::Other(Err::<(), _>(disk()).context(told()).context("secret").unwrap_err())
        }
        "internal" => Own::Told(ToolError::internal(disk())),
        "withheld" => Own::Told(ToolError::internal(ToolError::new("secret"))),
        _ => panic!("secret"),
    })
}

/// Fail with text.
#[mcp_tool(errors = "visible")]
fn shown() -> Result<(), String> {
    Err("No such path.".to_owned())
}

/// Fail with text.
#[mcp_tool(errors = "hidden")]
fn kept() -> Result<(), String> {
    Err("secret".to_owned())
}

#[test]
fn the_model_reads_only_the_errors_that_it_may() {
    let hidden = "Internal error; the server's log has the details";
    for errors in [Errors::Hidden, Errors::Visible] {
        let client = Client::new(server().errors(errors));
        let or_hidden = |text| if errors == Errors::Visible { text } else { hidden };
        for (how, expected) in [
            ("thiserror", or_hidden("cannot open the shelf: secret")),
            ("anyhow", or_hidden("reading: secret")),
            ("transparent", "Told."),
            ("context", "Told."),
            ("internal", hidden),
            ("withheld", hidden),
            ("panic", hidden),
        ] {
            assert_eq!(client.call("fail", json!({ "how": how })).unwrap_err(), expected, "{how}");
        }
        assert_has(client.call("shown", json!({})).unwrap_err(), "No such path.");
        assert_eq!(client.call("kept", json!({})).unwrap_err(), hidden);
    }
}

/// Fail to read.
#[catalogen::mcp_resource("shelf://top")]
fn shelf() -> std::io::Result<String> {
    Err(std::io::Error::other("The shelf is down."))
}

#[test]
fn a_resource_that_fails_visibly_is_the_servers_fault() {
    let router = server().errors(Errors::Visible).build().unwrap().router(&Default::default());
    let (_runtime, client) = crate::request::mount(router.unwrap());
    let error = client.ask("resources/read", json!({ "uri": "shelf://top" }))["error"].take();
    assert_eq!(error, json!({ "code": -32603, "message": "The shelf is down." }));
}
