//! Recognises a list that comes in pages, by the names that services give its parts.

use catalogen_backends::CURSOR;
use catalogen_formats::json::members;
use serde_json::{Value, json};

use super::document::Operation;
use super::requests::Request;
use super::shapes::{Member, Shape, Shapes};

// In lower case and with letters only, each list from the surest name to the least sure.
const CURSOR_PARAMETERS: &str = "cursor pagetoken nextpagetoken nexttoken continuationtoken startcursor nextcursor pagecursor startingafter after pageafter marker";
const CURSOR_FIELDS: &str = "nextcursor nextpagetoken nexttoken continuationtoken endcursor aftercursor nextmarker startingafter after cursor";
const URL_FIELDS: &str = "nextpageurl nextpageuri nexturl nextlink odatanextlink next nextpage";
const NUMBER_PARAMETERS: &str = "page pagenumber pagenum pageno";
const OFFSET_PARAMETERS: &str = "offset pageoffset skip startat start";
const BACKWARD_PARAMETERS: &str = "before pagebefore endingbefore";
const MORE_FIELDS: &str = "hasmore hasnextpage hasnext more";
const LISTS: &str = "data items results records value entries";
/// The members of an answer that are about its pages, and hold no record of their own.
const HOLDERS: [&str; 7] = ["pag", "meta", "link", "cursor", "next", "info", "response"];
const SEARCHES: [&str; 3] = ["search", "query", "list"];

/// Dotted paths, each with its shape.
type Places = Vec<(String, Shape)>;

fn plain(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphabetic).collect::<String>().to_lowercase()
}

/// Whether a parameter of this name usually says which page is wanted.
pub(super) fn is_parameter(name: &str) -> bool {
    [CURSOR_PARAMETERS, NUMBER_PARAMETERS, OFFSET_PARAMETERS]
        .iter()
        .flat_map(|names| names.split(' '))
        .any(|own| own == plain(name))
}

/// The first of `places` whose own name is among `names`, and that is of this kind.
fn find<'p>(places: &'p Places, names: &str, kind: Option<&str>) -> Option<&'p str> {
    let has_name = |path: &str, name: &str| {
        plain(path) == name || path.rsplit('.').next().is_some_and(|own| plain(own) == name)
    };
    names.split(' ').find_map(|name| {
        let fits = |(path, shape): &&(String, Shape)| {
            has_name(path, name) && (kind.is_none() || shape.kind() == kind)
        };
        places.iter().find(fits).map(|(path, _)| path.as_str())
    })
}

/// What is in `shape`, and in its records down to `depth`.
fn places(shapes: &Shapes<'_>, shape: &Shape, depth: usize) -> Places {
    let mut found = Places::new();
    for (name, member) in shape.forms().iter().filter_map(|form| shapes.fields(form)).flatten() {
        found.push((name.clone(), member.shape.clone()));
        if depth > 0 {
            let inner = places(shapes, &member.shape, depth - 1).into_iter();
            found.extend(inner.map(|(path, shape)| (format!("{name}.{path}"), shape)));
        }
    }
    found
}

/// The list that an answer is for, and the path to it.
fn the_list(shapes: &Shapes<'_>, answer: &Shape) -> Option<(Option<String>, Shape)> {
    if matches!(answer, Shape::List(..)) {
        return Some((None, answer.clone()));
    }
    let mut lists = places(shapes, answer, 0);
    // With an id, it is a record that has a list, and no wrapping around one.
    if find(&lists, "id", None).is_some() {
        return None;
    }
    lists.retain(
        |(_, shape)| matches!(shape, Shape::List(item, _) if !matches!(**item, Shape::Scalar(..))),
    );
    let usual = find(&lists, LISTS, None).map(String::from).filter(|_| lists.len() > 1);
    lists.retain(|(path, _)| usual.as_ref().is_none_or(|usual| usual == path));
    let [(path, list)] = <[_; 1]>::try_from(lists).ok()?;
    Some((Some(path), list))
}

/// If the operation gives a list in pages, makes `request` read one for each call, and returns the list.
pub(super) fn detect(
    operation: &Operation<'_>,
    request: &mut Request,
    answer: &Shape,
    shapes: &mut Shapes<'_>,
) -> Option<Shape> {
    let is_search = operation.method == "post"
        && SEARCHES.iter().any(|word| operation.path.ends_with(&format!("/{word}")));
    if operation.method != "get" && !is_search {
        return None;
    }
    let (select, list) = the_list(shapes, answer)?;
    let declared = request
        .declared_query
        .iter()
        .filter(|(_, member)| !member.is_required || member.default.is_some());
    let in_query: Places =
        declared.map(|(name, member)| (name.clone(), member.shape.clone())).collect();
    let is_json = matches!(request.body, Some(("json", _)));
    let in_body = request
        .declared_body
        .as_ref()
        .filter(|_| is_json)
        .map(|body| places(shapes, body, 1))
        .unwrap_or_default();
    let mut fields = places(shapes, answer, 2);
    let is_holder = |name: &str| HOLDERS.iter().any(|word| plain(name).contains(word));
    fields.retain(|(path, _)| path.split_once('.').is_none_or(|(outer, _)| is_holder(outer)));
    let of = |parameters: &Places| way(operation, parameters, &fields, select.as_deref(), shapes);
    let (mut pages, parameters) = match of(&in_body)
        .filter(|pages| is_search && pages.get("next").or(pages.get("link_header")).is_none())
    {
        Some(pages) => (pages, &in_body),
        None => (of(&in_query)?, &in_query),
    };
    let is_in_body = std::ptr::eq(parameters, &in_body);
    let turning = [CURSOR_PARAMETERS, NUMBER_PARAMETERS, OFFSET_PARAMETERS, BACKWARD_PARAMETERS];
    let own = ["param", "number", "offset"]
        .into_iter()
        .find_map(|key| pages[key].as_str().map(String::from));
    // `start` and `after` can also be filters, so they go only if the pages are turned by them.
    let is_sure = |name: &&str| {
        !["start", "after", "before"].contains(&plain(name).as_str())
            || own.as_deref() == Some(name)
    };
    let taken = Vec::from_iter(
        turning.into_iter().filter_map(|names| find(parameters, names, None)).filter(is_sure),
    );
    if request.params.iter().any(|(name, _)| name == CURSOR) && !taken.contains(&CURSOR) {
        return None;
    }
    for place in taken {
        if is_in_body {
            remove_from_body(request, place, shapes)
        } else {
            remove_from_query(request, place, own.as_deref())
        }
    }
    if let Some(more) = find(&fields, MORE_FIELDS, Some("boolean")) {
        pages["more"] = more.into();
    }
    if is_in_body {
        pages["in_body"] = true.into();
    }
    request.http.extend(select.map(|path| ("select".to_owned(), path.into())));
    request.http.insert("pages".to_owned(), pages);
    request.http.insert("paging".to_owned(), true.into());
    Some(list)
}

