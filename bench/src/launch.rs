//! The command that starts each server.

use std::fs;
use std::net::SocketAddr;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::http;
use crate::server::{built, cli, path, run};

/// Makes a server by its name, as [`server`] does.
pub type Launcher<'a> = &'a dyn Fn(&str, Option<SocketAddr>) -> Command;

/// The server `name` in `folder`, on stdio unless it is given an address.
pub fn server(name: &str, folder: &Path, address: Option<SocketAddr>) -> Command {
    let mut command = match (name, address) {
        ("python", _) => Command::new(path("target/python/bin/python")),
        ("served", _) => cli(folder, &["serve", "catalog.yaml"]),
        ("generated", _) => Command::new(folder.join("generated")),
        ("catalogen" | "rmcp" | "wide-catalogen" | "wide-rmcp", Some(_)) => {
            built(&format!("{name}-http"))
        }
        _ => built(name),
    };
    command.args((name == "python").then(|| path("servers/python/server.py")));
    if name == "toolbox" {
        command.args([
            "--disable-version-check",
            "--disable-reload",
            "--log-level=ERROR",
            "--config",
        ]);
        command.arg(path("servers/toolbox/tools.yaml"));
        command.arg(
            address.map_or("--stdio".to_owned(), |address| format!("--port={}", address.port())),
        );
    } else if let Some(address) = address {
        command.args(["--http", &address.to_string()]);
    }
    command.current_dir(folder).env("CATALOGEN_CACHE_DIR", folder.join("cache"));
    command
}

/// Runs `suite` with servers that are pointed at a REST service, which lasts as long.
pub fn with_service(folder: &Path, suite: impl FnOnce(Launcher<'_>) -> Result<()>) -> Result<()> {
    let (_service, api) = http::start(|address| server("floor", folder, Some(address)))?;
    suite(&|name, address| {
        let mut command = server(name, folder, address);
        command.env("API", format!("http://{api}"));
        command
    })
}

/// Writes the folder's catalog as the crate `crate`.
pub fn generate(folder: &Path) -> Result<()> {
    let mut command =
        cli(folder, &["generate", "catalog.yaml", "--out", "crate", "--runtime-path"]);
    run(command.arg(path(".."))).map(drop)
}

/// Builds the folder's catalog as the program `generated`.
pub fn build_generated(folder: &Path) -> Result<()> {
    generate(folder)?;
    fs::copy(path("../Cargo.lock"), folder.join("crate/Cargo.lock"))?;
    let target = path("target/generated");
    let mut cargo = Command::new("cargo");
    cargo.args(["build", "--release", "--target-dir"]).arg(&target);
    run(cargo.current_dir(folder.join("crate")))?;
    Ok(fs::rename(target.join("release/bench"), folder.join("generated"))?)
}
