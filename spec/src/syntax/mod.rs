//! A catalog as it is written. These types parse it, and their doc comments explain it in editors.

mod actions;
mod types;

use catalogen_backends::keys::{Switch, Texts};
use catalogen_backends::rest::Request;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::model::Source;

pub use actions::{GraphQl, Lookup, Sql, Step};
pub use types::{Details, TypeDefinition, TypeSpec};

/// A catalogen catalog: the tools, resources and prompts of one MCP server.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Catalog {
    /// The version of this format: 1.
    pub catalogen: Option<u64>,
    /// The server's name, and that of a generated binary.
    pub name: Option<String>,
    /// The server's version, such as 1.0.0.
    pub version: Option<String>,
    /// The name that people see.
    pub title: Option<String>,
    /// Tells the model how to use the server as a whole.
    pub instructions: Option<String>,
    /// Further files, whose sources, types, tools, resources, prompts and tests join those here.
    include: Texts,
    // The checker reads each entry of these by itself, so that one mistake hides no other.
    /// Where the data is: articles, REST services and databases.
    #[schemars(with = "IndexMap<String, Source>")]
    sources: IndexMap<String, Value>,
    /// Records and enums, for `params` and `returns`.
    types: IndexMap<String, TypeDefinition>,
    /// What the model can call.
    tools: IndexMap<String, Tool>,
    /// What a host can read by URI.
    resources: IndexMap<String, Resource>,
    /// Templates that a user can pick.
    prompts: IndexMap<String, Prompt>,
    /// Calls with what they must give, for `catalogen test`.
    tests: Vec<Test>,
}

/// Defines a struct with the keys that tools, resources and prompts share. `#[serde(flatten)]` would
/// lose the places of errors and the check for unknown keys.
macro_rules! item {
    ($(#[$doc:meta])* $name:ident { $($fields:tt)* }) => {
        $(#[$doc])*
        #[derive(Default, Deserialize, JsonSchema)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            /// What it is for and when to use it. The model reads this.
            description: Option<String>,
            /// The name that people see.
            title: Option<String>,
            /// `https:` or `data:` URIs of icons.
            icons: Texts,
            /// Its parameters, each with a type.
            params: IndexMap<String, TypeSpec>,
            /// Only callers with all these scopes see it or use it.
            scopes: Texts,
            /// The longest that a call may take, such as 30s.
            timeout: Option<String>,
            $($fields)*
        }

        impl $name {
            pub fn common(&self) -> Common<'_> {
                let Self { description, title, icons, params, scopes, timeout, .. } = self;
                Common { description, title, icons: &icons.0, params, scopes: &scopes.0, timeout }
            }
        }
    };
}

pub struct Common<'a> {
    pub description: &'a Option<String>,
    pub title: &'a Option<String>,
    pub icons: &'a [String],
    pub params: &'a IndexMap<String, TypeSpec>,
    pub scopes: &'a [String],
    pub timeout: &'a Option<String>,
}

item! {
    /// A tool. It does one of `search`, `get`, `http`, `graphql`, `sql`, `steps` and `rust`.
    Tool {
        /// Searches a source of articles.
        pub search: Option<Lookup>,
        /// Gets one article by its id.
        pub get: Option<Lookup>,
        /// Calls a REST service.
        pub http: Option<Request>,
        /// Sends a GraphQL query or mutation.
        pub graphql: Option<GraphQl>,
        /// Runs SQL.
        pub sql: Option<Sql>,
        /// Calls other tools, each under a name. Only the last may write.
        pub steps: Option<IndexMap<String, Step>>,
        /// Calls a method that you write. It needs `catalogen generate`.
        pub rust: bool,
        /// The type of the result. Nothing that it does not declare leaves the server. With `http`, it can be `file`.
        pub returns: Option<TypeSpec>,
        /// The most items in a list result: 100 by default.
        pub max_rows: Option<usize>,
        /// The most bytes in a result: 10,000 by default.
        pub max_bytes: Option<usize>,
        /// A question that the user must agree to first. `{{ name }}` stands for an argument, and with `steps` also for an earlier result.
        pub confirm: Option<String>,
        /// Whether it changes nothing. The default is true for search, get, GET, HEAD and SQL.
        pub read_only: Option<bool>,
        /// Whether it may delete or overwrite.
        pub destructive: Option<bool>,
        /// Whether repeating it changes nothing more. Only such requests are retried.
        pub idempotent: Option<bool>,
        /// Whether it reaches beyond a closed set of things.
        pub open_world: Option<bool>,
        /// `true` runs it as a task for clients that can poll one; `required` refuses the others.
        pub task: Option<Switch>,
        /// The `ui://` resource that shows its results.
        pub app: Option<String>,
        /// Hides it from every client. It is for `steps`, and for your own Rust.
        pub internal: bool,
    }
}

