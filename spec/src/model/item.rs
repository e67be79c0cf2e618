//! Tools, resources and prompts.

#![allow(missing_docs, reason = "the rest are named as the catalog's keys are")]
#![deny(clippy::wildcard_enum_match_arm, reason = "a new action must answer each question")]

use std::path::PathBuf;
use std::time::Duration;

use catalogen::Task;
use catalogen_articles::View;
use catalogen_backends::{Caps, Envelope, Environment, rest, sql};

use super::{Field, Steps, Type};

/// A tool, resource or prompt.
pub struct Item {
    pub name: String,
    pub role: Role,
    pub place: crate::Place,
    pub title: Option<String>,
    pub description: Option<String>,
    pub icons: Vec<String>,
    pub scopes: Vec<String>,
    /// What its sources need of the caller.
    pub claims: Vec<String>,
    pub timeout: Option<Duration>,
    pub params: Vec<Field>,
    pub returns: Option<Returns>,
    pub action: Action,
}

pub enum Role {
    Tool(ToolOptions),
    Resource { uri: String, mime_type: Option<String>, cache: Option<Duration> },
    Prompt,
}

pub struct ToolOptions {
    /// Whether it is only for steps and Rust to call, and hidden from every client.
    pub is_internal: bool,
    /// Whether a step of another tool calls it.
    pub is_step: bool,
    pub is_read_only: bool,
    pub destructive: Option<bool>,
    pub idempotent: Option<bool>,
    pub open_world: Option<bool>,
    pub confirm: Option<String>,
    pub task: Option<Task>,
    pub app: Option<String>,
}

pub struct Returns {
    pub ty: Type,
    pub envelope: Envelope,
    pub caps: Caps,
    /// Those that hold when a step or Rust calls the tool.
    pub internal_caps: Caps,
}

/// What an item does.
pub enum Action {
    Search { source: String, view: View },
    Get { source: String, view: View },
    Article { source: String },
    Rest(Box<rest::Request>),
    Sql { source: String, query: sql::Query },
    Steps(Box<Steps>),
    Rust,
    Text(String),
    File { path: PathBuf, bytes: Vec<u8>, is_text: bool },
    Template(String),
}

impl Action {
    /// The names of the sources that it uses.
    pub fn sources(&self) -> Vec<&str> {
        match self {
            Self::Search { source, .. }
            | Self::Get { source, .. }
            | Self::Article { source }
            | Self::Sql { source, .. } => vec![source],
            Self::Rest(request) => vec![&request.source],
            Self::Steps(steps) => steps.sources.iter().map(String::as_str).collect(),
            Self::Rust | Self::Text(_) | Self::File { .. } | Self::Template(_) => Vec::new(),
        }
    }

    /// Notes the `${VARIABLES}` that it needs beyond those of its sources.
    pub fn note_variables(&self, environment: &mut Environment) {
        match self {
            Self::Rest(request) => drop(environment.fill(rest::Request::clone(request))),
            Self::Search { .. }
            | Self::Get { .. }
            | Self::Article { .. }
            | Self::Sql { .. }
            | Self::Steps(_)
            | Self::Rust
            | Self::Text(_)
            | Self::File { .. }
            | Self::Template(_) => {}
        }
    }

    /// Whether it passes on live data, of which `returns` must say what may leave.
    pub fn reads_live_data(&self) -> bool {
        match self {
            Self::Rest(_) | Self::Sql { .. } | Self::Steps(_) => true,
            Self::Search { .. }
            | Self::Get { .. }
            | Self::Article { .. }
            | Self::Rust
            | Self::Text(_)
            | Self::File { .. }
            | Self::Template(_) => false,
        }
    }
}

impl Item {
    pub fn writes(&self) -> bool {
        matches!(&self.role, Role::Tool(options) if !options.is_read_only)
    }

    pub fn is_internal(&self) -> bool {
        matches!(&self.role, Role::Tool(options) if options.is_internal)
    }

    pub fn is_step(&self) -> bool {
        matches!(&self.role, Role::Tool(options) if options.is_step)
    }

    /// Whether it is for steps or the user's Rust to call.
    pub fn is_called(&self) -> bool {
        self.is_internal() || self.is_step()
    }

    /// The sources that it may change.
    pub fn written_sources(&self) -> Vec<&str> {
        if let Action::Steps(steps) = &self.action {
            return steps.written_sources.iter().map(String::as_str).collect();
        }
        if self.writes() { self.action.sources() } else { Vec::new() }
    }

    /// What the user must agree to, before it starts or before its last step.
    pub fn confirmation(&self) -> Option<&str> {
        if let Action::Steps(steps) = &self.action {
            return steps.confirm.as_deref();
        }
        if let Role::Tool(options) = &self.role { options.confirm.as_deref() } else { None }
    }

    pub fn param(&self, name: &str) -> Option<&Field> {
        self.params.iter().find(|param| param.name == name)
    }

    /// The types of its parameters and its result.
    pub fn types(&self) -> impl Iterator<Item = &Type> {
        self.params
            .iter()
            .map(|param| &param.ty)
            .chain(self.returns.iter().map(|returns| &returns.ty))
    }
}

impl Role {
    /// The catalog's section, which is also the generated module.
    pub fn section(&self) -> &'static str {
        match self {
            Self::Tool(_) => "tools",
            Self::Resource { .. } => "resources",
            Self::Prompt => "prompts",
        }
    }
}
