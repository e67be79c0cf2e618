//! Model Context Protocol servers from ordinary functions.
//!
//! ```no_run
//! use catalogen::mcp_tool;
//!
//! /// Greet someone by name.
//! #[mcp_tool(read_only)]
//! fn greet(
//!     /// Whom to greet.
//!     #[mcp(min_length = 1, max_length = 40)]
//!     name: &str,
//! ) -> String {
//!     format!("Hello, {name}!")
//! }
//!
//! catalogen::main!();
//! ```
//!
//! Start with [`mcp_tool`], [`mcp_resource`], [`mcp_prompt`] and [`main!`]. [`Context`] gives a
//! handler progress, the caller and questions to the user, [`Builder`] is for a `main` of your own,
//! and [`testing`] calls a server from a test.
//!
//! | Feature | Adds |
//! |---|---|
//! | `http` | `--http ADDR`, `Server::router`, bearer tokens and OAuth |
//! | `postgres` | Tasks and confirmations that replicas share |
//! | `clap` | [`Options`] as a field among your own flags |
//! | `opentelemetry` | Traces and metrics, as the `OTEL_*` variables ask |
//! | `jsonschema` | The tool option `input_schema` |
//! | `search`, `semantic`, `remote`, `template`, `rest`, `sqlite`, `mysql` | The backends that generated servers call |

mod arguments;
#[cfg(feature = "backends")]
pub mod backends;
mod caller;
mod content;
mod context;
mod error;
mod executor;
#[doc(hidden)]
pub mod expansion;
mod finite;
#[cfg(feature = "http")]
mod http;
mod journal;
mod launch;
mod lock;
mod manifest;
mod notifier;
mod observe;
mod open_files;
mod options;
mod output;
mod queries;
mod registry;
mod schema;
mod seal;
mod server;
mod settings;
mod shares;
mod signal;
mod start_error;
mod states;
mod stdio;
mod store;
mod switches;
pub mod testing;
mod wire;

pub use catalogen_macros::{
    functions, main, mcp_impl, mcp_prompt, mcp_resource, mcp_tool, mcp_type, server,
};
pub use serde_json::json;
pub use tokio::{join, try_join};
pub use {schemars, serde, serde_json, tokio};

pub use arguments::Arguments;
pub use caller::Caller;
pub use content::{Audience, Content, Contents, Message};
pub use context::{Answer, ClientInfo, Context};
pub use error::{Errors, ToolError};
pub use launch::run;
pub use manifest::{
    Call, Definition, Guard, Handler, Hints, ListedResource, Next, Parameter, Prompt, Resource,
    ResourcePage, Response, Task, Tool,
};
pub use notifier::Notifier;
pub use options::{Options, data_dir};
pub use output::{Output, Structured};
pub use queries::{Completion, ListQuery};
pub use registry::{Functions, ItemKind};
pub use schema::Violation;
pub use server::{Builder, Server};
pub use settings::Limits;
pub use start_error::{Problem, StartError};
pub use wire::LogLevel;
