//! Schemas as trees of records, for the page. A record that occurs in several places is kept once.

use std::collections::{BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use catalogen_formats::json::{is_required, items, members, resolved};
use catalogen_rules::schema::references;
use catalogen_spec::identifiers::Names;
use serde::Serialize;
use serde_json::Value;

use super::schema::{field, forms};

#[derive(Serialize)]
pub(super) struct Record {
    /// Only a shared one has a name.
    name: Option<String>,
    /// Each with `records`: the indices of those that its value can be or hold.
    fields: Vec<Value>,
    #[serde(skip)]
    likely_name: String,
}

#[derive(Default)]
pub(super) struct Records {
    pub all: Vec<Record>,
    by_content: HashMap<u64, usize>,
    names: Names,
}

impl Records {
    /// The parameters of an item, which are never shared.
    pub fn parameters(&mut self, root: &Value) -> Vec<Value> {
        let own = forms(root, root).into_iter();
        own.flat_map(|form| self.fields(form, root)).collect()
    }

    /// The records that a value of `schema` can be or hold. `name` is that of its place.
    pub fn within(&mut self, schema: &Value, root: &Value, name: &str) -> Vec<usize> {
        let mut found = Vec::new();
        let mut seen = Vec::<&Value>::new();
        let mut open = vec![(schema, name)];
        while let Some((schema, name)) = open.pop() {
            let name = references::name(schema).unwrap_or(name);
            let schema = resolved(schema, root);
            if seen.iter().any(|known| std::ptr::eq(*known, schema)) {
                continue;
            }
            seen.push(schema);
            if members(&schema["properties"]).next().is_some() {
                found.push(self.add(schema, root, name));
            }
            let lists =
                ["anyOf", "oneOf", "allOf", "prefixItems"].map(|keyword| items(&schema[keyword]));
            let single = [&schema["items"], &schema["additionalProperties"]];
            let inner = lists.into_iter().flatten().chain(single).filter(|inner| inner.is_object());
            open.extend(inner.rev().map(|inner| (inner, name)));
        }
        found
    }

    fn add(&mut self, schema: &Value, root: &Value, name: &str) -> usize {
        let content = fingerprint(schema, root);
        if let Some(&index) = self.by_content.get(&content) {
            let record = &mut self.all[index];
            record.name.get_or_insert_with(|| self.names.upper_camel(&record.likely_name));
            return index;
        }
        // Its place is taken first, since it may hold itself.
        let index = self.all.len();
        self.by_content.insert(content, index);
        let likely_name = schema["title"].as_str().unwrap_or(name).to_owned();
        self.all.push(Record { name: None, fields: Vec::new(), likely_name });
        self.all[index].fields = self.fields(schema, root);
        index
    }

    fn fields(&mut self, record: &Value, root: &Value) -> Vec<Value> {
        let describe = |(name, schema): (&String, &Value)| {
            let mut field = field(name, schema, root, is_required(record, name));
            field["records"] = self.within(schema, root, name).into();
            field
        };
        members(&record["properties"]).map(describe).collect()
    }
}

/// Of its fields and of all that they refer to, since two tools can give one name to different types.
fn fingerprint(record: &Value, root: &Value) -> u64 {
    let mut hasher = DefaultHasher::new();
    let mut referred = BTreeSet::new();
    let mut open = vec![&record["properties"], &record["required"]];
    while let Some(value) = open.pop() {
        match value {
            Value::Object(members) => {
                members.keys().for_each(|key| key.hash(&mut hasher));
                open.extend(members.values());
            }
            Value::Array(items) => {
                items.len().hash(&mut hasher);
                open.extend(items);
            }
            scalar => scalar.hash(&mut hasher),
        }
        if value["$ref"].as_str().is_some_and(|reference| referred.insert(reference)) {
            open.push(resolved(value, root));
        }
    }
    hasher.finish()
}
