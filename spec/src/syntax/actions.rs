//! The keys that `check` compiles into actions. `http` needs none: it is read as the action itself.

use catalogen_backends::rest::Pages;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_untagged::UntaggedEnumVisitor;

/// A source of articles, alone or with more keys.
#[derive(JsonSchema)]
#[schemars(untagged)]
pub enum Lookup {
    Source(String),
    Detailed(LookupDetails),
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LookupDetails {
    /// The source of articles.
    pub source: String,
    /// Exactly the fields to return: id, title, summary, section, passage, body, url, uri, category, locale, tags, or any column.
    pub fields: Option<Vec<String>>,
    /// Gives it the shape that ChatGPT's connectors require of the tools `search` and `fetch`.
    #[serde(default)]
    pub chatgpt: bool,
    /// Search: adds a parameter for each of category, locale and tags that is listed.
    #[serde(default)]
    pub filters: Vec<String>,
    /// Search: adds the parameter `cursor`, and `next_cursor` to results.
    #[serde(default)]
    pub paging: bool,
}

impl<'de> Deserialize<'de> for Lookup {
    fn deserialize<D: Deserializer<'de>>(yaml: D) -> Result<Self, D::Error> {
        UntaggedEnumVisitor::new()
            .expecting("the name of a source, or `{ source: … }`")
            .string(|source| Ok(Self::Source(source.to_owned())))
            .map(|details| details.deserialize().map(Self::Detailed))
            .deserialize(yaml)
    }
}

impl Lookup {
    pub fn source(&self) -> &str {
        match self {
            Self::Source(source) | Self::Detailed(LookupDetails { source, .. }) => source,
        }
    }

    pub fn details(&self) -> Option<&LookupDetails> {
        if let Self::Detailed(details) = self { Some(details) } else { None }
    }
}

/// A GraphQL query or mutation.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GraphQl {
    /// A source with `http`.
    pub source: String,
    /// The endpoint below the source's URL, such as `/graphql`, unless that URL is the endpoint.
    pub path: Option<String>,
    /// The document, which is sent as it is. Its variables are the parameters.
    pub query: String,
    /// The part of `data` that is the result, such as `customer.orders.nodes`.
    pub select: Option<String>,
    /// Gives one page at a time. This adds the parameter `cursor`, and `next_cursor` to results.
    #[serde(default)]
    pub paging: bool,
    /// How to get further pages, where the service has no `pageInfo`. Paths start below `data`, and parameters are variables.
    pub pages: Option<Pages>,
}

/// A call to another tool.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Step {
    /// The tool.
    pub call: String,
    /// Its arguments. "{name}" is a parameter, and "{step.field}" a part of an earlier step's result.
    #[serde(default)]
    pub with: IndexMap<String, Value>,
}

/// SQL on a database.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sql {
    /// The database.
    pub source: String,
    /// The statement. `:name` is a parameter, bound and never pasted. A write may have several statements.
    pub query: String,
    /// Gives one page at a time. This adds the parameter `cursor`, and `next_cursor` to results.
    #[serde(default)]
    pub paging: bool,
}
