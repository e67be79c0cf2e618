//! Nobody gets more than was granted, and no filter on the caller is ever left out.

use catalogen::{Caller, mcp_tool};
use catalogen_tests::programs::{Folder, program};
use catalogen_tests::stdio::{Client, agreeing};
use catalogen_tests::upstream::{Upstream, json as reply};
use catalogen_tests::{assert_has, http, text, tool_error};
use serde_json::json;

const TOKEN: &str = "0123456789abcdef";

#[test]
fn a_token_has_only_the_scopes_that_follow_it() {
    let catalog = "catalogen: 1\nname: a\nprompts: { p: { template: A, scopes: [staff] } }";
    let folder = Folder::with(&[("catalog.yaml", catalog)]);
    for (scopes, status) in [("", 403), (" other", 403), (" other,staff", 200), (" *", 200)] {
        let (_server, client) =
            http::start(folder.serve().env("CATALOGEN_TOKEN_A", format!("{TOKEN}{scopes}")));
        assert_eq!(
            client.bearer(TOKEN).send("prompts/get", json!({ "name": "p" })).status(),
            status
        );
    }
}

#[test]
fn a_layers_caller_has_only_its_stated_scopes_and_bypasses_no_token() {
    for (scopes, token, statuses) in [
        (None, None, [403, 403]),
        (Some("staff"), None, [200, 200]),
        (Some("staff"), Some(TOKEN), [401, 403]),
    ] {
        let mut command = program("layered");
        command.envs(scopes.map(|scopes| ("LAYER_SCOPES", scopes)));
        let (_server, client) =
            http::start(command.envs(token.map(|token| ("CATALOGEN_TOKEN_A", token))));
        let status =
            |client: http::Client| client.send("prompts/get", json!({ "name": "secret" })).status();
        assert_eq!([client.clone(), client.bearer(TOKEN)].map(status), statuses);
    }
}

#[test]
fn a_page_whose_name_was_rebound_to_a_public_server_is_refused() {
    let from_page_of = |client: &http::Client, host: &str| {
        let client = client.with("host", host).with("origin", &format!("http://{host}"));
        client.send("prompts/list", json!({})).status()
    };
    let (_server, client) = http::start(program("layered").env("LAYER_PUBLIC", "1"));
    assert_eq!(
        ["evil.example:3000", "localhost:3000"].map(|host| from_page_of(&client, host)),
        [403, 200]
    );
    assert_eq!(client.with("host", "any.example").send("prompts/list", json!({})).status(), 200);
}

/// Name the caller's organisation.
#[mcp_tool]
fn tenant(#[mcp(from = "caller.https://a.example/org.id")] id: Option<String>
) -> Option<String> {
    id
}

#[test]
fn a_nested_claim_is_read_and_a_missing_one_fails_the_call() {
    let call = |org| {
        let server = catalogen::Server::builder("a", "1").functions(catalogen::functions!(tenant));
        let caller = Caller::new("ann").with_claim("https://a.example/org", org);
        catalogen::testing::Client::new(server).caller(caller).call("tenant", json!({}))
    };
    assert_eq!(call(json!({ "id": 7 })), Ok(json!("7")));
    for org in
        [json!({}), json!({ "id": null }), json!({ "id": "" }), json!([{ "id": 7 }]), json!("7")]
    {
        assert_has(call(org).unwrap_err(), "needs a signed-in caller");
    }

    let service = Upstream::start(|_| reply(200, "[]"));
    let catalog = format!(
        "catalogen: 1\nname: a\nsources: {{ api: {{ http: '{}' }} }}\ntools:\n  t:\n    description: T.\n    \
         params: {{ org: {{ type: 'string?', from: caller.org.id }} }}\n    returns: any\n    http: {{ source: api, get: /a }}\n\
         tests: [{{ call: t, caller: {{ org: {{ id: 007 }} }}, replies: [{{ request: 'GET /a?org=007', body: [] }}] }}]",
        service.url
    );
    let folder = Folder::with(&[("catalog.yaml", &catalog)]);
    folder.catalogen(&["test", "catalog.yaml"]).succeeded();
    assert_has(
        Client::start(&mut folder.serve()).error("t", json!({})),
        "set CATALOGEN_CALLER_ORG_ID",
    );
    Client::start(folder.serve().env("CATALOGEN_CALLER_ORG_ID", "7")).value("t", json!({}));
    assert_eq!(
        Vec::from_iter(service.take().iter().map(|seen| seen.uri.to_string())),
        ["/a?org=7"]
    );
}

#[test]
fn a_host_that_accepts_a_form_by_itself_confirms_nothing() {
    let mut client = Client::start(&mut program("lab"));
    client.capabilities = json!({ "elicitation": {} });
    let call = json!({ "name": "pay", "arguments": { "amount": 1 } });
    for content in [json!(null), json!({}), json!({ "confirm": false }), json!({ "confirm": true })]
    {
        let question = client.ask("tools/call", call.clone());
        assert_has(&question, r#""required":["confirm"]"#);
        let mut answer = agreeing(call.clone(), &question);
        for response in answer["inputResponses"].as_object_mut().unwrap().values_mut() {
            response["content"] = content.clone();
        }
        let response = client.ask("tools/call", answer);
        if content["confirm"] == true {
            assert_eq!(text(&response), r#"{"result":1}"#);
        } else {
            assert_has(tool_error(&response), "did not confirm");
        }
    }
}
