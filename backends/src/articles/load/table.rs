//! CSV, TSV and workbooks: finds the header, and makes a record of each row below it.

use std::path::Path;

use calamine::{Data, Reader, SheetVisible};
use serde_json::{Map, Value};

use super::collector::Collector;
use super::columns::{self, Columns, plain};
use super::marks::{self, Mark};
use super::{Record, Source};
use crate::text::{self, Place, Problem};

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// Titles and notes above the header take no more rows than this.
const HEADER_WITHIN: usize = 30;

struct Row {
    line: usize,
    cells: Vec<String>,
}

impl Row {
    fn names(&self) -> Vec<&str> {
        self.cells.iter().map(|cell| cell.trim()).collect()
    }

    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.trim().is_empty()).count()
    }

    /// An ambiguous header is a header too.
    fn is_header(&self, source: &Source) -> bool {
        Columns::find(&self.names(), &source.fields, false)
            .map_or(true, |columns| columns.lacking().is_none())
    }
}

/// The complaint about a table with no header: what its fullest early row lacks.
fn headerless<'a>(
    rows: impl DoubleEndedIterator<Item = &'a Row>,
    file: &Place,
    source: &Source,
) -> Problem {
    let short_cells =
        |row: &&Row| row.cells.iter().filter(|cell| (1..40).contains(&cell.trim().len())).count();
    let Some(row) = rows.rev().max_by_key(short_cells) else {
        return file.problem("there are no rows in it");
    };
    let role = Columns::find(&row.names(), &source.fields, false)
        .ok()
        .and_then(|columns| columns.lacking())
        .unwrap_or("title");
    file.at(row.line).problem(columns::missing(role, &row.names(), &source.fields))
}

fn read_rows(
    header: &Row,
    rows: impl Iterator<Item = Result<Row, Problem>>,
    file: &Place,
    source: &Source,
    collector: &mut Collector<'_>,
) -> Result<(), Problem> {
    let (names, at_header) = (header.names(), file.at(header.line));
    let columns = Columns::find(&names, &source.fields, false)
        .map_err(|message| at_header.problem(message))?;
    if let Some((role, _)) = source.fields.iter().find(|(role, _)| columns.of(role).is_none()) {
        return Err(at_header.problem(columns::missing(role, &names, &source.fields)));
    }
    let is_mark = |name: &&str| Mark::of(name, &source.public) != Mark::Label;
    let last_mark = names.iter().rposition(is_mark);
    for (index, name) in
        names.iter().enumerate().filter(|(index, name)| names[..*index].contains(name))
    {
        let is_used = super::ROLES.iter().any(|role| columns.of(role) == Some(name))
            || source.extra.iter().any(|extra| plain(extra) == plain(name));
        if is_used || is_mark(name) {
            return Err(at_header
                .problem(format!("column {} repeats the name `{name}`; rename one", index + 1)));
        }
    }
    let key = |(index, name): (usize, &&str)| {
        if names[..index].contains(name) {
            format!("{name} ({})", index + 1)
        } else {
            (*name).to_owned()
        }
    };
    let keys: Vec<_> = names.iter().enumerate().map(key).collect();
    for row in rows {
        let row = row?;
        let place = file.at(row.line);
        if row.filled() == 0 || row.names() == names {
            continue;
        }
        if row.cells.iter().skip(names.len()).any(|cell| !cell.trim().is_empty()) {
            let message = format!(
                "this row has {} cells and the header has {}; put quotes around text that holds the separator",
                row.cells.len(),
                names.len()
            );
            collector.report(place.problem(message));
            continue;
        }
        if let Some(mark) = last_mark.filter(|mark| row.cells.len() <= *mark && row.filled() > 1) {
            let message = format!(
                "this row ends before `{}`; give it every cell, and put quotes around text of several lines",
                names[mark]
            );
            collector.report(place.problem(message));
            continue;
        }
        let cells = row.cells.into_iter().chain(std::iter::repeat(String::new()));
        let values: Map<_, _> = keys.iter().cloned().zip(cells.map(Value::from)).collect();
        collector.add(Record { place, values });
    }
    Ok(())
}

pub(super) fn read_delimited(
    path: &Path,
    source: &Source,
    collector: &mut Collector<'_>,
) -> Result<(), Problem> {
    let (file, mut seen) = (Place::of(path), Vec::new());
    for separator in SEPARATORS {
        let mut rows = delimited_rows(path, source, separator)?;
        for _ in 0..HEADER_WITHIN {
            match rows.next() {
                Some(Ok(row)) if row.is_header(source) => {
                    check_quotes(&text::read(path, source.encoding)?, separator.into(), &file)?;
                    return read_rows(&row, rows, &file, source, collector);
                }
                Some(Ok(row)) => seen.push(row),
                Some(Err(problem)) if seen.is_empty() => return Err(problem),
                _ => break,
            }
        }
    }
    seen.sort_by_key(|row| row.line);
    Err(headerless(seen.iter(), &file, source))
}

