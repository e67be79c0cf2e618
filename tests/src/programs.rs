//! The workspace's programs, and folders to run them in.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, Once};
use std::{env, fs};

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn shared() -> PathBuf {
    root().with_file_name("shared")
}

/// Such as `target/debug`.
pub fn build_folder() -> PathBuf {
    let profile = if cfg!(debug_assertions) { "debug" } else { "release" };
    let test = env::current_exe().unwrap();
    test.ancestors().find(|folder| folder.ends_with(profile)).unwrap().to_owned()
}

/// Cargo, without what the test run put in the environment, which would make it rebuild.
pub fn cargo() -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    for (name, _) in env::vars().filter(|(name, _)| {
        name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") || name == "OUT_DIR"
    }) {
        cargo.env_remove(name);
    }
    cargo
}

/// A binary of the workspace, or `examples/NAME`. `cargo test` does not build those of other packages.
pub fn program(name: &str) -> Command {
    static BUILT: Once = Once::new();
    BUILT.call_once(|| {
        let mut build = cargo();
        build
            .args(["build", "--quiet", "--workspace", "--bins", "--examples"])
            .args((!cfg!(debug_assertions)).then_some("--release"));
        run(build.current_dir(root())).succeeded();
    });
    let mut command =
        Command::new(build_folder().join(name).with_extension(env::consts::EXE_EXTENSION));
    command
        .env("CATALOGEN_CACHE_DIR", build_folder().join("test-cache"))
        .env("RUST_BACKTRACE", "0");
    command
}

pub fn serve(catalog: impl AsRef<Path>) -> Command {
    let mut command = program("catalogen");
    command.arg("serve").arg(root().join(catalog));
    command
}

#[derive(Debug)]
pub struct Outcome {
    pub is_success: bool,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(command: &mut Command) -> Outcome {
    let output = command
        .stdin(Stdio::null())
        .output()
        .unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Outcome {
        is_success: output.status.success(),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
    }
}

impl Outcome {
    /// Its stdout.
    #[track_caller]
    pub fn succeeded(self) -> String {
        assert!(self.is_success, "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    /// Its stdout and stderr.
    #[track_caller]
    pub fn failed(self) -> String {
        assert!(
            !self.is_success && !self.stderr.contains("panicked"),
            "{}{}",
            self.stdout,
            self.stderr
        );
        self.stdout + &self.stderr
    }
}

/// A temporary folder outside the checkout.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::Builder::new().prefix("catalogen").tempdir().unwrap());
        files.iter().for_each(|(name, contents)| folder.write(name, contents));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn catalogen(&self, arguments: &[&str]) -> Outcome {
        run(program("catalogen").args(arguments).current_dir(self.path("")))
    }

    /// The CLI in this folder, with a cache of its own. A port, and so an address, can come again.
    pub fn apart(&self, arguments: &[&str]) -> Command {
        let mut command = program("catalogen");
        command.args(arguments).current_dir(self.path(""));
        command.env("CATALOGEN_CACHE_DIR", self.path("cache"));
        command
    }

    /// The command that serves its `catalog.yaml`.
    pub fn serve(&self) -> Command {
        serve(self.path("catalog.yaml"))
    }
}

/// A running program, which is killed when this is dropped.
pub struct Process {
    pub child: Child,
    stderr: Arc<Mutex<String>>,
}

impl Process {
    pub fn start(command: &mut Command) -> Self {
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child =
            piped.spawn().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
        let lines = BufReader::new(child.stderr.take().unwrap()).lines();
        let stderr = Arc::<Mutex<String>>::default();
        let log = stderr.clone();
        std::thread::spawn(move || {
            lines.map_while(Result::ok).for_each(|line| log.lock().unwrap().extend([&line, "\n"]))
        });
        Self { child, stderr }
    }

    pub fn stderr(&self) -> String {
        self.stderr.lock().unwrap().clone()
    }

    /// Waits for `text` on stderr, and returns the rest of its line.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> String {
        crate::eventually(|| {
            let found = self
                .stderr()
                .split_once(text)
                .map(|(_, rest)| rest.lines().next().unwrap_or_default().to_owned());
            assert!(
                found.is_some() || self.child.try_wait().unwrap().is_none(),
                "it ended: {}",
                self.stderr()
            );
            found
        })
    }

    /// Sends it SIGTERM.
    pub fn terminate(&self) {
        run(Command::new("kill").arg(self.child.id().to_string())).succeeded();
    }

    /// The most memory that it has used.
    #[cfg(target_os = "linux")]
    pub fn peak_megabytes(&self) -> usize {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        status
            .split_once("VmHWM:")
            .unwrap()
            .1
            .split_whitespace()
            .next()
            .unwrap()
            .parse::<usize>()
            .unwrap()
            / 1024
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
