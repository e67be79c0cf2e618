//! Sites that MkDocs, Hugo and Sphinx have built, behind nginx.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use catalogen_tests::programs::{Folder, run, shared};
use catalogen_tests::stdio::Client;
use catalogen_tests::{assert_has, eventually};
use serde_json::json;

use crate::builds::{assert_generates_clean, build_generated, built};
use crate::office::convert;
use crate::services::Nginx;

const CATALOG: &str = "support/catalog.yaml";
const ARTICLES: &str = "data/markdown/arduino-help-center/articles";

const HUGO_PAGE: &str = "<!doctype html><html lang=en><title>{{ .Title }} | Help</title>
<header><a href=/>Help</a></header><div><h1>{{ .Title }}</h1>{{ .Content }}
<ul>{{ range .Pages }}<li><a href=\"{{ .RelPermalink }}\">{{ .Title }}</a>{{ end }}</ul>
<p>Was this helpful?</p></div>";

struct Site {
    folder: Folder,
    nginx: Nginx,
    address: String,
}

impl Site {
    fn start(folder: Folder, root: &Path) -> Self {
        let nginx = Nginx::over(root, "");
        Self { address: format!("http://127.0.0.1:{}/", nginx.port), nginx, folder }
    }

    /// With the Arduino help centre's articles in `sources`.
    fn of_articles(sources: &str) -> Self {
        let folder = Folder::with(&[]);
        run(Command::new("cp").arg("-RL").arg(shared().join(ARTICLES)).arg(folder.path(sources)))
            .succeeded();
        let root = folder.path("public");
        Self::start(folder, &root)
    }

    /// A generator could call home.
    fn build(&self, command: &str) {
        let mut offline = Command::new("unshare");
        offline.args(["--net", "--map-root-user"]).args(command.split(' '));
        offline
            .env_clear()
            .env("PATH", std::env::var("PATH").unwrap())
            .env("HOME", self.folder.path(""));
        run(offline.current_dir(self.folder.path(""))).succeeded();
    }

    fn catalogen(&self, arguments: &[&str]) -> String {
        let outcome = run(&mut self.folder.apart(arguments));
        outcome.stderr.clone() + &outcome.succeeded()
    }

    /// Starts from the address, and returns the title and link of each article.
    fn init(&self) -> Vec<(String, String)> {
        self.catalogen(&["init", "support", "--from", &self.address]);
        assert_has(self.catalogen(&["test", CATALOG]), "2 passed");
        let listing = self.catalogen(&["check", CATALOG, "--articles", "--deny-warnings"]);
        let article = |line: &str| match Vec::from_iter(line.split("  "))[..] {
            ["help", id, title, link] if id != "held back" => {
                Some((title.to_owned(), link.to_owned()))
            }
            _ => None,
        };
        listing.lines().filter_map(article).collect()
    }

    fn serve(&self) -> Client {
        Client::start(&mut self.folder.apart(&["serve", CATALOG]))
    }

    /// Opens every article's link, and those of the hits for each title. Returns how many had an anchor.
    fn follow_links(&self, articles: &[(String, String)], frame: &str) -> usize {
        let mut client = self.serve();
        let mut links = BTreeSet::from_iter(articles.iter().map(|(_, link)| link.clone()));
        for (title, _) in articles {
            let found = client.value("search_articles", json!({ "query": title }));
            assert!(!found.to_string().contains(frame), "{found}");
            let hits = found["result"].as_array().unwrap();
            links.extend(hits.iter().map(|hit| hit["url"].as_str().unwrap().to_owned()));
        }
        let browser =
            reqwest::blocking::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        for link in &links {
            let page =
                browser.get(link).send().unwrap().error_for_status().unwrap().text().unwrap();
            if let Some((_, anchor)) = link.split_once('#') {
                let has = |attribute| page.contains(&format!(" {attribute}=\"{anchor}\""));
                assert!(has("id") || has("name"), "{link}");
            }
        }
        links.iter().filter(|link| link.contains('#')).count()
    }

    fn assert_refresh_downloads_nothing(&self) {
        let log = self.nginx.folder.path("access.log");
        fs::write(&log, "").unwrap();
        assert_has(self.catalogen(&["sync", CATALOG]), "help: 0 downloaded");
        let log = fs::read_to_string(log).unwrap();
        assert!(log.contains("304 ") && !log.lines().any(|line| line.starts_with("200")), "{log}");
    }
}

#[test]
fn a_site_of_mkdocs() {
    let site = Site::of_articles("docs");
    let settings = "site_name: Help\ntheme: { name: material, font: false, features: [navigation.prune] }\nmarkdown_extensions: [toc: { permalink: true }]";
    site.folder.write("mkdocs.yml", format!("{settings}\nsite_url: {}", site.address));
    site.folder.write(
        "docs/index.md",
        "# Help\n\nWelcome to the help centre. Read [the guide](saved/guide.pdf).",
    );
    site.folder.write(
        "guide.html",
        "<h1>Kettle guide</h1><p>Descale the kettle with vinegar within thirty days.</p>",
    );
    convert(&site.folder, "guide.html", "pdf:writer_web_pdf_Export");
    fs::rename(site.folder.path("saved"), site.folder.path("docs/saved")).unwrap();
    site.build("mkdocs build --quiet --site-dir public");
    let articles = site.init();
    assert!(articles.len() >= 410, "{}", articles.len());
    assert!(site.follow_links(&articles, "Skip to content") > 400);
    assert_eq!(site.serve().ids("descale the kettle")[0], "saved/guide.pdf");
    site.assert_refresh_downloads_nothing();
}

