//! Real public skills.

use std::collections::HashMap;

use skillhost_tests::{World, corpus};

#[test]
fn every_public_skill_is_read_as_its_author_meant() {
    let Some(corpus) = corpus() else { return };
    let root = corpus.skills.to_str().unwrap();
    let list = World::new().json(&["list", "--all", "--root", root]);
    let found =
        list["skills"].as_array().unwrap().iter().filter(|skill| skill["origin"] == "extra");
    let found: HashMap<_, _> =
        found.map(|skill| (skill["path"].as_str().unwrap(), skill)).collect();

    let expected = corpus.records("expected.jsonl");
    assert_eq!(found.len(), expected.len());
    for expected in &expected {
        let path = format!("{root}/{}", expected["path"].as_str().unwrap());
        let skill = found[path.as_str()];
        assert!(skill["state"] != "hidden" || skill["reason"] == "requirement", "{skill:#}");
        for key in ["name", "description"].into_iter().filter(|key| expected[key].is_string()) {
            assert_eq!(skill[key], expected[key], "{path}");
        }
    }
    for diagnostic in list["diagnostics"].as_array().unwrap() {
        assert_eq!(diagnostic["severity"], "warning", "{diagnostic:#}");
    }
}
