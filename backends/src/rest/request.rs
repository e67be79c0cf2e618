//! The key `http` of a tool or a resource.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use serde_untagged::UntaggedEnumVisitor;

use super::Pattern;
use crate::Variables;

/// The parameter that the key `clear` adds.
pub const CLEAR: &str = "clear";

/// A request. `{name}` stands for a parameter. Those that are not placed go in the query of a GET, HEAD or DELETE, and else in the body.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Request {
    /// The REST source.
    #[serde(skip_serializing)]
    pub source: String,
    /// The path to GET.
    pub get: Option<Pattern>,
    /// The path to POST to.
    pub post: Option<Pattern>,
    /// The path to PUT to.
    pub put: Option<Pattern>,
    /// The path to PATCH.
    pub patch: Option<Pattern>,
    /// The path to DELETE.
    pub delete: Option<Pattern>,
    /// The path for a HEAD request.
    pub head: Option<Pattern>,
    /// The path for an OPTIONS request.
    pub options: Option<Pattern>,
    /// Query parameters: a list of parameters, or names with values such as "{id}".
    #[serde(default, deserialize_with = "pairs")]
    #[schemars(with = "Option<Pairs>", !default)]
    pub query: Vec<(String, Pattern)>,
    /// Headers, with `{parameters}` and `${VARIABLES}`.
    #[serde(default)]
    pub headers: IndexMap<String, Pattern>,
    /// The JSON body, as a tree. A string that is one `{name}` becomes that argument, whatever its type.
    pub json: Option<Body>,
    /// A form body: `true`, a list of parameters, or names with values.
    #[serde(default, deserialize_with = "pairs")]
    #[schemars(with = "Option<Pairs>", !default)]
    pub form: Vec<(String, Pattern)>,
    /// Sends `form` as `multipart/form-data`. `files` implies it.
    #[serde(default)]
    pub multipart: bool,
    /// Files to send in a multipart body, by the names of their fields.
    #[serde(default)]
    pub files: IndexMap<String, File>,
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
    /// Gives one page at a time. This adds the parameter `cursor`, and `next_cursor` to results.
    #[serde(default, skip_serializing)]
    pub paging: bool,

    // The rest are no keys of `http`. `check` takes them from the item.
    /// The names of a call's arguments, in their order.
    #[serde(skip_deserializing)]
    #[schemars(skip)]
    pub parameters: Vec<String>,
    /// Whether it may be retried, where that does not follow from the method.
    #[serde(skip_deserializing)]
    #[schemars(skip)]
    pub idempotent: Option<bool>,
    /// A GraphQL document, which is sent with the arguments as its variables.
    #[serde(skip_deserializing)]
    #[schemars(skip)]
    pub graphql: Option<String>,
    /// Whether the answer is a file.
    #[serde(skip_deserializing)]
    #[schemars(skip)]
    pub is_download: bool,
}

impl Request {
    /// Each method's key, with its path if that is the one given.
    pub fn paths(&self) -> [(&'static str, Option<&Pattern>); 7] {
        [
            ("get", self.get.as_ref()),
            ("post", self.post.as_ref()),
            ("put", self.put.as_ref()),
            ("patch", self.patch.as_ref()),
            ("delete", self.delete.as_ref()),
            ("head", self.head.as_ref()),
            ("options", self.options.as_ref()),
        ]
    }

    /// The path of the method that is given.
    pub fn path_mut(&mut self) -> Option<&mut Pattern> {
        let Self { get, post, put, patch, delete, head, options, .. } = self;
        [get, post, put, patch, delete, head, options].into_iter().flatten().next()
    }
}

impl Variables for Request {
    fn settings(&mut self) -> Vec<&mut String> {
        self.headers.values_mut().flat_map(Pattern::texts).collect()
    }
}

/// The ways to write a query or a form.
#[derive(JsonSchema)]
#[schemars(inline, untagged, description = "")]
#[expect(dead_code, reason = "it is only the schema of what `pairs` reads")]
enum Pairs {
    AllOtherParameters(bool),
    Parameters(Vec<String>),
    Values(IndexMap<String, Value>),
}

/// `true` gives none yet, since only `check` knows which parameters are left.
fn pairs<'de, D: Deserializer<'de>>(yaml: D) -> Result<Vec<(String, Pattern)>, D::Error> {
    let own_pair = |name: String| (name.clone(), Pattern::of_parameter(&name));
    UntaggedEnumVisitor::new()
        .expecting("a list of parameters, or names with values")
        .unit(|| Ok(Vec::new()))
        .bool(|_| Ok(Vec::new()))
        .seq(|list| Ok(list.deserialize::<Vec<_>>()?.into_iter().map(own_pair).collect()))
        .map(|values| Ok(values.deserialize::<IndexMap<_, _>>()?.into_iter().collect()))
        .deserialize(yaml)
}

/// A JSON body, each of whose strings is a [`Pattern`]. Generated code has it as JSON text.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline, description = "")]
pub struct Body(pub Value);

impl Serialize for Body {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(&self.0)
    }
}

impl From<&str> for Body {
    /// # Panics
    ///
    /// If `json` is not JSON.
    fn from(json: &str) -> Self {
        Self(serde_json::from_str(json).expect("a body is JSON"))
    }
}

/// A file in a multipart body, with one of `bytes` and `text`.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct File {
    /// The string parameter whose Base64 is its contents.
    pub bytes: Option<String>,
    /// The string parameter that is its contents.
    pub text: Option<String>,
    /// Its name, such as "{file_name}". Its type follows from the extension.
    pub name: Pattern,
}

/// How a list or an object goes into a query or a form.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all(deserialize = "lowercase"))]
pub enum Style {
    /// `id=1&id=2`; an object's fields become parameters.
    #[default]
    Repeat,
    /// `id=1,2`
    Comma,
    /// `id=1%202`
    Space,
    /// `id=1|2`
    Pipe,
    /// `filter[state]=open`
    Deep,
    /// The value as JSON text.
    Json,
}

/// One of `next`, `link_header`, `cursor`, `number` and `offset`.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Pages {
    /// Where the answer has the next page's URL, such as `links.next`.
    pub next: Option<String>,
    /// Follows the `Link` header.
    pub link_header: bool,
    /// Where the answer has the next page's cursor. `data.-1.id` is the id of the last item.
    pub cursor: Option<String>,
    /// The parameter that takes the cursor: `cursor` by default.
    pub param: Option<String>,
    /// The parameter that takes the page's number, which counts from 1 unless the request or its answer says 0.
    pub number: Option<String>,
    /// The parameter that takes how many items to pass over.
    pub offset: Option<String>,
    /// Whether that parameter is a place in the JSON body, such as `pagination.after`, and not in the query.
    pub in_body: bool,
    /// Where the answer says whether there is more, such as `has_more`.
    pub more: Option<String>,
    /// Without `paging`, the most pages to join: 10 by default.
    pub max: Option<usize>,
}

impl Pages {
    /// The parameter that says which page is wanted. `None` where the service gives a whole URL.
    pub fn parameter(&self) -> Option<&str> {
        let of_cursor = self.cursor.as_ref().map(|_| self.param.as_deref().unwrap_or("cursor"));
        of_cursor.or(self.number.as_deref()).or(self.offset.as_deref())
    }
}
