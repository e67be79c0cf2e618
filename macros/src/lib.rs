//! The macros of `catalogen`. Use them through that crate.

mod block;
mod check;
mod data;
mod docs;
mod entry;
mod errors;
mod expand;
mod free;
mod function;
mod options;
mod package;
mod parameter;
#[cfg(test)]
mod snapshots;
mod types;

use proc_macro::TokenStream;
use quote::{format_ident, quote};

use function::Role;

/// Serves a function as a tool. Its doc comment is the description that the model reads.
///
/// | Option | Meaning |
/// |---|---|
/// | `name`, `title`, `description`, `icons = […]` | How it is listed; the name defaults to the function's |
/// | `read_only`, `destructive`, `idempotent`, `open_world` | Hints for hosts; each can be `= false` |
/// | `timeout = "5s"` | Replaces the server's limit on call time |
/// | `nonblocking` | Promises that this `async fn` never blocks, which makes its waits cheaper |
/// | `scopes = […]` | Only callers with all of these see or call it |
/// | `claims = […]` | Callers without these are refused |
/// | `confirm = "Delete {{ id }}?"` | Asks the user first |
/// | `task`, `task = "required"` | Runs as a task |
/// | `app = "ui://…"` | Shows results in that resource |
/// | `structured = false` | Has no output schema, and sends its value once, as text |
/// | `errors = "visible"` | Lets the model read the text of any error |
/// | `meta = json!(…)` | The `_meta` that it is listed with |
/// | `input_schema = json!(…)` | Advertises and enforces this schema as it is |
///
/// A constant can stand for a string. A parameter takes a doc comment, or a line under
/// `# Arguments` in the function's, and `#[mcp(…)]`:
///
/// | Option | Meaning |
/// |---|---|
/// | `min_length`, `max_length`, `pattern`, `format` | Limits on a string |
/// | `min`, `max` | Limits on a number |
/// | `min_items`, `max_items` | Limits on a list |
/// | `one_of = […]` | The only values, or items, allowed |
/// | `default`, `examples = […]`, `rename`, `description` | How it is advertised |
/// | `strict` | Refuses `"3"` for 3 |
/// | `flatten` | The fields of this struct are the parameters |
/// | `state` | Shared state, not an argument |
/// | `context` | The call's `Context`; a `&Context` needs no mark |
/// | `from = "caller.sub"` | A claim of the caller, which the model cannot set |
/// | `header = "Region"` | HTTP clients repeat it in `Mcp-Param-Region` |
/// | `complete = function` | Suggests values, in prompts and resources |
#[proc_macro_attribute]
pub fn mcp_tool(options: TokenStream, item: TokenStream) -> TokenStream {
    free::expand(Role::Tool, options.into(), item.into()).into()
}

/// Serves a function as the resource at a URI: `#[mcp_resource("notes://{id}")]`.
///
/// Each `{variable}` binds to the parameter of its name. The function returns a string, bytes,
/// `Contents`, or any `Serialize` value as JSON; `None` means "not found".
///
/// Options: `name`, `title`, `description`, `icons`, `timeout` and `scopes` as for a tool, and
/// `mime_type`, `cache = "5m"`, `private`, and `list = function` to list a template's resources.
#[proc_macro_attribute]
pub fn mcp_resource(options: TokenStream, item: TokenStream) -> TokenStream {
    free::expand(Role::Resource, options.into(), item.into()).into()
}

/// Serves a function as a prompt. It returns a string, a `Message`, or several.
///
/// Options: `name`, `title`, `description`, `icons`, `timeout` and `scopes` as for a tool.
#[proc_macro_attribute]
pub fn mcp_prompt(options: TokenStream, item: TokenStream) -> TokenStream {
    free::expand(Role::Prompt, options.into(), item.into()).into()
}

/// Goes on an `impl` block whose methods are tools, resources or prompts. `&self` is shared state.
///
/// If the block is generic, supply the value with `main!(service = …)`.
#[proc_macro_attribute]
pub fn mcp_impl(options: TokenStream, item: TokenStream) -> TokenStream {
    block::expand(options.into(), item.into()).into()
}

/// Derives `Serialize`, `Deserialize` and `JsonSchema`, with no dependency on their crates.
///
/// `#[mcp_type(input)]` leaves out `Serialize`, and `#[mcp_type(output)]` leaves out `Deserialize`.
#[proc_macro_attribute]
pub fn mcp_type(options: TokenStream, item: TokenStream) -> TokenStream {
    data::expand(options.into(), item.into()).into()
}

/// Writes a `main` that serves this crate's annotated functions, and in a package's main program
/// those of its `lib.rs`.
///
/// | Option | Meaning |
/// |---|---|
/// | `name`, `version` | They default to the package's |
/// | `title`, `instructions` | For people, and for the model |
/// | `crates = [my_lib]` | Serves these crates' functions too |
/// | `state = value`, `state = [a, b]` | Shared state; `?` and `.await` work here |
/// | `service = value` | As `state`, for a type whose `#[mcp_impl]` block is generic |
/// | `errors = "visible"` | Lets the model read the text of any error |
#[proc_macro]
pub fn main(options: TokenStream) -> TokenStream {
    entry::main(options.into()).into()
}

/// The `Builder` that [`main!`] would serve, with the same options.
#[proc_macro]
pub fn server(options: TokenStream) -> TokenStream {
    entry::server(options.into()).into()
}

/// Names annotated functions for `Builder::functions`.
///
/// `functions!()` is all of this crate's. `functions!(path)` is those of a crate, a module or a type,
/// or one function. The path is where they are defined, not a re-export; write a renamed crate's
/// own name as a string.
#[proc_macro]
pub fn functions(path: TokenStream) -> TokenStream {
    entry::functions(path.into()).into()
}

/// The path of the `catalogen` crate, under the name that the user's manifest gives it.
fn runtime() -> proc_macro2::TokenStream {
    let name = match proc_macro_crate::crate_name("catalogen") {
        Ok(proc_macro_crate::FoundCrate::Name(name)) => name,
        _ => "catalogen".to_owned(),
    };
    let name = format_ident!("{name}");
    quote!(::#name)
}
