//! `catalogen init` and `generate`.

use std::path::Path;

use anstream::eprintln;
use anyhow::{Context, bail, ensure};
use catalogen_codegen::generate::{self, Runtime};
use catalogen_codegen::output::{self, File, Plan};
use catalogen_rules::Invalid;
use catalogen_serve::check;
use catalogen_spec::Depth;

use crate::arguments::Generate;
use crate::{catalog, counted, starter};

pub fn init(folder: &Path, articles: Option<&Path>) -> anyhow::Result<()> {
    let file = starter::create(folder, articles)?;
    eprintln!("Wrote {}.", file.display());
    catalog::sound_with_notes(check(&file, Depth::Errors))?;
    let file = file.display().to_string();
    let file = if file.contains(' ') { format!("\"{file}\"") } else { file };
    eprintln!("See that all of them are public: catalogen check {file} --articles");
    eprintln!("Try: catalogen call {file} search_articles query=\"a question\"");
    Ok(())
}

pub fn generate(
    Generate { file, out, runtime_path, runtime_git, member, check: only_check }: Generate,
) -> anyhow::Result<()> {
    let catalog = catalog::sound_with_notes(check(&file, Depth::Errors))?;
    let runtime = match (runtime_path, runtime_git) {
        (Some(path), _) => {
            let path = Some(path.join("runtime")).filter(|inner| inner.exists()).unwrap_or(path);
            ensure!(
                path.join("src/lib.rs").exists(),
                Invalid::new(
                    format!("`{}` is not catalogen's runtime", path.display()),
                    "name a checkout, or its `runtime` folder"
                )
            );
            ensure!(
                !only_check || out.exists(),
                Invalid::new(
                    format!("`{}` does not exist", out.display()),
                    "run this again without --check"
                )
            );
            std::fs::create_dir_all(&out)
                .with_context(|| format!("cannot make `{}`", out.display()))?;
            Runtime::Path(output::relative(&out, &path)?)
        }
        (_, Some(url)) => Runtime::Git(url),
        _ => Runtime::Vendored,
    };
    write(&out, "crate", &generate::files(&catalog, &runtime, member)?, only_check)?;
    let missing =
        generate::missing_features(&catalog, &std::fs::read_to_string(out.join("Cargo.toml"))?);
    ensure!(
        missing.is_empty(),
        Invalid::new(
            "the catalog needs more than your edited Cargo.toml turns on",
            format!(
                "add {} to the `features` of catalogen there",
                catalogen_rules::name::list(missing)
            )
        )
    );
    Ok(())
}

/// Writes generated `files`, and never over one of the user's.
pub fn write(folder: &Path, kind: &str, files: &[File], only_check: bool) -> anyhow::Result<()> {
    let plan = Plan::new(folder, kind, files)?;
    let differences = plan.differences();
    if only_check && !differences.is_empty() {
        bail!(Invalid::new(
            format!("`{}` is out of date in {}", folder.display(), differences.join(", ")),
            "run this again without --check"
        ));
    } else if only_check || differences.is_empty() {
        eprintln!("{} is up to date.", folder.display());
    }
    if !only_check {
        plan.apply()?;
        if !differences.is_empty() {
            eprintln!(
                "Wrote {} to {}, and removed {}.",
                counted(plan.changed.len(), "file"),
                folder.display(),
                plan.stale.len()
            );
        }
    }
    for kept in &plan.kept {
        eprintln!(
            "warning: you have edited {kept}, so it was left alone, though the catalog has changed it too; to see how, generate into an empty folder"
        );
    }
    Ok(())
}
