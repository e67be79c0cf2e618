//! The top-level blocks of Markdown, and where each may be cut.

use std::ops::Range;

use memchr::memmem;
use pulldown_cmark::{CodeBlockKind, Event, Tag};

use crate::markdown;

/// A longer line is a sentence, however it is set.
const MAX_IMPLIED_HEADING_BYTES: usize = 120;
/// Below every real heading.
const IMPLIED_LEVEL: u8 = 7;

pub(super) struct Block {
    pub range: Range<usize>,
    pub kind: Kind,
}

pub(super) enum Kind {
    Heading {
        level: u8,
    },
    Prose,
    /// With the start of each item.
    List(Vec<usize>),
    Table,
    FencedCode,
    /// Quotes, indented code and HTML.
    Other,
}

pub(super) fn of(text: &str) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    let mut depth = 0;
    for (event, range) in markdown::parser(text).into_offset_iter() {
        match event {
            Event::Start(tag) => {
                // Indentation is a part of what a block means.
                let start = text[..range.start].trim_end_matches([' ', '\t']).len();
                match (depth, blocks.last_mut().map(|block| &mut block.kind)) {
                    (0, _) => {
                        let end = start + text[start..range.end].trim_end().len();
                        blocks.push(Block { range: start..end, kind: kind(&tag) });
                    }
                    (1, Some(Kind::List(items))) => items.push(start),
                    _ => {}
                }
                depth += 1;
            }
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    with_implied_headings(text, blocks)
}

fn kind(tag: &Tag<'_>) -> Kind {
    match tag {
        Tag::Heading { level, .. } => Kind::Heading { level: *level as u8 },
        Tag::Paragraph => Kind::Prose,
        Tag::List(_) => Kind::List(Vec::new()),
        Tag::Table(_) => Kind::Table,
        Tag::CodeBlock(CodeBlockKind::Fenced(_)) => Kind::FencedCode,
        _ => Kind::Other,
    }
}

/// Many authors head a section with a line in bold, and plain text has only short lines to do it with.
fn with_implied_headings(text: &str, blocks: Vec<Block>) -> Vec<Block> {
    let has_real_ones = blocks.iter().any(|block| matches!(block.kind, Kind::Heading { .. }));
    let opens_with = |block: &Block, is_heading: fn(&str, &str) -> bool| {
        let (line, rest) = first_line(&text[block.range.clone()]);
        matches!(block.kind, Kind::Prose)
            && line.len() <= MAX_IMPLIED_HEADING_BYTES
            && is_heading(line.trim(), rest.trim_start())
    };
    let is_plain =
        !has_real_ones && blocks.iter().filter(|block| opens_with(block, is_title)).count() > 1;
    let mut found = Vec::with_capacity(blocks.len());
    for block in blocks {
        if !(opens_with(&block, is_bold) || is_plain && opens_with(&block, is_title)) {
            found.push(block);
            continue;
        }
        let Range { start, end } = block.range;
        let (line, rest) = first_line(&text[start..end]);
        let range = start..start + line.trim_end().len();
        found.push(Block { range, kind: Kind::Heading { level: IMPLIED_LEVEL } });
        if !rest.is_empty() {
            found.push(Block { range: end - rest.len()..end, kind: Kind::Prose });
        }
    }
    found
}

fn first_line(text: &str) -> (&str, &str) {
    text.split_once('\n').unwrap_or((text, ""))
}

fn is_bold(line: &str, rest: &str) -> bool {
    let inside = line.trim_end_matches(':').strip_prefix("**");
    let inside = inside.and_then(|inside| inside.strip_suffix("**"));
    rest.is_empty()
        && inside.is_some_and(|inside| !inside.contains("**") && !inside.ends_with(['.', '!']))
}

/// The first line of wrapped prose is followed by one in lower case.
fn is_title(line: &str, rest: &str) -> bool {
    line.starts_with(char::is_uppercase)
        && line.ends_with(|last: char| last.is_alphanumeric() || "?)".contains(last))
        && !line.contains("://")
        && !rest.starts_with(char::is_lowercase)
}

impl Block {
    /// Its parts, each of at most `size` bytes unless it is one item of a list or one line of a table or of code.
    pub fn pieces(&self, text: &str, size: usize) -> Vec<Range<usize>> {
        let Range { start, end } = self.range;
        if end - start <= size {
            return vec![self.range.clone()];
        }
        let after = |ending: &'static str| {
            memmem::find_iter(&text.as_bytes()[start..end], ending)
                .map(move |at| start + at + ending.len())
        };
        let mut cuts: Vec<usize> = match &self.kind {
            Kind::Heading { .. } => Vec::new(),
            Kind::Prose => ["\n", ". ", "? ", "! ", "。"].into_iter().flat_map(after).collect(),
            Kind::List(items) => items.clone(),
            Kind::Table | Kind::FencedCode | Kind::Other => after("\n").collect(),
        };
        // A header or a fence alone is no piece.
        let first = start + self.opening(text).len();
        let last = end - self.closing(text).len();
        cuts.retain(|cut| first < *cut && *cut < last);
        cuts.sort_unstable();
        cuts.push(end);

        let mut pieces = Vec::new();
        let mut from = start;
        for (index, &cut) in cuts.iter().enumerate() {
            while cut - from > super::MAX_CHUNK_BYTES {
                let forced = forced_cut(text, from, 2 * size);
                pieces.push(from..forced);
                from = forced;
            }
            if cuts.get(index + 1).is_none_or(|next| next - from > size) {
                pieces.push(from..cut);
                from = cut;
            }
        }
        pieces
    }

    /// What must stand before a later piece: a table's header, or the fence of code.
    pub fn opening<'a>(&self, text: &'a str) -> &'a str {
        let lines = match self.kind {
            Kind::Table => 2,
            Kind::FencedCode => 1,
            _ => 0,
        };
        let own = &text[self.range.clone()];
        &own[..own.split_inclusive('\n').take(lines).map(str::len).sum()]
    }

    /// What must stand after an earlier piece.
    pub fn closing<'a>(&self, text: &'a str) -> &'a str {
        let last = text[self.range.clone()].rsplit('\n').next().unwrap_or_default();
        let is_fence = last.trim_start().starts_with(['`', '~']);
        if matches!(self.kind, Kind::FencedCode) && is_fence { last } else { "" }
    }
}

/// The end of the last line or word within `size` bytes of `from`.
fn forced_cut(text: &str, from: usize, size: usize) -> usize {
    let within = &text[from..text.floor_char_boundary(from + size)];
    let is_late = |at: &usize| *at > size / 2;
    let space = within.rfind('\n').filter(is_late).or(within.rfind(' ').filter(is_late));
    from + space.map_or(within.len(), |at| at + 1)
}
