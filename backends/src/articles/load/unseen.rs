//! Takes out what readers of the published page never see, since authors leave notes there.

use std::collections::HashMap;
use std::ops::Range;

use htmd::HtmlToMarkdown;
use htmd::node::Node;
use pulldown_cmark::{Event, Tag};

use crate::articles::markdown;

const EMPTY_ELEMENTS: [&str; 9] =
    ["br", "col", "embed", "hr", "img", "input", "link", "meta", "source"];

pub(super) fn strip_markdown(body: &str) -> String {
    let body = without_comments(body, "<!--", "-->");
    if !may_hide(&body) {
        return body;
    }
    without(&body, hidden_elements(&body))
}

/// Writes the HTML of `node` without its hidden elements, `depth` levels deep at most.
pub(super) fn write_seen(node: &Node<'_>, depth: usize, html: &mut String) {
    if is_hidden(node) {
        return;
    }
    if node.first_child().is_none() || depth == 0 {
        return html.push_str(&node.html());
    }
    html.extend(node.opening_tag());
    node.children().iter().for_each(|child| write_seen(&child, depth - 1, html));
    html.extend(node.closing_tag());
}

pub(super) fn may_hide(html: &str) -> bool {
    html.contains('<') && {
        let lower = html.to_ascii_lowercase();
        lower.contains("hidden") || lower.contains("display")
    }
}

pub(super) fn without_comments(body: &str, opening: &str, closing: &str) -> String {
    if !body.contains(opening) {
        return body.to_owned();
    }
    let ends: Vec<_> = body.match_indices(closing).map(|(at, _)| at + closing.len()).collect();
    let comment = |start| match ends.get(ends.partition_point(|end| *end <= start + closing.len()))
    {
        Some(&end) => Some(start..end),
        None => unclosed(body, start),
    };
    without(body, outside_code(body, opening).filter_map(comment).collect())
}

/// What is never closed hides the rest only from the start of a line. Elsewhere it is a mention.
fn unclosed(text: &str, start: usize) -> Option<Range<usize>> {
    let before = text[..start].trim_end_matches(' ');
    (before.is_empty() || before.ends_with('\n')).then_some(start..text.len())
}

fn outside_code(body: &str, opening: &str) -> impl Iterator<Item = usize> {
    let code: Vec<_> = (markdown::parser(body).into_offset_iter())
        .filter(|(event, _)| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))))
        .map(|(_, range)| range)
        .collect();
    body.match_indices(opening).map(|(start, _)| start).filter(move |start| {
        let next = code.get(code.partition_point(|range| range.end <= *start));
        next.is_none_or(|range| !range.contains(start))
    })
}

fn without(text: &str, mut spans: Vec<Range<usize>>) -> String {
    spans.sort_unstable_by_key(|span| span.start);
    let (mut kept, mut from) = (String::new(), 0);
    for span in spans {
        if span.start >= from {
            kept.push_str(&text[from..span.start]);
            from = span.end;
        }
    }
    kept + &text[from..]
}

/// Markdown is no tree, so its tags are paired by name.
fn hidden_elements(body: &str) -> Vec<Range<usize>> {
    let (mut hidden, mut open) = (Vec::new(), HashMap::<_, Vec<Option<usize>>>::new());
    for start in outside_code(body, "<") {
        let Some(tag) = tag_at(&body[start + 1..]) else { continue };
        let (name, attributes) = tag.split_once(char::is_whitespace).unwrap_or((tag, ""));
        let (name, end) = (name.to_ascii_lowercase(), start + tag.len() + 2);
        if let Some(name) = name.strip_prefix('/') {
            hidden.extend(open.get_mut(name).and_then(Vec::pop).flatten().map(|start| start..end));
        } else if EMPTY_ELEMENTS.contains(&name.as_str()) || tag.ends_with('/') {
            hidden.extend(hide(attributes).then_some(start..end));
        } else {
            open.entry(name).or_default().push(hide(attributes).then_some(start));
        }
    }
    for (name, starts) in open {
        hidden.extend(starts.into_iter().flatten().filter_map(|start| match name.as_str() {
            "dd" | "dt" | "li" | "p" | "td" | "tr" => {
                Some(start..body[start..].find("\n\n").map_or(body.len(), |length| start + length))
            }
            "aside" | "details" | "div" | "section" | "span" | "table" => unclosed(body, start),
            // Such as `<your hidden key>`.
            _ => None,
        }));
    }
    hidden
}

/// What stands before the `>` that ends a tag.
fn tag_at(text: &str) -> Option<&str> {
    let mut is_quoted = false;
    let end = text.find(|c| {
        is_quoted ^= c == '"';
        c == '<' || (c == '>' && !is_quoted)
    })?;
    text[end..].starts_with('>').then(|| &text[..end])
}

fn hide(attributes: &str) -> bool {
    let tag = format!("<i {attributes}>");
    may_hide(&tag)
        && HtmlToMarkdown::new()
            .html_to_tree(&tag)
            .is_ok_and(|tree| tree.root().find(is_hidden).is_some())
}

/// A closed tab or accordion is hidden too, but any reader can open it; and a script shows the page.
fn is_hidden(node: &Node<'_>) -> bool {
    let style = node.attr("style").map(|style| style.replace(' ', "").to_lowercase());
    (node.attr("hidden").is_some_and(|value| &*value != "{false}")
        || style.is_some_and(|style| style.contains("display:none")))
        && node.attr("role").is_none_or(|role| !matches!(&*role, "tabpanel" | "region"))
        && !matches!(node.tag_name(), Some("html" | "body"))
}
