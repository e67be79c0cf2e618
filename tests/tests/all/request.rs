//! What a handler learns of its request, and what is completed and listed at run time.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use axum::{Extension, Router};
use catalogen::{
    Builder, Caller, Completion, Context, Limits, ListQuery, ListedResource, ResourcePage, Server,
    ToolError, functions, mcp_prompt, mcp_resource, mcp_tool, testing,
};
use catalogen_tests::{LEGACY, assert_has, http};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

pub fn mount(app: Router) -> (Runtime, http::Client) {
    let runtime = Runtime::new().unwrap();
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let client = http::Client::new(&format!("http://{}/mcp", listener.local_addr().unwrap()));
    runtime.spawn(axum::serve(listener, app).into_future());
    (runtime, client)
}

fn server() -> Builder {
    Server::builder("request", "1").functions(functions!(self)).state(Shelf(7))
}

#[derive(Clone)]
struct Tenant(&'static str);

#[derive(Default)]
struct Visits(AtomicU8);

/// Say what is known.
#[mcp_tool]
fn about(context: &Context) -> Value {
    json!({
        "region": context.header("X-Region"),
        "tenant": context.extension::<Tenant>().map(|tenant| tenant.0),
        "client": context.client().map(|client| client.name),
        "run": context.meta("example.com/run"),
        "visits": context.session::<Visits>().map(|visits| visits.0.fetch_add(1, Relaxed)),
    })
}

#[test]
fn a_handler_sees_its_request_and_its_own_session() {
    let routes = server().build().unwrap().router(&Default::default()).unwrap();
    let (_runtime, client) = mount(routes.layer(Extension(Tenant("acme"))));
    let about = |client: &http::Client, meta: Value| {
        let response = client.ask("tools/call", json!({ "name": "about", "_meta": meta }));
        response["result"]["structuredContent"]["result"].clone()
    };
    let meta = json!({ "example.com/run": [1], "io.modelcontextprotocol/clientInfo": { "name": "new", "version": "2" } });
    assert_eq!(
        about(&client.with("x-region", "eu"), meta),
        json!({ "region": "eu", "tenant": "acme", "client": "new", "run": [1], "visits": null })
    );
    let [first, second] = [(); 2].map(|()| client.session(LEGACY[0], json!({})));
    let visits = [&first, &first, &second].map(|client| about(client, json!({}))["visits"].take());
    assert_eq!(visits, [0, 1, 0]);
    assert_eq!(about(&first, json!({}))["client"], "tests");
}

struct Shelf(usize);

async fn cities(shelf: &Shelf, completion: Completion) -> Result<Vec<String>, ToolError> {
    tokio::task::yield_now().await;
    let country = completion.argument("country").ok_or("Choose a country first.")?;
    Ok(vec![format!("{} {country} {}", completion.typed, shelf.0)])
}

async fn countries(typed: &str) -> Vec<usize> {
    vec![typed.len()]
}

#[mcp_prompt]
fn trip(
    #[mcp(complete = countries)] country: &str,
    #[mcp(complete = cities)] city: &str,
) -> String {
    format!("{city}, {country}")
}

#[test]
fn a_completer_can_wait_and_sees_the_other_arguments() {
    let complete = |name: &str, context: Value| {
        let params = json!({ "ref": { "type": "ref/prompt", "name": "trip" }, "argument": { "name": name, "value": "Bo" }, "context": context });
        testing::Client::new(server())
            .request("completion/complete", params)
            .map(|result| result["completion"]["values"].clone())
    };
    assert_eq!(
        complete("city", json!({ "arguments": { "country": "de" } })),
        Ok(json!(["Bo de 7"]))
    );
    assert_eq!(complete("city", json!({})), Err("Choose a country first.".to_owned()));
    assert_eq!(complete("country", json!(null)), Ok(json!(["2"])));
}

fn books(shelf: &Shelf) -> Vec<ListedResource> {
    (0..shelf.0).map(|id| ListedResource::new(format!("books://{id}"), "book")).collect()
}

async fn rows(query: ListQuery) -> ResourcePage {
    let start = query.cursor.map_or(0, |cursor| cursor.parse().unwrap());
    let row = |id| ListedResource::new(format!("rows://{id}"), "row").size(1);
    ResourcePage {
        resources: (start..start + 4).map(row).collect(),
        next_cursor: (start == 0).then(|| "4".to_owned()),
    }
}

fn secrets() -> Vec<ListedResource> {
    vec![ListedResource::new("secrets://0", "secret")]
}

#[mcp_resource("about://all")]
fn fixed() -> &'static str {
    ""
}

#[mcp_resource("books://{id}", list = books, mime_type = "text/markdown")]
fn book(id: u8) -> u8 {
    id
}

#[mcp_resource("rows://{id}", list = rows)]
fn row(id: u8) -> u8 {
    id
}

#[mcp_resource("secrets://{id}", list = secrets, scopes = "staff")]
fn secret(id: u8) -> u8 {
    id
}

#[test]
fn resources_are_listed_once_each_at_any_size_of_page() {
    let books = (0..7).map(|id| format!("books://{id}"));
    let rows = (0..8).map(|id| format!("rows://{id}"));
    let expected = Vec::from_iter(["about://all".to_owned()].into_iter().chain(books).chain(rows));
    for page_size in [1, 3, 8, 1000] {
        let mut limits = Limits::default();
        limits.page_size = page_size;
        let client = testing::Client::new(server().limits(limits))
            .caller(Caller::new("ann").with_scopes(["other"]));
        let mut listed = Vec::new();
        let mut params = json!({});
        loop {
            let page = client.request("resources/list", params).unwrap();
            let resources = page["resources"].as_array().unwrap();
            assert!(resources.len() <= page_size && page["cacheScope"] == "private", "{page}");
            listed.extend(resources.clone());
            let Some(cursor) = page.get("nextCursor") else { break };
            params = json!({ "cursor": cursor });
        }
        assert_eq!(Vec::from_iter(listed.iter().map(|one| one["uri"].as_str().unwrap())), expected);
        assert_eq!(
            listed[1],
            json!({ "uri": "books://0", "name": "book", "mimeType": "text/markdown" })
        );
        assert_has(
            client.request("resources/list", json!({ "cursor": "~x" })).unwrap_err(),
            "Invalid cursor",
        );
    }
}
