//! Every annotated function registers itself here, under its path.

use std::fmt;
use std::sync::Arc;

use catalogen_rules::Invalid;

use crate::states::States;
use crate::{Errors, Prompt, Resource, Tool};

pub enum Item {
    Tool(Box<Tool>),
    Resource(Resource),
    Prompt(Prompt),
}

/// Which of the three an item is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "they are the protocol's words")]
pub enum ItemKind {
    Tool,
    Resource,
    Prompt,
}

impl fmt::Display for ItemKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Tool => "tool",
            Self::Resource => "resource",
            Self::Prompt => "prompt",
        })
    }
}

impl Item {
    pub(crate) fn errors(&mut self) -> &mut Option<Errors> {
        match self {
            Self::Tool(tool) => &mut tool.errors,
            Self::Resource(resource) => &mut resource.errors,
            Self::Prompt(prompt) => &mut prompt.errors,
        }
    }

    pub(crate) fn identity(&self) -> (ItemKind, String) {
        match self {
            Self::Tool(tool) => (ItemKind::Tool, tool.name().to_owned()),
            Self::Resource(resource) => (ItemKind::Resource, resource.name().to_owned()),
            Self::Prompt(prompt) => (ItemKind::Prompt, prompt.name().to_owned()),
        }
    }
}

impl From<Tool> for Item {
    fn from(tool: Tool) -> Self {
        Self::Tool(tool.into())
    }
}

impl From<Resource> for Item {
    fn from(resource: Resource) -> Self {
        Self::Resource(resource)
    }
}

impl From<Prompt> for Item {
    fn from(prompt: Prompt) -> Self {
        Self::Prompt(prompt)
    }
}

/// An annotated function.
pub struct Function {
    /// Such as `my_crate::orders::cancel`.
    pub path: &'static str,
    /// Describes it, with a handler that holds the states that it needs.
    pub define: fn(&States) -> Result<Item, Invalid>,
}

inventory::collect!(Function);

/// A type with a generic `#[mcp_impl]` block, whose methods cannot register themselves.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no generic `#[mcp_impl]` block",
    note = "supply any other value with `state`"
)]
pub trait Methods: Send + Sync + 'static {
    /// The annotated ones.
    fn methods() -> Vec<Function>;
}

impl<T: Methods> Methods for Arc<T> {
    fn methods() -> Vec<Function> {
        T::methods()
    }
}

/// What a generic method registers in its own place, so that it is not left out in silence.
pub fn undefined(_: &States) -> Result<Item, Invalid> {
    let remedy = "supply a value of it with `main!(service = …)` or `Builder::service`";
    Err(Invalid::new("is a method of a generic type", remedy))
}

/// A set of annotated functions, as [`functions!`](crate::functions) names it.
#[derive(Clone, Debug)]
pub struct Functions {
    prefix: String,
    may_be_empty: bool,
    /// The library of the same package, and whether its functions belong to this set.
    library: Option<(&'static str, bool)>,
}

impl Functions {
    /// Those under `path` as written in `module`. An empty path means the whole crate.
    #[doc(hidden)]
    pub fn under(module: &str, path: &str) -> Self {
        let mut resolved: Vec<&str> = module.split("::").collect();
        for (index, segment) in path.split("::").enumerate() {
            match segment {
                "" | "crate" => resolved.truncate(1),
                "super" => drop(resolved.pop()),
                "self" => {}
                _ => resolved.push(segment),
            }
            // As in a `use`, a first name that is nothing local is a crate.
            let is_keyword = matches!(segment, "" | "crate" | "super" | "self");
            if index == 0
                && !is_keyword
                && !Self::all().any(|function| is_under(function, &resolved.join("::")))
            {
                resolved = vec![segment];
            }
        }
        Self { prefix: resolved.join("::"), may_be_empty: path.is_empty(), library: None }
    }

    /// Notes the package's own `library`. Unless it `is_served`, leaving it out earns a warning.
    #[doc(hidden)]
    pub fn beside(self, library: &'static str, is_served: bool) -> Self {
        Self { library: Some((library, is_served)), ..self }
    }

    fn has(&self, function: &Function) -> bool {
        is_under(function, &self.prefix)
            || self
                .library
                .is_some_and(|(library, is_served)| is_served && is_under(function, library))
    }

    fn all() -> impl Iterator<Item = &'static Function> {
        inventory::iter::<Function>.into_iter()
    }

    pub(crate) fn define_all(
        sets: &[Self],
        methods: &[Function],
        states: &States,
    ) -> Vec<Result<Item, Invalid>> {
        let is_empty = |set: &&Self| {
            !set.may_be_empty && !Self::all().any(|function| is_under(function, &set.prefix))
        };
        let empty = sets.iter().filter(is_empty).map(|set| {
            Err(Invalid::new(
                format!("`{}` has no annotated functions", set.prefix),
                "name the crate or module that defines them",
            ))
        });
        let is_chosen = |function: &&Function| sets.iter().any(|set| set.has(function));
        for (library, _) in sets.iter().filter_map(|set| set.library) {
            let own = || Self::all().filter(|function| is_under(function, library));
            if own().next().is_some() && !own().any(|function| is_chosen(&function)) {
                eprintln!(
                    "warning: the functions in `{library}` are not served; add `crates = [{library}]`, or `crates = []` if that is meant"
                );
            }
        }
        let is_supplied =
            |function: &Function| methods.iter().any(|method| method.path == function.path);
        let chosen = Self::all().filter(is_chosen).filter(|function| !is_supplied(function));
        let define = |function: &Function| {
            (function.define)(states).map_err(|invalid| Invalid {
                problem: format!("`{}` {}", function.path, invalid.problem),
                ..invalid
            })
        };
        chosen.map(define).chain(methods.iter().map(define)).chain(empty).collect()
    }
}

fn is_under(function: &Function, prefix: &str) -> bool {
    function.path.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}
