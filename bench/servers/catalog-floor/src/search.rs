//! tantivy's own query and snippets, on the articles that `generate` wrote.

use std::fs::{self, File};
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tantivy::collector::TopDocs;
use tantivy::query::QueryParser;
use tantivy::schema::{IndexRecordOption, STORED, Schema, TextFieldIndexing, TextOptions, Value};
use tantivy::snippet::SnippetGenerator;
use tantivy::{Index, IndexWriter, TantivyDocument, doc};

const HITS: usize = 5;
/// About the length of one of catalogen's passages.
const SNIPPET_LENGTH: usize = 900;

#[derive(Deserialize)]
struct Search {
    query: String,
}

#[derive(Deserialize, Serialize)]
struct Article {
    id: String,
    title: String,
    #[serde(default, rename(serialize = "passage"))]
    body: String,
}

pub fn serve() -> Result<()> {
    let folder = Path::new("tantivy");
    let index = if folder.exists() { Index::open_in_dir(folder)? } else { build(folder)? };
    let schema = index.schema();
    let [id, title, body] = ["id", "title", "body"].map(|name| schema.get_field(name).unwrap());
    let searcher = index.reader()?.searcher();
    let parser = QueryParser::for_index(&index, vec![title, body]);
    workload::bare::serve(|Search { query }| {
        let (query, _) =
            parser.parse_query_lenient(&query.replace(|c: char| !c.is_alphanumeric(), " "));
        let mut snippets = SnippetGenerator::create(&searcher, &*query, body)?;
        snippets.set_max_num_chars(SNIPPET_LENGTH);
        let mut hits = Vec::new();
        for (_, address) in searcher.search(&query, &TopDocs::with_limit(HITS).order_by_score())? {
            let document: TantivyDocument = searcher.doc(address)?;
            let text = |field| {
                document
                    .get_first(field)
                    .and_then(|value| value.as_str())
                    .unwrap_or_default()
                    .to_owned()
            };
            let body = snippets.snippet_from_doc(&document).fragment().to_owned();
            hits.push(Article { id: text(id), title: text(title), body });
        }
        Ok(hits)
    })
}

fn build(folder: &Path) -> Result<Index> {
    let indexing = TextFieldIndexing::default()
        .set_tokenizer("en_stem")
        .set_index_option(IndexRecordOption::WithFreqs);
    let words = TextOptions::default().set_indexing_options(indexing).set_stored();
    let mut schema = Schema::builder();
    let id = schema.add_text_field("id", STORED);
    let title = schema.add_text_field("title", words.clone());
    let body = schema.add_text_field("body", words);
    fs::create_dir(folder)?;
    let index = Index::create_in_dir(folder, schema.build())?;
    // Room for a single segment, which is the quickest to search.
    let mut writer: IndexWriter = index.writer_with_num_threads(1, 1 << 30)?;
    let lines = std::io::BufReader::new(File::open("crate/data/help.jsonl")?);
    for article in serde_json::Deserializer::from_reader(lines).into_iter() {
        let article: Article = article?;
        writer
            .add_document(doc!(id => article.id, title => article.title, body => article.body))?;
    }
    writer.commit()?;
    Ok(index)
}
