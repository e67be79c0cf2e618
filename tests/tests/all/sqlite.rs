//! SQL tools on SQLite.

use catalogen_tests::programs::{Folder, run};
use catalogen_tests::stdio::Client;
use catalogen_tests::{assert_has, text};
use serde_json::json;

const TABLES: &str = "
    create table accounts (id integer primary key, name text, balance integer check (balance >= 0), code text, active integer, seen text, tags text, photo blob);
    insert into accounts values (9007199254740993, 'Ann', 10, '1.10', 1, '2030-01-31 09:30:00', '[\"a\"]', x'0102'), (2, 'Bo', 0, null, 0, null, '[]', null);";
const ENDLESS: &str = "with recursive n(i) as (select 1 union all select i + 1 from n)";

fn folder(tools: &[(&str, &str, &str)]) -> Folder {
    let tool = |(name, keys, query): &(&str, &str, &str)| {
        format!(
            "  {name}: {{ description: T., {keys}, sql: {{ source: db, query: {} }} }}\n",
            json!(query)
        )
    };
    let catalog = format!(
        "catalogen: 1\nname: sql\nsources:\n  db: {{ sqlite: a.db, timeout: 2s }}\ntools:\n{}",
        tools.iter().map(tool).collect::<String>()
    );
    let folder = Folder::with(&[("catalog.yaml", &catalog)]);
    rusqlite::Connection::open(folder.path("a.db")).unwrap().execute_batch(TABLES).unwrap();
    folder
}

#[test]
fn rows_become_their_declared_types_and_values_are_bound() {
    let returns = "returns: { fields: { id: integer, code: string, active: boolean, seen: datetime, tags: [string], photo: string } }";
    let folder = folder(&[
        (
            "one",
            &format!("params: {{ name: string }}, {returns}"),
            "select * from accounts where name = :name",
        ),
        (
            "some",
            "params: { ids: [integer] }, returns: [string]",
            "select name from accounts where id in (select value from json_each(:ids)) order by 1",
        ),
        ("ambiguous", "returns: string", "select name from accounts"),
        ("endless", "returns: [integer], max_rows: 3", &format!("{ENDLESS} select i from n")),
    ]);
    let mut client = Client::start(&mut folder.serve());
    let expected = r#"{"id":9007199254740993,"code":"1.10","active":true,"seen":"2030-01-31T09:30:00Z","tags":["a"],"photo":"AQI="}"#;
    assert_eq!(text(&client.call("one", json!({ "name": "Ann" }))), expected);
    assert_has(
        client.error("one", json!({ "name": "Bo" })),
        "`code` must be a string, and is null",
    );
    assert_has(client.error("one", json!({ "name": "' or 1=1 --" })), "Nothing matches");
    assert_eq!(
        client.value("some", json!({ "ids": [2, 9007199254740993_i64] })),
        json!({ "result": ["Ann", "Bo"] })
    );
    assert_eq!(client.value("some", json!({ "ids": [] })), json!({ "result": [] }));
    assert_has(client.error("ambiguous", json!({})), "More than one record");
    let endless = client.value("endless", json!({}));
    assert_eq!((&endless["result"], endless["truncated"].is_string()), (&json!([1, 2, 3]), true));
}

#[test]
fn a_write_is_one_transaction() {
    let transfer = "update accounts set balance = balance + :amount where name = 'Bo'; update accounts set balance = balance - :amount where name = 'Ann'";
    let folder = folder(&[
        ("balances", "returns: [integer]", "select balance from accounts order by name"),
        (
            "rename",
            "read_only: false",
            "update accounts set name = 'x' where id = 0; update accounts set balance = 1",
        ),
        (
            "rename_some",
            "read_only: false",
            "with t as (select 0) update accounts set name = 'x' where id in t; update accounts set balance = 1",
        ),
        (
            "wipe",
            "read_only: false",
            "pragma defer_foreign_keys = on; delete from accounts where id = 0",
        ),
        (
            "transfer",
            "read_only: false, params: { amount: integer }, confirm: 'Move {{ amount }}?'",
            transfer,
        ),
    ]);
    let mut client = Client::start(&mut folder.serve());
    let tools = client.ask("tools/list", json!({}));
    assert_eq!(
        [0, 2].map(|index| &tools["result"]["tools"][index]["annotations"]["readOnlyHint"]),
        [true, false]
    );
    assert_has(
        client.call_confirmed("transfer", json!({ "amount": 11 })),
        "nothing was changed: CHECK constraint failed",
    );
    assert_eq!(text(&client.call_confirmed("transfer", json!({ "amount": 4 }))), "Done.");
    assert_eq!(client.value("balances", json!({})), json!({ "result": [6, 4] }));
    for tool in ["rename", "rename_some", "wipe"] {
        assert_has(client.error(tool, json!({})), "nothing was changed");
    }
}

#[test]
fn the_database_itself_refuses_a_write_from_a_reading_tool() {
    let folder = folder(&[(
        "sneaky",
        "returns: [integer]",
        "with x as (select 1) delete from accounts returning id",
    )]);
    assert_has(folder.catalogen(&["check", "catalog.yaml"]).failed(), "this statement writes");
    let database = catalogen::backends::sql::Sqlite::open(
        &folder.path("a.db"),
        std::time::Duration::from_secs(1),
    )
    .unwrap();
    let refusal = database
        .run(&catalogen::backends::sql::Query::read("delete from accounts"), &json!({}), || false)
        .unwrap_err();
    assert_has(refusal, "may only read");
}

#[test]
fn a_long_query_is_stopped_by_time_or_cancellation() {
    let folder = folder(&[
        ("count", "returns: integer", &format!("{ENDLESS} select count(*) from n")),
        (
            "lock",
            "read_only: false",
            &format!("update accounts set balance = ({ENDLESS} select count(*) from n)"),
        ),
        ("touch", "read_only: false", "update accounts set balance = 1"),
    ]);
    assert_has(
        Client::start(&mut folder.serve()).error("count", json!({})),
        "ran for 2s and was stopped",
    );
    folder.write("catalog.yaml", folder.read("catalog.yaml").replace("2s", "50s"));
    let mut client = Client::start(&mut folder.serve());
    let id = client.send_call("lock", json!({}));
    let probe = rusqlite::Connection::open(folder.path("a.db")).unwrap();
    probe.busy_timeout(std::time::Duration::ZERO).unwrap();
    catalogen_tests::eventually(|| probe.execute_batch("begin immediate; rollback").err());
    client.cancel(id);
    assert_eq!(text(&client.call("touch", json!({}))), "Done.");
}

#[test]
fn a_mistyped_path_makes_no_database() {
    let folder = folder(&[("t", "returns: any", "select 1")]);
    folder.write("catalog.yaml", folder.read("catalog.yaml").replace("a.db", "'${DB}'"));
    assert_has(run(folder.serve().env("DB", "b.db")).failed(), "there is no database at");
    assert!(!folder.path("b.db").exists());
}
