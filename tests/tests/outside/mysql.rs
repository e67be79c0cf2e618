//! SQL tools on MariaDB and on MySQL.

use std::process::Command;

use catalogen_tests::programs::{Folder, Process, root, run};
use catalogen_tests::stdio::Client;
use catalogen_tests::{assert_has, eventually, text};
use serde_json::{Value, json};

use crate::postgres::folder_on;
use crate::services::{free_port, make_certificates, make_writable, unprivileged};

const TABLES: &str = "
    create database shop charset utf8mb4; use shop;
    create table accounts (id int primary key auto_increment, name varchar(5) unique comment 'Their name.',
        balance decimal(30, 2) not null check (balance >= 0), password char(8), tier enum('it''s', 'b'), seen timestamp null) comment 'Who pays.';
    insert into accounts (name, balance) values ('Ann', 10), ('Bo', 0);
    create table devices (id binary(16) primary key);
    insert into devices values (x'0a0b0c0d000040008000000000000001');
    create table log (line int unique) engine MyISAM;
    create table kinds (big bigint, exact decimal(30, 10), padded decimal(6, 2) zerofill, short float, flag bool, bits bit(9),
        day date, moment datetime(3), span time, words text, raw varbinary(4), doc json, never date);
    set sql_mode = '';
    insert into kinds values (9007199254740993, 12345678901234567890.0000000001, 0.5, 0.1, true, b'100000001',
        '2030-01-31', '2030-01-31 09:30:00.5', '-100:00:01', 'é😀', x'00ff', '{\"a\": [1]}', '0000-00-00');
    create procedure names() select name from accounts order by id;
    delimiter //
    create procedure sneak() begin commit; delete from accounts; select 1; end //";
const SLEEPERS: &str =
    "select count(*) from information_schema.processlist where info like 'select sleep%'";

struct Server {
    program: String,
    process: Option<Process>,
    folder: Folder,
    port: u16,
}

impl Server {
    fn start(program: &str) -> Self {
        let folder = Folder::with(&[]);
        make_writable(&folder);
        let set_up: &[_] = match program {
            "mariadbd" => {
                &["mariadb-install-db", "--no-defaults", "--auth-root-authentication-method=normal"]
            }
            _ => &[program, "--no-defaults", "--initialize-insecure"],
        };
        let data = format!("--datadir={}", folder.path("data").display());
        run(unprivileged(set_up[0], &folder).args(&set_up[1..]).arg(data)).succeeded();
        make_certificates(&folder, |program| unprivileged(program, &folder));
        let mut server =
            Self { program: program.to_owned(), process: None, folder, port: free_port() };
        server.restart();
        server.sql(TABLES);
        server.sql("create user app identified by 'p@ss'; grant all on shop.* to app; drop user if exists ''@localhost");
        server
    }

    fn restart(&mut self) {
        self.process = None;
        let files = [
            "datadir=data",
            "socket=socket",
            "ssl-ca=ca.pem",
            "ssl-cert=server.crt",
            "ssl-key=server.key",
        ];
        let within = format!("={}", self.folder.path("").display());
        let mut command = unprivileged(&self.program, &self.folder);
        command.args([
            "--no-defaults",
            "--bind-address=127.0.0.1",
            "--loose-mysqlx=0",
            "--default-time-zone=+05:00",
            "--sql-mode=",
        ]);
        command
            .arg(format!("--port={}", self.port))
            .args(files.map(|file| format!("--{}", file.replace('=', &within))));
        let mut process = Process::start(&mut command);
        process.wait_for("ready for connections");
        self.process = Some(process);
    }

    fn sql(&self, script: &str) -> String {
        let mut client = Command::new("mariadb");
        client
            .args(["--no-defaults", "--default-character-set=utf8mb4", "-Nu", "root", "-S"])
            .arg(self.folder.path("socket"));
        run(client.args(["-e", script])).succeeded().trim().to_owned()
    }

    fn url(&self) -> String {
        format!("mysql://app:p%40ss@localhost:{}/shop", self.port)
    }

    fn client(&self, tools: &[(&str, &str)]) -> (Client, Folder) {
        let folder = folder_on("mysql: '${DB}', timeout: 50s", tools);
        (Client::start(folder.serve().env("DB", self.url())), folder)
    }
}

