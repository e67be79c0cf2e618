//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

/// MCP servers from YAML catalogs of articles, REST calls and SQL.
#[derive(Parser)]
#[command(
    name = "catalogen",
    version,
    after_help = "\
Example:
  catalogen init support --from https://help.example.com/
  catalogen call support/catalog.yaml search_articles query=\"I forgot my password\"
  catalogen config support/catalog.yaml --host claude-desktop"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Start a catalog
    #[command(
        after_help = "Examples:\n  catalogen init support\n  catalogen init support --from https://help.example.com/\n  catalogen init support --from faq.xlsx"
    )]
    Init {
        /// The folder to put catalog.yaml in
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// Your articles: the address of their site, a folder, a spreadsheet or an export
        #[arg(long, value_name = "ARTICLES")]
        from: Option<PathBuf>,
    },
    /// Report every mistake in a catalog, or the flaws in any server's descriptions
    #[command(
        after_help = "Examples:\n  catalogen check catalog.yaml --deny-warnings\n  catalogen check -- python server.py"
    )]
    Check {
        #[command(flatten)]
        subject: Subject,
        #[arg(long, value_enum, default_value_t)]
        format: Format,
        /// Fail on warnings too
        #[arg(long)]
        deny_warnings: bool,
        /// List each article that is served, and each that is held back with the reason
        #[arg(long, conflicts_with_all = ["format", "command"])]
        articles: bool,
        /// Also report where the catalog's requests no longer fit this OpenAPI document
        #[arg(long, value_name = "SPEC", conflicts_with = "command")]
        openapi: Option<PathBuf>,
    },
    /// Fetch a catalog's sites and help desks now
    #[command(after_help = "Example:\n  catalogen sync catalog.yaml")]
    Sync {
        /// The catalog
        file: PathBuf,
    },
    /// Call one tool and print its result
    #[command(
        override_usage = "catalogen call [OPTIONS] <FILE> <TOOL> [NAME=VALUE]...\n       catalogen call [OPTIONS] <TOOL> [NAME=VALUE]... -- <COMMAND>...",
        after_help = "Examples:\n  catalogen call catalog.yaml search_articles query=\"lost parcel\" limit=3\n  catalogen call add a=1 b=2 -- cargo run --quiet"
    )]
    Call {
        /// The catalog unless there is a command, the tool's name, and its arguments; a list or an object is written as JSON
        #[arg(value_name = "WORDS", required = true)]
        words: Vec<String>,
        /// The command that starts a stdio server
        #[arg(last = true)]
        command: Vec<OsString>,
        /// Agree to the tool's confirmation without being asked
        #[arg(long, short)]
        yes: bool,
    },
    /// Run a catalog's `tests:`
    #[command(after_help = "Example:\n  catalogen test catalog.yaml")]
    Test {
        /// The catalog
        file: PathBuf,
        /// Use the real services and databases. Without it, only reads of PostgreSQL are real
        #[arg(long)]
        live: bool,
        /// Also run the tests that then change real data
        #[arg(long, requires = "live")]
        writes: bool,
    },
    /// Serve a catalog, with no Rust toolchain
    #[command(
        after_help = "Examples:\n  catalogen serve catalog.yaml\n  catalogen serve catalog.yaml --http 127.0.0.1:3000 --watch"
    )]
    Serve(Serve),
    /// Show from journals what was asked, what found nothing, and what failed
    #[command(
        after_help = "Example:\n  catalogen report calls.jsonl* --catalog catalog.yaml --out report.html"
    )]
    Report(Report),
    /// Print the entry for a host's settings, or add it to them
    #[command(
        after_help = "Examples:\n  catalogen config catalog.yaml --host cursor --install\n  catalogen config catalog.yaml --host codex --url https://mcp.example.com/mcp\n  catalogen config --host opencode -- target/release/orders"
    )]
    Config(Config),
    /// Write a catalog as a Rust crate
    #[command(
        after_help = "Example:\n  catalogen generate catalog.yaml --out server && cargo run --manifest-path server/Cargo.toml"
    )]
    Generate(Generate),
    /// Document a catalog or any server, as Markdown, HTML and llms.txt
    #[command(
        after_help = "Examples:\n  catalogen docs catalog.yaml --out docs\n  catalogen docs --out docs -- python server.py"
    )]
    Docs(Docs),
    /// Pack a catalog and this program as one file, which a colleague opens to install the server
    #[command(
        after_help = "Examples:\n  catalogen bundle catalog.yaml --out support.mcpb\n  catalogen bundle catalog.yaml --out support-windows.mcpb --binary catalogen.exe"
    )]
    Bundle(Bundle),
    /// Print all that a catalog or any server lists, as JSON for `diff`
    #[command(after_help = "Example:\n  catalogen manifest catalog.yaml > released.json")]
    Manifest {
        #[command(flatten)]
        subject: Subject,
    },
    /// List the changes between two catalogs or manifests; fail on a breaking one
    #[command(after_help = "Example:\n  catalogen diff released.json catalog.yaml")]
    Diff {
        old: PathBuf,
        new: PathBuf,
        #[arg(long, value_enum, default_value_t)]
        format: Format,
    },
    /// Turn an API description into a catalog
    #[command(subcommand)]
    Import(Import),
    /// Print the JSON Schema of catalogs, for editors
    #[command(after_help = "Example:\n  catalogen schema > catalog.schema.json")]
    Schema,
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(catalogen completions bash)")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct Subject {
    /// A catalog, or a saved manifest
    pub file: Option<PathBuf>,
    /// The command that starts a stdio server
    #[arg(last = true)]
    pub command: Vec<OsString>,
}

