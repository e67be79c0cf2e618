//! Copies what is declared, within the caps, and nothing else.

use std::cell::LazyCell;
use std::fmt;

use catalogen_rules::schema::{Node, Path, Property};
use catalogen_rules::{Subject, name, raw};
use serde_json::Value;

use super::{ANY, Kind, Origin, Shape, select};
use crate::{Envelope, Error};

const MAX_DEPTH: usize = 100;
/// An untyped object with more members than this is a collection, and no record.
const MAX_FIELDS: usize = 50;
const MAX_NOTES: usize = 3;
const REST_OF_RECORD_BYTES: usize = 2000;

/// The first items of a list, as far as they fit.
#[cfg(feature = "live")]
pub(crate) struct ProjectedPage {
    pub json: String,
    pub notes: Vec<String>,
    /// How many items are dealt with.
    pub taken: usize,
}

impl Shape {
    fn apply<'a>(&'a self, json: &str, origin: Origin<'a>) -> Result<Projector<'a>, Error> {
        let mut projector = Projector {
            shape: self,
            origin,
            out: String::new(),
            cuts: Vec::new(),
            left_out: Vec::new(),
            room: self.caps.bytes,
            further_entries: 0,
            rows: 0,
        };
        projector.value(&self.schema.root, json, &Path::Root("result"), 0)?;
        Ok(projector)
    }

    #[cfg(feature = "live")]
    pub(crate) fn project_page(
        &self,
        items: &[&str],
        origin: Origin<'_>,
    ) -> Result<ProjectedPage, Error> {
        let items = &items[..items.len().min(self.caps.rows)];
        let mut projector = self.apply(&format!("[{}]", items.join(",")), origin)?;
        let left_out = projector.note_of_fields();
        let Projector { out: json, mut cuts, rows, .. } = projector;
        // The cursor leads to the items that were cut.
        cuts.pop_if(|_| rows < items.len());
        cuts.truncate(MAX_NOTES);
        if rows == 0 && !items.is_empty() {
            let notes = vec!["One entry is too large to show, and was passed over.".to_owned()];
            return Ok(ProjectedPage { json, notes, taken: 1 });
        }
        cuts.extend(left_out);
        Ok(ProjectedPage { json, notes: cuts, taken: rows })
    }

