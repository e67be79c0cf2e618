//! Builds the index.

use std::collections::BTreeMap;
use std::iter;
use std::ops::Range;
use std::sync::mpsc;

use catalogen_backends::Error;
use indicatif::ProgressBar;
use tantivy::tokenizer::{Token, TokenStream, Tokenizer, TokenizerManager};
use tantivy::{Directory, IndexSettings, TantivyDocument};

use super::{
    BODY, CHUNK_TOKENIZER, CHUNKS, END, EXPIRING, HEADINGS, KEYS, READ_AS, START, TITLE, key,
    schema,
};
use crate::language::Language;
use crate::markdown::{self, clip};
use crate::outline::Outline;
use crate::search::analyzer::Analyzer;
use crate::search::{StillWanted, progress};
use crate::{Article, Pack, Settings};

/// Less is indexed before anyone would wonder.
const PROGRESS_FROM_BYTES: u64 = 4 << 20;
/// tantivy sizes its first table of terms by this, and lets it grow.
const FIRST_TABLE_BYTES: usize = 1 << 20;
/// tantivy cannot address 4 GiB in one segment.
const MAX_WRITER_BYTES: usize = 3 << 30;
const DOCUMENTS_AHEAD: usize = 64;

/// tantivy's usual writer starts several threads and large buffers, and glibc keeps such a buffer for
/// each thread that had one. With that, memory would rise over the first dozen reloads.
pub(super) fn write(
    directory: impl Directory,
    pack: &Pack,
    settings: &Settings,
    wanted: &StillWanted,
) -> Result<tantivy::Index, Error> {
    let tokenizers = TokenizerManager::default();
    tokenizers.register(CHUNK_TOKENIZER, ChunkTokenizer);
    let mut writer = tantivy::Index::builder()
        .schema(schema())
        .tokenizers(tokenizers)
        .settings(IndexSettings {
            docstore_compress_dedicated_thread: false,
            ..IndexSettings::default()
        })
        .single_segment_index_writer(directory, FIRST_TABLE_BYTES)
        .map_err(Error::internal)?;
    std::thread::scope(|threads| {
        let (sender, analyzed) = mpsc::sync_channel(1);
        threads.spawn(move || {
            let mut documents = documents(pack, settings);
            let batches =
                iter::repeat_with(|| Vec::from_iter(documents.by_ref().take(DOCUMENTS_AHEAD)));
            batches
                .take_while(|batch| !batch.is_empty())
                .try_for_each(|batch| sender.send(batch))
                .ok()
        });
        analyzed.into_iter().flatten().try_for_each(|document| {
            wanted.check()?;
            if writer.mem_usage() > MAX_WRITER_BYTES {
                return Err(Error::internal("their index would be over 3 GiB; split the source"));
            }
            writer.add_document(document?).map_err(Error::internal)
        })
    })?;
    writer.finalize().map_err(Error::internal)
}

fn documents(
    pack: &Pack,
    settings: &Settings,
) -> impl Iterator<Item = Result<TantivyDocument, Error>> {
    let fallback = std::cell::LazyCell::new(|| {
        settings.language.as_deref().and_then(Language::of).unwrap_or_else(|| detect(pack))
    });
    let mut analyzers = BTreeMap::new();
    let progress = if pack.len() < PROGRESS_FROM_BYTES {
        ProgressBar::hidden()
    } else {
        progress("Indexing articles", pack.len())
    };
    pack.articles().map(move |article| {
        let (article, range) = article?;
        let language =
            article.locale.as_deref().and_then(Language::of).unwrap_or_else(|| *fallback);
        let analyzer = analyzers.entry(language.code).or_insert_with(|| Analyzer::new(language));
        progress.set_position(range.end);
        Ok(document(&article, range, analyzer))
    })
}

fn detect(pack: &Pack) -> &'static Language {
    let unmarked =
        pack.articles().flatten().filter(|(article, _)| article.locale.is_none()).take(40);
    let sample = unmarked.map(|(article, _)| {
        format!("{} {} ", article.title, markdown::plain(&clip(&article.text(), 600)))
    });
    Language::detect(&sample.collect::<String>())
}

fn document(article: &Article, range: Range<u64>, analyzer: &mut Analyzer) -> TantivyDocument {
    let assumed = analyzer.language.code;
    let mut document = TantivyDocument::new();
    document.add_text(TITLE, analyzer.terms(&article.title));

    let outline = Outline::of(article);
    let mut body = analyzer.terms(&article.tags.join(", "));
    let mut headings = String::new();
    for section in outline.chunks.chunk_by(|a, b| a.heading == b.heading) {
        let path = analyzer.terms(&outline.path(section[0].heading));
        for chunk in section {
            let terms = analyzer.terms(&outline.plain(chunk));
            document.add_u64(CHUNKS, terms.matches(' ').count() as u64);
            body.extend([&terms, "\n"]);
            headings.extend([&path, "\n"]);
        }
    }
    document.add_text(BODY, body);
    document.add_text(HEADINGS, headings);

    let language = article.locale.as_deref().and_then(|locale| locale.split(['-', '_']).next());
    let facets = article.facets().map(|(filter, value)| key(filter, value));
    let optional = [
        language.map(|language| key("locale", language)),
        Some(key("language", language.unwrap_or(assumed))),
        article.version.as_ref().map(|version| key("version", version)),
        article.page.as_ref().map(|page| format!("page:{page}")),
        article.until.map(|_| EXPIRING.to_owned()),
    ];
    let own = [format!("id:{}", article.id), key("name", &article.id), key(READ_AS, assumed)];
    for key in own.into_iter().chain(facets).chain(optional.into_iter().flatten()) {
        document.add_text(KEYS, key);
    }
    document.add_u64(START, range.start);
    document.add_u64(END, range.end);
    document
}

/// Reads terms that each end in a space, with a line for each chunk. A term's position is its line.
#[derive(Clone)]
struct ChunkTokenizer;

struct ChunkTokens<'a> {
    rest: &'a str,
    token: Token,
}

impl Tokenizer for ChunkTokenizer {
    type TokenStream<'a> = ChunkTokens<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> ChunkTokens<'a> {
        ChunkTokens { rest: text, token: Token { position: 0, ..Token::default() } }
    }
}

impl TokenStream for ChunkTokens<'_> {
    fn advance(&mut self) -> bool {
        let Some((word, rest)) = self.rest.split_once(' ') else { return false };
        let term = word.trim_start_matches('\n');
        self.token.position += word.len() - term.len();
        term.clone_into(&mut self.token.text);
        self.rest = rest;
        true
    }

    fn token(&self) -> &Token {
        &self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        &mut self.token
    }
}
