//! Real tasks against real skills.

use skillhost::Catalog;
use skillhost_tests::corpus;

#[test]
fn a_task_s_own_skills_come_first_among_thousands() {
    let Some(corpus) = corpus() else { return };
    let catalog = Catalog::builder().root(&corpus.skills).build().unwrap();
    let place = |task: &serde_json::Value| {
        let hits = catalog.search(task["query"].as_str().unwrap(), 5).unwrap();
        let relevant = task["relevant"].as_array().unwrap();
        hits.iter().position(|hit| relevant.iter().any(|name| name == hit.skill.name()))
    };
    let tasks = corpus.records("routing.jsonl");
    let places: Vec<_> = tasks.iter().filter_map(place).collect();
    let first = places.iter().filter(|&&place| place == 0).count();
    println!("of {} tasks: first {first}, in the top five {}", tasks.len(), places.len());
    assert!(first >= 20 && places.len() >= 23, "{places:?}");
}
