//! `paging: true`, as far as it is the same for every source.

use catalogen_backends::{CURSOR, Envelope};

use super::draft::Draft;
use super::{Checker, Location};
use crate::model::{Field, Kind};

pub(super) const CURSOR_DESCRIPTION: &str = "`next_cursor` from the page before.";

impl Checker<'_> {
    /// Adds the parameter `cursor`, which must be the last.
    pub(super) fn paging(&mut self, draft: &mut Draft<'_>, at: Location<'_>) {
        if draft.at.get("uri").exists {
            return self.error(at.key(), "a resource takes no cursor", "make it a tool");
        }
        if draft.read_only != Some(true) {
            return self.error(
                at.key(),
                "each page would repeat this tool's write",
                "if it only reads, say so with `read_only: true`",
            );
        }
        if draft.declared.iter().any(|name| name == CURSOR) {
            return self.error(
                draft.at.get("params").get(CURSOR).key(),
                "`paging` adds the parameter `cursor` itself",
                "remove this one",
            );
        }
        match &mut draft.returns {
            Some(returns) if matches!(returns.ty.kind, Kind::List(_)) => {
                returns.envelope = Envelope::Paged;
                returns.internal_caps = returns.caps;
            }
            None if draft.at.get("returns").exists => {}
            _ => self.absent(
                at.key(),
                "only a list has pages",
                "declare one, as in `returns: [Order]`",
            ),
        }
        draft.params.push(Field {
            is_optional: true,
            description: Some(CURSOR_DESCRIPTION.to_owned()),
            ..Field::new(CURSOR, Kind::String)
        });
    }
}