#[derive(Args)]
pub struct Docs {
    #[command(flatten)]
    pub subject: Subject,
    /// The folder to write to
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Where the server runs; the page then shows how to connect to it, and not how to start it
    #[arg(long)]
    pub url: Option<String>,
    /// Leave out all that needs a scope
    #[arg(long)]
    pub public: bool,
    /// Leave out all that needs another scope than these; can be repeated
    #[arg(long, conflicts_with = "public")]
    pub scope: Vec<String>,
    /// A folder with your own tools.md.jinja, index.html.jinja or llms.txt.jinja
    #[arg(long, value_name = "DIR")]
    pub templates: Option<PathBuf>,
    /// Write nothing, and fail if the docs are out of date
    #[arg(long)]
    pub check: bool,
}

#[derive(Args)]
pub struct Bundle {
    /// The catalog
    pub file: PathBuf,
    /// The file to write, such as support.mcpb
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// catalogen's program for another platform, in place of this one
    #[arg(long, value_name = "FILE")]
    pub binary: Option<PathBuf>,
    /// Also pack the articles and files that need this scope; can be repeated
    #[arg(long)]
    pub scope: Vec<String>,
    /// Let the host's own approval of a call count as its confirmation
    #[arg(long, value_parser = ["host"])]
    pub confirm: Option<String>,
    /// Whom the install dialog names; by default, the server itself
    #[arg(long)]
    pub author: Option<String>,
    /// Also write server.json beside it, with this name in the MCP registry, such as io.github.acme/support
    #[arg(long, value_name = "NAME", requires = "url")]
    pub registry: Option<String>,
    /// With --registry: where you will publish the bundle
    #[arg(long, requires = "registry")]
    pub url: Option<String>,
}

#[derive(Args)]
pub struct Config {
    /// The catalog
    #[arg(required_unless_present_any = ["command", "url"])]
    pub file: Option<PathBuf>,
    #[arg(long, value_enum)]
    pub host: Host,
    /// Where the server runs already
    #[arg(long, conflicts_with_all = ["command", "confirm", "variable"])]
    pub url: Option<String>,
    /// With --url: the variable that has the bearer token
    #[arg(long, value_name = "VARIABLE", requires = "url")]
    pub token: Option<String>,
    /// The entry's name, in place of the catalog's or the program's
    #[arg(long, required_unless_present_any = ["file", "command"])]
    pub name: Option<String>,
    /// A further variable to pass on to the server; can be repeated
    #[arg(long, value_name = "NAME")]
    pub variable: Vec<String>,
    /// Let the host's own approval of a call count as its confirmation
    #[arg(long, value_parser = ["host"])]
    pub confirm: Option<String>,
    /// Merge the entry into the host's settings
    #[arg(long)]
    pub install: bool,
    /// The command that starts a stdio server
    #[arg(last = true, conflicts_with = "file")]
    pub command: Vec<OsString>,
}

