//! A spreadsheet gives what its reader sees.

use catalogen_tests::assert_has;
use catalogen_tests::programs::Folder;
use rust_xlsxwriter::{FilterCondition, Format, Formula, Url, Workbook, Worksheet};

use crate::articles::{complaint, folder, ids, loaded};

/// A folder with a workbook of `rows` public articles, numbered from 1, after `edit`.
fn saved(rows: u32, edit: impl FnOnce(&mut Worksheet)) -> Folder {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet.write_row(0, 0, ["id", "title", "body", "internal"]).unwrap();
    for row in 1..=rows {
        sheet.write_row(row, 0, [&row.to_string(), "Title", "Body", "no"]).unwrap();
    }
    edit(sheet);
    let folder = folder("a.xlsx", &[]);
    workbook.save(folder.path("a.xlsx")).unwrap();
    folder
}

fn bodies(folder: &Folder) -> Vec<String> {
    loaded(folder).0.iter().map(|article| article["body"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn rows_that_are_hidden_struck_or_in_doubt_are_held_back() {
    let struck = Format::new().set_font_strikethrough();
    let folder = saved(7, |sheet| {
        sheet.set_row_hidden(2).unwrap();
        sheet.write_with_format(3, 1, "Title", &struck).unwrap();
        sheet.write(4, 3, Formula::new("=1=1").set_result("")).unwrap();
        sheet.write(5, 2, Formula::new("=SQRT(-1)").set_result("#NUM!")).unwrap();
        sheet.write(6, 1, "Old").unwrap().autofilter(0, 0, 7, 3).unwrap();
        sheet.filter_column(1, &FilterCondition::new().add_list_filter("Title")).unwrap();
    });
    assert_eq!(ids(&folder), ["1", "7"]);
}

#[test]
fn a_formula_that_was_never_worked_out_is_no_mark() {
    // Libraries that write workbooks save a zero in place of the result.
    let folder = saved(3, |sheet| {
        sheet.write(2, 3, Formula::new("=1=1")).unwrap();
        sheet.write(0, 4, "Stage").unwrap().write(3, 4, Formula::new("=Z1")).unwrap();
    });
    assert_eq!(ids(&folder), ["1"]);
    assert_has(loaded(&folder).1, "a formula has no saved value");
}

#[test]
fn a_cell_reads_as_it_is_shown() {
    let plain = Format::new();
    let struck = Format::new().set_font_strikethrough();
    let folder = saved(6, |sheet| {
        let runs = [(&plain, "Within "), (&struck, "90"), (&plain, " 30 days")];
        sheet.write_rich_string(1, 2, &runs).unwrap();
        let numbers =
            [(0.15, "0%"), (4.9, "0.00 \"€\""), (2134.0, "00000"), (46_023.0, "yyyy-mm-dd")];
        for ((number, format), row) in numbers.into_iter().zip(2..) {
            sheet.write_with_format(row, 2, number, &Format::new().set_num_format(format)).unwrap();
        }
        sheet.write(6, 2, Url::new("https://example.com/form").set_text("The form")).unwrap();
    });
    assert_eq!(
        bodies(&folder),
        [
            "Within 30 days",
            "15%",
            "4.90 €",
            "02134",
            "2026-01-01",
            "[The form](https://example.com/form)"
        ]
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_cell_in_the_far_corner_costs_nothing() {
    let folder = saved(1, |sheet| {
        sheet.write(1_048_575, 94, "stray").unwrap();
    });
    let mut client = catalogen_tests::stdio::Client::start(&mut folder.serve());
    assert_eq!(client.ids("title"), ["1"]);
    assert!(client.process.peak_megabytes() < 150);
}

#[test]
fn a_byte_order_mark_beats_the_stated_encoding() {
    let text = "\u{feff}title,body\nCafé,Open\n";
    let folder = folder("a.csv\n    encoding: windows-1252", &[("a.csv", text)]);
    assert_eq!(loaded(&folder).0[0]["title"], "Café");
    folder.write("a.csv", Vec::from_iter(text.encode_utf16().flat_map(u16::to_be_bytes)));
    assert_eq!(loaded(&folder).0[0]["title"], "Café");
}

#[test]
fn a_half_written_file_never_serves_a_row_whose_mark_is_cut_off() {
    for (column, public, private) in [("internal", "", "yes"), ("tags", "money", "Internal docs")] {
        let start = format!("id,title,body,{column}\n1,T,B,{public}\n2,T,B,{private}\n3,T,");
        let last = format!("\"Hush, hush\",{private}");
        let folder = folder("a.csv", &[]);
        for length in 1..=last.len() {
            folder.write("a.csv", format!("{start}{}", &last[..length]));
            if last[..length].ends_with('"') && length > 1 || last[..length].contains("\",") {
                assert_eq!(ids(&folder), ["1"], "{}", &last[..length]);
            } else {
                assert_has(complaint(&folder), "a.csv:4");
            }
        }
    }
}

#[test]
fn a_rule_that_strikes_rows_through_is_named() {
    let struck = Format::new().set_font_strikethrough();
    let rule =
        rust_xlsxwriter::ConditionalFormatFormula::new().set_rule("=$A2=1").set_format(struck);
    let folder = saved(2, |sheet| {
        sheet.add_conditional_format(1, 0, 2, 3, &rule).unwrap();
    });
    assert_has(complaint(&folder), "conditional formatting strikes text through");
}
