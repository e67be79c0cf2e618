//! The handlers of a served catalog. The generator's `bodies` writes the same calls as Rust.

use std::collections::HashMap;
use std::sync::Arc;

use catalogen::{Arguments, Contents, Context, Handler, Message, Output, ToolError};
use catalogen_articles::{Library, Query as Search, Reading, View};
use catalogen_backends::rest::{Download, Request};
use catalogen_backends::sql::Query;
use catalogen_backends::template::Template;
use catalogen_backends::{Encoded, Envelope, Operation, Parsed, Shape, Variables};
use catalogen_spec::model::{Action, Item, Kind, Returns, Types};
use catalogen_spec::{Bind, Catalog};

use crate::inputs::Reader;
use crate::sources::{Driver, Opened};
use crate::steps::{Callee, Runner};

pub(crate) struct Handlers {
    pub sources: HashMap<String, Opened>,
    types: Arc<Types>,
    callees: HashMap<String, Arc<Callee>>,
    /// What a result may hold, for the model or for a step.
    shape: fn(&Returns, &Types) -> Shape,
}

/// What an action gives, before it takes the form of a tool's result or a resource's contents.
enum Product {
    Data(Encoded),
    Text(String),
    Bytes(Arc<[u8]>),
    File(Download),
}

/// Gives a [`Product`] that form.
type Finish<T> = fn(Product) -> Result<T, ToolError>;

impl Bind for Handlers {
    fn tool(&self, item: &Item) -> Handler<Output> {
        self.bind(item, |product| match product {
            Product::Data(data) => Ok(data.into()),
            Product::File(file) => Ok(Output::blocks([file.into()])),
            Product::Text(_) | Product::Bytes(_) => Err(mismatch()),
        })
    }

    fn resource(&self, item: &Item) -> Handler<Vec<Contents>> {
        if item.returns.as_ref().is_some_and(|returns| matches!(returns.ty.kind, Kind::String)) {
            return self.bind(item, |product| {
                let Product::Data(data) = product else { return Err(mismatch()) };
                Ok(vec![Contents::text(Encoded::<String>::new(data.into_json()).decode()?)])
            });
        }
        self.bind(item, |product| {
            Ok(vec![match product {
                Product::Data(data) => data.into(),
                Product::Text(text) => Contents::text(text),
                Product::Bytes(bytes) => Contents::bytes(bytes),
                Product::File(file) => file.into(),
            }])
        })
    }

    fn prompt(&self, item: &Item) -> Handler<Vec<Message>> {
        self.bind(item, |product| {
            let Product::Text(text) = product else { return Err(mismatch()) };
            Ok(vec![Message::user(text)])
        })
    }

    fn completer(&self, item: &Item) -> Option<Handler<Vec<String>>> {
        let Action::Article { source } = &item.action else { return None };
        let library = self.library(source);
        Some(Handler::blocking(move |arguments, _| {
            Ok(library.ids(&arguments.get::<String>("value")?))
        }))
    }
}

impl Handlers {
    pub fn new(sources: HashMap<String, Opened>, catalog: &Catalog) -> Self {
        let types = Arc::new(catalog.types.clone());
        let inner =
            Self { sources, types, callees: HashMap::new(), shape: Returns::internal_shape };
        let callee = |tool: &Item| Callee {
            guard: catalog.guard(tool),
            handler: inner.bind(tool, |product| {
                if let Product::Data(data) = product { Ok(data) } else { Err(mismatch()) }
            }),
            envelope: tool.returns.as_ref().map_or(Envelope::None, |returns| returns.envelope),
            writes: tool.writes(),
        };
        let called = catalog.items.iter().filter(|item| item.is_step());
        let callees = called.map(|tool| (tool.name.clone(), callee(tool).into())).collect();
        Self { callees, shape: Returns::shape, ..inner }
    }

