//! The `prompt` command.

use serde_json::json;
use skillhost_tests::World;

use crate::support::*;

fn harbour() -> World {
    let world = World::new();
    world.skill(".agents/skills/tides", "Looks up tide tables.", "Use the almanac.");
    world.skill(".agents/skills/mooring", "Books a berth.", "Call ahead.");
    world.skill(".agents/skills/tone", "How we write.", "Be warm.");
    world.write(
        ".agents/skills/scuttle/SKILL.md",
        "---\ndisable-model-invocation: true\n---\nSink.",
    );
    world.write("skillhost.toml", "[profiles.desk]\nalways = ['tone']\nhide = ['mooring']\n");
    world
}

#[test]
fn it_lists_visible_skills_without_their_bodies() {
    let run = harbour().run(&["prompt"]).ok().says("- tides: Looks up tide tables.");
    let run =
        run.says("`skillhost show --for-model NAME`").never_says("almanac").never_says("scuttle");
    assert_eq!(run.stderr, "");
}

#[test]
fn a_profile_gives_its_always_on_skills_whole_and_is_named_in_the_command() {
    let run = harbour().run(&["prompt", "--profile", "desk"]).ok().says("Be warm.");
    run.says("`skillhost --profile desk show --for-model NAME`")
        .never_says("mooring")
        .never_says("- tone");
}

#[test]
fn two_checkouts_give_the_same_bytes() {
    let [a, b] =
        [harbour(), harbour()].map(|w| w.run(&["prompt", "--profile", "desk"]).ok().stdout);
    assert_eq!(a, b);
}

#[test]
fn a_bad_profile_or_always_on_skill_is_an_error_with_no_prompt() {
    let world = harbour();
    world.run(&["prompt", "--profile", "dsk"]).fails().says("`desk`");
    let hidden = world.run(&["prompt", "--profile", "desk", "--always", "mooring"]).fails();
    assert_eq!(hidden.says("`mooring` must always be in the prompt").stdout, "");
    world.run(&["prompt", "--preload"]).exits(2).says("--task");
}

#[test]
fn with_no_skills_it_prints_nothing() {
    assert_eq!(World::new().run(&["prompt"]).ok().says("doctor").stdout, "");
}

#[test]
fn xml_names_each_file_unless_paths_are_left_out() {
    let world = harbour();
    let location = format!("<location>{}<", world.path(".agents/skills/tides/SKILL.md").display());
    world.run(&["prompt", "--format", "xml"]).ok().says(&location);
    world.run(&["prompt", "--format", "xml", "--no-paths"]).ok().never_says("<location>");
}

#[test]
fn over_budget_it_says_how_many_were_left_out_and_how_to_find_them() {
    let world = World::new();
    for number in 0..200 {
        world.skill(format!(".agents/skills/s{number:03}"), &"Long words. ".repeat(30), "");
    }
    for (flags, budget) in [(&["prompt"][..], 16_000), (&["prompt", "--budget", "2000"], 2_000)] {
        let run = world.run(flags).ok();
        assert!((budget * 9 / 10..=budget).contains(&run.stdout.chars().count()), "{run}");
        let left_out = 200 - run.stdout.matches("\n- s").count();
        assert_has(&run.stdout, &format!("{left_out} more skills are not listed"));
        assert_has(&run.stdout, "`skillhost find --for-model QUERY`");
        assert_has(&run.stderr, &format!("{left_out} skills left out"));
    }
}

#[test]
fn a_task_lists_or_preloads_the_best() {
    let world = harbour();
    let task = ["prompt", "--task", "- when is the next tide?", "--limit", "1"];
    world.run(&task).ok().says("- tides: ").never_says("mooring").never_says("almanac");
    world.run(&[&task[..], &["--preload"]].concat()).ok().says("almanac").never_says("ahead");
    world.run(&["prompt", "--task", "zzz"]).ok().says("no skill fits").says("3 skills are not");
}

#[test]
fn json_has_the_prompt_the_tools_and_the_costs() {
    let world = harbour();
    let result = world.json(&["prompt", "--tools", "--always", "tone"]);
    let library = chat(&world.workspace().catalog().build().unwrap(), options().always(["tone"]));
    assert_eq!(result["prompt"], library.system_prompt(""));
    assert_eq!(result["tools"][0]["name"], "load_skill");
    assert_eq!(
        result["skills"][1],
        json!({"name": "mooring", "placement": "listed", "characters": 26})
    );
    world.run(&["prompt", "--all-always"]).ok().says("almanac").says("ahead").never_says("Sink");
}

#[test]
fn the_commands_that_it_names_know_only_visible_skills() {
    let world = harbour();
    let run = |line: &str| world.run(&line.split(' ').collect::<Vec<_>>());
    run("show --for-model tides").ok().says("almanac");
    let unknown = run("show --for-model nothing").fails().stderr;
    for name in ["scuttle", "mooring"] {
        let refusal = run(&format!("--profile desk show --for-model {name}")).fails().stderr;
        assert_eq!(refusal, unknown.replace("nothing", name));
    }
    run("find sink").ok().says("scuttle");
    run("find --for-model sink --json").ok().never_says("scuttle");
}

#[test]
fn those_commands_work_from_any_folder() {
    let world = harbour();
    let run = world.run(&["-C", ".", "--root", ".agents", "prompt"]).ok();
    let work = world.work.display();
    run.says(&format!("`skillhost -C {work} --root {work}/.agents show"));
}

#[test]
fn the_doctor_says_when_no_prompt_can_be_built() {
    let world = harbour();
    world.run(&["disable", "tone"]).ok();
    world.run(&["doctor", "--profile", "desk"]).ok().says("`tone` must always be in the prompt");
}
