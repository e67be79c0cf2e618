//! SQL tools on PostgreSQL.

use catalogen_tests::programs::{Folder, program, run};
use catalogen_tests::stdio::Client;
use catalogen_tests::{assert_has, eventually, text, tool_error};
use serde_json::{Value, json};

use crate::services::Postgres;

const TABLES: &str = "
    create type mood as enum ('glad', 'sad');
    create table accounts (name text, balance bigint check (balance >= 0), secret text);
    insert into accounts values ('Ann', 10, 'x'), ('Bo', 0, 'y');
    create procedure reward() language sql as 'update accounts set balance = 99';
    create function sneak() returns int language sql as 'delete from accounts returning 1';";
const SLEEPERS: &str = "select count(*) from pg_stat_activity where wait_event = 'PgSleep'";

/// Tools `t0`, `t1` and so on, each from its keys and its query.
fn folder(tools: &[(&str, &str)]) -> Folder {
    let tool = |(index, (keys, query)): (usize, &(&str, &str))| {
        format!(
            "  t{index}: {{ description: T., {keys}, sql: {{ source: db, query: {} }} }}\n",
            json!(query)
        )
    };
    let tools: String = tools.iter().enumerate().map(tool).collect();
    let head =
        "catalogen: 1\nname: sql\nsources:\n  db: { postgres: '${DB}', timeout: 50s }\ntools:\n";
    Folder::with(&[("catalog.yaml", &format!("{head}{tools}"))])
}

fn client(folder: &Folder, database: &Postgres) -> Client {
    Client::start(folder.serve().env("DB", &database.url))
}

#[test]
fn each_type_of_column_arrives_exact() {
    let matrix = [
        ("9007199254740993::int8", "integer", json!(9007199254740993_i64)),
        ("(-7)::int2", "integer", json!(-7)),
        ("0.1::float4", "number", json!(0.1)),
        ("1.10::numeric", "decimal", json!("1.10")),
        ("-0.000000120::numeric", "decimal", json!("-0.000000120")),
        ("123456789012345678901234567890.5", "decimal", json!("123456789012345678901234567890.5")),
        ("10000::numeric", "integer", json!(10000)),
        ("true", "boolean", json!(true)),
        ("'1.10 é'::varchar", "string", json!("1.10 é")),
        (
            "'123E4567-e89b-12d3-a456-426614174000'::uuid",
            "string",
            json!("123e4567-e89b-12d3-a456-426614174000"),
        ),
        ("'{\"a\": [9007199254740993]}'::jsonb", "any", json!({ "a": [9007199254740993_i64] })),
        ("'{\"a\": 1, \"b\": 2}'::json", "{ fields: { a: integer } }", json!({ "a": 1 })),
        ("array['a', 'b\"c']", "[string]", json!(["a", "b\"c"])),
        ("array[[1, 2], [3, 4]]", "[[integer]]", json!([[1, 2], [3, 4]])),
        ("'{}'::int[]", "[integer]", json!([])),
        ("'2030-01-31 09:30:00.5+02'::timestamptz", "datetime", json!("2030-01-31T07:30:00.5Z")),
        ("'1999-12-31 23:59:59'::timestamp", "datetime", json!("1999-12-31T23:59:59Z")),
        ("'1969-07-20'::date", "date", json!("1969-07-20")),
        ("'sad'::mood", "{ enum: [glad, sad] }", json!("sad")),
        ("'\\x0102'::bytea", "string", json!("AQI=")),
        ("null::text", "'string?'", Value::Null),
    ];
    let tools = matrix.each_ref().map(|(value, ty, _)| {
        (
            format!("returns: {{ fields: {{ v: {ty} }} }}"),
            format!("select {value} as v, 1 as hidden"),
        )
    });
    let mut tools: Vec<_> =
        tools.iter().map(|(keys, query)| (keys.as_str(), query.as_str())).collect();
    tools.push(("returns: string", "select point(1, 2) as place"));
    let (folder, database) = (folder(&tools), Postgres::start(TABLES));
    // With the database at hand, `check` would already refuse the last tool.
    database.control("stop");
    let mut client = client(&folder, &database);
    assert_has(client.error("t0", json!({})), "cannot be reached");
    database.control("start");
    for (index, (sql, _, expected)) in matrix.iter().enumerate() {
        let row = client.value(&format!("t{index}"), json!({}));
        assert_eq!((&row["v"], row.get("hidden")), (expected, None), "{sql}");
    }
    assert_has(client.error(&format!("t{}", matrix.len()), json!({})), "point");
}

