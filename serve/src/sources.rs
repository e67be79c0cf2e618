//! What needs a source's driver: opening it, asking it about a query, and keeping a test from it.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use catalogen_articles::Library;
use catalogen_backends::sql::{Query, Remote, Statement};
use catalogen_backends::{
    Capped, Caps, Encoded, Environment, Open, OpenError, Operation, Probe, Shape, rest, sqlite,
};
use catalogen_rules::Invalid;
use catalogen_spec::Describe;
use catalogen_spec::model::{Database, Source};

/// `check` does not wait longer than this for a database.
const DESCRIBE_TIME: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub(crate) enum Opened {
    Articles(Library),
    Rest(Arc<rest::Service>),
    Database(Driver),
}

#[derive(Clone)]
pub(crate) enum Driver {
    Sqlite(sqlite::Database),
    Remote(Arc<dyn Remote>),
}

impl Opened {
    pub fn probe(&self) -> &dyn Probe {
        match self {
            Self::Articles(library) => library,
            Self::Rest(service) => &**service,
            Self::Database(Driver::Sqlite(database)) => database,
            Self::Database(Driver::Remote(database)) => &**database,
        }
    }
}

/// Where a test's calls go in place of the real sources.
pub(crate) struct Sandbox<'a> {
    /// The URL of a mock REST service.
    pub mock: &'a str,
    /// Where this source may be copied.
    pub copy: &'a Path,
    /// Where the catalog's files are.
    pub folder: &'a Path,
}

/// What a test's write to a source would change.
#[derive(PartialEq)]
pub(crate) enum Writes {
    OnlyTheSandbox,
    RealData,
}

pub(crate) fn open(name: &str, source: Source, folder: &Path) -> Result<Opened, OpenError> {
    Ok(match source {
        Source::Articles(settings) => Opened::Articles(settings.open(name, folder)?),
        Source::Rest(settings) => Opened::Rest(Arc::new(settings.open(name, folder)?)),
        Source::Database(database) => Opened::Database(open_database(name, database, folder)?),
    })
}

fn open_database(name: &str, database: Database, folder: &Path) -> Result<Driver, OpenError> {
    Ok(match database {
        Database::Sqlite(settings) => Driver::Sqlite(settings.open(name, folder)?),
        Database::MySql(settings) => Driver::Remote(Arc::new(settings.open(name, folder)?)),
        Database::Postgres(settings) => Driver::Remote(Arc::new(settings.open(name, folder)?)),
    })
}

pub(crate) fn connect(name: &str, database: Database, folder: &Path) -> Result<Describe, Invalid> {
    match open_database(name, database, folder).map_err(|error| error.invalid)? {
        Driver::Sqlite(database) => Ok(Box::new(move |query| Some(database.describe(query)))),
        Driver::Remote(database) => {
            let runtime = runtime()?;
            Ok(Box::new(move |query| {
                runtime.block_on(async {
                    tokio::time::timeout(DESCRIBE_TIME, database.describe(query)).await.ok()?
                })
            }))
        }
    }
}

/// Runs one query of our own, with no cap on its rows.
pub fn read(database: Database, text: &str, shape: Shape) -> Result<serde_json::Value, Invalid> {
    let query = Query::Read(Statement { text: text.to_owned(), ..Statement::default() });
    let shape = shape.capped(Caps { rows: usize::MAX, bytes: usize::MAX });
    let query = Operation::untyped(query, Some(shape));
    let context = catalogen::Context::default();
    let rows = match open_database("", database, Path::new("")).map_err(|error| error.invalid)? {
        Driver::Sqlite(database) => database.run(&query, &[], &context),
        Driver::Remote(database) => {
            runtime()?.block_on(database.run_untyped(&query, &[], &context))
        }
    };
    let rows = rows.and_then(|rows| Encoded::<Capped<_>>::new(rows.into_json()).decode()?.whole());
    rows.map_err(Invalid::because)
}

fn runtime() -> Result<tokio::runtime::Runtime, Invalid> {
    tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Invalid::because)
}

/// Points `source` into the sandbox as far as it can be. `is_written` says whether any tool writes to it.
pub(crate) fn isolate(
    name: &str,
    source: &mut Source,
    is_written: bool,
    sandbox: &Sandbox<'_>,
) -> Result<Writes, OpenError> {
    match source {
        Source::Articles(_) => {}
        Source::Rest(settings) => {
            **settings = rest::Settings {
                base_url: sandbox.mock.to_owned(),
                retries: Some(0),
                lenient: settings.lenient,
                failure: settings.failure.take(),
                ..rest::Settings::default()
            };
        }
        Source::Database(Database::Sqlite(settings)) if is_written => {
            let original =
                Environment::default().fill(settings.clone()).open(name, sandbox.folder)?;
            original.copy(sandbox.copy).map_err(|error| OpenError {
                name: name.to_owned(),
                invalid: Invalid::because(error),
            })?;
            settings.location = sandbox.copy.to_string_lossy().into_owned();
        }
        Source::Database(Database::Sqlite(_)) => {}
        Source::Database(Database::Postgres(_) | Database::MySql(_)) => {
            return Ok(Writes::RealData);
        }
    }
    Ok(Writes::OnlyTheSandbox)
}
