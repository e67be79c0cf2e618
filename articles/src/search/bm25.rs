//! BM25F with extra weight for titles: one formula for articles and for chunks.

use super::concepts::Concept;

const TITLE_WEIGHT: f32 = 3.0;
/// BM25's k1 for both fields together, and for the title alone.
const SATURATION: f32 = 2.5;
const TITLE_SATURATION: f32 = 1.2;
const TITLE_BONUS: f32 = 0.4;
/// BM25's b.
const LENGTH_EFFECT: f32 = 0.75;
/// Stop words still tell "how do I" from "why was I".
const WEAK_WEIGHT: f32 = 0.55;
/// Below 1, so that one rare word does not outweigh the rest of a sentence.
const RARITY_POWER: f32 = 0.8;

/// What one occurrence is worth in a text of this length.
pub(super) fn worth(length: f32, mean_length: f32) -> f32 {
    1.0 / (1.0 - LENGTH_EFFECT + LENGTH_EFFECT * length / mean_length)
}

/// How much one concept counts.
pub(super) struct Weight {
    pub overall: f32,
    of_title: f32,
}

impl Weight {
    /// Of all `articles`, so many have the concept at all, and so many in their title.
    pub fn of(concept: &Concept, articles: usize, having: usize, in_titles: usize) -> Self {
        let weight =
            |having| rarity(articles, having) * if concept.is_weak { WEAK_WEIGHT } else { 1.0 };
        Self { overall: weight(having), of_title: TITLE_BONUS * weight(in_titles) }
    }

    /// The most that one word can count.
    pub fn of_rarest(articles: usize) -> f32 {
        rarity(articles, 0)
    }

    /// Each count allows for the length of its field.
    #[inline]
    pub fn score(&self, in_title: f32, in_text: f32) -> f32 {
        let saturated = |count: f32, k: f32| count * (k + 1.0) / (count + k);
        self.overall * saturated(count(in_title, in_text), SATURATION)
            + self.of_title * saturated(in_title, TITLE_SATURATION)
    }
}

fn rarity(articles: usize, having: usize) -> f32 {
    ((articles as f32 + 1.0) / (having as f32 + 0.5)).ln().powf(RARITY_POWER)
}

/// The occurrences in both fields, as so many in the text.
pub(super) fn count(in_title: f32, in_text: f32) -> f32 {
    TITLE_WEIGHT * in_title + in_text
}
