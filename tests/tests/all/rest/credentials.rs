//! Credentials reach their own service and nothing else.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use axum::response::{IntoResponse, Redirect};
use catalogen_tests::programs::{Folder, run};
use catalogen_tests::upstream::{Seen, Upstream, json as reply};
use catalogen_tests::{assert_has, assert_lacks};
use serde_json::json;

use super::{serve, with_service};

#[test]
fn each_kind_of_credential_is_sent_and_never_shown() {
    let oauth = "oauth: { token_url: '${API}token', client_id: me, client_secret: '${SECRET}', scopes: [a, b] }";
    for (auth, sent) in [
        ("bearer: '${SECRET}'", "/v1/a Bearer s3cret/t0ken "),
        ("basic: { username: me, password: '${SECRET}' }", "/v1/a Basic bWU6czNjcmV0L3Qwa2Vu "),
        ("api_key: { header: X-Pass, value: '${SECRET}' }", "/v1/a  s3cret/t0ken"),
        ("api_key: { query: k, value: '${SECRET}' }", "/v1/a?k=s3cret%2Ft0ken  "),
        (oauth, "/v1/a Bearer t0ken-issued "),
    ] {
        let spelt = |seen: &Seen| {
            format!("{} {} {}", seen.uri, seen.header("authorization"), seen.header("x-pass"))
        };
        let calls = AtomicUsize::new(0);
        let (service, mut client, _folder) = with_service(
            &format!("auth: {{ {auth} }}"),
            "returns: any, http: { source: api, get: /a }",
            move |seen| match seen.uri.path() {
                "/v1/token" => {
                    reply(200, json!({ "access_token": "t0ken-issued", "expires_in": 600 }))
                }
                _ => reply(
                    [200, 400][calls.fetch_add(1, SeqCst) % 2],
                    json!({ "message": format!("you sent {}", spelt(seen)) }),
                ),
            },
        );
        let shown = format!("{} {}", client.call("t", json!({})), client.call("t", json!({})));
        assert_eq!(shown.matches("[redacted]").count(), 3, "{shown}");
        assert_lacks(shown + &client.process.stderr(), "t0ken");
        let seen = service.take();
        assert_eq!(
            (spelt(seen.last().unwrap()).as_str(), seen.len()),
            (sent, if auth == oauth { 3 } else { 2 })
        );
    }
}

#[test]
fn credentials_never_go_to_another_origin() {
    let other = Upstream::start(|_| reply(200, "{}"));
    let elsewhere = other.url.clone();
    let tool = "params: { to: string }, returns: [integer], http: { source: api, get: '/{to}', select: data, pages: { next: next } }";
    let (_service, mut client, _folder) = with_service(
        "auth: { api_key: { header: X-Pass, value: '${SECRET}' } }",
        tool,
        move |seen| match seen.uri.path() {
            "/v1/away" => Redirect::temporary(&elsewhere).into_response(),
            "/v1/near" => Redirect::temporary("/v1/list").into_response(),
            _ => reply(200, json!({ "data": [1], "next": elsewhere })),
        },
    );
    assert_has(client.error("t", json!({ "to": "away" })), "redirected to another origin");
    assert_has(&client.value("t", json!({ "to": "near" }))["truncated"], "at another origin");
    assert!(other.take().is_empty());
}

#[test]
fn every_unset_variable_is_named_at_once_and_check_needs_none() {
    let catalog = "catalogen: 1\nname: a\nsources:\n  api: { http: '${A_URL}', auth: { bearer: '${A_TOKEN}' } }\n\
                   tools:\n  t: { description: 'Uses ${NOT_READ}.', returns: any, http: { source: api, get: /a, headers: { X-Team: '${A_TEAM}' } } }";
    let folder = Folder::with(&[("catalog.yaml", catalog)]);
    folder.catalogen(&["check", "catalog.yaml"]).succeeded();
    assert_has(
        run(&mut folder.serve()).failed(),
        "set these environment variables: A_TEAM, A_TOKEN, A_URL\n",
    );
}

#[test]
fn only_text_is_redacted_so_a_secret_breaks_neither_data_nor_paging() {
    let service = Upstream::start(|seen| {
        let next =
            (!seen.uri.to_string().contains("page=2")).then(|| format!("{}&page=2", seen.uri));
        reply(
            200,
            json!({ "data": [{ "customer": 91234567, "note": "was 123456" }], "next": next }),
        )
    });
    let (_folder, mut client) = serve(
        &format!("{}/?api_key=123456&tenant=a", service.url),
        "",
        "params: { filter: any }, returns: [{ fields: { customer: integer, note: string } }],
         http: { source: api, get: /a, select: data, pages: { next: next } }",
    );
    let item = json!({ "customer": 91234567, "note": "was [redacted]" });
    let filter = json!({ "filter": { "tenant": "b", "q": "c" } });
    assert_eq!(client.value("t", filter), json!({ "result": [item, item] }));
    assert_eq!(service.take()[1].uri, "/a?api_key=123456&tenant=a&q=c&page=2");
}

#[test]
fn a_credential_is_told_by_the_end_of_its_name() {
    use catalogen::backends::rest::is_secret_name;

    assert_eq!(["X-PagerDuty-Token", "X-Group-Api-Key"].map(is_secret_name), [true; 2]);
    assert_eq!(["Idempotency-Key", "next_page_token"].map(is_secret_name), [false; 2]);
}
