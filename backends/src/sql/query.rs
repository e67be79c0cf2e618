//! The key `sql` of a tool or a resource, after `check` has compiled it for its database.

use serde::Serialize;

use crate::Variables;

/// SQL whose parameters are bound, and never pasted.
#[derive(Clone, Debug, Serialize)]
pub enum Query {
    /// A statement that the database itself keeps from changing anything.
    Read(Statement),
    /// Statements that run as one transaction. The last gives the result.
    Write(Vec<Statement>),
}

/// One statement, as it is sent.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Statement {
    /// In the database's own dialect.
    pub text: String,
    /// What `$1`, `$2`… stand for.
    pub placeholders: Vec<Placeholder>,
    /// In a write, how to tell that it did something. `None` if it only prepares, as `set` does.
    pub effect: Option<Effect>,
}

/// One use of the argument at some position. Each use needs a type of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Placeholder {
    /// A single value.
    Value(usize, Type),
    /// A list of such values, as a whole.
    List(usize, Type),
    /// A single value in `in (:name)`, which is bound as a list of one.
    Member(usize, Type),
    /// A list in `in (:name)`, which is empty if it is absent.
    Members(usize, Type),
    /// `:name is null`, from which no type can be inferred.
    NullTest(usize),
    /// How many rows come before a page.
    Offset,
}

/// The type of a parameter, for where the database cannot infer it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[allow(missing_docs, reason = "they are the catalog's types")]
pub enum Type {
    Text,
    Integer,
    Number,
    Boolean,
    Date,
    DateTime,
    Json,
}

/// What a statement of a write does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Effect {
    /// It counts the rows that it touches, and must touch one.
    Update,
    /// It counts the rows that it touches.
    Rows,
    /// It runs a procedure, which reports no count.
    Procedure,
}

impl Query {
    /// In their order.
    pub fn statements(&self) -> &[Statement] {
        match self {
            Self::Read(statement) => std::slice::from_ref(statement),
            Self::Write(statements) => statements,
        }
    }

    /// Whether it may change anything.
    pub fn writes(&self) -> bool {
        matches!(self, Self::Write(_))
    }
}

impl Variables for Query {
    fn settings(&mut self) -> Vec<&mut String> {
        Vec::new()
    }
}
