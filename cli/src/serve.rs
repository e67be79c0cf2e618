//! `catalogen serve`

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anstream::eprintln;
use catalogen::{Builder, Options, Server};
use catalogen_codegen::{Checked, Depth, check, check_text};

use crate::arguments::Serve;
use crate::catalog;
use crate::watch::Watch;

pub fn serve(arguments: Serve) -> anyhow::Result<()> {
    let began = SystemTime::now();
    let mut checked = check(&arguments.file, Depth::Errors);
    let inputs = std::mem::take(&mut checked.inputs);
    let good_text = std::mem::take(&mut checked.text);
    let server = builder(checked, arguments.watch)?.build()?;
    if arguments.watch {
        let watch = Watch::new(&inputs, began)?;
        let reloader = Reloader { file: arguments.file, server: server.clone(), good_text };
        std::thread::spawn(move || reloader.run(watch));
    }
    let mut options = Options::default();
    options.http = arguments.http;
    options.public = arguments.public;
    options.allowed_origins = arguments.allow_origin;
    options.allowed_hosts = arguments.allow_host;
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

struct Reloader {
    file: PathBuf,
    server: Server,
    /// The last catalog that had no mistakes.
    good_text: String,
}

impl Reloader {
    fn run(mut self, mut watch: Watch) {
        loop {
            let only_catalog_changed = watch.wait().iter().all(|input| input.ends_with(&self.file));
            let began = SystemTime::now();
            let mut inputs = Vec::new();
            let checked = check(&self.file, Depth::Errors);
            let text = checked.text.clone();
            if self.replace(checked, &mut inputs) {
                self.good_text = text;
                eprintln!("Reloaded {}.", self.file.display());
            } else if only_catalog_changed {
                eprintln!("The last good version of the catalog is still being served.");
            } else {
                let checked = check_text(&self.file, self.good_text.clone(), Depth::Articles);
                let articles = if self.replace(checked, &mut inputs) {
                    "as they are now, without those in doubt"
                } else {
                    "as they were"
                };
                eprintln!(
                    "The last good version of the catalog is being served, with the articles {articles}."
                );
            }
            watch.add(&inputs, began);
        }
    }

    /// Serves `checked` if it is sound, and adds what it was read from to `inputs`.
    fn replace(&self, mut checked: Checked, inputs: &mut Vec<PathBuf>) -> bool {
        inputs.append(&mut checked.inputs);
        let replaced =
            builder(checked, true).and_then(|builder| Ok(self.server.replace(builder)?));
        replaced.inspect_err(|error| eprintln!("{error}")).is_ok()
    }
}
