//! Which paths a call may touch.

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use catalogen::Context;
use url::Url;

/// The folders on the command line.
pub struct Granted(Vec<PathBuf>);

/// Those that one call may use, with every link resolved.
pub struct Folders(pub Vec<PathBuf>);

impl Granted {
    pub fn new(folders: &[PathBuf]) -> Result<Self> {
        let resolve = |folder: &PathBuf| {
            folder.canonicalize().with_context(|| format!("cannot serve {}", folder.display()))
        };
        folders.iter().map(resolve).collect::<Result<_>>().map(Self)
    }

    /// A client's roots can narrow what was granted, and never widen it.
    pub async fn for_call(&self, context: &Context) -> Result<Folders> {
        let uris = if context.has_roots() { context.roots("roots").await? } else { Vec::new() };
        if uris.is_empty() {
            return Ok(Folders(self.0.clone()));
        }
        let resolve = |uri: &String| Url::parse(uri).ok()?.to_file_path().ok()?.canonicalize().ok();
        let roots = Vec::from_iter(uris.iter().filter_map(resolve));
        if self.0.is_empty() {
            return Ok(Folders(roots));
        }
        let inner_roots = roots.iter().filter(|root| is_within(root, &self.0));
        let inner_grants =
            self.0.iter().filter(|folder| is_within(folder, &roots) && !roots.contains(folder));
        Ok(Folders(inner_roots.chain(inner_grants).cloned().collect()))
    }

    /// `path` as it is on the disk, if this call may use it.
    pub async fn resolve(&self, path: &Path, context: &Context) -> Result<PathBuf> {
        self.for_call(context).await?.resolve(path)
    }
}

fn is_within(path: &Path, folders: &[PathBuf]) -> bool {
    folders.iter().any(|folder| path.starts_with(folder))
}

impl Folders {
    /// A relative path starts from the first folder. Its end need not exist yet.
    pub fn resolve(&self, path: &Path) -> Result<PathBuf> {
        let whole = self.0.first().context("No folder is allowed.")?.join(path);
        let outside = || format!("{} is outside the allowed folders.", path.display());
        // A link counts as existing even if its target does not, and then fails to resolve.
        let existing = whole.ancestors().find(|start| fs::symlink_metadata(start).is_ok());
        let existing = existing.with_context(outside)?;
        let new = whole.strip_prefix(existing)?;
        let mut resolved = existing.canonicalize().ok().with_context(outside)?;
        resolved.extend(new);
        let only_descends = new.components().all(|step| matches!(step, Component::Normal(_)));
        ensure!(only_descends && is_within(&resolved, &self.0), outside());
        Ok(resolved)
    }
}