#[test]
fn a_site_of_hugo_is_kept_fresh_served_and_generated() {
    let site = Site::of_articles("content");
    site.folder.write(
        "hugo.toml",
        format!("baseURL = '{}'\n[markup.goldmark.renderer]\nunsafe = true", site.address),
    );
    site.folder.write("layouts/all.html", HUGO_PAGE);
    site.folder.write("content/kettle.md", "---\ntitle: Kettles\n---\nDescale it with lemon.");
    site.folder.write("content/teapot.md", "---\ntitle: Teapots\n---\nNever scrub a teapot.");
    site.build("hugo --quiet --cleanDestinationDir");
    let articles = site.init();
    assert!(articles.len() >= 412, "{}", articles.len());
    assert!(site.follow_links(&articles, "Was this helpful") > 400);
    site.assert_refresh_downloads_nothing();

    let catalog =
        site.folder.read(CATALOG).replace("refresh: 1h", "refresh: 2s\n    internal_scopes: staff");
    site.folder.write(CATALOG, &catalog);
    site.folder.write("catalog.yaml", catalog.replace("name: support", "name: fresh"));
    assert_generates_clean(&site.folder);
    build_generated(&site.folder);
    let mut generated = built("fresh");
    generated.env("CATALOGEN_CACHE_DIR", site.folder.path("another cache"));
    let mut clients = [site.serve(), Client::start(&mut generated)];
    let finds = |client: &mut Client, word: &str, id: &str| {
        let found = client.call("search_articles", json!({ "query": word }));
        found["result"]["structuredContent"]["result"][0]["id"] == id
    };
    let patiently = |holds: &mut dyn FnMut() -> bool| {
        let began = std::time::Instant::now();
        while !holds() {
            assert!(began.elapsed().as_secs() < 300, "it never happened");
            std::thread::sleep(std::time::Duration::from_millis(200));
        }
    };
    clients.iter_mut().for_each(|client| patiently(&mut || finds(client, "teapot", "teapot")));

    site.folder.write("content/kettle.md", "---\ntitle: Kettles\n---\nDescale it with vinegar.");
    fs::remove_file(site.folder.path("content/teapot.md")).unwrap();
    site.build("hugo --quiet --cleanDestinationDir");
    for client in &mut clients {
        patiently(&mut || finds(client, "vinegar", "kettle") && !finds(client, "teapot", "teapot"));
    }
    let Site { nginx, folder: _kept, .. } = site;
    let failures =
        |client: &Client| client.process.stderr().matches("could not be refreshed").count();
    let before = clients.each_ref().map(failures);
    drop(nginx);
    for (client, before) in clients.iter_mut().zip(before) {
        eventually(|| (failures(client) > before).then_some(()));
        assert!(finds(client, "vinegar", "kettle"));
    }
}

#[test]
fn a_site_of_sphinx() {
    let folder = Folder::with(&[]);
    let root = folder.path("public");
    run(Command::new("cp").args(["-RL", "/usr/share/doc/python3.11/html"]).arg(&root)).succeeded();
    // These are most of the site, and would take a debug build minutes to read.
    for part in ["c-api", "library", "whatsnew"] {
        fs::remove_dir_all(root.join(part)).unwrap();
    }
    let site = Site::start(folder, &root);
    let articles = site.init();
    assert!(articles.len() > 80, "{}", articles.len());
    assert!(site.follow_links(&articles, "Report a Bug") > 80);
    let found =
        site.serve().value("search_articles", json!({ "query": "create a virtual environment" }));
    assert_has(&found["result"][0]["url"], "venv.html#");
    site.assert_refresh_downloads_nothing();
}

#[test]
fn a_private_authority_is_trusted_only_when_it_is_named() {
    let folder = Folder::with(&[("public/index.html", "<h1>Kettles</h1><p>Descale them.</p>")]);
    let nginx = Nginx::over(&folder.path("public"), "ssl");
    let sync = |more: &str| {
        let source = format!("{{ articles: 'https://localhost:{}/', {more} }}", nginx.port);
        folder.write("catalog.yaml", format!("catalogen: 1\nname: help\nsources: {{ help: {source} }}\ntools: {{ find: {{ description: Search., search: help }} }}"));
        run(&mut folder.apart(&["sync", "catalog.yaml"]))
    };
    assert_has(sync("").failed(), "cannot be reached");
    assert_has(
        sync(&format!("ca: {:?}", nginx.folder.path("ca.pem"))).succeeded(),
        "1 article loaded",
    );
}
