//! The types that a constant can have where an option is written as a string.

use std::time::Duration;

use catalogen_rules::Invalid;

/// For `scopes`, `claims` and `icons`.
#[diagnostic::on_unimplemented(message = "`{Self}` is neither a `&str` nor a list of them")]
pub trait Texts {
    fn texts(self) -> Vec<String>;
}

impl Texts for &str {
    fn texts(self) -> Vec<String> {
        vec![self.to_owned()]
    }
}

impl Texts for &[&str] {
    fn texts(self) -> Vec<String> {
        self.iter().copied().map(String::from).collect()
    }
}

impl<const N: usize> Texts for [&str; N] {
    fn texts(self) -> Vec<String> {
        self.as_slice().texts()
    }
}

/// For `timeout` and `cache`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither a `Duration` nor a `&str` such as \"30s\""
)]
pub trait Time {
    fn time(self) -> Result<Duration, Invalid>;
}

impl Time for Duration {
    fn time(self) -> Result<Duration, Invalid> {
        Ok(self)
    }
}

impl Time for &str {
    fn time(self) -> Result<Duration, Invalid> {
        catalogen_rules::duration(self)
    }
}
