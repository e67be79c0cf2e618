//! Articles that can be searched and read.

mod freshness;
mod passages;
#[cfg(feature = "remote")]
mod refresh;
mod shelf;
mod view;

use std::collections::BTreeMap;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use catalogen_backends::{Encoded, Error, Open};
use catalogen_rules::Invalid;
use serde::Serialize;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use crate::markdown::clip;
use crate::outline::Outline;
use crate::search::{Confidence, Query};
use crate::{Article, Settings, View};
use freshness::Freshness;
use shelf::{Edition, Shelf};

/// A call waits this long for a source's first copy, which is less than hosts wait for a call.
const FIRST_FETCH_WAIT: Duration = Duration::from_secs(25);

/// What the `note` of a search starts with when its hits are weak.
pub const WEAK: &str = "These hits are weak: they match little of the question. Use one only if it \
    really answers; else search in other words, or say that the articles do not cover this.";

/// What to read of an article.
#[derive(Clone, Debug, Default)]
pub struct Reading<'a> {
    /// The article's id.
    pub id: &'a str,
    /// Only this section: the path of its heading, the heading alone, or its anchor.
    pub section: Option<&'a str>,
    /// `next_cursor` from the part before.
    pub cursor: Option<&'a str>,
}

#[derive(Default, Serialize)]
struct Page {
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    truncated: Option<String>,
    #[serde(flatten)]
    hits: BTreeMap<&'static str, Vec<Box<RawValue>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

impl catalogen_backends::Probe for Library {
    /// An old copy still answers, so only the lack of any counts.
    fn is_ready(&self) -> catalogen_backends::Pending<'_, bool> {
        let freshness = self.0.freshness.as_ref();
        Box::pin(std::future::ready(
            freshness.is_none_or(|own| own.wait_for_copy(Duration::ZERO).is_ok()),
        ))
    }
}

/// Whoever makes a call.
pub trait Visitor {
    /// Whether the caller holds `scope`.
    fn has_scope(&self, scope: &str) -> bool;
    /// Is told of each search, with the ids of its hits.
    fn note_search(&self, question: &str, hits: &[&str], is_weak: bool);
}

/// An open source of articles. It indexes them in the background, and a call waits for that.
#[derive(Clone)]
pub struct Library(Arc<Shelves>);

/// Staff have an index of their own, so that nothing in the public's can tell of an internal article.
struct Shelves {
    public: Shelf,
    staff: Option<Shelf>,
    /// `None` for articles in files.
    freshness: Option<Freshness>,
}

impl Open for Settings {
    type Opened = Library;

    fn try_open(mut self, name: &str, folder: &Path) -> Result<Library, Invalid> {
        let is_remote = self.remote().is_some();
        for (feature, is_needed, is_built) in [
            ("semantic", self.model.is_some(), cfg!(feature = "semantic")),
            ("remote", is_remote, cfg!(feature = "remote")),
        ] {
            if is_needed && !is_built {
                return Err(Invalid::new(
                    format!(
                        "it needs `{feature}`, and this program was built without that feature"
                    ),
                    format!("build it with `--features {feature}`"),
                ));
            }
        }
        if let Some(model) = self.model_folder() {
            self.model = Some(folder.join(model).to_string_lossy().into_owned());
        }
        if self.embedded.is_none() {
            // Two catalogs can have the same name.
            let folder = std::path::absolute(folder.join(".")).map_err(Invalid::because)?;
            self.cache_name += &folder.to_string_lossy();
        }
        let shelf = |settings: Settings| {
            // A copy is loaded in the background, which may first have to make one.
            let pack = if is_remote { Vec::new().into() } else { settings.pack()? };
            Ok::<_, Invalid>(Shelf::new(settings, pack))
        };
        let shelves = Arc::new(Shelves {
            freshness: is_remote.then_some(Freshness::new(self.refresh_interval()?)),
            staff: self.for_staff().map(shelf).transpose()?,
            public: shelf(self)?,
        });
        if is_remote {
            #[cfg(feature = "remote")]
            refresh::start(&shelves, name, folder)?;
            tracing::debug!("`{name}` is kept fresh in the background");
        }
        Ok(Library(shelves))
    }
}

impl Shelves {
    fn all(&self) -> impl Iterator<Item = &Shelf> {
        [&self.public].into_iter().chain(&self.staff)
    }
}

impl Library {
    /// Reads the source's files again, and serves what is surely public in those that are left.
    /// Returns what those have, and the site's settings files that were read beside them;
    /// or `None` for a remote source.
    #[cfg(feature = "load")]
    pub fn reload(&self) -> Option<(crate::Inventory, Vec<std::path::PathBuf>)> {
        if self.0.freshness.is_some() {
            return None;
        }
        let reload = |shelf: &Shelf| {
            let mut settings = Settings::clone(&shelf.settings);
            settings.paths.retain(|path| path.exists());
            let loaded = settings.load();
            shelf.replace_at_once(loaded.pack);
            (loaded.report.inventory, loaded.other_inputs)
        };
        self.0.staff.as_ref().map(reload);
        Some(reload(&self.0.public))
    }

    fn edition(&self, visitor: Option<&dyn Visitor>) -> Result<Edition, Error> {
        if let Some(freshness) = &self.0.freshness {
            freshness.wait_for_copy(FIRST_FETCH_WAIT)?;
        }
        let is_for_visitor = |shelf: &&Shelf| {
            let scopes = &shelf.settings.internal_scopes;
            visitor.is_some_and(|visitor| scopes.iter().all(|scope| visitor.has_scope(scope)))
        };
        Ok(self.0.staff.as_ref().filter(is_for_visitor).unwrap_or(&self.0.public).edition())
    }

