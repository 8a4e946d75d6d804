//! The benchmark: `cargo bench --workspace --bench speed [-- AREA…]`.
//!
//! Every figure is a ratio within one run, or a size. The result is a Markdown table.

mod agents;
mod catalog;
mod conversation;
mod floor;
mod mcp;
mod measure;
mod peers;
mod plugins;
mod report;
mod sandbox;
mod scale;
mod search;
mod skills;
mod sources;
mod web;

use report::Report;

type Area = (&'static str, fn(&mut Report));

const AREAS: &[Area] = &[
    ("peers", peers::run),
    ("scale", scale::run),
    ("sandbox", sandbox::run),
    ("catalog", catalog::run),
    ("sources", sources::run),
    ("plugins", plugins::run),
    ("conversation", conversation::run),
    ("mcp", mcp::run),
    ("search", search::run),
    ("agents", agents::run),
    ("web", web::run),
];

fn main() {
    let mut wanted: Vec<_> = std::env::args().skip(1).collect();
    match wanted.first().map(String::as_str) {
        Some(measure::LAUNCH) => return measure::launch(&wanted[1..]),
        Some(floor::FLAG) => return floor::read_frontmatter(&wanted[1]),
        _ => {}
    }
    // Cargo adds this.
    wanted.retain(|argument| argument != "--bench");
    let names: Vec<_> = AREAS.iter().map(|(name, _)| *name).collect();
    assert!(wanted.iter().all(|name| names.contains(&name.as_str())), "the areas are {names:?}");
    let mut report = Report::start();
    for (name, run) in AREAS {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            run(&mut report);
        }
    }
}
