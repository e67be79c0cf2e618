//! What is compared with what.

use anyhow::Result;
use serde_json::json;

use crate::launch::{server, with_service};
use crate::server::{Case, built, path};
use crate::stdio::Session;
use crate::table::{beside, chart, figure, header, medians, row};
use crate::{catalog, data, features, http, load, tooling};

type Suite = fn() -> Result<()>;

pub const ALL: [(&str, Suite); 11] = [
    ("peers", peers),
    ("wide", wide),
    ("load", load::run),
    ("catalog", catalog::calls),
    ("libraries", catalog::libraries),
    ("search", catalog::real_search),
    ("features", features::run),
    ("generator", tooling::generator),
    ("soak", soak),
    ("build", tooling::build),
    ("rebuild", tooling::rebuild),
];

fn reference() -> Case {
    Case::call("search_articles", [json!({ "query": "password" })], "KB-101")
}

fn peers() -> Result<()> {
    let names =
        ["catalogen", "floor", "rmcp", "tower-mcp", "turbomcp", "pmcp", "toolbox", "python"];
    with_service(&data::folder(1)?.0, |server| {
        let all = medians(&names, |name| {
            let case = Case { endpoint: if name == "pmcp" { "/" } else { "/mcp" }, ..reference() };
            let mut session = Session::start(&mut server(name, None), &case)?;
            let single = session.time(1)?;
            let piped = session.time(64)?;
            let http = http::time(|address| server(name, Some(address)), &case)?;
            Ok([
                single.cpu,
                piped.cpu,
                single.median,
                session.server.peak_megabytes()?,
                http.cpu,
                http.p99,
            ])
        })?;
        header(&[
            "",
            "stdio CPU, µs",
            "64 in flight",
            "Round trip, µs",
            "Memory, MB",
            "HTTP CPU, µs",
            "HTTP p99, µs",
        ]);
        row(names[0], all[0].map(figure));
        for (name, figures) in names.iter().zip(&all).skip(1) {
            row(name, figures.iter().zip(all[0]).map(|(value, ours)| beside(*value, ours)));
        }
        let bars = names.iter().zip(&all).map(|(name, figures)| (name.to_string(), figures[0]));
        chart("CPU per call on stdio, without Python", bars.filter(|(name, _)| name != "python"));
        Ok(())
    })
}

fn wide() -> Result<()> {
    let echo = |tool, text: String| Case::call(tool, [json!({ "text": text + "end" })], "end");
    let escapes = |bytes: usize| "Some \"text\" é.\n".repeat(bytes / 16);
    let prose = |bytes: usize| {
        String::from_iter(include_str!("../../book/src/live-data.md").chars().cycle().take(bytes))
    };
    let cases = [
        ("Async handler", echo("echo_later", escapes(16))),
        ("Old-era client", Case { is_legacy: true, ..echo("echo", escapes(16)) }),
        ("1 KB of Markdown", echo("echo", prose(1 << 10))),
        ("32 KB of Markdown", echo("echo", prose(32 << 10))),
        ("1 MB of Markdown", echo("echo", prose(1 << 20))),
        ("1 KB dense with escapes", echo("echo", escapes(1 << 10))),
        ("32 KB dense with escapes", echo("echo", escapes(32 << 10))),
        ("1 MB dense with escapes", echo("echo", escapes(1 << 20))),
        ("A list of 500 tools", Case::new("tools/list", json!({}), "echo_499")),
        (
            "A read among 200 templates",
            Case::new("resources/read", json!({ "uri": "shelf://99/7" }), "Item 7"),
        ),
        (
            "A prompt",
            Case::new(
                "prompts/get",
                json!({ "name": "answer", "arguments": { "text": "why" } }),
                "this: why",
            ),
        ),
        ("Rejected arguments", Case::call("echo", [json!({})], "`text`")),
    ];
    header(&["µs", "catalogen CPU", "rmcp CPU", "catalogen p99", "rmcp p99"]);
    let print = |label, all: Vec<[f64; 2]>| {
        row(
            label,
            (0..2).flat_map(|column| {
                [figure(all[0][column]), beside(all[1][column], all[0][column])]
            }),
        )
    };
    for (label, case) in &cases {
        print(
            label,
            medians(&["wide-catalogen", "wide-rmcp"], |name| {
                let mut session = Session::start(&mut built(name), case)?;
                Ok([session.time(1)?.cpu, session.time(16)?.p99])
            })?,
        );
    }
    print(
        "HTTP with a token, which rmcp ignores",
        medians(&["catalogen", "rmcp"], |name| {
            let guarded = |address| {
                let mut command = server(name, &path(""), Some(address));
                command
                    .env("CATALOGEN_TOKEN_BENCH", http::TOKEN)
                    .env("CATALOGEN_MAX_RATE", "1000000");
                command
            };
            http::time(guarded, &reference()).map(|timing| [timing.cpu, timing.p99])
        })?,
    );
    Ok(())
}

fn soak() -> Result<()> {
    let (folder, questions) = data::folder(414)?;
    with_service(&folder, |server| {
        crate::soak::run(server("served", None).arg("--watch"), &folder, &questions)
    })
}
