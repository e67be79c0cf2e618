//! The environment variables that a catalog reads.

use std::collections::{BTreeMap, BTreeSet};

use catalogen_backends::Environment;
use catalogen_backends::rest::is_secret_name;

use super::{Catalog, Source};

/// Credentials that end so only say who signs in.
const PLAIN_ENDINGS: [&str; 4] = ["USER", "USERNAME", "EMAIL", "CLIENT_ID"];

/// One that whoever starts the server can set.
#[derive(Clone)]
pub struct Variable {
    /// Such as `SHOP_TOKEN`.
    pub name: String,
    /// `None` if it must be set.
    pub default: Option<String>,
    /// Whether to hide its value. That holds for any that is not known to be harmless.
    pub is_secret: bool,
    /// Whether it is the path of a file.
    pub is_file: bool,
    /// A sentence on what it is for.
    pub purpose: String,
}

impl Source {
    /// Where it is, unless that text can hold a password.
    fn plain_location(&self) -> Option<&str> {
        match self {
            Self::Articles(own) => [&own.site, &own.zendesk, &own.intercom, &own.freshdesk]
                .into_iter()
                .flatten()
                .next()
                .map(String::as_str),
            Self::Rest(own) => own.base_url.split('?').next().filter(|url| !url.contains('@')),
            Self::Database(own) => own.dialect().is_embedded.then(|| own.location()),
        }
    }
}

impl Catalog {
    /// Those of its sources, and then the caller's claims.
    pub fn all_variables(&self) -> Vec<Variable> {
        let mut found = BTreeMap::<String, Variable>::new();
        for (source, settings) in self.used_sources() {
            let mut environment = Environment::empty();
            environment.fill(settings.clone());
            for item in
                self.items.iter().filter(|item| item.action.sources().contains(&source.as_str()))
            {
                item.action.note_variables(&mut environment);
            }
            let mut location = Environment::empty();
            location.expand(settings.plain_location().unwrap_or_default());
            for (name, default) in environment.met() {
                let is_location = location.met().any(|(own, _)| own == name);
                let is_plain = is_location
                    || default.is_some_and(|default| !default.is_empty())
                    || PLAIN_ENDINGS.iter().any(|ending| name.ends_with(ending));
                let is_database = matches!(settings, Source::Database(_));
                let variable = Variable {
                    name: name.to_owned(),
                    default: default.map(String::from),
                    is_secret: !is_plain || is_secret_name(name) || (is_database && !is_location),
                    is_file: is_database && is_location,
                    purpose: match is_location || is_database {
                        true => format!("Where the source \"{source}\" is."),
                        false => format!("For the source \"{source}\"."),
                    },
                };
                let known = found.entry(name.to_owned()).or_insert_with(|| variable.clone());
                known.is_secret |= variable.is_secret;
                known.default = known.default.take().filter(|_| default.is_some());
            }
        }
        found.into_values().chain(self.claim_variables()).collect()
    }

    fn claim_variables(&self) -> impl Iterator<Item = Variable> {
        let params = self.items.iter().flat_map(|item| &item.params);
        let claims = params.filter_map(|param| param.from.as_deref());
        let claims =
            claims.chain(self.items.iter().flat_map(|item| &item.claims).map(String::as_str));
        BTreeSet::from_iter(claims).into_iter().map(|claim| Variable {
            name: catalogen_rules::name::claim_variable(claim),
            default: None,
            is_secret: claim == catalogen_rules::name::TOKEN_CLAIM,
            is_file: false,
            purpose: format!("Who is calling: their claim \"{claim}\"."),
        })
    }

    /// The names of those that must be set to serve it.
    pub fn variables(&self) -> Vec<String> {
        let required =
            self.all_variables().into_iter().filter(|variable| variable.default.is_none());
        required.map(|variable| variable.name).collect()
    }
}
