//! Bundles, as the official `mcpb` tool reads them and a host starts them.

use std::fs;
use std::process::Command;

use catalogen_tests::programs::{Folder, root, run};
use catalogen_tests::stdio::Client;
use catalogen_tests::upstream::{self, Upstream};
use serde_json::{Value, json};

/// A folder with the bundle of `catalog.yaml` unpacked in `out`. The original is gone.
fn unpacked(original: Folder) -> Folder {
    let folder = Folder::with(&[]);
    let bundle = folder.path("server.mcpb");
    original.catalogen(&["bundle", "catalog.yaml", "--out", bundle.to_str().unwrap()]).succeeded();
    for arguments in [&["unpack", "server.mcpb", "out"][..], &["validate", "out/manifest.json"]] {
        run(Command::new("mcpb").args(arguments).current_dir(folder.path(""))).succeeded();
    }
    folder
}

fn manifest(folder: &Folder) -> Value {
    serde_json::from_str(&folder.read("out/manifest.json")).unwrap()
}

/// Starts it as a host does, with these answers to the install dialog.
fn start(folder: &Folder, answers: &[(&str, &str)]) -> Client {
    let fill = |value: &Value| {
        let text =
            value.as_str().unwrap().replace("${__dirname}", folder.path("out").to_str().unwrap());
        let answer = |text: String, (name, value): &(&str, &str)| {
            text.replace(&format!("${{user_config.{name}}}"), value)
        };
        answers.iter().fold(text, answer)
    };
    let config = &manifest(folder)["server"]["mcp_config"];
    let mut server = Command::new(fill(&config["command"]));
    server.args(config["args"].as_array().unwrap().iter().map(fill));
    server.env_clear().env("HOME", folder.path("")).current_dir("/");
    server.envs(config["env"].as_object().unwrap().iter().map(|(name, value)| (name, fill(value))));
    Client::start(&mut server)
}

fn holds(folder: &Folder, text: &str) -> bool {
    let search = ["--recursive", "--ignore-case", "--exclude-dir=server", text, "out"];
    run(Command::new("grep").args(search).current_dir(folder.path(""))).is_success
}

#[test]
fn the_shop_answers_from_its_bundle_alone_and_has_no_draft() {
    let original = Folder::with(&[]);
    run(Command::new("cp").arg("-r").arg(root().join("catalogs/shop/.")).arg(original.path("")))
        .succeeded();
    original.write("help/plan.md", "---\ntitle: Plan\ndraft: true\n---\nA quokka sale.");
    original.write("help/open.md", "# Opening\n\nA wombat greets you. <!-- A numbat sleeps. -->");
    fs::write(original.path(".env"), "SHOP_TOKEN=bilby").unwrap();
    let folder = unpacked(original);
    assert!(holds(&folder, "wombat"));
    for private in ["quokka", "numbat", "bilby", "holiday opening"] {
        assert!(!holds(&folder, private), "{private}");
    }
    let fields = &manifest(&folder)["user_config"];
    let marks = |name: &str| json!([fields[name]["required"], fields[name]["sensitive"]]);
    assert_eq!(
        [marks("SHOP_TOKEN"), marks("SHOP_URL")],
        [json!([true, true]), json!([false, false])]
    );

    let service = Upstream::start(|_| {
        upstream::json(200, r#"{"id":"P-1","status":"shipped","price":{"total":1},"address":"A"}"#)
    });
    let answers =
        [("SHOP_URL", &*service.url), ("SHOP_TOKEN", "token"), ("CATALOGEN_CALLER_SUB", "c-1")];
    let mut client = start(&folder, &answers);
    let hits = client.value("search_articles", json!({ "query": "wombat" }));
    assert_eq!(hits["result"][0]["url"], "https://help.example.com/open/");
    assert_eq!(client.ids("my package has not come")[0], "SHOP-1");
    assert!(client.read("shop://policies/returns").unwrap().contains("30 days"));
    assert_eq!(client.value("get_order", json!({ "order_id": "P-1" }))["status"], "shipped");
}

#[test]
fn articles_within_a_catalog_are_sifted_too() {
    let catalog = "catalogen: 1\nname: desk\ninclude: tools.yaml
x-articles: &articles # bilby
  - { id: a, title: Returns, body: A wombat refund. }
  - { id: b, title: Goodwill, body: A numbat refund., internal: true }
  - { id: c, title: Plans, body: A quokka refund., draft: true }
sources: { help: { articles: *articles, url: none, internal_scopes: [staff] } }";
    let tools = "tools: { search_articles: { description: Search., search: help, x-note: bilby } }";
    let folder = unpacked(Folder::with(&[("catalog.yaml", catalog), ("tools.yaml", tools)]));
    assert_eq!(
        ["wombat", "numbat", "quokka", "bilby"].map(|word| holds(&folder, word)),
        [true, false, false, false]
    );
    assert_eq!(start(&folder, &[]).ids("refund"), ["a"]);
}