fn delimited_rows(
    path: &Path,
    source: &Source,
    separator: u8,
) -> Result<impl Iterator<Item = Result<Row, Problem>>, Problem> {
    let file = Place::of(path);
    let text = text::open(path, source.encoding).map_err(|error| file.problem(error))?;
    let records = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text)
        .into_records();
    let line =
        |position: Option<&csv::Position>| position.map_or(0, |position| position.line() as usize);
    Ok(records.map(move |record| match record {
        Err(error) if error.is_io_error() => Err(file.problem(error)),
        Err(error) => Err(file.at(line(error.position())).undecodable()),
        Ok(record) => {
            Ok(Row { line: line(record.position()), cells: record.iter().map(unguarded).collect() })
        }
    }))
}

/// The parser lets a quote that is never closed swallow rows, drafts among them, up to the next quote.
fn check_quotes(text: &str, separator: char, file: &Place) -> Result<(), Problem> {
    let (is_boundary, mut from) = (|c: char| [separator, '\n', '\r'].contains(&c), 0);
    while let Some(start) = text[from..].find('"').map(|at| from + at) {
        from = start + 1;
        if !text[..start].chars().next_back().is_none_or(is_boundary) {
            continue;
        }
        let end = loop {
            match text[from..].find('"').map(|at| from + at + 1) {
                Some(after) if text[after..].starts_with('"') => from = after + 1,
                end => break end,
            }
        };
        let ends_cell =
            |end: usize| text[end..].trim_start_matches(' ').chars().next().is_none_or(is_boundary);
        from = end.filter(|end| ends_cell(*end) || !text[start..*end].contains('\n')).ok_or_else(
            || {
                file.at(text::line_at(text.as_bytes(), start)).problem(
                    "a quote in this row is never closed; close it, or double it as `\"\"`",
                )
            },
        )?;
    }
    Ok(())
}

/// Exports write `="007"` to keep a spreadsheet from dropping the zeros.
fn unguarded(cell: &str) -> String {
    cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell).to_owned()
}

pub(super) fn read_workbook(
    path: &Path,
    source: &Source,
    collector: &mut Collector<'_>,
) -> Result<(), Problem> {
    let file = Place::of(path);
    let unreadable = |error: calamine::Error| {
        file.problem(format!("cannot read the workbook: {error}; save it again as .xlsx"))
    };
    let mut workbook = calamine::open_workbook_auto(path).map_err(unreadable)?;
    let (mut has_table, mut complaint) = (false, None);
    for sheet in workbook
        .sheets_metadata()
        .to_vec()
        .into_iter()
        .filter(|sheet| sheet.typ == calamine::SheetType::WorkSheet)
    {
        let range = workbook.worksheet_range(&sheet.name).map_err(unreadable)?;
        let first_line = range.start().map_or(1, |(row, _)| row as usize + 1);
        let rows = range
            .rows()
            .zip(first_line..)
            .map(|(cells, line)| Row { line, cells: cells.iter().map(cell_text).collect() });
        let mut rows: Vec<_> = rows.filter(|row| row.filled() > 0).collect();
        let header = rows.iter().take(HEADER_WITHIN).position(|row| row.is_header(source));
        let hidden =
            (sheet.visible != SheetVisible::Visible).then(|| "on a hidden sheet".to_owned());
        match (hidden.or(marks::of_path(Path::new(&sheet.name))), header) {
            (None, Some(header)) => {
                has_table = true;
                let below = rows.split_off(header + 1);
                let place = Place::of(Path::new(&format!("{} [{}]", path.display(), sheet.name)));
                read_rows(&rows[header], below.into_iter().map(Ok), &place, source, collector)?;
            }
            (reason, header) => {
                let reason = reason.unwrap_or_else(|| {
                    format!("on the sheet `{}`, which has no title and body columns", sheet.name)
                });
                (header.map_or(0, |header| header + 1)..rows.len())
                    .for_each(|_| collector.hold_back(&reason));
                has_table |= header.is_some();
                complaint = complaint.or((!rows.is_empty())
                    .then(|| headerless(rows.iter().take(HEADER_WITHIN), &file, source)));
            }
        }
    }
    if has_table {
        Ok(())
    } else {
        Err(complaint.unwrap_or_else(|| file.problem("there are no rows in it")))
    }
}

fn cell_text(cell: &Data) -> String {
    match cell {
        // A spreadsheet keeps 15 digits. This spelling makes a longer id an error, not a wrong id.
        Data::Float(number) if number.abs() >= 1e15 => format!("{number:E}").replace('E', "E+"),
        Data::DateTime(time) if time.is_datetime() => {
            let (year, month, day, hour, minute, ..) = time.to_ymd_hms_milli();
            let date = (time.as_f64() >= 1.0).then(|| format!("{year:04}-{month:02}-{day:02}"));
            let clock = (date.is_none() || (hour, minute) != (0, 0))
                .then(|| format!("{hour:02}:{minute:02}"));
            Vec::from_iter(date.into_iter().chain(clock)).join(" ")
        }
        cell => cell.to_string(),
    }
}
