use std::error::Error;
use std::fmt;

use catalogen_rules::Invalid;

use crate::ItemKind;

/// Why a server cannot start. It displays as one line for each problem.
pub struct StartError(pub(crate) Vec<Problem>);

/// One reason why a server cannot start.
#[derive(Clone, Debug)]
pub struct Problem {
    /// The kind and the name of the item that has the mistake, if one does.
    pub item: Option<(ItemKind, String)>,
    /// The mistake.
    pub invalid: Invalid,
}

impl StartError {
    /// All that is wrong.
    pub fn problems(&self) -> &[Problem] {
        &self.0
    }
}

impl From<Invalid> for Problem {
    fn from(invalid: Invalid) -> Self {
        Self { item: None, invalid }
    }
}

impl From<Invalid> for StartError {
    fn from(invalid: Invalid) -> Self {
        Self(vec![invalid.into()])
    }
}

impl From<String> for StartError {
    fn from(problem: String) -> Self {
        Invalid::because(problem).into()
    }
}

impl From<std::io::Error> for StartError {
    fn from(error: std::io::Error) -> Self {
        Invalid::because(error).into()
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.item {
            Some((kind, name)) => write!(f, "{kind} `{name}`: {}", self.invalid),
            None => self.invalid.fmt(f),
        }
    }
}

impl fmt::Display for StartError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.0.iter().map(Problem::to_string).collect();
        f.write_str(&lines.join("\n"))
    }
}

// `main` prints a returned error with `Debug`.
impl fmt::Debug for StartError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error for StartError {}
