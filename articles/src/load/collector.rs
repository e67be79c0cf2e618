//! Packs the public articles, and accounts for every record.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::io::Write;

use catalogen_formats::text::{Place, Problem};
use catalogen_rules::Invalid;
use serde_json::Value;

use super::advice::Advice;
use super::ambiguous::AmbiguousColumns;
use super::front_matter::Values;
use super::helpdesk::{self, Folders, Vendor};
use super::layout::{Layout, Verdict};
use super::links::{self, UrlTemplate};
use super::{HeldBack, Problems, Record, Report, visibility};
use crate::{Article, Pack, Settings};

const MAX_PROBLEMS: usize = 100;
const MAX_REASONS: usize = 20;
const MAX_LISTED_VALUES: usize = 50;

/// What a file or a page gives beside its record.
pub(super) trait Content {
    /// The source of each place where the site's generator fills something in.
    fn take_holes(&mut self) -> Vec<String>;
    /// Why it is not served, whatever its record says.
    fn objection(&self) -> Option<String>;
    /// Fills in what the record left open.
    fn complete(&mut self, article: &mut Article, values: &Values);
}

pub(super) struct Collector<'a> {
    source: &'a Settings,
    out: &'a mut dyn Write,
    template: Option<&'a UrlTemplate>,
    report: Report,
    pub advice: Advice,
    /// Each record that is not served, where they are wanted one by one.
    named: Option<&'a mut Vec<HeldBack>>,
    /// A failure to write the articles out.
    failure: Option<Problem>,
    places: HashMap<String, Place>,
    facets: BTreeMap<&'static str, BTreeSet<String>>,
    /// That of the last record. It is reused while the records have the same names.
    layout: Option<Layout>,
    /// For the ids of records that have none.
    numbering: (Option<String>, usize),
    unfit: Option<Problem>,
    ambiguous: AmbiguousColumns,
    folders: Folders,
    awaiting_folders: Vec<Record>,
    awaiting_originals: Vec<Record>,
    /// The ids of the records that were judged and not served.
    held_ids: HashSet<String>,
    /// Why the object around the present records holds them back.
    inherited: Option<String>,
}

impl<'a> Collector<'a> {
    pub fn new(
        source: &'a Settings,
        template: Option<&'a UrlTemplate>,
        out: &'a mut dyn Write,
        named: Option<&'a mut Vec<HeldBack>>,
    ) -> Self {
        Self {
            source,
            out,
            template,
            report: Report::default(),
            advice: Advice::default(),
            named,
            failure: None,
            places: HashMap::new(),
            facets: BTreeMap::new(),
            layout: None,
            numbering: (None, 0),
            unfit: None,
            ambiguous: AmbiguousColumns::default(),
            folders: Folders::default(),
            awaiting_folders: Vec::new(),
            awaiting_originals: Vec::new(),
            held_ids: HashSet::new(),
            inherited: None,
        }
    }

    /// Runs `read` on a list of records, under the indicators among the other `members` of its object.
    pub fn within<'n, T>(
        &mut self,
        members: impl Iterator<Item = (&'n str, Value)>,
        place: &Place,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let members =
            serde_json::Map::from_iter(members.map(|(name, value)| (name.to_owned(), value)));
        let own = members
            .iter()
            .find_map(|(name, value)| visibility::of_container(name, value, self.source));
        self.advice.note_page(&members.into(), place);
        let outer = self.inherited.clone();
        self.inherited = outer.clone().or(own);
        let outcome = read(self);
        self.inherited = outer;
        outcome
    }

    /// Starts a table. Its records are numbered from 1, after `prefix`.
    pub fn begin(&mut self, prefix: Option<String>) {
        self.numbering = (prefix, 0);
    }

    pub fn hold_back(&mut self, reason: &str, place: &Place) {
        self.name(reason, place);
        self.count(reason);
    }

    fn name(&mut self, reason: &str, place: &Place) {
        if let Some(named) = &mut self.named {
            named.push(HeldBack { place: place.clone(), reason: reason.to_owned() });
        }
    }

    fn count(&mut self, reason: &str) {
        let held_back = &mut self.report.held_back;
        let reason = if held_back.len() < MAX_REASONS || held_back.contains_key(reason) {
            reason
        } else {
            "other marks"
        };
        *held_back.entry(reason.to_owned()).or_default() += 1;
    }