/// The keys of `pages`.
fn way(
    operation: &Operation<'_>,
    parameters: &Places,
    fields: &Places,
    list: Option<&str>,
    shapes: &Shapes<'_>,
) -> Option<Value> {
    let cursor = find(parameters, CURSOR_PARAMETERS, None);
    let is_link = |(name, _): (&String, _)| name.eq_ignore_ascii_case("link");
    let has_link = members(&operation.spec["responses"])
        .filter_map(|(_, response)| shapes.document.resolve(response).ok())
        .any(|response| members(&response["headers"]).any(is_link));
    let next = find(fields, URL_FIELDS, Some("string"));
    // Beside a parameter for a cursor, a bare `next` is more likely that cursor than a URL.
    let is_url = |path: &&str| {
        cursor.is_none() || ["url", "uri", "link"].iter().any(|word| plain(path).contains(word))
    };
    if let Some((param, path)) = cursor
        .zip(find(fields, CURSOR_FIELDS, Some("string")).or(next.filter(|path| !is_url(path))))
    {
        return Some(json!({ "cursor": path, "param": param }));
    }
    if has_link {
        return Some(json!({ "link_header": true }));
    }
    let number = find(parameters, NUMBER_PARAMETERS, Some("number"));
    if let Some(path) = next.filter(|path| number.is_none() || plain(path) != "nextpage") {
        return Some(json!({ "next": path }));
    }
    if let Some(param) = number {
        return Some(json!({ "number": param }));
    }
    let is_offset = |name: &&str| {
        // With an end, it starts a span of time.
        plain(name) != "start"
            || (find(parameters, "limit count rows", None).is_some()
                && find(parameters, "end stop until", None).is_none())
    };
    if let Some(param) = find(parameters, OFFSET_PARAMETERS, Some("number")).filter(is_offset) {
        return Some(json!({ "offset": param }));
    }
    // The answer spells out the next request's parameter, which the document forgot to declare.
    if operation.method == "get"
        && let Some((path, _)) =
            fields.iter().find(|(path, _)| path.ends_with("next.starting_after"))
    {
        return Some(json!({ "cursor": path, "param": "starting_after" }));
    }
    let param = cursor.filter(|name| plain(name) == "startingafter")?;
    find(fields, MORE_FIELDS, Some("boolean"))?;
    Some(json!({ "cursor": format!("{}.-1.id", list?), "param": param }))
}

fn remove_parameter(request: &mut Request, placeholder: Option<Value>) {
    request.params.retain(|(name, _)| placeholder != Some(format!("{{{name}}}").into()));
}

fn remove_from_query(request: &mut Request, name: &str, turned_by: Option<&str>) {
    let placeholder = request.query.shift_remove(name);
    remove_parameter(request, placeholder);
    request.styles.shift_remove(name);
    let declared = &request.declared_query[name];
    let is_number =
        turned_by == Some(name) && NUMBER_PARAMETERS.split(' ').any(|own| own == plain(name));
    let first = match &declared.default {
        Some(default) if is_number || declared.is_required => {
            default.as_str().map_or_else(|| default.to_string(), crate::prose::literal)
        }
        // Without it, some services give all their pages as the first.
        None if is_number => u8::from(!counts_from_zero(declared)).to_string(),
        _ => return,
    };
    request.query.insert(name.to_owned(), first.into());
}

fn counts_from_zero(page: &Member) -> bool {
    let description = page.description.to_lowercase();
    matches!(&page.shape, Shape::Scalar(_, limits) if limits.get("min") == Some(&0.into()))
        || ["0-based", "zero-based", "0-index", "zero-index"]
            .iter()
            .any(|words| description.contains(words))
}

fn remove_from_body(request: &mut Request, place: &str, shapes: &mut Shapes<'_>) {
    let Some((_, placed)) = &mut request.body else { return };
    let Some((outer, inner)) = place.split_once('.') else {
        let placeholder = placed.shift_remove(place);
        return remove_parameter(request, placeholder);
    };
    let holder = request
        .params
        .iter_mut()
        .find(|(name, _)| placed.get(outer) == Some(&format!("{{{name}}}").into()));
    let Some((_, holder)) = holder else { return };
    let mut fields = shapes.fields(&holder.shape).cloned().unwrap_or_default();
    fields.shift_remove(inner);
    if fields.is_empty() {
        let placeholder = placed.shift_remove(outer);
        return remove_parameter(request, placeholder);
    }
    holder.shape = shapes.new_record(fields);
}
