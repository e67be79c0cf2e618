//! Opening a source.

use std::path::Path;
use std::pin::Pin;

use catalogen_rules::Invalid;

/// The settings of a source whose driver is compiled in.
pub trait Open: Sized {
    /// What all calls share, such as a pool of connections.
    type Opened;

    /// As [`open`](Self::open), with an error that does not name the source.
    fn try_open(self, name: &str, folder: &Path) -> Result<Self::Opened, Invalid>;

    /// Opens the source `name`, once its variables are [filled in](crate::Environment::fill).
    /// Files are found from `folder`. Nothing is sent over a network until the first call.
    fn open(self, name: &str, folder: &Path) -> Result<Self::Opened, OpenError> {
        self.try_open(name, folder).map_err(|invalid| OpenError { name: name.to_owned(), invalid })
    }
}

/// The result of an async method of a trait object.
pub type Pending<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// A source that is open.
pub trait Probe: Send + Sync {
    /// Whether it answers now. That changes nothing in it.
    fn is_ready(&self) -> Pending<'_, bool>;
}

/// Why a source cannot be opened.
#[derive(Debug, thiserror::Error)]
#[error("source `{name}`: {invalid}")]
pub struct OpenError {
    /// The source.
    pub name: String,
    /// What is wrong with it.
    pub invalid: Invalid,
}
