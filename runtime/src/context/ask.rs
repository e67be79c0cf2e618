//! Asking the user or the client, and guarding side effects against the reruns that this brings.

use std::sync::atomic::Ordering::Relaxed;

use catalogen_rules::sentence;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Context;
use super::dialogue::confirmation_key;
use crate::error::Cause;
use crate::observe::Confirmation;
use crate::schema::form::Form;
use crate::schema::{Leniency, Validator, Violation, raw};
use crate::wire::Feature;
use crate::{ToolError, seal};

/// The one field of a confirmation's form.
pub(crate) const CONFIRM_FIELD: &str = "confirm";

const CANNOT_CONFIRM: &str = "This needs the user's confirmation, and their AI host cannot show \
    the server's question, so the action was not taken. Do not try again. Tell the user to use a host \
    that supports MCP elicitation; or, if their host asks them before each call, to set \
    CATALOGEN_CONFIRM=host in this server's environment.";

/// What the user did with a question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer<T> {
    /// They answered.
    Accepted(T),
    /// They refused to.
    Declined,
    /// They closed the question.
    Cancelled,
}

impl<T> Answer<T> {
    /// The answer, or an error that tells the model why there is none.
    pub fn accepted(self) -> Result<T, ToolError> {
        match self {
            Self::Accepted(value) => Ok(value),
            Self::Declined => Err(ToolError::new("The user declined to answer.")),
            Self::Cancelled => {
                Err(ToolError::new("The user closed the question without answering."))
            }
        }
    }

    fn read(
        reply: &Value,
        content: impl FnOnce(&Value) -> Result<T, ToolError>,
    ) -> Result<Self, ToolError> {
        match reply["action"].as_str() {
            Some("accept") => content(&reply["content"]).map(Self::Accepted),
            Some("decline") => Ok(Self::Declined),
            Some("cancel") => Ok(Self::Cancelled),
            _ => Err(malformed("`action` must be accept, decline or cancel")),
        }
    }
}

/// A value as the user reads it. Line breaks and direction marks could disguise the question.
fn shown(json: Option<String>) -> String {
    let json = json.as_deref().unwrap_or("(none)");
    raw::text(json).unwrap_or(json.into()).replace(
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'),
        " ",
    )
}

fn malformed(reason: impl std::fmt::Display) -> ToolError {
    ToolError::caused_by(Cause::BadAnswer, format!("Invalid answer: {reason}"))
}

/// On 2026-07-28 a question ends the call, and **the handler runs again from its start** once the
/// client has the answer. Ask before you act, or put the action in [`once`](Self::once).
/// Questions under one [`join!`](crate::join) are put to the user together.
impl Context {
    /// Whether the client can show forms and confirmations.
    pub fn can_ask(&self) -> bool {
        self.0.client.abilities.forms && self.0.client.revision.has(Feature::Forms)
    }

