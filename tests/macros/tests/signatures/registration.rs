use std::io::Write as _;
use std::process::{Command, Stdio};
use std::sync::Arc;

use mcp::testing::Client;
use mcp::{Builder, functions, json};

use crate::serving;

mod counting {
    use std::sync::atomic::{AtomicU8, Ordering};

    use mcp::{mcp_impl, mcp_tool};

    #[derive(Default)]
    pub struct Counter(AtomicU8);

    #[mcp_impl]
    impl Counter {
        /// Count.
        #[mcp_tool]
        fn count(&self) -> u8 {
            self.0.fetch_add(1, Ordering::Relaxed)
        }

        /// Need no value.
        #[mcp_tool]
        fn zero() -> u8 {
            0
        }

        /// Exist nowhere.
        #[cfg(false)]
        #[mcp_tool]
        fn absent_method(&self) {}
    }

    /// Exist nowhere.
    #[mcp_tool]
    #[cfg(false)]
    fn absent_function() {}
}

mod rival {
    /// Count differently.
    #[mcp::mcp_tool]
    fn count() -> &'static str {
        "many"
    }
}

mod mistaken {
    #[mcp::mcp_type]
    struct Code(String);

    /// Limit a type that the macro cannot see into.
    #[mcp::mcp_tool]
    fn bounded(#[mcp(max = 1)] _code: Code) {}

    /// Have a default that the macro cannot evaluate.
    #[mcp::mcp_tool]
    fn defaulted(#[mcp(max = 1, default = 1 + 1)] _count: u8) {}
}

fn names(builder: Builder) -> Vec<String> {
    builder.manifest().unwrap()["tools"]
        .as_array()
        .unwrap()
        .iter()
        .map(|tool| tool["name"].as_str().unwrap().to_owned())
        .collect()
}

fn problems(builder: Builder) -> String {
    builder.build().err().unwrap().to_string()
}

#[test]
fn two_servers_share_a_binary() {
    let counter = Arc::new(counting::Counter::default());
    assert_eq!(names(serving(functions!(counting)).state(counter.clone())), ["count", "zero"]);
    let first = Client::new(serving(functions!(counting)).state(counter));
    let second = Client::new(serving(functions!(rival)));
    assert_eq!(
        [&first, &first, &second].map(|client| client.call("count", json!({})).unwrap()),
        [json!(0), json!(1), json!("many")]
    );
}

#[test]
fn mistakes_stop_the_start() {
    assert!(
        problems(serving(functions!(counting)))
            .contains("needs state of type `signatures::registration::counting::Counter`")
    );
    let both = serving(functions!(counting))
        .functions(functions!(rival))
        .state(counting::Counter::default());
    assert_eq!(problems(both), "tool `count`: `count` is defined twice; rename or remove one");
    assert!(problems(serving(functions!(std))).contains("`std` has no annotated functions"));
    assert!(problems(mcp::Server::builder("empty", "1")).contains("nothing to serve"));
    let expected = "tool `bounded`: parameter `code`: `max` applies to numbers; limit a string with `min_length` and `max_length`
tool `defaulted`: the default breaks a rule: `count` must be at most 1; got 2";
    assert_eq!(problems(serving(functions!(mistaken))), expected);
}

#[test]
fn a_library_is_served_only_when_named() {
    assert_eq!(catalogen_macro_tests::library_time(), "noon");
    assert!(!problems(serving(functions!())).contains("library"));
    assert_eq!(names(serving(functions!(catalogen_macro_tests))), ["library_time"]);

    let mut server = Command::new(env!("CARGO_BIN_EXE_with-library"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let meta = json!({ "io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {} });
    writeln!(
        server.stdin.take().unwrap(),
        "{}",
        json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": { "_meta": meta } })
    )
    .unwrap();
    let output = server.wait_with_output().unwrap();
    let list: mcp::serde_json::Value = mcp::serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        [0, 1].map(|index| &list["result"]["tools"][index]["name"]),
        ["library_time", "whereabouts"]
    );
    assert_eq!(output.stderr, b"looking for the place\n");
}

#[test]
fn a_packages_main_program_serves_its_library() {
    // With nothing to serve, it would not start.
    let output = Command::new(env!("CARGO_BIN_EXE_catalogen-macro-tests"))
        .stdin(Stdio::null())
        .output()
        .unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}
