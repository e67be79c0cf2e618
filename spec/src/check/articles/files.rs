//! Reads a source's articles once, to find their mistakes and what tools can ask of them. The
//! articles themselves are not kept: they load when the source opens.

use catalogen_articles::load::{Record, Report, UrlTemplate};
use catalogen_articles::{Remote, Settings};
use catalogen_formats::text::Place;
use catalogen_formats::yaml::Content;
use serde_json::Value;

use crate::check::{Checker, Location};
use crate::{Depth, Diagnostic, Severity};

impl Checker<'_> {
    pub(super) fn article_files(&mut self, name: &str, at: Location<'_>, settings: &mut Settings) {
        let mistakes = self.outcome.diagnostics.0.len();
        if let Some(label) = &settings.encoding
            && settings.known_encoding().is_none()
        {
            self.error(
                at.get("encoding"),
                format!("unknown encoding `{label}`"),
                "name one such as windows-1252 or shift_jis",
            );
        }
        let list = at.get("articles");
        let is_list = matches!(list.node.content, Content::List(_));
        for input in if is_list { list.items().collect() } else { vec![list] } {
            match input.node.to_strings() {
                Value::String(address) if Remote::is_address(&address) => self.error(
                    input,
                    "an address cannot be in a list",
                    "give the site a source of its own",
                ),
                Value::String(path) => settings.paths.extend(self.existing(input, &path)),
                Value::Object(values) => {
                    let place = Place::of(self.file_of(input.key())).at(input.node.position.line);
                    settings.inline.push(Record { place, values });
                }
                _ => self.error(
                    input,
                    "expected a path or an article",
                    "write one such as `help/` or `{ title: …, body: … }`",
                ),
            }
        }
        self.selection_and_links(at, settings);
        if !self.is_damaged && self.outcome.diagnostics.0.len() == mistakes {
            self.judge_articles(name, list, settings);
        }
    }

    /// `exclude` and `url`.
    pub(super) fn selection_and_links(&mut self, at: Location<'_>, settings: &Settings) {
        self.rule(at.get("exclude"), settings.excluded());
        if let Some(url) = settings.url.as_ref().filter(|_| !settings.is_unpublished())
            && let Some(template) = self.rule(at.get("url"), url.parse::<UrlTemplate>())
            && !template.varies()
            && settings.paths.iter().any(|path| path.is_dir())
        {
            self.error(
                at.get("url"),
                "this gives every article the same link",
                format!("add a placeholder, as in `{}/{{path}}/`", url.trim_end_matches('/')),
            );
        }
    }

    fn judge_articles(&mut self, name: &str, at: Location<'_>, settings: &Settings) {
        let loaded = settings.load();
        let mut report = loaded.report;
        let public = report.to_string();
        // Staff get all that the public does, so their mistakes include its.
        if let Some(staff) =
            settings.for_staff().filter(|_| !report.is_unsound || report.loaded == 0)
        {
            report = staff.load().report;
            // A list of a filter's values would tell everyone of the internal ones.
            report.inventory.facets.values_mut().for_each(|values| *values = None);
        }
        self.outcome.inputs.extend(loaded.other_inputs);
        let severity = if report.is_unsound { Severity::Error } else { Severity::Warning };
        for flaw in report.flaws.drain(..) {
            self.outcome.diagnostics.0.push(Diagnostic { severity, ..flaw.into() });
        }
        // With nothing to serve, advice may be the reason.
        if self.depth == Depth::Advice || report.loaded == 0 {
            for advice in report.advice.drain(..) {
                self.outcome
                    .diagnostics
                    .0
                    .push(Diagnostic { severity: Severity::Warning, ..advice.into() });
            }
        }
        if report.is_unsound {
            return;
        }
        if report.loaded == 0 {
            let remedy = if report.has_held_back_by_value() {
                "if a column is misread as a mark, say what is public, as in `public: { status: [ready] }`"
            } else {
                "add one, with a title and a text"
            };
            self.error(at, format!("there is no public article here ({report})"), remedy);
        }
        if self.depth == Depth::Advice {
            self.missing_links(name, at, settings, &report);
        }
        self.outcome.notes.push(format!("{name}: {public}"));
        if !settings.internal_scopes.is_empty() {
            self.outcome.notes.push(format!("{name}, for staff: {report}"));
        }
        self.inventories.insert(name.to_owned(), report.inventory);
    }

    fn missing_links(
        &mut self,
        name: &str,
        at: Location<'_>,
        settings: &Settings,
        report: &Report,
    ) {
        let gives_url = |lookup: Location<'_>| {
            let fields = lookup.get("fields").node.items();
            fields.is_empty() || fields.iter().any(|field| field.text() == Some("url"))
        };
        if report.unlinked == 0
            || settings.is_unpublished()
            || !self.lookups_of(name).any(gives_url)
        {
            return;
        }
        let problem = match report.unlinked {
            all if all == report.loaded => "hits will have no link to cite".to_owned(),
            some => format!("{some} of the {} articles have no link to cite", report.loaded),
        };
        let remedy = format!(
            "add a line such as `url: {}`, or `url: none` if they are published nowhere",
            settings.suggest_url().url
        );
        self.warn(at.key(), problem, remedy);
    }
}
