//! Has derived structs refuse unknown fields, which serde would drop without a word.

use schemars::transform::transform_subschemas;
use schemars::{Schema, SchemaGenerator};
use serde_json::{Map, Value};

pub(crate) fn records(schema: &mut Schema) {
    let Some(keywords) = schema.as_object_mut() else { return };
    let has = |keyword: &str| keywords.contains_key(keyword);
    // Fields that are spread over several schemas are unknown to each.
    if has("allOf") || has("$ref") {
        return;
    }
    if has("properties") && (has("oneOf") || has("anyOf")) {
        if !share_fields_with_variants(keywords) {
            return;
        }
    } else if has("properties") && !has("patternProperties") {
        keywords.entry("additionalProperties").or_insert(false.into());
    }
    transform_subschemas(&mut records, schema);
}

/// Closes the types that `root` refers to, except those that stand beside other fields.
/// It returns the references to those.
pub(crate) fn definitions(root: &Schema, generator: &mut SchemaGenerator) -> Vec<String> {
    let mut extended = Vec::new();
    for schema in generator.definitions().values().chain([root.as_value()]) {
        find_extended(schema, false, &mut extended);
    }
    for (name, definition) in generator.definitions_mut() {
        if !extended.contains(&format!("#/$defs/{name}"))
            && let Ok(definition) = definition.try_into()
        {
            records(definition);
        }
    }
    extended
}

/// `has_siblings` says whether a schema around this one gives the same object other fields.
fn find_extended(schema: &Value, has_siblings: bool, references: &mut Vec<String>) {
    let has_siblings = has_siblings || schema.get("properties").or(schema.get("allOf")).is_some();
    references.extend(schema["$ref"].as_str().filter(|_| has_siblings).map(String::from));
    let items = schema.as_array().into_iter().flatten();
    items.for_each(|item| find_extended(item, has_siblings, references));
    for (keyword, inner) in schema.as_object().into_iter().flatten() {
        let is_same_object = matches!(keyword.as_str(), "allOf" | "anyOf" | "oneOf");
        find_extended(inner, has_siblings && is_same_object, references);
    }
}

/// For a struct that flattens an enum: repeats its fields in each variant, so that each can be
/// closed. Returns whether all variants are plain enough for that.
fn share_fields_with_variants(keywords: &mut Map<String, Value>) -> bool {
    let is_open =
        ["additionalProperties", "patternProperties"].iter().any(|key| keywords.contains_key(*key));
    let own = keywords["properties"].as_object().cloned().unwrap_or_default();
    let required = keywords.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
    let mut lists =
        keywords.iter_mut().filter(|(key, _)| matches!(key.as_str(), "oneOf" | "anyOf"));
    let (Some((_, Value::Array(variants))), None) = (lists.next(), lists.next()) else {
        return false;
    };
    let is_plain = |variant: &Value| {
        variant["properties"].is_object()
            && ["$ref", "allOf", "anyOf", "oneOf"].iter().all(|key| variant.get(key).is_none())
    };
    if is_open || !variants.iter().all(is_plain) {
        return false;
    }
    for variant in variants {
        own.iter().for_each(|(name, field)| variant["properties"][name] = field.clone());
        let variants_own = variant["required"].as_array().into_iter().flatten();
        variant["required"] = variants_own.chain(&required).cloned().collect();
    }
    true
}
