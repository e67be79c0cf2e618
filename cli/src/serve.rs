//! `catalogen serve`

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use catalogen::{Builder, Server};
use catalogen_serve::{Served, check};
use catalogen_spec::{Checked, Depth};

use crate::arguments::Serve;
use crate::catalog;
use crate::log::tell;
use crate::watch::Watch;

pub fn serve(arguments: Serve) -> anyhow::Result<()> {
    let began = SystemTime::now();
    let mut checked = check(&arguments.file, Depth::Errors);
    let inputs = std::mem::take(&mut checked.inputs);
    let served = open(checked)?;
    let server = if arguments.watch { changing(&served) } else { served.builder() }.build()?;
    if arguments.watch {
        let watch = Watch::new(&inputs, began)?;
        let reloader = Reloader { file: arguments.file, server: server.clone(), served };
        std::thread::spawn(move || reloader.run(watch));
    }
    Ok(server.serve(&arguments.options)?)
}

fn open(checked: Checked) -> anyhow::Result<Served> {
    let catalog = catalog::sound_with_notes(checked)?;
    for item in catalog.own_rust() {
        tell(format!(
            "warning: `{}` is written in Rust and will fail here; it needs a server made with `catalogen generate`",
            item.name
        ));
    }
    Ok(catalogen_serve::open(catalog)?)
}

/// A server whose lists no client should keep.
fn changing(served: &Served) -> Builder {
    served.builder().cache_lists(Duration::ZERO)
}

struct Reloader {
    file: PathBuf,
    server: Server,
    /// The last catalog that had no mistakes.
    served: Served,
}

impl Reloader {
    fn run(mut self, mut watch: Watch) {
        loop {
            let only_catalog_changed = watch.wait().iter().all(|input| input.ends_with(&self.file));
            let began = SystemTime::now();
            let mut checked = check(&self.file, Depth::Errors);
            let mut inputs = std::mem::take(&mut checked.inputs);
            match self.replace(checked).inspect_err(|error| tell(error)) {
                Ok(()) => tell(format!("Reloaded {}.", self.file.display())),
                Err(_) if only_catalog_changed => {
                    tell("The last good version of the catalog is still being served.");
                }
                Err(_) => {
                    // A withdrawn article must not stay because of another's mistake.
                    inputs.extend(self.served.reload_articles());
                    if let Err(error) = self.server.replace(changing(&self.served)) {
                        tell(error);
                    }
                    tell(
                        "The last good version of the catalog is being served, with the articles as they are now, without those in doubt.",
                    );
                }
            }
            watch.add(&inputs, began);
        }
    }

    fn replace(&mut self, checked: Checked) -> anyhow::Result<()> {
        let served = open(checked)?;
        self.server.replace(changing(&served))?;
        self.served = served;
        Ok(())
    }
}
