//! Any number of realistic skills: the corpus's under new names, or generated ones without it.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use skillhost_format::{Document, Limits, Naming, with_name};
use skillhost_tests::remote::Repo;
use skillhost_tests::{World, corpus};

static TEXTS: LazyLock<Vec<String>> = LazyLock::new(|| match corpus() {
    Some(corpus) => {
        let records = corpus.records("expected.jsonl").into_iter();
        let read = |path: &str| fs::read_to_string(corpus.skills.join(path)).unwrap();
        records
            .map(|record| read(record["path"].as_str().unwrap()))
            .filter(|text| suits_every_tool(text))
            .collect()
    }
    None => (0..3000).map(generated).collect(),
});

/// The peers pass over a skill that has no description, had to be mended, or starts oddly.
fn suits_every_tool(text: &str) -> bool {
    let skill = Document::parse(text.as_bytes(), Naming::Folder("a"), &Limits::default()).unwrap();
    text.starts_with("---\n")
        && skill.warnings.is_empty()
        && skill.frontmatter.contains_key("description")
        && !skill.header.internal
}

/// The name and the `SKILL.md` of the skill with this number.
pub fn skill(number: usize) -> (String, String) {
    // A stride that spreads any run of numbers over the whole corpus.
    let text = &TEXTS[number * 7919 % TEXTS.len()];
    let name = format!("skill-{number}");
    let text = with_name(text, &name, &Limits::default());
    (name, text)
}

/// Writes `count` skills into a folder.
pub fn write(folder: &Path, count: usize) {
    for (name, text) in (0..count).map(skill) {
        fs::create_dir_all(folder.join(&name)).unwrap();
        fs::write(folder.join(name).join("SKILL.md"), text).unwrap();
    }
}

/// Commits a pack of `count` skills with some reference files each, long enough ago for any policy.
pub fn pack(repo: &Repo, count: usize, references: usize) {
    write(&repo.path().join("skills"), count);
    for (number, reference) in (0..count).flat_map(|n| (1..=references).map(move |r| (n, r))) {
        let (_, text) = skill(count * reference + number);
        repo.write(&format!("skills/skill-{number}/references/{reference}.md"), text);
    }
    repo.commit_at("2020-01-02T03:04:05Z");
    // As a forge keeps it.
    repo.git(&["gc", "--quiet"]);
}

/// A workspace with `count` hand-written skills.
pub fn world(count: usize) -> World {
    let world = World::new();
    write(&world.path(".agents/skills"), count);
    world
}

/// About the size of the median public skill.
fn generated(seed: usize) -> String {
    let words = |count: usize| {
        let word =
            |index: usize| format!("w{:x}", (seed + 1) * (index + count) * 2_654_435 % 20_011);
        (0..count).map(word).collect::<Vec<_>>().join(" ")
    };
    format!("---\nname: generated\ndescription: {}\n---\n{}\n", words(35), words(1100))
}
