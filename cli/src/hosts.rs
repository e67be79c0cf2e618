//! `catalogen config`

use std::path::Path;

use anstream::{eprintln, println};
use serde_json::{Value, json};

use crate::arguments::Host;
use crate::catalog;

pub fn config(file: &Path, host: Host) -> anyhow::Result<()> {
    let catalog = catalog::load(file)?;
    let variables = catalog.variables();
    let (key, place) = match host {
        Host::ClaudeDesktop => {
            ("mcpServers", "claude_desktop_config.json (Settings > Developer > Edit Config)")
        }
        Host::ClaudeCode => ("mcpServers", ".mcp.json in your project"),
        Host::Vscode => ("servers", ".vscode/mcp.json"),
        Host::Cursor => ("mcpServers", "~/.cursor/mcp.json"),
        Host::Codex => ("mcp_servers", "~/.codex/config.toml"),
        Host::GeminiCli => ("mcpServers", "~/.gemini/settings.json"),
    };
    let mut entry = json!({});
    if matches!(host, Host::Vscode | Host::ClaudeCode) {
        entry["type"] = "stdio".into();
    }
    // Hosts start servers from any folder and with a short PATH.
    entry["command"] = json!(std::env::current_exe()?);
    entry["args"] = json!(["serve", std::path::absolute(file)?]);
    let mut settings = json!({});
    let advice = if variables.is_empty() {
        String::new()
    } else {
        pass_variables(host, &variables, &mut entry, &mut settings)
    };
    settings[key][&catalog.name] = entry;
    eprintln!("Add this to {place}{advice}:");
    match host {
        Host::Codex => println!("{}", toml::to_string(&settings)?.trim_end()),
        _ => println!("{settings:#}"),
    }
    Ok(())
}

/// Refers to the variables without their values, since settings get committed and shared. Returns
/// what the user must still do.
fn pass_variables(
    host: Host,
    variables: &[String],
    entry: &mut Value,
    settings: &mut Value,
) -> String {
    let referring = |prefix: &str| -> Value {
        variables.iter().map(|name| (name, format!("${{{prefix}{name}}}"))).collect()
    };
    match host {
        // It has no references, and its settings are outside any project.
        Host::ClaudeDesktop => {
            entry["env"] = variables.iter().map(|name| (name, "")).collect();
            return ", fill in the variables, and keep that file to yourself".to_owned();
        }
        Host::Vscode => {
            let input = |name| json!({ "type": "promptString", "id": name, "description": name, "password": true });
            settings["inputs"] = variables.iter().map(input).collect();
            entry["env"] = referring("input:");
            return "; VS Code will ask for the variables, and keep them out of the file"
                .to_owned();
        }
        Host::ClaudeCode | Host::GeminiCli => entry["env"] = referring(""),
        Host::Cursor => entry["env"] = referring("env:"),
        Host::Codex => entry["env_vars"] = variables.into(),
    }
    format!(", and set {} in the environment that starts the host", variables.join(", "))
}
