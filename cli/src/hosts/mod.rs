//! `catalogen config`

mod entry;
mod install;
mod program;

use std::ffi::OsString;
use std::path::Path;

use anstream::{eprintln, println};
use anyhow::Context;
use catalogen_rules::Invalid;
use clap::ValueEnum as _;
use serde_json::{Value, json};

use crate::arguments::{Config, Host};
use crate::catalog;
pub use entry::CONFIRM;
use entry::Entry;

/// What a host is to start or to reach.
#[derive(Default)]
struct Server {
    name: String,
    /// Whether its name is only that of its program, which other servers may share.
    is_named_by_guess: bool,
    command: Vec<String>,
    variables: Vec<String>,
    /// `None` where that cannot be known.
    has_confirmations: Option<bool>,
}

pub fn config(arguments: &Config) -> anyhow::Result<()> {
    let host = arguments.host;
    let mut server = match (&arguments.file, arguments.command.split_first()) {
        (Some(file), _) => Server::of_catalog(file)?,
        (None, Some((program, rest))) => Server::of_command(program, rest)?,
        (None, None) => Server::default(),
    };
    server.name = arguments.name.clone().unwrap_or(server.name);
    server.is_named_by_guess &= arguments.name.is_none();
    for variable in &arguments.variable {
        if !server.variables.contains(variable) {
            server.variables.push(variable.clone());
        }
    }
    let entry = match &arguments.url {
        Some(url) => Entry::remote(host, url, arguments.token.as_deref())?,
        None => Entry::local(host, &server.command, &server.variables, arguments.confirm.is_some()),
    };
    let advice = &entry.advice;
    let settings = entry.settings(host, &server.name);
    if arguments.install {
        let file = install::install(host, &server, &settings)?;
        eprintln!("Set `{}` in {}. Restart the host{advice}.", server.name, file.display());
    } else {
        eprintln!("Add this to {}{advice}:", host.place());
        println!("{}", host.spell(&settings));
    }
    if !host.can_ask() && arguments.confirm.is_none() && server.has_confirmations != Some(false) {
        let remedy = if arguments.url.is_some() {
            "start the server with"
        } else {
            "pass `--confirm host`, which sets"
        };
        eprintln!(
            "This host cannot show a server's questions, so tools with `confirm` refuse to run. If it is set to ask \
             you before each call, {remedy} CATALOGEN_CONFIRM=host to let that count."
        );
    }
    Ok(())
}

/// For a docs page: how to have each host start `command`.
pub fn local_entries(name: &str, command: &[String], variables: &[String]) -> Value {
    let describe =
        |host: &Host| host.describe(name, Ok(Entry::local(*host, command, variables, false)));
    Host::value_variants().iter().map(describe).collect()
}

/// For a docs page: how to have each host connect to `url`.
pub fn remote_entries(name: &str, url: &str) -> Result<Value, Invalid> {
    entry::check_url(url)?;
    let describe = |host: &Host| host.describe(name, Entry::remote(*host, url, None));
    Ok(Host::value_variants().iter().map(describe).collect())
}

// Hosts start servers from any folder and with a short PATH, so every path is a full one.
impl Server {
    fn of_catalog(file: &Path) -> anyhow::Result<Self> {
        let catalog = catalog::load(file)?;
        let command =
            [program::lasting_path()?.into(), "serve".into(), std::path::absolute(file)?.into()];
        Ok(Self {
            command: as_text(&command)?,
            variables: catalog.variables(),
            has_confirmations: Some(catalog.has_confirmations()),
            name: catalog.name,
            is_named_by_guess: false,
        })
    }

    fn of_command(program: &OsString, arguments: &[OsString]) -> anyhow::Result<Self> {
        let missing = || {
            Invalid::new(
                format!("there is no program `{}`", program.display()),
                "build it, and give its path",
            )
        };
        let program = std::path::absolute(which::which(program).map_err(|_| missing())?)?;
        let mut command = vec![program.clone().into()];
        for argument in arguments {
            let is_file = Path::new(argument).is_file();
            command.push(if is_file {
                std::path::absolute(argument)?.into()
            } else {
                argument.clone()
            });
        }
        Ok(Self {
            is_named_by_guess: true,
            name: program.file_stem().unwrap_or_default().display().to_string(),
            command: as_text(&command)?,
            variables: Vec::new(),
            has_confirmations: None,
        })
    }
}

fn as_text(command: &[OsString]) -> anyhow::Result<Vec<String>> {
    let text = |word: &OsString| {
        word.to_str()
            .map(String::from)
            .with_context(|| format!("`{}` is not UTF-8", word.display()))
    };
    command.iter().map(text).collect()
}

impl Host {
    fn title(self) -> &'static str {
        match self {
            Self::ClaudeDesktop => "Claude Desktop",
            Self::ClaudeCode => "Claude Code",
            Self::Vscode => "VS Code",
            Self::Cursor => "Cursor",
            Self::Codex => "Codex",
            Self::GeminiCli => "Gemini CLI",
            Self::Opencode => "opencode",
        }
    }

    /// As its settings file has them.
    fn spell(self, settings: &Value) -> String {
        match self {
            Self::Codex => {
                toml::to_string(settings).expect("an entry has no null").trim_end().to_owned()
            }
            _ => format!("{settings:#}"),
        }
    }

    fn describe(self, name: &str, entry: Result<Entry, Invalid>) -> Value {
        match entry {
            Ok(entry) => json!({
                "name": self.title(),
                "advice": format!("Add this to {}{}.", self.place(), entry.advice),
                "entry": self.spell(&entry.settings(self, name)),
            }),
            Err(other_way) => json!({ "name": self.title(), "advice": format!("{other_way}.") }),
        }
    }

    /// The key that its settings list servers under.
    fn key(self) -> &'static str {
        match self {
            Self::ClaudeDesktop | Self::ClaudeCode | Self::Cursor | Self::GeminiCli => "mcpServers",
            Self::Vscode => "servers",
            Self::Codex => "mcp_servers",
            Self::Opencode => "mcp",
        }
    }

    fn place(self) -> &'static str {
        match self {
            Self::ClaudeDesktop => {
                "claude_desktop_config.json (Settings > Developer > Edit Config)"
            }
            Self::ClaudeCode => ".mcp.json in your project",
            Self::Vscode => ".vscode/mcp.json",
            Self::Cursor => "~/.cursor/mcp.json",
            Self::Codex => "~/.codex/config.toml",
            Self::GeminiCli => "~/.gemini/settings.json",
            Self::Opencode => "~/.config/opencode/opencode.json",
        }
    }

    /// Whether it shows a server's questions.
    fn can_ask(self) -> bool {
        !matches!(self, Self::ClaudeDesktop | Self::GeminiCli | Self::Opencode)
    }
}
