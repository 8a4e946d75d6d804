//! Skills of on-demand packs in a conversation: in no list, and still within reach.

use serde_json::json;
use skillhost::{Catalog, Routing};
use skillhost_tests::World;

use crate::support::*;

/// `tone`, and a pack on demand with `tides` and `knots`.
fn harbour() -> (World, Catalog) {
    let world = World::new();
    world.skill(".agents/skills/tone", "How we write.", "Be warm.");
    world.skill("sea/tides", "Reads tide tables.", "Follow the moon.");
    world.skill("sea/knots", "Ties ropes.", "A bowline.");
    world.run(&["add", "./sea", "--on-demand", "--yes"]).ok();
    let catalog = world.workspace().catalog().build().unwrap();
    (world, catalog)
}

#[test]
fn the_model_is_told_to_search_and_can_then_load() {
    let (_world, catalog) = harbour();
    let mut chat = chat(&catalog, options());
    assert_eq!(listed(&chat), ["tone"]);
    assert_has(
        chat.index().text(),
        "2 more skills are not listed. To find one, call `search_skills`",
    );
    assert_eq!((chat.index().on_demand(), chat.index().left_out(), chat.costs().len()), (2, 0, 1));
    assert_eq!(tool_names(&chat), ["load_skill", "read_skill_file", "search_skills"]);
    assert!(chat.tools()[0].parameters["properties"]["name"].get("enum").is_none());
    assert_has(&search(&mut chat, "tide tables").text, "- tides: Reads tide tables.");
    assert_has(&load(&mut chat, "tides").text, "Follow the moon.");
}

#[test]
fn only_a_fitting_task_or_its_name_puts_one_in_the_prompt() {
    let (_world, catalog) = harbour();
    let mut routed = chat(&catalog, options());
    routed.route("tie a rope", Routing::Index(1)).unwrap();
    assert_eq!(listed(&routed), ["knots"]);

    let all = chat(&catalog, options().all_always().always(["knots"]));
    assert_eq!(names(all.active()), ["knots", "tone"]);
    assert_has(all.index().text(), "1 skill is not listed");
    assert_eq!(tool_names(&all).len(), 3);
}

#[test]
fn they_cost_nothing_and_cause_no_warning_about_the_budget() {
    let (world, _) = harbour();
    assert_eq!(world.run(&["prompt"]).ok().never_says("tides").stderr, "");
    world.run(&["usage"]).ok().says("on demand");
    let knots = json!({"name": "knots", "loads": 0, "last_used": null, "tokens": 0});
    assert_eq!(world.json(&["usage"])["skills"][1], knots);
}

#[test]
fn why_explains_it_and_its_remedy_works() {
    let (world, _) = harbour();
    world.run(&["why", "tides"]).ok().says("its pack is on demand").says("remove `on-demand`");
    world.write("skillhost.toml", world.read("skillhost.toml").replace(", on-demand = true", ""));
    world.run(&["sync"]).ok();
    world.run(&["prompt"]).ok().says("- tides");
}
