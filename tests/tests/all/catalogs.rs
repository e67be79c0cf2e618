//! The example catalogs: clean, tested, up to date, and the same served or generated.

use std::process::Command;

use catalogen_tests::assert_has;
use catalogen_tests::programs::{Process, program, root, run, serve};
use catalogen_tests::stdio::Client;
use serde_json::{Value, json};

const EXAMPLES: [&str; 4] = ["shop", "support", "usage", "warehouse"];

fn catalogen(arguments: &[&str]) -> String {
    run(program("catalogen").args(arguments).current_dir(root())).succeeded()
}

#[test]
fn each_is_clean_and_passes_its_tests() {
    for name in EXAMPLES {
        let catalog = format!("catalogs/{name}/catalog.yaml");
        catalogen(&["check", &catalog, "--deny-warnings"]);
        assert_has(catalogen(&["test", &catalog]), " passed, 0 failed\n");
    }
    for example in ["support", "notes", "equity"] {
        catalogen(&[
            "check",
            "--deny-warnings",
            "--",
            program(&format!("examples/{example}")).get_program().to_str().unwrap(),
        ]);
    }
}

/// After a change to the generator, `.ci/regenerate` brings these up to date.
#[test]
fn what_is_committed_is_what_would_be_generated() {
    for name in EXAMPLES {
        let catalog = format!("catalogs/{name}/catalog.yaml");
        catalogen(&[
            "generate",
            &catalog,
            "--out",
            &format!("generated/{name}"),
            "--runtime-path",
            "runtime",
            "--member",
            "--check",
        ]);
        catalogen(&["docs", &catalog, "--out", &format!("book/src/examples/{name}"), "--check"]);
    }
}

#[test]
fn the_committed_database_is_what_its_script_makes() {
    let dump = |database: rusqlite::Connection| {
        let rows = |query: &str| {
            database
                .prepare(query)
                .unwrap()
                .query_map([], |row| Ok(format!("{row:?}")))
                .unwrap()
                .map(Result::unwrap)
                .collect::<Vec<_>>()
        };
        ["select sql from sqlite_schema", "select * from stock", "select * from tickets"].map(rows)
    };
    let fresh = rusqlite::Connection::open_in_memory().unwrap();
    fresh.execute_batch(include_str!("../../../catalogs/warehouse/warehouse.sql")).unwrap();
    assert_eq!(
        dump(rusqlite::Connection::open(root().join("catalogs/warehouse/warehouse.db")).unwrap()),
        dump(fresh)
    );
}

/// Runs `scenario` served and generated, each against a fresh service, and returns what both gave.
fn both_ways(name: &str, scenario: impl Fn(&mut Client) -> Vec<Value>) -> Vec<Value> {
    let mut generated = program(name);
    generated.arg("--data-dir").arg(root().join("catalogs").join(name));
    let [served, generated] =
        [serve(format!("catalogs/{name}/catalog.yaml")), generated].map(|mut server: Command| {
            let mut service = Process::start(program("demo-service").arg("127.0.0.1:0"));
            let url = service.wait_for("is listening at ");
            let variables = [
                ("SHOP_URL", &*url),
                ("BILLING_URL", &url),
                ("SHOP_TOKEN", "demo-token"),
                ("BILLING_KEY", "demo-token"),
                ("CATALOGEN_CALLER_SUB", "c-1"),
            ];
            let mut client = Client::start(server.envs(variables));
            let lists = [
                "server/discover",
                "tools/list",
                "resources/list",
                "resources/templates/list",
                "prompts/list",
            ]
            .map(|method| client.ask(method, json!({})));
            (lists, scenario(&mut client))
        });
    assert_eq!(served, generated);
    served.1
}

#[test]
fn the_shop() {
    let responses = both_ways("shop", |client| {
        vec![
            client.value("get_order", json!({ "order_id": "P-204" })),
            client.call_confirmed("change_address", json!({ "order_id": "P-204", "address": "2 \"Hill\" Road" })),
            client.value("get_order", json!({ "order_id": "P-204" })),
            client.error("get_order", json!({ "order_id": "P-300" })).into(),
            client.call("search_articles", json!({ "query": "broken item", "tags": ["returns"] })),
            client.call("get_article", json!({ "id": "SHOP-1" })),
            client.read("shop://articles/SHOP-2").into(),
            client.read("shop://policies/returns").into(),
            client.ask("prompts/get", json!({ "name": "diagnose", "arguments": { "problem": "It is late." } })),
            client.ask("completion/complete", json!({ "ref": { "type": "ref/resource", "uri": "shop://articles/{id}" }, "argument": { "name": "id", "value": "SH" } })),
            client.value("help_with_order", json!({ "order_id": "P-205", "problem": "late parcel" })),
            client.error("help_with_order", json!({ "order_id": "P-300", "problem": "late parcel" })).into(),
        ]
    });
    assert_eq!(
        responses[0],
        json!({ "id": "P-204", "status": "preparing", "total": "19.90", "address": "1 Mill Lane" })
    );
    assert_eq!(responses[2]["address"], "2 \"Hill\" Road");
    assert_has(&responses[3], "no such order");
    assert_has(&responses[4], "SHOP-3");
    assert_has(&responses[8], "Ask which order");
    assert_eq!(responses[10]["order"]["total"], "19.90");
    assert_eq!(responses[10]["articles"][0]["id"], "SHOP-1");
    assert_has(&responses[11], "The step `order` failed. This customer has no such order");
    let binary = std::fs::read(program("shop").get_program()).unwrap();
    let holds = |text: &str| binary.windows(text.len()).any(|window| window == text.as_bytes());
    assert!(holds("If your parcel is late") && !holds("Holiday opening hours"));
}

#[test]
fn the_usage_report() {
    let report = both_ways("usage", |client| {
        vec![client.value(
            "usage_cost",
            json!({ "start": "2026-11-01", "end": "2026-11-30", "group_by": "region" }),
        )]
    });
    let amounts: Vec<_> = report[0]["result"]
        .as_array()
        .unwrap()
        .iter()
        .map(|cost| format!("{} {}", cost["group"], cost["amount"]))
        .collect();
    assert_eq!(
        amounts,
        [r#""europe" "9007199254740993.10""#, r#""america" "0.000000120""#, r#""asia" "31.00""#]
    );
}

#[test]
fn the_warehouse() {
    let responses = both_ways("warehouse", |client| {
        vec![
            client.value("stock_lookup", json!({ "sku": "MUG-01" })),
            client.value("search_tickets", json!({ "word": "LAMP" })),
            client.call("stock_lookup", json!({ "sku": "A-1" })),
        ]
    });
    assert_eq!(
        responses[0],
        json!({ "sku": "MUG-01", "name": "Enamel mug", "on_hand": 42, "price": "12.50" })
    );
    assert_eq!(responses[1]["result"].as_array().unwrap().len(), 2);

    let quote = json!({ "sku": "LAMP-07", "quantity": 3, "opened": true });
    let mut generated = Client::start(
        program("warehouse").arg("--data-dir").arg(root().join("catalogs/warehouse")),
    );
    assert_eq!(generated.value("refund_quote", quote.clone()), json!({ "result": "107.73" }));
    let mut served = Client::start(&mut serve("catalogs/warehouse/catalog.yaml"));
    assert_has(served.error("refund_quote", quote), "catalogen generate");
    served.process.wait_for("`refund_quote` is written in Rust");
    assert_has(run(&mut program("warehouse")).failed(), "there is no database at");
}
