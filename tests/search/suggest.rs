//! What is offered for a prompt, unasked.

use proptest::prelude::*;
use skillhost::{Catalog, CatalogBuilder, Profile, Ranker, RankerError, Skill};

use crate::{coding_requests, seeded, skills, small_talk};

fn team() -> CatalogBuilder {
    skills(&[
        ("code-review", "Reviews a pull request or PR for bugs.", "Read the diff, then try again."),
        ("postgres", "Use when PostgreSQL queries are slow.", "Run EXPLAIN. Say thanks. Go on."),
        ("refunds", "Gives money back for an order.", "Check that it looks good, and continue."),
    ])
}

#[track_caller]
fn suggested(catalog: &Catalog, prompt: &str) -> Vec<String> {
    catalog.suggest(prompt).unwrap().iter().map(|hit| hit.skill.name().to_owned()).collect()
}

#[test]
fn among_three_skills_a_request_gets_its_own_and_other_prompts_get_none() {
    let catalog = team().build().unwrap();
    assert_eq!(suggested(&catalog, "review my PR"), ["code-review"]);
    assert_eq!(suggested(&catalog, "Why is this query so slow in Postgres?"), ["postgres"]);
    assert_eq!(suggested(&catalog, "The customer wants their money back"), ["refunds"]);
    for prompt in small_talk().chain(coding_requests()).chain(["", " \n", "\0"]) {
        assert_eq!(suggested(&catalog, prompt), [""; 0], "{prompt}");
    }
}

#[test]
fn a_catalog_of_one_skill_or_none_is_judged_alike() {
    let one = skills(&[("refunds", "Gives money back.", "")]).build().unwrap();
    assert_eq!(suggested(&one, "Can she get a refund?"), ["refunds"]);
    assert_eq!(suggested(&one, "Can she get back to me?"), [""; 0]);
    assert_eq!(suggested(&skills(&[]).build().unwrap(), "Can she get a refund?"), [""; 0]);
}

#[test]
fn at_most_six_are_offered_best_first() {
    let names: Vec<_> = (0..9).map(|number| format!("boat{number}")).collect();
    let mut all: Vec<_> = names.iter().map(|name| (name.as_str(), "Reads tides.", "")).collect();
    all.push(("tides", "Reads tides.", ""));
    let hits = skills(&all).build().unwrap().suggest("tides").unwrap();
    assert_eq!((hits.len(), hits[0].skill.name()), (6, "tides"));
    assert!(hits.is_sorted_by(|a, b| a.score >= b.score));
}

#[test]
fn a_request_is_heard_on_either_side_of_a_huge_paste() {
    let catalog = team().build().unwrap();
    let log: String = (0..50_000).map(|line| format!("worker{line} read order diff\n")).collect();
    let request = "Why is this query so slow in Postgres?";
    assert_eq!(suggested(&catalog, &format!("{request}\n{log}")), ["postgres"]);
    assert_eq!(suggested(&catalog, &format!("{log}\r\n{request}\r\n\r\n")), ["postgres"]);
    assert_eq!(suggested(&catalog, &format!("Still failing:\n{log}")), [""; 0]);
}

#[test]
fn a_hidden_or_manual_skill_is_not_offered_even_by_name() {
    let manual = "---\nname: deploy\ndescription: Deploys.\ndisable-model-invocation: true\n---\n";
    let catalog = team().markdown(manual).profile(Profile::new().hide(["code-review"]));
    assert_eq!(suggested(&catalog.build().unwrap(), "Use code-review, then deploy"), [""; 0]);
}

/// Knows a synonym, as embeddings would, and finds a little of everything in every prompt.
struct Synonyms;

impl Ranker for Synonyms {
    fn score(&self, query: &str, skills: &[&Skill]) -> Result<Vec<f32>, RankerError> {
        if query.contains("outage") {
            return Err("the model is down".into());
        }
        let fits = |skill: &Skill| skill.name() == "refunds" && query.contains("reimburse");
        Ok(skills.iter().map(|skill| if fits(skill) { 0.8 } else { 0.1 }).collect())
    }
}

#[test]
fn a_program_s_ranker_chooses_but_is_not_asked_about_small_talk() {
    let catalog = team().ranker(Synonyms).build().unwrap();
    assert_eq!(suggested(&catalog, "Please reimburse her"), ["refunds"]);
    let answered = small_talk().filter(|line| !suggested(&catalog, line).is_empty()).count();
    println!("with a ranker that always finds something, small talk answered: {answered}");
    assert!(answered * 10 <= small_talk().count());
    let error = catalog.suggest("an outage").unwrap_err();
    assert_eq!(error.to_string(), "the search failed: the model is down");
}

#[test]
fn any_prompt_can_be_judged() {
    let catalog = team().build().unwrap();
    proptest!(seeded(64), |(prompt in "(\\PC{0,8}[ \n-]|refund |PR\n){0,90}")| {
        let hits = catalog.suggest(&prompt).unwrap();
        prop_assert!(hits.iter().all(|hit| hit.score > 0.0 && hit.score <= 1.0));
    });
}
