//! `returns` on a tool with steps.

use catalogen_backends::steps::Assembly;
use catalogen_rules::{Invalid, name};
use indexmap::IndexSet;

use super::Earlier;
use super::fit::Fit;
use crate::check::Checker;
use crate::check::draft::Draft;
use crate::model::{Field, Type};

/// The step that a field is taken from, and the path within that.
fn origin(field: &Field) -> (&str, &str) {
    let from = field.from.as_ref().unwrap_or(&field.name);
    from.split_once('.').unwrap_or((from, ""))
}

impl Checker<'_> {
    /// How the result is made, and of which steps.
    pub(super) fn result_of_steps(
        &mut self,
        draft: &Draft<'_>,
        steps: &Earlier<'_>,
    ) -> (Assembly, Vec<String>) {
        let at = draft.at.get("returns");
        let (Some(returns), Some((last, _))) = (&draft.returns, steps.last()) else {
            return (Assembly::Step, Vec::new());
        };
        let fields = returns.ty.fields(&self.types).map(<[Field]>::to_vec).unwrap_or_default();
        let names_step = |field: &Field| steps.contains_key(origin(field).0);
        let as_last = self.part_fits(steps, last, "", &returns.ty);
        let is_record = match as_last {
            Ok(()) => !fields.is_empty() && fields.iter().all(names_step),
            Err(_) => at.get("fields").exists || fields.iter().any(names_step),
        };
        if !is_record {
            let within = format!("`returns` is not the result of the last step, `{last}`");
            self.rule(at, as_last.map_err(|invalid| invalid.within(within)));
            return (Assembly::Step, vec![(*last).to_owned()]);
        }
        for field in &fields {
            let (step, path) = origin(field);
            let fit = self.part_fits(steps, step, path, &field.ty);
            let at = at.get("fields").get(&field.name);
            self.rule(at, fit.map_err(|invalid| invalid.within(format_args!("`{}`", field.name))));
        }
        let shown = IndexSet::<_>::from_iter(fields.iter().map(|field| origin(field).0.to_owned()));
        (Assembly::Record, shown.into_iter().collect())
    }

    fn part_fits(
        &self,
        steps: &Earlier<'_>,
        step: &str,
        path: &str,
        wanted: &Type,
    ) -> Result<(), Invalid> {
        let tool = steps.get(step).copied().flatten().ok_or_else(|| {
            let advice = name::suggest(step, steps.keys().copied());
            Invalid::new(
                format!("there is no step `{step}`"),
                format!("say with `from` where it is; {advice}"),
            )
        })?;
        let returns = tool.returns.as_ref().ok_or_else(|| {
            Invalid::new(format!("the step `{step}` has no result"), "give its tool `returns`")
        })?;
        let path = Vec::from_iter(path.split_terminator('.').map(String::from));
        let given = self.type_at(step, &returns.ty, &path)?;
        Fit::as_result(&self.types).check(&given, wanted)
    }
}
