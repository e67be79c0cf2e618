//! Times servers side by side, in alternating rounds, and checks every answer. Start it with `bench/run`.

mod catalog;
mod data;
mod features;
mod http;
mod launch;
mod load;
mod server;
mod soak;
mod stdio;
mod suites;
mod table;
mod tooling;

fn main() -> anyhow::Result<()> {
    let chosen: Vec<_> = std::env::args().skip(1).collect();
    for (name, suite) in suites::ALL {
        if chosen.is_empty() || chosen.iter().any(|wanted| wanted == name) {
            suite()?;
        }
    }
    Ok(())
}
