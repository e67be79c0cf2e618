//! REST tools, against services on loopback.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use catalogen_tests::programs::{Folder, run};
use catalogen_tests::stdio::Client;
use catalogen_tests::upstream::{Seen, Upstream, json as reply};
use catalogen_tests::{assert_has, assert_lacks, text, tool_error};
use serde_json::{Value, json};

const SECRET: &str = "s3cret/t0ken";

/// A server with the tool `t`. `source` and `tool` are further keys, in YAML's flow style.
pub fn serve(url: &str, source: &str, tool: &str) -> (Folder, Client) {
    let catalog = format!(
        "catalogen: 1\nname: rest\nsources:\n  api: {{ http: '${{API}}', {source} }}\ntools:\n  t: {{ description: T., {tool} }}\n"
    );
    let folder = Folder::with(&[("catalog.yaml", &catalog)]);
    let client = Client::start(
        folder.serve().env("API", url).env("SECRET", SECRET).env("CATALOGEN_LOG", "debug"),
    );
    (folder, client)
}

pub fn with_service(
    source: &str,
    tool: &str,
    answer: impl Fn(&Seen) -> Response + Send + Sync + 'static,
) -> (Upstream, Client, Folder) {
    let service = Upstream::start(answer);
    let (folder, client) = serve(&format!("{}/v1/", service.url), source, tool);
    (service, client, folder)
}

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
fn pages_are_followed_up_to_a_cap() {
    for (pages, result, note) in [
        ("next: links.next", json!([0, 1, 2]), Value::Null),
        ("link_header: true", json!([0, 1, 2]), Value::Null),
        ("cursor: after, param: page", json!([0, 1, 2]), Value::Null),
        (
            "next: links.next, max: 2",
            json!([0, 1]),
            json!(
                "Only the first 2 pages were read. The host may have cut more. Ask for less to see the rest."
            ),
        ),
    ] {
        let tool = format!(
            "returns: [integer], http: {{ source: api, get: /a, select: data, pages: {{ {pages} }} }}"
        );
        let (_service, mut client, _folder) = with_service("", &tool, |seen| {
            let page: u8 =
                seen.uri.query().map_or(0, |query| query["page=".len()..].parse().unwrap());
            let after = (page < 2).then_some(page + 1);
            let link = (page < 2).then(|| format!("a?page={}", page + 1));
            let header = link
                .as_ref()
                .map(|link| [("link", format!(r#"<a>; rel="first", <{link}>; rel="next""#))]);
            (
                header,
                reply(200, json!({ "data": [page], "links": { "next": link }, "after": after })),
            )
                .into_response()
        });
        let value = client.value("t", json!({}));
        assert_eq!((&value["result"], &value["truncated"]), (&result, &note), "{pages}");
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

#[test]
fn paging_that_looks_in_the_wrong_place_is_noticed() {
    let call = |pages: &str| {
        let tool = format!(
            "returns: [integer], http: {{ source: api, get: /a, select: data, pages: {{ {pages} }} }}"
        );
        let (_service, mut client, _folder) =
            with_service("", &tool, |_| reply(200, r#"{"data": [1], "next_page": 2}"#));
        client.call("t", json!({}))
    };
    assert_has(text(&call("next: next_url")), "the answer has `next_page`");
    assert_has(text(&call("link_header: true")), "the answer has `next_page`");
    assert_has(tool_error(&call("next: next_page")), "needs `cursor` and `param`");
}
