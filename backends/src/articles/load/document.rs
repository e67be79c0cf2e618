//! Markdown, MDX and HTML files: one article each.

use serde_json::{Map, Value};

use super::collector::Collector;
use super::files::{Format, SourceFile};
use super::layout::Document;
use super::marks::Mark;
use super::{Record, Source, data, html, unseen};
use crate::text::{self, Place, Problem};

pub(super) fn read(
    file: &SourceFile,
    source: &Source,
    collector: &mut Collector<'_>,
) -> Result<(), Problem> {
    let (text, place) = (text::read(&file.path, source.encoding)?, Place::of(&file.path).at(1));
    let (mut values, rest) = front_matter(&text, &place)?;
    let (body, page_title) = match file.format {
        Format::Html => html::page(rest, &mut values).map_err(|message| place.problem(message))?,
        Format::Mdx => (
            unseen::strip_markdown(&unseen::without_comments(&without_imports(rest), "{/*", "*/}")),
            None,
        ),
        _ => (unseen::strip_markdown(&rest.replace("#\u{a0}", "# ")), None),
    };
    let cascades = values
        .get("cascade")
        .map(|all| all.as_array().map_or(std::slice::from_ref(all), Vec::as_slice));
    if let Some(reason) = cascades
        .into_iter()
        .flatten()
        .find_map(|cascade| Mark::Wrapper.objection("cascade", cascade, &source.public))
    {
        return Err(place.problem(format!("`cascade` says of other files that {reason}; mark each of them, or move them under `drafts/`")));
    }
    let id = file.id();
    let document = Document {
        folder: id.split_once('/').map(|(folder, _)| folder.to_owned()),
        last_resort_title: page_title
            .unwrap_or_else(|| id.rsplit('/').next().unwrap_or_default().replace(['-', '_'], " ")),
        body,
        id,
    };
    collector.admit(&Record { place, values }, Some(document));
    Ok(())
}

/// Front matter that cannot be read is an error, since it may be what says `draft: true`.
fn front_matter<'a>(
    text: &'a str,
    place: &Place,
) -> Result<(Map<String, Value>, &'a str), Problem> {
    let start = text.trim_start();
    let Some((opening, rest)) =
        start.split_once('\n').filter(|(line, _)| matches!(line.trim_end(), "---" | "+++"))
    else {
        return Ok((Map::new(), text));
    };
    let (fence, before) =
        (opening.trim_end(), place.at(text::line_at(text.as_bytes(), text.len() - start.len())));
    let is_closing =
        |line: &&str| line.trim_end() == fence || (fence == "---" && line.trim_end() == "...");
    let Some(closing) = rest.split_inclusive('\n').find(is_closing) else {
        return Err(before.problem(format!(
            "the front matter is never closed; add a line with `{fence}` after it"
        )));
    };
    let length = closing.as_ptr().addr() - rest.as_ptr().addr();
    let (matter, body) = (&rest[..length], &rest[length + closing.len()..]);
    let values = match fence {
        "+++" => toml::from_str(matter).map(as_text).map_err(|error| {
            before.problem(format!("invalid TOML front matter: {}", error.message()))
        })?,
        _ => {
            data::parse_yaml(matter, &before)?.first().map_or(Value::Null, |node| node.to_strings())
        }
    };
    match values {
        Value::Object(values) => Ok((values, body)),
        Value::Null => Ok((Map::new(), body)),
        _ => {
            Err(before
                .problem("front matter needs `name: value` lines, with a space after each colon"))
        }
    }
}

/// With numbers and dates as text, as a record holds them.
fn as_text(toml: toml::Value) -> Value {
    match toml {
        toml::Value::Table(members) => {
            members.into_iter().map(|(name, value)| (name, as_text(value))).collect()
        }
        toml::Value::Array(items) => items.into_iter().map(as_text).collect(),
        toml::Value::String(text) => text.into(),
        toml::Value::Datetime(date) => date.to_string().into(),
        toml::Value::Integer(number) => number.to_string().into(),
        toml::Value::Float(number) => number.to_string().into(),
        toml::Value::Boolean(flag) => flag.into(),
    }
}

fn without_imports(mdx: &str) -> String {
    let mut in_code = false;
    let is_kept = |block: &&str| {
        let is_script = !in_code
            && ["import ", "export "]
                .iter()
                .any(|keyword| block.trim_start_matches('\n').starts_with(keyword));
        in_code ^= block.matches("```").count() % 2 == 1;
        !is_script
    };
    mdx.split_inclusive("\n\n").filter(is_kept).collect()
}
