//! What a Rust handler receives and returns is what it says, or else an error.

use std::collections::BTreeMap;
use std::sync::Arc;

use catalogen::testing::Client;
use catalogen::{Builder, Server, functions, mcp_tool, mcp_type};
use catalogen_tests::programs::{Folder, program};
use catalogen_tests::{assert_has, stdio, text};
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

fn server() -> Builder {
    Server::builder("handlers", "1").functions(functions!(self)).state(0u8)
}

fn listed(tool: &str) -> Value {
    let manifest = server().manifest().unwrap();
    manifest["tools"].as_array().unwrap().iter().find(|one| one["name"] == tool).unwrap().clone()
}

/// Divide.
#[mcp_tool]
fn divide(a: f64, b: f64, #[mcp(state)] _state: &u8) -> BTreeMap<String, Vec<Option<f32>>> {
    [("q".to_owned(), vec![None, Some((a / b) as f32)])].into()
}

#[test]
fn a_number_that_json_cannot_hold_is_an_error() {
    let client = Client::new(server());
    assert_eq!(client.call("divide", json!({ "a": 1, "b": 2 })), Ok(json!({ "q": [null, 0.5] })));
    for (a, shown) in [(1, "holds inf"), (0, "holds NaN")] {
        assert_has(client.call("divide", json!({ "a": a, "b": 0 })).unwrap_err(), shown);
    }
}

#[test]
fn two_states_of_one_type_stop_the_start() {
    for builder in [server().state(1u8), server().state(Arc::new(1u8))] {
        assert_has(builder.build().err().unwrap(), "two states have the type `u8`");
    }
}

#[mcp_type]
#[derive(Debug)]
struct Patch {
    due: Option<Option<String>>,
    title: Option<String>,
}

#[derive(Debug, Deserialize, schemars::JsonSchema)]
#[expect(dead_code, reason = "they are shown with `Debug`")]
struct ByHand {
    #[serde(default, deserialize_with = "present")]
    due: Option<Option<u8>>,
    #[serde(default, deserialize_with = "present")]
    never_null: Option<u8>,
}

fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(json: D) -> Result<Option<T>, D::Error> {
    T::deserialize(json).map(Some)
}

/// Show what arrives.
#[mcp_tool]
fn show(
    #[mcp(max = 9)] n: Option<Option<u8>>,
    any: Option<Value>,
    patch: Option<Patch>,
    by_hand: Option<ByHand>,
) -> String {
    format!("{n:?} {any:?} {patch:?} {by_hand:?}")
}

#[test]
fn an_option_is_optional_and_a_double_option_takes_null() {
    let client = Client::new(server());
    for (arguments, shown) in [
        (json!({}), "None None None None"),
        (json!({ "n": null, "any": null, "patch": null }), "Some(None) None None None"),
        (json!({ "n": "3" }), "Some(Some(3))"),
        (json!({ "n": 10 }), "at most 9"),
        (json!({ "patch": {} }), "due: None, title: None"),
        (json!({ "patch": { "due": null, "title": null } }), "due: Some(None), title: None"),
        (json!({ "by_hand": { "due": null } }), "due: Some(None), never_null: None"),
        (json!({ "by_hand": { "never_null": null } }), "due: None, never_null: None"),
    ] {
        assert_has(format!("{:?}", client.call("show", arguments)), shown);
    }
    let schema = listed("show")["inputSchema"].take();
    assert!(jsonschema::is_valid(&schema, &json!({ "n": null, "patch": { "due": null } })));
    assert!(!jsonschema::is_valid(&schema, &json!({ "patch": { "title": null } })));
    assert!(!schema.to_string().contains("x-catalogen"), "{schema}");
}

macro_rules! models {
    ($($name:ident: $a:ident $b:ident $c:ident;)*) => {$(
        #[mcp_type]
        struct $name {
            id: u32,
            a: Option<Box<$a>>,
            b: Option<Box<$b>>,
            c: Option<Vec<$c>>,
        }
    )*};
}

models! {
    A: B C F; B: C D G; C: D E H; D: E F I; E: F G J; F: G H K;
    G: H I L; H: I J A; I: J K B; J: K L C; K: L A D; L: A B E;
}

/// Repeat a model.
#[mcp_tool]
fn linked(model: Option<A>) -> A {
    model.unwrap()
}

#[test]
fn models_that_link_to_each_other_make_a_small_schema_that_is_still_enforced() {
    let tool = listed("linked");
    assert!(tool.to_string().len() < 15_000, "{}", tool.to_string().len());
    assert_eq!(tool["inputSchema"]["properties"]["model"]["type"], "object");
    let client = Client::new(server());
    let call = |inner| client.call("linked", json!({ "model": { "id": 1, "c": [inner] } }));
    assert_eq!(call(json!({ "id": "2", "a": null })).unwrap()["c"][0]["id"], 2);
    assert_has(call(json!({ "id": 2, "idd": 3 })).unwrap_err(), "did you mean `id`?");

    let model = |n: usize| {
        format!(
            "  M{n}: {{ id: integer, a: 'M{}?', b: 'M{}?', c: [M{}] }}\n",
            (n + 1) % 30,
            (n + 2) % 30,
            (n + 5) % 30
        )
    };
    let catalog = format!(
        "catalogen: 1\nname: a\nsources: {{ api: {{ http: '${{API}}' }} }}\ntypes:\n{}\
         tools: {{ t: {{ description: T., params: {{ m: M1 }}, returns: M0, http: {{ source: api, post: /a }} }} }}",
        String::from_iter((0..30).map(model))
    );
    let manifest =
        Folder::with(&[("catalog.yaml", &catalog)]).catalogen(&["manifest", "catalog.yaml"]);
    assert!(manifest.succeeded().len() < 60_000);
}

#[mcp_type]
#[serde(tag = "by", rename_all = "lowercase")]
enum Delivery {
    Post { street: String },
    Mail { address: String },
}

#[mcp_type]
struct Order {
    note: Option<String>,
    #[serde(flatten)]
    delivery: Delivery,
}

/// Repeat an order.
#[mcp_tool]
fn order(order: Order) -> Order {
    order
}

#[test]
fn a_struct_that_flattens_an_enum_refuses_unknown_fields() {
    let call = |order| Client::new(server()).call("order", json!({ "order": order }));
    let sound = json!({ "note": "a", "by": "post", "street": "b" });
    assert_eq!(call(sound.clone()), Ok(sound));
    assert!(call(json!({ "note": null, "by": "mail", "address": "b" })).is_ok());
    assert_has(
        call(json!({ "notes": "a", "by": "post", "street": "b" })).unwrap_err(),
        "did you mean `note`?",
    );
}

#[test]
#[cfg(unix)]
fn a_child_process_gets_none_of_the_clients_requests() {
    let mut client = stdio::Client::start(&mut program("lab"));
    assert_eq!(client.value("spawn_reader", json!({}))["result"], 0);
    assert_eq!(text(&client.call("echo", json!({ "text": "a" }))), "a");
}

#[test]
fn a_handler_that_waits_for_its_cancellation_gets_to_clean_up() {
    let mut client = stdio::Client::start(&mut program("lab"));
    let id = client.send("tools/call", json!({ "name": "tidy", "_meta": { "progressToken": 1 } }));
    client.receive();
    client.cancel(id);
    client.process.wait_for("cleaned up");

    let mut hasty = stdio::Client::start(program("lab").env("CATALOGEN_CALL_TIME", "100ms"));
    assert_has(hasty.error("tidy", json!({})), "timed out");
    hasty.process.wait_for("cleaned up");
}
