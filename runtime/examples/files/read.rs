//! What changes nothing.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use catalogen::{
    Content, Contents, Context, ListQuery, ListedResource, ToolError, mcp_impl, mcp_resource,
    mcp_tool, mcp_type,
};
use globset::{Glob, GlobSet};
use url::Url;
use walkdir::{DirEntry, WalkDir};

use crate::folders::Granted;

const MAX_FILE_BYTES: u64 = 8 << 20;
const MAX_ENTRIES: usize = 1000;

#[mcp_type(output)]
struct Entry {
    path: PathBuf,
    is_folder: bool,
    bytes: u64,
    modified: Option<String>,
    is_read_only: bool,
}

impl Entry {
    fn of(path: &Path) -> Result<Self> {
        let facts = fs::symlink_metadata(path).with_context(|| path.display().to_string())?;
        let modified = facts.modified().ok().filter(|time| *time >= std::time::UNIX_EPOCH);
        Ok(Self {
            path: path.to_owned(),
            is_folder: facts.is_dir(),
            bytes: facts.len(),
            modified: modified.map(|time| humantime::format_rfc3339_seconds(time).to_string()),
            is_read_only: facts.permissions().readonly(),
        })
    }
}

pub fn bytes_of(file: &Path) -> Result<Vec<u8>> {
    let facts = fs::metadata(file).with_context(|| file.display().to_string())?;
    ensure!(
        facts.is_file() && facts.len() <= MAX_FILE_BYTES,
        "{} is no file of up to 8 MiB.",
        file.display()
    );
    Ok(fs::read(file)?)
}

/// It follows no link, and so stays within `folder`.
fn walk(folder: &Path, depth: usize) -> WalkDir {
    WalkDir::new(folder).min_depth(1).max_depth(depth).sort_by_file_name()
}

#[mcp_impl]
impl Granted {
    /// List the folders that the other tools may use.
    #[mcp_tool(read_only)]
    async fn list_allowed_directories(&self, context: &Context) -> Result<Vec<PathBuf>> {
        Ok(self.for_call(context).await?.0)
    }

    /// Read a text file, or some of its lines.
    ///
    /// # Arguments
    ///
    /// * `path` - The file.
    /// * `head` - Only this many lines from the start.
    /// * `tail` - Only this many lines from the end.
    #[mcp_tool(read_only, structured = false)]
    async fn read_text_file(
        &self,
        path: &Path,
        head: Option<usize>,
        tail: Option<usize>,
        context: &Context,
    ) -> Result<String> {
        let text = String::from_utf8(bytes_of(&self.resolve(path, context).await?)?)?;
        let lines = Vec::from_iter(text.split_inclusive('\n').take(head.unwrap_or(usize::MAX)));
        Ok(lines[lines.len().saturating_sub(tail.unwrap_or(usize::MAX))..].concat())
    }

    /// Read several text files. One that cannot be read does not stop the others.
    #[mcp_tool(read_only)]
    async fn read_multiple_files(
        &self,
        /// The files.
        #[mcp(max_items = 50)]
        paths: Vec<PathBuf>,
        context: &Context,
    ) -> Result<Vec<Content>> {
        let folders = self.for_call(context).await?;
        let read = |path: &Path| anyhow::Ok(String::from_utf8(bytes_of(&folders.resolve(path)?)?)?);
        let show = |path: &PathBuf| match read(path) {
            Ok(text) => Content::text(format!("{}:\n{text}", path.display())),
            Err(error) => Content::text(format!("{} cannot be read: {error:#}", path.display())),
        };
        Ok(paths.iter().map(show).collect())
    }

    /// Read a picture or a sound.
    ///
    /// # Arguments
    ///
    /// * `path` - The file.
    #[mcp_tool(read_only)]
    async fn read_media_file(&self, path: &Path, context: &Context) -> Result<Content> {
        let bytes = bytes_of(&self.resolve(path, context).await?)?;
        let kind = mime_guess::from_path(path).first_or_octet_stream();
        match kind.type_().as_str() {
            "image" => Ok(Content::image(bytes, kind.essence_str())),
            "audio" => Ok(Content::audio(bytes, kind.essence_str())),
            _ => anyhow::bail!("{} is neither a picture nor a sound.", path.display()),
        }
    }

    /// Give the size and the age of a file or a folder.
    ///
    /// # Arguments
    ///
    /// * `path` - The file or the folder.
    #[mcp_tool(read_only)]
    async fn get_file_info(&self, path: &Path, context: &Context) -> Result<Entry> {
        Entry::of(&self.resolve(path, context).await?)
    }

    /// List what is in a folder, or search below it.
    ///
    /// # Arguments
    ///
    /// * `path` - The folder.
    /// * `depth` - How many levels to go down.
    /// * `pattern` - Only the paths below the folder that match this, such as `*.md`.
    /// * `exclude` - Patterns of what to pass over, such as `**/target`.
    #[mcp_tool(read_only)]
    async fn list_directory(
        &self,
        path: &Path,
        #[mcp(default = 1, min = 1)] depth: usize,
        #[mcp(default = "*")] pattern: &str,
        #[mcp(default = [])] exclude: Vec<String>,
        context: &Context,
    ) -> Result<Vec<Entry>> {
        let folder = self.resolve(path, context).await?;
        let wanted = Glob::new(pattern)?.compile_matcher();
        let unwanted = GlobSet::new(
            exclude.iter().map(|text| Glob::new(text)).collect::<Result<Vec<_>, _>>()?,
        )?;
        let below = |entry: &DirEntry| {
            entry.path().strip_prefix(&folder).map(Path::to_owned).unwrap_or_default()
        };
        let mut found = Vec::new();
        for entry in
            walk(&folder, depth).into_iter().filter_entry(|entry| !unwanted.is_match(below(entry)))
        {
            let entry = entry?;
            if wanted.is_match(below(&entry)) {
                ensure!(
                    found.len() < MAX_ENTRIES,
                    "That is over {MAX_ENTRIES} entries. Narrow it down."
                );
                found.push(Entry::of(entry.path())?);
            }
        }
        Ok(found)
    }

    /// A file in an allowed folder.
    #[mcp_resource("file:///{+path}", list = Self::files)]
    async fn file(&self, path: &Path, context: &Context) -> Result<Contents> {
        let file = self.resolve(&Path::new("/").join(path), context).await?;
        let contents = match String::from_utf8(bytes_of(&file)?) {
            Ok(text) => Contents::text(text),
            Err(error) => Contents::bytes(error.as_bytes()),
        };
        Ok(match mime_guess::from_path(file).first_raw() {
            Some(kind) => contents.mime_type(kind),
            None => contents,
        })
    }

    async fn files(&self, query: ListQuery) -> Result<Vec<ListedResource>, ToolError> {
        let folders = self.for_call(&query.context).await.map_err(|error| error.to_string())?;
        let entries = folders.0.iter().flat_map(|folder| walk(folder, usize::MAX)).flatten();
        let describe = |entry: DirEntry| {
            let facts = entry.metadata().ok().filter(|facts| facts.is_file())?;
            let uri = Url::from_file_path(entry.path()).ok()?;
            Some(ListedResource::new(uri, entry.file_name().to_string_lossy()).size(facts.len()))
        };
        Ok(entries.filter_map(describe).collect())
    }
}
