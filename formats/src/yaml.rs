//! YAML with what serde leaves out: where each node is, and how each scalar was written.
//!
//! Aliases and merge keys are resolved, and a repeated key is a mistake, not an overwrite.

use std::collections::{HashMap, HashSet};

use catalogen_rules::Invalid;
use saphyr_parser::{Event, Parser, ScalarStyle, Span};

const MAX_DEPTH: usize = 128;
/// Aliases may make a document this many times its written size, plus a little.
const MAX_GROWTH: usize = 50;
const NODE_WEIGHT: usize = 8;

/// Where a node is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// Which of several files that are read as one: 0 unless [`Node::set_file`] says otherwise.
    pub file: usize,
    /// From 1.
    pub line: usize,
    /// In characters, from 0.
    pub column: usize,
    /// In characters; it may run past the end of the line.
    pub length: usize,
}

/// A scalar, list or mapping, with its position.
#[derive(Clone, Debug, Default)]
pub struct Node {
    /// Where it starts.
    pub position: Position,
    /// What it is.
    pub content: Content,
}

/// What a [`Node`] is.
#[derive(Clone, Debug, Default)]
pub enum Content {
    /// Nothing, `~` or `null`.
    #[default]
    Null,
    /// A scalar without quotes, which YAML may read as a number or a boolean.
    Plain(String),
    /// A quoted or block scalar.
    Quoted(String),
    /// A list.
    List(Vec<Node>),
    /// Keys and values, in order.
    Map(Vec<(Node, Node)>),
}

/// A mistake in the YAML itself.
#[derive(Clone, Debug)]
pub struct Mistake {
    /// Where.
    pub position: Position,
    /// What, and the remedy.
    pub invalid: Invalid,
}

/// A key that its mapping has already. The later value is left out.
#[derive(Clone, Debug)]
pub struct Repeat {
    /// The key.
    pub key: String,
    /// What to report.
    pub mistake: Mistake,
}

impl Node {
    /// A scalar as it was written.
    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Plain(text) | Content::Quoted(text) => Some(text),
            _ => None,
        }
    }

    /// The keys and values of a mapping.
    pub fn entries(&self) -> &[(Node, Node)] {
        if let Content::Map(entries) = &self.content { entries } else { &[] }
    }

    /// The items of a list.
    pub fn items(&self) -> &[Node] {
        if let Content::List(items) = &self.content { items } else { &[] }
    }

    /// The key `name` of a mapping, and its value.
    pub fn entry(&self, name: &str) -> Option<&(Node, Node)> {
        self.entries().iter().find(|(key, _)| key.text() == Some(name))
    }

    /// The value of the key `name`, to change it.
    pub fn get_mut(&mut self, name: &str) -> Option<&mut Node> {
        let Content::Map(entries) = &mut self.content else { return None };
        entries.iter_mut().find(|(key, _)| key.text() == Some(name)).map(|(_, value)| value)
    }

    /// Removes the entries of a mapping whose keys `keep` refuses.
    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        if let Content::Map(entries) = &mut self.content {
            entries.retain(|(key, _)| keep(key.text().unwrap_or_default()));
        }
    }

    /// The items of a list or the values of a mapping, to change them.
    pub fn children_mut(&mut self) -> Vec<&mut Node> {
        match &mut self.content {
            Content::List(items) => items.iter_mut().collect(),
            Content::Map(entries) => entries.iter_mut().map(|(_, value)| value).collect(),
            _ => Vec::new(),
        }
    }

    /// Marks it, and all within it, as written in this file.
    pub fn set_file(&mut self, file: usize) {
        self.position.file = file;
        if let Content::Map(entries) = &mut self.content {
            entries.iter_mut().for_each(|(key, _)| key.position.file = file);
        }
        self.children_mut().into_iter().for_each(|child| child.set_file(file));
    }

    /// As JSON, with every scalar a string, so that `007` and `1.10` stay as written.
    pub fn to_strings(&self) -> serde_json::Value {
        match &self.content {
            Content::Null => serde_json::Value::Null,
            Content::Plain(text) | Content::Quoted(text) => text.as_str().into(),
            Content::List(items) => items.iter().map(Self::to_strings).collect(),
            Content::Map(entries) => entries
                .iter()
                .map(|(key, value)| (key.text().unwrap_or_default(), value.to_strings()))
                .collect(),
        }
    }

    /// With the types that YAML gives plain scalars. Keys are strings.
    pub fn to_value(&self) -> serde_yaml::Value {
        use serde_yaml::Value;
        match &self.content {
            Content::Null => Value::Null,
            Content::Plain(text) if text.eq_ignore_ascii_case("true") => true.into(),
            Content::Plain(text) if text.eq_ignore_ascii_case("false") => false.into(),
            Content::Plain(text) => {
                text.parse().map_or_else(|_| text.as_str().into(), Value::Number)
            }
            Content::Quoted(text) => text.as_str().into(),
            Content::List(items) => items.iter().map(Self::to_value).collect(),
            Content::Map(entries) => Value::Mapping(
                entries
                    .iter()
                    .map(|(key, value)| (key.text().unwrap_or_default().into(), value.to_value()))
                    .collect(),
            ),
        }
    }
}

/// The documents in `text`, and the repeated keys that were left out of them.
pub fn parse(text: &str) -> Result<(Vec<Node>, Vec<Repeat>), Mistake> {
    let mut reader = Reader {
        events: Parser::new_from_str(text),
        anchors: HashMap::new(),
        weight: 0,
        max_weight: text.len() * MAX_GROWTH + (1 << 20),
        repeats: Vec::new(),
    };
    let mut documents = Vec::new();
    loop {
        match reader.next()? {
            (Event::StreamEnd, _) => return Ok((documents, reader.repeats)),
            (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
            (event, position) => documents.push(reader.node(event, position, 0)?),
        }
        documents.pop_if(|document| matches!(document.content, Content::Null));
    }
}

struct Reader<'a> {
    events: Parser<'a, saphyr_parser::StrInput<'a>>,
    /// Each with its weight.
    anchors: HashMap<usize, (Node, usize)>,
    weight: usize,
    max_weight: usize,
    repeats: Vec<Repeat>,
}

