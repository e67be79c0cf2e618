//! Folders of derived data, which can always be deleted.
//!
//! An entry is made under a temporary name and renamed into place, so it is whole or absent,
//! whoever is killed and however many servers start together. Only its owner can read it.

use std::fmt::Debug;
use std::fs::{self, File, Metadata, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use catalogen_backends::Error;

const UNFINISHED: &str = "unfinished-";
/// Locked by whoever is making an entry, and so free once that process has ended.
const LOCK: &str = "lock";
const STALE_AFTER: Duration = Duration::from_hours(24 * 60);

/// Tells this build of the program from any other, whose rules on what is public may differ.
static PROGRAM: LazyLock<Option<(u64, i128)>> = LazyLock::new(|| {
    let metadata = std::env::current_exe().and_then(fs::metadata).ok()?;
    Some((metadata.len(), changed(&metadata)))
});

/// The folder for one kind of cached data, if the system has a place for caches.
pub fn folder(kind: &str) -> Option<PathBuf> {
    let chosen = catalogen_rules::variable("CATALOGEN_CACHE_DIR").map(PathBuf::from);
    Some(chosen.or_else(|| Some(dirs::cache_dir()?.join("catalogen")))?.join(kind))
}

pub(super) fn digest(of: impl Debug) -> u128 {
    xxhash_rust::xxh3::xxh3_128(format!("{} {of:?}", env!("CARGO_PKG_VERSION")).as_bytes())
}

/// The inode's change time, which no tool can set back as it can the modification time.
#[cfg(unix)]
pub(super) fn changed(metadata: &Metadata) -> i128 {
    use std::os::unix::fs::MetadataExt;
    (i128::from(metadata.ctime()) << 32) + i128::from(metadata.ctime_nsec())
}

#[cfg(windows)]
pub(super) fn changed(metadata: &Metadata) -> i128 {
    use std::os::windows::fs::MetadataExt;
    i128::from(metadata.last_write_time()) ^ (i128::from(metadata.creation_time()) << 63)
}

#[cfg(unix)]
pub(super) fn make_private(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    fs::set_permissions(path, fs::Permissions::from_mode(if path.is_dir() { 0o700 } else { 0o600 }))
}

/// A user's cache folder is private already.
#[cfg(windows)]
pub(super) fn make_private(path: &Path) -> io::Result<()> {
    path.metadata().map(drop)
}

/// One thing that is cached. A new version of it replaces the older ones.
pub(super) struct Subject {
    parent: PathBuf,
    prefix: String,
}

impl Subject {
    /// `None` if there is no cache folder.
    pub fn new(kind: &str, name: impl Debug) -> Option<Self> {
        Some(Self { parent: folder(kind)?, prefix: format!("{:032x}-", digest(name)) })
    }

    /// Opens this version, after making it if it is missing or damaged. `None` if that fails.
    pub fn open_or_make<T>(
        &self,
        version: impl Debug,
        open: impl Fn(&Path) -> Result<T, Error>,
        make: impl FnOnce(&Path) -> Result<(), Error>,
    ) -> Option<T> {
        let name = format!("{}{:032x}", self.prefix, digest(((*PROGRAM)?, version)));
        let path = self.parent.join(&name);
        self.evict_except(Some(&name));
        if path.exists() {
            match open(&path) {
                Ok(opened) => return Some(opened),
                Err(_) => drop(fs::remove_dir_all(&path)),
            }
        }
        let opened = self.make(&path, make).and_then(|()| open(&path));
        opened.inspect_err(|error| tracing::debug!("not cached: {error}")).ok()
    }

    /// Removes every version.
    pub fn forget(&self) {
        self.evict_except(None);
    }

    fn make(
        &self,
        path: &Path,
        make: impl FnOnce(&Path) -> Result<(), Error>,
    ) -> Result<(), Error> {
        fs::create_dir_all(&self.parent)?;
        let draft = tempfile::Builder::new().prefix(UNFINISHED).tempdir_in(&self.parent)?;
        make_private(draft.path())?;
        let lock = File::create(draft.path().join(LOCK))?;
        lock.lock()?;
        make(draft.path())?;
        for file in fs::read_dir(draft.path())? {
            make_private(&file?.path())?;
        }
        // Windows renames no folder that has a file open.
        drop(lock);
        // It fails when another server has just made the same entry, which serves as well.
        let _ = fs::rename(draft.path(), path);
        Ok(())
    }

    fn evict_except(&self, kept: Option<&str>) {
        for other in fs::read_dir(&self.parent).into_iter().flatten().flatten() {
            let name = other.file_name().to_string_lossy().into_owned();
            // The folder is the user's choice, so touch only names of our own form.
            let is_entry =
                name.len() == 65 && name.bytes().all(|c| c.is_ascii_hexdigit() || c == b'-');
            let is_dead = if is_entry {
                name.starts_with(&self.prefix) || is_stale(&other.path())
            } else {
                name.starts_with(UNFINISHED) && !is_being_made(&other.path())
            };
            if is_dead && kept != Some(&name) {
                let _ = fs::remove_dir_all(other.path());
            }
        }
    }
}

/// An entry with no lock file is from a release that made its entries readable by all.
fn is_stale(entry: &Path) -> bool {
    let made = entry.join(LOCK).metadata().and_then(|metadata| metadata.modified());
    !made.is_ok_and(|made| made.elapsed().unwrap_or_default() < STALE_AFTER)
}

fn is_being_made(draft: &Path) -> bool {
    File::open(draft.join(LOCK))
        .is_ok_and(|lock| matches!(lock.try_lock(), Err(TryLockError::WouldBlock)))
}
