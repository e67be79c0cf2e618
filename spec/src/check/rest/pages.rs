//! `pages:` and `paging:` in a request.

use catalogen_backends::rest::{Pages, Request};
use serde_json::Value;

use crate::check::draft::Draft;
use crate::check::{Checker, Location};
use crate::model::Kind;

impl Checker<'_> {
    pub(in crate::check) fn pages(
        &mut self,
        draft: &mut Draft<'_>,
        at: Location<'_>,
        request: &Request,
    ) {
        let is_list = |kind: &Kind| matches!(kind, Kind::List(_) | Kind::Any);
        match &request.pages {
            Some(pages) => self.way_to_next_page(at.get("pages"), pages, request),
            None if request.paging => self.absent(
                at.get("paging").key(),
                "`paging` needs to know how the service gives its next page",
                "add `pages`, such as `pages: { link_header: true }` or `pages: { number: page }`",
            ),
            None => return,
        }
        if request.paging {
            self.misplaced(at.get("pages"), &["max"], "does not go with `paging`");
            self.paging(draft, at.get("paging"));
        } else if draft.returns.as_ref().is_some_and(|returns| !is_list(&returns.ty.kind))
            || !draft.at.get("returns").exists
        {
            self.absent(
                at.get("pages").key(),
                "pages are joined into one list",
                "declare one, as in `returns: [Order]`",
            );
        }
    }

    fn way_to_next_page(&mut self, at: Location<'_>, pages: &Pages, request: &Request) {
        let keys = [
            ("next", pages.next.is_some()),
            ("link_header", pages.link_header),
            ("cursor", pages.cursor.is_some()),
            ("number", pages.number.is_some()),
            ("offset", pages.offset.is_some()),
        ];
        if matches!(self.exactly_one(at, "`pages`", &keys), Some("number" | "offset")) {
            self.misplaced(at, &["param"], "goes only with `cursor`");
        }
        let has_object = match &request.json {
            Some(body) => matches!(body.0, Value::Object(_)),
            None => request.post.is_some() && request.form.is_empty() && request.bytes.is_none(),
        };
        if pages.parameter().is_none() {
            self.misplaced(at, &["in_body"], "goes with `cursor`, `number` or `offset`");
        } else if pages.in_body && !has_object {
            self.error(
                at.get("in_body").key(),
                "this request has no JSON object as its body",
                "use `post`, or remove this",
            );
        }
    }
}
