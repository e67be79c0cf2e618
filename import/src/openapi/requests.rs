//! An operation's parameters, as a tool's `params` and `http`.

use catalogen_backends::rest::is_secret_name;
use catalogen_formats::json::{members, text};
use catalogen_rules::name;
use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::document::{Operation, Unsupported};
use super::parts::Side;
use super::shapes::{Member, Shape, Shapes};
use crate::prose;

pub(super) const FORM: &str = "application/x-www-form-urlencoded";
pub(super) const MULTIPART: &str = "multipart/form-data";

#[derive(Default)]
pub(super) struct Request {
    pub params: Vec<(String, Member)>,
    /// The keys of `http` that are settled.
    pub http: Map<String, Value>,
    pub styles: Map<String, Value>,
    /// The placeholder for each name in the query.
    pub query: Map<String, Value>,
    /// The same for each field of a body that is a record, and the key of `http` that sends it.
    pub body: Option<(&'static str, Map<String, Value>)>,
    /// What the document declares for the query, and for the body.
    pub declared_query: IndexMap<String, Member>,
    pub declared_body: Option<Shape>,
    /// Those that are neither credentials nor have a default.
    pub required_headers: Vec<String>,
}

pub(super) fn is_json(media_type: &str) -> bool {
    let essence = media_type.split(';').next().unwrap_or_default().trim();
    essence.ends_with("/json") || essence.ends_with("+json") || essence == "*/*"
}

/// Whether a media type can stand in a header as it is.
pub(super) fn is_plain(media_type: &str) -> bool {
    media_type.bytes().all(|byte| byte.is_ascii_graphic() && !b"{$*".contains(&byte))
}

pub(super) fn of<'a>(
    operation: &'a Operation<'a>,
    shapes: &mut Shapes<'a>,
) -> Result<Request, Unsupported> {
    if operation.method == "trace" {
        return Err(Unsupported::new("TRACE is not supported"));
    }
    let mut declared = IndexMap::new();
    for parameter in operation.parameters() {
        let parameter = shapes.document.resolve(parameter)?;
        declared.insert((text(&parameter["in"]), text(&parameter["name"])), parameter);
    }
    let mut request = Request::default();
    let path = request.path(operation.path, &declared, shapes)?;
    request.http.insert(operation.method.to_owned(), path.into());
    let mut headers = Map::new();
    for (&(place, wire), &parameter) in declared.iter().filter(|((place, _), _)| *place != "path") {
        let member = member(parameter, shapes);
        let objection = match place {
            "header" if wire.eq_ignore_ascii_case("accept") => {
                let wanted =
                    member.default.as_ref().or_else(|| member.shape.choices().first()).map(text);
                if let Some(kind) = wanted
                    .filter(|kind| is_plain(&kind.replace(' ', "")) && *kind != "application/json")
                {
                    headers.insert("Accept".to_owned(), kind.into());
                }
                continue;
            }
            "header"
                if ["content-type", "authorization"].contains(&wire.to_lowercase().as_str()) =>
            {
                continue;
            }
            "header" if name::check_header(wire).is_err() => "its name is not a header's",
            "header" if is_secret_name(wire) => {
                "it looks like a credential, which belongs in the source's `headers`"
            }
            "header" => {
                if member.is_required && member.default.is_none() {
                    request.required_headers.push(wire.to_owned());
                }
                let fixed = member.default.as_ref().map(|default| {
                    prose::literal(
                        &default.as_str().map_or_else(|| default.to_string(), String::from),
                    )
                    .replace("${", "$${")
                });
                headers.insert(
                    wire.to_owned(),
                    fixed.unwrap_or_else(|| request.add(wire, "header", member)).into(),
                );
                continue;
            }
            "query" => {
                request.style(wire, parameter, &member.shape);
                request.declared_query.insert(wire.to_owned(), member.clone());
                let placeholder = request.add(wire, "query", member);
                request.query.insert(wire.to_owned(), placeholder.into());
                continue;
            }
            _ => "only path, query and header parameters can be sent",
        };
        if member.is_required && place != "header" {
            return Err(Unsupported::new(format!(
                "it needs the {place} parameter `{}`, and {objection}",
                wire.escape_debug()
            )));
        }
        shapes.notes.push(format!(
            "the {place} parameter `{}` is left out: {objection}",
            wire.escape_debug()
        ));
    }
    if let Some(kind) = super::responses::own_media_type(operation, shapes.document) {
        headers.entry("Accept").or_insert(kind.into());
    }
    request.http.extend((!headers.is_empty()).then(|| ("headers".to_owned(), headers.into())));
    if let Some(body) = operation.spec.get("requestBody") {
        request.body(operation, shapes.document.resolve(body)?, shapes)?;
    }
    Ok(request)
}

/// The short form, where each parameter is sent under its own name.
fn as_names(placed: &Map<String, Value>) -> Option<Value> {
    placed
        .iter()
        .map(|(wire, placeholder)| (*placeholder == format!("{{{wire}}}")).then_some(wire.as_str()))
        .collect()
}

