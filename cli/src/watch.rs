//! Waits for a catalog or its articles to change.
//!
//! The system watches files and not paths, so it reports nothing when a link is swapped or a folder
//! above is replaced. Each path is therefore also looked at every second, and watched anew after
//! any change.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant, SystemTime};

use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use walkdir::WalkDir;

use crate::log::tell;

/// An editor saves in several steps, and a checkout changes many files.
const QUIET: Duration = Duration::from_millis(100);
/// A file that is written all the time must not put off a reload for good.
const MAX_DELAY: Duration = Duration::from_secs(2);
const LOOK_EVERY: Duration = Duration::from_secs(1);

pub struct Watch {
    inputs: BTreeMap<PathBuf, Option<Target>>,
    /// The inputs that have changed since the last wait.
    changed: BTreeSet<PathBuf>,
    watcher: Option<RecommendedWatcher>,
    sender: Sender<notify::Result<Event>>,
    events: Receiver<notify::Result<Event>>,
}

/// What a path leads to.
#[derive(PartialEq)]
struct Target {
    real_path: PathBuf,
    #[cfg(unix)]
    inode: u64,
    created: Option<SystemTime>,
}

impl Target {
    fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        Some(Self {
            real_path: path.canonicalize().ok()?,
            #[cfg(unix)]
            inode: std::os::unix::fs::MetadataExt::ino(&metadata),
            created: metadata.created().ok(),
        })
    }
}

impl Watch {
    /// Watches `inputs`, whose reading began at `began`.
    pub fn new(inputs: &[PathBuf], began: SystemTime) -> notify::Result<Self> {
        let (sender, events) = mpsc::channel();
        let mut watch = Self {
            inputs: BTreeMap::new(),
            changed: BTreeSet::new(),
            watcher: None,
            sender,
            events,
        };
        watch.insert(inputs, began)?;
        Ok(watch)
    }

    /// Also watches these, whose reading began at `began`.
    pub fn add(&mut self, inputs: &[PathBuf], began: SystemTime) {
        warn(self.insert(inputs, began));
    }

    fn insert(&mut self, inputs: &[PathBuf], began: SystemTime) -> notify::Result<()> {
        let new: Vec<_> = inputs.iter().filter(|input| !self.inputs.contains_key(*input)).collect();
        if new.is_empty() {
            return Ok(());
        }
        self.inputs.extend(new.iter().map(|input| ((*input).clone(), None)));
        self.renew()?;
        // Nothing was watching them while they were read.
        self.changed
            .extend(new.into_iter().filter(|input| is_modified_since(input, began)).cloned());
        Ok(())
    }

    /// Returns the inputs that changed, once they have been quiet for a moment.
    pub fn wait(&mut self) -> BTreeSet<PathBuf> {
        while self.changed.is_empty() {
            self.collect(LOOK_EVERY);
        }
        let deadline = Instant::now() + MAX_DELAY;
        while self.collect(QUIET) && Instant::now() < deadline {}
        warn(self.renew());
        std::mem::take(&mut self.changed)
    }

    /// Notes changes, and says whether an edit came within `timeout`.
    fn collect(&mut self, timeout: Duration) -> bool {
        let deadline = Instant::now() + timeout;
        while let Some(left) = deadline.checked_duration_since(Instant::now())
            && let Ok(event) = self.events.recv_timeout(left)
        {
            let edited = self.inputs.iter().filter(|(_, target)| is_edit(&event, target.as_ref()));
            let edited: Vec<_> = edited.map(|(input, _)| input.clone()).collect();
            if !edited.is_empty() {
                self.changed.extend(edited);
                return true;
            }
        }
        let moved = self.inputs.iter().filter(|(input, target)| Target::of(input) != **target);
        self.changed.extend(moved.map(|(input, _)| input.clone()));
        false
    }

    /// Watches what the paths lead to now. The old watcher goes on until the new one is ready.
    fn renew(&mut self) -> notify::Result<()> {
        for (input, target) in &mut self.inputs {
            let now = Target::of(input);
            if self.watcher.is_some() && target.is_some() && now != *target {
                self.changed.insert(input.clone());
            }
            *target = now;
        }
        let config = notify::Config::default().with_follow_symlinks(false);
        let mut watcher = RecommendedWatcher::new(self.sender.clone(), config)?;
        let paths = || self.inputs.values().flatten().map(|target| target.real_path.as_path());
        let folders: Vec<_> = paths().filter(|path| path.is_dir()).collect();
        for path in paths() {
            // A file is watched through its folder, since editors replace files and do not write into them.
            match path.parent() {
                _ if path.is_dir() => warn(watcher.watch(path, RecursiveMode::Recursive)),
                Some(parent) if !folders.iter().any(|folder| parent.starts_with(folder)) => {
                    warn(watcher.watch(parent, RecursiveMode::NonRecursive));
                }
                _ => {}
            }
        }
        self.watcher = Some(watcher);
        Ok(())
    }
}

fn is_edit(event: &notify::Result<Event>, target: Option<&Target>) -> bool {
    let Ok(event) = event else { return true };
    let is_within =
        |path: &PathBuf| target.is_some_and(|target| path.starts_with(&target.real_path));
    // Loading opens the files too, and that must not count.
    event.need_rescan()
        || (!matches!(event.kind, EventKind::Access(_)) && event.paths.iter().any(is_within))
}

fn is_modified_since(input: &Path, moment: SystemTime) -> bool {
    let entries = WalkDir::new(input).into_iter().flatten();
    entries
        .filter_map(|entry| entry.metadata().ok()?.modified().ok())
        .any(|modified| modified > moment)
}

fn warn(result: notify::Result<()>) {
    if let Err(error) = result {
        tell(format!("warning: cannot watch for changes: {error}"));
    }
}