    /// Holds back a record unread. The records after it keep their numbers.
    pub fn skip(&mut self, reason: &str, place: &Place) {
        self.numbering.1 += 1;
        self.hold_back(reason, place);
    }

    /// Holds back a record with a mistake that its author must correct before a server starts.
    pub fn report(&mut self, problem: Problem) {
        self.report.is_unsound = true;
        self.hold_back_file(problem);
    }

    /// Holds back a file, or what is left of it. The others are served all the same.
    pub fn hold_back_file(&mut self, problem: Problem) {
        self.name(&problem.invalid.to_string(), &problem.place);
        self.count("has a mistake");
        let flaws = &mut self.report.flaws;
        let is_repeat = |known: &Problem| {
            known.invalid == problem.invalid && known.place.file == problem.place.file
        };
        if flaws.len() < MAX_PROBLEMS && !flaws.iter().any(is_repeat) {
            flaws.push(problem);
        }
    }

    pub fn add(&mut self, record: Record) {
        let id = helpdesk::zendesk_id(&record);
        let served = self.report.loaded;
        self.route(record);
        self.held_ids.extend(id.filter(|_| self.report.loaded == served));
    }

    fn route(&mut self, record: Record) {
        match helpdesk::recognise(&record, self.source) {
            _ if let Some(reason) = self.inherited.clone() => {
                self.hold_back(&reason, &record.place)
            }
            Vendor::Other => self.admit(&record),
            Vendor::Unproven(reason) => self.report(record.place.problem(reason)),
            Vendor::Intercom(records) => records.iter().for_each(|record| self.admit(record)),
            Vendor::NotPublished(what) => self.hold_back(what, &record.place),
            Vendor::ZendeskTranslation => self.awaiting_originals.push(record),
            Vendor::FreshdeskArticle => self.awaiting_folders.push(record),
            Vendor::FreshdeskFolder => self.folders.add(record),
        }
    }

    fn admit(&mut self, record: &Record) {
        if let Err(problem) = self.consider(record, None) {
            self.report(problem);
        }
    }

    pub fn consider(
        &mut self,
        record: &Record,
        mut document: Option<&mut dyn Content>,
    ) -> Result<(), Problem> {
        self.numbering.1 += 1;
        let holes = document.as_mut().map(|document| document.take_holes());
        let verdict = self.judge(record, document);
        let is_served = matches!(verdict, Ok(Verdict::Public(_)));
        // The members that an API gives are the vendor's, and none of the unknown ones is a mark.
        let written = self.layout.iter().filter(|_| self.source.remote().is_none());
        for name in written.flat_map(|layout| &layout.unknown) {
            let value = record.values.get(name).and_then(Value::as_str).unwrap_or_default();
            self.ambiguous.note(name, value.trim(), is_served, &record.place);
        }
        match verdict {
            Ok(Verdict::Public(article)) => {
                self.keep(*article, &record.place)?;
                self.advice.note_holes(&holes.unwrap_or_default(), &record.place);
            }
            Ok(Verdict::HeldBack(reason)) => self.hold_back(&reason, &record.place),
            Ok(Verdict::NotYet(reason, due)) => {
                self.note_change_at(due);
                self.hold_back(&reason, &record.place);
            }
            Err(invalid) => return Err(record.place.problem(invalid)),
        }
        Ok(())
    }

    fn judge(
        &mut self,
        record: &Record,
        document: Option<&mut dyn Content>,
    ) -> Result<Verdict, Invalid> {
        let source = self.source;
        let is_document = document.is_some();
        let layout = match self.layout.take().filter(|layout| layout.fits(record, is_document)) {
            Some(layout) => self.layout.insert(layout),
            None => self.layout.insert(Layout::of(record, source, is_document)?),
        };
        if let Some(objection) = layout.objection(record, source) {
            return Ok(objection);
        }
        for (wanted, _) in &layout.extra {
            if !self.report.inventory.extra.contains(wanted) {
                self.report.inventory.extra.push(wanted.clone());
            }
        }
        self.unfit = self.unfit.take().or_else(|| Some(record.place.problem(layout.lack(source)?)));
        let mut article = layout.article(record, source)?;
        match document {
            Some(document) if let Some(reason) = document.objection() => {
                return Ok(Verdict::HeldBack(reason));
            }
            Some(document) => document.complete(&mut article, &record.values),
            None => {}
        }
        let mut verdict = Verdict::of(article, source);
        if let Verdict::Public(article) = &mut verdict {
            match (layout.id_column(source), &self.numbering) {
                _ if !article.id.is_empty() => check_id(&article.id)?,
                (Some(column), _) => {
                    return Err(Invalid::new(
                        format!("`{column}` is blank"),
                        "give the article an id",
                    ));
                }
                (None, (Some(prefix), number)) => article.id = format!("{prefix}-{number}"),
                (None, (None, number)) => article.id = number.to_string(),
            }
            if !is_document {
                links::link_record(article, &record.values, self.template);
            }
        }
        Ok(verdict)
    }

