//! The resources of a template that are listed at run time.

use serde::Serialize;

/// One resource in a list. Its template serves the contents.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[must_use]
pub struct ListedResource {
    uri: String,
    name: String,
    title: Option<String>,
    description: Option<String>,
    pub(crate) mime_type: Option<String>,
    size: Option<u64>,
}

impl ListedResource {
    /// The resource at `uri`.
    pub fn new(uri: impl Into<String>, name: impl Into<String>) -> Self {
        Self {
            uri: uri.into(),
            name: name.into(),
            title: None,
            description: None,
            mime_type: None,
            size: None,
        }
    }

    /// Sets the name that people see.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: Some(title.into()), ..self }
    }

    /// Sets the text that the model reads.
    pub fn description(self, description: impl Into<String>) -> Self {
        Self { description: Some(description.into()), ..self }
    }

    /// Sets the MIME type, where it is not the template's.
    pub fn mime_type(self, mime_type: impl Into<String>) -> Self {
        Self { mime_type: Some(mime_type.into()), ..self }
    }

    /// Sets the size of its contents in bytes.
    pub fn size(self, bytes: u64) -> Self {
        Self { size: Some(bytes), ..self }
    }
}

/// A part of a list that is too long to make at once.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ResourcePage {
    /// The server divides them further if they are more than a page of its own.
    pub resources: Vec<ListedResource>,
    /// The `cursor` that asks for the next part, if there is one.
    pub next_cursor: Option<String>,
}

impl From<Vec<ListedResource>> for ResourcePage {
    fn from(resources: Vec<ListedResource>) -> Self {
        Self { resources, next_cursor: None }
    }
}
