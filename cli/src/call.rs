//! `catalogen call`

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use anstream::{eprint, eprintln, println};
use anyhow::bail;
use catalogen::testing::Client;
use catalogen_backends::Envelope;
use catalogen_formats::json::items;
use catalogen_rules::Invalid;
use catalogen_serve::trial;
use catalogen_spec::model::Returns;
use serde_json::{Map, Value, json};

use crate::{Reported, catalog, remote};

pub fn call(words: &[String], command: &[OsString], agrees: bool) -> anyhow::Result<()> {
    let confirm = move |question: &str| agrees || is_confirmed(question);
    let result = match (words, command) {
        ([tool, pairs @ ..], [_, ..]) => {
            remote::call(command, tool, |schema| arguments(pairs, schema), confirm)?
        }
        ([file, tool, pairs @ ..], []) => call_catalog(Path::new(file), tool, pairs, confirm)?,
        _ => bail!(Invalid::new(
            "there is nothing to call",
            "name a catalog and its tool, or a tool and then `-- COMMAND`"
        )),
    };
    print(&result)
}

fn call_catalog(
    file: &Path,
    tool: &str,
    pairs: &[String],
    confirm: impl Fn(&str) -> bool + Send + Sync + 'static,
) -> anyhow::Result<Value> {
    let mut catalog = catalog::load(file)?;
    trial::keep_only_tool(&mut catalog, tool)?;
    trial::answer_directly(&mut catalog);
    let is_paged = |returns: &Returns| returns.envelope == Envelope::Paged;
    let has_pages = catalog.items.iter().filter_map(|item| item.returns.as_ref()).any(is_paged);
    let served = catalogen_serve::open(catalog)?;
    served.wait_until_ready();
    let mut builder = served.builder();
    if has_pages && let Some(key) = lasting_key() {
        builder = builder.state_key(key);
    }
    let server = builder.build()?;
    let manifest = server.manifest();
    let listed = items(&manifest["tools"]).iter().find(|listed| listed["name"] == tool);
    let schema = listed.map_or(&Value::Null, |listed| &listed["inputSchema"]);
    let arguments = arguments(pairs, schema)?;
    let client =
        Client::from(server).answering(move |question| confirm(question).then(|| json!(true)));
    client
        .request("tools/call", json!({ "name": tool, "arguments": arguments }))
        .map_err(anyhow::Error::msg)
}

/// A value is JSON, unless `schema` has a string for it.
fn arguments(pairs: &[String], schema: &Value) -> anyhow::Result<Map<String, Value>> {
    let mut arguments = Map::new();
    for pair in pairs {
        let (name, text) = pair.split_once('=').ok_or_else(|| {
            Invalid::new(
                format!("`{pair}` has no name"),
                "write each argument as NAME=VALUE, with quotes around a value that has spaces",
            )
        })?;
        let is_text = schema["properties"][name]["type"] == "string";
        let value =
            serde_json::from_str(text).ok().filter(|_| !is_text).unwrap_or_else(|| text.into());
        if arguments.insert(name.to_owned(), value).is_some() {
            bail!(Invalid::new(
                format!("`{name}` is given twice"),
                format!("write a list as JSON, as in {name}='[\"a\", \"b\"]'")
            ));
        }
    }
    Ok(arguments)
}

fn print(result: &Value) -> anyhow::Result<()> {
    let show =
        |block: &Value| block["text"].as_str().map_or_else(|| format!("{block:#}"), String::from);
    let blocks = Vec::from_iter(items(&result["content"]).iter().map(show)).join("\n");
    if result["isError"] == true {
        eprintln!("{blocks}");
        bail!(Reported);
    }
    match result.get("structuredContent") {
        Some(value) => println!("{value:#}"),
        None => println!("{blocks}"),
    }
    Ok(())
}

/// Each call is a process of its own, and the next must be able to open this one's cursor.
fn lasting_key() -> Option<String> {
    let folder = catalogen_articles::cache_folder("call")?;
    let path = folder.join("key");
    if !path.exists() {
        let mut secret = [0; 16];
        getrandom::fill(&mut secret).ok()?;
        std::fs::create_dir_all(&folder).ok()?;
        // Only its owner can read a temporary file.
        let mut file = tempfile::NamedTempFile::new_in(folder).ok()?;
        write!(file, "{:032x}", u128::from_le_bytes(secret)).ok()?;
        // It fails when another call has just made a key, which serves as well.
        let _ = file.persist_noclobber(&path);
    }
    std::fs::read_to_string(path).ok()
}

fn is_confirmed(question: &str) -> bool {
    if !io::stdin().is_terminal() {
        eprintln!("{question} Pass --yes to agree.");
        return false;
    }
    eprint!("{question} [y/N] ");
    io::stdin().lines().next().is_some_and(|line| {
        line.is_ok_and(|line| matches!(line.trim().to_lowercase().as_str(), "y" | "yes"))
    })
}
