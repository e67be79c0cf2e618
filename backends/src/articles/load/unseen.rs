//! Takes out what readers of the published page never see, since authors leave notes there.

use std::collections::HashMap;
use std::ops::Range;

use htmd::HtmlToMarkdown;
use pulldown_cmark::{Event, Tag};

use crate::articles::markdown;

const EMPTY_ELEMENTS: [&str; 9] =
    ["br", "col", "embed", "hr", "img", "input", "link", "meta", "source"];

pub(super) fn strip_markdown(body: &str) -> String {
    let body = without_comments(body, "<!--", "-->");
    if !may_hide(&body) {
        return body;
    }
    without(&body, hidden_elements(&body, outside_code(&body, "<")))
}

/// `html` must close each element that it opens.
pub(super) fn strip_html(html: &str) -> String {
    without(html, hidden_elements(html, html.match_indices('<').map(|(start, _)| start)))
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
        !body[..*start].ends_with('\\') && next.is_none_or(|range| !range.contains(start))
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

/// `starts` are where a tag may start.
fn hidden_elements(text: &str, starts: impl Iterator<Item = usize>) -> Vec<Range<usize>> {
    let (mut hidden, mut open) = (Vec::new(), HashMap::<_, Vec<Option<usize>>>::new());
    for start in starts {
        let rest = &text[start + 1..];
        let Some((tag, _)) = rest[..rest.find('<').unwrap_or(rest.len())].split_once('>') else {
            continue;
        };
        let (name, attributes) = tag.split_once(char::is_whitespace).unwrap_or((tag, ""));
        let (name, end) = (name.to_ascii_lowercase(), start + tag.len() + 2);
        if let Some(name) = name.strip_prefix('/') {
            hidden.extend(open.get_mut(name).and_then(Vec::pop).flatten().map(|start| start..end));
        } else if EMPTY_ELEMENTS.contains(&name.as_str()) || tag.ends_with('/') {
            hidden.extend(is_hidden(attributes).then_some(start..end));
        } else if name != "html" && name != "body" {
            open.entry(name).or_default().push(is_hidden(attributes).then_some(start));
        }
    }
    hidden.extend(open.into_values().flatten().flatten().filter_map(|start| unclosed(text, start)));
    hidden
}

/// A closed tab or accordion is hidden too, but any reader can open it.
fn is_hidden(attributes: &str) -> bool {
    let tag = format!("<i {attributes}>");
    let hides = |node: &htmd::node::Node<'_>| {
        let style = node.attr("style").map(|style| style.replace(' ', "").to_lowercase());
        (node.attr("hidden").is_some() || style.is_some_and(|style| style.contains("display:none")))
            && node.attr("role").is_none_or(|role| !matches!(&*role, "tabpanel" | "region"))
    };
    may_hide(&tag)
        && HtmlToMarkdown::new()
            .html_to_tree(&tag)
            .is_ok_and(|tree| tree.root().find(hides).is_some())
}