fn values_are_exact(server: &Server) {
    let fields = "big: integer, exact: decimal, padded: decimal, short: number, flag: boolean, bits: integer, day: date, \
                  moment: datetime, span: string, words: string, raw: string, doc: { map: [integer] }, never: date?";
    let (mut client, _folder) = server.client(&[
        (&format!("returns: {{ fields: {{ {fields} }} }}"), "select * from kinds"),
        ("params: { n: decimal, at: datetime }, returns: integer", "select count(*) from kinds where exact = :n and moment = :at"),
        (
            "params: { names: { type: [string], optional: true }, not: string }, returns: [string]",
            "select name from accounts where (:names is null or name in (:names)) and name not in (:not) and name <> \"a\\\":b?\" # :c\n order by id",
        ),
        ("returns: [string]", "call names()"),
        ("params: { id: string }, returns: [string]", "select name from accounts where id = :id"),
        ("params: { n: decimal }, returns: decimal", "select exact + :n from kinds where 0.30 - :n >= 0.20"),
    ]);
    let expected = json!({
        "big": 9007199254740993_i64, "exact": "12345678901234567890.0000000001", "padded": "0.50", "short": 0.1, "flag": true, "bits": 257,
        "day": "2030-01-31", "moment": "2030-01-31T09:30:00.5Z", "span": "-100:00:01", "words": "é😀", "raw": "AP8=", "doc": { "a": [1] },
    });
    assert_eq!(client.value("t0", json!({})), expected);
    for (last_digit, count) in [(1, 1), (2, 0)] {
        let arguments = json!({ "n": format!("12345678901234567890.000000000{last_digit}"), "at": "2030-01-31T10:30:00.5+01:00" });
        assert_eq!(client.value("t1", arguments)["result"], count);
    }
    for (names, found) in [
        (json!(null), json!(["Ann"])),
        (json!([]), json!([])),
        (json!(["x", "') or 1 #", "Ann"]), json!(["Ann"])),
    ] {
        assert_eq!(client.value("t2", json!({ "names": names, "not": "Bo" }))["result"], found);
    }
    assert_eq!(client.value("t3", json!({}))["result"], json!(["Ann", "Bo"]));
    assert_eq!(client.value("t4", json!({ "id": "1" }))["result"], json!(["Ann"]));
    assert_has(client.error("t4", json!({ "id": "1f3a" })), "Check the arguments");
    assert_eq!(text(&client.call("t5", json!({ "n": "0.10" }))), "12345678901234567890.1000000001");
}

fn writes_are_whole_and_reads_cannot_write(server: &Server) {
    let transfer = "update accounts set balance = balance + :sum where name = :to; update accounts set balance = balance - :sum where name = 'Ann'";
    let (mut client, _folder) = server.client(&[
        ("read_only: false, params: { sum: integer, to: string }", transfer),
        ("returns: integer", "call sneak()"),
        (
            "read_only: false, params: { name: string }, returns: string",
            "insert into accounts (name, balance) values (:name, 0); select name from accounts where id = last_insert_id()",
        ),
        ("read_only: false", "insert into log values (1); insert into log values (1)"),
    ]);
    text(&client.call("t0", json!({ "sum": 4, "to": "Bo" })));
    text(&client.call("t0", json!({ "sum": 0, "to": "Bo" })));
    assert_has(client.error("t0", json!({ "sum": 7, "to": "Bo" })), "nothing was changed");
    assert_has(client.error("t0", json!({ "sum": 1, "to": "Cy" })), "Nothing matches");
    assert_has(client.error("t1", json!({})), "may only read");
    assert_eq!(
        server.sql("select group_concat(balance order by id) from shop.accounts"),
        "6.00,4.00"
    );
    assert_has(client.error("t2", json!({ "name": "Too long" })), "nothing was changed");
    assert_has(client.error("t2", json!({ "name": "Bo" })), "a row has that value already");
    assert_eq!(text(&client.call("t2", json!({ "name": "Cy" }))), "Cy");
    assert_has(client.error("t3", json!({})), "The change may have been made");
}

