//! Row-level security, with and without a pooler.

use catalogen_tests::programs::{Folder, run};
use catalogen_tests::stdio::Client;
use catalogen_tests::{assert_has, eventually, http, text};
use serde_json::{Value, json};

use crate::services::{PgBouncer, Postgres};

const TABLES: &str = "
    create role app; create schema shop; grant usage on schema shop to app;
    create table shop.orders as select n as id, case n % 2 when 0 then 'ann' else 'bo' end as customer from generate_series(1, 20) n;
    grant all on shop.orders to app;
    alter table shop.orders enable row level security;
    create policy own on shop.orders using (customer = current_setting('app.customer', true));";
const CATALOG: &str = "catalogen: 1\nname: shop\nsources:
  db: { postgres: '${DB}', settings: { role: app, search_path: shop, app.customer: '{caller.sub}' } }
tools:
  orders: { description: Orders., returns: [string], sql: { source: db, query: select customer from orders } }
  add:
    description: Add.
    read_only: false
    params: { customer: string }
    sql: { source: db, query: 'insert into orders values (0, :customer)' }";
const TOKENS: [(&str, &str); 2] = [
    ("CATALOGEN_TOKEN_ANN", "ann-0123456789abcdef"),
    ("CATALOGEN_TOKEN_BO", "bo-0123456789abcdef"),
];

#[test]
fn two_callers_at_once_never_see_each_others_rows() {
    let database = Postgres::start(TABLES);
    let pooler = PgBouncer::before(&database, 2);
    let folder = Folder::with(&[("catalog.yaml", CATALOG)]);
    assert!(
        !run(folder.apart(&["check", "catalog.yaml"]).env("DB", &pooler.url))
            .succeeded()
            .contains("not at hand")
    );
    for url in [&pooler.url, &database.url] {
        let (_server, client) = http::start(
            folder.serve().env("DB", url).env("CATALOGEN_MAX_RATE", "100000").envs(TOKENS),
        );
        std::thread::scope(|threads| {
            for (name, (_, token)) in ["ann", "bo"].into_iter().zip(TOKENS).cycle().take(6) {
                let client = client.bearer(token);
                threads.spawn(move || {
                    for _ in 0..100 {
                        let rows: Value =
                            serde_json::from_str(text(&client.call("orders", json!({})))).unwrap();
                        assert_eq!(rows["result"], json!([name; 10].to_vec()));
                    }
                });
            }
        });
        let refusal = client.bearer(TOKENS[0].1).call("add", json!({ "customer": "bo" }));
        assert_has(refusal, "nothing was changed");
    }
    // The pooler's next client finds nothing of a caller on either backend.
    for _ in 0..4 {
        let query = "select current_user || coalesce(current_setting('app.customer', true), '')";
        assert_eq!(
            run(std::process::Command::new("psql").args([&pooler.url, "-XAtc", query])).succeeded(),
            "test\n"
        );
    }
}

#[test]
fn a_claim_stays_a_value_and_an_account_that_policies_do_not_bind_is_refused() {
    let database = Postgres::start(TABLES);
    let start = |catalog: &str, caller: &str| {
        let folder = Folder::with(&[("catalog.yaml", catalog)]);
        (
            Client::start(
                folder.serve().env("DB", &database.url).env("CATALOGEN_CALLER_SUB", caller),
            ),
            folder,
        )
    };
    let (mut client, _folder) = start(CATALOG, "x', true), set_config('app.customer', 'ann");
    assert_eq!(client.value("orders", json!({})), json!({ "result": [] }));
    let (mut client, _folder) = start(CATALOG, "");
    assert_has(client.error("orders", json!({})), "a valid `sub`");
    let (mut client, _folder) = start(&CATALOG.replace("role: app, ", ""), "ann");
    assert_has(client.error("orders", json!({})), "bypasses row-level security");
    assert_has(client.error("add", json!({ "customer": "bo" })), "bypasses row-level security");
    assert_eq!(database.sql("select count(*) from shop.orders"), "20");

    let (mut client, _folder) = start(CATALOG, "ann");
    client.value("orders", json!({}));
    database.sql("alter table shop.orders owner to app");
    eventually(|| client.call("orders", json!({})).to_string().contains("bypasses").then_some(()));
}
