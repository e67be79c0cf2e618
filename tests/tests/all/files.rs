//! The example file server: roots, its own flags, listed files and an audit hook.

#![cfg(unix)]

use catalogen_tests::programs::{Folder, program, run};
use catalogen_tests::stdio::Client;
use catalogen_tests::{LEGACY, assert_has, http, text, tool_error};
use serde_json::{Value, json};

fn folder() -> Folder {
    let folder = Folder::with(&[
        ("open/a/Köln 1.md", "one\ntwo\n"),
        ("open/b/b.txt", "b"),
        ("secret.txt", "secret"),
    ]);
    std::os::unix::fs::symlink(folder.path("secret.txt"), folder.path("open/link")).unwrap();
    std::os::unix::fs::symlink(folder.path("new.txt"), folder.path("open/dangling")).unwrap();
    folder
}

#[test]
fn it_reads_and_writes_only_within_its_folders() {
    let folder = folder();
    let mut client = Client::start(program("examples/files").arg(folder.path("open")));
    assert_eq!(
        text(&client.call("read_text_file", json!({ "path": "a/Köln 1.md", "tail": 1 }))),
        "two\n"
    );
    assert_has(
        client.error("read_text_file", json!({ "path": "a/Bonn.md" })),
        "Bonn.md: No such file",
    );
    for path in ["../secret.txt", "link", "dangling", "none/../../new.txt"] {
        assert_has(
            client.error("write_file", json!({ "path": path, "content": "" })),
            "outside the allowed",
        );
    }
    let edit = json!({ "path": "a/Köln 1.md", "edits": [{ "oldText": "two", "newText": "2" }] });
    assert_has(text(&client.call("edit_file", edit)), "-two\n+2");
    let listed = client.ask("resources/list", json!({}))["result"]["resources"].take();
    assert_eq!(listed.as_array().unwrap().len(), 2);
    assert_eq!(client.read(listed[0]["uri"].as_str().unwrap()).as_deref(), Some("one\n2\n"));
    let found =
        client.value("list_directory", json!({ "path": ".", "depth": 9, "pattern": "*.txt" }));
    assert_eq!((&found["result"][0]["bytes"], found["result"].get(1)), (&json!(1), None));
    assert_eq!(client.process.wait_for(r#"write_file "link""#), " failed");
}

#[test]
fn roots_narrow_its_folders_and_their_changes_count() {
    let folder = folder();
    let mut client = Client::start(program("examples/files").arg(folder.path("open")));
    client.initialize(LEGACY[0], json!({ "roots": { "listChanged": true } }));
    let read = |client: &mut Client, root: &str, file: &str| -> Value {
        client.send_call("read_text_file", json!({ "path": folder.path(file) }));
        let question = client.receive();
        let roots =
            json!({ "roots": [{ "uri": format!("file://{}", folder.path(root).display()) }] });
        client.write(json!({ "jsonrpc": "2.0", "id": question["id"], "result": roots }));
        client.receive()
    };
    tool_error(&read(&mut client, "open/a", "open/b/b.txt"));
    client.write(json!({ "jsonrpc": "2.0", "method": "notifications/roots/list_changed" }));
    assert_eq!(client.receive()["method"], "notifications/resources/list_changed");
    assert_eq!(text(&read(&mut client, "", "open/b/b.txt")), "b");
    tool_error(&read(&mut client, "", "secret.txt"));
    client.process.wait_for(r#"audit: "tests" read_text_file"#);
}

#[test]
fn its_own_flags_mix_with_those_of_every_server() {
    let folder = folder();
    let help = run(program("examples/files").arg("--help")).succeeded();
    assert!(
        ["Serves the files", "--read-only", "--allow-origin"]
            .iter()
            .all(|part| help.contains(part)),
        "{help}"
    );
    let (mut process, client) =
        http::start(program("examples/files").arg("--read-only").arg(folder.path("open")));
    let tools = client.ask("tools/list", json!({}))["result"]["tools"].take();
    assert_eq!(tools.as_array().unwrap().len(), 6);
    assert_has(&client.call("write_file", json!({}))["error"], "is not among the tools");
    process.terminate();
    assert!(process.child.wait().unwrap().success());
}

#[test]
fn the_command_line_calls_it() {
    let folder = folder();
    let server = program("examples/files");
    let call = |words: &[&str]| {
        run(folder
            .apart(&[&["call"], words, &["--"]].concat())
            .arg(server.get_program())
            .arg("open"))
    };
    assert_eq!(call(&["read_text_file", "path=a/Köln 1.md", "head=1"]).succeeded().trim(), "one");
    assert_has(call(&["read_text_file", "path=1"]).failed(), "No such file");
    assert_has(call(&["read_txt_file"]).failed(), "did you mean `read_text_file`?");
}
