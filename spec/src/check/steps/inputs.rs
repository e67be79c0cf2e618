//! A step's `with`, and the references in it.

use catalogen_backends::rest::{Part, Pattern};
use catalogen_formats::yaml::{Content, Node};
use catalogen_rules::{Invalid, name};

use super::Earlier;
use super::fit::{Fit, body, describe};
use crate::check::draft::Draft;
use crate::check::{Checker, Location};
use crate::model::{Access, Body, Field, Input, Kind, Reference, Type};

/// Whether it, or anything within it, is a pattern or a placeholder that lacks its quotes.
fn has_braces(node: &Node) -> bool {
    node.text().is_some_and(|text| text.contains('{'))
        || unquoted_placeholder(node).is_some()
        || node.items().iter().chain(node.entries().iter().map(|(_, value)| value)).any(has_braces)
}

fn unquoted_placeholder(node: &Node) -> Option<&str> {
    let [(key, Node { content: Content::Null, .. })] = node.entries() else { return None };
    key.text()
}

impl Checker<'_> {
    /// The inputs for `fields`, which are those of `owner`. `is_reported` names further keys
    /// whose mistake is known.
    pub(super) fn members(
        &mut self,
        draft: &mut Draft<'_>,
        at: Location<'_>,
        fields: &[Field],
        owner: &str,
        earlier: &Earlier<'_>,
        is_reported: &dyn Fn(&str) -> bool,
    ) -> Vec<(String, Input)> {
        let mut members = Vec::new();
        let mut meant = Vec::new();
        let names = || fields.iter().map(|field| field.name.as_str());
        for (name, at) in at.entries() {
            let Some(field) = fields.iter().find(|field| field.name == name) else {
                if !is_reported(name) {
                    self.error(
                        at.key(),
                        format!("{owner} has no `{name}`"),
                        name::suggest(name, names()),
                    );
                }
                meant.extend(name::nearest(name, names()));
                draft.used.clone_from(&draft.declared);
                continue;
            };
            members.extend(
                self.input(draft, at, field, earlier).map(|input| (name.to_owned(), input)),
            );
        }
        let is_needed = |field: &&Field| !field.is_optional && field.default.is_none();
        for Field { name, .. } in fields.iter().filter(is_needed) {
            if !at.get(name).exists && !meant.contains(&name.as_str()) {
                self.absent(at.key(), format!("{owner} needs `{name}`"), "give it under `with`");
            }
        }
        members
    }

    fn input(
        &mut self,
        draft: &mut Draft<'_>,
        at: Location<'_>,
        wanted: &Field,
        earlier: &Earlier<'_>,
    ) -> Option<Input> {
        if let Some(name) = unquoted_placeholder(at.node) {
            self.error(at, format!("YAML reads `{{{name}}}` as a mapping"), "put quotes around it");
            draft.used.push(name.to_owned());
            return None;
        }
        if !has_braces(at.node) {
            return self.allowed(at, wanted).map(Input::Constant);
        }
        let ty = self.form_for(at.node, &wanted.ty).clone();
        let within = |ty: &Type| Field::new(&wanted.name, ty.clone());
        match (&at.node.content, &ty.kind) {
            (Content::Plain(text) | Content::Quoted(text), _) => {
                self.pattern(draft, at, &text.as_str().into(), wanted, earlier)
            }
            (Content::List(_), Kind::List(_) | Kind::Any) => {
                let item = within(if let Kind::List(item) = &ty.kind { item } else { &ty });
                let items =
                    Vec::from_iter(at.items().map(|at| self.input(draft, at, &item, earlier)));
                items.into_iter().collect::<Option<_>>().map(Input::List)
            }
            (Content::Map(_), Kind::Map(_) | Kind::Any) => {
                let value = within(if let Kind::Map(value) = &ty.kind { value } else { &ty });
                let entry = |(name, at): (&str, _)| {
                    Some((name.to_owned(), self.input(draft, at, &value, earlier)?))
                };
                Some(Input::Object(at.entries().filter_map(entry).collect()))
            }
            (Content::Map(_), _)
                if let Some(fields) = ty.fields(&self.types).map(<[Field]>::to_vec) =>
            {
                let owner = format!("`{}`", wanted.name);
                Some(Input::Object(self.members(draft, at, &fields, &owner, earlier, &|_| false)))
            }
            _ => {
                let problem = format!("`{}` is {}", wanted.name, describe(&ty, &self.types));
                self.error(at, problem, "give it a value of that type");
                draft.used.clone_from(&draft.declared);
                None
            }
        }
    }

    /// Of a union, the form that is a list or a record as `node` is.
    fn form_for<'t>(&'t self, node: &Node, ty: &'t Type) -> &'t Type {
        let ty = ty.plain(&self.types);
        let Some(Body::Union(forms)) = body(ty, &self.types) else { return ty };
        let kind = if matches!(node.content, Content::List(_)) { "array" } else { "object" };
        let form = forms.iter().find(|form| form.json_kind(&self.types) == Some(kind));
        form.map_or(ty, |form| form.plain(&self.types))
    }

    fn pattern(
        &mut self,
        draft: &mut Draft<'_>,
        at: Location<'_>,
        pattern: &Pattern,
        wanted: &Field,
        earlier: &Earlier<'_>,
    ) -> Option<Input> {
        let text = Field::new(&wanted.name, Kind::String);
        if pattern.as_str().contains("{{ ") {
            self.error(at, "this would be passed as it is", "write a reference as `{name}`");
        }
        if let [Part::Placeholder(written)] = pattern.parts() {
            let reference = self.reference(draft, at, written, earlier)?;
            let kinds = (&reference.ty.plain(&self.types).kind, &wanted.ty.plain(&self.types).kind);
            // A database's id is often a service's string.
            if matches!(kinds, (Kind::Integer, Kind::String | Kind::Decimal)) {
                self.is_never_absent(at, &reference, &text);
                return Some(Input::Text(vec![Input::Reference(reference)]));
            }
            self.is_never_absent(at, &reference, wanted);
            self.passes_as(at, &format!("`{written}`"), &reference.ty, wanted);
            return Some(Input::Reference(reference));
        }
        let mut parts = Vec::new();
        for part in pattern.parts() {
            match part {
                Part::Text(text) => parts.push(Input::Constant(text.as_str().into())),
                Part::Placeholder(written) => {
                    let Some(reference) = self.reference(draft, at, written, earlier) else {
                        continue;
                    };
                    self.is_never_absent(at, &reference, &text);
                    parts.push(Input::Reference(reference));
                }
            }
        }
        self.passes_as(at, "this", &text.ty, wanted);
        Some(Input::Text(parts))
    }

    fn is_never_absent(&mut self, at: Location<'_>, reference: &Reference, wanted: &Field) {
        if reference.may_be_absent && !wanted.is_optional && wanted.default.is_none() {
            let problem = format!("`{}` cannot do without `{}`", wanted.name, reference.text);
            self.error(
                at.word(&reference.text),
                problem,
                "make that required, or give it a default",
            );
        }
    }

    fn passes_as(&mut self, at: Location<'_>, subject: &str, ty: &Type, wanted: &Field) {
        if let Err(invalid) = Fit::as_argument(&self.types).check(ty, &wanted.ty) {
            self.reject(
                at,
                invalid.within(format_args!("{subject} does not fit `{}`", wanted.name)),
            );
        }
    }

    /// `text` is a parameter or an earlier step, and may go on with a path.
    pub(super) fn reference(
        &mut self,
        draft: &mut Draft<'_>,
        at: Location<'_>,
        text: &str,
        earlier: &Earlier<'_>,
    ) -> Option<Reference> {
        let is_parameter = |name: &str| draft.declared.iter().any(|declared| declared == name);
        let (root, path) =
            text.split_once('.').filter(|_| !is_parameter(text)).unwrap_or((text, ""));
        let (ty, is_optional) = match earlier.get(root) {
            Some(tool) => {
                let returns = (*tool)?.returns.as_ref().ok_or_else(|| {
                    Invalid::new(
                        format!("the step `{root}` has no result"),
                        "give its tool `returns`",
                    )
                });
                (self.rule(at.word(text), returns)?.ty.clone(), false)
            }
            None if is_parameter(root) => {
                draft.used.push(root.to_owned());
                let param = draft.params.iter().find(|param| param.name == root)?;
                (param.ty.clone(), param.may_be_absent())
            }
            None => {
                self.unknown_root(draft, at, root, earlier);
                return None;
            }
        };
        let path = Vec::from_iter(path.split_terminator('.').map(String::from));
        let may_be_absent = match path.split_last() {
            None => is_optional,
            Some((last, way)) => {
                is_parameter(root) && !is_optional && self.is_optional_field(&ty, way, last)
            }
        };
        let ty = self.rule(at.word(text), self.type_at(root, &ty, &path))?;
        Some(Reference {
            text: text.to_owned(),
            root: root.to_owned(),
            path,
            ty,
            may_be_absent,
            needs_items: false,
        })
    }

    /// Whether the record at the end of `way` within a `ty` can be without its field `name`.
    fn is_optional_field(&self, ty: &Type, way: &[String], name: &str) -> bool {
        self.type_at("", ty, way).is_ok_and(|holder| {
            matches!(Access::of(&holder, name, &self.types), Some(Access::Field(field)) if field.is_optional)
        })
    }

    fn unknown_root(
        &mut self,
        draft: &mut Draft<'_>,
        at: Location<'_>,
        root: &str,
        earlier: &Earlier<'_>,
    ) {
        let known = || draft.declared.iter().map(String::as_str).chain(earlier.keys().copied());
        let (problem, remedy) = if draft.at.get("steps").get(root).exists {
            (
                format!("the step `{root}` has not run yet"),
                "refer only to the steps above".to_owned(),
            )
        } else if root == "caller" {
            let remedy = "declare a parameter with `from: caller.sub`, and refer to that";
            ("a step cannot read a claim itself".to_owned(), remedy.to_owned())
        } else {
            (format!("`{root}` is no parameter and no step"), name::suggest(root, known()))
        };
        self.absent(at.word(root), problem, remedy);
        let nearest = name::nearest(root, known()).map(String::from);
        draft.used.extend(nearest);
    }

    /// The type at `path` within `root`, which is a `ty`.
    pub(super) fn type_at(&self, root: &str, ty: &Type, path: &[String]) -> Result<Type, Invalid> {
        let mut ty = ty;
        let mut place = root.to_owned();
        for name in path {
            let Some(access) = Access::of(ty, name, &self.types) else {
                let remedy = match (&ty.plain(&self.types).kind, ty.fields(&self.types)) {
                    (_, Some(fields)) => {
                        name::suggest(name, fields.iter().map(|field| field.name.as_str()))
                    }
                    (Kind::List(_), _) => {
                        format!("it is a list, so name a position, as in `{place}.0.{name}`")
                    }
                    (Kind::Any, _) => "declare its fields, in place of `any`".to_owned(),
                    _ => format!("it is {}", describe(ty, &self.types)),
                };
                return Err(Invalid::new(format!("`{place}` has no `{name}`"), remedy));
            };
            ty = access.ty();
            place = format!("{place}.{name}");
        }
        Ok(ty.clone())
    }
}
