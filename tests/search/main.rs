//! Searching a catalog, through the library and `skillhost find`.

mod cache;
mod command;
mod gate;
mod ranking;
mod routing;
mod suggest;

use proptest::test_runner::{Config, RngSeed};
use skillhost::{Catalog, CatalogBuilder, Hit, InlineSkill};

/// A builder with these skills: name, description and body.
fn skills(skills: &[(&str, &str, &str)]) -> CatalogBuilder {
    let inline = skills.iter().map(|(name, about, body)| InlineSkill::new(name, about, body));
    inline.fold(Catalog::builder(), CatalogBuilder::skill)
}

#[track_caller]
fn found(catalog: &Catalog, query: &str) -> Vec<String> {
    let hits = catalog.search(query, 10).unwrap();
    hits.iter().map(|hit| hit.skill.name().to_owned()).collect()
}

fn scored(hits: Vec<Hit>) -> Vec<(String, f32)> {
    hits.iter().map(|hit| (hit.skill.name().to_owned(), hit.score)).collect()
}

fn small_talk() -> std::str::Lines<'static> {
    include_str!("../fixtures/prompts/small-talk.txt").lines()
}

fn coding_requests() -> std::str::Lines<'static> {
    include_str!("../fixtures/prompts/coding-requests.txt").lines()
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() }
}
