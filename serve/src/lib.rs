//! A catalog as a server, with no Rust toolchain: each item bound straight to its backend.

#![deny(clippy::wildcard_enum_match_arm, reason = "a new kind of source or action must be served")]

mod handlers;
mod inputs;
mod sources;
mod steps;
pub mod trial;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use catalogen::Builder;
use catalogen_backends::variables::Unset;
use catalogen_backends::{Environment, OpenError};
use catalogen_spec::model::{Action, Source};
use catalogen_spec::{Catalog, Checked, Depth};

use handlers::Handlers;
use sources::Opened;
pub use sources::read as read_database;

/// A catalog whose sources are open.
pub struct Served {
    catalog: Catalog,
    handlers: Handlers,
}

impl Served {
    /// Its server.
    pub fn builder(&self) -> Builder {
        let mut builder = self.catalog.builder(&self.handlers);
        for (name, _) in self.catalog.used_sources() {
            let source = self.handlers.sources[name].clone();
            builder = builder.ready_when(name, async move || source.probe().is_ready().await);
        }
        builder
    }

    /// Waits until its articles are fetched, indexed and embedded, so that every search after it is alike.
    pub fn wait_until_ready(&self) {
        for item in &self.catalog.items {
            for source in item.action.sources() {
                let Opened::Articles(library) = &self.handlers.sources[source] else { continue };
                // A call reports the failure.
                let _ = match matches!(item.action, Action::Search { .. }) {
                    true => library.wait_until_ready(),
                    false => library.wait_until_fetched(),
                };
            }
        }
    }

    /// Reads its articles again, for every server that was built of it. The filters that those list
    /// change only with a new [`builder`](Self::builder). Returns the sites' settings files that were read.
    pub fn reload_articles(&mut self) -> Vec<PathBuf> {
        let mut settings_files = Vec::new();
        for (name, source) in &self.handlers.sources {
            if let Opened::Articles(library) = source
                && let Some((inventory, files)) = library.reload()
            {
                self.catalog.update_filters(name, &inventory);
                settings_files.extend(files);
            }
        }
        settings_files
    }
}

/// Why a sound catalog cannot be served here.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the errors say it")]
pub enum ServeError {
    #[error(transparent)]
    Variables(#[from] Unset),
    #[error(transparent)]
    Source(#[from] OpenError),
}

/// Checks the catalog in `file`, and prepares each query in its database if that can be reached.
pub fn check(file: &Path, depth: Depth) -> Checked {
    let mut checked = catalogen_spec::check(file, depth, Some(sources::connect));
    for (name, source) in checked.catalog.iter().flat_map(|catalog| &catalog.sources) {
        if !cfg!(feature = "semantic")
            && matches!(source, Source::Articles(settings) if settings.model.is_some())
        {
            checked.notes.push(format!(
                "{name}: to serve it with `semantic`, install catalogen with its default features"
            ));
        }
    }
    checked
}

/// Opens the sources that are used, and binds each item. It names every unset variable at once.
pub fn open(catalog: Catalog) -> Result<Served, ServeError> {
    let mut environment = Environment::default();
    for item in &catalog.items {
        item.action.note_variables(&mut environment);
    }
    let fill =
        |(name, source): (&String, &Source)| (name.clone(), environment.fill(source.clone()));
    let filled: Vec<_> = catalog.used_sources().map(fill).collect();
    environment.finish()?;

    let mut sources = HashMap::new();
    for (name, source) in filled {
        let opened = sources::open(&name, source, &catalog.folder)?;
        sources.insert(name, opened);
    }
    Ok(Served { handlers: Handlers::new(sources, &catalog), catalog })
}
