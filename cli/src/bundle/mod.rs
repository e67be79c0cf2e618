//! `catalogen bundle`: a server as one file, by the MCP Bundles manifest.

mod contents;
mod manifest;
mod registry;

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anstream::eprintln;
use anyhow::{Context, ensure};
use catalogen_rules::Invalid;
use catalogen_spec::Depth;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::arguments::Bundle;
use crate::catalog;
use contents::Contents;
use manifest::Platform;

/// The archive's comment, by which one that may be replaced is known.
const MARK: &str = "Made by catalogen bundle";
const CATALOG: &str = "catalog.yaml";

pub fn bundle(arguments: &Bundle) -> anyhow::Result<()> {
    let out = &arguments.out;
    check_target(out)?;
    let program = arguments.binary.clone().map_or_else(std::env::current_exe, Ok)?;
    let code =
        fs::read(&program).with_context(|| format!("cannot read `{}`", program.display()))?;
    let platform = Platform::of(&code).ok_or_else(|| {
        Invalid::new(
            format!("`{}` is no program for Linux, macOS or Windows", program.display()),
            "name `catalogen` itself, from the archive for that platform",
        )
    })?;

    let mut checked = catalogen_serve::check(&arguments.file, Depth::Errors);
    let tree = std::mem::take(&mut checked.tree);
    let original = catalog::sound_with_notes(checked)?;
    catalog::check_scopes(&original, &arguments.scope)?;
    let contents = Contents::of(&original, tree, &arguments.scope)?;
    let packed = contents.check()?;
    let listing = registry::Listing::of(arguments)?;
    let manifest = format!("{:#}\n", manifest::manifest(&packed, platform, arguments)?);

    let folder = std::path::absolute(out)?.with_file_name("");
    fs::create_dir_all(&folder).with_context(|| format!("cannot make `{}`", folder.display()))?;
    let draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    let mut archive = ZipWriter::new(draft);
    archive.set_comment(MARK)?;
    let own = [("manifest.json", manifest.as_bytes()), (platform.program(), &code)];
    for (path, bytes) in own.into_iter().chain(contents.files()) {
        let mode = if path == platform.program() { 0o755 } else { 0o644 };
        archive.start_file(path, SimpleFileOptions::default().unix_permissions(mode))?;
        archive.write_all(bytes)?;
    }
    let written = archive
        .finish()?
        .persist(out)
        .with_context(|| format!("cannot write `{}`", out.display()))?;
    let megabytes = written.metadata()?.len() as f64 / 1e6;
    eprintln!(
        "Wrote {} for {}, {megabytes:.1} MB. Whoever has it can read all that is in it.",
        out.display(),
        platform.title()
    );
    if packed.has_confirmations() && arguments.confirm.is_none() {
        eprintln!(
            "Claude Desktop cannot show a server's questions, so tools with `confirm` refuse to run there. \
             Pass `--confirm host` to let its own approval of a call count."
        );
    }
    listing.map_or(Ok(()), |listing| listing.write(&packed, out))
}

fn check_target(out: &Path) -> anyhow::Result<()> {
    ensure!(
        out.extension().is_some_and(|extension| extension == "mcpb"),
        Invalid::new("hosts know a bundle by its extension", "give it a name that ends in `.mcpb`")
    );
    let is_ours =
        |file| ZipArchive::new(file).is_ok_and(|archive| archive.comment() == MARK.as_bytes());
    ensure!(
        !out.exists() || File::open(out).is_ok_and(is_ours),
        Invalid::new(
            format!("`{}` exists, and catalogen did not make it", out.display()),
            "name another file"
        )
    );
    Ok(())
}
