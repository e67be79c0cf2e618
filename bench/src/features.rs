//! What steps, paging, the journal, tracing and hooks cost, at a usual size and at ten times that.

use std::fs;
use std::net::SocketAddr;
use std::process::Command;

use anyhow::Result;
use serde_json::json;

use crate::catalog::lookup;
use crate::launch::{self, build_generated, with_service};
use crate::server::{Case, path};
use crate::stdio::Session;
use crate::table::{figure, header, medians, row};
use crate::{data, http};

/// More tools for the end of the catalog.
fn tools() -> String {
    let steps = |count: usize| {
        let step =
            |index| format!("      s{index}: {{ call: from_rest, with: {{ id: '{{id}}' }} }}\n");
        let field = |index| format!("        s{index}: Item\n");
        format!(
            "  steps_{count}:\n    description: Look up items.\n    params: {{ id: integer }}\n    \
             steps:\n{}    returns:\n      fields:\n{}",
            String::from_iter((0..count).map(step)),
            String::from_iter((0..count).map(field)),
        )
    };
    let page = |rows: usize| {
        format!(
            "  page_{rows}:\n    <<: *list\n    max_rows: {rows}\n    \
             sql: {{ source: postgres, paging: true, query: 'select id, name, stock from items order by id' }}\n"
        )
    };
    [steps(2), steps(20), page(100), page(1000)].concat()
}

/// CPU for a call on stdio, and on HTTP.
fn measure(command: impl Fn(Option<SocketAddr>) -> Command, case: &Case) -> Result<[f64; 2]> {
    let stdio = Session::start(&mut command(None), case)?.time(1)?;
    Ok([stdio.cpu, http::time(|address| command(Some(address)), case)?.cpu])
}

pub fn run() -> Result<()> {
    let (folder, _) = data::folder(414)?;
    let catalog = folder.join("catalog.yaml");
    fs::write(&catalog, fs::read_to_string(&catalog)? + &tools())?;
    build_generated(&folder)?;
    let page = |tool| Case::call(tool, [json!({})], "next_cursor");
    header(&["CPU, µs", "Served, stdio", "Served, HTTP", "Generated, stdio", "Generated, HTTP"]);
    with_service(&folder, |server| {
        let (_receiver, address) = http::start(|address| server("floor", Some(address)))?;
        let receiver = format!("http://{address}");
        let tracing = ("OTEL_EXPORTER_OTLP_ENDPOINT", receiver.as_str());
        for (label, case, variable) in [
            ("A REST lookup", lookup("from_rest"), None),
            ("With the journal", lookup("from_rest"), Some(("CATALOGEN_JOURNAL", "calls.jsonl"))),
            ("With tracing", lookup("from_rest"), Some(tracing)),
            ("2 of them as steps", lookup("steps_2"), None),
            ("20 of them as steps", lookup("steps_20"), None),
            ("A page of 100 rows", page("page_100"), None),
            ("A page of 1,000 rows", page("page_1000"), None),
        ] {
            // A generated crate has no tracing until its author adds the feature.
            let names = &["served", "generated"][..if variable == Some(tracing) { 1 } else { 2 }];
            let all = medians(names, |name| {
                let command = |address| {
                    let mut command = server(name, address);
                    command.envs(variable);
                    command
                };
                measure(command, &case)
            })?;
            row(label, all.into_iter().flatten().map(figure));
        }
        Ok(())
    })?;
    header(&["CPU, µs", "stdio", "HTTP"]);
    let echo = Case::call("echo", [json!({ "text": "end" })], "end");
    let counts = ["0", "1", "10"];
    let all = medians(&counts, |count| {
        let command = |address| {
            let mut command = launch::server("wide-catalogen", &path(""), address);
            command.env("HOOKS", count);
            command
        };
        measure(command, &echo)
    })?;
    for (count, figures) in counts.iter().zip(all) {
        row(&format!("A function, with hooks: {count}"), figures.map(figure));
    }
    Ok(())
}
