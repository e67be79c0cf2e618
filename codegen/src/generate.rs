//! A catalog as a whole crate.

use std::io;

use catalogen_spec::Catalog;
use minijinja::value::Serde;
use proc_macro2::Literal;
use serde_json::json;

use crate::docs;
use crate::emit::{self, Emitted, HEADER};
use crate::output::{File, Owner};

const VENDORED: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/vendored.rs"));

/// Where a generated crate gets the `catalogen` crate, which is not published.
#[derive(Clone, Debug, Default)]
pub enum Runtime {
    /// From a copy of its source in `vendor/`.
    #[default]
    Vendored,
    /// From the `runtime` folder of a checkout, as the generated manifest is to spell it.
    Path(String),
    /// From a git repository.
    Git(String),
}

/// Every file of the crate. The same catalog and the same rustfmt always give the same bytes.
///
/// A crate is a workspace of its own unless `is_member` says that one around it lists it.
pub fn files(catalog: &Catalog, runtime: &Runtime, is_member: bool) -> io::Result<Vec<File>> {
    let emitted = emit::emit(catalog)?;
    let manifest = catalog.manifest().map_err(io::Error::other)?;
    let toml = |text: &str| toml::Value::from(text).to_string();
    let values = json!({
        "name": catalog.name,
        "version": catalog.version,
        "rust_version": env!("CARGO_PKG_RUST_VERSION"),
        "features": emit::features(catalog),
        "location": match runtime {
            Runtime::Vendored => r#"path = "vendor/runtime""#.to_owned(),
            Runtime::Path(path) => format!("path = {}", toml(path)),
            Runtime::Git(url) => format!("git = {}", toml(url)),
        },
        "is_vendored": matches!(runtime, Runtime::Vendored),
        "is_member": is_member,
        "has_own_rust": catalog.has_own_rust(),
        "variables": catalog.variables(),
        "data_files": Vec::from_iter(catalog.used_sources().flat_map(|(_, source)| source.data_files())),
        "server": docs::view(&manifest),
    });
    let render = |template| {
        docs::environment()
            .render_named_str("crate.md", template, Serde(&values))
            .map_err(io::Error::other)
    };
    let main = File::new("src/main.rs", main(catalog, &emitted));
    let startup = File {
        owner: Owner::User,
        ..File::new("src/startup.rs", include_str!("../templates/crate/startup.rs.txt"))
    };
    let mut files: Vec<_> = emitted.files.into_iter().chain([main, startup]).collect();
    std::thread::scope(|threads| {
        for file in files.iter_mut().filter(|file| file.path.starts_with("src/")) {
            threads.spawn(|| file.contents = emit::formatted(std::mem::take(&mut file.contents)));
        }
    });
    files.push(File {
        owner: Owner::Shared,
        ..File::new("Cargo.toml", render(include_str!("../templates/crate/Cargo.toml.jinja"))?)
    });
    files.push(File {
        owner: Owner::Shared,
        ..File::new("README.md", render(include_str!("../templates/crate/README.md.jinja"))?)
    });
    files.extend(
        (!is_member).then(|| File { owner: Owner::User, ..File::new(".gitignore", "/target\n") }),
    );
    // Tools whose names differ only in case would share a file on some systems.
    let mut taken = std::collections::HashSet::new();
    for tool in manifest["tools"].as_array().into_iter().flatten() {
        let mut name = tool["name"].as_str().unwrap_or_default().to_owned();
        while !taken.insert(name.to_lowercase()) {
            name.push('_');
        }
        for (side, schema) in [("input", &tool["inputSchema"]), ("output", &tool["outputSchema"])]
            .into_iter()
            .filter(|(_, schema)| !schema.is_null())
        {
            files.push(File::new(format!("schemas/{name}.{side}.json"), format!("{schema:#}\n")));
        }
    }
    if matches!(runtime, Runtime::Vendored) {
        let style = ("rustfmt.toml", "use_small_heuristics = \"Max\"\n");
        files.extend(
            VENDORED
                .iter()
                .chain([&style])
                .map(|(path, contents)| File::new(format!("vendor/{path}"), *contents)),
        );
    }
    Ok(files)
}

/// The features of `catalogen` that the crate needs, and that its edited `manifest` does not turn on.
pub fn missing_features(catalog: &Catalog, manifest: &str) -> Vec<&'static str> {
    let manifest: toml::Table = manifest.parse().unwrap_or_default();
    let dependency = manifest.get("dependencies").and_then(|all| all.get("catalogen"));
    // A workspace can turn on features that this manifest does not show.
    let Some(dependency) = dependency.filter(|entry| entry.get("workspace").is_none()) else {
        return Vec::new();
    };
    let listed = dependency.get("features").and_then(toml::Value::as_array);
    let is_on =
        |feature: &str| listed.into_iter().flatten().any(|listed| listed.as_str() == Some(feature));
    let is_implied = |feature: &str| feature == "search" && (is_on("semantic") || is_on("remote"));
    emit::features(catalog)
        .into_iter()
        .filter(|feature| !is_on(feature) && !is_implied(feature))
        .collect()
}

fn main(catalog: &Catalog, emitted: &Emitted) -> String {
    let texts = [("title", &catalog.title), ("instructions", &catalog.instructions)];
    let mut options: Vec<_> = texts
        .into_iter()
        .filter_map(|(option, text)| {
            Some(format!("{option} = {}", Literal::string(text.as_ref()?)))
        })
        .collect();
    let mut imports = "";
    if catalog.has_own_rust() {
        imports = "use interface::Custom;\n\n";
        options.push("state = [sources::Sources::open()?, custom::Handlers::new()?]".to_owned());
    } else if emitted.modules.contains(&"sources") {
        options.push("state = sources::Sources::open()?".to_owned());
    }
    let options: String = match &options[..] {
        [] | [_] => options.concat(),
        _ => {
            options.iter().map(|option| format!("\n        {option},")).collect::<String>()
                + "\n    "
        }
    };
    let body = match emitted.modules.contains(&"sources") {
        true => {
            format!("let server = catalogen::server!({options});\n    Ok(sources::probed(server))")
        }
        false => format!("Ok(catalogen::server!({options}))"),
    };
    let modules = emitted.declarations("") + "mod startup;\n";
    format!(
        "{HEADER}
{modules}
{imports}fn main() -> std::process::ExitCode {{
    startup::run()
}}

/// Opens the catalog's sources, and describes its server.
fn server() -> Result<catalogen::Builder, Box<dyn std::error::Error>> {{
    {body}
}}
"
    )
}
