//! The document's servers and security schemes, as the catalog's sources.

use std::collections::{BTreeSet, HashMap};

use catalogen_backends::rest;
use catalogen_formats::json::{items, members, text};
use catalogen_rules::{Invalid, name};
use serde_json::{Map, Value, json};

use super::document::{Document, Operation, Unsupported};
use crate::prose;

pub(super) struct Sources<'a> {
    document: &'a Document,
    /// The start of each variable's name.
    prefix: String,
    server: String,
    preferred: Option<&'a str>,
    /// The schemes that an operation offers and that were not taken.
    pub alternatives: BTreeSet<&'a str>,
    urls: Vec<String>,
    /// Each with its URL's index, and its `auth` and `headers`.
    sources: Vec<(usize, Map<String, Value>)>,
    /// The OAuth scopes that each source's operations need.
    scopes: HashMap<usize, BTreeSet<&'a str>>,
    /// The schemes met so far, for naming their variables.
    schemes: Vec<&'a str>,
}

/// A URL that can stand in a catalog with nothing in it read as a variable or kept as a secret.
fn fit_url(url: &str) -> Option<&str> {
    (rest::base_url(url).is_ok() && !url.contains(['{', '}', '$', '@', '?'])).then_some(url)
}

impl<'a> Sources<'a> {
    pub fn new(
        document: &'a Document,
        server: &str,
        preferred: Option<&str>,
    ) -> Result<Self, Invalid> {
        let known =
            || members(&document.0["components"]["securitySchemes"]).map(|(name, _)| name.as_str());
        let find = |wanted: &str| {
            known().find(|name| name.eq_ignore_ascii_case(wanted)).ok_or_else(|| {
                Invalid::new(
                    format!("the document has no security scheme `{wanted}`"),
                    name::suggest(wanted, known()),
                )
            })
        };
        Ok(Self {
            server: server.to_owned(),
            preferred: preferred.map(find).transpose()?,
            alternatives: BTreeSet::new(),
            document,
            prefix: server.to_uppercase(),
            urls: Vec::new(),
            sources: Vec::new(),
            scopes: HashMap::new(),
            schemes: Vec::new(),
        })
    }

    /// Named for the service, so that the sources of two imports can stand side by side.
    fn name(&self, index: usize) -> String {
        if index == 0 { self.server.clone() } else { format!("{}_{}", self.server, index + 1) }
    }

    /// The name of the source that `operation` calls.
    pub fn for_operation(
        &mut self,
        operation: &Operation<'a>,
        notes: &mut Vec<String>,
    ) -> Result<String, Unsupported> {
        let levels = [operation.spec, operation.shared, &self.document.0];
        let server =
            levels.into_iter().find_map(|level| level["servers"].get(0)).unwrap_or(&Value::Null);
        let fill = |url: String, (name, variable): (&String, &Value)| {
            url.replace(&format!("{{{name}}}"), text(&variable["default"]))
        };
        let url = members(&server["variables"]).fold(text(&server["url"]).to_owned(), fill);
        let url = self.urls.iter().position(|known| *known == url).unwrap_or_else(|| {
            self.urls.push(url);
            self.urls.len() - 1
        });

        let requirements =
            items(operation.spec.get("security").unwrap_or(&self.document.0["security"]));
        let mut options = Vec::new();
        let mut scopes = Vec::new();
        let is_preferred = |requirement: &&Value| {
            self.preferred.is_some_and(|name| requirement.get(name).is_some())
        };
        let preferred = Vec::from_iter(requirements.iter().filter(is_preferred));
        if requirements.len() > 1 && self.preferred.is_none() {
            self.alternatives
                .extend(requirements.iter().flat_map(members).map(|(name, _)| name.as_str()));
        }
        for requirement in
            if preferred.is_empty() { requirements.iter().collect() } else { preferred }
        {
            if let Some(option) = self.credentials(requirement) {
                options.push(option);
                scopes.push(members(requirement).flat_map(|(_, scopes)| items(scopes)));
            }
        }
        if options.is_empty() && !requirements.is_empty() {
            notes.push("its security scheme is not supported; give its source `auth` or `headers` yourself".to_owned());
        }
        // Fewer sources mean fewer variables to set.
        let suits = |(own_url, own): &(usize, Map<_, _>)| {
            *own_url == url
                && (options.is_empty()
                    || options.iter().any(|option| option == own || option.is_empty()))
        };
        let open =
            || self.sources.iter().position(|(own_url, own)| *own_url == url && own.is_empty());
        let wanted = options.iter().find(|option| !option.is_empty()).cloned().unwrap_or_default();
        let index = match (self.sources.iter().position(suits), open()) {
            (Some(index), _) => index,
            (None, Some(index)) => {
                self.sources[index].1 = wanted;
                index
            }
            (None, None) => {
                self.sources.push((url, wanted));
                self.sources.len() - 1
            }
        };
        // Any one requirement is enough, so take the one that asks for least.
        let met =
            options.iter().zip(scopes).filter(|(option, _)| **option == self.sources[index].1);
        let least =
            met.map(|(_, scopes)| scopes.map(text).collect::<Vec<_>>()).min_by_key(Vec::len);
        self.scopes.entry(index).or_default().extend(least.into_iter().flatten());
        Ok(self.name(index))
    }

