//! Finds the comments of HTML, of Markdown and of the site generators' template languages.

use std::collections::HashSet;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Tag};

use super::marks;
use crate::articles::markdown;

/// Each opening with its closing, and whether it hides the rest when it starts a line and is never closed.
const DELIMITERS: [(&str, &str, bool); 9] = [
    ("<!--", "-->", true),
    // MDX.
    ("{/*", "*/}", true),
    ("{ /*", "*/ }", true),
    // Go's templates, in Hugo.
    ("{{/*", "*/", true),
    ("{{- /*", "*/", true),
    // Jinja, in MkDocs.
    ("{#", "#}", false),
    // kramdown, in Jekyll.
    ("{::comment}", "{:/", true),
    // CriticMarkup's notes and deletions, in MkDocs.
    ("{>>", "<<}", false),
    ("{--", "--}", false),
];

/// Where a text has code samples, in which nothing is a comment.
pub(super) struct Code(Vec<Range<usize>>);

impl Code {
    pub fn none() -> Self {
        Self(Vec::new())
    }

    /// In MDX, and within the admonitions and tabs of MkDocs, indented text is not code.
    pub fn of(body: &str, is_mdx: bool) -> Self {
        let opens_block = |line: &str| {
            ["!!! ", "???", "=== \"", "{% "]
                .iter()
                .any(|start| line.trim_start().starts_with(start))
        };
        let indents_prose = is_mdx || body.lines().any(opens_block);
        let mut ranges = Vec::new();
        for (event, range) in markdown::parser(body).into_offset_iter() {
            match event {
                Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) if indents_prose => {
                    ranges.extend(backticked(body, range));
                }
                Event::Code(_) | Event::Start(Tag::CodeBlock(_)) => ranges.push(range),
                _ => {}
            }
        }
        Self(ranges)
    }

    /// Where `opening` occurs outside code.
    pub fn find<'a>(&'a self, body: &'a str, opening: &'a str) -> impl Iterator<Item = usize> + 'a {
        body.match_indices(opening).map(|(start, _)| start).filter(|start| !self.contains(*start))
    }

    fn contains(&self, at: usize) -> bool {
        let next = self.0.get(self.0.partition_point(|range| range.end <= at));
        next.is_some_and(|range| range.contains(&at))
    }
}

/// The stretches between backticks. A fence's three open one, and close one.
fn backticked(body: &str, within: Range<usize>) -> Vec<Range<usize>> {
    let ticks: Vec<_> =
        body[within.clone()].match_indices('`').map(|(at, _)| within.start + at).collect();
    ticks.as_chunks().0.iter().map(|[start, end]| *start..*end).collect()
}

/// Whether `body` is worth parsing for comments.
pub(super) fn may_be_in(body: &str) -> bool {
    body.contains('{') || body.contains("<!--") || body.contains("]:")
}

/// Those of Markdown, and those of the templates that it may pass through.
pub(super) fn in_markdown(body: &str, code: &Code) -> Vec<Range<usize>> {
    let mut spans = in_template(body, code);
    spans.extend(DELIMITERS.iter().flat_map(|delimiters| delimited(body, code, delimiters)));
    spans.extend(unused_definitions(body, code));
    spans
}

/// Liquid's comments and conditions, and Hugo's `comment` shortcode.
pub(super) fn in_template(body: &str, code: &Code) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    // The start of the hidden block that is open, its tag's name, and how many of that name are open.
    let mut hidden: Option<(usize, &str, usize)> = None;
    for (range, words) in template_tags(body) {
        let (name, condition) = words.split_once(char::is_whitespace).unwrap_or((words, ""));
        match &mut hidden {
            Some((_, own, depth)) if name == *own => *depth += 1,
            Some((start, own, depth))
                if name.strip_prefix("end").or(name.strip_prefix('/')) == Some(own) =>
            {
                *depth -= 1;
                if *depth == 0 {
                    spans.push(*start..range.end);
                    hidden = None;
                }
            }
            Some(_) => {}
            None if code.contains(range.start) => {}
            None if name.starts_with('#') => spans.push(range),
            None if hides(name, condition) => hidden = Some((range.start, name, 1)),
            None => {}
        }
    }
    spans.extend(hidden.map(|(start, ..)| start..body.len()));
    spans
}

/// A condition hides its block if it is never true, or if it asks who reads or where the site runs.
fn hides(tag: &str, condition: &str) -> bool {
    let mut words = condition.split(|c: char| !c.is_alphanumeric() && c != '_');
    match (tag, condition.trim()) {
        ("comment" | "doc", _) | ("if", "false" | "False" | "nil" | "0") | ("unless", "true") => {
            true
        }
        ("if" | "unless", _) => {
            words.any(|word| matches!(word, "visitor" | "environment") || marks::is_private(word))
        }
        _ => false,
    }
}

