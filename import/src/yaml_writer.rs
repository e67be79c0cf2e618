//! YAML as a person would write a catalog: short things on one line, and blank lines between entries.

use serde_json::Value;

const WIDTH: usize = 100;

/// `text` as a scalar that reads back as that text, in a block or in brackets.
pub fn scalar(text: &str) -> String {
    let is_plain = text.starts_with(|c: char| {
        c.is_ascii_alphabetic() || c == '/' || c == '_' || text.starts_with("../")
    }) && !text.ends_with(' ')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || " _-./()'".contains(c))
        && !["true", "false", "null", "yes", "no", "on", "off", "y", "n"]
            .contains(&text.to_lowercase().as_str());
    if is_plain {
        return text.to_owned();
    }
    let escape = |c: char| {
        if c.is_control()
            || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
        {
            format!("\\u{:04x}", u32::from(c))
        } else {
            c.to_string()
        }
    };
    Value::from(text).to_string().chars().map(escape).collect()
}

fn flow(value: &Value) -> String {
    match value {
        Value::String(text) => scalar(text),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", "))
        }
        Value::Object(members) if !members.is_empty() => {
            format!(
                "{{ {} }}",
                members
                    .iter()
                    .map(|(name, value)| format!("{}: {}", scalar(name), flow(value)))
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        }
        other => other.to_string(),
    }
}

/// A mapping as a whole document.
pub(crate) fn document(root: &Value) -> String {
    let mut out = String::new();
    block(root, 0, &mut out);
    out
}

/// Whether it is whole lines that read back the same under `|`.
fn is_fit_for_block(text: &str) -> bool {
    let is_plain = |c: char| c == '\n' || c == ' ' || c.is_ascii_graphic() || c.is_alphanumeric();
    text.ends_with('\n')
        && !text.ends_with("\n\n")
        && text.starts_with(char::is_alphabetic)
        && text.chars().all(is_plain)
}

fn block(mapping: &Value, depth: usize, out: &mut String) {
    for (index, (name, value)) in catalogen_formats::json::members(mapping).enumerate() {
        let has_members = value.as_object().is_some_and(|members| !members.is_empty());
        if has_members && depth < 2 && index > 0 {
            out.push('\n');
        }
        let key = format!("{}{}:", "  ".repeat(depth), scalar(name));
        if let Some(text) = value.as_str().filter(|text| is_fit_for_block(text)) {
            let indent = "  ".repeat(depth + 1);
            out.extend([key.as_str(), " |\n"]);
            text.lines().for_each(|line| out.extend([indent.as_str(), line, "\n"]));
            continue;
        }
        let line = match value.as_str() {
            // Outside brackets, a comma and a final `?` need no quotes.
            Some(text) if !scalar(&text.replace([',', '?', ';'], ".")).starts_with('"') => {
                Some(text.to_owned())
            }
            _ if has_members
                && (depth < 2 || ["params", "fields", "sql"].contains(&name.as_str())) =>
            {
                None
            }
            _ => Some(flow(value)).filter(|line| !has_members || key.len() + line.len() < WIDTH),
        };
        out.extend([
            key.as_str(),
            if line.is_some() { " " } else { "" },
            line.as_deref().unwrap_or_default(),
            "\n",
        ]);
        if line.is_none() {
            block(value, depth + 1, out);
        }
    }
}
