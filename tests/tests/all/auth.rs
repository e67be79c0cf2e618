//! Tokens, against an issuer on loopback.

use std::process::Command;
use std::sync::{Arc, Mutex};

use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair};
use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use catalogen_tests::programs::{Folder, program, run};
use catalogen_tests::stdio::agreeing;
use catalogen_tests::upstream::{self, Upstream};
use catalogen_tests::{assert_has, assert_lacks, eventually, http, text};
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header, get_current_timestamp};
use serde_json::{Value, json};

const AUDIENCE: &str = "https://mcp.example/mcp";

struct Key(&'static str, EncodingKey);

impl Key {
    fn new(id: &'static str) -> Self {
        let pair = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).unwrap();
        Self(id, EncodingKey::from_ec_der(pair.to_pkcs8v1().unwrap().as_ref()))
    }

    fn public(&self) -> Value {
        let mut key = json!(Jwk::from_encoding_key(&self.1, Algorithm::ES256).unwrap());
        key["kid"] = self.0.into();
        key
    }

    fn sign(&self, claims: &Value) -> String {
        let mut header = Header::new(Algorithm::ES256);
        header.kid = Some(self.0.to_owned());
        jsonwebtoken::encode(&header, claims, &self.1).unwrap()
    }
}

struct Issuer {
    service: Upstream,
    key: Key,
    published: Arc<Mutex<Value>>,
}

impl Issuer {
    fn start() -> Self {
        let key = Key::new("first");
        let published = Arc::new(Mutex::new(key.public()));
        let keys = published.clone();
        let service = Upstream::start(move |request| {
            match (request.uri.path(), format!("http://{}", request.header("host"))) {
                ("/.well-known/openid-configuration", own) => {
                    upstream::json(200, json!({ "issuer": own, "jwks_uri": format!("{own}/keys") }))
                }
                ("/keys", _) => upstream::json(
                    200,
                    json!({ "keys": [*keys.lock().unwrap(), { "kty": "oct", "k": "c2VjcmV0", "kid": "shared" }] }),
                ),
                _ => upstream::json(404, "{}"),
            }
        });
        Self { service, key, published }
    }

    fn guard<'a>(&self, server: &'a mut Command) -> &'a mut Command {
        server
            .env("CATALOGEN_AUTH_ISSUER", &self.service.url)
            .env("CATALOGEN_AUTH_AUDIENCE", AUDIENCE)
    }

    fn claims(&self, changes: Value) -> Value {
        let mut claims = json!({ "iss": self.service.url, "aud": AUDIENCE, "sub": "ann", "exp": get_current_timestamp() + 600 });
        claims.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        claims.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        claims
    }

    fn token(&self, changes: Value) -> String {
        self.key.sign(&self.claims(changes))
    }
}

#[test]
fn only_a_sound_token_passes_and_none_is_logged() {
    let issuer = Issuer::start();
    let (server, client) =
        http::start(issuer.guard(&mut program("lab")).env("CATALOGEN_LOG", "trace"));
    let challenge = r#"Bearer resource_metadata="https://mcp.example/.well-known/oauth-protected-resource/mcp""#;
    assert_eq!(client.send("tools/list", json!({})).headers()["www-authenticate"], challenge);
    let metadata: Value = client.get("/.well-known/oauth-protected-resource/mcp").json().unwrap();
    assert_eq!(
        (&metadata["resource"], &metadata["authorization_servers"]),
        (&json!(AUDIENCE), &json!([issuer.service.url]))
    );

    let claims = issuer.claims(json!({}));
    let now = get_current_timestamp();
    let unsigned = [json!({ "alg": "none" }), claims.clone()]
        .map(|part| URL_SAFE_NO_PAD.encode(part.to_string()))
        .join(".")
        + ".";
    for (token, reason) in [
        (issuer.token(json!({ "exp": now - 60 })), "expired"),
        (issuer.token(json!({ "nbf": now + 60 })), "not valid yet"),
        (issuer.token(json!({ "exp": null })), "needs the claims"),
        (issuer.token(json!({ "aud": "https://other.example" })), "another audience"),
        (issuer.token(json!({ "aud": null })), "needs the claims"),
        (issuer.token(json!({ "iss": "https://other.example" })), "another issuer"),
        (unsigned, "not a signed JWT"),
        (Key::new("first").sign(&claims), "not signed with a key of the issuer"),
        (
            jsonwebtoken::encode(
                &Header::default(),
                &claims,
                &EncodingKey::from_secret(b"secret").unwrap(),
            )
            .unwrap(),
            "not signed with a key",
        ),
    ] {
        let response = client.bearer(&token).send("tools/list", json!({}));
        assert_eq!(response.status(), 401, "{reason}");
        assert_has(response.headers()["www-authenticate"].to_str().unwrap(), "invalid_token");
        assert_has(response.text().unwrap(), reason);
    }
    let token = issuer.token(json!({}));
    assert_eq!(
        client.bearer(&token).ask("resources/read", json!({ "uri": "lab://me" }))["result"]["contents"]
            [0]["text"],
        "ann"
    );
    assert_eq!(
        client.bearer(&token).ask("tools/list", json!({}))["result"]["cacheScope"],
        "private"
    );
    assert_lacks(server.stderr(), token.rsplit('.').next().unwrap());
}

