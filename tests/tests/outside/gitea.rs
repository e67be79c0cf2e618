//! Gitea, imported from its own Swagger document.

use std::process::Command;

use catalogen_tests::programs::{Folder, Process, run};
use catalogen_tests::stdio::Client;
use catalogen_tests::{assert_has, eventually};
use serde_json::{Value, json};

use crate::services::{free_port, make_writable, unprivileged};

const PASSWORD: &str = "a-long-password";
const OWN_TOOLS: &str = r#"
catalogen: 1
name: desk
include: [gitea.yaml]
tools:
  comment_on_latest:
    description: Comment on the latest ticket.
    params: { text: { type: string, description: What to say. } }
    steps:
      tickets: { call: issue_list_issues, with: { owner: admin1, repo: desk, limit: 1 } }
      comment: { call: issue_create_comment, with: { owner: admin1, repo: desk, index: "{tickets.0.number}", body: "{text}" } }
    confirm: "Comment on “{{ tickets.0.title }}”?"
    returns: { fields: { by: { type: string, from: comment.user.login } } }
"#;

struct Gitea {
    _process: Process,
    _home: Folder,
    url: String,
}

impl Gitea {
    fn start() -> Self {
        let port = free_port();
        let settings = format!(
            "[server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = {port}\nDISABLE_SSH = true\nOFFLINE_MODE = true
[database]\nDB_TYPE = sqlite3\nSQLITE_JOURNAL_MODE = WAL\n[security]\nINSTALL_LOCK = true\nPASSWORD_HASH_ALGO = pbkdf2_v1
[cron.update_checker]\nENABLED = false\n[log]\nMODE = file"
        );
        let home = Folder::with(&[("custom/conf/app.ini", &settings)]);
        make_writable(&home);
        let gitea = |arguments: &str| -> Command {
            let mut command = unprivileged("gitea", &home);
            command
                .env("HOME", home.path(""))
                .env("GITEA_WORK_DIR", home.path(""))
                .env("USER", "postgres");
            command.args(arguments.split(' '));
            command
        };
        run(&mut gitea("migrate")).succeeded();
        for user in ["admin1 --admin", "ann", "bo"] {
            let email = format!("{}@example.com", user.split(' ').next().unwrap());
            let create = format!(
                "admin user create --must-change-password=false --password {PASSWORD} --email {email} --username {user}"
            );
            run(&mut gitea(&create)).succeeded();
        }
        let process = Process::start(&mut gitea("web"));
        let url = format!("http://127.0.0.1:{port}");
        eventually(|| reqwest::blocking::get(format!("{url}/api/v1/version")).ok());
        Self { _process: process, _home: home, url }
    }

    fn post(&self, path: &str, body: Value) {
        let request = reqwest::blocking::Client::new().post(format!("{}/api/v1{path}", self.url));
        request
            .basic_auth("admin1", Some(PASSWORD))
            .json(&body)
            .send()
            .unwrap()
            .error_for_status()
            .unwrap();
    }
}

#[test]
fn its_issues_are_paged_and_written_as_the_calling_user() {
    let gitea = Gitea::start();
    gitea.post("/user/repos", json!({ "name": "desk" }));
    gitea.post("/user/repos", json!({ "name": "payroll", "private": true }));
    for number in 1..=130 {
        gitea.post("/repos/admin1/desk/issues", json!({ "title": format!("Ticket {number}") }));
    }
    let document =
        reqwest::blocking::get(format!("{}/swagger.v1.json", gitea.url)).unwrap().text().unwrap();
    let folder = Folder::with(&[("swagger.json", &document), ("catalog.yaml", OWN_TOOLS)]);
    let import = |more: &str| {
        let command = format!("import openapi swagger.json --writes --auth BasicAuth {more}");
        folder.catalogen(&Vec::from_iter(command.split(' '))).succeeded();
    };
    import("--out whole.yaml");
    folder.catalogen(&["check", "whole.yaml", "--openapi", "swagger.json"]).succeeded();
    import("--tag issue --out gitea.yaml");
    let as_caller = "    lenient: true\n    headers: { Sudo: \"{caller.sub}\" }\n";
    folder.write("gitea.yaml", folder.read("gitea.yaml").replace("    lenient: true\n", as_caller));
    let start = |caller: &str| {
        let variables = [
            ("GITEA_URL", &*gitea.url),
            ("GITEA_USERNAME", "admin1"),
            ("GITEA_PASSWORD", PASSWORD),
            ("CATALOGEN_CALLER_SUB", caller),
        ];
        Client::start(folder.serve().envs(variables))
    };
    let within = |repo: &str, mut more: Value| {
        more["owner"] = "admin1".into();
        more["repo"] = repo.into();
        more
    };
    let mut ann = start("ann");

    let issues = ann.pages("issue_list_issues", within("desk", json!({}))).concat();
    let mut numbers = Vec::from_iter(issues.iter().map(|issue| issue["number"].as_u64().unwrap()));
    numbers.sort_unstable();
    assert_eq!(numbers, Vec::from_iter(1..=130));

    let created = ann.value("issue_create_issue", within("desk", json!({ "title": "From Ann" })));
    assert_eq!((&created["user"]["login"], &created["number"]), (&json!("ann"), &json!(131)));
    let file = within(
        "desk",
        json!({ "index": 131, "attachment": "SGVsbG8sIMOpIQ==", "attachment_name": "né 1.txt" }),
    );
    assert_has(
        start("bo").error("issue_create_issue_attachment", file.clone()),
        "does not allow this caller",
    );
    let attached = ann.value("issue_create_issue_attachment", file);
    assert_eq!(attached["name"], "né 1.txt");
    let stored = reqwest::blocking::get(format!(
        "{}/attachments/{}",
        gitea.url,
        attached["uuid"].as_str().unwrap()
    ));
    assert_eq!(stored.unwrap().text().unwrap(), "Hello, é!");

    assert_has(ann.error("issue_list_issues", within("payroll", json!({}))), "404");
    assert_has(start("").error("issue_list_issues", within("payroll", json!({}))), "a valid `sub`");
    let commented = ann.call_confirmed("comment_on_latest", json!({ "text": "Seen." }));
    assert_eq!(commented["result"]["structuredContent"]["by"], "ann", "{commented}");
}
