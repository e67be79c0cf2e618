//! A server's entry, as each host spells it.
//!
//! It refers to variables without their values, since settings get committed and shared.

use catalogen_rules::Invalid;
use serde_json::{Value, json};

use crate::arguments::Host;

pub const CONFIRM: &str = "CATALOGEN_CONFIRM";

pub(super) struct Entry {
    value: Value,
    /// The variables that it refers to.
    variables: Vec<String>,
    /// What the user must still do, as the end of a sentence.
    pub advice: String,
}

impl Entry {
    fn new(host: Host, value: Value, variables: Vec<String>) -> Self {
        let advice = match host {
            _ if variables.is_empty() => String::new(),
            Host::ClaudeDesktop => {
                ", fill in the variables, and keep that file to yourself".to_owned()
            }
            Host::Vscode => {
                "; VS Code will ask for the variables, and keep them out of the file".to_owned()
            }
            _ => format!(
                ", and set {} in the environment that starts the host",
                variables.join(", ")
            ),
        };
        Self { value, variables, advice }
    }

    pub fn local(
        host: Host,
        command: &[String],
        variables: &[String],
        trusts_approval: bool,
    ) -> Self {
        let (program, arguments) =
            command.split_first().expect("clap requires a file or a command");
        let mut value = match host {
            Host::Opencode => json!({ "type": "local", "command": command }),
            Host::Vscode | Host::ClaudeCode => {
                json!({ "type": "stdio", "command": program, "args": arguments })
            }
            _ => json!({ "command": program, "args": arguments }),
        };
        let environment = if host == Host::Opencode { "environment" } else { "env" };
        match host {
            _ if variables.is_empty() => {}
            Host::Codex => value["env_vars"] = variables.into(),
            _ => {
                value[environment] =
                    variables.iter().map(|name| (name, reference(host, name))).collect()
            }
        }
        if trusts_approval {
            value[environment][CONFIRM] = "host".into();
        }
        Self::new(host, value, variables.to_vec())
    }

    /// `token` is the variable that has a bearer token. With none, the host signs in if it is asked to.
    pub fn remote(host: Host, url: &str, token: Option<&str>) -> Result<Self, Invalid> {
        check_url(url)?;
        let mut value = match host {
            Host::ClaudeDesktop => {
                return Err(Invalid::new(
                    "Claude Desktop's settings file takes no remote server",
                    format!("add {url} under Settings > Connectors"),
                ));
            }
            Host::ClaudeCode | Host::Vscode => json!({ "type": "http", "url": url }),
            Host::Cursor | Host::Codex => json!({ "url": url }),
            Host::GeminiCli => json!({ "httpUrl": url }),
            Host::Opencode => json!({ "type": "remote", "url": url }),
        };
        match (token, host) {
            (None, _) => {}
            (Some(name), Host::Codex) => value["bearer_token_env_var"] = name.into(),
            (Some(name), _) => {
                value["headers"]["Authorization"] =
                    format!("Bearer {}", reference(host, name)).into()
            }
        }
        Ok(Self::new(host, value, Vec::from_iter(token.map(String::from))))
    }

    /// Settings that have nothing but this entry.
    pub fn settings(&self, host: Host, name: &str) -> Value {
        let mut settings = json!({});
        if host == Host::Vscode && !self.variables.is_empty() {
            let input = |name| json!({ "type": "promptString", "id": name, "description": name, "password": true });
            settings["inputs"] = self.variables.iter().map(input).collect();
        }
        settings[host.key()][name] = self.value.clone();
        settings
    }
}

fn reference(host: Host, variable: &str) -> String {
    match host {
        // Claude Desktop has no references, and Codex has keys of its own for them.
        Host::ClaudeDesktop | Host::Codex => String::new(),
        Host::ClaudeCode | Host::GeminiCli => format!("${{{variable}}}"),
        Host::Vscode => format!("${{input:{variable}}}"),
        Host::Cursor => format!("${{env:{variable}}}"),
        Host::Opencode => format!("{{env:{variable}}}"),
    }
}

pub(super) fn check_url(url: &str) -> Result<(), Invalid> {
    if !["https://", "http://"].iter().any(|scheme| url.starts_with(scheme))
        || !catalogen_rules::is_uri(url)
    {
        return Err(Invalid::new(
            format!("`{url}` is not a server's URL"),
            "write one such as https://mcp.example.com/mcp",
        ));
    }
    Ok(())
}
