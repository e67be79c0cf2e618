//! The checks of a tool that a step or Rust calls.

use std::fmt::Display;

use catalogen_rules::Invalid;
use serde::Serialize;

use super::{Parameter, Signature};
use crate::schema::raw;
use crate::{Arguments, Context, ToolError};

/// Applies scopes, rules, defaults and claims to a call from Rust, as they apply to a client's.
///
/// The functions that `generate` writes for `internal` tools start with one.
pub struct Guard {
    name: String,
    scopes: Vec<String>,
    signature: Result<Signature, Invalid>,
}

impl Guard {
    /// For the tool `name`, with these scopes and parameters.
    pub fn new(name: &str, scopes: &[&str], parameters: impl Into<Vec<Parameter>>) -> Self {
        Self {
            name: name.to_owned(),
            scopes: scopes.iter().copied().map(String::from).collect(),
            signature: Signature::compile(parameters.into(), None),
        }
    }

    /// Checks the caller and the fields of `given`, and returns those with defaults and claims.
    pub fn admit(&self, context: &Context, given: &impl Serialize) -> Result<Arguments, ToolError> {
        let signature =
            self.signature.as_ref().map_err(|invalid| ToolError::internal(invalid.clone()))?;
        let is_personal = !self.scopes.is_empty() || signature.has_claims();
        let caller = if is_personal { context.caller() } else { &context.0.caller };
        if let Some(scope) = self.scopes.iter().find(|scope| !caller.has_scope(scope)) {
            return Err(ToolError::new(format!("This needs a caller with the scope `{scope}`.")));
        }
        let json = crate::finite::to_json(given)
            .map_err(|_| self.refusal("One of its arguments is not a finite number."))?;
        signature
            .check(&raw::members(&json).unwrap_or_default(), caller)
            .map_err(|error| self.refusal(error))
    }

    /// The model did not choose these arguments, and must not look for them among its own.
    fn refusal(&self, reason: impl Display) -> ToolError {
        ToolError::new(format!("The inner call to `{}` was refused. {reason}", self.name))
    }
}
