//! A server under test, and the requests that it gets.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

pub const MODERN: &str = "2026-07-28";
pub const RUN: Duration = Duration::from_millis(700);

/// From the folder `bench`.
pub fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

pub fn built(name: &str) -> Command {
    Command::new(path("target/servers").join(name))
}

pub fn run(command: &mut Command) -> Result<Duration> {
    let start = Instant::now();
    let output = command.output()?;
    ensure!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(start.elapsed())
}

pub struct Case {
    pub method: &'static str,
    /// Used in turn.
    pub params: Vec<Value>,
    /// What every answer must hold.
    pub expected: String,
    pub is_legacy: bool,
    /// The path of the endpoint on HTTP.
    pub endpoint: &'static str,
}

impl Case {
    pub fn new(method: &'static str, params: Value, expected: &str) -> Self {
        Self {
            method,
            params: vec![params],
            expected: expected.to_owned(),
            is_legacy: false,
            endpoint: "/mcp",
        }
    }

    pub fn call(tool: &str, arguments: impl IntoIterator<Item = Value>, expected: &str) -> Self {
        let params =
            arguments.into_iter().map(|arguments| json!({ "name": tool, "arguments": arguments }));
        Self { params: params.collect(), ..Self::new("tools/call", Value::Null, expected) }
    }

    /// Endless requests, each with its own id.
    pub fn requests(&self) -> impl Iterator<Item = String> + use<> {
        let mut all = self.params.clone();
        for params in all.iter_mut().filter(|_| !self.is_legacy) {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": MODERN,
                "io.modelcontextprotocol/clientInfo": { "name": "bench", "version": "1" },
                "io.modelcontextprotocol/clientCapabilities": {},
            });
        }
        let method = self.method;
        let all = Vec::from_iter(all.iter().map(Value::to_string));
        (1..).map(move |id: usize| {
            format!(
                "{{\"jsonrpc\":\"2.0\",\"id\":{id},\"method\":\"{method}\",\"params\":{}}}\n",
                all[id % all.len()]
            )
        })
    }

    pub fn check(&self, answer: &str) -> Result<()> {
        ensure!(
            answer.contains(&self.expected),
            "expected {:.40}, got {answer:.400}",
            self.expected
        );
        Ok(())
    }
}

pub struct Server(pub Child);

impl Server {
    pub fn start(command: &mut Command) -> Result<Self> {
        Ok(Self(
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?,
        ))
    }

    pub fn cpu(&self) -> Result<Duration> {
        let process = nix::unistd::Pid::from_raw(self.0.id().try_into()?);
        Ok(nix::time::clock_getcpuclockid(process)?.now()?.into())
    }

    pub fn peak_megabytes(&self) -> Result<f64> {
        Ok(self.status("VmHWM:")? / 1024.0)
    }

    pub fn status(&self, label: &str) -> Result<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.0.id()))?;
        let value = status.split_whitespace().skip_while(|word| *word != label).nth(1);
        Ok(value.unwrap_or_default().parse()?)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// In microseconds.
pub struct Timing {
    pub cpu: f64,
    pub median: f64,
    pub p99: f64,
    calls: usize,
}

impl Timing {
    pub fn of(mut waits: Vec<Duration>, cpu: Duration) -> Self {
        waits.sort();
        let percentile = |share: usize| waits[waits.len() * share / 100].as_secs_f64() * 1e6;
        Self {
            cpu: cpu.as_secs_f64() * 1e6 / waits.len() as f64,
            median: percentile(50),
            p99: percentile(99),
            calls: waits.len(),
        }
    }

    pub fn calls_per_second(&self) -> f64 {
        self.calls as f64 / RUN.as_secs_f64()
    }
}

pub fn cli(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(path("../target/release/catalogen"));
    command.args(arguments).current_dir(folder);
    command
}