    fn warning(&self) -> Option<String> {
        self.0.freshness.as_ref()?.warning()
    }

    /// Waits until a remote source has a copy, or has failed to make one.
    pub fn wait_until_fetched(&self) -> Result<(), Error> {
        self.0.freshness.as_ref().map_or(Ok(()), |freshness| freshness.wait_for_copy(Duration::MAX))
    }

    /// Waits until the articles are indexed and embedded, so that every search after it is alike.
    pub fn wait_until_ready(&self) -> Result<(), Error> {
        self.wait_until_fetched()?;
        self.0.all().try_for_each(|shelf| shelf.edition().engine()?.wait_for_embeddings())
    }

    /// The best articles under `result`, with a `note` if they are weak or old. It also says if the size
    /// budget cut them, and if there are more.
    pub fn search<T>(
        &self,
        query: &Query<'_>,
        view: &View,
        visitor: &dyn Visitor,
    ) -> Result<Encoded<T>, Error> {
        if query.text.trim().is_empty() {
            return Err(Error::Explained(
                "`query` is blank; give some words to look for.".to_owned(),
            ));
        }
        let skip = position::<u16>(query.cursor)?.into();
        let limit = if view.is_for_chatgpt { crate::DEFAULT_LIMIT } else { query.limit };
        let limit = usize::try_from(limit).unwrap_or(0).min(u16::MAX.into());
        let edition = self.edition(Some(visitor))?;
        let engine = edition.engine()?;
        let found = engine.search(query, skip + limit + usize::from(view.is_paged))?;
        let hits = found.hits.get(skip..found.hits.len().min(skip + limit)).unwrap_or_default();
        let articles = hits.iter().map(|hit| engine.article(hit.document));
        let articles = articles.collect::<Result<Vec<_>, _>>()?;
        let outlines = Vec::from_iter(articles.iter().map(Outline::of));

        let mut page = Page::default();
        let mut shown = Vec::new();
        let mut room = view.room();
        for (outline, passage) in
            outlines.iter().zip(passages::choose(hits, &outlines, limit, view.room()))
        {
            let hit = to_raw_value(&view.hit(outline, &passage)).map_err(Error::internal)?;
            if hit.get().len() > room && !shown.is_empty() {
                page.truncated =
                    Some(format!("Only the best {} hits fit in one result.", shown.len()));
                break;
            }
            room = room.saturating_sub(hit.get().len());
            shown.push(hit);
        }
        let is_weak = found.confidence == Confidence::Weak && !hits.is_empty();
        let notes =
            Vec::from_iter(is_weak.then(|| WEAK.to_owned()).into_iter().chain(self.warning()));
        page.note = (!notes.is_empty()).then(|| notes.join(" "));
        if skip == 0 {
            let ids = Vec::from_iter(articles[..shown.len()].iter().map(|article| &*article.id));
            visitor.note_search(query.text, &ids, is_weak);
        }
        let next = skip + shown.len();
        page.next_cursor = (view.is_paged && next < found.hits.len()).then(|| next.to_string());
        page.hits.insert(view.list_name(), shown);
        serde_json::to_string(&page).map(Encoded::new).map_err(Error::internal)
    }

    fn article(&self, id: &str, visitor: &dyn Visitor) -> Result<Article, Error> {
        let missing = || {
            Error::NotFound(format!(
                "No article has the id `{}`; search to find one.",
                clip(id, 80)
            ))
        };
        self.edition(Some(visitor))?.engine()?.by_id(id)?.ok_or_else(missing)
    }

    /// `text` after the warning about an old copy, if there is one.
    fn warned(&self, text: String) -> String {
        self.warning().map(|warning| format!("[{warning}]\n\n{text}")).unwrap_or(text)
    }

    /// One article, or one section of it, as far as fits in a result.
    pub fn get<T>(
        &self,
        reading: &Reading<'_>,
        view: &View,
        visitor: &dyn Visitor,
    ) -> Result<Encoded<T>, Error> {
        let article = self.article(reading.id, visitor)?;
        let outline = Outline::of(&article);
        let mut shown = view.reading(&outline, reading.section, position(reading.cursor)?)?;
        if let Some(Value::String(body)) =
            shown.get_mut(if view.is_for_chatgpt { "text" } else { "body" })
        {
            *body = self.warned(std::mem::take(body));
        }
        Ok(Encoded::new(Value::from(shown).to_string()))
    }

    /// One article in full, as Markdown.
    pub fn markdown(&self, id: &str, visitor: &dyn Visitor) -> Result<String, Error> {
        Ok(self.warned(self.article(id, visitor)?.to_markdown()))
    }

    /// The ids of public articles that start with `prefix`, for completion.
    pub fn ids(&self, prefix: &str) -> Vec<String> {
        self.edition(None).and_then(|edition| edition.engine()?.ids(prefix)).unwrap_or_default()
    }
}

/// Where a cursor says to go on.
fn position<N: FromStr + Default>(cursor: Option<&str>) -> Result<N, Error> {
    match cursor {
        None | Some("") => Ok(N::default()),
        Some(cursor) => cursor.parse().map_err(|_| view::bad_cursor()),
    }
}
