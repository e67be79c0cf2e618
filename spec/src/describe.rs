//! A catalog as the runtime's definitions of its items.

use catalogen::{
    Builder, Contents, Definition, Guard, Handler, Message, Output, Parameter, Prompt, Resource,
    Server, StartError, Task, Tool, ToolError,
};
use serde_json::{Value, json};

use crate::model::{Action, Catalog, Field, Item, Role, Type};
use crate::schema::Schemas;

/// Gives each item its handler.
#[allow(missing_docs, reason = "each is for the items of its name")]
pub trait Bind {
    fn tool(&self, item: &Item) -> Handler<Output>;
    fn resource(&self, item: &Item) -> Handler<Vec<Contents>>;
    fn prompt(&self, item: &Item) -> Handler<Vec<Message>>;
    /// What suggests values for the item's parameters.
    fn completer(&self, item: &Item) -> Option<Handler<Vec<String>>>;
}

/// For a server that is built only to be listed.
struct Unbound;

impl Bind for Unbound {
    fn tool(&self, _: &Item) -> Handler<Output> {
        unbound()
    }

    fn resource(&self, _: &Item) -> Handler<Vec<Contents>> {
        unbound()
    }

    fn prompt(&self, _: &Item) -> Handler<Vec<Message>> {
        unbound()
    }

    fn completer(&self, _: &Item) -> Option<Handler<Vec<String>>> {
        None
    }
}

impl Catalog {
    /// What the server lists, with the policies that the protocol does not list: each item's
    /// `scopes`, `claims`, `confirm`, `steps` and `requiresTask`. It opens nothing.
    pub fn manifest(&self) -> Result<Value, StartError> {
        let mut manifest = self.builder(&Unbound).manifest()?;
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
                if !item.claims.is_empty() {
                    listed["claims"] = json!(item.claims);
                }
                let Role::Tool(options) = &item.role else { continue };
                if let Some(sentence) = item.confirmation() {
                    listed["confirm"] = sentence.into();
                }
                if let Action::Steps(steps) = &item.action {
                    listed["steps"] = steps.all().map(|step| step.name.as_str()).collect();
                }
                if options.task == Some(Task::Required) {
                    listed["requiresTask"] = true.into();
                }
            }
        }
        manifest["hasPolicies"] = true.into();
        Ok(manifest)
    }

    /// The server of all but the internal tools.
    pub fn builder(&self, handlers: &dyn Bind) -> Builder {
        let mut builder = Server::builder(&self.name, &self.version);
        builder = with(builder, self.title.clone(), Builder::title);
        builder = with(builder, self.instructions.clone(), Builder::instructions);
        for item in self.items.iter().filter(|item| !item.is_internal()) {
            builder = match &item.role {
                Role::Tool(options) => {
                    let mut tool =
                        Tool::new(&item.name, handlers.tool(item)).read_only(options.is_read_only);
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
                    let mut resource = Resource::new(&item.name, uri, handlers.resource(item));
                    resource = with(resource, mime_type.clone(), Resource::mime_type);
                    builder.resource(self.describe(
                        with(resource, *cache, Resource::cache),
                        item,
                        handlers,
                    ))
                }
                Role::Prompt => builder.prompt(self.describe(
                    Prompt::new(&item.name, handlers.prompt(item)),
                    item,
                    handlers,
                )),
            };
        }
        builder
    }

    /// What checks the calls that steps make to `tool`.
    pub fn guard(&self, tool: &Item) -> Guard {
        let scopes = Vec::from_iter(tool.scopes.iter().map(String::as_str));
        Guard::new(
            &tool.name,
            &scopes,
            Vec::from_iter(tool.params.iter().map(|param| self.parameter(param))),
        )
    }

    fn describe<D, R>(
        &self,
        mut definition: Definition<D, R>,
        item: &Item,
        handlers: &dyn Bind,
    ) -> Definition<D, R> {
        definition = with(definition, item.title.clone(), Definition::title);
        definition = with(definition, item.description.clone(), Definition::description);
        definition = with(definition, item.timeout, Definition::timeout);
        if let Some((name, upstream)) = self.upstream(item) {
            definition =
                with(definition.source(name), upstream.max_calls, Definition::source_limit);
        }
        definition = with(definition, &item.icons, Definition::icon);
        definition = with(definition, &item.scopes, Definition::scope);
        definition = with(definition, &item.claims, Definition::claim);
        let parameter =
            |param| with(self.parameter(param), handlers.completer(item), Parameter::complete);
        with(definition, item.params.iter().map(parameter), Definition::parameter)
    }

    fn parameter(&self, param: &Field) -> Parameter {
        let unconstrained = Type::from(param.ty.kind.clone());
        let mut parameter = Parameter::with_schema(
            &param.name,
            Schemas::new(&self.types).standalone(&unconstrained, |schema| schema),
        );
        for (keyword, value) in param.keywords() {
            parameter = parameter.keyword(keyword, value);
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
