//! What `--read-only` leaves out.

use std::fs;
use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use catalogen::{Context, mcp_impl, mcp_tool, mcp_type};
use similar::TextDiff;

use crate::folders::Granted;
use crate::read::bytes_of;

#[mcp_type(input)]
struct Edit {
    /// Text that is in the file exactly once.
    #[serde(alias = "oldText")]
    old_text: String,
    /// What takes its place.
    #[serde(alias = "newText")]
    new_text: String,
}

#[mcp_impl]
impl Granted {
    /// Create a file, or replace all that is in it.
    ///
    /// # Arguments
    ///
    /// * `path` - The file.
    /// * `content` - Its new text.
    #[mcp_tool(idempotent)]
    async fn write_file(&self, path: &Path, content: &str, context: &Context) -> Result<()> {
        fs::write(self.resolve(path, context).await?, content)
            .with_context(|| path.display().to_string())
    }

    /// Replace passages of a text file, and show the difference.
    ///
    /// # Arguments
    ///
    /// * `path` - The file.
    /// * `edits` - They apply in turn, and all or none.
    /// * `dry_run` - Only show the difference.
    #[mcp_tool(structured = false)]
    async fn edit_file(
        &self,
        path: &Path,
        edits: Vec<Edit>,
        #[mcp(default = false)] dry_run: bool,
        context: &Context,
    ) -> Result<String> {
        let file = self.resolve(path, context).await?;
        let old = String::from_utf8(bytes_of(&file)?)?;
        let mut new = old.clone();
        for Edit { old_text, new_text } in edits {
            let count = new.matches(&old_text).count();
            ensure!(
                count == 1,
                "{old_text:?} is in the file {count} times, so nothing was changed."
            );
            new = new.replacen(&old_text, &new_text, 1);
        }
        if !dry_run {
            fs::write(&file, &new)?;
        }
        Ok(TextDiff::from_lines(&old, &new).unified_diff().to_string())
    }

    /// Create a folder, and any above it that are missing.
    ///
    /// # Arguments
    ///
    /// * `path` - The folder.
    #[mcp_tool(idempotent, destructive = false)]
    async fn create_directory(&self, path: &Path, context: &Context) -> Result<()> {
        Ok(fs::create_dir_all(self.resolve(path, context).await?)?)
    }

    /// Move or rename a file or a folder.
    ///
    /// # Arguments
    ///
    /// * `path` - Where it is.
    /// * `destination` - Its new path, which must be free.
    #[mcp_tool]
    async fn move_file(&self, path: &Path, destination: &Path, context: &Context) -> Result<()> {
        let folders = self.for_call(context).await?;
        let target = folders.resolve(destination)?;
        ensure!(!target.exists(), "{} exists already.", destination.display());
        fs::rename(folders.resolve(path)?, target).with_context(|| path.display().to_string())
    }
}
