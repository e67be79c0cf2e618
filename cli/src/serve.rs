//! `catalogen serve`

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use anstream::eprintln;
use catalogen::{Builder, Options, Server};
use catalogen_codegen::{Checked, Depth, check};
use notify::{Event, EventKind, RecursiveMode, Watcher};

use crate::arguments::Serve;
use crate::catalog;

/// An editor saves in several steps, and a checkout changes many files.
const QUIET: Duration = Duration::from_millis(100);

pub fn serve(arguments: Serve) -> anyhow::Result<()> {
    let checked = check(&arguments.file, Depth::Errors);
    let inputs = checked.inputs.clone();
    let server = builder(checked, arguments.watch)?.build()?;
    if arguments.watch {
        let mut watch = Watch::new(arguments.file, server.clone())?;
        watch.follow(&inputs);
        std::thread::spawn(move || watch.run());
    }
    let mut options = Options::default();
    (options.http, options.public) = (arguments.http, arguments.public);
    (options.allowed_origins, options.allowed_hosts) =
        (arguments.allow_origin, arguments.allow_host);
    Ok(server.serve(&options)?)
}

fn builder(checked: Checked, may_change: bool) -> anyhow::Result<Builder> {
    let catalog = catalog::sound_with_notes(checked)?;
    for name in catalog.needing_rust() {
        eprintln!(
            "warning: `{name}` is written in Rust and will fail here; it needs a server made with `catalogen generate`"
        );
    }
    let builder = catalog.into_builder()?;
    Ok(if may_change { builder.cache_lists(Duration::ZERO) } else { builder })
}

struct Watch {
    file: PathBuf,
    server: Server,
    watcher: notify::RecommendedWatcher,
    events: mpsc::Receiver<notify::Result<Event>>,
    /// Absolute.
    inputs: HashSet<PathBuf>,
}

impl Watch {
    fn new(file: PathBuf, server: Server) -> notify::Result<Self> {
        let (sender, events) = mpsc::channel();
        let watcher = notify::RecommendedWatcher::new(
            sender,
            notify::Config::default().with_follow_symlinks(false),
        )?;
        Ok(Self { file, server, watcher, events, inputs: HashSet::new() })
    }

    /// A file is watched through its folder, since editors replace files and do not write into them.
    fn follow(&mut self, inputs: &[PathBuf]) {
        let to_come = |input: &Path| {
            Some(input.parent()?.join(".").canonicalize().ok()?.join(input.file_name()?))
        };
        self.inputs.extend(
            inputs.iter().filter_map(|input| input.canonicalize().ok().or_else(|| to_come(input))),
        );
        let (folders, parents) = (
            self.inputs.iter().filter(|input| input.is_dir()),
            self.inputs.iter().filter_map(|input| input.parent()),
        );
        let is_covered = |parent: &&Path| self.inputs.iter().any(|input| parent.starts_with(input));
        let flat = parents
            .filter(|parent| !is_covered(parent))
            .map(|parent| (parent, RecursiveMode::NonRecursive));
        for (path, mode) in
            flat.chain(folders.map(|folder| (folder.as_path(), RecursiveMode::Recursive)))
        {
            if let Err(error) = self.watcher.watch(path, mode) {
                eprintln!("warning: cannot watch `{}`: {error}", path.display());
            }
        }
    }

    fn is_edit(&self, event: &notify::Result<Event>) -> bool {
        // Loading opens the files too, and that must not count.
        let touches_input = |event: &Event| {
            event.paths.iter().any(|path| path.ancestors().any(|above| self.inputs.contains(above)))
        };
        event.as_ref().map_or(true, |event| {
            event.need_rescan()
                || (!matches!(event.kind, EventKind::Access(_)) && touches_input(event))
        })
    }

    fn run(mut self) {
        while self.events.iter().any(|event| self.is_edit(&event)) {
            let mut last_edit = std::time::Instant::now();
            while let Ok(event) =
                self.events.recv_timeout(QUIET.saturating_sub(last_edit.elapsed()))
            {
                last_edit =
                    if self.is_edit(&event) { std::time::Instant::now() } else { last_edit };
            }
            let checked = check(&self.file, Depth::Errors);
            self.follow(&checked.inputs);
            match builder(checked, true).and_then(|builder| Ok(self.server.replace(builder)?)) {
                Ok(()) => eprintln!("Reloaded {}.", self.file.display()),
                Err(error) => eprintln!(
                    "{}",
                    format!("{error}\nThe last good version is still being served.").trim_start()
                ),
            }
        }
    }
}
