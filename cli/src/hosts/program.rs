//! A path to this program that a host can keep.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anstream::eprintln;
use anyhow::Context;

/// The starts of the names of folders in which npx, uvx, pnpm and bunx keep a package for a while.
const CACHES: [&str; 4] = ["_npx", "archive-v", "dlx", "bunx-"];

/// A program that runs from a cache is copied. An entry that named `uvx` or `npx` would depend on
/// the host's PATH and on the network, and could not know where the package came from.
pub(super) fn lasting_path() -> anyhow::Result<PathBuf> {
    let program = env::current_exe()?;
    if !is_cached(&program) {
        return Ok(program);
    }
    let data = dirs::data_local_dir().context("there is no home folder")?;
    let folder = data.join("catalogen").join(env!("CARGO_PKG_VERSION"));
    let copy = folder.join(program.file_name().unwrap_or_default());
    if fs::read(&copy).ok() != Some(fs::read(&program)?) {
        fs::create_dir_all(&folder)?;
        // By a rename, since a host may be running the old copy.
        let draft = tempfile::NamedTempFile::new_in(&folder)?.into_temp_path();
        fs::copy(&program, &draft)?;
        draft.persist(&copy).with_context(|| format!("cannot write `{}`", copy.display()))?;
    }
    eprintln!("This program runs from a cache, so the entry names a copy in {}.", folder.display());
    Ok(copy)
}

fn is_cached(program: &Path) -> bool {
    let folders = Vec::from_iter(program.iter().map(|name| name.to_string_lossy().to_lowercase()));
    let has = |start: &str| folders.iter().any(|name| name.starts_with(start));
    CACHES.into_iter().any(has) || (has("pipx") && (has(".cache") || has("cache")))
}