fn a_statement_ends_with_its_call(server: &mut Server) {
    let tools = [
        ("returns: integer", "select sleep(100)"),
        ("returns: integer", "select 1"),
        ("read_only: false", "update accounts set balance = 1"),
    ];
    let (mut client, _folder) = server.client(&tools);
    let id = client.send_call("t0", json!({}));
    eventually(|| (server.sql(SLEEPERS) == "1").then_some(()));
    client.cancel(id);
    eventually(|| (server.sql(SLEEPERS) == "0").then_some(()));

    let folder = folder_on("mysql: '${DB}', timeout: 1s", &tools);
    let mut hasty = Client::start(folder.serve().env("DB", server.url()));
    assert_has(hasty.error("t0", json!({})), "ran for 1s and was stopped");
    eventually(|| (server.sql(SLEEPERS) == "0").then_some(()));
    for tool in ["t1", "t2"] {
        client.value("t1", json!({}));
        server.restart();
        text(&client.call(tool, json!({})));
    }
}

fn tls_verifies_the_server(server: &Server) {
    let folder =
        folder_on("mysql: '${DB}'", &[("returns: any", "show session status like 'Ssl_version'")]);
    let authority = format!("ssl-ca={}", server.folder.path("ca.pem").display());
    let call = |host: &str, options: &str| {
        let url = format!("{}?{options}", server.url().replace("localhost", host));
        Client::start(folder.serve().env("DB", url)).call("t0", json!({})).to_string()
    };
    assert_has(call("127.0.0.1", ""), "Ssl_version");
    assert_has(call("localhost", &authority), "TLSv1.");
    assert_has(call("127.0.0.1", &format!("{authority}&ssl-name=localhost")), "TLSv1.");
    assert_has(call("127.0.0.1", &authority), "cannot be reached");
    assert_has(call("localhost", "ssl-mode=REQUIRED"), "cannot be reached");
}

fn check_and_import_ask_the_database(server: &Server) {
    let folder = folder_on(
        "mysql: '${DB}'",
        &[
            ("returns: integer", "select nme from accounts"),
            ("returns: date", "select balance from accounts"),
            ("read_only: false", "delete from lg"),
        ],
    );
    let report = run(folder.apart(&["check", "catalog.yaml"]).env("DB", server.url())).failed();
    for expected in
        ["Unknown column 'nme'", "the column `balance` is `decimal`", "lg' doesn't exist"]
    {
        assert_has(&report, expected);
    }
    let folder = Folder::with(&[]);
    run(folder.apart(&["import", "sql", "${DB}", "--out", "catalog.yaml"]).env("DB", server.url()))
        .succeeded();
    let catalog = folder.read("catalog.yaml");
    assert!(
        catalog.contains("Who pays.")
            && catalog.contains("Their name.")
            && !catalog.contains("password"),
        "{catalog}"
    );
    server.sql("set time_zone = '+00:00'; update shop.accounts set tier = 'it''s', seen = '2030-01-31 09:30:00'");
    let mut client = Client::start(folder.serve().env("DB", server.url()));
    let listed: Vec<Value> =
        client.pages("list_accounts", json!({ "tier": "it's", "name": "Ann" })).concat();
    assert_eq!(listed, [client.value("get_accounts", json!({ "id": 1 }))]);
    assert_eq!(listed[0]["seen"], "2030-01-31T09:30:00Z");
    assert_eq!(client.pages("list_kinds", json!({})).concat()[0]["flag"], 1);
    let key = json!({ "id": "0a0b0c0d-0000-4000-8000-000000000001" });
    assert_eq!(client.value("get_devices", key)["id"], "0a0b0c0d000040008000000000000001");
}

fn exercise(program: &str) {
    let mut server = Server::start(program);
    values_are_exact(&server);
    writes_are_whole_and_reads_cannot_write(&server);
    tls_verifies_the_server(&server);
    check_and_import_ask_the_database(&server);
    a_statement_ends_with_its_call(&mut server);
}

#[test]
fn mariadb() {
    exercise("mariadbd");
}

#[test]
fn mysql() {
    // MariaDB puts a `mysqld` of its own on the PATH.
    exercise(root().join("target/tools/mysql/bin/mysqld").to_str().unwrap());
}