/// Each `{% … %}`, `{{< … >}}` and `{{% … %}}`, with the words in it.
fn template_tags(body: &str) -> Vec<(Range<usize>, &str)> {
    let mut tags = Vec::new();
    for (opening, closing) in [("{%", "%}"), ("{{<", ">}}")] {
        let ends = Vec::from_iter(body.match_indices(closing).map(|(at, _)| at));
        for (start, _) in body.match_indices(opening) {
            let inside = start + opening.len();
            let Some(&end) = ends.get(ends.partition_point(|end| *end < inside)) else { break };
            let braces =
                usize::from(body[..start].ends_with('{') && body[end..].starts_with("%}}"));
            let words = body[inside..end].trim_matches(['-', '+']).trim();
            // Only its start matters, and an opening that is never closed must not cost the whole text.
            tags.push((
                start - braces..end + closing.len() + braces,
                &words[..words.floor_char_boundary(200)],
            ));
        }
    }
    tags.sort_unstable_by_key(|(range, _)| range.start);
    tags
}

fn delimited(
    body: &str,
    code: &Code,
    &(opening, closing, may_stay_open): &(&str, &str, bool),
) -> Vec<Range<usize>> {
    if !body.contains(opening) {
        return Vec::new();
    }
    let ends = Vec::from_iter(body.match_indices(closing).map(|(at, _)| at));
    let comment = |start: usize| {
        if opening == "{#" && is_anchor(&body[start + 2..]) {
            return None;
        }
        // `<!-->` is a whole comment.
        match ends.get(ends.partition_point(|end| *end < start + 2)) {
            Some(end) => Some(
                start..end + closing.len() + closing_braces(&body[end + closing.len()..], closing),
            ),
            None => unclosed(body, start).filter(|_| may_stay_open),
        }
    };
    code.find(body, opening).filter_map(comment).collect()
}

/// The length of the rest of a closing that has several spellings, such as `*/ -}}` and `{:/comment}`.
fn closing_braces(after: &str, closing: &str) -> usize {
    let endings: &[&str] = match closing {
        "*/" => &["}}", " -}}"],
        "{:/" => &["}", "comment}"],
        _ => &[],
    };
    endings.iter().find(|ending| after.starts_with(**ending)).map_or(0, |ending| ending.len())
}

/// Whether `{#` starts a heading's id, as in `{#setup}` and `{#setup .wide}`.
fn is_anchor(after: &str) -> bool {
    let end = after.find(['{', '}', '\n']);
    !after.starts_with(char::is_whitespace)
        && end.is_some_and(|end| after[end..].starts_with('}') && !after[..end].ends_with('#'))
}

/// What is never closed hides the rest only from the start of a line. Elsewhere it is a mention.
pub(super) fn unclosed(text: &str, start: usize) -> Option<Range<usize>> {
    let before = text[..start].trim_end_matches(' ');
    (before.is_empty() || before.ends_with('\n')).then_some(start..text.len())
}

/// A link definition that nothing uses shows nothing, so `[//]: # (a note)` is Markdown's comment.
fn unused_definitions(body: &str, code: &Code) -> Vec<Range<usize>> {
    if !body.contains("]:") {
        return Vec::new();
    }
    let labels = body.split('[').skip(1).filter_map(|rest| rest.split_once(']'));
    let used: HashSet<_> = labels
        .filter(|(_, after)| !after.starts_with(':'))
        .map(|(label, _)| label.to_lowercase())
        .collect();
    let is_unused = |label: &str| !label.starts_with('^') && !used.contains(&label.to_lowercase());
    let parser = markdown::parser(body);
    let definitions = parser.reference_definitions().iter().filter(|(label, _)| is_unused(label));
    let mut spans: Vec<_> = definitions.map(|(_, definition)| definition.span.clone()).collect();
    // The parser keeps only the first of a label, and authors bend the syntax.
    let mut offset = 0;
    for paragraph in body.split_inclusive("\n\n") {
        let paragraph_end = offset + paragraph.trim_end().len();
        for line in paragraph.split_inclusive('\n') {
            let start = offset + line.len() - line.trim_start().len();
            offset += line.len();
            let Some((label, target)) =
                line.trim().strip_prefix('[').and_then(|rest| rest.split_once("]:"))
            else {
                continue;
            };
            let target = target.trim_start();
            let is_note = matches!(label, "//" | "comment")
                || target.starts_with("# ")
                || target.starts_with("<>");
            if is_note && is_unused(label) && !code.contains(start) {
                let goes_on = target.matches('(').count() > target.matches(')').count();
                spans.push(start..if goes_on { paragraph_end } else { start + line.trim().len() });
            }
        }
    }
    spans
}
