//! Puts the results of a tool's steps together as its own.

use catalogen_rules::raw;
use serde::Serialize;

use crate::shape::{Origin, select};
use crate::{Argument, Encoded, Error, Operation, Page, Variables};

/// How the result is made.
#[derive(Clone, Debug, Serialize)]
pub enum Assembly {
    /// Each field is taken from the step of its name, or `from` a place in one.
    Record,
    /// It is that of the one step that is given.
    Step,
}

impl Variables for Assembly {
    fn settings(&mut self) -> Vec<&mut String> {
        Vec::new()
    }
}

/// A step's result, or an argument, under its name.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    name: &'a str,
    value: &'a dyn Argument,
    is_partial: bool,
}

impl<'a> Part<'a> {
    /// One that is whole.
    pub fn of(name: &'a str, value: &'a dyn Argument) -> Self {
        Self { name, value, is_partial: false }
    }

    /// The first page of a list.
    pub fn page<T: Argument>(name: &'a str, page: &'a Page<T>) -> Self {
        Self { name, value: &page.result, is_partial: !page.is_whole() }
    }
}

fn object(parts: &[Part<'_>]) -> String {
    raw::object(parts.iter().map(|part| (part.name, part.value.value().to_string())))
}

/// The JSON at a dotted `path`, which starts with the name of one of `parts`.
pub fn find(parts: &[Part<'_>], path: &str) -> Option<String> {
    select::pick(&object(parts), path).filter(|json| *json != "null").map(String::from)
}

/// Whether the first page of a list would give a wrong value for a path that goes on with `position`.
pub fn needs_whole_list(position: Option<&str>) -> bool {
    position.is_none_or(|position| position == "-1")
}

/// Fails if `path` needs more of a list than its first page.
pub fn require_whole(parts: &[Part<'_>], path: &str) -> Result<(), Error> {
    let mut names = path.split('.');
    let root = names.next().unwrap_or_default();
    let is_partial = parts.iter().any(|part| part.name == root && part.is_partial);
    if is_partial && needs_whole_list(names.next()) {
        return Err(Error::Explained(format!(
            "This call needs more data than it may read. `{root}` has more than one page."
        )));
    }
    Ok(())
}

impl<T> Operation<Assembly, T> {
    /// The result, with only what it declares of `parts`.
    pub fn assemble(&self, parts: &[Part<'_>]) -> Result<Encoded<T>, Error> {
        let Some(shape) = &self.plan.returns else { return Ok(Encoded::new("null".to_owned())) };
        let is_record = matches!(self.plan.action, Assembly::Record);
        let json = match parts {
            [only] if !is_record => only.value.value().to_string(),
            _ => object(parts),
        };
        let origins = if is_record { shape.origins() } else { Vec::new() };
        // A whole list gets a note in place of an error.
        for origin in origins.iter().filter(|origin| origin.contains('.')) {
            require_whole(parts, origin)?;
        }
        let is_shown = |part: &&Part<'_>| !is_record || origins.contains(&part.name);
        let partial = parts.iter().filter(is_shown).find(|part| part.is_partial);
        let unread = partial.map(|part| format!("`{}` is only the start of its list.", part.name));
        shape.project(&json, Origin::Steps { is_record }, unread).map(Encoded::new)
    }
}
