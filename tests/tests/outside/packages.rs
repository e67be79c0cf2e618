//! What `packaging/build` left in `target/dist`, on a machine with no Rust.

use std::env::{join_paths, split_paths, var_os};
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use catalogen_tests::assert_has;
use catalogen_tests::programs::{Folder, root, run};
use catalogen_tests::stdio::Client;
use serde_json::Value;

/// The files whose names end so.
fn built(ending: &str) -> Vec<String> {
    let files = fs::read_dir(root().join("target/dist")).expect("run packaging/build first");
    let paths = files.map(|file| file.unwrap().path().to_str().unwrap().to_owned());
    paths.filter(|path| path.ends_with(ending)).collect()
}

/// With a new home folder, and only Node.js, Python and the shell's own programs on its PATH.
fn in_home(home: &Folder, words: &[&str]) -> Command {
    let path = var_os("PATH").unwrap();
    let has_rust = |folder: &PathBuf| folder.join("cargo").exists();
    let mut command = Command::new(words[0]);
    command.args(&words[1..]).current_dir(home.path("")).env_clear().env("HOME", home.path(""));
    command.env("PATH", join_paths(split_paths(&path).filter(|folder| !has_rust(folder))).unwrap());
    command
}

fn init_call_and_serve(home: &Folder, launcher: &[&str]) {
    let catalogen =
        |line: &'static str| in_home(home, &[launcher, &Vec::from_iter(line.split(' '))].concat());
    assert!(!run(&mut in_home(home, &["sh", "-c", "command -v cargo"])).is_success);
    run(&mut catalogen("init desk")).succeeded();
    let hits =
        run(&mut catalogen("call desk/catalog.yaml search_articles query=password")).succeeded();
    assert_has(hits, "reset-password");
    assert_has(run(&mut catalogen("call desk/catalog.yaml nothing")).failed(), "nothing");
    assert_eq!(
        Client::start(&mut catalogen("serve desk/catalog.yaml")).ids("I forgot my password"),
        ["reset-password"]
    );
}

fn entry_outlives(cache: &str, home: &Folder, launcher: &[&str]) {
    let config = [launcher, &["config", "desk/catalog.yaml", "--host", "claude-desktop"]].concat();
    let settings: Value =
        serde_json::from_str(&run(&mut in_home(home, &config)).succeeded()).unwrap();
    fs::remove_dir_all(home.path(cache)).unwrap();
    let entry = &settings["mcpServers"]["desk"];
    let words = [&entry["command"]].into_iter().chain(entry["args"].as_array().unwrap());
    let mut server = in_home(home, &Vec::from_iter(words.map(|word| word.as_str().unwrap())));
    assert_eq!(
        Client::start(server.env("PATH", "")).ids("I forgot my password"),
        ["reset-password"]
    );
}

#[test]
fn uvx_runs_the_wheel() {
    let home = Folder::with(&[]);
    let uvx = ["uvx", "--offline", "--from", &built(".whl")[0], "catalogen"];
    init_call_and_serve(&home, &uvx);
    entry_outlives(".cache/uv", &home, &uvx);
}

#[test]
fn npx_runs_the_npm_packages() {
    let home = Folder::with(&[]);
    let [one, other] = &built(".tgz")[..] else { panic!("expected the launcher and one program") };
    let npx = ["npx", "--offline", "--yes", "--package", one, "--package", other, "catalogen"];
    init_call_and_serve(&home, &npx);
    entry_outlives(".npm", &home, &npx);
}

#[test]
fn the_archives_program_runs_on_the_glibc_of_centos_7() {
    let home = Folder::with(&[]);
    run(&mut in_home(&home, &["tar", "--strip-components=1", "-xf", &built(".tar.gz")[0]]))
        .succeeded();
    let libraries = root().join("target/tools/glibc/x86_64-conda-linux-gnu/sysroot/lib64");
    let libraries = libraries.to_str().unwrap();
    let loader = format!("{libraries}/ld-2.17.so");
    init_call_and_serve(&home, &[&loader, "--library-path", libraries, "./catalogen"]);
}
