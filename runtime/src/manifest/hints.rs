use serde_json::{Map, Value};

/// What a tool says of its effects. A hint that it does not give has the protocol's default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hints {
    /// It leaves everything as it is.
    pub read_only: bool,
    /// It may delete or overwrite.
    pub destructive: bool,
    /// Repeating a call changes nothing more.
    pub idempotent: bool,
    /// It reaches beyond a closed set of things.
    pub open_world: bool,
}

impl Hints {
    /// Those of a resource or a prompt.
    pub(super) const OF_A_READ: Self =
        Self { read_only: true, destructive: false, idempotent: true, open_world: true };

    pub(super) fn of(annotations: &Map<String, Value>) -> Self {
        let hint = |name: &str| annotations.get(name).and_then(Value::as_bool);
        let read_only = hint("readOnlyHint").unwrap_or(false);
        Self {
            read_only,
            destructive: !read_only && hint("destructiveHint").unwrap_or(true),
            idempotent: read_only || hint("idempotentHint").unwrap_or(false),
            open_world: hint("openWorldHint").unwrap_or(true),
        }
    }
}
