//! SQL tools behind PgBouncer in transaction mode.

use catalogen_tests::stdio::Client;
use catalogen_tests::{eventually, text};
use serde_json::json;

use crate::postgres::{SLEEPERS, folder};
use crate::services::{PgBouncer, Postgres};

#[test]
fn servers_that_share_backends_never_get_each_others_rows() {
    let database = Postgres::start("select");
    for backends in [1, 3] {
        let pooler = PgBouncer::before(&database, backends);
        let mut servers = [7, 8, 9].map(|number| {
            let folder = folder(&[("returns: integer", &format!("select {number}"))]);
            (number, Client::start(folder.serve().env("DB", &pooler.url)), folder)
        });
        for in_flight in [1, 1, 1, 40, 40, 1] {
            for (_, client, _) in &mut servers {
                (0..in_flight).for_each(|_| _ = client.send_call("t0", json!({})));
            }
            for (number, client, _) in &mut servers {
                for _ in 0..in_flight {
                    assert_eq!(text(&client.receive()), json!({ "result": number }).to_string());
                }
            }
            pooler.renew();
        }
    }
}

#[test]
fn enums_writes_and_changed_tables_work_with_and_without_a_pooler() {
    for is_pooled in [false, true] {
        let database = Postgres::start(
            "create type mood as enum ('glad'); create type size as enum ('big');
             create type hue as enum ('red'); create table t (n int); insert into t values (0)",
        );
        let pooler = PgBouncer::before(&database, 2);
        let folder = folder(&[
            ("params: { a: string }, returns: string", "select :a::mood"),
            ("returns: string", "select 'big'::size"),
            ("read_only: false, returns: any", "update t set n = n + 1 returning *"),
            ("returns: any", "select * from t"),
        ]);
        let url = if is_pooled { &pooler.url } else { &database.url };
        let mut client = Client::start(folder.serve().env("DB", url));
        for round in 1..=3 {
            assert_eq!(text(&client.call("t0", json!({ "a": "glad" }))), "glad");
            assert_eq!(text(&client.call("t1", json!({}))), "big");
            assert_eq!(client.value("t2", json!({}))["result"][0]["n"], round);
            pooler.renew();
            client.value("t3", json!({}));
            database.sql(&format!("alter table t add column c{round} hue default 'red'"));
            assert_eq!(client.value("t3", json!({}))["result"][0][format!("c{round}")], "red");
        }
    }
}

#[test]
fn a_cancellation_gets_through_a_pooler() {
    let database = Postgres::start("select");
    let pooler = PgBouncer::before(&database, 2);
    let folder = folder(&[("returns: integer", "select 1 from pg_sleep(100)")]);
    let mut client = Client::start(folder.serve().env("DB", &pooler.url));
    let id = client.send_call("t0", json!({}));
    eventually(|| (database.sql(SLEEPERS) == "1").then_some(()));
    client.cancel(id);
    eventually(|| (database.sql(SLEEPERS) == "0").then_some(()));
}
