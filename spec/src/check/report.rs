//! Reporting mistakes, and the small rules that many keys share.

use std::path::{Path, PathBuf};
use std::time::Duration;

use catalogen_formats::yaml::Position;
use catalogen_rules::{Invalid, name};

use super::{Checker, Location};
use crate::{Diagnostic, Place, Severity};

impl Checker<'_> {
    /// The file that `position` is in.
    pub(super) fn file_of(&self, position: Position) -> &Path {
        &self.files.paths[position.file]
    }

    pub(super) fn place(&self, at: Location<'_>) -> Place {
        Place { file: self.file_of(at.key()).to_owned(), position: at.key() }
    }

    pub(super) fn report(
        &mut self,
        severity: Severity,
        position: impl Into<Position>,
        invalid: Invalid,
    ) {
        let position = position.into();
        let diagnostic = Diagnostic::new(severity, invalid).at(self.file_of(position), position);
        self.outcome.diagnostics.0.push(diagnostic);
    }

    pub(super) fn reject(&mut self, position: impl Into<Position>, invalid: Invalid) {
        self.report(Severity::Error, position, invalid);
    }

    pub(super) fn error(
        &mut self,
        position: impl Into<Position>,
        problem: impl Into<String>,
        remedy: impl Into<String>,
    ) {
        self.reject(position, Invalid::new(problem, remedy));
    }

    pub(super) fn warn(
        &mut self,
        position: impl Into<Position>,
        problem: impl Into<String>,
        remedy: impl Into<String>,
    ) {
        self.report(Severity::Warning, position, Invalid::new(problem, remedy));
    }

    /// An error about something missing, which a damaged entry may have after all.
    pub(super) fn absent(
        &mut self,
        position: impl Into<Position>,
        problem: impl Into<String>,
        remedy: impl Into<String>,
    ) {
        if !self.is_damaged {
            self.error(position, problem, remedy);
        }
    }

    /// The value, or `None` once the broken rule is reported.
    pub(super) fn rule<T>(
        &mut self,
        position: impl Into<Position>,
        result: Result<T, Invalid>,
    ) -> Option<T> {
        result.map_err(|invalid| self.reject(position, invalid)).ok()
    }

    pub(super) fn duration(&mut self, at: Location<'_>, text: &Option<String>) -> Option<Duration> {
        self.rule(at, catalogen_rules::duration(text.as_ref()?))
    }

    /// The one of `keys` that is given. `what` is the thing that needs one.
    pub(super) fn exactly_one(
        &mut self,
        at: Location<'_>,
        what: &str,
        keys: &[(&'static str, bool)],
    ) -> Option<&'static str> {
        let mut given: Vec<_> =
            keys.iter().filter(|(_, is_given)| *is_given).map(|(key, _)| *key).collect();
        given.sort_by_key(|key| at.get(key).key());
        match given[..] {
            [only] => return Some(only),
            [] => self.absent(
                at.key(),
                format!("{what} is incomplete"),
                format!("add one of {}", name::list(keys.iter().map(|(key, _)| key))),
            ),
            [first, second, ..] => self.error(
                at.get(second).key(),
                format!("{what} has both `{first}` and `{second}`"),
                "keep one",
            ),
        }
        None
    }

    /// Refuses each of `keys` that is written at `at`.
    pub(super) fn misplaced(&mut self, at: Location<'_>, keys: &[&str], reason: &str) {
        for key in keys.iter().filter(|key| at.get(key).exists) {
            self.error(at.get(key).key(), format!("`{key}` {reason}"), "remove it");
        }
    }

    /// The path of something that must exist.
    pub(super) fn existing(&mut self, at: Location<'_>, relative: &str) -> Option<PathBuf> {
        let path = self.folder.join(relative);
        self.outcome.inputs.push(path.clone());
        if path.exists() {
            return Some(path);
        }
        let beside = path.parent().and_then(|folder| folder.join(".").read_dir().ok());
        let beside: Vec<_> = beside
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.file_name().to_string_lossy().into_owned())
            .collect();
        let advice = match name::nearest(
            &path.file_name().unwrap_or_default().to_string_lossy(),
            beside.iter().map(String::as_str),
        ) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => "paths start from the folder of this file".to_owned(),
        };
        self.error(at, format!("`{relative}` does not exist"), advice);
        None
    }
}
