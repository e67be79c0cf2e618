//! The steps that tools, resources and prompts share.

use catalogen_backends::{Caps, Envelope};
use catalogen_rules::{is_uri, name};

use super::types::{Usage, tidy};
use super::{Checker, Location};
use crate::model::{Action, Field, Item, Returns, Role};
use crate::syntax::{Common, TypeSpec};

/// The usual caps spare a model's context, which the result of an internal tool never enters.
const INTERNAL_CAPS: Caps = Caps { rows: 10_000, bytes: 10_000_000 };

/// An item while it is being checked.
pub(super) struct Draft<'a> {
    pub name: &'a str,
    pub at: Location<'a>,
    /// All that are written, even those with a mistake.
    pub declared: Vec<String>,
    pub used: Vec<String>,
    pub params: Vec<Field>,
    pub returns: Option<Returns>,
    /// `read_only` as written, and then as settled.
    pub read_only: Option<bool>,
    /// The scopes and the claims that the tools of its steps need.
    pub scopes: Vec<String>,
    pub claims: Vec<String>,
}

/// `returns: file` is no type: it passes a service's answer on as an image or a resource.
pub(super) fn returns_file(draft: &Draft<'_>) -> bool {
    draft.at.get("http").exists && draft.at.get("returns").node.text() == Some("file")
}

impl<'a> Checker<'a> {
    pub(super) fn draft(
        &mut self,
        name: &'a str,
        at: Location<'a>,
        common: &Common<'_>,
    ) -> Draft<'a> {
        self.rule(at.key(), name::check(name));
        for param in common.params.keys().filter(|param| !name::is_parameter(param)) {
            self.error(
                at.get("params").get(param).key(),
                format!("hosts reject the parameter name `{param}`"),
                "use up to 64 letters, digits, `_`, `-` and `.`",
            );
        }
        let declared = at
            .get("params")
            .entries()
            .map(|(name, _)| name)
            .chain(common.params.keys().map(String::as_str));
        let declared =
            indexmap::IndexSet::<_>::from_iter(declared).into_iter().map(String::from).collect();
        Draft {
            name,
            at,
            declared,
            used: Vec::new(),
            params: Vec::new(),
            returns: None,
            read_only: None,
            scopes: Vec::new(),
            claims: Vec::new(),
        }
    }

    pub(super) fn parameters(&mut self, draft: &mut Draft<'_>, common: &Common<'_>) {
        let params = common.params.iter().filter_map(|(name, spec)| {
            self.field(draft.at.get("params").get(name), name, spec, Usage::Parameter, draft.name)
        });
        draft.params = params.collect();
    }

    pub(super) fn returns(
        &mut self,
        draft: &mut Draft<'_>,
        spec: &Option<TypeSpec>,
        (rows, bytes): (Option<usize>, Option<usize>),
        is_projected: bool,
    ) {
        let at = draft.at;
        for key in [("max_rows", rows), ("max_bytes", bytes)]
            .into_iter()
            .filter(|(_, cap)| *cap == Some(0))
            .map(|(key, _)| key)
        {
            self.error(at.get(key), "nothing would fit", "give a number above 0");
        }
        if returns_file(draft) {
            return;
        }
        let Some(ty) = spec.as_ref().and_then(|spec| {
            self.inner(at.get("returns"), spec, &format!("{} result", draft.name))
        }) else {
            return;
        };
        let written_or = |usual: Caps| Caps {
            rows: rows.unwrap_or(usual.rows),
            bytes: bytes.unwrap_or(usual.bytes),
        };
        let internal_caps = written_or(INTERNAL_CAPS);
        let is_internal = at.get("internal").flag() == Some(true);
        let caps = if is_internal { internal_caps } else { written_or(Caps::default()) };
        let envelope = if is_projected { ty.shape(&self.types).envelope() } else { Envelope::None };
        let returns = Returns { ty, envelope, caps, internal_caps };
        draft.returns = Some(returns);
    }

    /// Notes that `at` mentions the parameter `name`, as `spelt`.
    pub(super) fn mention(
        &mut self,
        draft: &mut Draft<'_>,
        at: Location<'_>,
        name: &str,
        spelt: &str,
    ) {
        if draft.declared.iter().any(|declared| declared == name) {
            return draft.used.push(name.to_owned());
        }
        let nearest =
            name::nearest(name, draft.declared.iter().map(String::as_str)).map(String::from);
        let advice = nearest.as_ref().map_or_else(
            || format!("add `{name}: string` under `params`"),
            |nearest| format!("did you mean `{nearest}`?"),
        );
        self.absent(at.word(spelt), format!("`{name}` is not a parameter"), advice);
        draft.used.extend(nearest);
    }

    pub(super) fn finish(
        &mut self,
        draft: Draft<'_>,
        common: &Common<'_>,
        role: Role,
        action: Option<Action>,
    ) -> Option<Item> {
        let at = draft.at;
        self.scope_names(at.get("scopes"), common.scopes);
        for (index, _) in common.icons.iter().enumerate().filter(|(_, icon)| !is_uri(icon)) {
            self.error(
                at.get("icons").item(index),
                "this is not a URI",
                "an icon starts with `https:` or `data:`",
            );
        }
        if !matches!(role, Role::Tool(_)) {
            for (_, param) in at.get("params").entries() {
                self.misplaced(param, &["header"], "goes only with a tool");
            }
        }
        let timeout = self.duration(at.get("timeout"), common.timeout);
        let action = action?;
        for unused in draft
            .declared
            .iter()
            .filter(|name| !draft.used.contains(name) && !matches!(action, Action::Rust))
        {
            self.absent(
                at.get("params").get(unused).key(),
                format!("the parameter `{unused}` is never used"),
                "use it, or remove it",
            );
        }
        let needs_returns = action.reads_live_data() && draft.read_only == Some(true);
        if needs_returns && !at.get("returns").exists && draft.returns.is_none() {
            self.absent(
                at.key(),
                format!("`{}` reads data and must say what may leave", draft.name),
                "add `returns:` with a type, or `returns: any`",
            );
        }
        Some(Item {
            name: draft.name.to_owned(),
            role,
            place: self.place(at),
            title: tidy(common.title),
            description: tidy(common.description),
            icons: common.icons.to_vec(),
            scopes: self.scopes_of_item(&[common.scopes, &draft.scopes].concat(), &action),
            claims: self.claims_of_item(&draft.claims, &action),
            timeout,
            params: draft.params,
            returns: draft.returns,
            action,
        })
    }
}