#[derive(Args)]
#[command(mut_arg("data_dir", |flag| flag.hide(true).value_parser(no_data_dir)))]
pub struct Serve {
    /// The catalog
    pub file: PathBuf,
    #[command(flatten)]
    pub options: catalogen::Options,
    /// Pick up edits to the catalog and its articles
    #[arg(long)]
    pub watch: bool,
}

fn no_data_dir(_: &str) -> Result<(), &'static str> {
    Err("a catalog's paths start from its own folder; leave this out")
}

#[derive(Args)]
pub struct Report {
    /// Files that `--journal` wrote; they can be gzipped
    #[arg(required = true, value_name = "JOURNAL")]
    pub journals: Vec<PathBuf>,
    /// The catalog, for the articles' titles and those that were never found
    #[arg(long, value_name = "FILE")]
    pub catalog: Option<PathBuf>,
    /// Also write the report as a web page
    #[arg(long, value_name = "PAGE.html")]
    pub out: Option<PathBuf>,
    /// Write the unanswered questions for a `questions` test; the file must not exist
    #[arg(long, value_name = "FILE")]
    pub questions: Option<PathBuf>,
}

#[derive(Args)]
pub struct Generate {
    /// The catalog
    pub file: PathBuf,
    /// The crate's folder
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Depend on the `runtime` folder of a catalogen checkout, in place of a vendored copy
    #[arg(long, value_name = "DIR")]
    pub runtime_path: Option<PathBuf>,
    /// Depend on catalogen's git repository, in place of a vendored copy
    #[arg(long, value_name = "URL", conflicts_with = "runtime_path")]
    pub runtime_git: Option<String>,
    /// Make the crate a member of the workspace around it, not a workspace of its own
    #[arg(long)]
    pub member: bool,
    /// Write nothing, and fail if the crate is out of date
    #[arg(long)]
    pub check: bool,
}

#[derive(Subcommand)]
pub enum Import {
    /// From Swagger 2.0 or OpenAPI 3, in JSON or YAML
    #[command(
        after_help = "Examples:\n  catalogen import openapi api.yaml --list\n  catalogen import openapi api.yaml --tag Orders --writes --out catalog.yaml"
    )]
    Openapi(OpenApi),
    /// From the schema of a SQLite, PostgreSQL or MySQL database
    #[command(
        after_help = "Examples:\n  catalogen import sql shop.db --out catalog.yaml\n  catalogen import sql '${SHOP_DB}' --table orders customers --out catalog.yaml"
    )]
    Sql(Sql),
}

#[derive(Args)]
pub struct Sql {
    /// A SQLite file, a URL, or '${VARIABLE}' with one of those in it
    pub database: String,
    /// Only these tables or views
    #[arg(long, value_name = "NAME", num_args = 1..)]
    pub table: Vec<String>,
    /// The catalog to write; it must not exist
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
}

#[derive(Args)]
pub struct OpenApi {
    /// The OpenAPI document
    pub spec: PathBuf,
    /// The catalog to write; it must not exist
    #[arg(long, value_name = "FILE", required_unless_present = "list")]
    pub out: Option<PathBuf>,
    /// Only show the operations, with what each would cost in tokens
    #[arg(long, conflicts_with = "out")]
    pub list: bool,
    /// Only operations with this tag; can be repeated
    #[arg(long)]
    pub tag: Vec<String>,
    /// Only operations at or below this path; can be repeated
    #[arg(long)]
    pub path: Vec<String>,
    /// Only the operation with this id; can be repeated
    #[arg(long)]
    pub id: Vec<String>,
    /// Include operations that write
    #[arg(long)]
    pub writes: bool,
    /// The security scheme to sign in with, where the document offers several
    #[arg(long, value_name = "SCHEME")]
    pub auth: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Host {
    ClaudeDesktop,
    ClaudeCode,
    #[value(alias = "vs-code")]
    Vscode,
    Cursor,
    Codex,
    #[value(alias = "gemini")]
    GeminiCli,
    Opencode,
}
