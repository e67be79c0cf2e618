//! The terms of one field.

use std::sync::Arc;

use catalogen_backends::Error;
use tantivy::postings::Postings;
use tantivy::schema::{Field, IndexRecordOption};
use tantivy::{DocId, DocSet, InvertedIndexReader, SegmentReader};

use crate::search::bm25;

pub(crate) struct Terms {
    pub inverted: Arc<InvertedIndexReader>,
    /// By document, what one occurrence is worth in a field of that length.
    worth: Vec<f32>,
}

impl Terms {
    pub(super) fn open(segment: &SegmentReader, field: Field) -> Result<Self, Error> {
        let inverted = segment.inverted_index(field).map_err(Error::internal)?;
        let average = (inverted.total_num_tokens() as f32 / segment.max_doc() as f32).max(1.0);
        let lengths = segment.get_fieldnorms_reader(field).map_err(Error::internal)?;
        let worth = |document| bm25::worth(lengths.fieldnorm(document) as f32, average);
        Ok(Self { inverted, worth: (0..segment.max_doc()).map(worth).collect() })
    }

    /// What one occurrence is worth in this document.
    pub fn worth_in(&self, document: DocId) -> f32 {
        self.worth[document as usize]
    }

    /// Visits each document that has `term`, with how often, allowing for the field's length.
    pub fn each(&self, term: &str, mut visit: impl FnMut(usize, f32)) -> Result<(), Error> {
        postings(&self.inverted, term, |document, count| {
            visit(document as usize, count as f32 * self.worth_in(document));
        })
    }

    /// Visits each occurrence of `term` in `documents`, with the document's place
    /// among them and the number of the chunk.
    pub fn each_in(
        &self,
        term: &str,
        documents: &[DocId],
        mut visit: impl FnMut(usize, usize),
    ) -> Result<(), Error> {
        let Some(info) = self.inverted.terms().get(term)? else { return Ok(()) };
        let mut postings = self
            .inverted
            .read_postings_from_terminfo(&info, IndexRecordOption::WithFreqsAndPositions)?;
        let mut chunks = Vec::new();
        let mut in_order = Vec::from_iter(documents.iter().copied().zip(0..));
        in_order.sort_unstable();
        for (document, place) in in_order {
            if postings.doc() <= document && postings.seek(document) == document {
                postings.positions(&mut chunks);
                chunks.iter().for_each(|chunk| visit(place, *chunk as usize));
            }
        }
        Ok(())
    }

    /// Visits each term that starts with `prefix`, with how many documents have it.
    pub fn starting_with(
        &self,
        prefix: &str,
        mut visit: impl FnMut(&str, u32),
    ) -> Result<(), Error> {
        let mut terms = self.inverted.terms().range().ge(prefix).into_stream()?;
        while terms.advance() && terms.key().starts_with(prefix.as_bytes()) {
            visit(str::from_utf8(terms.key()).unwrap_or_default(), terms.value().doc_freq);
        }
        Ok(())
    }
}

pub(super) fn postings(
    inverted: &InvertedIndexReader,
    term: &str,
    mut visit: impl FnMut(DocId, u32),
) -> Result<(), Error> {
    let Some(info) = inverted.terms().get(term)? else { return Ok(()) };
    let mut block =
        inverted.read_block_postings_from_terminfo(&info, IndexRecordOption::WithFreqs)?;
    while !block.docs().is_empty() {
        block
            .docs()
            .iter()
            .enumerate()
            .for_each(|(index, &document)| visit(document, block.freq(index)));
        block.advance();
    }
    Ok(())
}
