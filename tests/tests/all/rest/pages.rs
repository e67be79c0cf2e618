//! Pages that the server follows by itself.

use axum::response::IntoResponse;
use catalogen_tests::upstream::json as reply;
use catalogen_tests::{assert_has, text, tool_error};
use serde_json::{Value, json};

use super::with_service;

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
