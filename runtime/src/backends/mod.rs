//! What generated servers call. Nothing else in this crate depends on it.

mod context;
pub mod steps;

use std::sync::Arc;

use futures_util::FutureExt as _;

#[cfg(feature = "search")]
pub use catalogen_articles as articles;
pub use catalogen_backends::*;

use crate::error::Cause;
use crate::expansion::returns::{IntoContents, ToolValue};
use crate::states::States;
use crate::{Builder, Contents, Output, Tool, ToolError};

impl Builder {
    /// Has `/readyz` ask the source `name`, which `find` takes from the state of the type `S`.
    pub fn probe<S: Send + Sync + 'static>(
        mut self,
        name: &str,
        find: fn(&S) -> &dyn Probe,
    ) -> Self {
        let connect = move |states: &States| {
            let state = states.get::<S>()?;
            Ok(Box::new(move || {
                let state = Arc::clone(&state);
                async move { find(&state).is_ready().await }.boxed()
            }) as _)
        };
        self.probes.push((name.to_owned(), Box::new(connect)));
        self
    }
}

impl From<Error> for ToolError {
    fn from(error: Error) -> Self {
        match error {
            Error::Explained(message) => Self::new(message),
            Error::NotFound(message) => Self::not_found(message),
            Error::Internal(details) => Self::caused_by(Cause::Internal, details),
        }
    }
}

impl<T> From<Encoded<T>> for Output {
    fn from(encoded: Encoded<T>) -> Self {
        Self::of_json_text(encoded.into_json())
    }
}

impl<T> From<Encoded<T>> for Contents {
    fn from(encoded: Encoded<T>) -> Self {
        Self::of_json_text(encoded.into_json())
    }
}

#[diagnostic::do_not_recommend]
impl<T: schemars::JsonSchema> ToolValue<Self> for Encoded<T> {
    fn declare(tool: Tool) -> Tool {
        tool.returns::<T>()
    }

    fn into_output(self) -> Result<Output, ToolError> {
        Ok(self.into())
    }
}

#[diagnostic::do_not_recommend]
impl<T> IntoContents for Encoded<T> {
    fn into_contents(self) -> Vec<Contents> {
        vec![self.into()]
    }
}

#[cfg(feature = "search")]
impl articles::Visitor for crate::Context {
    fn has_scope(&self, scope: &str) -> bool {
        self.caller().has_scope(scope)
    }

    fn note_search(&self, question: &str, hits: &[&str], is_weak: bool) {
        Self::note_search(self, question, hits, is_weak);
    }
}

impl From<ParseError> for ToolError {
    fn from(error: ParseError) -> Self {
        Self::internal(error)
    }
}

impl From<jiff::Error> for ToolError {
    fn from(error: jiff::Error) -> Self {
        Self::internal(error)
    }
}

#[cfg(feature = "rest")]
mod downloads {
    use catalogen_backends::rest::Download;

    use crate::{Content, Contents};

    impl From<Download> for Contents {
        fn from(Download { mime_type, bytes }: Download) -> Self {
            Self::bytes(bytes).mime_type(mime_type)
        }
    }

    impl From<Download> for Content {
        fn from(file: Download) -> Self {
            match file.mime_type.split('/').next() {
                Some("image") => Self::image(file.bytes, file.mime_type),
                Some("audio") => Self::audio(file.bytes, file.mime_type),
                _ => Self::embedded("urn:catalogen:download", file.into()),
            }
        }
    }
}
