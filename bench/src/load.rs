//! HTTP under loads that are hard on its threads.

use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};

use crate::http;
use crate::launch::server;
use crate::server::{Case, path};
use crate::table::{figure, header, medians, row};

const SERVERS: [&str; 2] = ["wide-catalogen", "wide-rmcp"];

fn on_one_core(command: &Command) -> Command {
    let mut confined = Command::new("taskset");
    confined.args(["--cpu-list", "0"]).arg(command.get_program()).args(command.get_args());
    confined
}

pub fn run() -> Result<()> {
    let line = |index: u32| json!({ "sku": format!("SKU-{index}"), "units": index % 9 + 1 });
    let order =
        Case::call("total", [json!({ "lines": Value::from_iter((0..500).map(line)) })], "2490");
    let uneven = Case::call(
        "nap",
        (0..200).map(|index| json!({ "millis": if index == 0 { 10 } else { 0 } })),
        "Awake",
    );
    let all = medians(&SERVERS, |name| {
        let command = |address| server(name, &path(""), Some(address));
        Ok([
            http::time(|address| on_one_core(&command(address)), &order)?.calls_per_second(),
            http::time(command, &order)?.calls_per_second(),
            http::time(command, &uneven)?.p99,
        ])
    })?;
    header(&["", "Calls a second, one core", "Every core", "Uneven handler, p99, µs"]);
    for (name, figures) in SERVERS.iter().zip(all) {
        row(name.trim_start_matches("wide-"), figures.map(figure));
    }
    Ok(())
}
