//! Finds the way to a list's next page, and turns a request to it.
//!
//! That way is short text, since a cursor may have to carry it: a parameter's value as JSON, or
//! what a URL does not have in common with that of the first page.

use catalogen_rules::raw;
use reqwest::header::LINK;
use reqwest::{Request, Url};
use serde_json::Value;

use super::encode::set_query;
use super::response::Reply;
use super::{link, styles};
use crate::Error;
use crate::rest::Pages;
use crate::shape::select;

/// The usual names for the way to the next page.
const POINTERS: &str = "next nextcursor nextlink nextoffset nextpage nextpagetoken nextpageurl nexttoken nexturl hasmore";
/// What they hold on the last page.
const ENDS: [&str; 6] = ["null", "false", "0", r#""""#, "[]", "{}"];

/// The usual names under which an answer gives its own number.
const OWN_NUMBERS: [&str; 4] = ["number", "page", "pagenumber", "currentpage"];
const NO_WAY_ON: &str = "The service says that there is more, but gives no way to it.";

pub(super) enum Next {
    Page(String),
    /// With a note, if there may be more all the same.
    End(Option<String>),
}

/// The pages of one call's list.
pub(super) struct Turner<'a> {
    pages: &'a Pages,
    first_url: Url,
    /// Null unless the body says which page is wanted.
    first_body: Value,
}

impl<'a> Turner<'a> {
    pub fn new(pages: &'a Pages, first: &Request) -> Self {
        let body = first.body().and_then(reqwest::Body::as_bytes).filter(|_| pages.in_body);
        let first_body = body.and_then(|body| serde_json::from_slice(body).ok());
        Self { pages, first_url: first.url().clone(), first_body: first_body.unwrap_or_default() }
    }

    /// Whether the service never says where its list ends, but for an empty page.
    pub fn counts(&self) -> bool {
        self.pages.number.is_some() || self.pages.offset.is_some()
    }

    /// Whether only the page after `reply` can show if there is more.
    pub fn must_look_ahead(&self, reply: &Reply) -> bool {
        let links = reply.headers.get_all(LINK).iter().filter_map(|header| header.to_str().ok());
        self.counts() && self.pages.more.is_none() && links.filter_map(link::next).next().is_none()
    }

