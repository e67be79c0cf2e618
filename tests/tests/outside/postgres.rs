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
pub const SLEEPERS: &str = "select count(*) from pg_stat_activity where wait_event = 'PgSleep'";

/// Tools `t0`, `t1` and so on, each from its keys and its query.
pub fn folder(tools: &[(&str, &str)]) -> Folder {
    folder_on("postgres: '${DB}', timeout: 50s", tools)
}

/// The same, on a source with these keys.
pub fn folder_on(source: &str, tools: &[(&str, &str)]) -> Folder {
    let tool = |(index, (keys, query)): (usize, &(&str, &str))| {
        format!(
            "  t{index}: {{ description: T., {keys}, sql: {{ source: db, query: {} }} }}\n",
            json!(query)
        )
    };
    let tools: String = tools.iter().enumerate().map(tool).collect();
    let head = format!("catalogen: 1\nname: sql\nsources:\n  db: {{ {source} }}\ntools:\n");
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
        ("'-1234.05'::money", "decimal", json!("-1234.05")),
        ("'1 year 2 months -3 days 04:05:06.5'::interval", "string", json!("P1Y2M-3DT4H5M6.5S")),
        ("'-90 seconds'::interval", "string", json!("PT-1M-30S")),
        ("'0'::interval", "string", json!("PT0S")),
        ("'10.0.0.1'::inet", "string", json!("10.0.0.1")),
        ("'2001:db8::1/64'::inet", "string", json!("2001:db8::1/64")),
        ("'10.0.0.1'::cidr", "string", json!("10.0.0.1/32")),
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
    let folder = folder(&tools);
    let database = Postgres::start(TABLES);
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
    let database = Postgres::start(TABLES);
    let mut check = program("catalogen");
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
fn tls_verifies_the_server_as_each_mode_says() {
    let query =
        "select coalesce(client_dn, ssl::text) from pg_stat_ssl where pid = pg_backend_pid()";
    let folder = folder(&[("returns: string", query)]);
    let database = Postgres::start(TABLES);
    for file in ["ca.pem", "server.crt", "client.crt", "client.key"] {
        folder.write(file, database.folder.read(file));
    }
    let unreachable = "cannot be reached";
    // The certificate is for `localhost`, and not for its address.
    for (host, options, expected) in [
        ("localhost", "gssencmode=disable&client_encoding=UTF8", "false"),
        ("localhost", "sslmode=prefer", "true"),
        ("localhost", "sslmode=require", unreachable),
        ("localhost", "sslmode=verify-ca", unreachable),
        ("localhost", "sslmode=verify-full&sslrootcert=ca.pem", "true"),
        ("localhost", "sslmode=verify-full&sslrootcert=server.crt", "true"),
        ("127.0.0.1", "sslmode=verify-full&sslrootcert=ca.pem", unreachable),
        ("127.0.0.1", "sslmode=verify-ca&sslrootcert=ca.pem", "true"),
        ("127.0.0.1", "sslmode=verify-ca&sslrootcert=client.crt", unreachable),
        ("localhost", "sslrootcert=ca.pem&sslcert=client.crt&sslkey=client.key", "/CN=test"),
    ] {
        let url = format!("{}?{options}", database.url.replace("localhost", host));
        let response = Client::start(folder.serve().env("DB", &url)).call("t0", json!({}));
        assert_has(format!("{url} {}", response["result"]["content"][0]["text"]), expected);
    }
    let serve = |options: &str| {
        let mut serve = folder.serve();
        serve.env("DB", format!("{}?{options}", database.url));
        serve
    };
    let mut trusting =
        Client::start(serve("sslmode=require").env("SSL_CERT_FILE", folder.path("ca.pem")));
    assert_eq!(text(&trusting.call("t0", json!({}))), "true");
    assert_has(run(&mut serve("sslcrl=a")).failed(), "the option `sslcrl`");
    assert_has(run(&mut serve("sslrootcert=gone.pem")).failed(), "cannot read `sslrootcert`");
}

#[test]
fn a_moment_is_stored_as_the_same_moment() {
    let folder = folder(&[
        (
            "read_only: false, params: { at: datetime, all: [datetime] }, returns: any",
            "insert into events values (:at, :all) returning *",
        ),
        (
            "read_only: false, params: { at: datetime }, returns: datetime",
            "insert into stamps values (:at) returning at",
        ),
        (
            "params: { since: 'datetime?' }, returns: integer",
            "select count(*) from events where :since is null or at >= :since",
        ),
    ]);
    let database = Postgres::start(
        "create table events (at timestamp, others timestamp[]);
         create domain stamp as timestamp; create table stamps (at stamp);
         alter database postgres set timezone = 'America/Lima'",
    );
    let mut client = client(&folder, &database);
    let at = "2026-01-06T16:00:00+08:00";
    client.value("t0", json!({ "at": at, "all": [at] }));
    assert_eq!(
        database.sql("select * from events"),
        r#"2026-01-06 08:00:00|{"2026-01-06 08:00:00"}"#
    );
    assert_eq!(text(&client.call("t1", json!({ "at": at }))), "2026-01-06T08:00:00Z");
    for (since, count) in
        [(json!(at), 1), (json!("2026-01-06T07:30:00-01:00"), 0), (Value::Null, 1)]
    {
        assert_eq!(client.value("t2", json!({ "since": since }))["result"], count);
    }
}

#[test]
fn declared_types_fill_in_where_the_database_cannot_infer() {
    let cases = [
        ("m: 'string?'", ":m is null or 'sad'::mood = :m", json!({}), "true"),
        ("m: 'string?'", ":m is null or 'sad'::mood = :m", json!({ "m": "glad" }), "false"),
        ("n: [integer]", "3 in (:n)", json!({ "n": [1, 3] }), "true"),
        ("n: [integer]", "3 in (:n)", json!({ "n": [] }), "false"),
        ("m: [string]", "'sad'::mood not in (:m)", json!({ "m": ["glad"] }), "true"),
        ("n: { type: [integer], optional: true }", "3 not in (:n)", json!({}), "true"),
        ("n: integer", "3 in (:n)", json!({ "n": 3 }), "true"),
        ("n: [integer]", "cardinality(:n) = 0 or 2 = any(:n)", json!({ "n": [2] }), "true"),
        ("a: integer, b: integer", ":a < :b", json!({ "a": 9, "b": 10 }), "true"),
        ("a: integer, b: decimal", ":a + :b", json!({ "a": 9, "b": "0.10" }), "9.10"),
        ("n: integer", "substr('abc', :n)", json!({ "n": 2 }), "bc"),
        ("d: date", "extract(year from :d)", json!({ "d": "2030-01-31" }), "2030"),
        (
            "a: string, m: string",
            "concat(:a, 'sad'::mood = :m)",
            json!({ "a": "x", "m": "sad" }),
            "xt",
        ),
    ];
    let tools = cases.each_ref().map(|(params, value, ..)| {
        (format!("params: {{ {params} }}, returns: string"), format!("select ({value})::text"))
    });
    let folder = folder(&tools.each_ref().map(|(keys, query)| (keys.as_str(), query.as_str())));
    let database = Postgres::start(TABLES);
    let mut client = client(&folder, &database);
    for (index, (_, sql, arguments, expected)) in cases.into_iter().enumerate() {
        assert_eq!(text(&client.call(&format!("t{index}"), arguments)), expected, "{sql}");
    }
}

#[test]
fn an_error_from_an_argument_is_explained_without_other_rows() {
    let cases = [
        ("select to_tsquery(:a)::text", "a & & b", "syntax error in tsquery: \"a & & b\""),
        ("select :a::mood::text", "cross", "invalid input value for enum mood: \"cross\""),
        ("select :a::regclass::text", "nowhere", "\"nowhere\" does not exist"),
        ("select ('a' ~ :a)::text", "(", "invalid regular expression"),
        ("select secret::int::text from accounts where name = :a", "Ann", "integer: \"…\""),
        ("select complain(:a)", "x", "Too late for x"),
    ];
    let folder =
        folder(&cases.map(|(query, ..)| ("params: { a: string }, returns: string", query)));
    let database = Postgres::start(TABLES);
    database.sql(
        "create function complain(a text) returns text language plpgsql
         as $$ begin raise 'Too late for %', a using errcode = 'AB123'; end $$",
    );
    let mut client = client(&folder, &database);
    for (index, (_, argument, expected)) in cases.into_iter().enumerate() {
        assert_has(client.error(&format!("t{index}"), json!({ "a": argument })), expected);
    }
}

#[test]
fn only_a_commit_with_no_answer_leaves_a_write_in_doubt() {
    let folder = folder(&[
        ("read_only: false", "insert into slow values (1)"),
        ("read_only: false", "insert into once values (1), (1)"),
        ("read_only: false", "insert into once select 1 from pg_sleep(100)"),
        (
            "read_only: false",
            "set transaction isolation level serializable; insert into once values (2)",
        ),
    ]);
    folder.write("catalog.yaml", folder.read("catalog.yaml").replace("50s", "1s"));
    let database = Postgres::start(
        "create table once (n int unique deferrable initially deferred); create table slow (n int);
         create function linger() returns trigger language plpgsql
           as $$ begin perform pg_sleep(100); return null; end $$;
         create constraint trigger at_commit after insert on slow initially deferred
           for each row execute function linger()",
    );
    let mut client = client(&folder, &database);
    let doubt = client.error("t0", json!({}));
    assert!(doubt.starts_with("The change may have been made") && !doubt.contains("Ask for less"));
    assert_has(client.error("t1", json!({})), "nothing was changed: duplicate key");
    assert!(!client.error("t2", json!({})).contains("may have been made"));
    for _ in 0..2 {
        assert_eq!(text(&client.call("t3", json!({}))), "Done.");
        database.sql("truncate once");
    }
}

#[test]
fn sqlite_names_the_permission_that_it_lacks() {
    use std::os::unix::fs::PermissionsExt;

    let unprivileged = Postgres::start("select");
    let folder = &unprivileged.folder;
    let catalog = "catalogen: 1\nname: a\nsources: { db: { sqlite: '${DB}' } }\n\
        tools: { t: { description: T., read_only: false, sql: { source: db, query: insert into t values (1) } } }";
    folder.write("locked/catalog.yaml", catalog);
    for mode in ["wal", "delete"] {
        let script = format!("pragma journal_mode = {mode}; create table t (n)");
        let file = folder.path(&format!("locked/{mode}.db"));
        rusqlite::Connection::open(file).unwrap().execute_batch(&script).unwrap();
    }
    let allow =
        |mode| std::fs::set_permissions(folder.path("locked"), PermissionsExt::from_mode(mode));
    allow(0o555).unwrap();
    // The checkout may be where that user cannot look.
    std::fs::copy(program("catalogen").get_program(), folder.path("catalogen")).unwrap();
    for (file, cause) in [("wal.db", "WAL mode"), ("delete.db", "is read-only for this server")] {
        let mut call = unprivileged.command("./catalogen");
        call.args(["call", "locked/catalog.yaml", "t"]).env("DB", file);
        assert_has(run(&mut call).failed(), cause);
    }
    allow(0o755).unwrap();
}

#[test]
fn one_caller_cannot_take_every_connection() {
    let database = Postgres::start(TABLES);
    let folder = folder(&[
        ("returns: integer", "select 1 from pg_sleep(40)"),
        ("returns: integer, timeout: 20s", "select 2"),
    ]);
    let tokens = ["greedy-0123456789abcdef", "modest-0123456789abcdef"];
    let mut command = folder.serve();
    command
        .env("DB", &database.url)
        .env("CATALOGEN_TOKEN_A", tokens[0])
        .env("CATALOGEN_TOKEN_B", tokens[1]);
    let (server, client) = catalogen_tests::http::start(&mut command);
    let calls = Vec::from_iter((0..32).map(|_| {
        let greedy = client.bearer(tokens[0]);
        std::thread::spawn(move || greedy.call("t0", json!({})))
    }));
    eventually(|| (database.sql(SLEEPERS) == "12").then_some(()));
    assert_eq!(text(&client.bearer(tokens[1]).call("t1", json!({}))), r#"{"result":2}"#);
    assert!(calls.iter().all(|call| !call.is_finished()));
    drop(server);
}

#[test]
fn a_schema_is_imported_with_its_comments_and_every_type() {
    let database = Postgres::start(
        "create type mood as enum ('glad', 'sad'); create domain code as varchar(8); create schema hr;
        create table hr.people (id uuid primary key, mood mood not null, badge code, tags text[], extra json, pay money,
            mac macaddr, span int4range, hired timestamptz, reset_token text);
        create index on hr.people (hired);
        comment on table hr.people is 'Who works here.'; comment on column hr.people.mood is 'As of **today**.';
        insert into hr.people select md5(n::text)::uuid, 'glad', 'B', '{a,NULL}', '{}', 5, '08:00:2b:01:02:03', '[1,2)',
            '2030-01-01'::timestamptz + n * interval '1 day', 'secret' from generate_series(1, 150) n;
        create view moods as select mood, extra from hr.people",
    );
    let folder = Folder::with(&[]);
    let url = database.url.replace("test@", "test:a-password@");
    folder.catalogen(&["import", "sql", &url, "--out", "catalog.yaml"]).succeeded();
    let catalog = folder.read("catalog.yaml");
    assert!(catalog.contains("Who works here.") && catalog.contains("As of today."), "{catalog}");
    assert!(!catalog.contains("a-password") && !catalog.contains("reset_token"));
    let mut client = Client::start(folder.serve().env("DATABASE_URL", &url));
    let people = client
        .pages("list_hr_people", json!({ "mood": "glad", "hired_before": "2030-05-01T12:00:00Z" }))
        .concat();
    assert_eq!(people.len(), 120);
    assert_eq!(client.value("get_hr_people", json!({ "id": people[7]["id"] })), people[7]);
    assert_eq!([&people[0]["pay"], &people[0]["span"]], ["5.00", "[1,2)"]);
    assert_eq!(client.pages("list_moods", json!({})).concat().len(), 150);
}
