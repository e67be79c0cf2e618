//! SQL tools on SQLite.

use catalogen::backends::{Open, Operation, sql, sqlite};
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
    let settings = sqlite::Settings { location: "a.db".into(), timeout: None };
    let database = settings.open("db", &folder.path("")).unwrap();
    let delete = sql::Statement { text: "delete from accounts".into(), ..Default::default() };
    let refusal = database
        .run(
            &Operation::without_result(sql::Query::Read(delete)),
            &[],
            &catalogen::Context::default(),
        )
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

#[test]
fn a_list_is_the_members_of_in() {
    let names = |condition| format!("select name from accounts where {condition} order by 1");
    let optional = "params: { a: { type: [integer], optional: true } }, returns: [string]";
    let folder = folder(&[
        ("ids", optional, &names("id in (:a)")),
        ("others", optional, &names("id NOT IN ( :a )")),
        ("filter", optional, &names(":a is null or id in (:a)")),
        (
            "texts",
            "params: { a: [string] }, returns: [string]",
            &names("id in (:a) or code in (:a)"),
        ),
        ("one", "params: { a: string }, returns: [string]", &names("name in (:a)")),
    ]);
    let mut client = Client::start(&mut folder.serve());
    for (tool, argument, found) in [
        ("ids", json!([2, 9007199254740993_i64]), json!(["Ann", "Bo"])),
        ("ids", json!([]), json!([])),
        ("others", json!([2]), json!(["Ann"])),
        ("others", json!(null), json!(["Ann", "Bo"])),
        ("filter", json!(null), json!(["Ann", "Bo"])),
        ("filter", json!([2]), json!(["Bo"])),
        ("texts", json!(["2", "1.10"]), json!(["Ann", "Bo"])),
        ("one", json!("Bo"), json!(["Bo"])),
    ] {
        assert_eq!(client.value(tool, json!({ "a": argument }))["result"], found, "{tool}");
    }
}

#[test]
fn check_refuses_a_parameter_that_would_silently_do_nothing() {
    for (ty, clause, problem) in [
        ("string", "order by :a", "neither sort nor group"),
        (
            "string",
            "order by name, lower(:a) collate nocase desc limit 1",
            "neither sort nor group",
        ),
        ("string", "group by (:a)", "neither sort nor group"),
        (
            "'integer'",
            "where id in (select id from accounts order by :a)",
            "neither sort nor group",
        ),
        ("[integer]", "where id in (1, :a)", "would count as one value"),
        ("string", "order by case when :a = 'name' then name end", ""),
        ("integer", "order by abs(id - :a) limit :a", ""),
        ("integer", "where id in (1, :a)", ""),
    ] {
        let keys = format!("params: {{ a: {ty} }}, returns: [string]");
        let folder = folder(&[("t", &keys, &format!("select name from accounts {clause}"))]);
        let outcome = folder.catalogen(&["check", "catalog.yaml"]);
        if problem.is_empty() {
            drop(outcome.succeeded())
        } else {
            assert_has(outcome.failed(), problem)
        }
    }
}

#[test]
fn a_replaced_file_or_a_changed_table_is_what_gets_read_and_written() {
    for mode in ["delete", "wal"] {
        let folder = folder(&[
            ("read", "returns: any", "select * from accounts where id = 2"),
            ("write", "read_only: false", "update accounts set balance = balance + 1"),
        ]);
        let run_sql = |file, sql: &str| {
            rusqlite::Connection::open(folder.path(file)).unwrap().execute_batch(sql).unwrap()
        };
        run_sql("a.db", &format!("pragma journal_mode = {mode}"));
        run_sql(
            "b.db",
            &format!("pragma journal_mode = {mode}; {TABLES} update accounts set balance = 50"),
        );
        let mut client = Client::start(&mut folder.serve());
        let mut add_one = || {
            assert_eq!(text(&client.call("write", json!({}))), "Done.");
            client.value("read", json!({}))["result"][0].take()
        };
        assert_eq!(add_one()["balance"], 1);
        std::fs::rename(folder.path("b.db"), folder.path("a.db")).unwrap();
        assert_eq!(add_one()["balance"], 51, "{mode}");
        run_sql(
            "a.db",
            "alter table accounts drop column name; alter table accounts add column new default 7",
        );
        let row = add_one();
        assert_eq!((&row["balance"], &row["new"], row.get("name")), (&json!(52), &json!(7), None));
        std::fs::remove_file(folder.path("a.db")).unwrap();
        assert_has(client.error("write", json!({})), "its file is missing");
    }
}

