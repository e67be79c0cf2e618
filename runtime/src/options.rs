use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::OnceLock;

use lexopt::prelude::*;

use crate::StartError;

/// How to serve: what the command line of every server sets.
///
/// With the feature `clap`, it can be a `#[command(flatten)]` field among your own flags.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "clap", derive(clap::Args), group(skip), command(about = None, long_about = None))]
#[non_exhaustive]
pub struct Options {
    /// Serve HTTP at this address, such as 127.0.0.1:3000, in place of stdio.
    #[cfg_attr(feature = "clap", arg(long, value_name = "ADDR"))]
    pub http: Option<String>,
    /// Let anyone who can reach a non-loopback address call, without a token.
    #[cfg_attr(feature = "clap", arg(long, requires = "http"))]
    pub public: bool,
    /// Let the pages of these web origins call.
    #[cfg_attr(
        feature = "clap",
        arg(long = "allow-origin", value_name = "ORIGIN", requires = "http")
    )]
    pub allowed_origins: Vec<String>,
    /// Accept these names beyond `localhost` for a loopback server, as through a proxy.
    #[cfg_attr(feature = "clap", arg(long = "allow-host", value_name = "HOST", requires = "http"))]
    pub allowed_hosts: Vec<String>,
    /// Beside tokens or an issuer, let a caller with no token use what needs no scope or claim.
    #[cfg_attr(feature = "clap", arg(long, requires = "http"))]
    pub allow_anonymous: bool,
    /// Append a line for each call to this file, in place of any that `CATALOGEN_JOURNAL` names.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub journal: Option<PathBuf>,
    /// Find the server's own files here, and not beside the program.
    #[cfg(feature = "clap")]
    #[arg(long, value_name = "DIR", value_parser = |folder: &str| set_data_dir(folder.into()))]
    data_dir: Option<()>,
}

static DATA_DIR: OnceLock<PathBuf> = OnceLock::new();

/// The folder for a server's own files: `--data-dir`, or else the folder that the program is in.
pub fn data_dir() -> std::io::Result<PathBuf> {
    if let Some(folder) = DATA_DIR.get() {
        return Ok(folder.clone());
    }
    let beside_program = std::env::current_exe()?.with_file_name("");
    Ok(DATA_DIR.get_or_init(|| beside_program).clone())
}

fn set_data_dir(folder: PathBuf) -> Result<(), &'static str> {
    match *DATA_DIR.get_or_init(|| folder.clone()) == folder {
        true => Ok(()),
        false => Err("--data-dir is given twice, or was read after the sources were opened"),
    }
}

const HELP: &str = "\
With no options it serves one MCP client on stdin and stdout.

Options:
      --http <ADDR>            Serve HTTP at ADDR/mcp, such as 127.0.0.1:3000
      --public                 Allow a non-loopback address with no authorization
      --allow-origin <ORIGIN>  Let a web origin call; can be repeated
      --allow-host <HOST>      Accept another Host header; can be repeated
      --allow-anonymous        Let callers with no token use what needs no scope
      --journal <FILE>         Append a line for each call, for `catalogen report`
      --data-dir <DIR>         Where databases are [default: beside the program]
  -h, --help                   Print this help
  -V, --version                Print the version

Set CATALOGEN_LOG=info for a line on stderr about each call.";

impl Options {
    /// Reads the command line. On `--help` or `--version` it prints and exits.
    pub fn from_args(name: &str, version: &str) -> Result<Self, StartError> {
        Self::parse(name, version, std::env::args_os().skip(1))
    }

    /// As [`from_args`](Self::from_args), for the `arguments` that are left once a program has taken its own.
    pub fn parse(
        name: &str,
        version: &str,
        arguments: impl IntoIterator<Item: Into<OsString>>,
    ) -> Result<Self, StartError> {
        Self::read(name, version, lexopt::Parser::from_args(arguments))
            .map_err(|error| format!("{error}; try --help").into())
    }

    fn read(name: &str, version: &str, mut parser: lexopt::Parser) -> Result<Self, lexopt::Error> {
        let print_and_exit = |text: String| {
            println!("{text}");
            std::process::exit(0)
        };
        let mut options = Self::default();
        while let Some(argument) = parser.next()? {
            match argument {
                Long("http") => options.http = Some(parser.value()?.string()?),
                Long("public") => options.public = true,
                Long("allow-origin") => options.allowed_origins.push(parser.value()?.string()?),
                Long("allow-host") => options.allowed_hosts.push(parser.value()?.string()?),
                Long("allow-anonymous") => options.allow_anonymous = true,
                Long("journal") => options.journal = Some(parser.value()?.into()),
                Long("data-dir") => set_data_dir(parser.value()?.into())?,
                Short('h') | Long("help") => print_and_exit(format!(
                    "{name} {version}, an MCP server\n\nUsage: {name} [OPTIONS]\n\n{HELP}"
                )),
                Short('V') | Long("version") => print_and_exit(format!("{name} {version}")),
                _ => return Err(argument.unexpected()),
            }
        }
        Ok(options)
    }
}
