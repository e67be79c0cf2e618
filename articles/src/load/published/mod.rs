//! Makes articles of the pages that were fetched from a site.
//!
//! Anyone can read these, so of all that a page says about itself only `noindex` and its title count.

mod frame;
mod impostors;

use std::collections::HashSet;
use std::io;
use std::num::NonZero;
use std::path::Path;

use catalogen_formats::text::Place;
use catalogen_rules::Invalid;
use xxhash_rust::xxh3::xxh3_128;

use super::collector::{Collector, Content};
use super::comments::Dialect;
use super::document::{stamp, take_title};
use super::editions::{Edition, Editions};
use super::front_matter::{self, Values};
use super::{Record, hidden, html, links, markup, pdf};
use crate::copy::{BodyId, Page, PageKind, Site, Store};
use crate::{Article, Audience, Settings};

/// A page's main content.
#[derive(Default)]
struct Text {
    /// Markdown.
    body: String,
    /// From `<title>`, which often has the site's name too, or from front matter.
    window_title: Option<String>,
    language: Option<String>,
    canonical: Option<String>,
    objection: Option<String>,
}

struct Published<'a> {
    page: &'a Page,
    id: String,
    text: Text,
    edition: Edition,
    may_have_copies: bool,
}

pub(super) fn read(
    site: &Site,
    store: &Store,
    source: &Settings,
    collector: &mut Collector<'_>,
) -> io::Result<()> {
    let place = |url: &url::Url| Place::of(Path::new(url.as_str()));
    site.skipped.iter().for_each(|(url, reason)| collector.hold_back(reason, &place(url)));
    let mut texts = read_all(&site.pages, store, source.audience)?;
    let not_found = site
        .not_found
        .as_ref()
        .map(|body| Text::read(body, PageKind::Html, store, source.audience));
    let not_found = not_found.transpose()?.and_then(Result::ok).map(|text| text.digest());
    let mut digests = HashSet::new();
    let read = site.pages.iter().zip(&mut texts);
    let mut candidates =
        Vec::from_iter(read.filter_map(|(page, text)| Some((page, text.as_mut().ok()?))));
    candidates.sort_by_key(|(page, text)| !text.is_canonical_at(&page.url));
    for (_, text) in candidates.into_iter().filter(|(_, text)| text.objection.is_none()) {
        if Some(text.digest()) == not_found {
            text.objection = Some(impostors::NOT_FOUND.to_owned());
        } else if !digests.insert(text.digest()) {
            text.objection = Some("the same as another page".to_owned());
        }
    }
    let served = texts.iter_mut().flatten().filter(|text| text.objection.is_none());
    frame::remove(Vec::from_iter(served.map(|text| &mut text.body)));

    let ids = Vec::from_iter(site.pages.iter().map(id_of));
    let text_of = |index: usize| texts[index].as_ref().map_or_default(|text| text.body.clone());
    let editions = Editions::among(&ids, &[], &text_of);
    let is_edition = |edition: Edition| edition.locale.is_some() || edition.version.is_some();
    let may_have_copies = ids.iter().any(|id| is_edition(editions.of(id)));
    for ((page, id), text) in site.pages.iter().zip(ids).zip(texts) {
        let record = Record { place: place(&page.url), values: Values::new() };
        let outcome = text.map_err(|invalid| record.place.problem(invalid)).and_then(|mut text| {
            text.objection =
                text.objection.or_else(|| impostors::of_content(&id, &text.body).map(String::from));
            let mut published =
                Published { page, edition: editions.of(&id), id, text, may_have_copies };
            collector.consider(&record, Some(&mut published))
        });
        if let Err(problem) = outcome {
            collector.hold_back_file(problem);
        }
    }
    Ok(())
}

