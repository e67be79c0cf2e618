//! Descriptions, from doc comments.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Attribute;

use crate::options::{self, Options};

/// From the first of these on, a doc comment is for programmers.
const RUSTDOC_SECTIONS: [&str; 5] = ["# Errors", "# Example", "# Examples", "# Panics", "# Safety"];

const ARGUMENT_SECTIONS: [&str; 2] = ["Arguments", "Parameters"];

/// A doc comment.
pub enum Docs {
    Lines(Vec<String>),
    /// Such as `#[doc = include_str!(…)]`.
    Expression(TokenStream),
}

impl Docs {
    pub fn read(attributes: &[Attribute]) -> Self {
        let docs = attributes.iter().filter(|attribute| attribute.path().is_ident("doc"));
        let values: Vec<_> =
            docs.filter_map(|doc| Some(&doc.meta.require_name_value().ok()?.value)).collect();
        let Some(texts) = values
            .iter()
            .map(|value| Some(options::text(value)?.value()))
            .collect::<Option<Vec<_>>>()
        else {
            return Self::Expression(quote!(::core::concat!(#(#values, "\n"),*).trim()));
        };
        let joined = texts.join("\n");
        let lines = joined.lines().map(|line| line.strip_prefix(' ').unwrap_or(line).trim_end());
        Self::Lines(lines.map(String::from).collect())
    }

    /// Removes the item of the section `# Arguments` that has one of `names`, and gives its text.
    /// The heading goes with the last item.
    pub fn take_argument(&mut self, names: &[&str]) -> Option<TokenStream> {
        let Self::Lines(lines) = self else { return None };
        let heading = lines.iter().position(|line| {
            line.starts_with('#') && ARGUMENT_SECTIONS.contains(&line.trim_matches(['#', ' ', ':']))
        })?;
        let section = |lines: &[String]| {
            heading + 1
                ..(heading + 1..lines.len())
                    .find(|at| lines[*at].starts_with('#'))
                    .unwrap_or(lines.len())
        };
        let (start, first) = section(lines).find_map(|at| {
            let (name, text) = list_item(&lines[at])?;
            names.contains(&name).then(|| (at, text.to_owned()))
        })?;
        let further = lines[start + 1..].iter().take_while(|line| line.starts_with(' ')).count();
        let rest = Vec::from_iter(lines.drain(start..=start + further).skip(1));
        let parts = [first.as_str()].into_iter().chain(rest.iter().map(|line| line.trim()));
        let text = Vec::from_iter(parts).join(" ");
        let left = section(lines);
        if lines[left.clone()].iter().all(String::is_empty) {
            lines.drain(heading..left.end);
        }
        Some(text.trim()).filter(|text| !text.is_empty()).map(|text| text.to_token_stream())
    }

    /// An expression for the description: the option if it is given, and else the doc comment.
    pub fn description(self, options: &Options) -> Option<TokenStream> {
        match (options.value("description"), self) {
            (Some(description), _) => Some(description.to_token_stream()),
            (None, Self::Expression(expression)) => Some(expression),
            (None, Self::Lines(lines)) => {
                let for_model =
                    lines.into_iter().take_while(|line| !RUSTDOC_SECTIONS.contains(&line.as_str()));
                let text = Vec::from_iter(for_model).join("\n");
                Some(text.trim()).filter(|text| !text.is_empty()).map(|text| text.to_token_stream())
            }
        }
    }
}

/// The name and the text of a line such as ``* `path` - Where it is.``
fn list_item(line: &str) -> Option<(&str, &str)> {
    let item = line.strip_prefix(['*', '-'])?.trim_start_matches([' ', '`', '*']);
    let end = item.find(['`', '*', ':', ' ']).unwrap_or(item.len());
    let text = item[end..].trim_start_matches(['`', '*']).trim_start();
    Some((&item[..end], text.strip_prefix([':', '-', '–', '—']).unwrap_or(text).trim_start()))
}
