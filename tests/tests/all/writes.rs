//! A REST write is reported as done, as not done, or as not known.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use axum::http::StatusCode;
use axum::response::{Html, IntoResponse};
use catalogen_tests::upstream::json as reply;
use catalogen_tests::{assert_has, text};
use serde_json::{Value, json};

use crate::rest::with_service;

const OAUTH: &str =
    "auth: { oauth: { token_url: '${API}token', client_id: me, client_secret: '${SECRET}' } }";
const LOGIN_PAGE: &str =
    "<!DOCTYPE html><html><form><input name=u><input TYPE='password'></form></html>";

#[derive(Debug, PartialEq)]
enum Told {
    Success,
    DoneWithoutAnswer,
    Failure,
    Unknown,
}

fn told(response: &Value) -> Told {
    let message = response["result"]["content"][0]["text"].as_str().unwrap_or_default();
    assert!(!message.contains("Internal error"), "{message}");
    if response["result"]["isError"] != true {
        return Told::Success;
    }
    let told = match message {
        _ if message.starts_with("The request succeeded") => Told::DoneWithoutAnswer,
        _ if message.starts_with("The change may have been made") => Told::Unknown,
        _ => return Told::Failure,
    };
    assert!(!message.contains("Try again"), "{message}");
    told
}

#[test]
fn a_write_that_was_answered_with_see_other_is_done_and_never_sent_again() {
    for status in [401, 404, 429, 500] {
        for (returns, expected) in [("", Told::Success), ("returns: any,", Told::DoneWithoutAnswer)]
        {
            let tool = format!(
                "{returns} idempotent: true, http: {{ source: api, post: /pay, errors: {{ 404: No such order. }} }}"
            );
            let (service, mut client, _folder) =
                with_service(OAUTH, &tool, move |seen| match seen.uri.path() {
                    "/v1/token" => reply(200, json!({ "access_token": "issued" })),
                    "/v1/pay" => (StatusCode::SEE_OTHER, [("location", "receipt")]).into_response(),
                    _ => ([("retry-after", "0")], reply(status, "")).into_response(),
                });
            let response = client.call("t", json!({}));
            assert_eq!(told(&response), expected, "{response}");
            assert!(!response.to_string().contains("No such order"));
            assert_eq!(service.take().iter().filter(|seen| seen.uri == "/v1/pay").count(), 1);
        }
    }
    let (_service, mut client, _folder) =
        with_service("", "http: { source: api, post: /pay }", |_| {
            (StatusCode::SEE_OTHER, [("location", "/users/sign_in")]).into_response()
        });
    assert_eq!(told(&client.call("t", json!({}))), Told::Unknown);
}

#[test]
fn no_later_refusal_removes_the_doubt_of_an_earlier_attempt() {
    for (statuses, expected) in [
        ([504, 429, 429], Told::Unknown),
        ([500, 404, 0], Told::Unknown),
        ([502, 409, 0], Told::Unknown),
        ([503, 401, 0], Told::Unknown),
        ([429, 429, 429], Told::Failure),
        ([429, 404, 0], Told::Failure),
        ([504, 200, 0], Told::Success),
    ] {
        let attempts = AtomicUsize::new(0);
        let tool = "http: { source: api, delete: /a, errors: { 409: It has shipped. } }";
        let (_service, mut client, _folder) = with_service("", tool, move |_| {
            ([("retry-after", "0")], reply(statuses[attempts.fetch_add(1, SeqCst)], ""))
                .into_response()
        });
        assert_eq!(told(&client.call("t", json!({}))), expected, "{statuses:?}");
    }
}

/// The response of `tool` to each answer in turn. All are labelled as HTML, as careless services do.
fn responses(source: &str, tool: &str, answers: &[&str]) -> Vec<Value> {
    let bodies: Vec<_> = answers.iter().map(ToString::to_string).collect();
    let next = AtomicUsize::new(0);
    let (_service, mut client, _folder) = with_service(source, tool, move |_| {
        Html(bodies[next.fetch_add(1, SeqCst)].clone()).into_response()
    });
    answers.iter().map(|_| client.call("t", json!({}))).collect()
}

#[track_caller]
fn assert_told(source: &str, tool: &str, expected: Told, answers: &[&str]) {
    for (response, answer) in responses(source, tool, answers).iter().zip(answers) {
        assert_eq!(told(response), expected, "{answer} gave {response}");
    }
}

