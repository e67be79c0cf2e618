//! Larger set-ups: catalogs in several files, and secrets in files.

use catalogen_tests::programs::{Folder, run};
use catalogen_tests::stdio::Client;
use catalogen_tests::upstream::{self, Upstream};
use catalogen_tests::{assert_has, http};
use serde_json::json;

const MAIN: &str = "catalogen: 1\nname: whole\ninclude: [desk/desk.yaml, notes.yaml]\ntools:
  mine: { description: Give the ticket that is next., returns: Ticket, http: { source: desk, get: /mine } }\n";
const DESK: &str = "catalogen: 1\nname: desk\ninclude: ../notes.yaml
sources: { desk: { http: '${URL}', auth: { bearer: '${TOKEN}' } } }
types: { Ticket: { id: integer } }
resources: { policy: { uri: 'desk://policy', description: How we treat customers., file: policy.md } }
tests: [{ read: 'desk://policy', contains: Be kind }]\n";
const NOTES: &str = "\u{feff}include: [catalog.yaml]\r\ntypes: { Ticket: { id: integer } }\r\n";

fn folder() -> Folder {
    Folder::with(&[
        ("catalog.yaml", MAIN),
        ("desk/desk.yaml", DESK),
        ("desk/policy.md", "Be kind."),
        ("policy.md", "Another file of that name."),
        ("notes.yaml", NOTES),
    ])
}

#[test]
fn files_join_once_each_and_their_paths_start_from_themselves() {
    let folder = folder();
    folder.catalogen(&["check", "catalog.yaml", "--deny-warnings"]).succeeded();
    assert_has(folder.catalogen(&["test", "catalog.yaml"]).succeeded(), "1 passed");
    folder.write("desk/policy.md", "Be brief.");
    assert_has(folder.catalogen(&["test", "catalog.yaml"]).failed(), "desk.yaml:7)");
}

#[test]
fn the_default_of_a_variable_starts_from_its_file_too() {
    let included = "sources: { db: { sqlite: '${DB:-desk.db}' } }
tools: { answer: { description: Answer., returns: integer, sql: { source: db, query: select 42 } } }";
    let folder = Folder::with(&[
        ("catalog.yaml", "catalogen: 1\nname: desk\ninclude: desk/desk.yaml"),
        ("desk/desk.yaml", included),
        ("desk/desk.db", ""),
    ]);
    assert_has(folder.catalogen(&["call", "catalog.yaml", "answer"]).succeeded(), "42");
}

#[test]
fn a_mistake_is_shown_in_the_file_that_has_it() {
    for (text, expected) in [
        (
            DESK.replace("id: integer", "id: string"),
            "`Ticket` is already given in `desk/desk.yaml`, on line 5",
        ),
        (DESK.replace("file: policy.md", "fiel: policy.md"), "--> desk/desk.yaml:6:"),
        (DESK.replace("tests:", "tets:"), "--> desk/desk.yaml:7:1"),
        (DESK.replace("catalogen: 1", "catalogen: 2"), "--> desk/desk.yaml:1:12"),
        (DESK.replace("../notes", "../note"), "there is no file `../note.yaml`"),
        (DESK.replace("{ id: integer }", "{ id: integer"), "--> desk/desk.yaml:"),
    ] {
        let folder = folder();
        folder.write("desk/desk.yaml", text);
        let report = folder.catalogen(&["check", "catalog.yaml"]).failed();
        assert_has(&report, expected);
        assert!(!report.contains("--> catalog.yaml"), "{report}");
    }
}

#[test]
fn a_variable_comes_from_the_file_that_is_named_for_it() {
    let folder = folder();
    folder.write("token", "from-a-file\r\n");
    let service = Upstream::start(|_| upstream::json(200, r#"{"id":1}"#));
    let serve = || {
        let mut command = folder.serve();
        command.env("URL", &service.url).env("TOKEN_FILE", folder.path("token"));
        command
    };
    Client::start(&mut serve()).value("mine", json!({}));
    Client::start(serve().env("TOKEN", "set-itself")).value("mine", json!({}));
    let sent =
        Vec::from_iter(service.take().iter().map(|seen| seen.header("authorization").to_owned()));
    assert_eq!(sent, ["Bearer from-a-file", "Bearer set-itself"]);

    let refusal = run(serve().env("TOKEN_FILE", "a-secret-by-mistake")).failed();
    assert_has(&refusal, "the file in TOKEN_FILE cannot be read");
    assert!(!refusal.contains("a-secret-by-mistake"));

    // The path of a caller's token is itself no token.
    folder.write("ops", "0123456789abcdef *\n");
    let (_server, client) =
        http::start(serve().env("CATALOGEN_TOKEN_OPS_FILE", folder.path("ops")));
    let status = |token: &str| client.bearer(token).send("tools/list", json!({})).status();
    assert_eq!(status("0123456789abcdef"), 200);
    assert_eq!(status(folder.path("ops").to_str().unwrap()), 401);
}
