//! A server's documentation, from its manifest: Markdown, one HTML page, and `llms.txt`.

mod example;
mod matching;
mod records;
mod rows;
mod schema;
mod view;

use std::io;
use std::path::Path;

use catalogen_rules::Invalid;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment};
use serde_json::Value;

use crate::output::File;
pub(crate) use view::view;

const TEMPLATES: [(&str, &str); 3] = [
    ("tools.md", include_str!("../../templates/docs/tools.md.jinja")),
    ("index.html", include_str!("../../templates/docs/index.html.jinja")),
    ("llms.txt", include_str!("../../templates/docs/llms.txt.jinja")),
];

/// The page has these within it, so that it is one file.
const PARTS: [(&str, &str); 2] = [
    ("page.css", include_str!("../../templates/docs/page.css")),
    ("page.js", include_str!("../../templates/docs/page.js")),
];

/// The three files. Beyond what a server lists, `manifest` can have `hosts` and `variables`, and
/// each tool `exampleArguments`.
///
/// A `NAME.jinja` in `templates` replaces the built-in template of `NAME`, which
/// it can extend as `default/NAME`.
pub fn files(manifest: &Value, templates: Option<&Path>) -> io::Result<Vec<File>> {
    let explain = |error: minijinja::Error| io::Error::other(format!("{error}"));
    let own = |name: &str| {
        templates.map(|folder| folder.join(format!("{name}.jinja"))).filter(|path| path.exists())
    };
    if let Some(folder) =
        templates.filter(|_| TEMPLATES.iter().all(|(name, _)| own(name).is_none()))
    {
        return Err(io::Error::other(Invalid::new(
            format!("`{}` has no template", folder.display()),
            "add tools.md.jinja, index.html.jinja or llms.txt.jinja",
        )));
    }
    let mut environment = environment();
    for (name, source) in PARTS {
        environment.add_template(name, source).map_err(explain)?;
    }
    let server = minijinja::Value::from(Serde(view(manifest)));
    let mut files = Vec::new();
    for (name, built_in) in TEMPLATES {
        let source = own(name).map_or_else(|| Ok(built_in.to_owned()), std::fs::read_to_string)?;
        environment
            .add_template_owned(format!("default/{name}"), built_in)
            .and_then(|()| environment.add_template_owned(name, source))
            .map_err(explain)?;
        files.push(File::new(
            name,
            environment
                .get_template(name)
                .and_then(|template| template.render(server.clone()))
                .map_err(explain)?,
        ));
    }
    Ok(files)
}

/// With the filters `text`, `line`, `code`, `cell_code` and `fenced`, which keep any text as text in Markdown.
pub fn environment() -> Environment<'static> {
    let mut environment = Environment::new();
    let syntax = SyntaxConfig::builder()
        .trim_blocks(true)
        .lstrip_blocks(true)
        .keep_trailing_newline(true)
        .build();
    environment.set_syntax(syntax.expect("the default delimiters"));
    environment.set_auto_escape_callback(|name| {
        if name.ends_with(".html") { AutoEscape::Html } else { AutoEscape::None }
    });
    environment.add_filter("text", text);
    environment.add_filter("code", code);
    environment.add_filter("cell_code", |words: &str| code(words).replace('|', r"\|"));
    environment.add_filter("fenced", fenced);
    environment
        .add_filter("line", |words: &str| words.split_whitespace().collect::<Vec<_>>().join(" "));
    environment
}

/// On one line, so that it is safe in a paragraph, a heading and a table alike.
fn text(words: &str) -> String {
    let lines: Vec<_> = words.lines().map(str::trim).collect();
    let mut escaped = String::new();
    let mut previous = ' ';
    for (index, c) in lines.join("\n").trim().chars().enumerate() {
        let opens_block = (index == 0 && "#+-=".contains(c))
            || (".)".contains(c)
                && index > 0
                && escaped.bytes().all(|digit| digit.is_ascii_digit()));
        match c {
            '\n' => escaped += "<br>",
            // mdBook reads `{{#include}}` even where Markdown would not.
            '{' if previous == '{' => escaped += "&#123;",
            '_' if previous.is_alphanumeric() => escaped.push(c),
            _ if opens_block || r"\`*_[]<>|~&$".contains(c) => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
        previous = c;
    }
    escaped
}

fn fence(words: &str, shortest: usize) -> String {
    "`".repeat(words.split(|c| c != '`').map(|run| run.len() + 1).max().unwrap_or(0).max(shortest))
}

fn code(words: &str) -> String {
    let fence = fence(words, 1);
    let pad = if words.contains('`') || words.is_empty() { " " } else { "" };
    format!("{fence}{pad}{}{pad}{fence}", words.replace(['\n', '\r'], " ").replace("{{#", "{{ #"))
}

fn fenced(json: &str) -> String {
    let fence = fence(json, 3);
    format!("{fence}json\n{}\n{fence}", json.replace("{{#", r"{{\u0023"))
}