#[test]
fn a_failure_with_a_status_of_success_is_no_success() {
    let write = "http: { source: api, post: /a }";
    let refusals = [
        r#"{"ok":false,"error":"token_expired"}"#,
        r#"{"success":false,"message":"token_expired"}"#,
        r#"{"status":"error","message":"token_expired"}"#,
        r#"{"error":{"code":401,"message":"token_expired"}}"#,
        r#"{"errors":[{"message":"token_expired"}],"data":null}"#,
        r#"{"errcode":40001,"errmsg":"token_expired"}"#,
        r#"{"code":401,"msg":"token_expired"}"#,
        r#"{"Success":"false","message":"token_expired"}"#,
        r#"{"success":0,"message":"token_expired"}"#,
        r#"{"status":false,"message":"token_expired"}"#,
        r#"{"status":"unauthorized","message":"token_expired"}"#,
        r#"{"type":"error","message":"token_expired"}"#,
        r#"{"isError":true,"message":"token_expired"}"#,
        r#"{"code":40001,"msg":"token_expired"}"#,
        r#"{"error":"token_expired","error_uri":"https://example.com","retry_after":30}"#,
    ];
    for tool in [write, "returns: any, http: { source: api, get: /a }"] {
        assert_told("", tool, Told::Failure, &refusals);
        responses("", tool, &refusals).iter().for_each(|one| assert_has(one, "token_expired"));
    }
    assert_told(
        "",
        write,
        Told::Unknown,
        &[
            LOGIN_PAGE,
            "<html><title>Down for maintenance</title></html>",
            r#"{"imported":3,"errors":["row 4 is blank"]}"#,
            r#"{"jsonrpc":"2.0","id":1,"error":{"message":"no"},"partial":true}"#,
            "<soap:Envelope><soap:Fault>no</soap:Fault></soap:Envelope>",
            "ERROR: no such user",
            "Unauthorized",
            "ok=false&error=token_expired",
            "false",
            r#"{"data":{"orderCancel":{"order":null,"userErrors":[{"message":"no"}]}}}"#,
            r#"[{"success":true},{"success":false}]"#,
            r#"{"response":{"status":"error"}}"#,
            r#"{"meta":{"code":401}}"#,
            r#"{"id":"req_1","status":"error","message":"no"}"#,
            r#"{"id":"a1","error":{"code":401}}"#,
        ],
    );
    let pages =
        ["<html><title>Down for maintenance</title>", "<html><title>Acme - Sign in</title><form>"];
    assert_told("", "http: { source: api, post: /a, form: { a: b } }", Told::Unknown, &pages);
    let list = "returns: [string], http: { source: api, get: /a, select: items }";
    assert_told("", list, Told::Failure, &[r#"{"error":"rate_limited","wait":30,"items":[]}"#]);
    for returns in ["string", "any", "file"] {
        let read = format!("returns: {returns}, http: {{ source: api, get: /a }}");
        assert_told("", &read, Told::Failure, &[LOGIN_PAGE, "<html><title>Sign in · Acme</title>"]);
        assert_told("", &read, Told::Success, &["<html><title>How to sign in</title>"]);
    }
}

#[test]
fn harmless_answers_pass() {
    let harmless = [
        "",
        "OK",
        "[]",
        r#"{"ok":true,"error":"deprecated"}"#,
        r#"{"error":null,"errors":[],"data":{"a":1}}"#,
        r#"{"error":false,"message":"saved"}"#,
        r#"{"errcode":0,"errmsg":"ok"}"#,
        r#"{"id":7,"status":"failed","error":"disk full"}"#,
        r#"{"checked":10,"errors":2}"#,
        r#"{"code":200,"result":500}"#,
        r#"{"errorCode":"0000","message":"Success"}"#,
        r#"{"status":"ok","error":{"code":0,"message":""}}"#,
        r#"{"status":"success","errorMessage":"No error"}"#,
        r#"{"code":1000,"message":"Saved"}"#,
        r#"{"order_id":7,"status":"failed"}"#,
        r#"{"key":"P-1","code":450}"#,
        r#"{"data":{"orderCancel":{"userErrors":[]}}}"#,
        r#"{"data":{"id":7,"last_job":{"status":"failed"}}}"#,
        "Failed: 0, Sent: 3",
    ];
    assert_told("", "http: { source: api, post: /a }", Told::Success, &harmless);
    assert_told("", "returns: any, http: { source: api, get: /a }", Told::Success, &harmless);
    let health =
        "returns: { fields: { ok: boolean, error: string } }, http: { source: api, get: /a }";
    assert_told("", health, Told::Success, &[r#"{"ok":false,"error":"disk full"}"#]);
    let form = "http: { source: api, post: /a, form: { a: b } }";
    assert_told("", form, Told::Success, &["<html><body>Thank you</body></html>"]);
}

#[test]
fn a_catalog_can_state_its_services_own_shape_of_failure() {
    let write = "http: { source: api, post: /a }";
    let rule = "failure: { field: head.rc, is_not: [0, OK], message: head.text }";
    assert_told(
        rule,
        write,
        Told::Success,
        &[r#"{"head":{"rc":0},"ok":false}"#, r#"{"head":{"rc":"OK"}}"#],
    );
    assert_told(rule, write, Told::Unknown, &["{}"]);
    let refusal = &responses(rule, write, &[r#"{"head":{"rc":17,"text":"Locked"}}"#])[0];
    assert_eq!(catalogen_tests::tool_error(refusal), "`api` reported a failure: Locked");
    assert_told(
        "failure: { field: state, is: [denied] }",
        write,
        Told::Failure,
        &[r#"{"state":"denied"}"#],
    );
    assert_told("failure: { field: oops }", write, Told::Failure, &[r#"{"oops":{"a":1}}"#]);
    assert_told(
        "failure: { field: oops }",
        write,
        Told::Success,
        &[r#"{"oops":null,"error":"a"}"#],
    );
}

#[test]
fn an_answer_with_none_of_the_declared_fields_is_an_error() {
    let record = "{ fields: { a: 'string?', b: { type: 'string?', from: c.d } } }";
    let read = format!("returns: {record}, http: {{ source: api, get: /a }}");
    assert_told("", &read, Told::Failure, &[r#"{"order":{"a":"x"}}"#, "{}"]);
    assert_told("", &read, Told::Success, &[r#"{"a":null}"#, r#"{"c":[]}"#]);
    let through_list = &responses("", &read, &[r#"{"c":[{"d":"x"}]}"#])[0];
    assert_has(through_list, "as in `c.0.d`");
    let list = format!("returns: [{record}], http: {{ source: api, get: /a }}");
    assert_told("", &list, Told::Failure, &[r#"[{"z":1},{"z":2}]"#]);
    assert_told("", &list, Told::Success, &["[]", r#"[{"z":1},{"a":"x"}]"#]);
    let write = read.replace("get:", "post:");
    assert_told("", &write, Told::Unknown, &[r#"{"z":1}"#]);
    assert_eq!(text(&responses("", &write, &[""])[0]), "{}");
}
