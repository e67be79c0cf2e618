//! One of the four lists, in order of name, with each item serialized once per revision.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use catalogen_rules::schema::hints;
use catalogen_rules::{Invalid, name};
use serde_json::Value;

use super::Exchange;
use crate::Caller;
use crate::manifest::Entry;
use crate::schema::raw::excerpt;
use crate::wire::{Answer, Revision, RpcError, shape};

pub(crate) struct Listing<E> {
    member: &'static str,
    entries: BTreeMap<String, E>,
    serialized: [OnceLock<Vec<String>>; Revision::ALL.len()],
}

impl<D, R> Listing<Entry<D, R>> {
    pub(super) fn new(member: &'static str) -> Self {
        Self { member, entries: BTreeMap::new(), serialized: Default::default() }
    }

    pub(super) fn insert(&mut self, key: String, entry: Entry<D, R>) -> Result<(), Invalid> {
        match self.entries.insert(key.clone(), entry) {
            Some(_) => {
                Err(Invalid::new(format!("`{key}` is defined twice"), "rename or remove one"))
            }
            None => Ok(()),
        }
    }

    pub fn get(&self, key: &str) -> Option<&Entry<D, R>> {
        self.entries.get(key)
    }

    /// As [`Self::get`], with an error that suggests only what the caller may see.
    pub(super) fn find(&self, key: &str, caller: &Caller) -> Result<&Entry<D, R>, RpcError> {
        self.get(key).filter(|entry| entry.is_enabled()).ok_or_else(|| {
            let visible = self.iter().filter(|(_, entry)| entry.is_shown_to(caller));
            let advice = name::suggest(key, visible.map(|(key, _)| key.as_str()));
            RpcError::bad_params(format!(
                "`{}` is not among the {}; {advice}",
                excerpt(key),
                self.member
            ))
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&String, &Entry<D, R>)> {
        self.entries.iter()
    }

    /// The key and the scopes of each entry that cannot be served without knowing the caller.
    pub(super) fn restricted(&self) -> impl Iterator<Item = (&String, &Vec<String>)> {
        self.iter()
            .filter(|(_, entry)| entry.needs_caller())
            .map(|(key, entry)| (key, &entry.scopes))
    }

    /// The items as a client gets them.
    fn serialize(&self, revision: Revision) -> Vec<String> {
        let with_hints = |entry: &Entry<D, R>| {
            let mut item = shape::trimmed(&entry.listing, revision);
            if let Some(schema) =
                item.get_mut("inputSchema").filter(|_| !entry.signature.is_verbatim())
            {
                hints::add(schema);
            }
            item.to_string()
        };
        self.entries.values().map(with_hints).collect()
    }

    pub(super) fn items(&self, revision: Revision) -> Vec<Value> {
        let enabled = self.entries.values().filter(|entry| entry.is_enabled());
        enabled.map(|entry| shape::trimmed(&entry.listing, revision)).collect()
    }
}

/// Some of a list's items as JSON, and the cursor that leads on.
pub(super) struct Page<'a> {
    pub items: Vec<&'a str>,
    pub next: Option<String>,
}

impl Page<'_> {
    pub fn to_json(&self, member: &str) -> String {
        let length: usize = self.items.iter().map(|item| item.len() + 1).sum();
        let mut json = String::with_capacity(length + 256);
        json.extend(["{\"", member, "\":["]);
        for (index, item) in self.items.iter().enumerate() {
            json.extend([if index == 0 { "" } else { "," }, item]);
        }
        json.push(']');
        if let Some(next) = &self.next {
            json.extend([r#","nextCursor":""#, next, "\""]);
        }
        json + "}"
    }
}

pub(super) fn invalid_cursor() -> RpcError {
    RpcError::bad_params("Invalid cursor; list again from the start")
}

impl Exchange<'_> {
    pub(super) fn list<D, R>(&self, listing: &Listing<Entry<D, R>>) -> Result<Answer, RpcError> {
        Ok(self.cacheable_list(self.page(listing)?.to_json(listing.member)))
    }

    /// A cursor is the key of its page's first item, so it holds across replicas and reloads.
    pub(super) fn page<'l, D, R>(
        &self,
        listing: &'l Listing<Entry<D, R>>,
    ) -> Result<Page<'l>, RpcError> {
        let revision = self.client.revision;
        let caller = &self.peer.caller;
        let first = match &self.request.params.cursor {
            None => String::new(),
            Some(cursor) => (URL_SAFE_NO_PAD.decode(&**cursor).ok())
                .and_then(|key| String::from_utf8(key).ok())
                .filter(|key| {
                    listing.get(key).is_some_and(|entry| caller.has_scopes(&entry.scopes))
                })
                .ok_or_else(invalid_cursor)?,
        };
        let serialized =
            listing.serialized[revision as usize].get_or_init(|| listing.serialize(revision));
        let mut visible = (listing.iter().zip(serialized))
            .skip_while(|((key, _), _)| **key < first)
            .filter(|((_, entry), _)| entry.is_shown_to(caller));
        let items =
            visible.by_ref().take(self.core.limits.page_size).map(|(_, item)| &**item).collect();
        Ok(Page { items, next: visible.next().map(|((key, _), _)| URL_SAFE_NO_PAD.encode(key)) })
    }

    pub(super) fn cacheable_list(&self, json: String) -> Answer {
        let is_private = self.peer.caller.is_known() || !self.surface.restricted.is_empty();
        Answer::complete(shape::cacheable(
            json,
            self.surface.list_cache_time,
            is_private,
            self.client.revision,
        ))
    }
}