item! {
    /// A resource. Its contents come from one of `text`, `file`, `article`, `http`, `graphql`, `sql` and `rust`.
    Resource {
        /// Its URI. Each `{variable}` is a parameter, a string unless `params` says otherwise.
        pub uri: Option<String>,
        /// The contents themselves.
        pub text: Option<String>,
        /// A file, from the catalog's folder.
        pub file: Option<String>,
        /// A source of articles. The URI's one variable is the article's id.
        pub article: Option<String>,
        /// Calls a REST service.
        pub http: Option<Request>,
        /// Sends a GraphQL query or mutation.
        pub graphql: Option<GraphQl>,
        /// Runs SQL.
        pub sql: Option<Sql>,
        /// Calls a method that you write. It needs `catalogen generate`.
        pub rust: bool,
        /// The type of the contents. Nothing that it does not declare leaves the server.
        pub returns: Option<TypeSpec>,
        /// The most items in a list: 100 by default.
        pub max_rows: Option<usize>,
        /// The most bytes: 10,000 by default.
        pub max_bytes: Option<usize>,
        /// Such as text/markdown.
        pub mime_type: Option<String>,
        /// How long clients may keep the contents, such as 5m.
        pub cache: Option<String>,
    }
}

item! {
    /// A prompt.
    Prompt {
        /// Its text, as a Jinja template: `{{ name }}` stands for an argument.
        pub template: Option<String>,
    }
}

/// A call, and what it must give. With no expectation, it must succeed.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Test {
    /// What to call it in the report.
    pub name: Option<String>,
    /// The tool to call.
    pub call: Option<String>,
    /// The URI of a resource to read.
    pub read: Option<String>,
    /// The prompt to get.
    pub prompt: Option<String>,
    /// The arguments.
    pub with: IndexMap<String, Value>,
    /// The caller's claims, such as `sub`.
    pub caller: IndexMap<String, Value>,
    /// Whether the user agrees when asked to confirm: true by default.
    pub confirm: Option<bool>,
    /// Answers from the REST service, in order, in place of the real one.
    pub replies: Vec<Reply>,
    /// The ids of articles that a search must find, or `nothing`.
    pub finds: Option<Texts>,
    /// How near the top they must be: 3 by default, and 10 for `questions`.
    pub top: Option<usize>,
    /// A JSON Lines file of `{"query": …, "relevant": [ids]}`, scored as hit@k and MRR.
    pub questions: Option<String>,
    /// The least MRR that `questions` must reach.
    pub min_mrr: Option<f64>,
    /// Values that the result must have. Other fields are ignored.
    pub expect: Option<Value>,
    /// Text that the result must hold.
    pub contains: Option<String>,
    /// Text that the error must hold.
    pub error: Option<String>,
}

/// A canned answer.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Reply {
    /// The request that it is for, such as `GET /orders/1`. Any other fails the test.
    pub request: Option<String>,
    /// 200 by default.
    pub status: Option<u16>,
    /// The JSON body.
    pub body: Value,
}

/// An entry of `types:` with no other keys than these is not a list of fields.
pub const DECLARATION_KEYS: [&str; 3] = ["enum", "fields", "description"];
