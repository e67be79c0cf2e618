//! `one_of`: a type that is any one of several.
//!
//! Its forms must be different kinds of JSON value, so that the validator, the projector and serde
//! all choose the same one.

use std::collections::HashSet;

use catalogen_rules::Invalid;

use super::{Checker, Location};
use crate::model::{Body, Kind, Type};
use crate::syntax::TypeSpec;

impl Checker<'_> {
    pub(super) fn union(
        &mut self,
        at: Location<'_>,
        specs: &[TypeSpec],
        hint: &str,
    ) -> Option<Kind> {
        let form = |(index, spec)| self.inner(at.item(index), spec, &format!("{hint} form"));
        let forms = Vec::from_iter(specs.iter().enumerate().map(form));
        let union = self.hoist(hint, Body::Union(forms.into_iter().collect::<Option<_>>()?));
        // Its forms may name types that are declared further down.
        self.unions.push((at.key(), union.clone().into()));
        Some(union)
    }

    pub(super) fn check_unions(&mut self) {
        for (position, union) in std::mem::take(&mut self.unions) {
            self.rule(position, self.has_distinct_forms(&union));
        }
    }

    fn has_distinct_forms(&self, union: &Type) -> Result<(), Invalid> {
        let forms = union.innermost_name().map(|name| self.types[name].parts()).unwrap_or_default();
        if forms.len() < 2 {
            return Err(Invalid::new(
                "`one_of` needs two types or more",
                "write the type by itself",
            ));
        }
        if self.holds_any(union) {
            return Err(Invalid::new("`one_of` cannot hold `any`", "make the whole of it `any`"));
        }
        let mut kinds = HashSet::new();
        for form in forms {
            let kind = form.json_kind(&self.types);
            let kind = kind.ok_or_else(|| {
                Invalid::new("a form is a `one_of` itself", "list its forms here")
            })?;
            if !kinds.insert(kind) {
                return Err(Invalid::new(
                    format!("two of these forms are a JSON {kind}, and could not be told apart"),
                    "merge them into one type",
                ));
            }
        }
        Ok(())
    }

    fn holds_any(&self, ty: &Type) -> bool {
        let mut open = vec![ty];
        let mut seen = HashSet::new();
        while let Some(ty) = open.pop() {
            match &ty.kind {
                Kind::Any => return true,
                Kind::List(inner) | Kind::Map(inner) => open.push(inner),
                Kind::Named(name) if seen.insert(name) => {
                    open.extend(self.types.get(name).into_iter().flat_map(|named| named.parts()));
                }
                _ => {}
            }
        }
        false
    }
}
