//! Reads a catalog's file and those under `include`, as one tree.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use catalogen_formats::text;
use catalogen_formats::yaml::{self, Content, Mistake, Node, Position};
use catalogen_rules::Invalid;

use super::SECTIONS;
use crate::{Diagnostic, Severity};

/// The keys whose values are paths, by section.
const PATHS: [(&str, &[&str]); 3] = [
    ("sources", &["articles", "sqlite", "ca", "semantic"]),
    ("resources", &["file"]),
    ("tests", &["questions"]),
];

/// A catalog's files, in the order that [`Position::file`] counts.
#[derive(Default)]
pub(super) struct Files {
    pub paths: Vec<PathBuf>,
    /// The top of each that could be read.
    pub roots: Vec<Node>,
    pub mistakes: Vec<Diagnostic>,
    /// Whether one could not be read, so that any name may seem unknown.
    pub is_incomplete: bool,
    seen: HashSet<PathBuf>,
}

impl Files {
    /// `text` is that of `file`.
    pub fn read(file: &Path, text: &str) -> Self {
        let mut files = Self::default();
        files.seen.extend(file.canonicalize());
        files.add(file, Path::new(""), text);
        files
    }

    fn reject(&mut self, position: Position, invalid: Invalid) {
        let diagnostic = Diagnostic::new(Severity::Error, invalid);
        self.mistakes.push(diagnostic.at(&self.paths[position.file], position));
    }

    /// `way` leads from the catalog's own folder to that of `file`.
    fn add(&mut self, file: &Path, way: &Path, text: &str) {
        let index = self.paths.len();
        self.paths.push(file.to_owned());
        let (root, mistakes) = parse(text);
        for Mistake { position, invalid } in mistakes {
            self.reject(Position { file: index, ..position }, invalid);
        }
        let Some(mut root) = root else {
            self.is_incomplete = true;
            return;
        };
        root.set_file(index);
        rebase(&mut root, way);
        let entries = match root.entry("include") {
            Some((_, one)) if one.text().is_some() => vec![one.clone()],
            Some((_, list)) => list.items().to_vec(),
            None => Vec::new(),
        };
        self.roots.push(root);
        for entry in entries {
            self.include(file, way, &entry);
        }
    }

    fn include(&mut self, from: &Path, way: &Path, entry: &Node) {
        // Reading the top of the file reports an entry that is no text.
        let Some(written) = entry.text() else { return };
        let file = from.with_file_name("").join(written);
        let Some(real) = file.canonicalize().ok().filter(|real| real.is_file()) else {
            self.is_incomplete = true;
            self.paths.push(file);
            let remedy = "name a YAML file, by its path from this file's folder";
            let problem = Invalid::new(format!("there is no file `{written}`"), remedy);
            return self.reject(entry.position, problem);
        };
        // Two files may include the same third, or each other.
        if !self.seen.insert(real) {
            return;
        }
        match text::read(&file, None) {
            Ok(text) => self.add(&file, &way.join(written).with_file_name(""), &text),
            Err(unreadable) => {
                self.is_incomplete = true;
                self.paths.push(file);
                self.mistakes.push(unreadable.into());
            }
        }
    }

    /// The first file, with the entries of all the others in its sections.
    pub fn merged(&mut self) -> Node {
        let mut roots = self.roots.clone().into_iter();
        let mut whole = roots.next().unwrap_or_default();
        for root in roots {
            for (key, section) in root.entries() {
                let name = key.text().unwrap_or_default();
                if !SECTIONS.contains(&name) && name != "tests" {
                    continue;
                }
                match (whole.get_mut(name), &section.content) {
                    (Some(own), _) if matches!(own.content, Content::Null) => {
                        own.clone_from(section)
                    }
                    (Some(Node { content: Content::List(own), .. }), Content::List(more)) => {
                        own.extend_from_slice(more);
                    }
                    (Some(Node { content: Content::Map(own), .. }), Content::Map(more)) => {
                        self.join(own, more);
                    }
                    (Some(_), _) => {}
                    (None, _) => {
                        if let Content::Map(sections) = &mut whole.content {
                            sections.push((key.clone(), section.clone()));
                        }
                    }
                }
            }
        }
        whole
    }

    fn join(&mut self, own: &mut Vec<(Node, Node)>, more: &[(Node, Node)]) {
        let taken: HashMap<_, _> = own.iter().map(|entry| (entry.0.text(), entry)).collect();
        let mut added = Vec::new();
        for (key, value) in more {
            match taken.get(&key.text()) {
                None => added.push((key.clone(), value.clone())),
                // Two imports from one document have the same source, and many of the same types.
                Some((_, first)) if first.to_strings() == value.to_strings() => {}
                Some((first, _)) => {
                    let problem = format!(
                        "`{}` is already given in `{}`, on line {}",
                        key.text().unwrap_or_default(),
                        self.paths[first.position.file].display(),
                        first.position.line
                    );
                    self.reject(key.position, Invalid::new(problem, "rename or remove one"));
                }
            }
        }
        own.extend(added);
    }
}

fn parse(text: &str) -> (Option<Node>, Vec<Mistake>) {
    let (mut documents, repeats) = match yaml::parse(text) {
        Ok(parsed) => parsed,
        Err(syntax) => return (None, vec![syntax]),
    };
    if matches!(documents[..], [Node { content: Content::Map(_), .. }]) {
        return (documents.pop(), repeats.into_iter().map(|repeat| repeat.mistake).collect());
    }
    let invalid = Invalid::new(
        "a catalog is one YAML document of keys with values",
        "start one with `catalogen init`",
    );
    let position = documents.last().map(|last| last.position).unwrap_or_default();
    (None, vec![Mistake { position, invalid }])
}

/// Makes the paths in `root`, which start from its own folder, start from the catalog's.
fn rebase(root: &mut Node, way: &Path) {
    if way.as_os_str().is_empty() {
        return;
    }
    for (section, keys) in PATHS {
        for entry in root.get_mut(section).map(Node::children_mut).unwrap_or_default() {
            for key in keys {
                entry.get_mut(key).into_iter().for_each(|value| rebase_path(value, key, way));
            }
        }
    }
}

fn rebase_path(value: &mut Node, key: &str, way: &Path) {
    match &mut value.content {
        Content::List(items) => items.iter_mut().for_each(|item| rebase_path(item, key, way)),
        Content::Plain(text) | Content::Quoted(text) => {
            let is_model_name = key == "semantic" && !text.starts_with('.');
            // What a variable holds is the operator's own path, but its default is the file's.
            let start = match text.starts_with("${") {
                true => text.find(":-").map(|mark| mark + ":-".len()),
                false => Some(0),
            };
            if let Some(start) = start.filter(|_| !is_model_name && !text.contains("://")) {
                let path = way.join(&text[start..]);
                text.replace_range(start.., &path.to_string_lossy());
            }
        }
        Content::Null | Content::Map(_) => {}
    }
}
