//! Importing an API description.

use catalogen_tests::programs::{Folder, Outcome};
use catalogen_tests::stdio::Client;
use catalogen_tests::upstream::{self, Upstream};
use catalogen_tests::{assert_has, text};
use serde_json::json;

fn import(folder: &Folder, more: &[&str]) -> Outcome {
    folder.catalogen(&[&["import", "openapi", "api.yaml"], more].concat())
}

fn folder() -> Folder {
    Folder::with(&[("api.yaml", include_str!("openapi.yaml"))])
}

#[test]
fn the_catalog_reads_well_and_says_what_it_left_out() {
    let folder = folder();
    let outcome = import(&folder, &["--writes", "--out", "catalog.yaml"]);
    insta::assert_snapshot!(folder.read("catalog.yaml") + "\n" + &outcome.stderr);
    assert_has(import(&folder, &["--out", "catalog.yaml"]).failed(), "never overwritten");
}

#[test]
fn its_tools_send_what_the_document_describes() {
    let folder = folder();
    let service = Upstream::start(|_| {
        upstream::json(200, r#"[{"subject": null, "parent": {"id": 1, "more": 2}}]"#)
    });
    import(&folder, &["--writes", "--out", "catalog.yaml"]).succeeded();
    let mut client =
        Client::start(folder.serve().env("TICKET_URL", &service.url).env("TICKET_KEY", "k"));
    let tickets = client
        .value("list_tickets", json!({ "state": ["open", "closed"], "filter": { "a": "b" } }));
    assert_eq!(tickets, json!({ "result": [{ "parent": { "id": 1 } }] }));
    assert_eq!(
        text(
            &client
                .call("put_tickets_by_id", json!({ "id": 1, "body_id": 2, "parent": { "id": 3 } }))
        ),
        "Done."
    );
    let seen = service.take();
    assert_eq!(seen[0].uri, "/tickets?state=open,closed&page%5Bsize%5D=10&filter%5Ba%5D=b");
    assert_eq!((seen[0].header("x-key"), seen[0].header("x-version")), ("k", "${HOME}{id}"));
    assert_eq!(
        (seen[1].uri.path(), seen[1].body.as_str()),
        ("/tickets/1", r#"{"id":2,"parent":{"id":3}}"#)
    );
}

#[test]
fn operations_are_chosen_by_tag_path_or_id() {
    let folder = folder();
    let listed = |more: &[&str]| {
        import(&folder, &[&["--list"], more].concat())
            .succeeded()
            .lines()
            .skip(1)
            .map(|line| line.split_whitespace().nth(2).unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(listed(&[]), ["GET"]);
    assert_eq!(listed(&["--writes", "--tag", "tickets"]), ["GET", "PUT"]);
    assert_eq!(listed(&["--writes", "--path", "/tickets/{id}"]), ["PUT", "DELETE"]);
    assert_eq!(listed(&["--writes", "--id", "listTickets"]), ["GET"]);
    assert_has(import(&folder, &["--list", "--tag", "Tikets"]).failed(), "did you mean `Tickets`?");
    folder.write("api.yaml", r#"{"swagger": "2.0"}"#);
    assert_has(import(&folder, &["--list"]).failed(), "the document has none under `paths`");
}

#[test]
fn a_type_that_holds_itself_stays_small_however_it_is_wrapped() {
    let node = json!({ "$ref": "#/components/schemas/N%C3%B6de" });
    for child in [
        json!({ "anyOf": [node, { "type": "null" }] }),
        json!({ "allOf": [node, { "description": "A child." }] }),
        json!({ "allOf": [node, { "properties": { "weight": { "type": "number" } } }] }),
        json!({ "oneOf": [{ "type": "array", "items": node }, node] }),
    ] {
        let answer = json!({ "content": { "application/json": { "schema": node } } });
        let document = json!({
            "openapi": "3.1.0",
            "paths": { "/tree": { "get": { "responses": { "200": answer } } } },
            "components": { "schemas": { "Nöde": { "properties": { "a": child, "b": child, "c": child } } } },
        });
        let folder = Folder::with(&[("api.yaml", &document.to_string())]);
        import(&folder, &["--out", "catalog.yaml"]).succeeded();
        let catalog = folder.read("catalog.yaml");
        assert!(catalog.contains("types:") && catalog.len() < 2000, "{catalog}");
    }
}
