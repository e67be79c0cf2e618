//! All that is kept of the lines.

use std::collections::BTreeMap;

use serde::Serialize;

use super::counter::Counter;
use super::latency::Latency;
use super::read::Line;

const MAX_QUESTIONS: usize = 40_000;
const MAX_ARTICLES: usize = 400_000;
const MAX_ID_BYTES: usize = 1000;
/// Clients can call names that no tool has.
const MAX_TOOLS: usize = 2000;
const OTHER_TOOLS: &str = "(others)";
/// Ten years.
const MAX_HOURS: usize = 90_000;
const LATEST_WRITES: usize = 50;
const MAX_SHOWN_BYTES: usize = 300;
/// The length of `2027-01-08T09`.
const HOUR_LENGTH: usize = 13;

#[derive(Default)]
pub struct Tally {
    /// For each search tool, what tells its ids from those of other sources.
    pub prefixes: BTreeMap<String, String>,
    pub calls: usize,
    pub searches: usize,
    pub empty: usize,
    pub weak: usize,
    pub misses: Counter<MAX_QUESTIONS>,
    /// How often each id was among hits that were not weak.
    pub found: Counter<MAX_ARTICLES>,
    pub tools: BTreeMap<String, Tool>,
    pub hours: BTreeMap<String, Activity>,
    /// By time, and then by the order of reading.
    pub writes: BTreeMap<(String, usize), Write>,
}

#[derive(Default)]
pub struct Tool {
    pub calls: usize,
    /// By kind of outcome.
    pub errors: BTreeMap<&'static str, usize>,
    pub latency: Latency,
    pub writes: usize,
    pub confirmed: usize,
    pub declined: usize,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Activity {
    pub calls: usize,
    pub misses: usize,
    pub errors: usize,
}

#[derive(Serialize)]
pub struct Write {
    pub time: String,
    pub caller: String,
    pub tool: String,
    pub arguments: String,
    /// Such as "ok, confirmed".
    pub outcome: String,
}

fn clipped(text: &str) -> String {
    let end = text.floor_char_boundary(MAX_SHOWN_BYTES);
    format!("{}{}", &text[..end], if end < text.len() { "…" } else { "" })
}

impl Tally {
    pub fn add(&mut self, line: Line<'_>) {
        // The call that brings the answer has a line too.
        if line.outcome == "asked" {
            return;
        }
        self.calls += 1;
        let errors = [
            "error",
            "internal",
            "invalid",
            "not_found",
            "panic",
            "refused",
            "timeout",
            "upstream",
        ];
        let error = errors.into_iter().find(|kind| *kind == line.outcome);
        self.add_to_tool(&line, error);
        self.add_write(&line);
        let is_miss = self.add_search(&line);
        let hour = line.time.get(..HOUR_LENGTH).unwrap_or_default();
        if self.hours.len() < MAX_HOURS || self.hours.contains_key(hour) {
            let activity = self.hours.entry(hour.to_owned()).or_default();
            activity.calls += 1;
            activity.misses += usize::from(is_miss);
            activity.errors += usize::from(error.is_some());
        }
    }

    fn add_to_tool(&mut self, line: &Line<'_>, error: Option<&'static str>) {
        let name = clipped(&line.name());
        let has_room = self.tools.len() < MAX_TOOLS || self.tools.contains_key(&name);
        let tool =
            self.tools.entry(if has_room { name } else { OTHER_TOOLS.to_owned() }).or_default();
        tool.calls += 1;
        tool.latency.add(line.duration_ms);
        tool.writes += usize::from(line.arguments.is_some());
        tool.confirmed += usize::from(line.confirmed);
        tool.declined += usize::from(line.outcome == "declined");
        if let Some(kind) = error {
            *tool.errors.entry(kind).or_default() += 1;
        }
    }

    fn add_write(&mut self, line: &Line<'_>) {
        let Some(arguments) = line.arguments else { return };
        let write = Write {
            time: line.time.get(..19).unwrap_or_default().replace('T', " "),
            caller: clipped(line.caller.as_deref().unwrap_or_default()),
            tool: clipped(&line.name()),
            arguments: clipped(arguments.get()),
            outcome: clipped(line.outcome)
                + match (line.confirmed, line.approved_by_host) {
                    (true, true) => ", approved by the host",
                    (true, false) => ", confirmed",
                    (false, _) => "",
                },
        };
        self.writes.insert((line.time.to_owned(), self.calls), write);
        if self.writes.len() > LATEST_WRITES {
            self.writes.pop_first();
        }
    }

    /// Says whether it found no answer.
    fn add_search(&mut self, line: &Line<'_>) -> bool {
        let Some(question) = &line.question else { return false };
        self.searches += 1;
        if line.hits.is_empty() {
            self.empty += 1;
        } else if line.weak {
            self.weak += 1;
        } else {
            let prefix = self.prefixes.get(&line.name()).map_or("", String::as_str);
            for id in line.hits.iter().filter(|id| id.len() <= MAX_ID_BYTES) {
                self.found.add(format!("{prefix}{id}"));
            }
            return false;
        }
        self.misses.add(clipped(&Vec::from_iter(question.split_whitespace()).join(" ")));
        true
    }
}