    /// Takes the articles of a pack, apart from those that have expired since.
    pub fn unpack(&mut self, pack: &Pack, place: &Place) -> Result<(), Problem> {
        self.report.inventory.extra.clone_from(&self.source.extra);
        let now = jiff::Timestamp::now().as_second();
        for packed in pack.articles() {
            let (article, _) = packed.map_err(|error| place.problem(Invalid::because(error)))?;
            match article.until {
                Some(end) if end <= now => self.hold_back("has expired", place),
                _ => self.keep(article, place)?,
            }
        }
        Ok(())
    }

    fn keep(&mut self, article: Article, place: &Place) -> Result<(), Problem> {
        if let Some(first) = self.places.get(&article.id) {
            return Err(place.problem(Invalid::new(
                format!("the id `{}` is also used at {first}", article.id),
                "give each article its own",
            )));
        }
        for (filter, value) in article.facets() {
            let values = self.facets.entry(filter).or_default();
            if values.len() <= MAX_LISTED_VALUES && !values.contains(value) {
                values.insert(value.clone());
            }
        }
        let mut line = serde_json::to_vec(&article).expect("an article is plain data");
        line.push(b'\n');
        if let Err(error) = self.out.write_all(&line) {
            self.failure = Some(place.unreadable(error));
        }
        self.report.loaded += 1;
        self.report.unlinked += usize::from(article.url.is_none());
        article.until.into_iter().for_each(|end| self.note_change_at(end));
        self.places.insert(article.id, place.clone());
        Ok(())
    }

    fn note_change_at(&mut self, second: i64) {
        self.report.valid_until =
            Some(self.report.valid_until.map_or(second, |end| end.min(second)));
    }

    pub fn finish(mut self) -> Result<Report, Problems> {
        for mut record in std::mem::take(&mut self.awaiting_folders) {
            match self.folders.spell_out(&mut record.values, self.source.assume_public) {
                Ok(()) => self.admit(&record),
                Err(reason) => self.report(record.place.problem(reason)),
            }
        }
        for record in std::mem::take(&mut self.awaiting_originals) {
            let original = helpdesk::original_id(&record);
            let is_vouched_for = self.source.assume_public
                && self.report.flaws.is_empty()
                && !self.held_ids.contains(original);
            if self.places.contains_key(original) || is_vouched_for {
                self.admit(&record);
            } else {
                self.hold_back(
                    "a translation whose article is not among the public ones here",
                    &record.place,
                );
            }
        }
        // One record without a title is held back; when all are, the columns need naming.
        if self.report.loaded == 0 {
            self.report.flaws.extend(self.unfit);
            self.report.is_unsound = !self.report.flaws.is_empty();
        }
        // These problems concern articles that are in the pack already, so the whole source fails.
        let ambiguous: Vec<_> = self.ambiguous.problems().chain(self.failure).collect();
        if !ambiguous.is_empty() {
            return Err(Problems([self.report.flaws, ambiguous].concat()));
        }
        let listed = |values: BTreeSet<String>| {
            (values.len() <= MAX_LISTED_VALUES).then(|| values.into_iter().collect())
        };
        self.report.inventory.facets = self
            .facets
            .into_iter()
            .map(|(filter, values)| (filter.to_owned(), listed(values)))
            .collect();
        Ok(self.report)
    }
}

fn check_id(id: &str) -> Result<(), Invalid> {
    let is_rounded = id.split_once(['E', 'e']).is_some_and(|(digits, power)| {
        power.starts_with('+') && digits.replace(',', ".").parse::<f64>().is_ok()
    });
    if is_rounded {
        Err(Invalid::new(
            format!("a spreadsheet has rounded the id to `{id}`"),
            "format the column as text and enter the ids again",
        ))
    } else if id.len() > 1000 || !catalogen_rules::is_contained(id) {
        Err(Invalid::new(
            "an id must be short, and cannot start with `/` or hold `..` as a folder",
            "choose another",
        ))
    } else {
        Ok(())
    }
}
