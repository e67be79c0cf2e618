use std::cell::Cell;
use std::error::Error;
use std::fmt;

use serde_json::Value;

use crate::Content;

/// A failure that the model may read and act on.
///
/// Every other error that a handler returns is logged in full, and the model learns only that
/// the call failed, unless [`Errors::Visible`] is set. A `ToolError` is found anywhere within
/// another error: as its source, its context, or a transparent variant.
///
/// ```
/// # use catalogen::ToolError;
/// fn find(id: &str) -> Result<u32, ToolError> {
///     id.parse().map_err(|_| ToolError::new(format!("`{id}` is not an order number")))
/// }
/// assert_eq!(find("x").unwrap_err().to_string(), "`x` is not an order number");
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct ToolError {
    pub(crate) cause: Cause,
    pub(crate) message: String,
    pub(crate) blocks: Vec<Content>,
}

/// What the model learns of an error that is no [`ToolError`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Errors {
    /// Only that the call failed, since such an error can quote a path, a query or a secret.
    #[default]
    Hidden,
    /// Its text, with its causes. A panic and [`ToolError::internal`] stay hidden.
    Visible,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cause {
    Explained,
    TimedOut,
    NotFound,
    BadArguments,
    /// The client's answer to a question is malformed.
    BadAnswer,
    /// The client lacks these capabilities.
    Unable(Box<Value>),
    /// The caller has used up its share of a limit.
    Busy,
    /// An error of another type, until the call's [`Errors`] decide who may read it.
    Foreign,
    /// Such an error, which the model may read.
    Revealed,
    Internal,
    Panic,
}

impl ToolError {
    /// An error whose message the model sees.
    pub fn new(message: impl Into<String>) -> Self {
        Self::caused_by(Cause::Explained, message)
    }

    /// As [`new`](Self::new); from a resource, it is the protocol's "not found".
    pub fn not_found(message: impl Into<String>) -> Self {
        Self::caused_by(Cause::NotFound, message)
    }

    /// An error that only the log sees. Use it as `.map_err(ToolError::internal)?`.
    pub fn internal(error: impl Into<Box<dyn Error>>) -> Self {
        Self::caused_by(Cause::Internal, in_full(&*error.into()))
    }

    /// Adds a block after the message, such as a picture of what went wrong. Only a tool sends it.
    #[must_use]
    pub fn with(mut self, block: impl Into<Content>) -> Self {
        self.blocks.push(block.into());
        self
    }

    pub(crate) fn settled(mut self, errors: Errors) -> Self {
        if self.cause == Cause::Foreign {
            self.cause = if errors == Errors::Visible { Cause::Revealed } else { Cause::Internal };
        }
        self
    }

    /// Whether it says that something does not exist, as when no row matches a query.
    pub fn is_not_found(&self) -> bool {
        self.cause == Cause::NotFound
    }

    /// For the error of a call that had already changed something.
    pub(crate) fn after_a_write(self) -> Self {
        const WARNING: &str =
            "An earlier step of this call made a change, so check before you repeat it.";
        match self.cause {
            Cause::Explained
            | Cause::Revealed
            | Cause::TimedOut
            | Cause::NotFound
            | Cause::BadArguments
            | Cause::Busy => {
                Self { blocks: self.blocks, ..Self::new(format!("{WARNING} {}", self.message)) }
            }
            Cause::Foreign
            | Cause::Internal
            | Cause::Panic
            | Cause::BadAnswer
            | Cause::Unable(_) => {
                tracing::error!("a call failed after a write: {}", self.message);
                Self::new(WARNING)
            }
        }
    }

    pub(crate) fn caused_by(cause: Cause, message: impl Into<String>) -> Self {
        Self { cause, message: message.into(), blocks: Vec::new() }
    }

    pub(crate) fn from_chain(error: &(dyn Error + 'static)) -> Self {
        for link in chain(error) {
            let Some(found) = Self::within(link) else { continue };
            // The model reads only `found`, so the log keeps what is around it.
            let whole = in_full(error);
            if whole != found.message {
                tracing::warn!("{whole}");
            }
            return found;
        }
        Self::caused_by(Cause::Foreign, in_full(error))
    }

    /// The one that `link` is or wraps. Neither anyhow's context nor a transparent variant can be
    /// downcast through `dyn Error`, but each displays what it holds, and that is noticed.
    fn within(link: &dyn Error) -> Option<Self> {
        DISPLAYED.set(Watch::Waiting);
        let _ = link.to_string();
        match DISPLAYED.replace(Watch::Off) {
            Watch::Saw(error) => Some(error),
            Watch::Off | Watch::Waiting => None,
        }
    }

    pub(crate) fn bad_arguments(violations: &[impl fmt::Display]) -> Self {
        let lines: String = violations.iter().map(|violation| format!("\n- {violation}")).collect();
        Self::caused_by(Cause::BadArguments, format!("Invalid arguments:{lines}"))
    }
}

enum Watch {
    Off,
    Waiting,
    Saw(ToolError),
}

thread_local! {
    static DISPLAYED: Cell<Watch> = const { Cell::new(Watch::Off) };
}

impl fmt::Display for ToolError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        DISPLAYED.set(match DISPLAYED.replace(Watch::Off) {
            Watch::Waiting => Watch::Saw(self.clone()),
            other => other,
        });
        f.write_str(&self.message)
    }
}

impl Error for ToolError {}

impl From<&str> for ToolError {
    fn from(message: &str) -> Self {
        Self::new(message)
    }
}

impl From<String> for ToolError {
    fn from(message: String) -> Self {
        Self::new(message)
    }
}

impl From<std::io::Error> for ToolError {
    fn from(error: std::io::Error) -> Self {
        Self::from_chain(&error)
    }
}

fn chain<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&error| error.source())
}

/// An error with all its causes.
pub(crate) fn in_full(error: &(dyn Error + 'static)) -> String {
    chain(error).map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
