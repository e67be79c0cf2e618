//! The reference search in a bare loop or a bare axum handler. Also the REST service.

use anyhow::Result;
use axum::body::Bytes;
use axum::routing::{get, post};
use serde_json::{Value, json};
use workload::{Found, Search, bare};

fn search(search: Search) -> Result<Found> {
    Ok(search.run())
}

/// A thousand records of a kilobyte each.
fn all_items() -> Bytes {
    let item = |id: usize| {
        let event = |day: usize| json!({ "at": format!("2026-03-{day:02}T09:30:00Z"), "by": { "id": day, "name": "Night shift" }, "note": "Counted, and moved to the \"front\" shelf." });
        json!({ "id": id, "name": "Enamel mug", "stock": 42, "tags": ["kitchen", "sale"], "history": Value::from_iter((1..=8).map(event)) })
    };
    json!({ "total": 1000, "items": Value::from_iter((1..=1000).map(item)) }).to_string().into()
}

fn main() -> Result<()> {
    let Some(address) = workload::address() else { return bare::serve(search) };
    let json = [("content-type", "application/json")];
    let all_items = all_items();
    let routes = axum::Router::new()
        .route("/mcp", post(async move |body: Bytes| (json, bare::answer(&body, search).unwrap())))
        .route("/items", get(async move || (json, all_items)))
        .route(
            "/items/{id}",
            get(async move || (json, r#"{"id":1,"name":"Enamel mug","stock":42}"#)),
        )
        .route("/v1/{signal}", post(async |_: Bytes| ()));
    let serve = async { axum::serve(tokio::net::TcpListener::bind(address).await?, routes).await };
    Ok(tokio::runtime::Runtime::new()?.block_on(serve)?)
}
