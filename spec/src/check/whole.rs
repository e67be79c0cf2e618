//! What can be judged only of the whole catalog, and the warnings.

use std::collections::{HashMap, HashSet};

use catalogen_contract::{self as contract, Subject};

use super::{Checker, Depth, Location};
use crate::Severity;
use crate::model::Catalog;
use crate::schema::{MAX_NODES, Schemas};

impl<'a> Checker<'a> {
    pub(super) fn as_a_whole(&mut self, catalog: &Catalog) {
        let sections = ["tools", "resources", "prompts"].map(|section| {
            self.section(section).into_iter().map(move |(name, at)| ((section, name), at))
        });
        let places: HashMap<_, Location<'a>> = sections.into_iter().flatten().collect();
        let place = |root: Location<'a>, section: &str, name: &str| {
            places.get(&(section, name)).copied().unwrap_or(root)
        };
        for item in &catalog.items {
            let mut schemas = Schemas::new(&catalog.types);
            item.types().for_each(|ty| drop(schemas.standalone(ty, |schema| schema)));
            if schemas.is_too_large() {
                let at = place(self.root, item.role.section(), &item.name);
                let problem = format!(
                    "written out, the types of `{}` are too deep or have over {MAX_NODES} parts",
                    item.name
                );
                self.error(at.key(), problem, "declare less");
            }
        }
        if self.outcome.diagnostics.count(Severity::Error) > 0 {
            return;
        }
        if catalog.items.is_empty() {
            return self.error(
                self.root.key(),
                "there is nothing to serve",
                "add `tools`, `resources` or `prompts`",
            );
        }
        // The runtime has the last word, so that what passes here starts there.
        let manifest = match catalog.manifest() {
            Ok(manifest) => manifest,
            Err(error) => {
                for problem in error.problems() {
                    let (at, invalid) = match problem.item.clone() {
                        Some((kind, name)) => (
                            place(self.root, &format!("{kind}s"), &name),
                            problem.invalid.clone().within(format_args!("{kind} `{name}`")),
                        ),
                        None => (self.root, problem.invalid.clone()),
                    };
                    self.reject(at.key(), invalid);
                }
                return;
            }
        };
        if self.depth == Depth::Advice {
            for lint in contract::lint(&manifest) {
                let position = match &lint.subject {
                    Subject::Server => self.root.get("tools").key(),
                    Subject::Item(section, name) => place(self.root, section, name).key(),
                    Subject::Description(section, name) => {
                        place(self.root, section, name).get("description").into()
                    }
                    Subject::Parameter(section, name, parameter) => {
                        place(self.root, section, name).get("params").get(parameter).key()
                    }
                };
                self.report(Severity::Warning, position, lint.invalid);
            }
            self.unused(catalog);
        }
        self.outcome.manifest = manifest;
    }

    fn unused(&mut self, catalog: &Catalog) {
        let used: HashSet<_> = catalog.used_sources().map(|(name, _)| name.as_str()).collect();
        for (name, at) in
            self.section("sources").into_iter().filter(|(name, _)| !used.contains(name))
        {
            self.warn(
                at.key(),
                format!("the source `{name}` is never used"),
                "use it in a tool, or remove it",
            );
        }

        let steps: HashSet<_> =
            catalog.items.iter().filter(|item| item.is_step()).map(|tool| &*tool.name).collect();
        for (name, at) in
            self.section("tools").into_iter().filter(|(name, _)| !steps.contains(name))
        {
            if at.get("internal").flag() == Some(true) && !catalog.has_own_rust() {
                self.warn(
                    at.key(),
                    format!("nothing can call the internal tool `{name}`"),
                    "add a tool with `steps` or `rust: true` that does, or remove `internal`",
                );
            }
        }
        let reachable = catalog.reachable_types();
        for (name, at) in self.section("types") {
            if !reachable.contains(self.type_names[name].as_str()) {
                self.warn(
                    at.key(),
                    format!("the type `{name}` is never used"),
                    "use it, or remove it",
                );
            }
        }
    }
}
