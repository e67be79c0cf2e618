//! `--tag`, `--path`, `--id` and `--writes`

use std::collections::HashSet;

use catalogen_formats::json::{items, text};
use catalogen_rules::{Invalid, name};

use super::document::Operation;

/// Which operations to import. Within a kind any may match, and every kind that is given must.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Tags, in any letter case.
    pub tags: Vec<String>,
    /// Paths, each with all below it.
    pub paths: Vec<String>,
    /// Operation ids, or the names that they get.
    pub ids: Vec<String>,
    /// Whether to include those that write.
    pub writes: bool,
    /// The security scheme to prefer.
    pub scheme: Option<String>,
}

impl Selection {
    fn tests<'a>(
        &'a self,
        operation: &'a Operation<'_>,
    ) -> [(&'static str, Vec<(&'a String, bool)>); 3] {
        let has_tag = |tag: &String| {
            items(&operation.spec["tags"]).iter().any(|own| text(own).eq_ignore_ascii_case(tag))
        };
        let is_under = |path: &String| {
            operation
                .path
                .strip_prefix(path.trim_end_matches(['/', '*']))
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let is_named = |id: &String| operation.spec["operationId"] == *id || operation.name == *id;
        let test = |wanted: &'a [String], passes: &dyn Fn(&String) -> bool| {
            wanted.iter().map(|one| (one, passes(one))).collect()
        };
        [
            ("tag", test(&self.tags, &has_tag)),
            ("path", test(&self.paths, &is_under)),
            ("id", test(&self.ids, &is_named)),
        ]
    }

    pub(super) fn matches(&self, operation: &Operation<'_>) -> bool {
        self.tests(operation)
            .iter()
            .all(|(_, tests)| tests.is_empty() || tests.iter().any(|(_, passes)| *passes))
    }

    /// A tag, path or id that matches nothing is probably misspelt.
    pub(super) fn check(&self, operations: &[Operation<'_>]) -> Result<(), Invalid> {
        let all = operations.iter().flat_map(|operation| self.tests(operation));
        let matched: HashSet<_> = all
            .flat_map(|(kind, tests)| {
                tests.into_iter().filter(|(_, passes)| *passes).map(move |(one, _)| (kind, one))
            })
            .collect();
        for (kind, wanted) in [("tag", &self.tags), ("path", &self.paths), ("id", &self.ids)] {
            let Some(one) = wanted.iter().find(|one| !matched.contains(&(kind, *one))) else {
                continue;
            };
            let known = operations.iter().flat_map(|operation| match kind {
                "tag" => items(&operation.spec["tags"]).iter().map(text).collect(),
                "path" => vec![operation.path],
                _ => vec![operation.name.as_str()],
            });
            return Err(Invalid::new(
                format!("no operation has the {kind} `{one}`"),
                name::suggest(one, indexmap::IndexSet::<_>::from_iter(known)),
            ));
        }
        Ok(())
    }
}
