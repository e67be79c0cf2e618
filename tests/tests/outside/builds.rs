//! Generated code, compiled outside the checkout.

use std::path::{Path, PathBuf};
use std::process::Command;

use catalogen_tests::programs::{self, Folder, build_folder, root, run};
use catalogen_tests::stdio::Client;
use catalogen_tests::upstream::{self, Upstream};
use catalogen_tests::{assert_has, text};
use serde_json::json;

/// Shared by these builds, so that each dependency is compiled once.
fn target() -> PathBuf {
    build_folder().with_file_name("outside")
}

pub fn cargo(folder: &Path) -> Command {
    let mut cargo = programs::cargo();
    cargo.current_dir(folder).env("CARGO_TARGET_DIR", target());
    cargo.env("CARGO_PROFILE_DEV_DEBUG", "false").env("CARGO_INCREMENTAL", "0");
    cargo
}

pub fn built(name: &str) -> Command {
    Command::new(target().join("debug").join(name))
}

/// Generates `server` from `catalog.yaml`, on this checkout's runtime.
pub fn generate(folder: &Folder) {
    let runtime = root().join("runtime");
    let runtime = runtime.to_str().unwrap();
    folder
        .catalogen(&["generate", "catalog.yaml", "--out", "server", "--runtime-path", runtime])
        .succeeded();
}

/// Builds `server`. With these features added, all such builds share their dependencies;
/// [`assert_generates_clean`] shows that a crate's own features are enough.
pub fn build_generated(folder: &Folder) {
    let features = "catalogen/remote,catalogen/rest,catalogen/sqlite,catalogen/template";
    run(cargo(&folder.path("server")).args(["build", "--features", features])).succeeded();
}

pub fn assert_generates_clean(folder: &Folder) {
    generate(folder);
    let cargo = || cargo(&folder.path("server"));
    run(cargo().args(["clippy", "--no-default-features", "--", "-D", "warnings"])).succeeded();
    run(cargo().args(["fmt", "--check"])).succeeded();
}

#[test]
fn awkward_names_and_text_compile_clean_and_act_as_served() {
    let folder = Folder::with(&[("catalog.yaml", include_str!("awkward.yaml"))]);
    assert_generates_clean(&folder);
    build_generated(&folder);
    let leaf = json!({ "self": "中", "order-id": 1, "order_id": "1.10" });
    let tree = json!({ "self": "", "2fa": true, "order-id": 2, "order_id": "2", "children": [leaf], "next": { "type": "t", "Vec": leaf } });
    let reply = tree.clone();
    let service = Upstream::start(move |_| upstream::json(200, &reply));
    let [served, generated] = [folder.serve(), built("awkward")].map(|mut server| {
        let mut client = Client::start(server.env("API", &service.url));
        let lists = ["server/discover", "tools/list", "resources/list", "prompts/list"];
        json!({
            "lists": lists.map(|method| client.ask(method, json!({}))),
            "call": client.call_confirmed("match", json!({ "tree": tree, "context": ["2030-01-31"] })),
            "wrong shape": client.error("Match", json!({})),
            "text": client.read("odd://text"),
            "prompt": client.ask("prompts/get", json!({ "name": "match", "arguments": { "type": "{{ a }}", "impl": "7", "sizes": "[1]", "boxes": r#"{"b":{"h":1,"w":2},"a":{"w":1,"h":1}}"# } })),
            "sent": service.take().iter().map(|seen| format!("{} {}", seen.uri, seen.body)).collect::<Vec<_>>(),
        })
    });
    assert_eq!(served, generated);
    assert_eq!(served["call"]["result"]["structuredContent"], tree);
    assert_has(&served["sent"][0], "9007199254740993");
    assert_has(&served["text"], "panic!");
}

#[test]
fn a_change_to_a_rust_tool_is_a_compile_error_in_the_users_file() {
    let catalog = "catalogen: 1\nname: own\ntools:\n  t: { description: T., rust: true, params: { n: integer } }";
    let folder = Folder::with(&[("catalog.yaml", catalog)]);
    assert_generates_clean(&folder);
    folder.write("catalog.yaml", catalog.replace("integer", "boolean"));
    generate(&folder);
    let errors =
        run(cargo(&folder.path("server")).args(["clippy", "--no-default-features"])).failed();
    assert_has(errors, "--> src/custom.rs");
}

#[test]
fn a_build_script_mounts_a_catalog_beside_functions() {
    let manifest = format!(
        "[package]\nname = 'mixed'\nedition = '2024'
         [dependencies]\ncatalogen = {{ path = {:?}, features = ['http', 'search', 'template'] }}
         [build-dependencies]\ncatalogen-codegen.path = {:?}",
        root().join("runtime"),
        root().join("codegen"),
    );
    let source = r#"#![deny(warnings)]
        mod support { include!(concat!(env!("OUT_DIR"), "/support/src/mod.rs")); }
        /// Greet.
        #[catalogen::mcp_tool]
        fn greet() -> &'static str { "Hello." }
        catalogen::main!(state = support::Sources::open()?);"#;
    let folder = Folder::with(&[
        ("Cargo.toml", &manifest),
        ("build.rs", r#"fn main() { catalogen_codegen::compile("catalog.yaml") }"#),
        ("catalog.yaml", include_str!("../../../catalogs/support/catalog.yaml")),
        ("src/main.rs", source),
    ]);
    let build = || run(cargo(&folder.path("")).arg("build"));
    build().succeeded();
    let mut client = Client::start(&mut built("mixed"));
    assert_eq!(client.ids("password"), ["KB-101"]);
    assert_eq!(text(&client.call("greet", json!({}))), "Hello.");
    folder
        .write("catalog.yaml", folder.read("catalog.yaml").replace("source: help", "source: hlep"));
    assert_has(build().failed(), "unknown source `hlep`");
}

#[test]
fn a_build_script_compiles_no_driver_and_connects_to_no_database() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let catalog = format!(
        "catalogen: 1\nname: lean\nsources: {{ db: {{ postgres: 'postgres://me@{}/db' }} }}
tools: {{ one: {{ description: One., returns: integer, sql: {{ source: db, query: select 1 }} }} }}",
        listener.local_addr().unwrap()
    );
    let manifest = format!(
        "[package]\nname = 'lean'\nedition = '2024'
         [dependencies]\ncatalogen = {{ path = {:?}, features = ['postgres'] }}
         [build-dependencies]\ncatalogen-codegen = {{ path = {:?}, default-features = false }}",
        root().join("runtime"),
        root().join("codegen"),
    );
    let source = r#"#![deny(warnings)]
        mod lean { include!(concat!(env!("OUT_DIR"), "/lean/src/mod.rs")); }
        catalogen::main!(state = lean::Sources::open()?);"#;
    let folder = Folder::with(&[
        ("Cargo.toml", &manifest),
        ("build.rs", r#"fn main() { catalogen_codegen::compile("catalog.yaml") }"#),
        ("catalog.yaml", &catalog),
        ("src/main.rs", source),
    ]);
    run(cargo(&folder.path("")).arg("check")).succeeded();
    assert_eq!(listener.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);

    let tree = |package| {
        run(cargo(&folder.path("")).args(["tree", "--prefix", "none", "--package", package]))
            .succeeded()
    };
    let whole = tree("lean");
    assert_has(&whole, "tokio-postgres");
    for unused in ["calamine", "reqwest", "rusqlite", "tantivy"] {
        assert!(!whole.contains(unused), "{unused}");
    }
    assert!(!tree("catalogen-codegen").contains("tokio-postgres"));
}
