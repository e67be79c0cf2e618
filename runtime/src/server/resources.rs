//! `resources/list`: the fixed resources, and after them those that each template lists.

use std::time::Duration;

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::json;

use super::Exchange;
use super::listing::{Page, invalid_cursor};
use crate::manifest::ResourceEntry;
use crate::schema::raw;
use crate::wire::{Answer, RpcError, shape};
use crate::{Arguments, Handler, ListedResource, ResourcePage};

/// Starts a cursor that is past the fixed resources. Theirs are in Base64, which lacks it.
const MARK: char = '~';

/// A place among the resources that templates list.
#[derive(Default)]
struct Position {
    template: String,
    /// The template's own.
    cursor: Option<String>,
    /// How many of that page's resources were given already.
    given: usize,
}

impl Position {
    fn encode(&self) -> String {
        let json = json!([self.template, self.cursor, self.given]).to_string();
        format!("{MARK}{}", URL_SAFE_NO_PAD.encode(json))
    }

    fn decode(cursor: &str) -> Option<Self> {
        let json = String::from_utf8(URL_SAFE_NO_PAD.decode(cursor).ok()?).ok()?;
        let json: serde_json::Value = serde_json::from_str(&json).ok()?;
        Some(Self {
            template: json[0].as_str()?.to_owned(),
            cursor: json[1].as_str().map(String::from),
            given: json[2].as_u64()?.try_into().ok()?,
        })
    }
}

impl Exchange<'_> {
    pub(super) async fn list_resources(&self) -> Result<Answer, RpcError> {
        let listers = self.listers();
        if listers.is_empty() {
            return self.list(&self.surface.resources);
        }
        let cursor = self.request.params.cursor.as_deref();
        let (fixed, start) = match cursor.and_then(|cursor| cursor.strip_prefix(MARK)) {
            Some(cursor) => {
                let start = Position::decode(cursor).ok_or_else(invalid_cursor)?;
                (Page { items: Vec::new(), next: None }, start)
            }
            None => (self.page(&self.surface.resources)?, Position::default()),
        };
        let mut listed = Vec::new();
        let mut next = fixed.next;
        for (uri, template, lister) in
            listers.into_iter().filter(|(uri, ..)| **uri >= start.template)
        {
            if next.is_some() {
                break;
            }
            let (cursor, given) = if *uri == start.template {
                (start.cursor.clone(), start.given)
            } else {
                (None, 0)
            };
            let quoted = cursor.as_deref().map(|cursor| ("cursor", raw::quote(cursor)));
            let page =
                match self.run_aside(template, lister, Arguments::of(quoted.as_slice())).await {
                    Ok(page) => page,
                    Err(interruption) => return self.interrupted(uri, interruption),
                };
            let room = self.core.limits.page_size - fixed.items.len() - listed.len();
            let end = given.saturating_add(room);
            let after = match page.next_cursor {
                _ if end < page.resources.len() => Some((cursor, end)),
                own => own.map(|own| (Some(own), 0)),
            };
            next = after
                .map(|(cursor, given)| Position { template: uri.clone(), cursor, given }.encode());
            let taken = page.resources.into_iter().skip(given).take(room);
            listed.extend(taken.map(|resource| self.serialize(resource, template)));
        }
        let items = fixed.items.into_iter().chain(listed.iter().map(String::as_str)).collect();
        let json = Page { items, next }.to_json("resources");
        // It may differ from one moment and one caller to the next.
        Ok(Answer::complete(shape::cacheable(json, Duration::ZERO, true, self.client.revision)))
    }

    /// Those of the templates that this caller may read.
    fn listers(&self) -> Vec<(&String, &ResourceEntry, &Handler<ResourcePage>)> {
        let may_read = |template: &ResourceEntry| {
            self.authorized(template).is_ok() && self.peer.caller.require(&template.claims).is_ok()
        };
        let readable = self.surface.templates.iter().filter(|(_, template)| may_read(template));
        readable
            .filter_map(|(uri, template)| {
                Some((uri, template, template.details.0.lister.as_ref()?))
            })
            .collect()
    }

    fn serialize(&self, mut resource: ListedResource, template: &ResourceEntry) -> String {
        resource.mime_type = resource.mime_type.or_else(|| template.details.0.mime_type.clone());
        shape::trimmed(&json!(resource), self.client.revision).to_string()
    }
}
