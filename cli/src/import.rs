//! `catalogen import`

use std::collections::HashMap;
use std::path::Path;

use anstream::{eprintln, println};
use catalogen_backends::Environment;
use catalogen_codegen::output;
use catalogen_contract::{MAX_TOOLS, tokens};
use catalogen_formats::json::{items, text};
use catalogen_import::openapi::{self, Imported, Selection};
use catalogen_import::sql::{self, Engine, Schema};
use serde_json::Value;

use crate::arguments::{OpenApi, Sql};
use crate::{catalog, counted};

/// A catalog that was written and read back.
struct Written {
    tools: Vec<Value>,
    variables: Vec<String>,
}

impl Written {
    fn new(file: &Path, yaml: &str) -> anyhow::Result<Self> {
        output::create(file, yaml)?;
        let catalog = catalog::load(file)?;
        let tools = items(&catalog.manifest()?["tools"]).to_vec();
        Ok(Self { tools, variables: catalog.variables() })
    }

    /// `options` are those that choose fewer tools.
    fn summarize(&self, left_out: &[String], out: Option<&Path>, options: &str) {
        left_out.iter().for_each(|line| eprintln!("note: {line}"));
        let destination =
            out.map(|out| format!(", written to {}", out.display())).unwrap_or_default();
        let total: usize = self.tools.iter().map(tokens).sum();
        eprintln!(
            "{}, about {total} tokens in all{destination}.",
            counted(self.tools.len(), "tool")
        );
        if self.tools.len() > MAX_TOOLS {
            eprintln!(
                "warning: that is more tools than hosts take (Cursor 40 to 80, VS Code 128); choose some with {options}"
            );
        }
    }

    fn name_variables(&self) {
        if !self.variables.is_empty() {
            eprintln!("To serve it, set {}.", self.variables.join(", "));
        }
    }

    fn list(&self, imported: &[Imported]) {
        let costs: HashMap<_, _> =
            self.tools.iter().map(|tool| (text(&tool["name"]), tokens(tool))).collect();
        let width = imported.iter().map(|tool| tool.name.len()).max().unwrap_or(0);
        println!("tokens  {:width$}  operation", "id");
        for Imported { name, operation, tags } in imported {
            let tags =
                if tags.is_empty() { String::new() } else { format!("  [{}]", tags.join(", ")) };
            println!("{:>6}  {name:width$}  {operation}{tags}", costs[name.as_str()]);
        }
    }
}

pub fn openapi(
    OpenApi { spec, out, list: _, tag, path, id, writes, auth }: OpenApi,
) -> anyhow::Result<()> {
    let selection = Selection { tags: tag, paths: path, ids: id, writes, scheme: auth };
    let import = openapi::import(&spec, &selection)?;
    let scratch = tempfile::tempdir()?;
    let file = out.clone().unwrap_or_else(|| scratch.path().join("catalog.yaml"));
    let written = Written::new(&file, &import.yaml)?;
    if out.is_none() {
        written.list(&import.tools);
    }
    written.summarize(&import.left_out, out.as_deref(), "--tag, --path or --id");
    if import.unasked_writes > 0 {
        eprintln!("--writes would add {}.", counted(import.unasked_writes, "more operation"));
    }
    if out.is_none() {
        return Ok(());
    }
    eprintln!(
        "Each `returns` lets every field of the answer leave; cut it down to those that may."
    );
    let is_unconfirmed = |tool: &&Value| {
        tool["annotations"]["readOnlyHint"] != true && tool.get("confirm").is_none()
    };
    let unconfirmed = written.tools.iter().filter(is_unconfirmed).count();
    if unconfirmed > 0 {
        eprintln!(
            "{} will write without asking the user; add `confirm` where that is wrong.",
            counted(unconfirmed, "tool")
        );
    }
    written.name_variables();
    Ok(())
}

pub fn sql(Sql { database, table, out }: Sql) -> anyhow::Result<()> {
    let mut environment = Environment::default();
    let location = environment.expand(&database);
    environment.finish()?;
    let engine = Engine::of(&location)?;
    // The drivers log why they cannot connect, and tell their caller only that they cannot.
    tracing_subscriber::fmt().with_writer(std::io::stderr).without_time().with_target(false).init();
    let run =
        |query: &str, shape| catalogen_serve::read_database(engine.at(&location), query, shape);
    let schema = Schema::read(engine, &run)?;

    let is_variable = database.starts_with("${") && database.ends_with('}');
    // A URL may hold a password, so it is never written down.
    let written_as = match engine {
        _ if is_variable => database,
        Engine::Sqlite => output::relative(&out.with_file_name("."), Path::new(&location))?,
        Engine::Postgres | Engine::MySql => "${DATABASE_URL}".to_owned(),
    };
    let is_named_plainly = out.file_stem().is_some_and(|stem| stem == "catalog");
    let title = if is_named_plainly {
        "database".into()
    } else {
        out.file_stem().unwrap_or_default().to_string_lossy()
    };
    let import = sql::import(schema, &title, &written_as, &table)?;
    let written = Written::new(&out, &import.yaml)?;
    written.summarize(&import.left_out, Some(&out), "--table");
    eprintln!(
        "Every caller can read every row; add `scopes`, or a filter `from` the caller, where that is wrong."
    );
    written.name_variables();
    Ok(())
}
