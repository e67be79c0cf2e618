//! `import sql`, on SQLite.

use catalogen_tests::assert_has;
use catalogen_tests::programs::Folder;
use catalogen_tests::stdio::Client;
use serde_json::json;

const TABLES: &str = r#"
    create table users (id integer primary key, email text not null unique, PasswordHash text, api_key text,
        password_changed_at datetime, photo blob, customer_key text);
    create table "order" ("order id" integer, line integer, "a"":b" text, cursor integer references users,
        price decimal(10, 2), placed datetime, primary key ("order id", line));
    create table api_tokens (value text primary key, user_id integer references users);
    create view totals as select cursor as user, count(*) as lines from "order" group by 1;
    insert into users values (1, 'a@example.com', 'x', 'y', '2030-01-01 10:00:00', x'00', 'K');
    with recursive n(id) as (select 1 union all select id + 1 from n where id < 250)
    insert into "order" select id, 1, 'é', 1, 19.9, 1893456000 from n;"#;

fn folder() -> Folder {
    let folder = Folder::with(&[("out/keep", "")]);
    rusqlite::Connection::open(folder.path("shop.db")).unwrap().execute_batch(TABLES).unwrap();
    folder
}

#[test]
fn each_table_gets_a_get_and_a_paged_list_and_no_secret_leaves() {
    let folder = folder();
    let outcome = folder.catalogen(&["import", "sql", "shop.db", "--out", "out/catalog.yaml"]);
    for column in ["users.PasswordHash", "users.api_key", "api_tokens.value"] {
        assert_has(&outcome.stderr, &format!("{column} is left out: it looks like a secret"));
    }
    outcome.succeeded();
    folder.catalogen(&["check", "out/catalog.yaml"]).succeeded();

    let mut client =
        Client::start(&mut catalogen_tests::programs::serve(folder.path("out/catalog.yaml")));
    assert_eq!(
        client.value("get_users", json!({ "id": 1 })),
        json!({ "id": 1, "email": "a@example.com", "password_changed_at": "2030-01-01 10:00:00", "customer_key": "K" })
    );
    assert_eq!(client.value("get_order", json!({ "order_id": 2, "line": 1 }))["a\":b"], "é");
    assert_eq!(client.pages("list_order", json!({ "cursor_2": 1 })).concat().len(), 250);
    assert_eq!(client.pages("list_users", json!({ "email": "b@example.com" })).concat().len(), 0);
    assert_eq!(
        client.value("list_totals", json!({}))["result"],
        json!([{ "user": 1, "lines": 250 }])
    );
    assert_has(&client.call("get_api_tokens", json!({}))["error"], "not among the tools");
}

#[test]
fn tables_can_be_chosen_and_no_file_is_overwritten() {
    let folder = folder();
    let import = |table| {
        folder.catalogen(&["import", "sql", "shop.db", "--table", table, "--out", "a.yaml"])
    };
    assert_has(import("user").failed(), "did you mean `users`?");
    import("USERS").succeeded();
    assert!(!folder.read("a.yaml").contains("totals"));
    assert_has(import("totals").failed(), "a.yaml");
    assert!(!folder.read("a.yaml").contains("totals"));
}

#[test]
fn a_broken_view_or_a_missing_extension_costs_no_other_table() {
    let folder = folder();
    let damage = r#"
        create table gone (id integer);
        create view "it's old" as select * from gone;
        create view loud as select shout(email) from users;
        drop table gone;
        pragma writable_schema = on;
        insert into sqlite_schema values ('table', 'near', 'near', 0, 'create virtual table near using vec0(a)');"#;
    rusqlite::Connection::open(folder.path("shop.db")).unwrap().execute_batch(damage).unwrap();
    let outcome = folder.catalogen(&["import", "sql", "shop.db", "--out", "catalog.yaml"]);
    for name in [r"it\'s old", "loud", "near"] {
        assert_has(
            &outcome.stderr,
            &format!("{name} is left out: it needs a table or an extension"),
        );
    }
    outcome.succeeded();
    let totals = Client::start(&mut folder.serve()).value("list_totals", json!({}));
    assert_eq!(totals["result"][0]["lines"], 250);
}
