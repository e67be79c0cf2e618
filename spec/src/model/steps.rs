//! A tool that calls others.

use catalogen_backends::steps::{self, Assembly};
use serde_json::Value;

use super::{Field, Kind, Type, Types};

/// The key `steps` of a tool.
pub struct Steps {
    /// The steps of one stage run at once. A write, or a step after a confirmation, is a stage by
    /// itself, and the last.
    pub stages: Vec<Vec<Step>>,
    /// What the user must agree to before the last stage.
    pub confirm: Option<String>,
    /// The steps and parameters that the confirmation quotes.
    pub quoted: Vec<String>,
    /// How the result is made.
    pub assembly: Assembly,
    /// The steps that it is made of.
    pub shown: Vec<String>,
    pub(crate) sources: Vec<String>,
    pub(crate) written_sources: Vec<String>,
}

/// A call to another tool.
#[derive(Clone)]
pub struct Step {
    /// What references to its result start with.
    pub name: String,
    /// The tool.
    pub tool: String,
    /// By the names of that tool's parameters.
    pub arguments: Vec<(String, Input)>,
}

/// What a step gives for one parameter, or for a part of one.
#[derive(Clone)]
pub enum Input {
    /// A value as it is written.
    Constant(Value),
    /// A value of any type.
    Reference(Reference),
    /// A string, of text and references.
    Text(Vec<Input>),
    /// A list with references in it.
    List(Vec<Input>),
    /// An object with references in it.
    Object(Vec<(String, Input)>),
}

/// Such as `{customer.id}`.
#[derive(Clone)]
pub struct Reference {
    /// As it is written, without its braces.
    pub text: String,
    /// A parameter or a step.
    pub root: String,
    /// The way from that to the value.
    pub path: Vec<String>,
    /// The value's type.
    pub ty: Type,
    /// Whether it is an optional parameter, whose absence is passed on.
    pub may_be_absent: bool,
    /// Whether it is a step's list that goes into a URL's query, where an empty one is no filter.
    pub needs_items: bool,
}

/// One move along a reference's path.
#[allow(missing_docs, reason = "each has the type that it leads to")]
pub enum Access<'a> {
    Field(&'a Field),
    /// The last, if there is no position.
    Item(Option<usize>, &'a Type),
    Entry(&'a Type),
}

impl Steps {
    /// In an order in which they can run.
    pub fn all(&self) -> impl Iterator<Item = &Step> {
        self.stages.iter().flatten()
    }
}

impl Step {
    /// The parameters and steps that it refers to.
    pub fn roots(&self) -> Vec<&str> {
        self.arguments.iter().flat_map(|(_, input)| input.roots()).collect()
    }
}

impl Reference {
    /// Whether the first page of a list would give it a wrong value.
    pub fn needs_whole_list(&self) -> bool {
        steps::needs_whole_list(self.path.first().map(String::as_str))
    }
}

impl Input {
    fn roots(&self) -> Vec<&str> {
        match self {
            Self::Constant(_) => Vec::new(),
            Self::Reference(reference) => vec![&reference.root],
            Self::Text(parts) | Self::List(parts) => parts.iter().flat_map(Self::roots).collect(),
            Self::Object(members) => members.iter().flat_map(|(_, input)| input.roots()).collect(),
        }
    }
}

impl<'a> Access<'a> {
    /// What `name` leads to within a `ty`, if anything.
    pub fn of(ty: &'a Type, name: &str, types: &'a Types) -> Option<Self> {
        let ty = ty.plain(types);
        match &ty.kind {
            Kind::List(item) if name == "-1" => Some(Self::Item(None, item)),
            Kind::List(item) => Some(Self::Item(Some(name.parse().ok()?), item)),
            Kind::Map(value) => Some(Self::Entry(value)),
            _ => ty.fields(types)?.iter().find(|field| field.name == name).map(Self::Field),
        }
    }

    /// The type that it leads to.
    pub fn ty(&self) -> &'a Type {
        match self {
            Self::Field(field) => &field.ty,
            Self::Item(_, ty) | Self::Entry(ty) => ty,
        }
    }
}