    /// The `auth` and `headers` that meet a requirement, if they can.
    fn credentials(&mut self, requirement: &'a Value) -> Option<Map<String, Value>> {
        let mut keys = Map::new();
        for (scheme_name, _) in members(requirement) {
            let scheme = self
                .document
                .resolve(&self.document.0["components"]["securitySchemes"][scheme_name])
                .ok()?;
            if !self.schemes.contains(&scheme_name.as_str()) {
                self.schemes.push(scheme_name);
            }
            let infix = if self.schemes[0] == scheme_name {
                String::new()
            } else {
                format!("_{}", prose::snake(scheme_name).to_uppercase())
            };
            let variable = |what: &str| {
                format!(
                    "${{{}{infix}{}}}",
                    self.prefix,
                    if infix.ends_with(what) { String::new() } else { format!("_{what}") }
                )
            };
            let grant = &scheme["flows"]["clientCredentials"];
            let key_name = text(&scheme["name"]);
            let auth = match (
                text(&scheme["type"]),
                text(&scheme["scheme"]).to_lowercase().as_str(),
                text(&scheme["in"]),
            ) {
                ("http", "basic", _) => {
                    json!({ "basic": { "username": variable("USERNAME"), "password": variable("PASSWORD") } })
                }
                ("apiKey", _, "header") if name::check_header(key_name).is_err() => return None,
                ("apiKey", _, "header") if keys.contains_key("auth") => {
                    keys.entry("headers").or_insert(json!({}))[key_name] = variable("KEY").into();
                    continue;
                }
                ("apiKey", _, place @ ("header" | "query")) => {
                    json!({ "api_key": { place: key_name, "value": variable("KEY") } })
                }
                ("oauth2", ..) if grant.is_object() => {
                    let token_url = fit_url(text(&grant["tokenUrl"])).map_or_else(
                        || variable("TOKEN_URL"),
                        |url| variable("TOKEN_URL").replace('}', &format!(":-{url}}}")),
                    );
                    json!({ "oauth": { "token_url": token_url, "client_id": variable("CLIENT_ID"), "client_secret": variable("CLIENT_SECRET") } })
                }
                ("http", "bearer", _) | ("oauth2" | "openIdConnect", ..) => {
                    json!({ "bearer": variable("TOKEN") })
                }
                _ => return None,
            };
            match keys.insert("auth".to_owned(), auth) {
                None => {}
                Some(earlier) => {
                    let key = &earlier["api_key"];
                    keys.entry("headers").or_insert(json!({}))[key["header"].as_str()?] =
                        key["value"].clone();
                }
            }
        }
        Some(keys)
    }

    pub fn to_catalog(&self) -> Map<String, Value> {
        let source = |(index, (url, mut keys)): (usize, (usize, Map<String, Value>))| {
            let scopes = self.scopes.get(&index).into_iter().flatten();
            let scopes: Vec<_> = scopes.copied().filter(|scope| !scope.contains('$')).collect();
            let grant = keys.get_mut("auth").and_then(|auth| auth.get_mut("oauth"));
            if let Some(grant) = grant.filter(|_| !scopes.is_empty()) {
                grant["scopes"] = scopes.into();
            }
            let number = if url == 0 { String::new() } else { format!("_{}", url + 1) };
            let default =
                fit_url(&self.urls[url]).map(|url| format!(":-{url}")).unwrap_or_default();
            // A document that names no host gives only the path below it.
            let is_path = |url: &&String| {
                url.starts_with('/') && fit_url(&format!("http://host{url}")).is_some()
            };
            let path =
                Some(&self.urls[url]).filter(is_path).map_or("", |path| path.trim_end_matches('/'));
            let http = (
                "http".to_owned(),
                format!("${{{}_URL{number}{default}}}{path}", self.prefix).into(),
            );
            // Real services depart from their documents.
            let lenient = ("lenient".to_owned(), true.into());
            (self.name(index), [http].into_iter().chain(keys).chain([lenient]).collect())
        };
        self.sources.iter().cloned().enumerate().map(source).collect()
    }
}
