//! Closes a struct whose fields are spread over several schemas, as when it flattens two enums.
//!
//! No one of those can be closed, so the names of all are repeated in the schema around them.

use catalogen_rules::schema::references;
use schemars::{Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

/// These describe the same value as the schema that has them.
const COMPOSITIONS: [&str; 3] = ["allOf", "anyOf", "oneOf"];
/// References can go in a circle.
const MAX_DEPTH: usize = 16;

struct Closer<'a> {
    definitions: Map<String, Value>,
    extended: &'a [String],
}

/// `extended` are the references to types that stay open, since other fields stand beside them.
pub(crate) fn close(root: &mut Schema, generator: &mut SchemaGenerator, extended: &[String]) {
    let closer = Closer { definitions: generator.definitions().clone(), extended };
    for (name, definition) in generator.definitions_mut() {
        closer.visit(definition, extended.contains(&format!("#/$defs/{name}")));
    }
    for parameter in root
        .get_mut("properties")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flat_map(Map::values_mut)
    {
        closer.visit(parameter, false);
    }
}

fn parts(schema: &Value) -> impl Iterator<Item = &Value> {
    COMPOSITIONS.iter().filter_map(|keyword| schema[keyword].as_array()).flatten()
}

fn is_settled(schema: &Value) -> bool {
    ["additionalProperties", "patternProperties"]
        .iter()
        .any(|keyword| schema.get(keyword).is_some())
}

impl Closer<'_> {
    /// A schema that `is_part` has only some of its object's fields.
    fn visit(&self, schema: &mut Value, is_part: bool) {
        let has_fields = schema.get("properties").or(schema.get("allOf")).is_some()
            || self.extended.iter().any(|reference| schema["$ref"] == **reference);
        let are_parts_closed = parts(schema).next().is_some() && parts(schema).all(is_settled);
        let mut names = Vec::new();
        let is_to_close = has_fields
            && !is_part
            && !are_parts_closed
            && self.collect(schema, MAX_DEPTH, &mut names);
        for (keyword, inner) in schema.as_object_mut().into_iter().flatten() {
            match (keyword.as_str(), inner) {
                ("properties", Value::Object(fields)) => {
                    fields.values_mut().for_each(|field| self.visit(field, false));
                }
                ("items" | "additionalProperties", inner) => self.visit(inner, false),
                (keyword, Value::Array(inner)) if COMPOSITIONS.contains(&keyword) => {
                    inner.iter_mut().for_each(|part| self.visit(part, is_part || has_fields));
                }
                _ => {}
            }
        }
        if is_to_close {
            for name in names {
                let field = &mut schema["properties"][name];
                if field.is_null() {
                    *field = json!({});
                }
            }
            schema["additionalProperties"] = false.into();
        }
    }

    /// Adds the names of all fields, and says whether there can be no others.
    fn collect(&self, schema: &Value, depth: usize, names: &mut Vec<String>) -> bool {
        names.extend(schema["properties"].as_object().into_iter().flat_map(Map::keys).cloned());
        let referred = references::name(schema).and_then(|name| self.definitions.get(name));
        !is_settled(schema)
            && depth > 0
            && parts(schema).chain(referred).all(|part| self.collect(part, depth - 1, names))
    }
}
