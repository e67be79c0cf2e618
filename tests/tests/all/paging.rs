//! Lists that the model continues with a cursor.

use std::collections::HashMap;

use axum::response::IntoResponse;
use catalogen_tests::programs::{Folder, run};
use catalogen_tests::stdio::Client;
use catalogen_tests::upstream::{self, Seen, Upstream};
use catalogen_tests::{assert_has, http, tool_error};
use serde_json::{Value, json};

const TICKETS: usize = 132;
const PAGE: usize = 30;

/// Every usual way to the next page at once, whichever way the request names its own.
fn tickets(seen: &Seen) -> axum::response::Response {
    let url = reqwest::Url::parse(&format!("http://proxied.example{}", seen.uri)).unwrap();
    let query: HashMap<_, _> = url.query_pairs().collect();
    assert_eq!(query["state"], "a b&c");
    let number = |name: &str| query.get(name).map(|value| value.parse::<usize>().unwrap());
    let body: Value = serde_json::from_str(&seen.body).unwrap_or_default();
    let in_body = body["paging"]["from"].as_u64().map(|from| from as usize);
    let of_page = number("page").map(|page| ((page - 1) * PAGE).min(TICKETS / PAGE * PAGE));
    let start =
        number("from").or(number("after").map(|id| id + 1)).or(of_page).or(in_body).unwrap_or(0);
    let end = (start + PAGE).min(TICKETS);
    let items =
        Value::from_iter((start..end).map(|id| json!({ "id": id, "text": "x".repeat(id * 7) })));
    let next =
        (end < TICKETS).then(|| format!("http://proxied.example/tickets?state=a+b%26c&from={end}"));
    let answer = json!({ "data": items, "more": next.is_some(), "next": next, "from": next.as_ref().map(|_| end) });
    let link = next
        .filter(|_| seen.header("x-links") == "yes")
        .map(|url| [("link", format!("<{url}>; rel=next"))]);
    (link, upstream::json(200, answer)).into_response()
}

fn folder(request: &str) -> Folder {
    let catalog = format!(
        "catalogen: 1\nname: desk\nsources: {{ desk: {{ http: '${{URL}}' }} }}\ntools:
  tickets:
    description: List tickets.
    read_only: true
    params: {{ state: string }}
    returns: [{{ fields: {{ id: integer, text: string }} }}]
    http: {{ source: desk, select: data, paging: true, {request} }}"
    );
    Folder::with(&[("catalog.yaml", &catalog)])
}

fn ids(pages: Vec<Vec<Value>>) -> Vec<usize> {
    pages.concat().iter().map(|item| item["id"].as_u64().unwrap() as usize).collect()
}

#[test]
fn every_way_to_a_next_page_gives_each_item_once() {
    let service = Upstream::start(tickets);
    for request in [
        "get: /tickets, pages: { next: next }",
        "get: /tickets, headers: { X-Links: 'yes' }, pages: { link_header: true }",
        "get: /tickets, pages: { cursor: from, param: from }",
        "get: /tickets, pages: { cursor: data.-1.id, param: after, more: more }",
        "get: /tickets, pages: { number: page }",
        "get: /tickets, pages: { offset: from }",
        "post: /tickets, query: true, pages: { cursor: from, param: paging.from, in_body: true }",
        "post: /tickets, query: [state], json: { paging: { size: 30 } }, pages: { offset: paging.from, in_body: true }",
    ] {
        let folder = folder(request);
        let mut client = Client::start(folder.serve().env("URL", &service.url));
        let pages = client.pages("tickets", json!({ "state": "a b&c", "cursor": "" }));
        let is_full = |page: &Vec<Value>| {
            (1..=10_000).contains(&json!(page).to_string().len()) && !page.is_empty()
        };
        assert!(pages.iter().all(is_full), "{request}");
        assert_eq!(ids(pages), Vec::from_iter(0..TICKETS), "{request}");
    }
}

#[test]
fn a_cursor_is_short_and_fits_only_its_caller_and_its_arguments() {
    let service = Upstream::start(tickets);
    let folder = folder("get: /tickets, pages: { next: next }");
    let tokens = [
        ("CATALOGEN_TOKEN_ANN", "ann-0123456789abcdef"),
        ("CATALOGEN_TOKEN_BO", "bo-0123456789abcdef"),
    ];
    let (_server, client) = http::start(folder.serve().env("URL", &service.url).envs(tokens));
    let [ann, bo] = tokens.map(|(_, token)| client.bearer(token));
    let first = ann.call("tickets", json!({ "state": "a b&c" }));
    let cursor = first["result"]["structuredContent"]["next_cursor"].as_str().unwrap();
    assert!(cursor.len() <= 64, "{cursor}");
    service.take();
    for (caller, state, cursor) in
        [(&bo, "a b&c", cursor), (&ann, "other", cursor), (&ann, "a b&c", &cursor[1..])]
    {
        let response = caller.call("tickets", json!({ "state": state, "cursor": cursor }));
        assert_has(tool_error(&response), "This `cursor` does not fit");
    }
    assert_eq!(service.take().len(), 0);
    let second = ann.call("tickets", json!({ "cursor": cursor, "state": "a b&c" }));
    assert_eq!(second["result"]["structuredContent"]["result"][0]["id"], PAGE);
}

