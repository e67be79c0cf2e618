//! How arguments are written into REST requests, and how answers are decoded.

use std::io::Write;

use axum::response::IntoResponse;
use catalogen_tests::programs::Folder;
use catalogen_tests::stdio::Client;
use catalogen_tests::upstream::{Upstream, json as reply};
use catalogen_tests::{assert_has, text};
use serde_json::{Value, json};

use crate::rest::with_service;

#[test]
fn each_style_keeps_items_apart() {
    let objects = json!([{ "id": "keep" }, { "id": "drop", "deleted": true, "tags": ["x"] }]);
    let indexed = "v[0][id]=keep&v[1][id]=drop&v[1][deleted]=true&v[1][tags][]=x";
    for (style, value, sent) in [
        ("deep", objects, Ok(indexed)),
        ("deep", json!([[1], [2]]), Ok("v[0][]=1&v[1][]=2")),
        ("deep", json!({ "a][admin": 1 }), Err("cannot hold `[`")),
        ("comma", json!(["a,b", "c"]), Ok("v=a%2Cb,c")),
        ("comma", json!({ "R": 100, "G": 200 }), Ok("v=R,100,G,200")),
        ("space", json!(["a+", "b"]), Ok("v=a%2B%20b")),
        ("space", json!(["a b", "c"]), Err("cannot hold ` `")),
        ("pipe", json!(["a", "b"]), Ok("v=a%7Cb")),
        ("pipe", json!(["a|b", "c"]), Err("cannot hold `|`")),
    ] {
        let tool = format!(
            "params: {{ v: any }}, returns: any, http: {{ source: api, get: /a, styles: {{ v: {style} }} }}"
        );
        // The key is added last, and must leave the other parameters as they are.
        let key = "auth: { api_key: { query: k, value: '${SECRET}' } }";
        let (service, mut client, _folder) = with_service(key, &tool, |_| reply(200, "1"));
        let response = client.call("t", json!({ "v": value }));
        match sent {
            Err(problem) => assert_has(response, problem),
            Ok(query) => {
                let seen =
                    service.take()[0].uri.to_string().replace("%5B", "[").replace("%5D", "]");
                assert_eq!(seen, format!("/v1/a?{query}&k=s3cret%2Ft0ken"));
            }
        }
    }
    let tool = "params: { ids: [string], h: [string] }, returns: any, http: { source: api, get: '/{ids}', headers: { H: '{h}' } }";
    let (service, mut client, _folder) = with_service("", tool, |_| reply(200, "1"));
    client.value("t", json!({ "ids": ["a,b", "c"], "h": ["d", "e"] }));
    let seen = service.take().remove(0);
    assert_eq!((seen.uri.path(), seen.header("h")), ("/v1/a%2Cb,c", "d,e"));
    assert_has(client.error("t", json!({ "ids": ["a"], "h": ["d,e"] })), "cannot hold `,`");
}

fn imported(document: Value, options: &[&str]) -> Folder {
    let folder = Folder::with(&[("api.json", &document.to_string())]);
    let import = ["import", "openapi", "api.json", "--out", "catalog.yaml"];
    folder.catalogen(&[&import, options].concat()).succeeded();
    folder
}

