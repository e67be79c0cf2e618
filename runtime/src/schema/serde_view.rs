//! Asks the parameters' Rust types about arguments that their schemas do not describe.
//!
//! A derived schema knows nothing of serde's aliases, nor of a `deserialize_with` that takes another
//! shape than its type. Those are found by trying the arguments on the type with one small change.
//! That happens only to a call that would fail otherwise, or whose structs take unknown names.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::Range;

use catalogen_rules::schema::{Node, Path};
use serde::de::DeserializeOwned;

use super::raw::{self, Member, Shallow};
use super::{slips, variant};

/// Each experiment reads all the arguments, so their bytes are capped.
const MAX_BYTES_READ: usize = 64 << 20;

/// A Rust type, as far as serde shows it.
#[derive(Clone, Copy)]
pub(crate) struct Reader {
    read: fn(&str) -> serde_json::Result<()>,
    variant: fn(&[Option<&str>], &str) -> Option<u64>,
}

impl Reader {
    pub fn of<T: DeserializeOwned>() -> Self {
        Self {
            read: |json| serde_json::from_str::<T>(json).map(drop),
            variant: variant::identity::<T>,
        }
    }
}

/// The types of a function's parameters.
#[derive(Default)]
pub(crate) struct Readers {
    pub named: Vec<(String, Reader)>,
    /// The type of all other arguments together.
    pub flattened: Option<Reader>,
}

impl Readers {
    pub fn is_empty(&self) -> bool {
        self.named.is_empty() && self.flattened.is_none()
    }

    fn of_parameter(&self, name: &str) -> Option<Reader> {
        self.named.iter().find(|(own, _)| own == name).map(|(_, reader)| *reader)
    }

    /// Whether the types take those of the `checked` arguments that were coerced.
    pub fn take_coerced(&self, checked: &[(&str, Cow<'_, str>)]) -> bool {
        let members =
            || Vec::from_iter(checked.iter().map(|(name, json)| (Cow::from(*name), &**json)));
        let mut coerced = checked.iter().filter(|(_, json)| matches!(json, Cow::Owned(_)));
        coerced.all(|(name, _)| self.read(&members(), name).is_none_or(|read| read.is_ok()))
    }

    /// Reads the parameter that the member `name` belongs to. `None` if there is none.
    fn read(&self, members: &[Member<'_>], name: &str) -> Option<serde_json::Result<()>> {
        if let Some(reader) = self.of_parameter(name) {
            return Some((reader.read)(members.iter().find(|(own, _)| own == name)?.1));
        }
        let rest = members.iter().filter(|(own, _)| self.of_parameter(own).is_none());
        Some((self.flattened?.read)(&raw::object(rest.cloned())))
    }
}

/// What the types make of one call's arguments.
pub(crate) struct SerdeView<'a> {
    readers: &'a Readers,
    /// The arguments as an object. Each value that is asked about is a slice of it.
    text: &'a str,
    members: &'a [Member<'a>],
    /// By the schema's node and the question, so that a list's items share them.
    answers: RefCell<BTreeMap<(*const Node, String), Option<String>>>,
    bytes_read: Cell<usize>,
}

impl<'a> SerdeView<'a> {
    pub fn new(readers: &'a Readers, text: &'a str, members: &'a [Member<'a>]) -> Self {
        Self { readers, text, members, answers: RefCell::default(), bytes_read: Cell::new(0) }
    }

    /// Whether a question went unanswered, since it would have taken too long.
    pub fn is_spent(&self) -> bool {
        self.bytes_read.get() > MAX_BYTES_READ
    }

    /// The field of `object` that `name`, whose value is `json`, is an alias of.
    pub fn field<'n>(&self, object: &'n Node, name: &str, json: &str) -> Option<&'n str> {
        self.place(json)?;
        let field = self.remembered(object, name, || {
            let field_with = |value: &str| {
                // serde ignores an unknown name that comes twice, and reports a known one by its field's.
                let twice = format!("{value},{}:{value}", raw::quote(name));
                let error = self.read_with(json, &twice)?.err()?.to_string();
                Some(error.strip_prefix("duplicate field `")?.split_once('`')?.0.to_owned())
            };
            field_with(json).or_else(|| field_with(&slips::retyped(&Shallow::of(json)?, json)?))
        })?;
        object.properties.names().find(|known| *known == field)
    }

    /// The choice of `node`, as JSON, that `name` at `path` is an alias of.
    pub fn choice(&self, node: &Node, name: &str, path: &Path<'_>) -> Option<String> {
        self.remembered(node, name, || {
            let way = steps(path);
            let (reader, way) = match self.readers.of_parameter((*way.first()?)?) {
                Some(reader) => (reader, &way[1..]),
                None => (self.readers.flattened?, &way[..]),
            };
            let meant = (reader.variant)(way, name)?;
            let is_same = |choice: &&String| {
                raw::text(choice)
                    .is_some_and(|choice| (reader.variant)(way, &choice) == Some(meant))
            };
            node.choices.as_ref()?.iter().find(is_same).cloned()
        })
    }

    /// Whether the type takes `json`, and has rules of its own there, by which it refuses `nonsense`.
    /// A `Value` takes anything, and so is held to whatever schema it was given.
    pub fn approves(&self, node: &Node, json: &str, nonsense: &str) -> bool {
        let approval = || {
            self.read_with(json, json)?.ok()?;
            self.read_with(json, nonsense)?.err().map(|_| String::new())
        };
        self.place(json).is_some() && self.remembered(node, nonsense, approval).is_some()
    }

    /// Whether the type would take `json` within a list too.
    pub fn takes_list(&self, node: &Node, json: &str) -> bool {
        let refusal = || self.read_with(json, &format!("[{json}]"))?.err().map(|_| String::new());
        self.remembered(node, "[]", refusal).is_none()
    }

    fn remembered(
        &self,
        node: &Node,
        question: &str,
        find: impl FnOnce() -> Option<String>,
    ) -> Option<String> {
        let mut answers = self.answers.borrow_mut();
        let key = (std::ptr::from_ref(node), question.to_owned());
        answers.entry(key).or_insert_with(find).clone()
    }

    /// Reads the parameter that `json` is in, with `replacement` in its place.
    fn read_with(&self, json: &str, replacement: &str) -> Option<serde_json::Result<()>> {
        let place = self.place(json)?;
        self.bytes_read.update(|bytes| bytes + self.text.len());
        if self.is_spent() {
            return None;
        }
        let holds_it = |(_, value): &&Member<'_>| {
            self.place(value).is_some_and(|own| own.contains(&place.start))
        };
        let (name, _) = self.members.iter().find(holds_it)?;
        let changed = [&self.text[..place.start], replacement, &self.text[place.end..]].concat();
        self.readers.read(&raw::members(&changed)?, name)
    }

    /// `None` for a value that was coerced, and so is no longer a part of the text.
    fn place(&self, json: &str) -> Option<Range<usize>> {
        let start = json.as_ptr().addr().checked_sub(self.text.as_ptr().addr())?;
        (start + json.len() <= self.text.len()).then(|| start..start + json.len())
    }
}

/// The members' names, with `None` for an item of a list.
fn steps<'p>(path: &Path<'p>) -> Vec<Option<&'p str>> {
    let (parent, step) = match *path {
        Path::Root(_) => return Vec::new(),
        Path::Member(parent, name) => (parent, Some(name)),
        Path::Item(parent, _) => (parent, None),
    };
    let mut way = steps(parent);
    way.push(step);
    way
}
