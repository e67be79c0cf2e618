//! Scores whole articles.

use std::{array, mem};

use catalogen_backends::Error;
use tantivy::DocId;

use super::bm25::Weight;
use super::concepts::Concept;
use super::index::Index;

/// A weak word in more articles than this costs much to score and changes nothing.
const TOO_COMMON: u32 = 10_000;

/// So many documents are scored at once, by vector instructions.
const GROUP: usize = 16;

/// For each document of a group.
#[derive(Clone, Copy, Default)]
struct Tally {
    in_title: [f32; GROUP],
    in_body: [f32; GROUP],
    score: [f32; GROUP],
    /// Above 0 if it has a word that is not weak.
    telling: [f32; GROUP],
}

/// The score of each document, which is 0 for one that is no hit, and the weight of each concept.
pub(super) fn by_words(
    index: &Index,
    concepts: &[Concept],
) -> Result<(Vec<f32>, Vec<Weight>), Error> {
    let mut tallies = vec![Tally::default(); index.documents.div_ceil(GROUP)];
    let weights = concepts
        .iter()
        .map(|concept| tally(index, concept, &mut tallies))
        .collect::<Result<_, _>>()?;
    let of_hits = |tally: &Tally| -> [f32; GROUP] {
        array::from_fn(|at| if tally.telling[at] > 0.0 { tally.score[at] } else { 0.0 })
    };
    let mut scores = Vec::from_iter(tallies.iter().map(of_hits)).into_flattened();
    scores.truncate(index.documents);
    Ok((scores, weights))
}

fn tally(index: &Index, concept: &Concept, tallies: &mut [Tally]) -> Result<Weight, Error> {
    let mut is_touched = vec![false; tallies.len()];
    for (term, weight) in &concept.terms {
        if concept.is_weak && index.frequency(term)? > TOO_COMMON {
            continue;
        }
        index.title.each(term, |document, count| {
            is_touched[document / GROUP] = true;
            tallies[document / GROUP].in_title[document % GROUP] += weight * count;
        })?;
        index.body.each(term, |document, count| {
            is_touched[document / GROUP] = true;
            tallies[document / GROUP].in_body[document % GROUP] += weight * count;
        })?;
    }
    let touched = Vec::from_iter((0..tallies.len()).filter(|group| is_touched[*group]));
    let mut having = 0;
    let mut in_titles = 0;
    for Tally { in_title, in_body, .. } in touched.iter().map(|group| &tallies[*group]) {
        having += (0..GROUP).map(|at| u32::from(in_title[at] + in_body[at] > 0.0)).sum::<u32>();
        in_titles += in_title.iter().map(|count| u32::from(*count > 0.0)).sum::<u32>();
    }
    let weight = Weight::of(concept, index.documents, having as usize, in_titles as usize);
    let tells = if concept.is_weak { 0.0 } else { 1.0 };
    for group in touched {
        let tally = &mut tallies[group];
        let in_title = mem::take(&mut tally.in_title);
        let in_body = mem::take(&mut tally.in_body);
        for at in 0..GROUP {
            tally.score[at] += weight.score(in_title[at], in_body[at]);
            tally.telling[at] += tells * (in_title[at] + in_body[at]);
        }
    }
    Ok(weight)
}

/// The `max` best documents that have a score, the best first. Ties keep the source's order.
pub(super) fn best(index: &Index, scores: &[f32], max: usize) -> Vec<DocId> {
    let order = |a: &(f32, DocId), b: &(f32, DocId)| {
        b.0.total_cmp(&a.0).then_with(|| index.range(a.1).start.cmp(&index.range(b.1).start))
    };
    let mut hits = Vec::new();
    let mut least = f32::MIN_POSITIVE;
    for (score, document) in scores.iter().copied().zip(0..) {
        if score >= least {
            hits.push((score, document));
            if hits.len() > 2 * max {
                least = hits.select_nth_unstable_by(max, order).1.0;
                hits.truncate(max);
            }
        }
    }
    hits.sort_unstable_by(order);
    hits.into_iter().take(max).map(|(_, document)| document).collect()
}
