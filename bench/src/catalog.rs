//! Served and generated catalogs, beside Toolbox and beside bare loops on the same libraries.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use crate::launch::{self, build_generated, with_service};
use crate::server::{Case, built, path};
use crate::stdio::Session;
use crate::table::{beside, figure, header, medians, row};
use crate::{data, http};

pub fn lookup(tool: &str) -> Case {
    Case::call(tool, (1..=10_000).step_by(37).map(|id| json!({ "id": id })), "Enamel mug")
}

fn search(questions: &[String], expected: &str) -> Case {
    Case::call("search", questions.iter().map(|query| json!({ "query": query })), expected)
}

/// The first column as it is, and each other beside it.
fn compared(label: &str, figures: impl IntoIterator<Item = f64>) {
    let mut figures = figures.into_iter();
    let ours = figures.next().unwrap_or_default();
    row(label, [figure(ours)].into_iter().chain(figures.map(|other| beside(other, ours))));
}

pub fn calls() -> Result<()> {
    let (folder, questions) = data::folder(414)?;
    build_generated(&folder)?;
    let everything = |tool| Case::call(tool, [json!({})], "1000");
    let cases = [
        ("SQLite", lookup("from_sqlite"), false),
        ("PostgreSQL", lookup("from_postgres"), true),
        ("MySQL", lookup("from_mysql"), true),
        ("REST", lookup("from_rest"), true),
        ("1,000 rows", everything("all_from_postgres"), false),
        ("A REST answer of 1 MB", everything("all_from_rest"), false),
        ("414 articles", search(&questions, "KB-"), false),
    ];
    with_service(&folder, |server| {
        let mut all = Vec::new();
        for (label, case, has_floor) in &cases {
            let names = ["served", "generated", "toolbox", "catalog-floor"];
            let figures = medians(&names[..if *has_floor { 4 } else { 3 }], |name| {
                let mut command = server(name, None);
                let is_floor = name == "catalog-floor";
                command.args(case.params[0]["name"].as_str().filter(|_| is_floor));
                let mut session = Session::start(&mut command, case)?;
                let single = session.time(1)?;
                if is_floor {
                    return Ok([single.cpu, single.median, 0.0, 0.0]);
                }
                let piped = session.time(16)?;
                let http = http::time(|address| server(name, Some(address)), case)?;
                Ok([single.cpu, single.median, piped.cpu, http.cpu])
            })?;
            all.push((label, figures));
        }
        for (column, title) in
            ["CPU, µs", "Round trip, µs", "16 in flight, CPU", "HTTP, CPU"].into_iter().enumerate()
        {
            let columns = &[title, "Served", "Generated", "Toolbox", "Floor"]
                [..if column < 2 { 5 } else { 4 }];
            header(columns);
            for (label, figures) in &all {
                compared(label, figures.iter().take(columns.len() - 1).map(|own| own[column]));
            }
        }
        Ok(())
    })
}

pub fn libraries() -> Result<()> {
    header(&["", "Search, CPU, µs", "First answer, ms", "Memory, MB"]);
    for (label, count) in [("414", 414), ("100,000", 100_000)] {
        let (folder, questions) = data::folder(count)?;
        build_generated(&folder)?;
        let case = search(&questions, "KB-");
        with_service(&folder, |server| {
            let measure = |name: &str| {
                let mut session = Session::start(&mut server(name, None), &case)?;
                Ok([session.time(1)?.cpu, session.start_millis, session.server.peak_megabytes()?])
            };
            row(&format!("{label} articles, served with no cache"), measure("served")?.map(figure));
            let names = ["served", "generated", "toolbox"];
            for (name, figures) in names.iter().zip(medians(&names, measure)?) {
                row(&format!("{label} articles, {name}"), figures.map(figure));
            }
            Ok(())
        })?;
    }
    Ok(())
}

/// On a checkout of siagholami/aws-documentation, with the questions that come with it.
pub fn real_search() -> Result<()> {
    let Some(checkout) = std::env::var_os("AWS_DOCUMENTATION").map(PathBuf::from) else {
        println!("\n`search` is left out, since AWS_DOCUMENTATION names no checkout.");
        return Ok(());
    };
    let mut questions = Vec::new();
    for record in csv::Reader::from_path(checkout.join("QA_true.csv"))?.byte_records() {
        questions.push(String::from_utf8_lossy(&record?[0]).into_owned());
    }
    let folder = path("target/data/aws");
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder)?;
    let catalog = json!({
        "catalogen": 1,
        "name": "aws",
        "sources": { "help": { "articles": checkout.join("documents"), "url": "none" } },
        "tools": { "search": { "description": "Search the documentation.", "search": "help" } },
    });
    fs::write(folder.join("catalog.yaml"), catalog.to_string())?;
    launch::generate(&folder)?;
    let case = search(&questions, "structuredContent");
    let all = medians(&["served", "tantivy"], |name| {
        let mut command = if name == "served" {
            launch::server(name, &folder, None)
        } else {
            built("catalog-floor")
        };
        command.args((name == "tantivy").then_some("search")).current_dir(&folder);
        Ok([Session::start(&mut command, &case)?.time(1)?.cpu])
    })?;
    header(&["CPU, µs", "Served", "tantivy"]);
    compared("A search with passages", all.into_iter().flatten());
    Ok(())
}
