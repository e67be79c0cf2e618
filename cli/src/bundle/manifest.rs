//! A bundle's `manifest.json`.

use anyhow::bail;
use catalogen_backends::rest::is_secret_name;
use catalogen_formats::json::items;
use catalogen_rules::Invalid;
use catalogen_spec::Catalog;
use catalogen_spec::model::Variable;
use heck::ToTitleCase;
use serde_json::{Map, Value, json};

use super::CATALOG;
use crate::arguments::Bundle;
use crate::hosts::CONFIRM;

/// The registry's limit on a description and a title.
const MAX_SUMMARY_CHARS: usize = 100;

#[derive(Clone, Copy)]
pub(super) enum Platform {
    Linux,
    MacOs,
    Windows,
}

impl Platform {
    /// By the first bytes of a program.
    pub fn of(code: &[u8]) -> Option<Self> {
        match code {
            [0x7f, b'E', b'L', b'F', ..] => Some(Self::Linux),
            [0xcf, 0xfa, 0xed, 0xfe, ..] | [0xca, 0xfe, 0xba, 0xbe, ..] => Some(Self::MacOs),
            [b'M', b'Z', ..] => Some(Self::Windows),
            _ => None,
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Linux => "Linux",
            Self::MacOs => "macOS",
            Self::Windows => "Windows",
        }
    }

    /// As Node.js names it.
    fn key(self) -> &'static str {
        match self {
            Self::Linux => "linux",
            Self::MacOs => "darwin",
            Self::Windows => "win32",
        }
    }

    /// Its path in the bundle.
    pub fn program(self) -> &'static str {
        match self {
            Self::Linux | Self::MacOs => "server/catalogen",
            Self::Windows => "server/catalogen.exe",
        }
    }
}

pub(super) fn manifest(
    catalog: &Catalog,
    platform: Platform,
    arguments: &Bundle,
) -> anyhow::Result<Value> {
    let variables = catalog.all_variables();
    let holds_secret = |own: &&Variable| {
        is_secret_name(&own.name) && own.default.as_ref().is_some_and(|text| !text.is_empty())
    };
    if let Some(Variable { name, .. }) = variables.iter().find(holds_secret) {
        bail!(Invalid::new(
            format!("whoever has the bundle could read the default of `{name}`"),
            format!("write `${{{name}}}`")
        ));
    }
    let reference = |variable: &Variable| {
        (variable.name.clone(), format!("${{user_config.{}}}", variable.name).into())
    };
    let mut environment = Map::from_iter(variables.iter().map(reference));
    environment.extend(arguments.confirm.clone().map(|choice| (CONFIRM.to_owned(), choice.into())));
    let listed = catalog.manifest()?;
    let tool = |tool: &Value| json!({ "name": tool["name"], "description": tool["description"] });
    let title = catalog.title.as_ref().unwrap_or(&catalog.name);
    Ok(json!({
        "manifest_version": "0.3",
        "name": catalog.name,
        "display_name": title,
        "version": catalog.version,
        "description": summary(catalog),
        "author": { "name": arguments.author.as_ref().unwrap_or(title) },
        "server": {
            "type": "binary",
            "entry_point": platform.program(),
            "mcp_config": {
                "command": format!("${{__dirname}}/{}", platform.program()),
                "args": ["serve", format!("${{__dirname}}/{CATALOG}")],
                "env": environment,
            },
        },
        "tools": Value::from_iter(items(&listed["tools"]).iter().map(tool)),
        "prompts_generated": !items(&listed["prompts"]).is_empty(),
        "user_config": Map::from_iter(variables.iter().map(|variable| (variable.name.clone(), field(variable)))),
        "compatibility": { "platforms": [platform.key()] },
    }))
}

fn field(variable: &Variable) -> Value {
    let mut field = json!({
        "type": if variable.is_file { "file" } else { "string" },
        "title": variable.name.trim_start_matches("CATALOGEN_").to_title_case(),
        "description": variable.purpose,
        "required": variable.default.is_none(),
        "sensitive": variable.is_secret,
    });
    // Without one, a host passes on the placeholder of a field that is left blank.
    if let Some(default) = &variable.default {
        field["default"] = default.as_str().into();
    }
    field
}

/// One line on what the server is. Its instructions are for a model, and seldom say that.
pub(super) fn summary(catalog: &Catalog) -> String {
    let mut listed =
        catalog.items.iter().filter(|item| !item.is_internal() && item.scopes.is_empty());
    let first = listed.find_map(|item| item.description.as_deref()?.split_inclusive(". ").next());
    let text = first.unwrap_or(&catalog.name).split_whitespace().collect::<Vec<_>>().join(" ");
    clipped(&text)
}

pub(super) fn clipped(text: &str) -> String {
    match text.chars().count() > MAX_SUMMARY_CHARS {
        true => text.chars().take(MAX_SUMMARY_CHARS - 1).chain(['…']).collect(),
        false => text.to_owned(),
    }
}
