//! The cache of articles and their indexes.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use catalogen_tests::eventually;
use catalogen_tests::programs::{Folder, program, run};
use catalogen_tests::stdio::Client;

use crate::articles::{folder, ids};
use crate::search::many;

fn check(mut catalogen: Command, folder: &Folder) -> Vec<PathBuf> {
    catalogen.arg("check").arg(folder.path("catalog.yaml"));
    run(catalogen.env("CATALOGEN_CACHE_DIR", folder.path("cache"))).succeeded();
    let entries = fs::read_dir(folder.path("cache/articles")).unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn the_cache_notices_any_change_and_survives_damage() {
    let folder = folder("a.jsonl", &[("a.jsonl", &many("alpha"))]);
    let start = || Client::start(folder.serve().env("CATALOGEN_CACHE_DIR", folder.path("cache")));
    let entries = |kind| {
        fs::read_dir(folder.path("cache").join(kind))
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .filter(|path| !path.to_string_lossy().contains("unfinished"))
            .collect::<Vec<_>>()
    };
    drop(start());
    for mut client in [start(), start(), start()] {
        assert_eq!(client.ids("alpha 7")[0], "7");
    }

    let modified = fs::metadata(folder.path("a.jsonl")).unwrap().modified().unwrap();
    folder.write("a.jsonl", many("gamma"));
    fs::File::options()
        .write(true)
        .open(folder.path("a.jsonl"))
        .unwrap()
        .set_modified(modified)
        .unwrap();
    assert_eq!((start().ids("alpha").len(), start().ids("gamma").len()), (0, 5));
    assert_eq!([entries("articles").len(), entries("indexes").len()], [1, 1]);

    for file in [entries("articles"), entries("indexes")]
        .concat()
        .iter()
        .flat_map(|entry| fs::read_dir(entry).unwrap())
    {
        let (path, mut bytes) =
            file.map(|file| (file.path(), fs::read(file.path()).unwrap())).unwrap();
        bytes.iter_mut().take(200).skip(20).for_each(|byte| *byte = b'x');
        fs::write(path, bytes).unwrap();
    }
    assert_eq!(start().ids("gamma 7")[0], "7");
    assert_eq!(
        Client::start(folder.serve().env("CATALOGEN_CACHE_DIR", folder.path("a.jsonl")))
            .ids("gamma 7")[0],
        "7"
    );
}

#[test]
fn an_entry_lasts_only_until_an_article_is_due_or_expires() {
    program("catalogen");
    let soon = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() + 5;
    let cases = [("publishDate", true), ("expiryDate", false)].map(|(mark, is_served_later)| {
        let timed = format!(
            r#"{{"id": "t", "title": "T", "body": "B", "metadata": {{"{mark}": {soon}}}}}"#
        );
        let folder = folder("a.jsonl", &[("a.jsonl", &format!("{timed}\n{}", many("alpha")))]);
        ids(&folder);
        (folder, is_served_later)
    });
    for (folder, is_served_later) in cases {
        eventually(|| (ids(&folder).contains(&"t".to_owned()) == is_served_later).then_some(()));
    }
}

#[test]
fn another_build_of_the_program_loads_the_articles_anew() {
    let folder = folder("a.jsonl", &[("a.jsonl", &many("alpha"))]);
    let first = check(program("catalogen"), &folder);
    assert_eq!(check(program("catalogen"), &folder), first);

    // A copy by another process, since a file that this one has open for writing cannot be run.
    let copy = folder.path("catalogen");
    run(Command::new("cp").arg(program("catalogen").get_program()).arg(&copy)).succeeded();
    let second = check(Command::new(copy), &folder);
    assert!(second.len() == 1 && second != first);
}

#[test]
#[cfg(unix)]
fn entries_are_private_and_none_is_left_behind() {
    use std::os::unix::fs::PermissionsExt;
    let folder = folder("a.jsonl", &[("a.jsonl", &many("alpha"))]);
    folder.write("cache/articles/unfinished-killed/lock", "");
    let [entry] = &check(program("catalogen"), &folder)[..] else { panic!("not one entry") };
    let files = fs::read_dir(entry).unwrap().map(|file| file.unwrap().path());
    for path in files.chain([entry.clone()]) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
    folder.write("a.jsonl", r#"{"title": "T", "body": "B"}"#);
    assert!(check(program("catalogen"), &folder).is_empty());
}
