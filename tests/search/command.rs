//! `skillhost find`.

use std::fs::File;

use serde_json::Value;
use skillhost_tests::{Run, World};

fn harbour() -> World {
    let world = World::new();
    world.skill(".agents/skills/tides", "Tide tables for a harbour.", "Follow the moon.");
    world.skill(".agents/skills/knots", "Ties \u{1b}[31mropes.", "Useful at low tide.");
    world.skill(".agents/skills/smuggling", "Uses the tide.", "By the moon.");
    world.write("skillhost.toml", "[profiles.default]\nhide = ['smuggling']\n[profiles.night]\n");
    world
}

fn names(found: &Value) -> Vec<&str> {
    found["skills"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect()
}

#[test]
fn json_is_that_of_list_with_a_score_and_the_best_first() {
    let world = harbour();
    let mut found = world.json(&["find", "tide", "tables"]);
    assert_eq!(names(&found), ["tides", "knots"]);
    assert!(found["skills"][0]["score"].as_f64() > found["skills"][1]["score"].as_f64());
    found["skills"][0].as_object_mut().unwrap().remove("score");
    assert!(world.json(&["list"])["skills"].as_array().unwrap().contains(&found["skills"][0]));
    assert_eq!(names(&world.json(&["find", "tide tables", "--limit", "1"])), ["tides"]);
}

#[test]
fn the_table_obeys_the_profile_and_keeps_text_inert() {
    let world = harbour();
    world.run(&["find", "tide"]).ok().says("knots").never_says("smuggling").never_says("\u{1b}");
    world.run(&["find", "tide", "--profile", "night"]).ok().says("smuggling");
}

#[test]
fn nothing_found_is_no_failure_and_no_query_is_misuse() {
    let world = harbour();
    world.run(&["find", "submarine"]).ok().says("No skill here matches").says("skillhost search");
    assert_eq!(names(&world.json(&["find", ""])), [""; 0]);
    world.run(&["find"]).exits(2);
}

#[test]
fn a_task_can_come_from_standard_input_as_any_editor_saved_it() {
    let world = harbour();
    let find = |bytes: &[u8]| {
        let task = File::open(world.write("task.txt", bytes)).unwrap();
        Run::of(world.command(&["find", "--json", "-"]).stdin(task))
    };
    let task = "\u{FEFF}- When is\r\nthe moon full?\r\n";
    let utf16: Vec<_> = task.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(names(&find(task.as_bytes()).ok().json()), ["tides"]);
    assert_eq!(names(&find(&utf16).ok().json()), ["tides"]);
    find(b"moon \xFF").fails().says("cannot read the query: not valid UTF-8");
}