    /// Asks the user for a `T`: a string, number, boolean or enum, or a struct of those.
    ///
    /// `key` names the question within the call, so each question needs its own.
    /// Never ask for passwords or payment details this way; use [`open_url`](Self::open_url).
    pub async fn ask<T: DeserializeOwned + JsonSchema>(
        &self,
        key: &str,
        message: &str,
    ) -> Result<Answer<T>, ToolError> {
        let Form { schema, sole_field } = Form::of::<T>(key).map_err(ToolError::internal)?;
        let validator = Validator::compile(&schema).map_err(ToolError::internal)?;
        let has_list = schema["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .any(|(_, field)| field["type"] == "array");
        let is_able =
            self.can_ask() && (!has_list || self.0.client.revision.has(Feature::RichForms));
        let params = json!({ "message": message, "requestedSchema": schema });
        let reply = self
            .request(key, "elicitation/create", params, is_able, json!({ "elicitation": {} }))
            .await?;
        Answer::read(&reply, |content| {
            let content = if content.is_null() { "{}".to_owned() } else { content.to_string() };
            let members = raw::members(&content).ok_or_else(|| malformed("expected an object"))?;
            let fields = validator
                .check(&members, &|_| Leniency::Lenient)
                .map_err(|broken| malformed(Violation::joined(&broken)))?;
            let json = match sole_field {
                Some(sole) => fields
                    .iter()
                    .find(|(name, _)| *name == sole)
                    .map_or("null", |(_, json)| json)
                    .to_owned(),
                None => raw::object(fields),
            };
            serde_json::from_str(&json).map_err(|error| malformed(raw::reason(&error)))
        })
    }

    /// Asks the user for a yes or no. A yes counts once, and only for this wording and these arguments.
    ///
    /// For a client that cannot ask this is an error, or with `CATALOGEN_CONFIRM=host` a yes.
    pub async fn confirm(&self, message: &str) -> Result<bool, ToolError> {
        self.confirm_bound(message, "").await
    }

    /// Fails unless the user confirms `sentence`, whose placeholders `find` gives as JSON.
    pub(crate) async fn require_confirmation(
        &self,
        sentence: &str,
        find: impl Fn(&str) -> Option<String>,
        binding: &str,
    ) -> Result<(), ToolError> {
        let question = sentence::fill(sentence, |name| Ok(shown(find(name))));
        match self.confirm_bound(&question.map_err(ToolError::internal)?, binding).await? {
            true => Ok(()),
            false => Err(ToolError::new("The user did not confirm, so nothing was done.")),
        }
    }

    /// A yes does not count for another `binding`.
    async fn confirm_bound(&self, message: &str, binding: &str) -> Result<bool, ToolError> {
        let key = confirmation_key(&[message, binding].concat());
        let needed = json!({ "elicitation": {} });
        if !self.can_ask() && !self.is_answered(&key) {
            return match self.0.services.trusts_approval {
                true => Ok(self.confirmed(Confirmation::ByHost)),
                false => Err(ToolError::caused_by(Cause::Unable(needed.into()), CANNOT_CONFIRM)),
            };
        }
        // A host may accept a form with no fields by itself, but it leaves a required one to the user.
        let form = json!({
            "type": "object",
            "properties": { CONFIRM_FIELD: { "type": "boolean", "title": "Yes, go ahead" } },
            "required": [CONFIRM_FIELD],
        });
        let params = json!({ "message": message, "requestedSchema": form });
        let reply =
            self.request(&key, "elicitation/create", params, self.can_ask(), needed).await?;
        let is_yes =
            |content: &Value| content[CONFIRM_FIELD] == true || content[CONFIRM_FIELD] == "true";
        Ok(self.confirmed(match Answer::read(&reply, |content| Ok(is_yes(content)))? {
            Answer::Accepted(true) => Confirmation::ByUser,
            _ => Confirmation::Declined,
        }))
    }

    fn confirmed(&self, confirmation: Confirmation) -> bool {
        if let Some(entry) = &self.0.entry {
            entry.note_confirmation(confirmation);
        }
        confirmation != Confirmation::Declined
    }

    /// Asks the user to open a page, such as a sign-in. Acceptance does not mean that they finished there.
    pub async fn open_url(
        &self,
        key: &str,
        message: &str,
        url: &str,
    ) -> Result<Answer<()>, ToolError> {
        let is_able =
            self.0.client.abilities.urls && self.0.client.revision.has(Feature::RichForms);
        let params = json!({ "mode": "url", "message": message, "url": url });
        let reply = self
            .request(
                key,
                "elicitation/create",
                params,
                is_able,
                json!({ "elicitation": { "url": {} } }),
            )
            .await?;
        Answer::read(&reply, |_| Ok(()))
    }

    /// Has the client's model answer `prompt`.
    #[deprecated = "the protocol deprecates sampling; call a model's API directly"]
    pub async fn sample(
        &self,
        key: &str,
        prompt: &str,
        max_tokens: u32,
    ) -> Result<String, ToolError> {
        let message = json!({ "role": "user", "content": { "type": "text", "text": prompt } });
        let params = json!({ "messages": [message], "maxTokens": max_tokens });
        let is_able = self.0.client.abilities.sampling;
        let reply = self
            .request(key, "sampling/createMessage", params, is_able, json!({ "sampling": {} }))
            .await?;
        let text = reply["content"]["text"].as_str().or(reply["content"][0]["text"].as_str());
        text.map(String::from).ok_or_else(|| malformed("expected text `content`".to_owned()))
    }

    /// Whether the client can be asked for its [`roots`](Self::roots).
    pub fn has_roots(&self) -> bool {
        self.0.client.abilities.roots
    }

    /// The URIs of the folders that the client works in. Each call asks anew, so they are current.
    ///
    /// The protocol deprecates roots, so have another way to name the folders.
    pub async fn roots(&self, key: &str) -> Result<Vec<String>, ToolError> {
        let is_able = self.has_roots();
        let reply =
            self.request(key, "roots/list", json!({}), is_able, json!({ "roots": {} })).await?;
        let roots =
            reply["roots"].as_array().ok_or_else(|| malformed("expected `roots`".to_owned()))?;
        Ok(roots.iter().filter_map(|root| root["uri"].as_str().map(String::from)).collect())
    }

    /// Runs a side effect at most once in a call, however many rounds the call takes.
    ///
    /// Later rounds get the remembered result. A client that sends the same round twice gets an
    /// error in place of a second effect.
    pub async fn once<T: Serialize + DeserializeOwned>(
        &self,
        key: &str,
        effect: impl Future<Output = Result<T, ToolError>>,
    ) -> Result<T, ToolError> {
        let dialogue = &self.0.dialogue;
        let (call_id, remembered) = dialogue
            .with_round_state(|memo| (memo.call_id.clone(), memo.effects.get(key).cloned()));
        if let Some(result) = remembered {
            return serde_json::from_value(result).map_err(ToolError::internal);
        }
        let _busy = dialogue.busy();
        let services = &self.0.services;
        if let Some(call_id) = call_id
            && !services
                .store
                .add(
                    &format!("effect/{call_id}/{key}"),
                    "",
                    services.answer_time,
                    &self.0.caller.identity,
                )
                .await?
        {
            return Err(ToolError::new(
                "An earlier attempt already ran this step, so it was not repeated.",
            ));
        }
        let result = effect.await?;
        let remembered = serde_json::to_value(&result).map_err(ToolError::internal)?;
        dialogue.with_round_state(|memo| memo.effects.insert(key.to_owned(), remembered));
        Ok(result)
    }

    /// An id that stays the same through all the rounds of this call, to use as an idempotency key.
    pub fn call_id(&self) -> String {
        self.0
            .dialogue
            .with_round_state(|memo| memo.call_id.get_or_insert_with(seal::random_id).clone())
    }

    /// An idempotency key for one of several writes in a call. Each is new, since a service would
    /// take a second write under [`call_id`](Self::call_id) for a repeat of the first.
    pub fn new_write_key(&self) -> String {
        seal::random_id()
    }

    /// Notes that this call has changed something. If it then fails, the model is told so, and does
    /// not take the error to mean that nothing was done.
    pub fn note_write(&self) {
        self.0.dialogue.with_round_state(|state| state.has_written = true);
    }

    fn is_answered(&self, key: &str) -> bool {
        self.0.dialogue.with_round_state(|memo| memo.answers.contains_key(key))
    }

    async fn request(
        &self,
        key: &str,
        method: &str,
        params: Value,
        is_able: bool,
        needed: Value,
    ) -> Result<Value, ToolError> {
        self.0.is_personal.store(true, Relaxed);
        if !is_able && !self.is_answered(key) {
            let message = format!(
                "This call must ask a question, which needs a client with the capability {needed}."
            );
            return Err(ToolError::caused_by(Cause::Unable(needed.into()), message));
        }
        let question = json!({ "method": method, "params": params });
        self.0.dialogue.admit(key, &question).map_err(ToolError::internal)?;
        Ok(self.0.dialogue.answer(key, question).await)
    }
}
