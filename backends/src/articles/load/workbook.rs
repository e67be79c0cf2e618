//! XLSX, XLS and ODS.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use calamine::{Data, Dimensions, Range, Reader, SheetVisible, Sheets};

use super::collector::Collector;
use super::columns::Columns;
use super::table::{HEADER_WITHIN, Row, headerless, read_rows};
use super::{Source, marks};
use crate::text::{Place, Problem};

pub(super) fn read(
    path: &Path,
    source: &Source,
    collector: &mut Collector<'_>,
) -> Result<(), Problem> {
    let file = Place::of(path);
    let unreadable = |error: calamine::Error| {
        file.problem(format!("cannot read the workbook: {error}; it may be empty or damaged, so save it again as .xlsx"))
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
                let mut below = rows.split_off(header + 1);
                let merged = merged_cells(&mut workbook, &sheet.name).map_err(unreadable)?;
                fill_merged(&mut below, &rows[header], &merged, &range, source);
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

fn merged_cells(
    workbook: &mut Sheets<BufReader<File>>,
    sheet: &str,
) -> Result<Vec<Dimensions>, calamine::Error> {
    Ok(match workbook {
        Sheets::Xlsx(workbook) => workbook.merge_cells_by_sheet_name(sheet)?,
        Sheets::Xls(workbook) => workbook.merge_cells_by_sheet_name(sheet)?,
        _ => Vec::new(),
    })
}

/// A category or a mark that is merged over several articles counts for each of them.
fn fill_merged(
    rows: &mut [Row],
    header: &Row,
    merged: &[Dimensions],
    cells: &Range<Data>,
    source: &Source,
) {
    let names = header.names();
    let columns = Columns::find(&names, &source.fields, false).unwrap_or_default();
    let left = cells.start().map_or(0, |(_, column)| column);
    for &Dimensions { start: (top, column), end: (bottom, _) } in merged {
        let Some(value) = cells.get_value((top, column)) else { continue };
        let (index, lines) = ((column - left) as usize, top as usize + 1..=bottom as usize + 1);
        let is_own = ["id", "title", "body", "summary"]
            .iter()
            .any(|role| columns.of(role) == Some(names[index]));
        if is_own || *lines.start() <= header.line {
            continue;
        }
        let first = rows.partition_point(|row| row.line < *lines.start());
        for row in rows[first..].iter_mut().take_while(|row| lines.contains(&row.line)) {
            row.cells[index].clear();
            // A heading must stay a row of one cell.
            if row.filled() != 1 {
                row.cells[index] = cell_text(value);
            }
        }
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
