//! Text from a document or a schema, as short plain text and as names.

use catalogen_contract::is_hidden;
use heck::ToSnakeCase;

const MAX_SERVER_NAME_LENGTH: usize = 14;

pub(crate) fn snake(text: &str) -> String {
    text.replace(|c: char| !c.is_ascii_alphanumeric(), " ").to_snake_case()
}

pub(crate) fn server_name(title: &str) -> String {
    let longest = MAX_SERVER_NAME_LENGTH;
    let words = snake(title);
    let mut name = String::new();
    for word in words.split('_').filter(|word| {
        word.starts_with(char::is_alphabetic)
            && !["api", "open", "rest", "the", "swagger"].contains(word)
    }) {
        if !name.is_empty() && name.len() + 1 + word.len() > longest {
            break;
        }
        name.extend([if name.is_empty() { "" } else { "_" }, &word[..word.len().min(longest)]]);
    }
    if name.is_empty() || catalogen_spec::RESERVED_NAMES.contains(&name.as_str()) {
        "service".to_owned()
    } else {
        name
    }
}

/// Markdown or HTML as one line of at most `longest` characters, ending with a sentence where it can.
pub(crate) fn plain(markup: &str, longest: usize) -> String {
    let start = &markup[..markup.floor_char_boundary(longest * 8)];
    let shown = catalogen_articles::plain_text(start).replace(is_hidden, "");
    // Tags of documentation sites, such as `{% admonition %}`.
    let untagged = shown.split("{%").enumerate().map(|(index, piece)| {
        if index == 0 { piece } else { piece.split_once("%}").map_or("", |(_, rest)| rest) }
    });
    let line = untagged.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
    let Some((end, _)) = line.char_indices().nth(longest) else { return line };
    match (line[..end].rfind(". ").filter(|stop| *stop > end / 4), line[..end].rfind(' ')) {
        (Some(stop), _) => line[..=stop].to_owned(),
        (None, space) => format!("{}…", &line[..space.unwrap_or(end)]),
    }
}

/// `text` where a request reads `{name}` as a parameter.
pub(crate) fn literal(text: &str) -> String {
    catalogen_backends::rest::Pattern::from(text)
        .placeholders()
        .fold(text.to_owned(), |text, name| {
            text.replace(&format!("{{{name}}}"), &format!("{{{{{name}}}}}"))
        })
}
