//! Suggestions for the arguments of prompts and resource templates.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::Exchange;
use crate::Arguments;
use crate::manifest::Entry;
use crate::schema::raw;
use crate::wire::{Answer, RpcError};

const MAX_VALUES: usize = 100;

#[derive(Deserialize)]
#[serde(tag = "type")]
enum Reference {
    #[serde(rename = "ref/prompt")]
    Prompt { name: String },
    #[serde(rename = "ref/resource")]
    Resource { uri: String },
}

#[derive(Deserialize)]
struct Argument {
    name: String,
    value: String,
}

fn read<'a, T: Deserialize<'a>>(member: &str, json: Option<&'a RawValue>) -> Result<T, RpcError> {
    let json = json.ok_or_else(|| RpcError::missing(member))?;
    serde_json::from_str(json.get())
        .map_err(|error| RpcError::bad_params(format!("`{member}`: {}", raw::reason(&error))))
}

impl Exchange<'_> {
    pub(super) async fn complete(&self) -> Result<Answer, RpcError> {
        let params = &self.request.params;
        let surface = self.surface;
        let caller = &self.peer.caller;
        let argument = read("argument", params.argument)?;
        match read("ref", params.reference)? {
            Reference::Prompt { name } => {
                self.suggest(surface.prompts.find(&name, caller)?, argument).await
            }
            Reference::Resource { uri } => {
                let located = || Some(surface.locate(&uri)?.0);
                let resource = surface
                    .templates
                    .find(&uri, caller)
                    .or_else(|rpc_error| located().ok_or(rpc_error))?;
                self.suggest(resource, argument).await
            }
        }
    }

    async fn suggest<D, R>(
        &self,
        entry: &Entry<D, R>,
        argument: Argument,
    ) -> Result<Answer, RpcError> {
        let Argument { name, value } = argument;
        let signature = &self.authorized(entry)?.signature;
        let mut values = match signature.completers.get(&name) {
            None => choices(&signature.schema["properties"][&name], &value),
            Some(completer) => {
                let context = self.request.params.context.and_then(|json| raw::members(json.get()));
                let mut given = context.unwrap_or_default();
                given.retain(|(name, _)| name == "arguments");
                let value = raw::quote(&value);
                given.push(("value".into(), &value));
                match self.run_aside(entry, completer, Arguments::of(&given)).await {
                    Ok(values) => values,
                    Err(interruption) => return self.interrupted(&name, interruption),
                }
            }
        };
        let total = values.len();
        values.truncate(MAX_VALUES);
        let completion = json!({ "values": values, "total": total, "hasMore": total > MAX_VALUES });
        Ok(Answer::complete(json!({ "completion": completion }).to_string()))
    }
}

/// The values of an enum or a boolean that start with what was typed.
fn choices(schema: &Value, typed: &str) -> Vec<String> {
    let booleans = json!([true, false]);
    let all = if schema["type"] == "boolean" { &booleans } else { &schema["enum"] };
    let spell = |choice: &Value| choice.as_str().map_or_else(|| choice.to_string(), String::from);
    let typed = typed.to_lowercase();
    all.as_array()
        .into_iter()
        .flatten()
        .map(spell)
        .filter(|choice| choice.to_lowercase().starts_with(&typed))
        .collect()
}
