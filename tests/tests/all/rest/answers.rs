//! What of a service's answer reaches the model.

use axum::response::IntoResponse;
use catalogen_tests::upstream::json as reply;
use catalogen_tests::{assert_has, assert_lacks, text, tool_error};
use serde_json::{Value, json};

use super::with_service;

/// The response to a call that returns `returns`, when the service answers `body`.
fn projected(returns: &str, body: &str) -> Value {
    let body = body.to_owned();
    let (_service, mut client, _folder) = with_service(
        "",
        &format!("returns: {returns}, http: {{ source: api, get: /a }}"),
        move |_| reply(200, &body),
    );
    let schema = client.ask("tools/list", json!({}))["result"]["tools"][0]["outputSchema"].take();
    let response = client.call("t", json!({}));
    assert!(
        response["result"]
            .get("structuredContent")
            .is_none_or(|value| jsonschema::is_valid(&schema, value)),
        "{response}"
    );
    response
}

#[test]
fn only_declared_fields_leave_and_values_stay_exact() {
    let returns = "{ fields: { id: integer, code: string, total: { type: decimal, from: price.net }, note: 'string?', lines: [{ fields: { sku: string } }] } }";
    let body = r#"{"id": 9007199254740993, "code": "1.10", "price": {"net": 19.90, "cost": 1}, "note": null, "card": "4111", "lines": [{"sku": "a", "margin": 2}]}"#;
    assert_eq!(
        text(&projected(returns, body)),
        r#"{"id":9007199254740993,"code":"1.10","total":"19.90","lines":[{"sku":"a"}]}"#
    );
    assert_eq!(
        text(&projected("any", "{\n\"a\": [1.10, 123456789012345678901234567890]\n}")),
        r#"{"result":{"a":[1.10,123456789012345678901234567890]}}"#
    );
    assert_eq!(text(&projected("[string]", "[]")), r#"{"result":[]}"#);
}

#[test]
fn an_answer_that_does_not_fit_is_a_clear_error() {
    for (returns, body, problem) in [
        ("{ fields: { id: integer } }", "{}", "`id` is missing"),
        (
            "{ fields: { id: integer } }",
            r#"{"id": null}"#,
            "`id` must be a 64-bit integer, and is null",
        ),
        (
            "[{ fields: { id: string } }]",
            r#"[{"id": "a"}, {"id": {"card": "private"}}]"#,
            "`result[1].id` must be a string, and is an object",
        ),
        ("{ enum: [open] }", r#""private""#, "must be one of `open`"),
        ("date", r#""private""#, "must be a date"),
        ("{ fields: { id: integer } }", "null", "Nothing matches"),
        ("any", "<html>private", "not JSON"),
    ] {
        let response = projected(returns, body);
        assert_has(tool_error(&response), problem);
        assert_lacks(response, "private");
    }
}

#[test]
fn rows_and_bytes_are_capped_and_the_model_is_told() {
    let cut = |returns, body: Value| {
        projected(returns, &body.to_string())["result"]["structuredContent"].take()
    };
    let rows = cut("[integer]", (0..500).collect());
    assert_eq!(rows["result"].as_array().unwrap().len(), 100);
    assert_has(&rows["truncated"], "first 100 entries");
    let nested = cut(
        "{ fields: { items: [string], total: integer } }",
        json!({ "items": vec!["x".repeat(1000); 500], "total": 500 }),
    );
    assert_eq!((nested["items"].as_array().unwrap().len(), &nested["total"]), (9, &json!(500)));
    assert_has(&nested["truncated"], "`items` was cut");
    let long = json!([{ "id": 1, "text": "x".repeat(20_000), "tags": ["a", "b"] }, { "text": "y".repeat(9000) }]);
    assert_eq!(cut("any", long.clone())["result"], json!([long[0]]));
    assert_has(
        tool_error(&projected("string", &json!("x".repeat(70_000)).to_string())),
        "over the limit",
    );
}

#[test]
fn text_is_read_in_its_charset_and_time_in_utc() {
    let (_service, mut client, _folder) =
        with_service("", "returns: string, http: { source: api, get: /a }", |_| {
            ([("content-type", "text/plain; charset=ISO-8859-1")], &b"caf\xe9"[..]).into_response()
        });
    assert_eq!(text(&client.call("t", json!({}))), "café");
    assert_eq!(text(&projected("datetime", r#""2030-01-31T09:30:00""#)), "2030-01-31T09:30:00Z");
}

#[test]
fn a_file_is_not_passed_off_as_text() {
    for returns in ["any", "string", "{ fields: { id: integer } }"] {
        let tool = format!("returns: {returns}, http: {{ source: api, get: /a }}");
        let (_service, mut client, _folder) =
            with_service("", &tool, |_| b"PK\x03\x04\x14\0\x08\0\xb5\xe9".into_response());
        assert_has(client.error("t", json!({})), "`returns: file`");
    }
}
