//! The catalogs and commands in the book. Its Rust is run as doctests, from `src/book.rs`.

use std::process::Command;
use std::{env, fs};

use catalogen_tests::programs::{Folder, build_folder, program, root, run};
use catalogen_tests::{assert_has, http};
use serde_json::json;

use crate::builds::{built, cargo, generate};

fn pages() -> impl Iterator<Item = String> {
    let files = root().join("book/src").read_dir().unwrap().map(|entry| entry.unwrap().path());
    files
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .chain([root().join("README.md")])
        .map(|path| fs::read_to_string(path).unwrap())
}

fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("\n```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language))
}

fn sample_files() -> Folder {
    let folder = Folder::with(&[]);
    run(Command::new("cp").arg("-R").arg(root().join("book/files/.")).arg(folder.path("")))
        .succeeded();
    folder
}

#[test]
fn the_refund_server_runs_with_its_own_rust_flag_and_layer() {
    let page = fs::read_to_string(root().join("book/src/custom-rust.md")).unwrap();
    let folder = sample_files();
    folder.write("catalog.yaml", blocks(&page, "yaml\n").next().unwrap());
    generate(&folder);
    for file in ["src/custom.rs", "src/startup.rs"] {
        let code =
            blocks(&page, "rust,ignore\n").find(|code| code.starts_with(&format!("// {file}")));
        folder.write(&format!("server/{file}"), code.unwrap());
    }
    generate(&folder);
    run(cargo(&folder.path("server")).args(["add", "axum", "pico-args"])).succeeded();
    run(cargo(&folder.path("server")).arg("build")).succeeded();

    let mut server = built("refunds");
    server.args(["--region", "eu", "--data-dir"]).arg(folder.path(""));
    let (_process, client) = http::start(&mut server);
    let quote = client.call("refund_quote", json!({ "sku": "MUG-01", "quantity": 3 }));
    assert_eq!(quote["result"]["structuredContent"], json!({ "result": "33.75" }));
    assert_eq!(client.get("/healthz").headers()["x-region"], "eu");
}

#[test]
fn each_whole_catalog_is_clean() {
    let mut count = 0;
    for page in pages() {
        for catalog in blocks(&page, "yaml\n").filter(|block| block.starts_with("catalogen: 1")) {
            let folder = sample_files();
            folder.write("catalog.yaml", catalog);
            folder.catalogen(&["check", "catalog.yaml", "--deny-warnings"]).succeeded();
            count += 1;
        }
    }
    assert_ne!(count, 0);
}

/// After `$ ` stands a command, and below it lines that it must print; `…` stands for the rest.
/// Each whole catalog on the page is saved under its name.
#[test]
fn each_command_prints_what_is_shown() {
    let catalogen = program("catalogen");
    let mut count = 0;
    let path = format!("{}:{}", build_folder().display(), env::var("PATH").unwrap());
    for page in pages() {
        let folder = sample_files();
        for catalog in blocks(&page, "yaml\n") {
            if let Some(name) = catalog.lines().find_map(|line| line.strip_prefix("name: ")) {
                folder.write(&format!("{name}.yaml"), catalog);
            }
        }
        let mut printed = String::new();
        for line in blocks(&page, "console\n").flat_map(str::lines) {
            if let Some(command) = line.strip_prefix("$ ") {
                let mut shell = Command::new("sh");
                shell.envs(catalogen.get_envs().filter_map(|(name, value)| Some((name, value?))));
                shell.args(["-c", &format!("exec 2>&1; {command}")]).env("PATH", &path);
                printed = run(shell.current_dir(folder.path(""))).succeeded();
                count += 1;
            } else if line.trim() != "…" {
                assert_has(&printed, line.trim());
            }
        }
    }
    assert_ne!(count, 0);
}