#[test]
fn keys_are_cached_and_rotate() {
    let issuer = Issuer::start();
    let (_server, client) = http::start(issuer.guard(&mut program("lab")));
    let status = |token: &str| client.bearer(token).send("prompts/list", json!({})).status();
    assert_eq!(
        ["ann", "bo", "cy"].map(|subject| status(&issuer.token(json!({ "sub": subject })))),
        [200; 3]
    );
    assert_eq!(issuer.service.take().iter().filter(|request| request.uri == "/keys").count(), 1);

    let next = Key::new("second");
    *issuer.published.lock().unwrap() = next.public();
    eventually(|| (status(&next.sign(&issuer.claims(json!({})))) == 200).then_some(()));
    assert_eq!(status(&issuer.token(json!({ "sub": "dee" }))), 401);
}

#[test]
fn what_belongs_to_one_caller_is_refused_to_another() {
    let issuer = Issuer::start();
    let (_server, client) = http::start(issuer.guard(&mut program("lab")));
    let client = client
        .able(json!({ "elicitation": {}, "extensions": { "io.modelcontextprotocol/tasks": {} } }));
    let bos_token = issuer.token(json!({ "sub": "bo" }));
    let ann = client.bearer(&issuer.token(json!({})));
    let bo = client.bearer(&bos_token);

    let params = json!({ "name": "pay", "arguments": { "amount": 1 } });
    let agreed = agreeing(params.clone(), &ann.ask("tools/call", params));
    let mut altered = agreed.clone();
    altered["requestState"] =
        agreed["requestState"].as_str().unwrap().chars().rev().collect::<String>().into();
    assert_eq!(ann.ask("tools/call", altered)["error"]["code"], -32602);
    assert_eq!(bo.ask("tools/call", agreed.clone())["error"]["code"], -32602);
    assert_eq!(text(&ann.ask("tools/call", agreed)), r#"{"result":1}"#);

    let id = ann.call("survey", json!({}))["result"]["taskId"].take();
    for method in ["tasks/get", "tasks/update", "tasks/cancel"] {
        assert_has(&bo.ask(method, json!({ "taskId": id }))["error"], "No such task");
    }
    ann.await_task(&id, "input_required");

    let session = ann.session("2025-11-25", json!({}));
    assert_eq!(
        [&session, &session.bearer(&bos_token)]
            .map(|client| client.send("ping", json!({})).status().as_u16()),
        [200, 404]
    );
}

const SCOPED: &str = r#"
catalogen: 1
name: scoped
sources: { api: { http: "${API}" } }
tools:
  mine: { description: Mine., scopes: orders:read, params: { who: { type: string, from: caller.sub } }, returns: any, http: { source: api, get: "/{who}" } }
resources:
  secret: { uri: "a://secret", text: hidden, scopes: [orders:read, staff] }
prompts:
  secret: { template: hidden, scopes: staff }
"#;

#[test]
fn scopes_hide_and_are_checked_again() {
    let issuer = Issuer::start();
    let api = Upstream::start(|_| upstream::json(200, "1"));
    let folder = Folder::with(&[("catalog.yaml", SCOPED)]);
    assert_has(
        run(folder.serve().env("API", &api.url).args(["--http", "127.0.0.1:0"])).failed(),
        "needs to know its caller",
    );
    let mut command = folder.serve();
    command
        .env("API", &api.url)
        .env("CATALOGEN_AUTH_IMPLIES", "admin>staff staff>orders:read")
        .env("CATALOGEN_TOKEN_ROBOT", "0123456789abcdef orders:read");
    let (_server, client) = http::start(issuer.guard(&mut command));
    let [outsider, admin] =
        ["other", "admin"].map(|scope| client.bearer(&issuer.token(json!({ "scope": scope }))));
    for (list, method, params, scope) in [
        ("tools", "tools/call", json!({ "name": "mine" }), "orders:read"),
        ("resources", "resources/read", json!({ "uri": "a://secret" }), "orders:read staff"),
        ("prompts", "prompts/get", json!({ "name": "secret" }), "staff"),
    ] {
        let count = |client: &http::Client| {
            client.ask(&format!("{list}/list"), json!({}))["result"][list].as_array().unwrap().len()
        };
        assert_eq!([count(&outsider), count(&admin)], [0, 1]);
        let refusal = outsider.send(method, params.clone());
        assert_eq!(refusal.status(), 403);
        assert_has(
            refusal.headers()["www-authenticate"].to_str().unwrap(),
            &format!(r#"scope="{scope}""#),
        );
        assert_eq!(admin.send(method, params).status(), 200);
    }
    client.bearer("0123456789abcdef").call("mine", json!({}));
    let requests: Vec<_> = api
        .take()
        .iter()
        .map(|request| format!("{} {}", request.uri, request.header("authorization")))
        .collect();
    assert_eq!(requests, ["/ann ", "/robot "], "the caller's token stays here");
}

#[test]
fn a_slip_in_a_token_shows_at_start_up() {
    use catalogen_tests::programs::{run, serve};

    let server = || {
        let mut server = serve("catalogs/shop/catalog.yaml");
        server.env("SHOP_TOKEN", "unused");
        server
    };
    let nameless =
        run(server().args(["--http", "127.0.0.1:0"]).env("CATALOGEN_TOKEN", "0123456789abcdef"));
    assert_has(nameless.failed(), "needs its caller's name");
    let (process, client) = http::start(
        server()
            .env("CATALOGEN_TOKEN_C", "0123456789abcdefg,h")
            .env("CATALOGEN_TOKEN_A", "0123456789abcdef a,orders:write")
            .env("CATALOGEN_TOKEN_B", "fedcba9876543210 order:write"),
    );
    assert_has(process.stderr(), "`a` may use everything");
    assert_has(process.stderr(), "`b` has none of the scopes `orders:write`");
    let status = |token| client.bearer(token).send("tools/list", json!({})).status();
    assert_eq!(["0123456789abcdefg,h", "0123456789abcdefg"].map(status), [200, 401]);
}

const ORDERS: &str = "catalogen: 1
name: orders
tools:
  read: { description: Read., rust: true, read_only: true, scopes: orders.read }
  audit: { description: Audit., rust: true, read_only: true, scopes: admin }
  cancel: { description: Cancel., rust: true, read_only: false, scopes: orders.write }";

/// A server of `ORDERS` whose public URL is not its audience.
fn orders(issuer: &Issuer, settings: &[(&str, &str)]) -> (impl Sized + use<>, http::Client) {
    let folder = Folder::with(&[("catalog.yaml", ORDERS)]);
    let mut command = folder.serve();
    issuer.guard(&mut command).env("CATALOGEN_PUBLIC_URL", AUDIENCE);
    command
        .env("CATALOGEN_AUTH_AUDIENCE", "client-id api://default")
        .env("CATALOGEN_AUTH_IMPLIES", "admin>orders.write");
    http::start(command.envs(settings.iter().copied()))
}

#[test]
fn each_issuers_tokens_are_understood() {
    let issuer = Issuer::start();
    let tools = |client: &http::Client, claims: Value| {
        let response = client.bearer(&issuer.token(claims)).send("tools/list", json!({}));
        let listed: Value = response.error_for_status().ok()?.json().unwrap();
        Some(Value::from_iter(
            listed["result"]["tools"].as_array()?.iter().map(|tool| tool["name"].clone()),
        ))
    };
    let entra = json!({ "aud": "client-id", "scp": "orders.read", "roles": ["orders.write"] });
    let (_server, usual) = orders(&issuer, &[]);
    assert_eq!(tools(&usual, entra.clone()), Some(json!(["read"])));
    assert_eq!(
        tools(&usual, json!({ "aud": "api://default", "scp": ["orders.read"] })),
        Some(json!(["read"]))
    );
    assert_eq!(tools(&usual, json!({ "aud": AUDIENCE })), None);

    let settings = [
        ("CATALOGEN_AUTH_SCOPE_CLAIMS", "scope scp roles realm_access.roles"),
        ("CATALOGEN_AUTH_SCOPE_PREFIX", "shop/"),
    ];
    let (_server, set_up) = orders(&issuer, &settings);
    assert_eq!(tools(&set_up, entra), Some(json!(["cancel", "read"])));
    let keycloak =
        json!({ "aud": ["account", "client-id"], "realm_access": { "roles": ["orders.read"] } });
    assert_eq!(tools(&set_up, keycloak), Some(json!(["read"])));
    let cognito = |client, kind| json!({ "aud": null, "client_id": client, "token_use": kind, "scope": "shop/orders.read" });
    assert_eq!(tools(&set_up, cognito("client-id", "access")), Some(json!(["read"])));
    for refused in [
        cognito("other", "access"),
        cognito("client-id", "other"),
        json!({ "aud": "client-id", "token_use": "id" }),
    ] {
        assert_eq!(tools(&set_up, refused), None);
    }
}

#[test]
fn the_challenge_asks_for_the_least() {
    let issuer = Issuer::start();
    let challenge = |client: &http::Client| {
        let response = client.send("tools/call", json!({ "name": "cancel" }));
        response.headers()["www-authenticate"].to_str().unwrap().to_owned()
    };
    let (_server, client) = orders(&issuer, &[("CATALOGEN_AUTH_SCOPE_PREFIX", "api://a/")]);
    assert_has(challenge(&client), r#"scope="api://a/orders.read""#);
    assert_has(
        challenge(&client.bearer(&issuer.token(json!({ "aud": "client-id" })))),
        r#"scope="api://a/orders.write""#,
    );
    let metadata: Value = client.get("/.well-known/oauth-protected-resource/mcp").json().unwrap();
    assert_eq!(metadata["resource"], AUDIENCE);
    assert_eq!(
        metadata["scopes_supported"],
        json!(["api://a/admin", "api://a/orders.read", "api://a/orders.write"])
    );

    let (_server, client) = orders(
        &issuer,
        &[
            ("CATALOGEN_AUTH_INITIAL_SCOPES", "openid,a/orders.read,orders.write"),
            ("CATALOGEN_AUTH_SCOPE_PREFIX", "a/"),
        ],
    );
    assert_has(challenge(&client), r#"scope="openid a/orders.read a/orders.write""#);
}

#[test]
fn each_token_is_exchanged_once_and_serves_only_its_own_caller() {
    let issuer = Issuer::start();
    let tokens = ["ann", "bo", "banned"].map(|name| issuer.token(json!({ "sub": name })));
    let known = tokens.clone();
    let exchange = Upstream::start(move |seen| {
        match known.iter().position(|token| seen.body.contains(&format!("subject_token={token}&")))
        {
            Some(index @ 0..2) => upstream::json(
                200,
                json!({ "access_token": format!("for-desk-{index}"), "expires_in": 600 }),
            ),
            _ => upstream::json(400, json!({ "error": "invalid_grant" })),
        }
    });
    let desk = Upstream::start(|seen| {
        upstream::json(200, json!({ "echo": seen.header("authorization") }))
    });
    let catalog = "catalogen: 1\nname: desk\nsources:
  desk:
    http: ${DESK}
    auth: { exchange: { token_url: '${EXCHANGE}', client_id: support, client_secret: '${SECRET}', audience: desk } }
tools: { me: { description: Me., returns: any, http: { source: desk, get: /me } } }";
    let folder = Folder::with(&[("catalog.yaml", catalog)]);
    let fixed = "0123456789abcdef";
    let variables = [
        ("DESK", &*desk.url),
        ("EXCHANGE", &exchange.url),
        ("SECRET", "secret"),
        ("CATALOGEN_TOKEN_OPS", fixed),
    ];
    let (server, client) = http::start(issuer.guard(
        folder.serve().envs(variables).env("CATALOGEN_LOG", "debug").arg("--allow-anonymous"),
    ));

    for index in [0, 1, 0, 1] {
        assert_has(text(&client.bearer(&tokens[index]).call("me", json!({}))), "[redacted]");
        assert_eq!(desk.take()[0].header("authorization"), format!("Bearer for-desk-{index}"));
    }
    let asked = exchange.take();
    assert_eq!(asked.len(), 2);
    assert_has(
        &asked[0].body,
        "grant_type=urn%3Aietf%3Aparams%3Aoauth%3Agrant-type%3Atoken-exchange&",
    );
    assert_has(&asked[0].body, "&audience=desk");

    assert_has(client.bearer(fixed).call("me", json!({})), "a valid `token`");
    assert_eq!(client.send("tools/call", json!({ "name": "me" })).status(), 401);
    assert_eq!(exchange.take().len(), 0);
    assert_has(client.bearer(&tokens[2]).call("me", json!({})), "gives this caller no token");
    assert_eq!(desk.take().len(), 0);
    assert_lacks(server.stderr(), &tokens[0]);
    assert_lacks(server.stderr(), "for-desk");
}
