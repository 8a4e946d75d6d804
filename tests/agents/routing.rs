use skillhost::{Catalog, InlineSkill, Routing};

use crate::support::*;

fn library() -> Catalog {
    catalog(many(50).chain([
        InlineSkill::new("tides", "Looks up tide tables for a harbour.", "Use the almanac."),
        InlineSkill::new("mooring", "Books a berth in a harbour.", "Call ahead."),
        manual("scuttle", "Tide tables harbour."),
    ]))
}

const TASK: &str = "Which tides will the harbour have? See the tables.";

#[test]
fn a_task_narrows_the_index_to_the_best_first() {
    let mut chat = chat(&library(), options());
    let hits = chat.route(TASK, Routing::Index(2)).unwrap();
    assert_eq!(names(hits.iter().map(|hit| &hit.skill)), ["tides", "mooring"]);
    assert_eq!(listed(&chat), ["tides", "mooring"]);
    assert_has(chat.index().text(), "50 more skills are not listed");
    assert!(tool_names(&chat).contains(&"search_skills".into()));
    assert_has(&load(&mut chat, "skill-00003").text, "Do it.");
}

#[test]
fn preloading_gives_the_best_whole_and_a_later_task_replaces_them() {
    let mut chat = chat(&library(), options());
    chat.route(TASK, Routing::Preload(1)).unwrap();
    assert_has(&chat.system_prompt(""), "Use the almanac.");
    assert_has(chat.index().text(), "51 skills are not listed");

    chat.route("book a berth", Routing::Preload(1)).unwrap();
    assert_eq!(names(chat.active()), ["mooring"]);
}

#[test]
fn a_skill_that_is_already_active_takes_no_place() {
    let mut chat = chat(&library(), options().always(["tides"]));
    chat.route(TASK, Routing::Index(1)).unwrap();
    assert_eq!((listed(&chat), chat.index().left_out()), (vec!["mooring"], 50));
}

#[test]
fn a_task_that_nothing_fits_still_leaves_a_way_to_search() {
    let mut chat = chat(&library(), options());
    assert!(chat.route("zzz", Routing::Index(5)).unwrap().is_empty());
    assert_has(
        &chat.system_prompt(""),
        "52 skills are not listed. To find one, call `search_skills`",
    );
}
