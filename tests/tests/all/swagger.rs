//! A Swagger 2.0 document: its import, and a catalog's drift from it.

use catalogen_tests::assert_has;
use catalogen_tests::programs::Folder;
use catalogen_tests::stdio::Client;
use catalogen_tests::upstream::{self, Upstream};
use serde_json::json;

const DOCUMENT: &str = include_str!("swagger.yaml");

fn imported() -> Folder {
    let folder = Folder::with(&[("api.yaml", DOCUMENT)]);
    let import = ["import", "openapi", "api.yaml", "--writes", "--out", "catalog.yaml", "--auth"];
    assert_has(folder.catalogen(&[&import[..], &["kye"]].concat()).failed(), "did you mean `key`?");
    folder.catalogen(&[&import[..], &["key"]].concat()).succeeded();
    folder
}

#[test]
fn requests_are_sent_as_the_document_describes_them() {
    let folder = imported();
    let service = Upstream::start(|seen| {
        let odd = json!({ "id": "7", "title": 5, "due": 3, "owner": ["no record"] });
        upstream::json(
            200,
            if seen.method == "GET" {
                json!({ "tickets": [odd], "more": false })
            } else {
                json!({ "id": 1 })
            },
        )
    });
    let mut client =
        Client::start(folder.serve().env("DESK_URL", &service.url).env("DESK_KEY", "secret"));

    let page = client.value("list_tickets", json!({ "version": "1.10", "ids": [1, 2] }));
    assert_eq!(page["result"], json!([{ "id": 7, "title": "5", "due": 3 }]));
    assert_has(&page["truncated"], "Left out, where the source gave another type: `owner`.");
    assert_eq!(page.get("next_cursor"), None);
    let ticket = json!({ "title": "T", "due": "soon", "owner": { "id": "U1" } });
    client.value("create_ticket", ticket.clone());
    assert_has(
        client.error("create_ticket", json!({ "title": "T", "due": [] })),
        "`due` must be a string, or an integer",
    );
    assert_has(
        client.error("create_ticket", json!({ "title": "T", "id": 1 })),
        "`id` is not a known name",
    );
    let file =
        |name: &str| json!({ "id": 1, "file": "aGk=", "file_name": name, "caption": "A & B" });
    assert_has(client.error("attach", file("../a.txt")), "cannot be empty, or hold `/`");
    client.call("attach", file("é\".txt"));

    let [list, create, attach] = &service.take()[..] else { panic!() };
    assert_eq!(list.uri, "/v2/tickets?version=1.10&ids=1,2");
    assert_eq!(list.header("accept"), "application/vnd.desk+json;version=2");
    assert_eq!((list.header("x-key"), list.header("authorization")), ("secret", ""));
    assert_eq!(create.body, ticket.to_string());
    assert_has(&attach.body, "name=\"caption\"\r\n\r\nA & B\r\n");
    assert_has(&attach.body, "filename=\"é%22.txt\"\r\nContent-Type: text/plain\r\n\r\nhi\r\n");
}

#[test]
fn drift_is_reported_at_the_tool_that_it_concerns() {
    let folder = imported();
    let check = || folder.catalogen(&["check", "catalog.yaml", "--openapi", "api.yaml"]);
    assert_has(check().succeeded(), "3 requests compared");
    for (old, new, expected) in [
        ("/files:", "/uploads:", "the document has POST /tickets/{id}/uploads"),
        ("name: ids", "name: idz", "`list_tickets` sends `ids`, which the service does not take"),
        ("name: offset", "name: page", "sends `offset`"),
        ("[1.10, 1.2]", "[1.2]", "can send `1.10` as `version`"),
        ("required: [title]", "required: [title, due]", "can leave out `due`"),
        (
            "title: { type: string }",
            "title: { type: boolean }",
            "reads `result.title` as a JSON string",
        ),
        ("tickets: { type", "data: { type", "selects `tickets`"),
        ("more: { type", "rest: { type", "turns its pages by `more`"),
        (
            "required: true, type: integer }]",
            "required: true, type: string }]",
            "sends `id` as a JSON number",
        ),
        (
            "- { name: caption,",
            "- { name: X-Team, in: header, type: string, required: true }\n        - { name: caption,",
            "can leave out `X-Team`",
        ),
        ("parameters: [{ name: body,", "x: [{ name: body,", "sends a `json` body"),
        ("name: caption", "name: label", "`attach` sends `caption`"),
    ] {
        folder.write("api.yaml", DOCUMENT.replacen(old, new, 1));
        let report = check().failed();
        assert_has(&report, expected);
        assert_has(&report, "--> catalog.yaml:");
    }
    folder.write("api.yaml", DOCUMENT.replace("/tickets", "/others"));
    assert_has(check().failed(), "no request of the catalog is in `api.yaml`");
}
