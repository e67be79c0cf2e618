//! The page that `docs` makes, in Chromium.

use catalogen_tests::assert_has;
use catalogen_tests::programs::{Folder, build_folder, program, root, run, shared};
use serde_json::{Value, json};

use crate::clients::{printed_json, script};

const MARKUP: &str = "<script>alert(1)</script> <img src=x onerror=alert(2)> a|b `c`";

#[test]
fn three_hundred_tools_can_be_searched_in_light_dark_and_on_a_phone() {
    let tool = |index| {
        let description = if index == 250 { MARKUP } else { "Look up one order of a customer." };
        let id =
            json!({ "type": "string", "pattern": "^P-[0-9]+$", "description": "Such as P-204." });
        let params =
            json!({ "order_id": id, "state": { "enum": ["open", "closed"], "default": "open" } });
        let returns = json!({ "fields": { "total": "decimal", "lines": [{ "fields": { "sku": "string" } }] } });
        let tool = json!({ "description": description, "params": params, "returns": returns, "rust": true, "read_only": index % 2 == 0 });
        format!("  look_up_an_order_in_the_archive_{index}: {tool}\n")
    };
    let tools: String = (0..300).map(tool).collect();
    let folder =
        Folder::with(&[("catalog.yaml", &format!("catalogen: 1\nname: big\ntools:\n{tools}"))]);
    folder.catalogen(&["docs", "catalog.yaml", "--out", "docs"]).succeeded();
    let screenshots = build_folder().join("screenshots");
    let report = printed_json(
        script("page.js").arg(folder.path("docs/index.html")).arg("ONERROR").arg(screenshots),
    );
    for look in ["light", "dark", "phone"].map(|name| &report[name]) {
        assert_eq!(
            json!([look["faults"], look["all"], look["found"], look["overflows"]]),
            json!([[], 300, 1, false])
        );
        assert_has(look["text"].as_str().unwrap(), MARKUP);
    }
    assert_ne!(report["light"]["background"], report["dark"]["background"]);
}

/// The manifest of a server that is not ours, since a catalog refuses some of these names.
fn alike() -> String {
    let tool = |name| json!({ "name": name, "inputSchema": { "type": "object" } });
    let tools = ["files.read", "files-read", "files/read", "files read"].map(tool);
    json!({ "serverInfo": { "name": "alike", "version": "1" }, "tools": tools }).to_string()
}

fn document(folder: &Folder, name: &str, subject: &[&str]) {
    folder.catalogen(&[&["docs", "--out", name], subject].concat()).succeeded();
}

/// Imports and documents an API of `../shared`, and returns its manifest.
fn document_api(folder: &Folder, name: &str, file: &str) -> Value {
    let file = shared().join("data/openapi").join(file);
    let catalog = format!("{name}.yaml");
    let import = ["import", "openapi", file.to_str().unwrap(), "--writes", "--out", &catalog];
    folder.catalogen(&import).succeeded();
    document(folder, name, &[&catalog]);
    serde_json::from_str(&folder.catalogen(&["manifest", &catalog]).succeeded()).unwrap()
}

#[test]
fn a_reader_finds_their_way_in_the_shop_and_in_intercom() {
    let folder = Folder::with(&[("alike.json", &alike())]);
    let shop = root().join("catalogs/shop/catalog.yaml");
    let shop = shop.to_str().unwrap();
    let catalogen = program("catalogen");
    let catalogen = catalogen.get_program().to_str().unwrap();
    document(&folder, "alike", &["alike.json"]);
    document(&folder, "shop", &[shop]);
    document(&folder, "public", &[shop, "--public"]);
    let mut running = folder.apart(&["docs", "--out", "running", "--", catalogen, "serve", shop]);
    run(running.env("SHOP_TOKEN", "token").env("CATALOGEN_CALLER_SUB", "c-1")).succeeded();
    for name in ["shop", "running"] {
        let page = folder.read(&format!("{name}/index.html")).replace("&#x2f;", "/");
        assert!(page.contains("/path/to/catalogen") && !page.contains(root().to_str().unwrap()));
    }
    let intercom = document_api(&folder, "intercom", "intercom-2.16.yaml");
    folder.write("intercom.json", intercom.to_string());
    run(script("reader.js").arg(folder.path(""))).succeeded();
}

#[test]
fn every_tool_of_real_apis_has_an_example_that_validates() {
    let folder = Folder::with(&[]);
    let apis = [("intercom", "intercom-2.16.yaml"), ("twilio", "twilio-conversations.yaml")];
    for (name, file) in apis {
        let manifest = document_api(&folder, name, file);
        let tools = manifest["tools"].as_array().unwrap();
        let text = folder.read(&format!("{name}/tools.md"));
        let blocks =
            text.split("```json\n").skip(1).map(|rest| rest.split("\n```").next().unwrap());
        let calls =
            Vec::from_iter(blocks.map(|block| serde_json::from_str::<Value>(block).unwrap()));
        for tool in tools {
            let call = calls.iter().find(|call| call["name"] == tool["name"]);
            let call = call.unwrap_or_else(|| panic!("{} has no example", tool["name"]));
            let options = jsonschema::options().should_validate_formats(true);
            assert!(
                options.build(&tool["inputSchema"]).unwrap().is_valid(&call["arguments"]),
                "{call}"
            );
        }
    }
}