    /// What follows `reply`, which is the page `current` and has `count` items.
    pub fn next(&self, reply: &Reply, current: &str, count: usize) -> Result<Next, Error> {
        let at = |path: &str| select::pick(reply.body.trim(), path);
        let given = |path: &str| at(path).filter(|json| !ENDS.contains(json));
        let more = self.pages.more.as_deref().and_then(at);
        if more.is_some_and(|more| ENDS.contains(&more)) || (count == 0 && self.counts()) {
            return Ok(Next::End(None));
        }
        let links = || {
            reply
                .headers
                .get_all(LINK)
                .iter()
                .map(|header| String::from_utf8_lossy(header.as_bytes()))
        };
        let is_last = |links: &str| {
            link::find(links, "prev").is_some() && link::find(links, "next").is_none()
        };
        if self.counts() && is_last(&Vec::from_iter(links()).join(",")) {
            return Ok(Next::End(None));
        }
        let found = if self.counts() {
            let (first, step) = match &self.pages.number {
                Some(name) => (usize::from(!counts_from_zero(reply, name)), 1),
                None => (0, count),
            };
            let now = current.parse().ok().or_else(|| self.first_value()).unwrap_or(first);
            Some(Next::Page(usize::saturating_add(now, step).to_string()))
        } else if let Some(path) = &self.pages.cursor {
            // 0 leads back to the start, and so marks the end, unless the service says otherwise.
            let cursor = match at(path) {
                Some("0" | r#""0""#) => at(path).filter(|_| more.is_some()),
                _ => given(path),
            };
            let is_plain = |json: &&str| !json.starts_with(['{', '[', 't']);
            cursor.filter(is_plain).map(|json| Next::Page(json.to_owned()))
        } else if let Some(path) = &self.pages.next {
            let url = given(path).filter(|json| *json != r#""0""#);
            if url.is_some_and(|json| json.parse::<u64>().is_ok()) {
                return Err(Error::Explained(format!(
                    "`{path}` is a number, not a URL; this tool's `pages` needs `cursor` and `param` in place of `next`."
                )));
            }
            url.and_then(raw::text).and_then(|url| self.follow(reply, &url))
        } else {
            links().find_map(|header| self.follow(reply, link::next(&header)?))
        };
        let unreachable = more.map(|_| NO_WAY_ON.to_owned());
        Ok(found.unwrap_or_else(|| Next::End(self.misplaced(reply).or(unreachable))))
    }

    /// The number that the first request has for its page.
    fn first_value(&self) -> Option<usize> {
        let name = self.pages.parameter()?;
        if self.pages.in_body {
            return select::pick(&self.first_body.to_string(), name)?.parse().ok();
        }
        self.first_url.query_pairs().find(|(own, _)| own == name)?.1.parse().ok()
    }

    fn first_pairs(&self) -> Vec<&str> {
        self.first_url.query().unwrap_or_default().split_terminator('&').collect()
    }

    fn follow(&self, reply: &Reply, link: &str) -> Option<Next> {
        let url = reply.url.join(link).ok()?;
        // Behind a proxy, a service knows itself by another origin. The request stays with ours.
        let is_same_path = url.path() == self.first_url.path();
        if !is_same_path && url.origin() != self.first_url.origin() {
            let note = "The next page is at another origin, and was not read.";
            return Some(Next::End(Some(note.to_owned())));
        }
        let known = self.first_pairs();
        // A query cannot hold `#`, so that can mark a pair that the first URL has.
        let shorten = |pair: &str| match known.iter().position(|known| *known == pair) {
            Some(index) => format!("#{index}"),
            None => pair.to_owned(),
        };
        let pairs = Vec::from_iter(url.query().unwrap_or_default().split('&').map(shorten));
        let path = if is_same_path { "" } else { url.path() };
        let is_first = is_same_path && url.query() == self.first_url.query();
        Some(Next::Page(if is_first {
            String::new()
        } else {
            format!("{path}?{}", pairs.join("&"))
        }))
    }

    /// Makes `request` ask for `page`.
    pub fn turn(&self, request: &mut Request, page: &str) {
        let Some(name) = self.pages.parameter() else {
            let Some((path, query)) = page.split_once('?') else { return };
            let known = self.first_pairs();
            let restore = |pair| {
                let index = str::strip_prefix(pair, '#').and_then(|index| index.parse().ok());
                index.and_then(|index: usize| known.get(index).copied()).unwrap_or(pair)
            };
            let query = Vec::from_iter(query.split('&').map(restore)).join("&");
            request.url_mut().set_path(if path.is_empty() { self.first_url.path() } else { path });
            return request
                .url_mut()
                .set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
        };
        let Ok(value) = serde_json::from_str::<Value>(page) else { return };
        if !self.pages.in_body {
            return set_query(request.url_mut(), name, &styles::items(&value).concat());
        }
        let mut body = self.first_body.clone();
        let mut slot = &mut body;
        for step in name.split('.') {
            if !slot.is_object() {
                *slot = Value::Null;
            }
            slot = &mut slot[step];
        }
        *slot = value;
        *request.body_mut() = Some(body.to_string().into());
    }

    /// The note for an answer that has no next page where the tool looks, but seems to name one elsewhere.
    fn misplaced(&self, reply: &Reply) -> Option<String> {
        let path = self.pages.next.as_ref().or(self.pages.cursor.as_ref());
        if path.is_some_and(|path| select::pick(reply.body.trim(), path).is_some()) {
            return None;
        }
        let own = path.and_then(|path| path.rsplit('.').next());
        let is_pointer = |name: &str| {
            Some(name) == own
                || POINTERS
                    .split(' ')
                    .any(|usual| name.replace('_', "").eq_ignore_ascii_case(usual))
        };
        let mut members = near_the_top(reply).into_iter();
        let (name, _) = members.find(|(name, json)| is_pointer(name) && !ENDS.contains(json))?;
        Some(format!(
            "There may be more pages: the answer has `{name}` where this tool's `pages` does not look."
        ))
    }
}

/// Whether the answer calls itself page 0, as Spring's do. `name` is the parameter for that number.
fn counts_from_zero(reply: &Reply, name: &str) -> bool {
    near_the_top(reply).iter().any(|(own, json)| {
        *json == "0"
            && (own == name || OWN_NUMBERS.contains(&&*own.replace('_', "").to_lowercase()))
    })
}

/// The members of an answer's objects, and then its own.
fn near_the_top(reply: &Reply) -> Vec<raw::Member<'_>> {
    let outer = raw::sorted_members(&reply.body).unwrap_or_default();
    let inner = outer.iter().filter_map(|(_, json)| raw::sorted_members(json)).flatten();
    inner.chain(outer.clone()).collect()
}
