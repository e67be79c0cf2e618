//! Internal tools: hidden from clients, and typed functions for the user's Rust.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use catalogen_tests::assert_has;
use catalogen_tests::programs::Folder;
use catalogen_tests::stdio::Client;
use catalogen_tests::upstream::{self, Upstream};
use serde_json::{Value, json};

use crate::builds::{assert_generates_clean, build_generated, built, generate};

const CATALOG: &str = include_str!("catalog.yaml");
const AT: &str = "2030-01-31T09:30:00.500+01:00";

fn folder() -> Folder {
    let folder = Folder::with(&[("catalog.yaml", CATALOG)]);
    let rows = "create table lines (id, customer, sku, price text, units integer, shipped text);
        insert into lines values
            ('P-1', 'ann', 'a', '0.10', 3, '2030-01-31'), ('P-1', 'ann', 'b', '19.90', 2, '2030-01-02'),
            ('P-1', 'ann', 'c', '5.00', 1, '2030-01-01'), ('P-1', 'bob', 'a', '0.10', 9, '2030-01-01');
        insert into lines select 'P-2', customer, sku, price, 5, shipped from lines";
    rusqlite::Connection::open(folder.path("shop.db")).unwrap().execute_batch(rows).unwrap();
    folder
}

fn settle(order: &str) -> Value {
    json!({ "order": order, "note": "late", "at": AT })
}

fn assert_hidden(client: &mut Client) {
    let listed = client.ask("tools/list", json!({}));
    let names = listed["result"]["tools"].as_array().unwrap().iter().map(|tool| &tool["name"]);
    assert_eq!(Vec::from_iter(names), ["settle"]);
    let refusal = client.call("lines", json!({ "order": "P-1" }));
    assert_has(&refusal["error"]["message"], "is not among the tools; the only one is `settle`");
}

#[test]
fn only_the_catalogs_tests_reach_them_when_it_is_served() {
    let folder = folder();
    assert_hidden(&mut Client::start(folder.serve().env("API", "http://127.0.0.1:9")));
    assert_has(folder.catalogen(&["call", "catalog.yaml", "lines"]).failed(), "is internal");
    assert_has(folder.catalogen(&["test", "catalog.yaml"]).succeeded(), "1 passed, 0 failed");
}

#[test]
fn rust_calls_them_under_the_rules_of_any_call_and_in_any_order_of_parameters() {
    let folder = folder();
    assert_generates_clean(&folder);
    folder.write("server/src/custom.rs", include_str!("custom.rs.txt"));
    let note = "      note: { type: string, description: Why. }\n";
    let order = "      order: { type: string, description: Its number. }\n";
    folder.write("catalog.yaml", CATALOG.replace(&[order, note].concat(), &[note, order].concat()));
    assert_ne!(folder.read("catalog.yaml"), CATALOG);
    generate(&folder);
    build_generated(&folder);

    let is_down = Arc::new(AtomicBool::new(false));
    let has_no_receipts = Arc::clone(&is_down);
    let service = Upstream::start(move |request| {
        let is_missing = request.uri == "/receipt" && has_no_receipts.load(Relaxed);
        upstream::json(if is_missing { 404 } else { 200 }, "{}")
    });
    let start = |caller: &str, scopes: &str| {
        let mut server = built("internal");
        server.arg("--data-dir").arg(folder.path("")).env("API", &service.url);
        Client::start(server.env("CATALOGEN_CALLER_SUB", caller).env("CATALOGEN_SCOPES", scopes))
    };
    let mut client = start("ann", "refunds");
    assert_hidden(&mut client);
    assert_eq!(
        client.value("settle", settle("P-1")),
        json!({ "total": "40.10", "due": "2030-03-02", "note": "late", "advice": "Wait a day.", "receipt": 2 })
    );
    let sent = service.take();
    let half = json!({ "amount": "20.05", "at": AT, "fooBar": 2, "foo_bar": 1 }).to_string();
    assert_eq!([&sent[0].body, &sent[1].body], [&half, &half]);
    assert_ne!(sent[0].header("idempotency-key"), sent[1].header("idempotency-key"));

    assert_has(client.error("settle", settle("1")), "`order` must match the pattern ^P-");
    assert_has(start("", "refunds").error("settle", settle("P-1")), "a valid `sub`");
    assert_has(start("ann", "other").error("settle", settle("P-1")), "the scope `refunds`");
    assert_has(client.error("settle", settle("P-2")), "more data than it may read");
    assert_eq!(service.take().len(), 0);

    is_down.store(true, Relaxed);
    assert_has(client.error("settle", settle("P-1")), "An earlier step of this call made a change");
}
