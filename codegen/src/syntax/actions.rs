use catalogen_backends::rest::Style;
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
    /// Exactly the fields to return: id, title, summary, passage, body, url, uri, category, locale, tags, or any column.
    pub fields: Option<Vec<String>>,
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

/// A request. `{name}` stands for a parameter. Those that are not placed go in the query of a GET, HEAD or DELETE, and else in the body.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Http {
    /// The REST source.
    pub source: String,
    /// The path to GET.
    pub get: Option<String>,
    /// The path to POST to.
    pub post: Option<String>,
    /// The path to PUT to.
    pub put: Option<String>,
    /// The path to PATCH.
    pub patch: Option<String>,
    /// The path to DELETE.
    pub delete: Option<String>,
    /// The path for a HEAD request.
    pub head: Option<String>,
    /// The path for an OPTIONS request.
    pub options: Option<String>,
    /// Query parameters: a list of parameters, or names with values such as "{id}".
    pub query: Option<Placed>,
    /// Headers, with `{parameters}` and `${VARIABLES}`.
    #[serde(default)]
    pub headers: IndexMap<String, String>,
    /// The JSON body, as a tree. A string that is one `{name}` becomes that argument, whatever its type.
    pub json: Option<Value>,
    /// A form body: `true`, a list of parameters, or names with values.
    pub form: Option<Placed>,
    /// The string parameter whose Base64 is the body. Give its `Content-Type` under `headers`.
    pub bytes: Option<String>,
    /// Places in the body that the model may empty, such as `due` or `ticket.due`. This adds the parameter `clear`.
    #[serde(default)]
    pub clear: Vec<String>,
    /// How a list or an object goes into the query parameter or form field of each name.
    #[serde(default)]
    pub styles: IndexMap<String, Style>,
    /// The part of the answer that is the result, such as `data.orders`.
    pub select: Option<String>,
    /// What to tell the model for each status, such as 404.
    #[serde(default)]
    pub errors: IndexMap<String, String>,
    /// How to get the further pages of a list.
    pub pages: Option<Pages>,
}

impl Http {
    /// Each method that is given, with its path.
    pub fn methods(&self) -> Vec<(&'static str, &String)> {
        let Self { get, post, put, patch, delete, head, options, .. } = self;
        let all = [
            ("get", get),
            ("post", post),
            ("put", put),
            ("patch", patch),
            ("delete", delete),
            ("head", head),
            ("options", options),
        ];
        all.into_iter().filter_map(|(method, path)| Some((method, path.as_ref()?))).collect()
    }
}

#[derive(JsonSchema)]
#[schemars(inline, untagged)]
pub enum Placed {
    Rest(bool),
    Parameters(Vec<String>),
    Values(#[schemars(with = "IndexMap<String, Value>")] IndexMap<String, String>),
}

impl<'de> Deserialize<'de> for Placed {
    fn deserialize<D: Deserializer<'de>>(yaml: D) -> Result<Self, D::Error> {
        UntaggedEnumVisitor::new()
            .expecting("a list of parameters, or names with values")
            .bool(|flag| Ok(Self::Rest(flag)))
            .seq(|list| list.deserialize().map(Self::Parameters))
            .map(|values| values.deserialize().map(Self::Values))
            .deserialize(yaml)
    }
}

/// One of `next`, `link_header` and `cursor`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Pages {
    /// Where the answer has the next page's URL, such as `links.next`.
    pub next: Option<String>,
    /// Follows the `Link` header.
    pub link_header: bool,
    /// Where the answer has the next page's cursor.
    pub cursor: Option<String>,
    /// The query parameter that takes the cursor: `cursor` by default.
    pub param: Option<String>,
    /// The most pages to read: 10 by default.
    pub max: Option<usize>,
}

/// SQL on a database.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sql {
    /// The database.
    pub source: String,
    /// The statement. `:name` is a parameter, bound and never pasted. A write may have several statements.
    pub query: String,
}