/// In the order of `pages`, on every core.
fn read_all(
    pages: &[Page],
    store: &Store,
    audience: Audience,
) -> io::Result<Vec<Result<Text, Invalid>>> {
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    let read = |page: &Page| Text::read(&page.body, page.kind, store, audience);
    std::thread::scope(|scope| {
        let shares = pages.chunks(pages.len().div_ceil(cores).max(1));
        let workers = Vec::from_iter(
            shares.map(|share| scope.spawn(move || Vec::from_iter(share.iter().map(read)))),
        );
        let joined = workers.into_iter().map(|worker| worker.join());
        joined
            .flat_map(|texts| texts.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}

/// Such as `billing/refunds`, however the site ends its addresses.
fn id_of(page: &Page) -> String {
    let endings = [".html", ".htm", ".md"];
    let path = endings.iter().find_map(|end| page.path.strip_suffix(end)).unwrap_or(&page.path);
    match path.trim_end_matches('/').trim_end_matches("/index") {
        "" => "index".to_owned(),
        id => id.to_owned(),
    }
}

impl Text {
    /// The outer error is the copy's, and the inner one the page's.
    fn read(
        body: &BodyId,
        kind: PageKind,
        store: &Store,
        audience: Audience,
    ) -> io::Result<Result<Self, Invalid>> {
        let bytes = store.read(body)?;
        Ok(match kind {
            PageKind::Html => Self::of_html(&String::from_utf8_lossy(&bytes)),
            PageKind::Markdown => Self::of_markdown(&String::from_utf8_lossy(&bytes)),
            PageKind::Pdf => pdf::read(&store.path(body)).map(|(body, margins)| Self {
                objection: stamp(&body, margins, audience),
                body,
                ..Self::default()
            }),
        })
    }

    fn of_html(html: &str) -> Result<Self, Invalid> {
        let mut values = Values::new();
        let (body, window_title) = html::page(html, &mut values)?;
        let objection = match () {
            _ if values.contains_key(html::REDIRECT) => Some("only a redirect"),
            _ if values.contains_key("noindex") => Some("its `robots` tag says `noindex`"),
            _ => impostors::of_html(html, window_title.as_deref().unwrap_or_default(), &body),
        };
        let language = values.get("lang").and_then(|language| language.as_str());
        Ok(Self {
            body,
            window_title,
            canonical: values.get("url").and_then(|url| url.as_str()).map(String::from),
            language: language.filter(|language| !language.is_empty()).map(String::from),
            objection: objection.map(String::from),
        })
    }

    fn of_markdown(text: &str) -> Result<Self, Invalid> {
        let (front_matter, rest) = front_matter::split(text, &Place::of(Path::new("")))
            .map_err(|problem| problem.invalid)?;
        let mut page = markup::Page {
            has_variables: None,
            base: "",
            is_mdx: false,
            front_matter: &front_matter,
            holes: Vec::new(),
        };
        let body =
            page.markdown(&hidden::strip_markdown(&markup::respelt(rest), Dialect::Markdown));
        let title = front_matter.get("title").and_then(|title| title.as_str());
        Ok(Self { body, window_title: title.map(String::from), ..Self::default() })
    }

    fn is_canonical_at(&self, url: &url::Url) -> bool {
        let canonical = self.canonical.as_ref().and_then(|canonical| url.join(canonical).ok());
        canonical.is_some_and(|canonical| canonical.path() == url.path())
    }

    fn digest(&self) -> u128 {
        xxh3_128(format!("{:?} {}", self.window_title, self.body).as_bytes())
    }
}

impl Content for Published<'_> {
    fn take_holes(&mut self) -> Vec<String> {
        Vec::new()
    }

    fn objection(&self) -> Option<String> {
        self.text.objection.clone()
    }

    fn complete(&mut self, article: &mut Article, _: &Values) {
        let Text { body, window_title, language, .. } = std::mem::take(&mut self.text);
        let edition = std::mem::take(&mut self.edition);
        article.id = std::mem::take(&mut self.id);
        article.body = body;
        links::link_published(article, &self.page.url);
        take_title(article, None);
        if article.title.is_empty() {
            let name = edition.page.rsplit('/').next().unwrap_or_default();
            let name = name.trim_end_matches(".pdf").replace(['-', '_'], " ");
            article.title = window_title.filter(|title| !title.is_empty()).unwrap_or(name);
        }
        article.category = edition.page.split_once('/').map(|(folder, _)| folder.to_owned());
        article.locale = edition.locale.or(language);
        article.version = edition.version;
        article.page = self.may_have_copies.then_some(edition.page);
    }
}
