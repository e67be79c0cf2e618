//! `${NAME}` and `${NAME:-default}` in connection settings.

use std::collections::{BTreeMap, BTreeSet};

use catalogen_rules::Invalid;

/// A description some of whose text can hold `${VARIABLES}`.
pub trait Variables {
    /// Each such text.
    fn settings(&mut self) -> Vec<&mut String>;
}

/// Variables that a catalog needs, and that have no value.
#[derive(Debug, thiserror::Error)]
pub enum Unset {
    /// Neither they nor their `NAME_FILE` are set.
    #[error("set these environment variables: {}", .0.join(", "))]
    Missing(Vec<String>),
    /// The `NAME_FILE` of one leads to no value.
    #[error(transparent)]
    Unreadable(Invalid),
}

/// A stretch of a setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    /// Text as it stands.
    Text(&'a str),
    /// A variable's name and default.
    Variable(&'a str, Option<&'a str>),
}

/// Splits a setting. `$${` stands for a plain `${`.
pub fn pieces(mut setting: &str) -> Result<Vec<Piece<'_>>, Invalid> {
    let mut pieces = Vec::new();
    while let Some((before, after)) = setting.split_once("${") {
        if before.ends_with('$') {
            pieces.extend([Piece::Text(before), Piece::Text("{")]);
            setting = after;
            continue;
        }
        let (inside, rest) = after.split_once('}').ok_or_else(|| {
            Invalid::new("`${` is never closed", "add `}`, or write `$${` for the text itself")
        })?;
        let (name, default) =
            inside.split_once(":-").map_or((inside, None), |(name, default)| (name, Some(default)));
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            return Err(Invalid::because("write a variable as `${NAME}` or `${NAME:-default}`"));
        }
        pieces.extend([Piece::Text(before), Piece::Variable(name, default)]);
        setting = rest;
    }
    pieces.push(Piece::Text(setting));
    Ok(pieces)
}

/// Fills in settings, and notes each variable that is unset.
#[derive(Debug, Default)]
pub struct Environment {
    unset: BTreeSet<String>,
    /// The first default of each variable that has one.
    defaults: BTreeMap<String, String>,
    unreadable: Option<Invalid>,
    is_empty: bool,
}

impl Environment {
    /// One in which no variable is set, to learn which are needed.
    pub fn empty() -> Self {
        Self { is_empty: true, ..Self::default() }
    }

    /// The variables met so far that have no value.
    pub fn unset(&self) -> impl Iterator<Item = &str> {
        self.unset.iter().map(String::as_str)
    }

    /// Each variable met so far that has a default or no value, with the default if it can do without a value.
    pub fn met(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        let optional = self.defaults.iter().filter(|(name, _)| !self.unset.contains(*name));
        let optional = optional.map(|(name, default)| (name.as_str(), Some(default.as_str())));
        self.unset().map(|name| (name, None)).chain(optional)
    }

    fn value(&mut self, name: &str, default: Option<&str>) -> Option<String> {
        if let Some(default) = default {
            self.defaults.entry(name.to_owned()).or_insert_with(|| default.to_owned());
        }
        let found = if self.is_empty { Ok(None) } else { catalogen_rules::variable_or_file(name) };
        match found {
            Ok(value) => value.or(default.map(String::from)),
            Err(invalid) => {
                self.unreadable = Some(invalid);
                None
            }
        }
    }

    /// `description` with its variables filled in. An unset one is left empty, and noted.
    pub fn fill<T: Variables>(&mut self, mut description: T) -> T {
        for setting in description.settings() {
            *setting = self.expand(setting);
        }
        description
    }

    /// Notes `name` if it is unset, for a variable that is read later.
    pub fn require(&mut self, name: &str) {
        if self.value(name, None).is_none() {
            self.unset.insert(name.to_owned());
        }
    }

    /// As [`fill`](Self::fill), for one setting.
    pub fn expand(&mut self, setting: &str) -> String {
        let fill = |piece| match piece {
            Piece::Text(text) => text.to_owned(),
            Piece::Variable(name, default) => self.value(name, default).unwrap_or_else(|| {
                self.unset.insert(name.to_owned());
                String::new()
            }),
        };
        pieces(setting)
            .unwrap_or_else(|_| vec![Piece::Text(setting)])
            .into_iter()
            .map(fill)
            .collect()
    }

    /// Fails with the names of all the variables that were unset.
    pub fn finish(self) -> Result<(), Unset> {
        if let Some(invalid) = self.unreadable {
            return Err(Unset::Unreadable(invalid));
        }
        if self.unset.is_empty() {
            return Ok(());
        }
        Err(Unset::Missing(self.unset.into_iter().collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fills_defaults_and_names_every_unset_variable() {
        let mut environment = Environment::default();
        assert_eq!(
            environment.expand("a${UNSET_1:-b}$${UNSET_2}${UNSET_4}${UNSET_3}"),
            "ab${UNSET_2}"
        );
        assert_eq!(
            environment.finish().unwrap_err().to_string(),
            "set these environment variables: UNSET_3, UNSET_4"
        );
    }
}
