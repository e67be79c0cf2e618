//! A tool's result as a whole.

use serde::Serialize;
use serde_json::Value;

use crate::{Content, ToolError};

/// A tool's result. The macros make one from whatever a function returns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Output {
    /// JSON.
    pub(crate) data: Option<String>,
    pub(crate) blocks: Vec<Content>,
    pub(crate) meta: Option<Box<Value>>,
}

impl Output {
    /// Data that fits the tool's output schema.
    pub fn json(value: &impl Serialize) -> Result<Self, ToolError> {
        crate::finite::to_json(value).map(Self::of_json_text)
    }

    pub(crate) fn of_json_text(json: String) -> Self {
        Self { data: Some(json), ..Self::default() }
    }

    /// Blocks, from a tool with no output schema.
    pub fn blocks(blocks: impl IntoIterator<Item = Content>) -> Self {
        Self { blocks: blocks.into_iter().collect(), ..Self::default() }
    }

    /// Adds a block. One of text takes the place of the data's own JSON text.
    #[must_use]
    pub fn with(mut self, block: impl Into<Content>) -> Self {
        self.blocks.push(block.into());
        self
    }

    /// Sets `_meta`, an object for the host's own use.
    #[must_use]
    pub fn meta(mut self, meta: Value) -> Self {
        self.meta = Some(meta.into());
        self
    }
}

/// A `T` together with blocks or `_meta`. A tool that returns it has the output schema of `T`.
///
/// ```
/// use catalogen::{Content, Structured, mcp_tool};
///
/// /// Chart this week's sales.
/// #[mcp_tool(read_only)]
/// fn chart_sales() -> Structured<Vec<u32>> {
///     Structured::new(vec![3, 5, 8]).with(Content::image(b"<svg/>", "image/svg+xml"))
/// }
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Structured<T> {
    /// The structured content.
    pub value: T,
    rest: Output,
}

impl<T: Serialize> Structured<T> {
    /// `value` alone.
    pub fn new(value: T) -> Self {
        Self { value, rest: Output::default() }
    }

    /// As [`Output::with`].
    pub fn with(self, block: impl Into<Content>) -> Self {
        Self { rest: self.rest.with(block), ..self }
    }

    /// As [`Output::meta`].
    pub fn meta(self, meta: Value) -> Self {
        Self { rest: self.rest.meta(meta), ..self }
    }

    pub(crate) fn into_output(self) -> Result<Output, ToolError> {
        Ok(Output { data: Output::json(&self.value)?.data, ..self.rest })
    }
}
