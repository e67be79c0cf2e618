//! Sources, and what every kind of source must answer.

#![deny(clippy::wildcard_enum_match_arm, reason = "a new kind must answer each question")]

use std::borrow::Cow;

use catalogen_backends::{Variables, caller, rest};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Database;

/// A source's settings, which still hold their `${VARIABLES}`.
#[derive(Clone, Serialize)]
#[serde(untagged)]
#[allow(missing_docs, reason = "the settings say what they are")]
pub enum Source {
    Articles(Box<catalogen_articles::Settings>),
    Rest(Box<rest::Settings>),
    Database(Database),
}

/// The kinds of source that the same actions can use.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Family {
    Articles,
    Rest,
    Database,
}

/// The one key that every kind of source has.
pub(crate) const SCOPES: &str = "scopes";

pub(crate) type ReadError = serde_path_to_error::Error<serde_yaml::Error>;

/// How a catalog writes one kind of source.
pub(crate) struct SourceKind {
    /// The key that says which kind an entry is.
    pub key: &'static str,
    pub family: Family,
    pub schema: fn(&mut SchemaGenerator) -> Schema,
    pub read: fn(&serde_yaml::Value) -> Result<Source, ReadError>,
}

/// Where a generated crate finds the code for a source.
pub struct Linkage {
    /// The module of `catalogen::backends` that has its `Settings`.
    pub module: &'static str,
    /// The type in that module that they open as.
    pub opened: &'static str,
    /// The features of `catalogen` that have its driver.
    pub features: Vec<&'static str>,
}

/// A source that calls have to wait for, and that can hang.
#[derive(Clone, Copy)]
pub struct Upstream {
    /// How many calls it takes at once, if that is few.
    pub max_calls: Option<usize>,
}

impl SourceKind {
    const fn of_articles(key: &'static str) -> Self {
        Self {
            key,
            family: Family::Articles,
            schema: catalogen_articles::Settings::json_schema,
            read: |yaml| read(yaml).map(Source::Articles),
        }
    }

    pub fn all() -> impl Iterator<Item = &'static Self> + Clone {
        const OTHERS: &[SourceKind] = &[
            SourceKind::of_articles("articles"),
            SourceKind::of_articles("zendesk"),
            SourceKind::of_articles("intercom"),
            SourceKind::of_articles("freshdesk"),
            SourceKind {
                key: "http",
                family: Family::Rest,
                schema: rest::Settings::json_schema,
                read: |yaml| read(yaml).map(Source::Rest),
            },
        ];
        OTHERS.iter().chain(Database::KINDS)
    }

    /// All the keys that it takes.
    pub fn keys(&self) -> Vec<String> {
        let schema = (self.schema)(&mut SchemaGenerator::default()).to_value();
        catalogen_formats::json::members(&schema["properties"])
            .map(|(key, _)| key.clone())
            .collect()
    }
}

pub(crate) fn read<T: DeserializeOwned>(yaml: &serde_yaml::Value) -> Result<T, ReadError> {
    serde_path_to_error::deserialize(yaml)
}

impl Source {
    /// Where a generated crate finds its code.
    pub fn linkage(&self) -> Linkage {
        match self {
            Self::Articles(settings) => Linkage {
                module: "articles",
                opened: "Library",
                features: [if settings.model.is_some() { "semantic" } else { "search" }]
                    .into_iter()
                    .chain(settings.remote().map(|_| "remote"))
                    .collect(),
            },
            Self::Rest(_) => Linkage { module: "rest", opened: "Service", features: vec!["rest"] },
            Self::Database(database) => {
                let key = database.key();
                Linkage { module: key, opened: "Database", features: vec![key] }
            }
        }
    }

    /// What it needs of every caller.
    pub fn claims(&self) -> Vec<&str> {
        match self {
            Self::Articles(_) => Vec::new(),
            Self::Rest(settings) => settings.claims(),
            Self::Database(database) => {
                let settings = database.session_settings().into_iter();
                settings.flat_map(|(_, value)| caller::claims(value)).collect()
            }
        }
    }

    /// `None` if it answers from memory.
    pub fn upstream(&self) -> Option<Upstream> {
        match self {
            Self::Articles(_) => None,
            Self::Rest(_) => Some(Upstream { max_calls: None }),
            Self::Database(database) => {
                Some(Upstream { max_calls: database.dialect().max_connections })
            }
        }
    }

    /// What a generated server reads at run time, since it is not embedded.
    pub fn data_files(&self) -> Vec<&str> {
        match self {
            Self::Articles(settings) => {
                settings.model_folder().into_iter().chain(settings.ca.as_deref()).collect()
            }
            Self::Rest(settings) => Vec::from_iter(settings.ca.as_deref()),
            Self::Database(database) => {
                Vec::from_iter(database.dialect().is_embedded.then(|| database.location()))
            }
        }
    }
}

impl Variables for Source {
    fn settings(&mut self) -> Vec<&mut String> {
        match self {
            Self::Articles(settings) => settings.settings(),
            Self::Rest(settings) => settings.settings(),
            Self::Database(database) => database.settings(),
        }
    }
}

impl JsonSchema for Source {
    fn schema_name() -> Cow<'static, str> {
        "Source".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let form = |kind: &SourceKind| {
            let mut schema = (kind.schema)(generator);
            schema.insert("required".to_owned(), vec![kind.key].into());
            schema.ensure_object()["properties"][SCOPES] = serde_json::json!({
                "description": "Every tool and resource that uses this source needs these scopes.",
                "type": ["array", "string"],
                "items": { "type": "string" },
            });
            schema
        };
        json_schema!({ "anyOf": Vec::from_iter(SourceKind::all().map(form)) })
    }
}
