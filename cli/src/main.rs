//! The `catalogen` command.

mod arguments;
mod bundle;
mod call;
mod catalog;
mod docs;
mod hosts;
mod import;
mod inspect;
mod log;
mod remote;
mod report;
mod serve;
mod starter;
mod sync;
mod testing;
mod watch;
mod write;

use std::process::ExitCode;

use anstream::{eprint, println};
use catalogen_rules::Invalid;
use catalogen_spec::{Diagnostic, Diagnostics, Severity};
use clap::{CommandFactory, Parser};

use arguments::{Cli, Command, Import};

/// A failure whose details are already shown.
#[derive(Debug)]
struct Reported;

impl std::fmt::Display for Reported {
    fn fmt(&self, _: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        Ok(())
    }
}

impl std::error::Error for Reported {}

fn main() -> ExitCode {
    let Err(error) = run(Cli::parse().command) else { return ExitCode::SUCCESS };
    if !error.is::<Reported>() {
        let diagnostic = Diagnostic::new(Severity::Error, explain(&error));
        eprint!("{}", Diagnostics(vec![diagnostic]).render(true).trim_end().to_owned() + "\n");
    }
    ExitCode::FAILURE
}

/// With a remedy of its own, where the error has one.
fn explain(error: &anyhow::Error) -> Invalid {
    let within_io = || error.downcast_ref::<std::io::Error>()?.get_ref()?.downcast_ref();
    let invalid = error.downcast_ref::<Invalid>().or_else(within_io);
    invalid.cloned().unwrap_or_else(|| Invalid::because(format!("{error:#}")))
}

fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Init { folder, from } => write::init(&folder, from.as_deref()),
        Command::Check { subject, format, deny_warnings, articles, openapi } => {
            inspect::check(&subject, format, deny_warnings, articles, openapi.as_deref())
        }
        Command::Sync { file } => sync::sync(&file),
        Command::Report(arguments) => report::report(&arguments),
        Command::Call { words, command, yes } => call::call(&words, &command, yes),
        Command::Test { file, live, writes } => testing::test(&file, live, writes),
        Command::Serve(arguments) => serve::serve(arguments),
        Command::Config(arguments) => hosts::config(&arguments),
        Command::Generate(arguments) => write::generate(arguments),
        Command::Docs(arguments) => docs::docs(&arguments),
        Command::Bundle(arguments) => bundle::bundle(&arguments),
        Command::Manifest { subject } => {
            inspect::manifest(&subject).map(|manifest| println!("{manifest:#}"))
        }
        Command::Diff { old, new, format } => inspect::diff(old, new, format),
        Command::Import(Import::Openapi(arguments)) => import::openapi(arguments),
        Command::Import(Import::Sql(arguments)) => import::sql(arguments),
        Command::Schema => {
            println!("{:#}", catalogen_spec::catalog_schema());
            Ok(())
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "catalogen", &mut script);
            println!("{}", String::from_utf8(script)?.trim_end());
            Ok(())
        }
    }
}

/// Such as "1 tool" and "2 tools".
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
