//! What a service is sent.

use axum::response::IntoResponse;
use catalogen_tests::upstream::json as reply;
use catalogen_tests::{assert_has, text};
use serde_json::json;

use super::with_service;

#[test]
fn a_value_stays_in_its_own_place() {
    let tool = r#"params: { id: string, q: 'string?', tags: { type: [string], optional: true }, ids: { type: [integer], optional: true }, trace: 'string?' },
        returns: any, http: { source: api, get: '/a/{id}/b?fixed=1', headers: { X-Trace: 't-{trace}' }, styles: { ids: comma } }"#;
    let (service, mut client, _folder) = with_service("", tool, |_| reply(200, "1"));
    client.value("t", json!({ "id": "a/b?c#d %2F@é", "q": "x&y=z", "tags": ["a b", "c"], "ids": [1, 2], "trace": "${SECRET}" }));
    client.value("t", json!({ "id": "{q}" }));
    let seen = service.take();
    assert_eq!(
        seen[0].uri,
        "/v1/a/a%2Fb%3Fc%23d%20%252F%40%C3%A9/b?fixed=1&q=x%26y%3Dz&tags=a+b&tags=c&ids=1,2"
    );
    assert_eq!((seen[0].header("x-trace"), seen[1].header("x-trace")), ("t-${SECRET}", ""));
    assert_eq!(seen[1].uri, "/v1/a/%7Bq%7D/b?fixed=1");
    for id in ["", ".", "..", "../admin"] {
        assert_has(client.error("t", json!({ "id": id })), "`id` cannot be empty, `.` or `..`");
    }
    assert_has(
        client.error("t", json!({ "id": "a", "trace": "a\r\nX-Admin: 1" })),
        "cannot hold line breaks",
    );
    assert!(service.take().is_empty());
}

#[test]
fn bodies_are_trees_and_writes_carry_a_key() {
    let tricky = "a\"b\n\\, \"admin\": true {n}";
    let params = "params: { text: string, n: 'number?', gone: 'string?' }";
    for (http, content_type, body) in [
        ("post: /a", "application/json", json!({ "text": tricky, "n": 3 }).to_string()),
        (
            "put: /a, json: { a: { b: '{text}', c: ['{n}', 'n={n}', '{{n}}'] }, d: { e: '{gone}' }, f: true }",
            "application/json",
            json!({ "a": { "b": tricky, "c": [3, "n=3", "{n}"] }, "f": true }).to_string(),
        ),
        (
            "patch: /a, form: true",
            "application/x-www-form-urlencoded",
            "text=a%22b%0A%5C%2C+%22admin%22%3A+true+%7Bn%7D&n=3".to_owned(),
        ),
    ] {
        let (service, mut client, _folder) =
            with_service("", &format!("{params}, http: {{ source: api, {http} }}"), |_| {
                reply(200, r#"{"card":"4111"}"#)
            });
        assert_eq!(text(&client.call("t", json!({ "text": tricky, "n": 3 }))), "Done.");
        client.call("t", json!({ "text": "again" }));
        let seen = service.take();
        assert_eq!((seen[0].header("content-type"), &seen[0].body), (content_type, &body));
        assert!(
            seen[0].header("idempotency-key").len() >= 32
                && seen[0].header("idempotency-key") != seen[1].header("idempotency-key")
        );
    }
}

#[test]
fn files_go_up_and_come_down() {
    let tool = "params: { photo: string }, returns: file, http: { source: api, post: /a, bytes: photo, headers: { Content-Type: image/gif } }";
    let (service, mut client, _folder) =
        with_service("", tool, |_| ([("content-type", "image/png")], vec![1, 2]).into_response());
    assert_eq!(
        client.call("t", json!({ "photo": "R0lG" }))["result"]["content"],
        json!([{ "type": "image", "data": "AQI=", "mimeType": "image/png" }])
    );
    assert_eq!(
        service
            .take()
            .iter()
            .map(|seen| [seen.header("content-type").to_owned(), seen.body.clone()])
            .collect::<Vec<_>>(),
        [["image/gif", "GIF"]]
    );
}
