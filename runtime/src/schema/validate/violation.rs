//! What a caller is told of a value that breaks a rule.

use std::fmt;

/// A rule that a value breaks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// Such as "`limit` must be at most 10".
    pub rule: String,
    /// The start of the value, unless the rule says enough.
    pub found: Option<String>,
}

impl Violation {
    /// Several on one line.
    pub(crate) fn joined(violations: &[Self]) -> String {
        Vec::from_iter(violations.iter().map(Self::to_string)).join("; ")
    }
}

impl From<String> for Violation {
    fn from(rule: String) -> Self {
        Self { rule, found: None }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.found {
            Some(found) => write!(f, "{}; got {found}", self.rule),
            None => f.write_str(&self.rule),
        }
    }
}

pub(crate) type Violations = Vec<Violation>;

pub(crate) fn too_complex() -> Violations {
    vec!["the value is too complex to check; send less at once".to_owned().into()]
}