#[test]
fn arguments_are_bound_and_only_writes_write() {
    let folder = folder(&[
        (
            "params: { names: [string] }, returns: [integer]",
            "select balance from accounts where name = any(:names) order by name",
        ),
        ("returns: integer", "select sneak()"),
        (
            "read_only: false, params: { amount: integer }",
            "update accounts set balance = balance + :amount where name = 'Bo';
             update accounts set balance = balance - :amount where name = 'Ann'",
        ),
        ("returns: [integer], max_rows: 2", "select generate_series(1, 1000000000)"),
        (
            "params: { at: datetime, price: decimal }, returns: string",
            "select (:at::timestamptz at time zone 'UTC')::text || ' :at ' || :price::numeric",
        ),
        ("read_only: false", "call reward()"),
    ]);
    let database = Postgres::start(TABLES);
    let mut client = client(&folder, &database);
    assert_has(client.error("t1", json!({})), "may only read");
    assert_has(client.error("t2", json!({ "amount": 11 })), "nothing was changed");
    assert_eq!(text(&client.call("t2", json!({ "amount": 4 }))), "Done.");
    let names = json!({ "names": ["Ann", "Bo", "\"},'; drop table accounts --\\"] });
    assert_eq!(client.value("t0", names), json!({ "result": [6, 4] }));
    let endless = client.value("t3", json!({}));
    assert_eq!((&endless["result"], endless["truncated"].is_string()), (&json!([1, 2]), true));
    let exact = client.call("t4", json!({ "at": "2030-01-31T09:30:00+02:00", "price": "1.10" }));
    assert_eq!(text(&exact), "2030-01-31 07:30:00 :at 1.10");
    assert_eq!(text(&client.call("t5", json!({}))), "Done.");
    assert_eq!(client.value("t0", json!({ "names": ["Bo"] })), json!({ "result": [99] }));
}

#[test]
fn a_query_is_stopped_in_the_database_and_a_restart_heals() {
    let folder = folder(&[
        ("returns: integer", "select 1 from pg_sleep(100)"),
        ("returns: integer", "select 2"),
    ]);
    let database = Postgres::start(TABLES);
    let await_sleepers =
        |count: &str| eventually(|| (database.sql(SLEEPERS) == count).then_some(()));
    let mut patient = client(&folder, &database);
    let id = patient.send_call("t0", json!({}));
    await_sleepers("1");
    patient.cancel(id);
    await_sleepers("0");

    assert_eq!(patient.value("t1", json!({}))["result"], 2);
    database.control("restart");
    assert_eq!(patient.value("t1", json!({}))["result"], 2);

    patient.send_call("t0", json!({}));
    await_sleepers("1");
    database.control("stop");
    assert_has(tool_error(&patient.receive()), "database");
    database.control("start");
    assert_eq!(patient.value("t1", json!({}))["result"], 2);

    folder.write("catalog.yaml", folder.read("catalog.yaml").replace("50s", "1s"));
    assert_has(client(&folder, &database).error("t0", json!({})), "ran for 1s and was stopped");
    await_sleepers("0");
}

#[test]
fn check_prepares_each_statement() {
    let folder = folder(&[
        ("returns: string", "select nam from accounts"),
        ("returns: { fields: { balance: date } }", "select balance from accounts"),
        ("returns: { fields: { title: string } }", "select name from accounts"),
    ]);
    let (database, mut check) = (Postgres::start(TABLES), program("catalogen"));
    let report =
        run(check.arg("check").arg(folder.path("catalog.yaml")).env("DB", &database.url)).failed();
    for part in [
        "column \"nam\" does not exist",
        "catalog.yaml:6:",
        "catalog.yaml:7:",
        "catalog.yaml:8:",
        "3 errors",
    ] {
        assert_has(&report, part);
    }
}

#[test]
fn tls_verifies_the_server() {
    let folder =
        folder(&[("returns: boolean", "select ssl from pg_stat_ssl where pid = pg_backend_pid()")]);
    let database = Postgres::start(TABLES);
    let serve = || {
        let mut serve = folder.serve();
        serve.env("DB", format!("{}?sslmode=require", database.url));
        serve
    };
    assert_has(Client::start(&mut serve()).error("t0", json!({})), "cannot be reached");
    let mut trusting = Client::start(serve().env("SSL_CERT_FILE", database.folder.path("ca.pem")));
    assert_eq!(trusting.value("t0", json!({}))["result"], true);
}
