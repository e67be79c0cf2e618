//! Failures, retries and redirects.

use axum::http::StatusCode;
use axum::response::IntoResponse;
use catalogen_tests::programs::Folder;
use catalogen_tests::stdio::Client;
use catalogen_tests::upstream::{Upstream, json as reply};
use catalogen_tests::{assert_has, assert_lacks};
use serde_json::json;

use super::with_service;

#[test]
fn failures_are_explained_without_their_bodies() {
    let tool = "params: { status: integer }, returns: any, http: { source: api, get: '/{status}', errors: { 409: It has shipped. } }";
    let (_service, mut client, _folder) = with_service("retries: 0", tool, |seen| {
        reply(
            seen.uri.path()[4..].parse().unwrap(),
            json!({ "error": { "message": "the reason" }, "trace": "private trace" }),
        )
    });
    for (status, message) in [
        (409, "It has shipped."),
        (422, "`api` answered 422 Unprocessable Entity: the reason"),
        (401, "`api` refused this server's credentials or their rights (401 Unauthorized)."),
        (500, "`api` failed with 500 Internal Server Error. Try again later."),
    ] {
        assert_eq!(client.error("t", json!({ "status": status })), message);
    }
    client.process.wait_for("answered 500");
    assert_lacks(client.process.stderr(), "private trace");
    assert_lacks(client.process.stderr(), "the reason");
}

#[test]
fn only_idempotent_calls_are_retried() {
    for (tool, retry_after, attempts) in [
        ("returns: any, http: { source: api, get: /a }", "0", 3),
        ("returns: any, http: { source: api, get: /a }", "3600", 1),
        ("http: { source: api, post: /a }", "0", 1),
        ("idempotent: true, http: { source: api, post: /a }", "0", 3),
    ] {
        let (service, mut client, _folder) = with_service("", tool, move |_| {
            ([("retry-after", retry_after)], reply(429, "")).into_response()
        });
        assert_has(client.error("t", json!({})), "too many requests");
        let seen = service.take();
        assert_eq!(seen.len(), attempts, "{tool}");
        assert!(
            seen.iter()
                .all(|again| again.header("idempotency-key") == seen[0].header("idempotency-key"))
        );
    }
}

#[test]
fn a_redirect_never_turns_a_write_into_a_read_and_wrong_paging_shows() {
    let service = Upstream::start(|seen| match seen.uri.path().strip_prefix("/by/") {
        Some(status) => {
            (StatusCode::from_bytes(status.as_bytes()).unwrap(), [("location", "/list")])
                .into_response()
        }
        None => reply(200, r#"{"data": ["2030-01-31T10:00:00+0100"], "meta": {"next": "b"}}"#),
    });
    let list = |cursor| {
        format!(
            "{{ description: T., returns: [datetime], http: {{ source: api, get: /list, select: data, pages: {{ cursor: {cursor} }} }} }}"
        )
    };
    let catalog = format!(
        "catalogen: 1\nname: a\nsources: {{ api: {{ http: '{}' }} }}\ntools:\n  repeated: {}\n  misplaced: {}\n  \
         write: {{ description: T., params: {{ status: integer }}, http: {{ source: api, post: '/by/{{status}}' }} }}",
        service.url,
        list("meta.next"),
        list("next"),
    );
    let folder = Folder::with(&[("catalog.yaml", &catalog)]);
    let mut client = Client::start(&mut folder.serve());
    for (status, methods) in [(301, "POST"), (302, "POST"), (303, "POST GET"), (307, "POST POST")] {
        let is_error =
            client.call("write", json!({ "status": status }))["result"]["isError"] == true;
        let sent =
            Vec::from_iter(service.take().iter().map(|seen| seen.method.to_string())).join(" ");
        assert_eq!((is_error, sent.as_str()), (status < 303, methods));
    }
    assert_has(client.error("repeated", json!({})), "the same page twice");
    let first = client.value("misplaced", json!({}));
    assert_eq!(first["result"], json!(["2030-01-31T10:00:00+01:00"]));
    assert_has(&first["truncated"], "There may be more pages");
}

#[test]
fn a_write_whose_answer_is_too_large_is_not_to_be_repeated() {
    let (_service, mut client, _folder) =
        with_service("", "returns: file, http: { source: api, post: /a }", |_| {
            vec![0; 5 << 20].into_response()
        });
    assert_has(client.error("t", json!({})), "do not repeat it");
}

#[test]
fn a_post_that_only_reads_may_be_repeated() {
    let tool = "read_only: true, returns: file, http: { source: api, post: /a }";
    let (_service, mut client, _folder) =
        with_service("", tool, |_| vec![0; 5 << 20].into_response());
    assert_eq!(client.error("t", json!({})), "The answer from `api` is over 4 MiB. Ask for less.");
}
