use catalogen_rules::{Invalid, name, sentence};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value};

use super::mirrored::{self, Mirrored};
use super::{Definition, Entry, Handler, Hints};
use crate::schema::derive;
use crate::schema::normalise::{self, Direction};
use crate::wire::shape::Structure;
use crate::{Arguments, Context, Output};

/// A tool, for the builder. [`mcp_tool`](crate::mcp_tool) makes one from a function.
pub type Tool = Definition<ToolDetails, Output>;

pub(crate) type ToolEntry = Entry<Served, Output>;

/// Whether a tool runs as a task, which the client polls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// For clients that have the Tasks extension; others wait for the result.
    Optional,
    /// Always; other clients are refused.
    Required,
}

#[derive(Default)]
pub struct ToolDetails {
    hints: Map<String, Value>,
    output: Option<(Schema, SchemaGenerator)>,
    is_unstructured: bool,
    input_schema: Option<Value>,
    confirmation: Option<String>,
    task: Option<Task>,
    app: Option<String>,
}

pub(crate) struct Served {
    pub structure: Structure,
    pub task: Option<Task>,
    pub app: Option<String>,
    #[cfg_attr(not(feature = "http"), expect(dead_code, reason = "only HTTP has headers"))]
    pub mirrored: Vec<Mirrored>,
}

impl Tool {
    /// A tool with no parameters and no output schema.
    pub fn new(name: impl Into<String>, handler: Handler<Output>) -> Self {
        Self::with_details(name.into(), handler, ToolDetails::default())
    }

    /// Says whether it leaves everything as it is.
    pub fn read_only(self, value: bool) -> Self {
        self.hint("readOnlyHint", value)
    }

    /// Says whether it may delete or overwrite. Hosts assume so unless told otherwise.
    pub fn destructive(self, value: bool) -> Self {
        self.hint("destructiveHint", value)
    }

    /// Says whether repeating a call changes nothing more.
    pub fn idempotent(self, value: bool) -> Self {
        self.hint("idempotentHint", value)
    }

    /// Says whether it reaches beyond a closed set of things. Hosts assume so unless told otherwise.
    pub fn open_world(self, value: bool) -> Self {
        self.hint("openWorldHint", value)
    }

    fn hint(mut self, hint: &str, value: bool) -> Self {
        self.details.hints.insert(hint.to_owned(), value.into());
        self
    }

    /// What it says of its effects.
    pub fn hints(&self) -> Hints {
        Hints::of(&self.details.hints)
    }

    pub(super) fn is_task(&self) -> bool {
        self.details.task.is_some()
    }

    /// With `false` it has no output schema, and its value is sent only once, as text.
    pub fn structured(mut self, value: bool) -> Self {
        self.details.is_unstructured = !value;
        self
    }

    /// Declares that the handler returns a `T`.
    pub fn returns<T: JsonSchema>(mut self) -> Self {
        let mut generator = normalise::generator(Direction::Out);
        self.details.output =
            Some((derive::schema(SchemaGenerator::subschema_for::<T>, &mut generator), generator));
        self
    }

    /// Declares that the handler returns values of this schema.
    pub fn returns_schema(mut self, mut schema: Schema) -> Self {
        let mut generator = normalise::generator(Direction::Out);
        normalise::adopt_definitions(schema.ensure_object(), &mut generator);
        self.details.output = Some((schema, generator));
        self
    }

    /// Advertises and enforces this schema as it is, in place of the parameters'. Needs the feature `jsonschema`.
    pub fn input_schema(mut self, schema: impl Into<Value>) -> Self {
        self.details.input_schema = Some(schema.into());
        self
    }

    /// Has the user confirm `sentence` first. `{{ name }}` in it stands for that argument.
    pub fn confirm(mut self, sentence: impl Into<String>) -> Self {
        self.details.confirmation = Some(sentence.into());
        self
    }

    /// Runs it as a task.
    pub fn task(mut self, task: Task) -> Self {
        self.details.task = Some(task);
        self
    }

    /// Has hosts show its results in the `ui://` resource at `uri`.
    pub fn app(mut self, uri: impl Into<String>) -> Self {
        self.details.app = Some(uri.into());
        self
    }

    pub(crate) fn compile(mut self) -> Result<ToolEntry, Invalid> {
        name::check(&self.name)?;
        let verbatim = self.details.input_schema.take();
        let (mut entry, details) = self.compile_common(verbatim)?;
        let (structure, output_schema) = details
            .output
            .filter(|_| !details.is_unstructured)
            .map_or((Structure::None, Value::Null), output_schema);
        entry.listing["inputSchema"] = entry.signature.schema.clone();
        entry.listing["outputSchema"] = output_schema;
        entry.listing["annotations"] = (!details.hints.is_empty()).then_some(details.hints).into();
        if let Some(uri) = &details.app {
            let ui = &mut entry.listing["_meta"]["ui"];
            *ui = Some(ui.take()).filter(Value::is_object).unwrap_or_default();
            ui["resourceUri"] = uri.as_str().into();
        }
        if let Some(sentence) = details.confirmation {
            sentence::placeholders(&sentence)?;
            entry.handler = confirmed(entry.handler, sentence);
        }
        let mirrored = mirrored::find(&entry.signature.schema)?;
        Ok(entry.with(Served { structure, task: details.task, app: details.app, mirrored }))
    }
}

fn output_schema((schema, generator): (Schema, SchemaGenerator)) -> (Structure, Value) {
    let (structure, root) = match schema.get("type").and_then(Value::as_str) {
        Some("null") => return (Structure::None, Value::Null),
        Some("object") => (Structure::Object, schema),
        _ => (
            Structure::Wrapped,
            json_schema!({ "type": "object", "properties": { "result": schema }, "required": ["result"] }),
        ),
    };
    (structure, normalise::finish(root, generator, Direction::Out))
}

fn confirmed(handler: Handler<Output>, sentence: String) -> Handler<Output> {
    let is_nonblocking = handler.code.is_nonblocking;
    let mut asking = Handler::new(move |arguments: Arguments, context: Context| {
        let handler = handler.clone();
        let sentence = sentence.clone();
        async move {
            let find = |name: &str| arguments.json(name).map(String::from);
            context.require_confirmation(&sentence, find, "").await?;
            handler.call(arguments, context).await
        }
    });
    asking.code.is_nonblocking = is_nonblocking;
    asking
}