fn position(span: Span) -> Position {
    Position {
        file: 0,
        line: span.start.line(),
        column: span.start.col(),
        length: span.end.index().saturating_sub(span.start.index()),
    }
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Result<(Event<'a>, Position), Mistake> {
        match self.events.next_event() {
            Some(Ok((event, span))) => Ok((event, position(span))),
            None => Ok((Event::StreamEnd, Position::default())),
            Some(Err(error)) => {
                let remedy = match error.info() {
                    info if info.contains("tab") => "indent with spaces",
                    info if info.contains("anchor") => {
                        "define it above with `&name`, or quote a value that starts with `*`"
                    }
                    _ => {
                        "check the indentation, and quote any value that holds `: `, `#`, `{` or `[`"
                    }
                };
                Err(Mistake {
                    position: position(Span::empty(*error.marker())),
                    invalid: Invalid::new(format!("invalid YAML: {}", error.info()), remedy),
                })
            }
        }
    }

    fn node(
        &mut self,
        event: Event<'a>,
        position: Position,
        depth: usize,
    ) -> Result<Node, Mistake> {
        let refuse = |invalid| Err(Mistake { position, invalid });
        if depth > MAX_DEPTH {
            return refuse(Invalid::because("this is nested too deeply"));
        }
        let weight_before = self.weight;
        self.weight += NODE_WEIGHT;
        let (content, anchor) = match event {
            Event::Alias(anchor) => {
                let Some((node, weight)) = self.anchors.get(&anchor) else {
                    return refuse(Invalid::because("an alias cannot be inside its own anchor"));
                };
                self.weight += weight;
                if self.weight > self.max_weight || depth + height(node) > MAX_DEPTH {
                    return refuse(Invalid::new(
                        "aliases make this document too large",
                        "repeat less",
                    ));
                }
                return Ok(node.clone());
            }
            Event::Scalar(text, style, anchor, tag) => {
                self.weight += text.len();
                let content = match (style, &*text) {
                    _ if tag.is_some_and(|tag| tag.suffix == "str") => Content::Quoted(text.into()),
                    (ScalarStyle::Plain, "" | "~" | "null" | "Null" | "NULL") => Content::Null,
                    (ScalarStyle::Plain, _) => Content::Plain(text.into()),
                    _ => Content::Quoted(text.into()),
                };
                (content, anchor)
            }
            Event::SequenceStart(anchor, _) => (Content::List(self.children(depth)?), anchor),
            Event::MappingStart(anchor, _) => {
                let children = self.children(depth)?;
                (Content::Map(self.entries(children)?), anchor)
            }
            _ => return refuse(Invalid::because("invalid YAML")),
        };
        let node = Node { position, content };
        if anchor > 0 {
            let weight = self.weight - weight_before;
            self.max_weight = self.max_weight.saturating_sub(weight);
            self.anchors.insert(anchor, (node.clone(), weight));
        }
        Ok(node)
    }

    fn children(&mut self, depth: usize) -> Result<Vec<Node>, Mistake> {
        let mut children = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd | Event::MappingEnd, _) => return Ok(children),
                (event, position) => children.push(self.node(event, position, depth + 1)?),
            }
        }
    }

    fn entries(&mut self, children: Vec<Node>) -> Result<Vec<(Node, Node)>, Mistake> {
        let mut entries = Vec::new();
        let mut merged = Vec::new();
        let mut lines = HashMap::new();
        let mut children = children.into_iter();
        while let Some((key, value)) = children.next().zip(children.next()) {
            let mistake = |invalid| Mistake { position: key.position, invalid };
            let name = match &key.content {
                Content::Plain(name) if name == "<<" => {
                    let sources = if value.items().is_empty() {
                        std::slice::from_ref(&value)
                    } else {
                        value.items()
                    };
                    if !sources.iter().all(|source| matches!(source.content, Content::Map(_))) {
                        return Err(mistake(Invalid::because(
                            "`<<` merges mappings, as in `<<: *defaults`",
                        )));
                    }
                    merged.extend(sources.iter().flat_map(Node::entries).cloned());
                    continue;
                }
                Content::Plain(name) | Content::Quoted(name) => name.clone(),
                Content::Null => "null".to_owned(),
                _ => {
                    return Err(mistake(Invalid::new(
                        "a key must be text",
                        "put quotes around a value that starts with `{{`",
                    )));
                }
            };
            match lines.get(&name) {
                Some(line) => {
                    let problem = format!("`{name}` is already given on line {line}");
                    let mistake = mistake(Invalid::new(problem, "rename or remove one"));
                    self.repeats.push(Repeat { key: name, mistake });
                }
                None => {
                    lines.insert(name.clone(), key.position.line);
                    entries.push((
                        Node { position: key.position, content: Content::Quoted(name) },
                        value,
                    ));
                }
            }
        }
        let mut names: HashSet<String> =
            if merged.is_empty() { HashSet::new() } else { lines.into_keys().collect() };
        entries.extend(
            merged
                .into_iter()
                .filter(|(key, _)| names.insert(key.text().unwrap_or_default().to_owned())),
        );
        Ok(entries)
    }
}

fn height(node: &Node) -> usize {
    let children = node.items().iter().chain(node.entries().iter().map(|(_, value)| value));
    children.map(|child| 1 + height(child)).max().unwrap_or(0)
}
