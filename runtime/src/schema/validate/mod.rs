//! Walks raw JSON against a compiled schema, and coerces the slips that hosts are known to make.

mod containers;
mod own_shapes;
mod violation;
mod walk;

use std::borrow::Cow;

use catalogen_rules::Invalid;
use catalogen_rules::schema::{Path, Schema};
use serde_json::Value;

use super::raw::Member;
use super::serde_view::SerdeView;
use super::within;
use walk::Walk;

pub use violation::Violation;
pub(crate) use violation::{Violations, too_complex};

/// Whether to take [slips](super::slips) such as `"3"` for 3, and `null` for an optional member that was left out.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Leniency {
    Lenient,
    Strict,
    /// For a value that was coerced already.
    Settled,
}

/// The members of a checked object, each with its JSON text.
pub(crate) type Checked<'a> = Vec<(&'a str, Cow<'a, str>)>;

const ROOT: Path<'_> = Path::Root("arguments");

/// Enforces one schema.
pub(crate) struct Validator(Schema);

impl Validator {
    pub fn compile(schema: &Value) -> Result<Self, Invalid> {
        Schema::compile(schema).map(Self)
    }

    /// Checks an object. `leniency` is asked about each of its members.
    pub fn check<'a>(
        &'a self,
        members: &'a [Member<'_>],
        leniency: &dyn Fn(&str) -> Leniency,
    ) -> Result<Checked<'a>, Violations> {
        let (checked, violations) = self.check_with(members, leniency, None);
        if violations.is_empty() { Ok(checked) } else { Err(violations) }
    }

    /// The members as far as they could be coerced, and the rules that they break. With `serde`, it
    /// also takes what the Rust types do and the schema cannot show.
    pub fn check_with<'a>(
        &'a self,
        members: &'a [Member<'_>],
        leniency: &dyn Fn(&str) -> Leniency,
        serde: Option<&'a SerdeView<'a>>,
    ) -> (Checked<'a>, Violations) {
        // Overlapping, recursive `anyOf`s take exponential time, so the work is capped.
        let bytes: usize = members.iter().map(|(name, json)| name.len() + json.len()).sum();
        let fuel = bytes.saturating_mul(256).saturating_add(1 << 20);
        let mut walk = Walk::new(&self.0, serde, fuel);
        let (checked, _) = walk.object(&self.0.root, members, &ROOT, leniency);
        let is_unproven = walk.violations.is_empty() && serde.is_some_and(SerdeView::is_spent);
        if walk.fuel == 0 || is_unproven {
            return (checked, too_complex());
        }
        (checked, walk.violations)
    }

    /// Whether a name could pass as an extra member, and yet be a field's alias to serde.
    pub fn could_miss_aliases(&self) -> bool {
        within::has_open_struct(&self.0)
    }

    /// Checks a value for one member of the root object, by itself.
    pub fn check_member(&self, name: &str, json: &str, leniency: Leniency) -> Violations {
        let mut walk = Walk::new(&self.0, None, usize::MAX);
        if let Some(node) = self.0.root.properties.get(name) {
            walk.value(node, json, &Path::Member(&ROOT, name), leniency);
        }
        walk.violations
    }
}
