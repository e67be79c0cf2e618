//! A catalog as a server, with no Rust toolchain: each item bound straight to its backend.

mod handlers;
mod inputs;
mod sources;
mod trial;

use catalogen::{
    Builder, Definition, Handler, Parameter, Prompt, Resource, Server, StartError, Task, Tool,
    ToolError,
};
use serde_json::{Value, json};

use crate::model::{Catalog, Field, Item, Role, Type};
use crate::schema::Schemas;
use handlers::Handlers;

impl Catalog {
    /// Opens the sources, and describes the server. It names every unset variable at once.
    pub fn into_builder(mut self) -> Result<Builder, StartError> {
        let sources = sources::open(&mut self).map_err(|error| error.to_string())?;
        Ok(self.builder(Some(&Handlers::new(sources, &self.types))))
    }

    /// What the server lists, with the policies that the protocol does not list: each item's
    /// `scopes`, `confirm` and `requiresTask`. It opens nothing.
    pub fn manifest(&self) -> Result<Value, StartError> {
        let mut manifest = self.builder(None).manifest()?;
        let items: std::collections::HashMap<_, _> = self
            .items
            .iter()
            .map(|item| ((item.role.section(), item.name.as_str()), item))
            .collect();
        for (list, section) in [
            ("tools", "tools"),
            ("resources", "resources"),
            ("resourceTemplates", "resources"),
            ("prompts", "prompts"),
        ] {
            for listed in manifest[list].as_array_mut().into_iter().flatten() {
                let item = items[&(section, listed["name"].as_str().unwrap_or_default())];
                if !item.scopes.is_empty() {
                    listed["scopes"] = json!(item.scopes);
                }
                let Role::Tool(options) = &item.role else { continue };
                if let Some(sentence) = &options.confirm {
                    listed["confirm"] = sentence.as_str().into();
                }
                if options.task == Some(Task::Required) {
                    listed["requiresTask"] = true.into();
                }
            }
        }
        manifest["hasPolicies"] = true.into();
        Ok(manifest)
    }

    /// The items that only a generated server can run.
    pub fn needing_rust(&self) -> impl Iterator<Item = &str> {
        self.own_rust().map(|item| item.name.as_str())
    }

    fn builder(&self, handlers: Option<&Handlers>) -> Builder {
        let mut builder = Server::builder(&self.name, &self.version);
        builder = with(builder, self.title.clone(), Builder::title);
        builder = with(builder, self.instructions.clone(), Builder::instructions);
        for item in &self.items {
            builder = match &item.role {
                Role::Tool(options) => {
                    let mut tool = Tool::new(
                        &item.name,
                        handlers.map_or_else(unbound, |handlers| handlers.tool(item)),
                    )
                    .read_only(options.is_read_only);
                    tool = with(tool, options.destructive, Tool::destructive);
                    tool = with(tool, options.idempotent, Tool::idempotent);
                    tool = with(tool, options.open_world, Tool::open_world);
                    tool = with(tool, options.confirm.clone(), Tool::confirm);
                    tool = with(tool, options.task, Tool::task);
                    tool = with(tool, options.app.clone(), Tool::app);
                    tool = with(
                        tool,
                        item.returns.as_ref().map(|returns| returns.schema(&self.types)),
                        Tool::returns_schema,
                    );
                    builder.tool(self.describe(tool, item, handlers))
                }
                Role::Resource { uri, mime_type, cache } => {
                    let mut resource = Resource::new(
                        &item.name,
                        uri,
                        handlers.map_or_else(unbound, |handlers| handlers.resource(item)),
                    );
                    resource = with(resource, mime_type.clone(), Resource::mime_type);
                    builder.resource(self.describe(
                        with(resource, *cache, Resource::cache),
                        item,
                        handlers,
                    ))
                }
                Role::Prompt => builder.prompt(self.describe(
                    Prompt::new(
                        &item.name,
                        handlers.map_or_else(unbound, |handlers| handlers.prompt(item)),
                    ),
                    item,
                    handlers,
                )),
            };
        }
        builder
    }

    fn describe<D, R>(
        &self,
        mut definition: Definition<D, R>,
        item: &Item,
        handlers: Option<&Handlers>,
    ) -> Definition<D, R> {
        definition = with(definition, item.title.clone(), Definition::title);
        definition = with(definition, item.description.clone(), Definition::description);
        definition = with(definition, item.timeout, Definition::timeout);
        definition = with(definition, item.live_source(), Definition::source);
        definition = with(definition, item.source_limit(), Definition::source_limit);
        definition = with(definition, &item.icons, Definition::icon);
        definition = with(definition, &item.scopes, Definition::scope);
        let parameter = |param| {
            with(
                self.parameter(param),
                handlers.and_then(|handlers| handlers.completer(item)),
                Parameter::complete,
            )
        };
        with(definition, item.params.iter().map(parameter), Definition::parameter)
    }

    fn parameter(&self, param: &Field) -> Parameter {
        let unconstrained = Type::from(param.ty.kind.clone());
        let mut parameter = Parameter::with_schema(
            &param.name,
            Schemas::new(&self.types).standalone(&unconstrained, |schema| schema),
        );
        let text = |text: &Option<String>| text.clone().map(Value::from);
        let description = [("description", text(&param.description))];
        let constraints = param
            .ty
            .constraints
            .iter()
            .map(|(keyword, value)| (keyword.as_str(), Some(value.clone())));
        let others = [
            ("default", param.default.clone()),
            ("examples", param.examples.clone()),
            ("x-mcp-header", text(&param.header)),
        ];
        for (keyword, value) in description.into_iter().chain(constraints).chain(others) {
            parameter =
                with(parameter, value, |parameter, value| parameter.keyword(keyword, value));
        }
        parameter = if param.is_optional { parameter.optional() } else { parameter };
        parameter = if param.is_strict { parameter.strict() } else { parameter };
        with(parameter, param.from.clone(), Parameter::claim)
    }
}

/// Applies a builder's `method` for each of `values`.
fn with<B, T>(builder: B, values: impl IntoIterator<Item = T>, method: impl FnMut(B, T) -> B) -> B {
    values.into_iter().fold(builder, method)
}

fn unbound<T: Send + 'static>() -> Handler<T> {
    Handler::blocking(|_, _| {
        Err(ToolError::internal("this server was built only for its manifest"))
    })
}
