//! Made-up articles and records, the same in every run.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use fastrand::Rng;

use crate::server::{path, run};

const ITEMS: &str = "
    drop table if exists items;
    create table items (id integer primary key, name text, stock integer);
    with recursive n(i) as (select 1 union all select i + 1 from n where i < 10000)
    insert into items select i, 'Enamel mug', 42 from n;";
const MYSQL_ITEMS: &str = "
    create or replace table items (id integer primary key, name text, stock integer);
    insert into items select seq, 'Enamel mug', 42 from seq_1_to_10000;";
const TABLES: &str = "
    create table articles as select 'KB-101' as id, 'Reset your password' as title, 'Choose Forgot password.' as summary
    union select 'KB-102', 'Track an order', 'Open Orders.' union select 'KB-103', 'Change a delivery address', 'Edit it.';
    create virtual table help using fts5(id unindexed, title, body);";

/// Words from a vocabulary of 50,000, as unevenly used as those of a real language.
fn words(random: &mut Rng, count: usize) -> String {
    let word = |_| {
        let mut rank = 50_000_f64.powf(random.f64()) as usize;
        let mut word = String::new();
        while rank > 0 {
            word.extend([b"bdfgklmnprtvz"[rank % 13], b"aiou"[rank / 13 % 4]].map(char::from));
            rank /= 52;
        }
        word + "x"
    };
    Vec::from_iter((0..count).map(word)).join(" ")
}

/// A folder with `count` articles of 150 words for each server, and questions that they answer.
pub fn folder(count: usize) -> Result<(PathBuf, Vec<String>)> {
    let folder = path(&format!("target/data/{count}"));
    let mut random = Rng::with_seed(1);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder)?;
    let mut csv = "id,title,body\n".to_owned();
    let mut questions = Vec::new();
    for index in 0..count {
        let title = words(&mut random, 4);
        let body = words(&mut random, 150);
        csv += &format!("KB-{index},{title},{body}\n");
        questions.extend((index < 400).then(|| format!("{title} {}", words(&mut random, 3))));
    }
    fs::write(folder.join("help.csv"), csv)?;
    fs::copy(path("servers/catalogen/catalog.yaml"), folder.join("catalog.yaml"))?;
    run(Command::new("sqlite3")
        .args(["data.db", ITEMS, TABLES, ".import --csv --skip 1 help.csv help"])
        .current_dir(&folder))?;
    run(Command::new("psql").args(["-c", ITEMS]))?;
    run(Command::new("mariadb").args([
        "--no-defaults",
        "--socket=target/mysql/socket",
        "--user=root",
        "bench",
        "-e",
        MYSQL_ITEMS,
    ]))?;
    Ok((folder, questions))
}
