//! The copies of a page, in several languages and versions, give one hit.

use catalogen_tests::stdio::Client;
use serde_json::{Value, json};

use crate::articles::{folder, loaded};

const ENGLISH: &str = "# Backup\n\nHow to make a backup of the mailbox and where it is kept.";
const GERMAN: &str = "# Backup\n\nWie man ein Backup der Mailbox macht und wo es liegt.";

#[test]
fn a_path_gives_the_locale_and_the_version() {
    let paths = [
        ("de/billing/a", json!(["de", null, "billing"])),
        ("it/billing/a", json!(["it", null, "billing"])),
        ("b.pt-BR", json!(["pt-BR", null, null])),
        ("v11/setup/c", json!([null, "11", "setup"])),
        ("teams/hr/d", json!([null, null, "teams"])),
        ("teams/it/d", json!([null, null, "teams"])),
        ("releases/v2/notes", json!([null, null, "releases"])),
        ("user.id", json!([null, null, null])),
        ("2024/node.js", json!([null, null, "2024"])),
    ];
    let folder = folder("help", &[]);
    paths.iter().for_each(|(path, _)| folder.write(&format!("help/{path}.md"), ENGLISH));
    let articles = loaded(&folder).0;
    for (path, expected) in paths {
        let article = articles.iter().find(|article| article["id"] == path).unwrap();
        let found =
            Value::from_iter(["locale", "version", "category"].map(|key| article[key].clone()));
        assert_eq!(found, expected, "{path}");
    }
}

#[test]
fn a_countrys_code_is_no_language() {
    let in_english = |place: &str| {
        format!(
            "# Selling in {place}\n\nIf you want to sell in {place}, you have to register there \
            before the first order, and we will then add the tax to each of your prices."
        )
    };
    let in_german = |place: &str| {
        format!(
            "# Verkaufen in {place}\n\nWenn du in {place} verkaufen willst, musst du dich vor der \
            ersten Bestellung dort anmelden, und wir schlagen dann die Steuer auf alle Preise auf."
        )
    };
    let places = ["Arcadia", "Borduria", "Carpania"];
    for (ids, texts) in [
        (["com", "com.ar", "com.uk"], places.map(in_english)),
        (["amazon.de", "amazon.fr", "amazon.it"], places.map(in_english)),
        (["sell/de/tax", "sell/fr/tax", "sell/es/tax"], places.map(in_english)),
        (["amazon.nl", "amazon.fr", "amazon.it"], places.map(in_german)),
    ] {
        let folder = folder("help", &[]);
        for (id, text) in ids.iter().zip(texts) {
            folder.write(&format!("help/{id}.md"), text);
        }
        assert!(loaded(&folder).0.iter().all(|article| article["locale"].is_null()), "{ids:?}");
        let mut client = Client::start(&mut folder.serve());
        for (id, place) in ids.iter().zip(places) {
            assert_eq!(client.ids(place), [*id]);
        }
    }

    let catalan = "# Vendre\n\nSi vols vendre en un altre país, cal que et registris abans de la \
        primera comanda, i després afegirem la taxa a cada un dels preus de la botiga.";
    let untranslated = in_english("Arcadia");
    let files = [
        ("help/a.ca.md", catalan),
        ("help/a.de.md", &in_german("Arcadia")),
        ("help/a.md", &untranslated),
        ("help/b/en/c.md", &untranslated),
        ("help/b/fr/c.md", &untranslated),
    ];
    let articles = loaded(&folder("help", &files)).0;
    let locales = Value::from_iter(articles.iter().map(|article| article["locale"].clone()));
    assert_eq!(locales, json!(["ca", "de", null, "en", "fr"]));
}

#[test]
fn a_hit_is_in_the_questions_language() {
    for (english, german) in [("a", "a.de"), ("en/a", "de/a")] {
        let folder = folder(
            "help",
            &[(&format!("help/{english}.md"), ENGLISH), (&format!("help/{german}.md"), GERMAN)],
        );
        let mut client = Client::start(&mut folder.serve());
        assert_eq!(client.ids("where is the backup kept"), [english]);
        assert_eq!(client.ids("wo liegt das Backup"), [german]);
        assert_eq!(client.ids("backup"), [english]);
    }
}

#[test]
fn a_hit_is_the_newest_unless_the_question_names_a_version() {
    let folder = folder(
        "help",
        &[("help/v9/a.md", ENGLISH), ("help/v10/a.md", ENGLISH), ("help/v11/a.md", ENGLISH)],
    );
    let mut client = Client::start(&mut folder.serve());
    assert_eq!(client.ids("make a backup"), ["v11/a"]);
    assert_eq!(client.ids("make a backup in v9"), ["v9/a"]);
    assert_eq!(client.ids("make a backup on version 10"), ["v10/a"]);
}

#[test]
fn what_only_an_older_version_says_is_found() {
    let files = [
        ("help/1.1/a.md", "# Lesson on fractions\n\nHalves."),
        ("help/1.2/a.md", "# Lesson on decimals\n\nTenths."),
    ];
    let folder = folder("help", &files);
    assert_eq!(Client::start(&mut folder.serve()).ids("lesson on fractions"), ["1.1/a"]);
}
