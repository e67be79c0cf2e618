//! HTML as Markdown.

use std::collections::HashMap;
use std::sync::LazyLock;

use htmd::HtmlToMarkdown;
use htmd::node::{Node, Tree};
use htmd::options::{BulletListMarker, NestingDepthLimit, Options};
use serde_json::{Map, Value};

use super::{comments, unseen};
use crate::articles::markdown::{closed_tags, is_placeholder, tag_name};

const DEEPEST: usize = 200;
/// The parser looks through all open elements at each tag, and a table has every column in each row.
const MAX_OPEN_ELEMENTS: usize = 1000;
const MAX_TABLE_COLUMNS: usize = 500;
/// Elements that hold nothing, or that the next of their kind closes.
const NEVER_NESTED: [&str; 28] = [
    "a", "area", "base", "br", "circle", "col", "colgroup", "dd", "dt", "embed", "hr", "img",
    "input", "li", "link", "meta", "option", "p", "param", "path", "source", "tbody", "td", "th",
    "thead", "tr", "track", "wbr",
];
const NOT_CONTENT: [&str; 10] =
    ["head", "title", "script", "style", "template", "noscript", "nav", "footer", "svg", "iframe"];

static CONVERTER: LazyLock<HtmlToMarkdown> = LazyLock::new(|| {
    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        nesting_depth_limit: NestingDepthLimit::Error(DEEPEST),
        // Otherwise one long cell is repeated as spaces in every row.
        pad_table_cells: false,
        ..Options::default()
    };
    HtmlToMarkdown::builder().options(options).skip_tags(NOT_CONTENT.into()).build()
});

/// Refuses, in one pass, the shapes that take the parser more than linear time.
fn check_shape(html: &str) -> Result<(), String> {
    let mut open = HashMap::<String, usize>::new();
    let mut depth = 0;
    let mut columns = 0;
    let mut in_script = false;
    for tag in html.split('<').skip(1) {
        let is_closing = tag.starts_with('/');
        let name = tag_name(&tag[usize::from(is_closing)..]);
        match name.as_str() {
            "script" | "style" => in_script = !is_closing,
            _ if in_script => {}
            "tr" | "table" => columns = 0,
            "td" | "th" => columns += usize::from(!is_closing),
            name if name.is_empty() || NEVER_NESTED.contains(&name) => {}
            _ if is_closing => {
                let count = open.entry(name).or_default();
                depth -= usize::from(*count > 0);
                *count = count.saturating_sub(1);
            }
            // Only SVG's elements can close themselves.
            _ if open.get("svg").is_some_and(|count| *count > 0) && tag.contains("/>") => {}
            _ => {
                *open.entry(name).or_default() += 1;
                depth += 1;
            }
        }
        if depth > MAX_OPEN_ELEMENTS {
            return Err(format!(
                "the HTML has over {MAX_OPEN_ELEMENTS} elements open at once; close its tags"
            ));
        }
        if columns > MAX_TABLE_COLUMNS {
            return Err(format!(
                "a table has over {MAX_TABLE_COLUMNS} columns; start each row with `<tr>`"
            ));
        }
    }
    Ok(())
}

/// The tree of what a reader sees.
fn parsed(html: &str) -> Result<Tree, String> {
    check_shape(html)?;
    let parse = |html: &str| CONVERTER.html_to_tree(html).map_err(|error| error.to_string());
    let tree = parse(html)?;
    if !unseen::may_hide(html) {
        return Ok(tree);
    }
    // A tree cannot be changed.
    let mut seen = String::new();
    unseen::write_seen(&tree.root(), 2 * DEEPEST, &mut seen);
    parse(&seen)
}

fn cleaned(markdown: std::io::Result<String>) -> Result<String, String> {
    let markdown = markdown.map_err(|error| format!("cannot convert the HTML: {error}"))?;
    Ok(markdown.replace('\u{a0}', " ").trim().to_owned())
}

/// What readers see of `text`, converted if it is HTML. Plain text and Markdown may mention a tag.
pub(super) fn if_any(text: String) -> Result<String, String> {
    if !text.contains('<') {
        return Ok(if comments::may_be_in(&text) {
            unseen::strip_markdown(&text).trim().to_owned()
        } else {
            text
        });
    }
    let lower = text.to_lowercase();
    let has = |tags: &str| tags.split(' ').any(|tag| lower.contains(tag));
    let has_blocks =
        has("</p> <br </div> </li> </h </td> </table> </ul> </ol>") || lower.starts_with("<p>");
    let is_markdown = !text.starts_with('<')
        && (text.contains('`') || text.contains("](") || text.contains("\n\n"));
    if is_markdown || !(has_blocks || has("</a> </span> </strong> </b> </em> <img")) {
        return Ok(unseen::strip_markdown(&text).trim().to_owned());
    }
    let html = with_placeholders_escaped(&unseen::strip_template(&text));
    let html = if has_blocks { html } else { html.replace('\n', "<br>") };
    cleaned(CONVERTER.convert(&parsed(&html)?))
}

fn with_placeholders_escaped(html: &str) -> String {
    let (closed, mut parts) = (closed_tags(html), html.split('<'));
    let mut escaped = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        escaped.extend([if is_placeholder(part, &closed) { "&lt;" } else { "<" }, part]);
    }
    escaped
}

/// A page's main content and its `<title>`. Its `<meta>` values are added to `values`.
pub(super) fn page(
    html: &str,
    values: &mut Map<String, Value>,
) -> Result<(String, Option<String>), String> {
    let tree = parsed(html)?;
    let mut title = None;
    let mut content = None;
    survey(&tree.root(), 0, &mut |node| {
        let attributes = node.attrs();
        let attribute = |name| attributes.get(name).map(String::from);
        let mut set = |name: &str, value: Option<String>| {
            if let Some(value) = value {
                values.entry(name).or_insert(value.into());
            }
        };
        match (node.tag_name(), attribute("name").map(|name| name.to_lowercase()).as_deref()) {
            (Some("html"), _) => set("lang", attribute("lang")),
            (Some("link"), _) if attribute("rel").as_deref() == Some("canonical") => {
                set("url", attribute("href"))
            }
            (Some("meta"), Some("robots")) => {
                let rules = attribute("content").unwrap_or_default().to_lowercase();
                set(
                    "noindex",
                    (rules.contains("noindex") || rules.trim() == "none")
                        .then(|| "true".to_owned()),
                )
            }
            (Some("meta"), Some(name)) => set(name, attribute("content")),
            (Some("title"), _) if title.is_none() => {
                title = node.first_child().and_then(|text| Some(text.text()?.trim().to_owned()))
            }
            (Some("main"), _) if content.is_none() => content = Some(CONVERTER.convert(node)),
            _ => {}
        }
    });
    Ok((cleaned(content.unwrap_or_else(|| CONVERTER.convert(&tree)))?, title))
}

fn survey(node: &Node<'_>, depth: usize, visit: &mut impl FnMut(&Node<'_>)) {
    visit(node);
    if depth < DEEPEST {
        node.children().iter().for_each(|child| survey(&child, depth + 1, visit));
    }
}
