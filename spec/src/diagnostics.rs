//! Mistakes and warnings, and how they are shown.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use catalogen_formats::text::{self, Problem};
use catalogen_formats::yaml::Position;
use catalogen_rules::Invalid;
use serde::Serialize;

/// How serious a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The catalog cannot be used.
    Error,
    /// It works, but could serve a model or a host better.
    Warning,
}

/// Where something is written.
#[derive(Clone, Debug)]
pub struct Place {
    pub(crate) file: PathBuf,
    pub(crate) position: Position,
}

impl Place {
    /// A finding here.
    pub fn finding(&self, severity: Severity, invalid: Invalid) -> Diagnostic {
        Diagnostic::new(severity, invalid).at(&self.file, self.position)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file.display(), self.position.line)
    }
}

/// One finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Diagnostic {
    /// How serious it is.
    pub severity: Severity,
    /// The file that it is in, if any.
    pub file: Option<PathBuf>,
    /// From 1; 0 for the file as a whole.
    pub line: usize,
    /// From 1, in characters; 0 for the line as a whole.
    pub column: usize,
    /// In characters.
    pub length: usize,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// Its line may hold a secret or a draft, so it is never quoted.
    #[serde(skip)]
    pub(crate) is_private: bool,
}

impl Diagnostic {
    /// A finding with no place.
    pub fn new(severity: Severity, Invalid { problem, remedy }: Invalid) -> Self {
        Self {
            severity,
            file: None,
            line: 0,
            column: 0,
            length: 0,
            message: problem,
            help: remedy,
            is_private: false,
        }
    }

    pub(crate) fn at(self, file: &Path, position: Position) -> Self {
        Self {
            file: Some(file.to_owned()),
            line: position.line.max(1),
            column: position.column + 1,
            length: position.length,
            ..self
        }
    }
}

impl From<Problem> for Diagnostic {
    fn from(Problem { place, invalid }: Problem) -> Self {
        let file = Some(PathBuf::clone(&place.file)).filter(|file| !file.as_os_str().is_empty());
        Self { file, line: place.line, is_private: true, ..Self::new(Severity::Error, invalid) }
    }
}

/// All findings of one run, in source order.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl Diagnostics {
    /// How many there are of this severity.
    pub fn count(&self, severity: Severity) -> usize {
        self.0.iter().filter(|diagnostic| diagnostic.severity == severity).count()
    }

    /// As rustc would show them, each followed by a blank line.
    pub fn render(&self, in_colour: bool) -> String {
        let renderer = if in_colour { Renderer::styled() } else { Renderer::plain() };
        let mut files: HashMap<&Path, Vec<String>> = HashMap::new();
        let mut rendered = String::new();
        for diagnostic in &self.0 {
            let is_same_line = |other: &Diagnostic| {
                (&other.file, other.line) == (&diagnostic.file, diagnostic.line)
            };
            let is_quotable = diagnostic.column > 0
                && !self.0.iter().any(|other| other.is_private && is_same_line(other));
            let line = diagnostic.file.as_deref().filter(|_| is_quotable).and_then(|file| {
                let read = || {
                    text::read(file, None).unwrap_or_default().lines().map(String::from).collect()
                };
                files.entry(file).or_insert_with(read).get(diagnostic.line - 1)
            });
            rendered += &renderer.render(&[group(diagnostic, line)]);
            rendered += "\n\n";
        }
        rendered
    }
}

fn group<'a>(diagnostic: &'a Diagnostic, line: Option<&'a String>) -> Group<'a> {
    let level = if diagnostic.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let mut group = Group::with_title(level.primary_title(&diagnostic.message));
    match (diagnostic.file.as_ref().map(|file| file.to_string_lossy()), line) {
        (Some(path), Some(line)) => {
            let offset = |characters: usize| {
                line.char_indices().nth(characters).map_or(line.len(), |(offset, _)| offset)
            };
            let span = offset(diagnostic.column - 1)
                ..offset(diagnostic.column - 1 + diagnostic.length.max(1));
            group = group.element(
                Snippet::source(line)
                    .line_start(diagnostic.line)
                    .path(path)
                    .annotation(AnnotationKind::Primary.span(span)),
            );
        }
        (Some(path), None) if diagnostic.line == 0 => group = group.element(Origin::path(path)),
        (Some(path), None) => {
            group = group.element(
                Origin::path(path).line(diagnostic.line).char_column(diagnostic.column.max(1)),
            )
        }
        (None, _) => {}
    }
    group.elements(diagnostic.help.iter().map(|help| Level::HELP.message(help)))
}
