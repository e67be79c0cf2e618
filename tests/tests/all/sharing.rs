//! What a bundle and a public page keep back, and the listing for the registry.

use catalogen_tests::assert_has;
use catalogen_tests::programs::{Folder, Outcome};
use serde_json::{Value, json};

const CATALOG: &str = "catalogen: 1\nname: desk
resources: { pay: { uri: 'desk://pay', description: Pay., file: pay.md, scopes: [staff] } }";

fn folder() -> Folder {
    Folder::with(&[("catalog.yaml", CATALOG), ("pay.md", "Pay."), ("windows.exe", "MZ")])
}

fn bundle(folder: &Folder, more: &str) -> Outcome {
    let line = format!("bundle catalog.yaml --binary {more}");
    folder.catalogen(&Vec::from_iter(line.split(' ')))
}

#[test]
fn it_packs_nothing_guarded_and_replaces_nothing_unasked() {
    let folder = folder();
    folder.write("mine.mcpb", "mine");
    for (more, cause) in [
        ("windows.exe --out a.mcpb", "--scope staff"),
        ("windows.exe --out mine.mcpb --scope staff", "catalogen did not make it"),
        ("windows.exe --out pay.md --scope staff", "ends in `.mcpb`"),
        ("pay.md --out a.mcpb --scope staff", "is no program"),
    ] {
        assert_has(bundle(&folder, more).failed(), cause);
    }
    assert_eq!(folder.read("mine.mcpb"), "mine");
    for _ in 0..2 {
        assert_has(
            bundle(&folder, "windows.exe --out a.mcpb --scope staff").stderr,
            "Wrote a.mcpb for Windows",
        );
    }
}

#[test]
fn the_listing_gains_each_platform_and_keeps_its_owners_words() {
    let folder = folder();
    folder.write("server.json", r#"{ "name": "io.github.acme/desk", "description": "Mine." }"#);
    let url = |name| format!("https://github.com/acme/desk/releases/download/v1/{name}.mcpb");
    for name in ["a", "b", "a"] {
        let registry = format!("--registry io.github.acme/desk --url {}", url(name));
        bundle(&folder, &format!("windows.exe --out {name}.mcpb --scope staff {registry}"))
            .succeeded();
    }
    let listing: Value = serde_json::from_str(&folder.read("server.json")).unwrap();
    let packages = listing["packages"].as_array().unwrap();
    assert_eq!(listing["description"], "Mine.");
    assert_eq!(
        Value::from_iter(packages.iter().map(|own| own["identifier"].clone())),
        json!([url("b"), url("a")])
    );
}

const HELP: &str = "sources: { help: { articles: [{ id: a, title: A, body: B. }, { id: quokka, title: Q, body: R., internal: true }], url: none, internal_scopes: [staff] } }";

#[test]
fn nothing_that_a_scope_or_a_secret_guards_is_packed() {
    let tools = "tools: { find: { description: Find., search: help }, read: { description: Read., get: help, scopes: [staff] } }";
    let service = |keys| {
        format!(
            "sources: {{ api: {{ http: 'https://example.com', {keys} }} }}\ntools: {{ ping: {{ description: Ping., returns: any, http: {{ source: api, get: /a }} }} }}"
        )
    };
    for (entries, more, cause) in [
        (format!("{HELP}\n{tools}"), "", "--scope staff"),
        (format!("{HELP}\n{tools}"), " --scope staf", "no scope `staf`"),
        (
            "resources: { r: { uri: 'a://r', text: A, scopes: [staff] } }".to_owned(),
            "",
            "--scope staff",
        ),
        ("prompts: { p: { template: A, scopes: [staff] } }".to_owned(), "", "--scope staff"),
        (service("headers: { X-Tenant: '${API_SECRET:-abc}' }"), "", "default of `API_SECRET`"),
        (service("ca: '${CA:-ca.pem}'"), "", "a file of this machine"),
    ] {
        let folder = folder();
        folder.write("catalog.yaml", format!("catalogen: 1\nname: desk\n{entries}"));
        assert_has(bundle(&folder, &format!("windows.exe --out a.mcpb{more}")).failed(), cause);
    }
}

#[test]
fn a_public_page_has_no_internal_id_and_no_credentials() {
    let rest = "tools: { read: { description: Read., get: help } }\ntests: [{ call: read, with: { id: quokka } }]";
    let folder =
        Folder::with(&[("catalog.yaml", &format!("catalogen: 1\nname: desk\n{HELP}\n{rest}"))]);
    let docs = |url| {
        folder.catalogen(&["docs", "catalog.yaml", "--out", "docs", "--public", "--url", url])
    };
    for url in ["https://ann:abc@example.com/mcp", "https://example.com/mcp?a=1&token=abc"] {
        assert_has(docs(url).failed(), "has credentials");
    }
    docs("https://example.com/mcp").succeeded();
    assert!(
        ["index.html", "tools.md", "llms.txt"]
            .iter()
            .all(|file| !folder.read(&format!("docs/{file}")).contains("quokka"))
    );
}