    /// `unread` says what the backend itself left out.
    pub(crate) fn project(
        &self,
        json: &str,
        origin: Origin<'_>,
        unread: Option<String>,
    ) -> Result<String, Error> {
        let json = match (json.trim(), self.root()) {
            ("null", Kind::List(_)) => "[]",
            ("null", Kind::Any) => "null",
            ("null", _) => return Err(Error::nothing_matches()),
            (json, _) => json,
        };
        let mut projector = self.apply(json, origin)?;
        let left_out = projector.note_of_fields();
        let Projector { mut out, mut cuts, .. } = projector;
        let max_bytes = self.caps.uncut_bytes();
        if out.len() > max_bytes.saturating_mul(2)
            || (self.envelope == Envelope::None && (!cuts.is_empty() || out.len() > max_bytes))
        {
            return Err(Error::Explained(format!(
                "The result is over the limit of {max_bytes} bytes. Ask for less."
            )));
        }
        cuts.truncate(MAX_NOTES);
        cuts.extend(unread);
        if !cuts.is_empty() {
            cuts.push("The host may have cut more. Ask for less to see the rest.".to_owned());
        }
        cuts.extend(left_out);
        // The note comes first, where a host that cuts the result further leaves it.
        let note =
            (!cuts.is_empty()).then(|| format!(r#""truncated":{}"#, raw::quote(&cuts.join(" "))));
        match (self.envelope, note) {
            (Envelope::Capped, Some(note)) => out = format!(r#"{{{note},"result":{out}}}"#),
            (Envelope::Capped, None) => out = format!(r#"{{"result":{out}}}"#),
            (Envelope::Trimmed, Some(note)) if out == "{}" => out.insert_str(1, &note),
            (Envelope::Trimmed, Some(note)) => out.insert_str(1, &(note + ",")),
            _ => {}
        }
        Ok(out)
    }
}

/// Names the kind of a wrong value and never the value, which was not declared as fit to leave.
fn misfit(path: &Path<'_>, problem: fmt::Arguments<'_>) -> Error {
    Error::Explained(format!(
        "The source's answer does not fit this tool's `returns`: `{path}` {problem}."
    ))
}

fn wrong_type(path: &Path<'_>, expected: &str, json: &str) -> Error {
    let found = match json.as_bytes().first() {
        Some(b'"') => "some other text",
        Some(b'[') => "a list",
        Some(b'{') => "an object",
        Some(b't' | b'f') => "a boolean",
        Some(b'n') => "null",
        _ => "a number",
    };
    misfit(path, format_args!("must be {expected}, and is {found}"))
}

/// For a lenient source, the number or boolean in a string, and the reverse.
fn respelt(json: &str, origin: Origin<'_>) -> Option<String> {
    let is_bare =
        |json: &str| matches!(serde_json::from_str(json), Ok(Value::Number(_) | Value::Bool(_)));
    match raw::text(json) {
        _ if !origin.is_lenient() => None,
        Some(text) => is_bare(&text).then(|| text.trim().to_owned()),
        None => is_bare(json).then(|| raw::quote(json)),
    }
}

struct Projector<'a> {
    shape: &'a Shape,
    origin: Origin<'a>,
    out: String,
    cuts: Vec<String>,
    /// The names of the fields that had the wrong type.
    left_out: Vec<&'a str>,
    /// How long `out` may be.
    room: usize,
    /// How many of the entries around the present value follow the first of their list.
    further_entries: usize,
    /// How many items were kept of a list that is the whole result.
    rows: usize,
}

impl<'a> Projector<'a> {
    fn note_of_fields(&mut self) -> Option<String> {
        self.left_out.sort_unstable();
        self.left_out.dedup();
        let names = (!self.left_out.is_empty()).then(|| name::list(&self.left_out))?;
        let note = format!("Left out, where the source gave another type: {names}.");
        tracing::warn!("{note}");
        (!self.shape.is_internal).then_some(note)
    }

    fn value(
        &mut self,
        node: &'a Node,
        json: &str,
        path: &Path<'_>,
        depth: usize,
    ) -> Result<(), Error> {
        if depth > MAX_DEPTH {
            return Err(misfit(path, format_args!("is nested too deeply")));
        }
        let kind = self.shape.kind(node);
        let is_nested = self.origin.is_database()
            && matches!(kind, Kind::List(_) | Kind::Map(_) | Kind::Record(_));
        let unpacked = is_nested.then(|| raw::text(json)).flatten();
        let json = unpacked.as_deref().map_or(json, str::trim);
        let not_an_object = || wrong_type(path, "an object", json);
        let entries = || raw::sorted_members(json).ok_or_else(not_an_object);
        match kind {
            Kind::Scalar(scalar) => {
                let origin = self.origin;
                let other_spelling = LazyCell::new(|| respelt(json, origin));
                let read = scalar
                    .read(json, self.origin)
                    .or_else(|| scalar.read(other_spelling.as_deref()?, self.origin))
                    .ok_or_else(|| wrong_type(path, &scalar.noun(), json))?;
                read.subject().map_or(Ok(()), |subject| self.constrain(node, subject, path))?;
                read.write(&mut self.out);
            }
            Kind::Record(fields) => {
                let members = raw::members(json).ok_or_else(not_an_object)?;
                self.object(fields, &members, path, depth)?;
            }
            Kind::Union(forms) => {
                let is_its_kind = |form: &&Node| {
                    let types = &self.shape.schema.resolve(form).types;
                    raw::Shallow::of(json)
                        .is_some_and(|value| types.iter().any(|ty| ty.admits(&value)))
                };
                let form = forms.iter().find(is_its_kind);
                let form = form.ok_or_else(|| wrong_type(path, "one of its types", json))?;
                self.value(form, json, path, depth)?;
            }
            Kind::List(item) => self.list(node, item, json, path, depth)?,
            Kind::Map(value) => self.map(value, entries()?, path, depth)?,
            _ if json.starts_with('[') => self.list(node, &ANY, json, path, depth)?,
            _ if json.starts_with('{') => self.map(&ANY, entries()?, path, depth)?,
            _ if json.starts_with('"') => {
                self.out += &match raw::text(json) {
                    Some(text) => raw::quote(&self.origin.redacted(text)),
                    // Half a surrogate pair, as in a cut emoji.
                    None => self.origin.redacted(json.into()).into_owned(),
                };
            }
            _ => self.out += json,
        }
        // One record with a long text overflows whatever is cut, so the rest of it stays too.
        if self.out.len() > self.room && self.further_entries == 0 && self.cuts.is_empty() {
            self.room = self.shape.caps.uncut_bytes().min(self.out.len() + REST_OF_RECORD_BYTES);
        }
        Ok(())
    }

    fn constrain(&self, node: &Node, subject: Subject<'_>, path: &Path<'_>) -> Result<(), Error> {
        let defined = node
            .reference
            .iter()
            .flat_map(|index| &self.shape.schema.definitions[*index].constraints);
        match node.constraints.iter().chain(defined).find(|constraint| !constraint.admits(subject))
        {
            Some(broken) => Err(misfit(path, format_args!("must {broken}"))),
            None => Ok(()),
        }
    }

    fn object(
        &mut self,
        fields: &'a [Property],
        members: &raw::Members<'_>,
        path: &Path<'_>,
        depth: usize,
    ) -> Result<(), Error> {
        self.out.push('{');
        for field in fields {
            let path = Path::Member(path, &field.name);
            let from = self.origin.place(field, depth);
            match select::member(members, from) {
                None if let Some(list) = select::list_on_the_way(members, from) => {
                    let first = from.replacen(list, &format!("{list}.0"), 1);
                    let problem = format_args!(
                        "is read through the list `{list}`; its `from` needs a position, as in `{first}`"
                    );
                    return Err(misfit(&path, problem));
                }
                None | Some("null") if !field.is_required => {}
                None => return Err(misfit(&path, format_args!("is missing"))),
                Some(json) => self.field(field, json, &path, depth + 1)?,
            }
        }
        self.out.push('}');
        Ok(())
    }

    fn field(
        &mut self,
        field: &'a Property,
        json: &str,
        path: &Path<'_>,
        depth: usize,
    ) -> Result<(), Error> {
        let length = self.out.len();
        let cuts = self.cuts.len();
        let further_entries = self.further_entries;
        raw::push_key(&mut self.out, &field.name);
        let written = self.value(&field.node, json, path, depth);
        if written.is_ok() || field.is_required || !self.origin.is_lenient() {
            return written;
        }
        self.out.truncate(length);
        self.cuts.truncate(cuts);
        self.further_entries = further_entries;
        self.left_out.push(&field.name);
        Ok(())
    }

    fn list(
        &mut self,
        list: &Node,
        item: &'a Node,
        json: &str,
        path: &Path<'_>,
        depth: usize,
    ) -> Result<(), Error> {
        let items = raw::items(json).ok_or_else(|| wrong_type(path, "a list", json))?;
        let max = if depth == 0 { self.shape.caps.rows } else { usize::MAX };
        self.out.push('[');
        let kept = self.while_it_fits(items.len(), max, path, |projector, index| {
            projector.out += if index == 0 { "" } else { "," };
            projector.value(item, items[index].get(), &Path::Item(path, index), depth + 1)
        })?;
        self.out.push(']');
        if depth == 0 {
            self.rows = kept;
        }
        self.constrain(list, Subject::List(kept), path)
    }

    fn map(
        &mut self,
        value: &'a Node,
        members: raw::Members<'_>,
        path: &Path<'_>,
        depth: usize,
    ) -> Result<(), Error> {
        let is_any = matches!(self.shape.kind(value), Kind::Any);
        let members: Vec<_> =
            members.into_iter().filter(|(_, json)| is_any || *json != "null").collect();
        self.out.push('{');
        self.while_it_fits(members.len(), usize::MAX, path, |projector, index| {
            let (name, json) = &members[index];
            let name = &projector.origin.redacted(name.as_ref().into());
            raw::push_key(&mut projector.out, name);
            projector.value(value, json, &Path::Member(path, name), depth + 1)
        })?;
        self.out.push('}');
        Ok(())
    }

    /// Writes entries until the next would break a cap, and returns how many it kept.
    fn while_it_fits(
        &mut self,
        count: usize,
        max: usize,
        path: &Path<'_>,
        mut write: impl FnMut(&mut Self, usize) -> Result<(), Error>,
    ) -> Result<usize, Error> {
        let is_list = self.out.ends_with('[');
        let mut kept = 0;
        while kept < count.min(max) {
            let length = self.out.len();
            let cuts = self.cuts.len();
            let is_further = kept > 0 && (is_list || count > MAX_FIELDS);
            self.further_entries += usize::from(is_further);
            write(self, kept)?;
            self.further_entries -= usize::from(is_further);
            // A list holds whole items, unless even its first is too large.
            let is_partial = is_list && kept > 0 && self.cuts.len() > cuts;
            // What was cut inside has used up the room, and may overshoot by its closing fields.
            if is_partial || (self.out.len() > self.room && self.cuts.len() == cuts) {
                self.out.truncate(length);
                self.cuts.truncate(cuts);
                break;
            }
            kept += 1;
        }
        if kept < count {
            self.cuts.push(format!("`{path}` was cut to its first {kept} entries."));
        }
        Ok(kept)
    }
}
