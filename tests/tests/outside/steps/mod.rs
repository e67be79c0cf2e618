//! Tools of several steps, served and generated.

use std::process::Command;
use std::sync::{Arc, Barrier};

use catalogen_tests::programs::Folder;
use catalogen_tests::stdio::{Client, agreeing};
use catalogen_tests::upstream::{self, Upstream};
use catalogen_tests::{assert_has, tool_error};
use serde_json::{Value, json};

use crate::builds::{assert_generates_clean, build_generated, built};

fn service() -> Upstream {
    // Neither request for tickets is answered until both have come.
    let both = Arc::new(Barrier::new(2));
    Upstream::start(move |seen| {
        let body: Value = serde_json::from_str(&seen.body).unwrap_or_default();
        let manager = json!({ "id": 9, "profile": { "name": "Mo" } });
        let mut customer = json!({
            "id": 7, "profile": { "name": "Ann\nB" }, "tier": "gold", "labels": { "team": "north" }, "code": [1], "manager": manager,
        });
        match body["variables"]["email"].as_str().unwrap_or_default() {
            "nobody@example.com" => customer = Value::Null,
            "alone@example.com" => customer["manager"] = "of the wrong type".into(),
            _ => {}
        }
        upstream::json(
            200,
            match seen.uri.path() {
                "/graphql" => json!({ "data": { "customer": customer } }),
                "/refunds" => json!({ "receipt": 1 }),
                _ => {
                    if seen.uri.query().is_some_and(|query| query.starts_with("tier=gold&")) {
                        tokio::task::block_in_place(|| both.wait());
                    }
                    json!({ "data": [{ "id": 3, "title": "Hidden by `returns`" }], "next": "more" })
                }
            },
        )
    })
}

fn exercise(folder: &Folder, server: impl Fn() -> Command) -> Value {
    let database = rusqlite::Connection::open(folder.path("shop.db")).unwrap();
    database.execute_batch("update orders set amount = '19.90' where id = 'P-2'").unwrap();
    let service = service();
    let start = |caller: &str, scopes: &str| {
        let variables = [
            ("API", &*service.url),
            ("CATALOGEN_CALLER_SUB", caller),
            ("CATALOGEN_SCOPES", scopes),
        ];
        Client::start(server().envs(variables))
    };
    let of = |name: &str| json!({ "email": format!("{name}@example.com") });
    let mut client = start("cy", "orders");

    let overview = client.value("overview", of("ann"));
    assert_eq!(overview["name"], overview["customer"]["name"]);
    assert_eq!(overview["customer"]["manager"], json!({ "id": 9, "name": "Mo" }));
    assert_eq!(
        overview["orders"][1],
        json!({ "id": "P-2", "total": "19.90", "placed": "2030-01-02" })
    );
    assert_eq!(overview["tickets"], json!([{ "id": 3 }]));
    assert_has(&overview["truncated"], "`tickets` is only the start of its list");
    let sent = service.take();
    assert!(sent.iter().all(|seen| seen.header("sudo") == "cy"));
    let mut queries = Vec::from_iter(sent.iter().filter_map(|seen| seen.uri.query()));
    queries.sort_unstable();
    assert_eq!(queries, ["tier=gold&manager=9", "tier=gold&title=%7Bby%7D+Ann%0AB+%237"]);
    let later =
        client.value("overview", json!({ "email": "ann@example.com", "since": "2030-01-02" }));
    assert_eq!(later["orders"].as_array().unwrap().len(), 1);

    assert_has(
        client.error("overview", of("nobody")),
        "The step `customer` failed. Nothing matches",
    );
    assert_has(client.error("overview", json!({ "email": "ann" })), "`email` must be");
    service.take();
    assert_has(client.error("overview", of("alone")), "There is no `customer.manager.id`");
    assert_eq!(service.take().len(), 1);
    assert_eq!(start("di", "orders").value("overview", of("ann"))["orders"], json!([]));
    assert_has(start("", "orders").error("overview", of("ann")), "a valid `sub`");
    assert_has(&start("cy", "other").call("overview", of("ann"))["error"], "the scope `orders`");

    assert_has(client.error("last_ticket", json!({})), "`tickets` has more than one page");
    service.take();
    let close = |customer: u8| json!({ "filter": { "customer": customer } });
    assert_has(client.error("close_tickets", close(8)), "There is no `ids`");
    assert_has(client.error("close", json!({ "ids": [] })), "cannot be an empty list");
    client.value("close_tickets", close(7));
    assert_eq!(service.take().pop().unwrap().uri, "/tickets?ids=1&ids=2");

    client.capabilities = json!({ "elicitation": {} });
    let call = json!({ "name": "refund_latest", "arguments": of("ann") });
    let asked = client.ask("tools/call", call.clone());
    assert_has(&asked["result"]["inputRequests"], "Refund 19.90 to Ann B (ann@example.com)?");
    // The yes was for another amount, and then for another order of the same amount.
    database.execute_batch("update orders set amount = '500.00' where id = 'P-2'").unwrap();
    let asked = client.ask("tools/call", agreeing(call.clone(), &asked));
    assert_has(&asked["result"]["inputRequests"], "Refund 500.00");
    database
        .execute_batch("insert into orders values ('P-3', 7, 'cy', '500.00', '2030-01-03')")
        .unwrap();
    let asked = client.ask("tools/call", agreeing(call.clone(), &asked));
    assert!(service.take().iter().all(|seen| seen.uri != "/refunds"));
    let done = client.ask("tools/call", agreeing(call, &asked));
    assert_eq!(done["result"]["structuredContent"], json!({ "receipt": 1 }), "{done}");
    let refund: Value = serde_json::from_str(&service.take().pop().unwrap().body).unwrap();
    assert_eq!(refund["order"]["id"], "P-3");
    assert_eq!(refund["details"], json!({ "by": ["north", "us"], "code": [1] }));
    database.execute_batch("delete from orders where id = 'P-3'").unwrap();
    let empty = start("di", "orders").call_confirmed("refund_latest", of("ann"));
    assert_has(tool_error(&empty), "There is no `orders.-1`");

    json!([overview, refund, client.ask("tools/list", json!({}))["result"]])
}

#[test]
fn served_and_generated_steps_keep_the_same_rules() {
    let folder = Folder::with(&[("catalog.yaml", include_str!("catalog.yaml"))]);
    let rows = "create table orders (id, customer, clerk, amount text, placed text);
        insert into orders values ('P-1', 7, 'cy', '5.00', '2030-01-01'), ('P-2', 7, 'cy', '', '2030-01-02')";
    rusqlite::Connection::open(folder.path("shop.db")).unwrap().execute_batch(rows).unwrap();
    let served = exercise(&folder, || folder.serve());
    assert_generates_clean(&folder);
    build_generated(&folder);
    let generated = exercise(&folder, || {
        let mut server = built("steps");
        server.arg("--data-dir").arg(folder.path(""));
        server
    });
    assert_eq!(served, generated);
}
