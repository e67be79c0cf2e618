//! Reads a list that comes in pages: all of them as one, or one for each call.

use catalogen_rules::raw;

use super::encode::Prepared;
use super::response::Reply;
use super::turn::{Next, Turner};
use super::{Plan, Service};
use crate::paging::Pager;
use crate::rest::Pages;
use crate::shape::Origin;
use crate::{Error, Shape};

const DEFAULT_MAX_PAGES: usize = 10;
const MAX_JOINED_BYTES: usize = 32 << 20;

fn items_of(page: &str) -> Result<Vec<&str>, Error> {
    let items = if page == "null" { Some(Vec::new()) } else { raw::items(page) };
    let problem = "A page of the source's answer is not a list; this tool needs `select`.";
    let items = items.ok_or_else(|| Error::Explained(problem.to_owned()))?;
    Ok(items.into_iter().map(|item| item.get()).collect())
}

fn same_page_twice() -> Error {
    let problem =
        "The source gave the same page twice; this tool's `pages` may name the wrong `param`.";
    Error::Explained(problem.to_owned())
}

impl Service {
    /// The items of all pages as one JSON list, and why it stops early if it does.
    pub(super) async fn all_pages(
        &self,
        operation: &Plan,
        pages: &Pages,
        shape: &Shape,
        request: &mut Prepared,
        mut reply: Reply,
    ) -> Result<(String, Option<String>), Error> {
        let turner = Turner::new(pages, &request.request);
        let mut items = Vec::<String>::new();
        let mut visited = vec![String::new()];
        let unread = loop {
            let page = reply.selected(operation, shape)?;
            let page = items_of(&page)?;
            let next = turner.next(&reply, &visited[visited.len() - 1], page.len())?;
            let leads_back = matches!(&next, Next::Page(next) if visited.contains(next));
            let before = &items[items.len().saturating_sub(page.len())..];
            match !page.is_empty() && page.iter().eq(before) {
                true if leads_back => return Err(same_page_twice()),
                // Some services give their last page for any number beyond it.
                true if turner.counts() => break None,
                _ => items.extend(page.into_iter().map(String::from)),
            }
            let next = match next {
                Next::End(note) => break note,
                Next::Page(_) if leads_back || items.len() > shape.caps.rows => break None,
                Next::Page(next) => next,
            };
            if visited.len() >= pages.max.unwrap_or(DEFAULT_MAX_PAGES)
                || items.iter().map(String::len).sum::<usize>() > MAX_JOINED_BYTES
            {
                break Some(format!("Only the first {} pages were read.", visited.len()));
            }
            turner.turn(&mut request.request, &next);
            visited.push(next);
            reply = self.fetch(operation, request).await.map_err(|failure| failure.cause)?;
        };
        Ok((format!("[{}]", items.join(",")), unread))
    }

    /// The result for the place that `pager` is at.
    pub(super) async fn one_page(
        &self,
        operation: &Plan,
        pages: &Pages,
        shape: &Shape,
        request: &mut Prepared,
        pager: &Pager<'_>,
    ) -> Result<String, Error> {
        let turner = Turner::new(pages, &request.request);
        turner.turn(&mut request.request, &pager.page);
        let reply = self.fetch(operation, request).await.map_err(|failure| failure.cause)?;
        let page = reply.selected(operation, shape)?;
        super::require_some_field(shape, &page)?;
        let items = items_of(&page)?;
        let mut next = turner.next(&reply, &pager.page, items.len())?;
        if matches!(&next, Next::Page(next) if *next == pager.page || next.is_empty()) {
            if pager.is_repeated(&items) {
                return Err(same_page_twice());
            }
            next = Next::End(None);
        }
        let mut portion = {
            let redact = |text| self.redact(text, &request.secrets);
            pager.take(
                shape,
                &items,
                Origin::Service { redact: &redact, is_lenient: self.is_lenient },
            )?
        };
        let next = match &next {
            _ if portion.end < items.len() => Some((pager.page.as_str(), portion.end)),
            // One more request costs less than a call by the model that finds nothing.
            Next::Page(after) if turner.must_look_ahead(&reply) => {
                turner.turn(&mut request.request, after);
                let has_more = self.has_other_items(operation, shape, request, &page).await;
                has_more.then_some((after.as_str(), 0))
            }
            Next::Page(after) => Some((after.as_str(), 0)),
            Next::End(note) => {
                portion.notes.extend(note.clone());
                None
            }
        };
        Ok(pager.finish(portion, next))
    }

    /// Whether `request` may give any items, and not only the `known` ones again.
    async fn has_other_items(
        &self,
        operation: &Plan,
        shape: &Shape,
        request: &mut Prepared,
        known: &str,
    ) -> bool {
        match self.fetch(operation, request).await {
            // An answer that cannot be read proves no end; the next call reports it.
            Ok(reply) => match reply.selected(operation, shape) {
                Ok(page) => page != known && !items_of(&page).is_ok_and(|items| items.is_empty()),
                Err(error) => !matches!(error, Error::NotFound(_)),
            },
            Err(failure) => !matches!(failure.cause, Error::NotFound(_)),
        }
    }
}