fn member<'a>(parameter: &'a Value, shapes: &mut Shapes<'a>) -> Member {
    let schema = members(&parameter["content"])
        .next()
        .map_or(&parameter["schema"], |(_, media)| &media["schema"]);
    let shape = if schema.is_null() {
        Shape::Scalar("string", Map::new())
    } else {
        shapes.of(schema, Side::Request, 0)
    };
    let default = shapes
        .document
        .resolve(schema)
        .ok()
        .and_then(|schema| schema.get("default"))
        .filter(|default| shape.admits(default));
    let description = Some(shapes.description(parameter))
        .filter(|own| !own.is_empty())
        .unwrap_or_else(|| shapes.description(schema));
    Member {
        is_required: parameter["required"] == true,
        is_nullable: false,
        description,
        default: default.cloned(),
        shape,
    }
}

impl Request {
    /// The keys of `http`, apart from `source`.
    pub fn into_http(mut self, operation: &Operation<'_>) -> Map<String, Value> {
        // A GET sends its unplaced parameters in the query anyway.
        if !self.query.is_empty() && (operation.writes() || as_names(&self.query).is_none()) {
            self.http.shift_insert(
                1,
                "query".to_owned(),
                as_names(&self.query).unwrap_or(self.query.into()),
            );
        }
        if let Some((key, placed)) = self.body {
            match as_names(&placed) {
                Some(_) if key == "form" => {
                    self.http.extend((!placed.is_empty()).then(|| (key.to_owned(), true.into())))
                }
                // A POST, PUT or PATCH sends its unplaced parameters as JSON anyway.
                Some(_) if matches!(operation.method, "post" | "put" | "patch") => {}
                _ => drop(self.http.insert(key.to_owned(), placed.into())),
            }
        }
        self.http
            .extend((!self.styles.is_empty()).then(|| ("styles".to_owned(), self.styles.into())));
        self.http
    }

    /// Adds a parameter under a free name that hosts accept, and returns its placeholder.
    pub fn add(&mut self, wire: &str, place: &str, mut member: Member) -> String {
        // A catalog refuses a default that looks like a variable.
        member.default.take_if(|default| text(default).contains("${"));
        let spelt = prose::snake(&wire.replace('<', " before ").replace('>', " after "));
        let plain = if name::is_parameter(wire) {
            wire
        } else {
            Some(&spelt[..spelt.len().min(48)]).filter(|spelt| !spelt.is_empty()).unwrap_or("value")
        };
        let short = &plain[..plain.len().min(48)];
        let mut candidates = [plain.to_owned(), format!("{place}_{short}")]
            .into_iter()
            .chain((2..).map(|number| format!("{place}_{short}_{number}")));
        let name = candidates
            .find(|name| self.params.iter().all(|(taken, _)| taken != name))
            .unwrap_or_default();
        self.params.push((name.clone(), member));
        format!("{{{name}}}")
    }

    fn path<'a>(
        &mut self,
        template: &str,
        declared: &IndexMap<(&str, &str), &'a Value>,
        shapes: &mut Shapes<'a>,
    ) -> Result<String, Unsupported> {
        // Some documents add `#name` to tell apart two operations on one path.
        let mut pieces = template.split('#').next().unwrap_or_default().split('{');
        let mut path = pieces.next().unwrap_or_default().to_owned();
        let mut placeholders = IndexMap::new();
        for piece in pieces {
            let (wire, rest) = piece
                .split_once('}')
                .ok_or_else(|| Unsupported::new("its path has a `{` that is never closed"))?;
            let parameter = declared.get(&("path", wire)).copied().unwrap_or(&Value::Null);
            if matches!(text(&parameter["style"]), "label" | "matrix") {
                return Err(Unsupported::new(format!(
                    "the path parameter `{wire}` has the style {}, which is not supported",
                    parameter["style"]
                )));
            }
            let placeholder = placeholders.entry(wire).or_insert_with(|| {
                self.add(
                    wire,
                    "path",
                    Member { is_required: true, default: None, ..member(parameter, shapes) },
                )
            });
            path.extend([placeholder, rest]);
        }
        let is_plain = path.starts_with('/')
            && !path.contains("${")
            && path.matches('{').count() == path.matches('}').count();
        if is_plain
            && path.split_once('?').is_none_or(|(_, query)| !query.contains(['%', '+', '{']))
        {
            Ok(path)
        } else {
            Err(Unsupported::new("its path is not a plain one"))
        }
    }

    /// `rules` is a parameter, or a form field's encoding.
    pub fn style(&mut self, wire: &str, rules: &Value, shape: &Shape) {
        let explodes =
            rules["explode"].as_bool().unwrap_or(matches!(text(&rules["style"]), "" | "form"));
        let style = match text(&rules["style"]) {
            _ if rules.get("content").is_some() || is_json(text(&rules["contentType"])) => "json",
            _ if matches!(shape, Shape::Scalar(..)) => return,
            "deepObject" => "deep",
            _ if explodes => return,
            "spaceDelimited" => "space",
            "pipeDelimited" => "pipe",
            _ => "comma",
        };
        self.styles.insert(wire.to_owned(), style.into());
    }
}
