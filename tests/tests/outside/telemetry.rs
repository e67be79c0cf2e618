//! Traces and metrics at a real receiver, and readiness beside a real database.

use std::net::TcpStream;
use std::process::Command;

use catalogen_tests::programs::{Folder, program, root, run};
use catalogen_tests::{assert_has, eventually, http};

use crate::services::{Postgres, free_port};

const CATALOG: &str = "catalogen: 1\nname: desk
sources: { billing: { http: '${BILLING}' }, ledger: { postgres: '${DB}' } }
tools:
  latest_invoice:
    description: Give the latest invoice.
    steps: { id: { call: latest }, invoice: { call: invoice, with: { id: '{id}' } } }
    returns: { fields: { total: { type: integer, from: invoice.total } } }
  latest: { internal: true, returns: integer, sql: { source: ledger, query: select 41 } }
  invoice:
    internal: true
    params: { id: integer }
    returns: { fields: { total: integer } }
    http: { source: billing, get: '/invoices/{id}' }";

/// otel-tui, which is OpenTelemetry's own collector with a screen. tmux reads that.
struct Receiver {
    folder: Folder,
    port: u16,
}

impl Receiver {
    fn start() -> Self {
        let receiver = Self { folder: Folder::with(&[]), port: free_port() };
        let command = format!(
            "otel-tui --host 127.0.0.1 --http {} --grpc {} --disable-internal-metrics",
            receiver.port,
            free_port()
        );
        let words =
            ["new-session", "-d", "-x", "250", "-y", "60"].into_iter().chain(command.split(' '));
        run(receiver.tmux().args(words)).succeeded();
        eventually(|| TcpStream::connect(("127.0.0.1", receiver.port)).ok());
        receiver
    }

    fn tmux(&self) -> Command {
        let mut tmux = Command::new("tmux");
        tmux.arg("-uS").arg(self.folder.path("socket")).env("LANG", "C.UTF-8");
        tmux
    }

    /// Presses `keys`, and gives the screen once that shows `text`.
    #[track_caller]
    fn press(&self, keys: &[&str], text: &str) -> String {
        run(self.tmux().arg("send-keys").args(keys)).succeeded();
        eventually(|| {
            Some(run(self.tmux().args(["capture-pane", "-p"])).succeeded())
                .filter(|screen| screen.contains(text))
        })
    }
}

impl Drop for Receiver {
    fn drop(&mut self) {
        run(self.tmux().arg("kill-server"));
    }
}

#[test]
fn one_trace_leads_from_the_client_to_the_service() {
    let receiver = Receiver::start();
    let database = Postgres::start("");
    let folder = Folder::with(&[("catalog.yaml", CATALOG)]);
    let mut client = Command::new("python");
    client.arg(root().join("tests/clients/traced.py")).arg(program("catalogen").get_program());
    client.arg("serve").arg(folder.path("catalog.yaml")).env("DB", &database.url);
    client.env("OTEL_EXPORTER_OTLP_ENDPOINT", format!("http://127.0.0.1:{}", receiver.port));
    assert_has(run(&mut client).succeeded(), "'total': 7");

    receiver.press(&[], "desk");
    receiver.press(&["Tab"], "mcp.server.operation.duration");
    receiver.press(&["Tab", "Tab", "Tab"], "Span Name");
    receiver.press(&["/", "answer", "Enter"], "(/): answer");
    let screen = receiver.press(&["Enter"], "find invoice");
    // The tree of spans, each as far in as it has ancestors.
    let depth = |name: &str| {
        let starts =
            screen.lines().filter_map(|line| Some(line.split_once(name)?.0.chars().count()));
        starts.min().unwrap_or_else(|| panic!("no {name}: {screen}"))
    };
    let root = depth("answer the user");
    let names = [
        "MCP send tools/call",
        "tools/call latest",
        "ledger",
        "GET /invoices/{id}",
        "find invoice",
    ];
    assert_eq!(names.map(|name| depth(name) - root), [1, 2, 3, 3, 4], "{screen}");
}

#[test]
fn readiness_follows_the_database() {
    let database = Postgres::start("");
    let folder = crate::postgres::folder(&[("returns: integer", "select 1")]);
    let (_process, client) = http::start(folder.serve().env("DB", &database.url));
    for (action, status) in [("restart", 200), ("stop", 503), ("start", 200)] {
        database.control(action);
        eventually(|| (client.get("/readyz").status() == status).then_some(()));
        assert_eq!(client.get("/healthz").status(), 200);
    }
}
