//! CSV and TSV.

use std::path::Path;

use super::Source;
use super::collector::Collector;
use super::table::{HEADER_WITHIN, Row, headerless, read_rows};
use crate::text::{self, Place, Problem};

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];

pub(super) fn read(
    path: &Path,
    source: &Source,
    collector: &mut Collector<'_>,
) -> Result<(), Problem> {
    let (file, mut seen) = (Place::of(path), Vec::new());
    for separator in SEPARATORS {
        let mut rows = split(path, source, separator)?;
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

fn split(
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