#[test]
fn null_clears_nothing_and_clear_does() {
    let fields = json!({
        "title": { "type": "string" },
        "due": { "type": "string", "nullable": true },
        "owner": { "properties": { "id": { "type": ["integer", "null"] } } },
    });
    let body = json!({ "content": { "application/json": { "schema": { "properties": fields } } } });
    let patch = json!({ "operationId": "edit", "requestBody": body, "responses": { "204": {} } });
    let document = json!({ "openapi": "3.0.3", "info": { "title": "A" }, "paths": { "/t": { "patch": patch } } });
    let folder = imported(document, &["--writes"]);
    let service = Upstream::start(|_| reply(200, ""));
    let mut client = Client::start(folder.serve().env("A_URL", &service.url));
    for (arguments, sent) in [
        (json!({ "title": "a", "due": null, "owner": null, "clear": null }), r#"{"title":"a"}"#),
        (json!({ "title": null, "due": null, "clear": ["due"] }), r#"{"due":null}"#),
        (json!({ "clear": ["owner.id"] }), r#"{"owner":{"id":null}}"#),
    ] {
        assert_eq!(text(&client.call("edit", arguments)), "Done.");
        assert_eq!(service.take()[0].body, sent);
    }
    for (arguments, problem) in [
        (json!({ "due": null }), "list it in `clear`"),
        (json!({ "owner": { "id": null } }), "list it in `clear`"),
        (json!({ "due": "a", "clear": ["due"] }), "choose one"),
        (json!({ "clear": ["title"] }), "must be one of"),
    ] {
        assert_has(client.error("edit", arguments), problem);
    }
    assert!(service.take().is_empty());

    let tool =
        "params: { due: 'string?' }, http: { source: api, post: /a, form: true, clear: [due] }";
    let (service, mut client, _folder) = with_service("", tool, |_| reply(200, ""));
    client.call("t", json!({ "clear": ["due"] }));
    assert_eq!(service.take()[0].body, "due=");
}

#[test]
fn the_import_asks_only_for_the_scopes_of_its_operations() {
    let operation = |scopes| json!({ "security": scopes, "responses": { "204": {} } });
    let all = json!({ "read": "", "write": "", "admin": "" });
    let flows =
        json!({ "clientCredentials": { "tokenUrl": "https://example.com/t", "scopes": all } });
    let document = json!({
        "openapi": "3.0.3",
        "paths": { "/a": {
            "get": operation(json!([{ "o": ["read", "admin"] }, { "o": ["read"] }])),
            "post": operation(json!([{ "o": ["write"] }])),
        } },
        "components": { "securitySchemes": { "o": { "type": "oauth2", "flows": flows } } },
    });
    assert_has(imported(document.clone(), &[]).read("catalog.yaml"), "scopes: [read]");
    assert_has(imported(document, &["--writes"]).read("catalog.yaml"), "scopes: [read, write]");
}

#[test]
fn check_refuses_what_would_be_sent_other_than_it_reads() {
    for (tool, problem) in [
        (
            "params: { id: string }, http: { source: api, post: /a, json: { query: '{order{id}}' } }",
            "would be pasted",
        ),
        (
            "params: { id: string }, http: { source: api, post: /a, query: { q: '{\"a\": \"{id}\"}' } }",
            "would be pasted",
        ),
        (
            "params: { id: { type: string, default: '${X}' } }, http: { source: api, post: /a }",
            "not read in a default",
        ),
        (
            "params: { id: string }, http: { source: api, patch: /a, clear: [due] }",
            "no parameter goes to `due`",
        ),
    ] {
        let catalog = format!(
            "catalogen: 1\nname: a\nsources: {{ api: {{ http: '${{API}}' }} }}\ntools: {{ t: {{ description: T., {tool} }} }}"
        );
        let folder = Folder::with(&[("catalog.yaml", &catalog)]);
        assert_has(folder.catalogen(&["check", "catalog.yaml"]).failed(), problem);
    }
    let tool = "params: { id: string }, http: { source: api, post: /a, json: { query: '{order{{id}}}', variables: { id: '{id}' } } }";
    let (service, mut client, _folder) = with_service("", tool, |_| reply(200, ""));
    client.call("t", json!({ "id": "7" }));
    assert_eq!(service.take()[0].body, r#"{"query":"{order{id}}","variables":{"id":"7"}}"#);
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn an_answer_is_unpacked_within_the_limit_and_read_in_its_charset() {
    let tool = "params: { n: integer }, returns: [string], http: { source: api, get: '/{n}' }";
    let bodies = [gzipped(b"[\"caf\xe9\"]"), gzipped(&vec![b' '; 17 << 20])];
    let (_service, mut client, _folder) = with_service("", tool, move |seen| {
        let headers = [
            ("content-type", "application/json; charset=ISO-8859-1"),
            ("content-encoding", "gzip"),
        ];
        (headers, bodies[usize::from(seen.uri == "/v1/1")].clone()).into_response()
    });
    assert_eq!(client.value("t", json!({ "n": 0 })), json!({ "result": ["café"] }));
    assert_has(client.error("t", json!({ "n": 1 })), "over 16 MiB");
}

#[test]
fn a_refusal_names_each_field_and_echoes_no_value() {
    for (answer, reason) in [
        (
            json!({ "message": "Invalid", "errors": { "due": ["is past"], "title": ["is blank"] } }),
            "Invalid; `due`: is past; `title`: is blank",
        ),
        (
            json!({ "errors": [{ "field": "due", "code": "missing", "value": "4111" }, { "field": "to", "message": "is unknown" }] }),
            "`due`: missing; `to`: is unknown",
        ),
        (
            json!({ "errors": [{ "detail": "is past", "source": { "pointer": "/data/due" } }] }),
            "`/data/due`: is past",
        ),
        (
            json!({ "detail": [{ "loc": ["body", "due"], "msg": "is past", "input": "4111" }] }),
            "`body.due`: is past",
        ),
        (
            json!({ "title": "Invalid", "invalid-params": [{ "name": "due", "reason": "is past" }] }),
            "Invalid; `due`: is past",
        ),
        (json!({ "due": ["is past"], "trace": "4111" }), "`due`: is past"),
        (json!({ "title": ["is blank"], "due": ["is past"] }), "`title`: is blank; `due`: is past"),
        (
            json!({ "error": "RecordInvalid", "details": { "due": [{ "description": "is past" }], "trace": "4111" } }),
            "RecordInvalid; `due`: is past",
        ),
        (json!({ "error": { "message": "is past", "param": "due" } }), "`due`: is past"),
        (
            json!({ "message": ["due is past"], "error": "Bad Request", "path": "/a" }),
            "Bad Request; due is past",
        ),
    ] {
        let (_service, mut client, _folder) =
            with_service("", "http: { source: api, post: /a }", move |_| reply(422, &answer));
        assert_eq!(
            client.error("t", json!({})),
            format!("`api` answered 422 Unprocessable Entity: {reason}")
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn many_large_answers_at_once_take_bounded_memory() {
    let body = axum::body::Bytes::from(json!({ "n": 1, "rest": "x".repeat(6 << 20) }).to_string());
    let tool = "returns: { fields: { n: integer } }, http: { source: api, get: /a }";
    let (_service, mut client, _folder) =
        with_service("timeout: 60s", tool, move |_| body.clone().into_response());
    (0..100).for_each(|_| _ = client.send_call("t", json!({})));
    (0..100).for_each(|_| assert_eq!(text(&client.receive()), r#"{"n":1}"#));
    assert!(client.process.peak_megabytes() < 400, "{}", client.process.peak_megabytes());
}

#[test]
fn an_update_sends_only_changes_and_needs_one() {
    for (http, arguments, sent) in [
        (
            "json: { a: '{a}', tags: ['{b}'], who: [{ id: '{b}' }] }",
            json!({ "a": "1" }),
            Some(r#"{"a":"1"}"#),
        ),
        ("json: { id: '{a}', due: '{b}' }", json!({ "a": "1", "b": null }), None),
        (
            "json: { data: { type: t, id: '{a}', attributes: { due: '{b}' } } }",
            json!({ "a": "1" }),
            None,
        ),
        (
            "json: { owner: { id: '{a}' }, due: '{b}' }",
            json!({ "a": "1" }),
            Some(r#"{"owner":{"id":"1"}}"#),
        ),
        ("query: [a]", json!({ "a": "closed" }), Some("{}")),
    ] {
        let tool = format!(
            "params: {{ a: string, b: 'string?' }}, http: {{ source: api, patch: /a, {http} }}"
        );
        let (service, mut client, _folder) = with_service("", &tool, |_| reply(200, ""));
        let response = client.call("t", arguments);
        assert_has(response, if sent.is_some() { "Done." } else { "Nothing was changed" });
        assert_eq!(service.take().first().map(|request| request.body.as_str()), sent, "{http}");
    }
}

#[test]
fn the_import_can_clear_required_and_nested_fields() {
    let due = json!({ "type": "string", "nullable": true });
    let data = json!({ "properties": { "attributes": { "properties": { "due": due } } } });
    let schema = json!({ "required": ["end"], "properties": { "end": due, "data": data } });
    let body = json!({ "content": { "application/json": { "schema": schema } } });
    let put = json!({ "operationId": "edit", "requestBody": body, "responses": { "204": {} } });
    let document =
        json!({ "openapi": "3.0.3", "info": { "title": "A" }, "paths": { "/t": { "put": put } } });
    let folder = imported(document, &["--writes"]);
    let service = Upstream::start(|_| reply(200, ""));
    let mut client = Client::start(folder.serve().env("A_URL", &service.url));
    client.call("edit", json!({ "clear": ["end", "data.attributes.due"] }));
    assert_eq!(service.take()[0].body, r#"{"data":{"attributes":{"due":null}},"end":null}"#);
}

#[test]
fn a_refusal_names_fields_that_are_called_like_its_own_parts() {
    for (answer, told) in [
        (
            r#"{"errors":{"title":"is required","due":"is past"}}"#,
            "`title`: is required; `due`: is past",
        ),
        (
            r#"{"title":["required"],"message":["too long"]}"#,
            "`title`: required; `message`: too long",
        ),
        (
            r#"{"errors":{"type":["is invalid"],"value":["too big"]}}"#,
            "`type`: is invalid; `value`: too big",
        ),
    ] {
        let tool = "http: { source: api, post: /a }";
        let (_service, mut client, _folder) = with_service("", tool, move |_| reply(422, answer));
        assert_has(client.error("t", json!({})), told);
    }
}
