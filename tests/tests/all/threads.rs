//! Which thread a handler runs on, and that input is never missed while the reader also serves sockets.

use std::collections::BTreeSet;

use catalogen_tests::programs::{Folder, program};
use catalogen_tests::stdio::Client;
use catalogen_tests::{assert_has, http, request};
use serde_json::{Value, json};

fn server() -> Client {
    Client::start(&mut program("nonblocking"))
}

fn call(id: u64, tool: &str, arguments: Value) -> String {
    let params = json!({ "name": tool, "arguments": arguments });
    format!("{}\n", request(id, "tools/call", params, &json!({})))
}

fn distinct(names: &Value) -> BTreeSet<String> {
    names.as_array().unwrap().iter().map(Value::to_string).collect()
}

#[test]
#[cfg(unix)]
fn a_nonblocking_handler_stays_on_one_thread() {
    assert_eq!(distinct(&server().value("threads", json!({}))["result"]).len(), 1);
}

#[test]
fn http_gives_connections_to_every_core() {
    let (_process, first) = http::start(&mut program("nonblocking"));
    let cores = std::thread::available_parallelism().unwrap().get();
    let clients = Vec::from_iter((0..4 * cores).map(|_| http::Client::new(&first.url)));
    let threads = clients.iter().flat_map(|client| {
        distinct(&client.call("threads", json!({}))["result"]["structuredContent"]["result"])
    });
    assert_eq!(BTreeSet::from_iter(threads).len(), cores);
}

#[test]
fn half_a_line_holds_up_no_call_in_flight() {
    let mut client = server();
    let line = call(2, "length", json!({ "text": "abc" }));
    let (start, rest) = line.split_at(20);
    client.write_bytes((call(1, "sleep", json!({ "millis": 20 })) + start).as_bytes());
    assert_eq!(client.receive()["id"], 1);
    client.write_bytes(rest.as_bytes());
    assert_eq!(client.receive()["result"]["structuredContent"]["result"], 3);
}

#[test]
fn input_around_the_size_of_a_read_is_all_served_without_more() {
    let mut client = server();
    let envelope = call(1, "length", json!({ "text": "" })).len();
    for bytes in [65_535, 65_536, 65_537, 131_072, 1 << 20] {
        client.write_bytes(
            call(1, "length", json!({ "text": "x".repeat(bytes - envelope) })).as_bytes(),
        );
        assert_eq!(client.receive()["result"]["structuredContent"]["result"], bytes - envelope);
    }
    let burst = (0..1000).map(|id| match id % 2 {
        0 => call(id, "sleep", json!({ "millis": id % 3 })),
        _ => call(id, "length", json!({ "text": "abc" })),
    });
    client.write_bytes(String::from_iter(burst).as_bytes());
    let answered = BTreeSet::from_iter((0..1000).map(|_| client.receive()["id"].as_u64()));
    assert_eq!(answered.len(), 1000);
}

#[test]
fn a_handler_that_blocks_holds_up_no_nonblocking_one() {
    let mut client = server();
    let waiting = client.send_call("sleep", json!({ "millis": 50 }));
    let stuck = client.send_call("block", json!({}));
    assert_eq!(client.receive()["id"], waiting);
    client.cancel(stuck);
    assert_eq!(client.finish(), [""; 0]);
}

#[test]
fn a_busy_nonblocking_handler_holds_up_no_answer() {
    let mut client = server();
    client.send_call("spin", json!({}));
    assert_eq!(client.value("sleep", json!({ "millis": 5 }))["result"], 5);
}

#[test]
fn a_nonblocking_handler_goes_on_while_its_question_is_open() {
    let mut client = server();
    client.initialize("2025-11-25", json!({ "elicitation": {} }));
    client.send_call("hurry", json!({}));
    client.process.wait_for("answered: false");
}

#[test]
#[cfg(unix)]
fn a_handler_that_starts_after_a_signal_still_times_out() {
    let mut command = program("nonblocking");
    let mut client =
        Client::start(command.env("CATALOGEN_MAX_CALLS", "1").env("CATALOGEN_CALL_TIME", "2s"));
    client.send_call("sleep", json!({ "millis": 500 }));
    client.send_call("block", json!({}));
    client.ask("tools/list", json!({}));
    client.process.terminate();
    client.receive();
    assert_has(client.receive(), "timed out");
}

#[test]
fn a_nonblocking_handler_times_out_and_cleans_up() {
    let mut client = Client::start(program("nonblocking").env("CATALOGEN_CALL_TIME", "50ms"));
    assert_has(client.error("sleep", json!({ "millis": 600_000 })), "timed out");
    client.process.wait_for("cleaned up");
}

#[test]
fn calls_in_flight_are_answered_after_the_end_of_input_or_a_signal() {
    for is_signalled in [false, cfg!(unix)] {
        let mut client = server();
        let params = json!({ "name": "sleep", "arguments": { "millis": 200 }, "_meta": { "progressToken": 1 } });
        client.send("tools/call", params);
        client.receive();
        let answer = if is_signalled {
            client.process.terminate();
            client.receive()
        } else {
            client.finish().remove(0)
        };
        assert_eq!(answer["result"]["structuredContent"]["result"], 200);
    }
}

#[test]
fn input_from_a_file_is_served() {
    let folder = Folder::with(&[("calls", call(1, "sleep", json!({ "millis": 5 })).trim_end())]);
    let file = std::fs::File::open(folder.path("calls")).unwrap();
    let output = program("nonblocking").stdin(file).output().unwrap();
    assert_has(String::from_utf8_lossy(&output.stdout), r#""structuredContent":{"result":5}"#);
}

/// Node gives its children sockets, and `ssh` may give one for both directions.
#[test]
#[cfg(unix)]
fn one_socket_serves_as_both_input_and_output() {
    use std::io::{BufRead, BufReader, Write};
    use std::os::fd::OwnedFd;

    let (mut ours, theirs) = std::os::unix::net::UnixStream::pair().unwrap();
    let theirs = OwnedFd::from(theirs);
    let mut child =
        program("nonblocking").stdin(theirs.try_clone().unwrap()).stdout(theirs).spawn().unwrap();
    let mut answers = BufReader::new(ours.try_clone().unwrap()).lines();
    for id in 1..4 {
        ours.write_all(call(id, "sleep", json!({ "millis": id })).as_bytes()).unwrap();
        assert_has(
            answers.next().unwrap().unwrap(),
            &format!(r#""structuredContent":{{"result":{id}}}"#),
        );
    }
    ours.shutdown(std::net::Shutdown::Write).unwrap();
    assert!(child.wait().unwrap().success());
}