    fn bind<T: Send + 'static>(&self, item: &Item, finish: Finish<T>) -> Handler<T> {
        match &item.action {
            Action::Search { source, view } => {
                let library = self.library(source);
                let view = view.clone();
                Handler::blocking(move |arguments, context| {
                    finish(Product::Data(search(&library, arguments, &view, context)?))
                })
            }
            Action::Get { source, view } => {
                let library = self.library(source);
                let view = view.clone();
                Handler::blocking(move |arguments, context| {
                    finish(Product::Data(read(&library, arguments, &view, context)?))
                })
            }
            Action::Article { source } => {
                let library = self.library(source);
                let id = item.params[0].name.clone();
                Handler::blocking(move |arguments, context| {
                    finish(Product::Text(
                        library.markdown(&arguments.get::<String>(&id)?, context)?,
                    ))
                })
            }
            Action::Rest(request) => self.request(item, request, finish),
            Action::Sql { source, query } => self.query(item, source, query, finish),
            Action::Steps(steps) => {
                let runner = Arc::new(Runner::new(item, steps, &self.callees, &self.types));
                Handler::new(move |arguments, context| {
                    let runner = Arc::clone(&runner);
                    async move { finish(Product::Data(runner.run(&arguments, &context).await?)) }
                })
                .nonblocking()
            }
            Action::Rust => {
                let message = format!(
                    "`{}` is written in Rust, so it runs only in a server made with `catalogen generate`.",
                    item.name
                );
                blocking(finish, move |_| Err(ToolError::new(&message)))
            }
            Action::Text(text) => {
                let text = text.clone();
                blocking(finish, move |_| Ok(Product::Text(text.clone())))
            }
            Action::File { bytes, is_text: true, .. } => {
                let text = String::from_utf8_lossy(bytes).into_owned();
                blocking(finish, move |_| Ok(Product::Text(text.clone())))
            }
            Action::File { bytes, is_text: false, .. } => {
                let bytes = Arc::<[u8]>::from(&bytes[..]);
                blocking(finish, move |_| Ok(Product::Bytes(Arc::clone(&bytes))))
            }
            Action::Template(source) => {
                let names = Vec::from_iter(item.params.iter().map(|param| param.name.as_str()));
                let template = Template::new(source.clone(), &names);
                let reader = self.reader(item);
                blocking(finish, move |arguments| {
                    Ok(Product::Text(
                        template.render(&Parsed::as_arguments(&reader.inputs(arguments)?))?,
                    ))
                })
            }
        }
    }

    fn request<T: Send + 'static>(
        &self,
        item: &Item,
        request: &Request,
        finish: Finish<T>,
    ) -> Handler<T> {
        let Opened::Rest(service) = self.sources[&request.source].clone() else {
            unreachable!("{CHECKED}")
        };
        let is_download = request.is_download;
        let writes = item.writes();
        let shared = Arc::new((service, self.operation(item, request), self.reader(item)));
        Handler::new(move |arguments, context: Context| {
            let shared = Arc::clone(&shared);
            async move {
                let (service, operation, reader) = &*shared;
                let key = writes.then(|| context.call_id());
                let inputs = reader.inputs(&arguments)?;
                let inputs = Parsed::as_arguments(&inputs);
                finish(if is_download {
                    Product::File(
                        service.download(operation, &inputs, &context, key.as_deref()).await?,
                    )
                } else {
                    Product::Data(service.call(operation, &inputs, &context, key.as_deref()).await?)
                })
            }
        })
        .nonblocking()
    }

    fn query<T: Send + 'static>(
        &self,
        item: &Item,
        source: &str,
        query: &Query,
        finish: Finish<T>,
    ) -> Handler<T> {
        let Opened::Database(driver) = self.sources[source].clone() else {
            unreachable!("{CHECKED}")
        };
        let query = self.operation(item, query);
        let reader = self.reader(item);
        match driver {
            Driver::Sqlite(database) => Handler::blocking(move |arguments, context| {
                let inputs = reader.inputs(arguments)?;
                finish(Product::Data(database.run(
                    &query,
                    &Parsed::as_arguments(&inputs),
                    context,
                )?))
            }),
            Driver::Remote(database) => {
                let shared = Arc::new((database, query, reader));
                Handler::new(move |arguments, context: Context| {
                    let shared = Arc::clone(&shared);
                    async move {
                        let (database, query, reader) = &*shared;
                        let inputs = reader.inputs(&arguments)?;
                        finish(Product::Data(
                            database
                                .run_untyped(query, &Parsed::as_arguments(&inputs), &context)
                                .await?,
                        ))
                    }
                })
                .nonblocking()
            }
        }
    }

    fn library(&self, source: &str) -> Library {
        let Opened::Articles(library) = &self.sources[source] else { unreachable!("{CHECKED}") };
        library.clone()
    }

    fn operation<A: Clone + Variables>(&self, item: &Item, action: &A) -> Operation<A> {
        Operation::untyped(
            action.clone(),
            item.returns.as_ref().map(|returns| (self.shape)(returns, &self.types)),
        )
    }

    fn reader(&self, item: &Item) -> Reader {
        Reader::new(item, Arc::clone(&self.types))
    }
}

const CHECKED: &str = "`check` gives each action a source of its family";

fn mismatch() -> ToolError {
    ToolError::internal("this action does not suit its kind of item")
}

fn blocking<T: Send + 'static>(
    finish: Finish<T>,
    act: impl Fn(&Arguments) -> Result<Product, ToolError> + Send + Sync + 'static,
) -> Handler<T> {
    Handler::blocking(move |arguments, _| finish(act(arguments)?))
}

fn search(
    library: &Library,
    arguments: &Arguments,
    view: &View,
    context: &Context,
) -> Result<Encoded, ToolError> {
    let text: String = arguments.get("query")?;
    let cursor: Option<String> = arguments.get("cursor")?;
    let category: Option<String> = arguments.get("category")?;
    let locale: Option<String> = arguments.get("locale")?;
    let tags: Option<Vec<String>> = arguments.get("tags")?;
    let query = Search {
        text: &text,
        limit: arguments.get::<Option<i64>>("limit")?.unwrap_or_default(),
        cursor: cursor.as_deref(),
        category: category.as_deref(),
        locale: locale.as_deref(),
        tags: tags.as_deref(),
    };
    Ok(library.search(&query, view, context)?)
}

fn read(
    library: &Library,
    arguments: &Arguments,
    view: &View,
    context: &Context,
) -> Result<Encoded, ToolError> {
    let id: String = arguments.get("id")?;
    let section: Option<String> = arguments.get("section")?;
    let cursor: Option<String> = arguments.get("cursor")?;
    let reading = Reading { id: &id, section: section.as_deref(), cursor: cursor.as_deref() };
    Ok(library.get(&reading, view, context)?)
}