#[test]
fn a_log_that_belongs_to_the_replaced_file_is_never_applied_to_the_new() {
    let folder =
        folder(&[("read", "returns: integer", "select balance from accounts where id = 2")]);
    let other_program = rusqlite::Connection::open(folder.path("a.db")).unwrap();
    other_program.execute_batch("pragma journal_mode = wal").unwrap();
    std::fs::copy(folder.path("a.db"), folder.path("b.db")).unwrap();
    other_program.execute_batch("update accounts set balance = 5").unwrap();
    let mut client = Client::start(&mut folder.serve());
    assert_eq!(client.value("read", json!({}))["result"], 5);
    std::fs::rename(folder.path("b.db"), folder.path("a.db")).unwrap();
    assert_has(client.error("read", json!({})), "remove the `-wal`");
    for file in ["a.db-wal", "a.db-shm"] {
        std::fs::remove_file(folder.path(file)).unwrap();
    }
    assert_eq!(client.value("read", json!({}))["result"], 0);
}

#[test]
fn an_error_from_an_argument_is_explained() {
    let keys = "params: { a: string }, returns: any";
    let folder = folder(&[
        ("search", keys, "select * from notes where notes match :a"),
        ("parse", keys, "select json(:a)"),
        ("limit", keys, "select 1 limit :a"),
    ]);
    let database = rusqlite::Connection::open(folder.path("a.db")).unwrap();
    database.execute_batch("create virtual table notes using fts5(text)").unwrap();
    let mut client = Client::start(&mut folder.serve());
    for (tool, cause) in
        [("search", r#"near "'""#), ("parse", "malformed JSON"), ("limit", "mismatch")]
    {
        assert_has(client.error(tool, json!({ "a": "don't" })), cause);
    }
}

#[test]
fn a_sum_of_money_has_no_noise() {
    let sums = "select 0.1 + 0.2 union all select 19.99 * 3 union all select 9007199254740993 union all select '0.30000000000000004'";
    let folder = folder(&[("sums", "returns: [decimal]", sums)]);
    assert_eq!(
        Client::start(&mut folder.serve()).value("sums", json!({}))["result"],
        json!(["0.3", "59.97", "9007199254740993", "0.30000000000000004"])
    );
}

#[test]
fn check_refuses_a_comparison_that_would_be_one_of_texts() {
    let outcome = |ty: &str, query: &str| {
        let keys = format!("params: {{ a: {ty} }}, read_only: false");
        let query = format!("update accounts set {query}");
        folder(&[("t", &keys, &query)]).catalogen(&["check", "catalog.yaml"])
    };
    for (ty, condition) in [
        ("datetime", "seen = :a"),
        ("datetime", "seen > coalesce(:a, '')"),
        ("datetime", "ifnull(:a, '') <= seen"),
        ("datetime", "seen between '2030' and :a"),
        ("[datetime]", "seen in (:a)"),
        ("decimal", "balance * 2 > coalesce(:a, 0)"),
        ("[integer]", "id = :a"),
        ("[integer]", "id in ((:a))"),
        ("[string]", "lower(name) in (lower(:a))"),
    ] {
        assert_has(outcome(ty, &format!("active = 1 where {condition}")).failed(), "`:a`");
    }
    outcome(
        "datetime",
        "active = 1, seen = coalesce(:a, seen) where datetime(seen) < datetime(:a)",
    )
    .succeeded();
    outcome("decimal", "code = :a where code = :a or balance > :a * 1").succeeded();
    outcome("[string]", "tags = :a where name in (:a)").succeeded();
}

#[test]
fn a_file_that_is_copied_over_is_read_anew() {
    let folder = folder(&[("name", "returns: [string]", "select name from accounts where id = 2")]);
    let export = rusqlite::Connection::open(folder.path("new.db")).unwrap();
    export.execute_batch(&TABLES.replace("'Bo'", "'Cy'")).unwrap();
    let mut client = Client::start(&mut folder.serve());
    assert_eq!(client.value("name", json!({}))["result"][0], "Bo");
    std::fs::copy(folder.path("new.db"), folder.path("a.db")).unwrap();
    assert_eq!(client.value("name", json!({}))["result"][0], "Cy");
}
