//! A schema as a flat table with dotted names, for Markdown.

use catalogen_formats::json::members;
use serde_json::Value;

use super::schema::{field, forms, is_required_in_all};

const MAX_DEPTH: usize = 6;
/// A type that is used in many places is repeated at each, so a table could have no end.
const MAX_ROWS: usize = 300;

pub(super) struct Table<'a> {
    root: &'a Value,
    pub rows: Vec<Value>,
    /// Whether some fields have no row.
    pub is_cut: bool,
    /// The objects being laid out, so that a recursive type ends.
    open: Vec<&'a Value>,
}

impl<'a> Table<'a> {
    /// It goes as deep as there is room for, so the outer fields are all there.
    pub fn of(root: &'a Value) -> Self {
        let down_to = |levels| {
            let mut table = Self { root, rows: Vec::new(), is_cut: false, open: Vec::new() };
            table.fields(root, "", levels);
            table
        };
        let mut table = down_to(1);
        for levels in 2..=MAX_DEPTH + 1 {
            match table.is_cut.then(|| down_to(levels)) {
                Some(deeper) if deeper.rows.len() <= MAX_ROWS => table = deeper,
                _ => break,
            }
        }
        table
    }

    fn fields(&mut self, schema: &'a Value, path: &str, levels: usize) {
        let forms = forms(schema, self.root);
        for &form in &forms {
            if self.open.iter().any(|open| std::ptr::eq(*open, form)) {
                continue;
            }
            self.open.push(form);
            for (name, member) in members(&form["properties"]) {
                if levels == 0 {
                    self.is_cut = true;
                    break;
                }
                let path = if path.is_empty() { name.clone() } else { format!("{path}.{name}") };
                self.rows.push(field(&path, member, self.root, is_required_in_all(&forms, name)));
                self.fields(member, &path, levels - 1);
            }
            for (keyword, suffix) in [("items", "[]"), ("additionalProperties", ".*")] {
                if form[keyword].is_object() {
                    self.fields(&form[keyword], &format!("{path}{suffix}"), levels);
                }
            }
            self.open.pop();
        }
    }
}