fn table(query: &str) -> (Folder, rusqlite::Connection) {
    let catalog = format!(
        "catalogen: 1\nname: rows\nsources: {{ db: {{ sqlite: t.db }} }}\ntools:
  rows:
    description: List rows.
    max_rows: 10
    returns: [{{ fields: {{ id: integer, text: string? }} }}]
    sql: {{ source: db, paging: true, query: '{query}' }}"
    );
    let folder = Folder::with(&[("catalog.yaml", &catalog)]);
    let database = rusqlite::Connection::open(folder.path("t.db")).unwrap();
    let rows = "create table t as with recursive n(id) as (select 1 union all select id + 1 from n where id < 30)
                select id, null as text from n";
    database.execute_batch(rows).unwrap();
    (folder, database)
}

#[test]
fn rows_come_in_pages_and_a_list_that_shifts_is_noticed() {
    let (folder, database) = table("select * from t order by id -- the key");
    let mut client = Client::start(&mut folder.serve());
    let pages = client.pages("rows", json!({}));
    assert_eq!(Vec::from_iter(pages.iter().map(Vec::len)), [10, 10, 10]);
    assert_eq!(ids(pages), Vec::from_iter(1..=30));

    let next = json!({ "cursor": client.value("rows", json!({}))["next_cursor"] });
    database.execute_batch("insert into t values (-1, null), (0, null)").unwrap();
    let page = client.value("rows", next.clone());
    assert_eq!((&page["result"][0]["id"], page.get("truncated")), (&json!(11), None));
    database.execute_batch("delete from t where id < 5").unwrap();
    assert_has(&client.value("rows", next)["truncated"], "The list has changed");
}

#[test]
fn a_row_that_moves_or_shares_its_id_hides_no_other() {
    for (query, change) in [
        (
            "select id from t order by coalesce(text, id), id",
            "update t set text = 15 where id = 10",
        ),
        ("select 1 as id, id || 0 as text from t order by t.id", "delete from t where id = 1"),
    ] {
        let (folder, database) = table(query);
        let mut client = Client::start(&mut folder.serve());
        let next = json!({ "cursor": client.value("rows", json!({}))["next_cursor"] });
        let first_unseen = client.value("rows", next.clone())["result"][0].clone();
        database.execute_batch(change).unwrap();
        assert_eq!(client.value("rows", next)["result"][0], first_unseen, "{query}");
    }
}

#[test]
fn pages_that_count_from_zero_or_end_at_zero_give_each_item_once() {
    let service = Upstream::start(|seen| {
        let page = seen.uri.query().and_then(|query| query.split_once("page="));
        let page: usize = page.map_or(0, |(_, number)| number.parse().unwrap());
        let items = Value::from_iter((page < 3).then(|| json!({ "id": page, "text": "" })));
        upstream::json(200, json!({ "data": items, "number": page, "next": (page + 1) % 3 }))
    });
    for pages in ["number: page", "cursor: next, param: page"] {
        let folder = folder(&format!("get: /tickets, pages: {{ {pages} }}"));
        let mut client = Client::start(folder.serve().env("URL", &service.url));
        assert_eq!(ids(client.pages("tickets", json!({ "state": "a" }))), [0, 1, 2], "{pages}");
    }
}

#[test]
fn a_row_that_is_too_large_does_not_end_the_list() {
    let (folder, database) = table("select * from t where id < 4 order by id");
    database.execute_batch("update t set text = hex(zeroblob(200000)) where id = 2").unwrap();
    let mut client = Client::start(&mut folder.serve());
    let mut seen = Vec::new();
    let mut arguments = json!({});
    for _ in 0..3 {
        let page = client.value("rows", arguments);
        arguments = json!({ "cursor": page["next_cursor"] });
        seen.push((page["result"][0]["id"].as_u64(), page.get("truncated").is_some()));
    }
    assert_eq!(seen, [(Some(1), false), (None, true), (Some(3), false)]);
    assert!(arguments["cursor"].is_null());
}

#[test]
fn the_command_line_continues_a_list_in_another_process() {
    let (folder, _) = table("select * from t order by id");
    let call = |more: &[&str]| -> Value {
        let printed =
            run(&mut folder.apart(&[&["call", "catalog.yaml", "rows"], more].concat())).succeeded();
        serde_json::from_str(&printed).unwrap()
    };
    let cursor = format!("cursor={}", call(&[])["next_cursor"].as_str().unwrap());
    assert_eq!(call(&[&cursor])["result"][0]["id"], 11);
}

#[test]
fn check_refuses_what_could_not_be_paged() {
    for (folder, expected) in [
        (table("select * from (select * from t order by id)").0, "without an order"),
        (table("select * from t order by id limit 5").0, "cannot follow `limit`"),
        (folder("get: /tickets"), "needs to know how the service gives its next page"),
        (folder("get: /tickets, pages: { number: page, in_body: true }"), "no JSON object"),
    ] {
        assert_has(folder.catalogen(&["check", "catalog.yaml"]).failed(), expected);
    }
}
