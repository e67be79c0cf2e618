//! Generic blocks, shared receivers, trait objects, constants and `# Arguments`.

use std::sync::Arc;
use std::time::Duration;

use mcp::testing::Client;
use mcp::{Builder, functions, json, mcp_impl, mcp_prompt, mcp_resource, mcp_tool};

use crate::{listed, serving};

trait Store: Send + Sync {
    fn size(&self) -> u8;
}

impl Store for u8 {
    fn size(&self) -> u8 {
        *self
    }
}

struct Shop<S>(S);

#[mcp_impl]
impl<S: Store> Shop<S> {
    /// Count.
    #[mcp_tool]
    async fn count(self: Arc<Self>, #[mcp(state)] other: &dyn Store) -> u8 {
        mcp::tokio::task::yield_now().await;
        self.0.size() + other.size()
    }

    #[mcp_prompt]
    fn restock(self: &Arc<Self>, #[mcp(complete = Self::sizes)] size: u8) -> String {
        format!("{size} of {}", self.0.size())
    }

    fn sizes(&self, _: &str) -> Vec<u8> {
        vec![self.0.size()]
    }
}

const NAME: &str = "find-it";
const SCOPES: &[&str] = &["a", "b"];
const TIME: Duration = Duration::from_secs(1);
const CACHE: &str = "5m";
const URI: &str = "notes://{id}";

/// Find a file.
///
/// # Arguments
///
/// * `path` - Where to look,
///   from the top.
/// - **depth**: How far.
/// * `_limit` - Not this.
///
/// # Returns
///
/// Its size.
#[mcp_tool(name = NAME, title = concat!("Find", " it"), scopes = [SCOPES, "c"], timeout = TIME)]
fn find(
    path: &str,
    depth: usize,
    /// At most.
    _limit: Option<u8>,
) -> usize {
    path.len() + depth
}

#[mcp_resource(URI, cache = CACHE, private)]
fn note(id: &str) -> String {
    id.to_owned()
}

fn builder() -> Builder {
    serving(functions!(self)).state(Arc::new(2u8) as Arc<dyn Store>)
}

#[test]
fn a_generic_block_is_served_once_its_value_is_supplied() {
    let client = Client::new(builder().service(Shop(1u8)));
    assert_eq!(client.call("count", json!({})), Ok(json!(3)));
    assert_eq!(client.prompt("restock", json!({ "size": "5" })).as_deref(), Ok("5 of 1"));
    let problems = builder().state(Shop(1u8)).build().err().unwrap().to_string();
    assert!(problems.contains("Shop::count` is a method of a generic type"), "{problems}");
}

#[test]
fn constants_and_an_arguments_section_describe_a_function() {
    let client = Client::new(builder().service(Shop(1u8)));
    let tool = listed(&client, NAME);
    assert_eq!(tool["title"], "Find it");
    assert_eq!(tool["description"], "Find a file.\n\n# Returns\n\nIts size.");
    for (name, start) in
        [("path", "Where to look, from the top."), ("depth", "How far."), ("limit", "At most.")]
    {
        let description = &tool["inputSchema"]["properties"][name]["description"];
        assert!(description.as_str().unwrap().starts_with(start), "{description}");
    }
    assert_eq!(
        client.request("resources/read", json!({ "uri": "notes://a" })).unwrap()["ttlMs"],
        300_000
    );
    let client = client.caller(mcp::Caller::new("ann").with_scopes(["a", "c"]));
    assert_eq!(client.call(NAME, json!({})), Err("This needs the scope `a b c`".to_owned()));
}
