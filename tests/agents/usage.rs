//! Counting loads, the `usage` command, and ranking an index by the counts.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};
use skillhost::{Conversation, Hint, Routing, UsageLog, Workspace};
use skillhost_tests::{World, checkout};

use crate::support::*;

fn log(world: &World) -> UsageLog {
    world.workspace().usage_log().unwrap()
}

fn loads<const N: usize>(world: &World, names: [&str; N]) -> [u64; N] {
    let snapshot = log(world).snapshot().unwrap();
    names.map(|name| snapshot.loads(name))
}

/// The folder of the one workspace that has counts.
fn folder(world: &World) -> PathBuf {
    fs::read_dir(world.user().state.join("usage-v1")).unwrap().next().unwrap().unwrap().path()
}

fn names_in(report: &Value) -> Vec<&str> {
    report["skills"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect()
}

#[test]
fn loads_are_counted_by_name_for_each_workspace() {
    let world = World::new();
    let before = SystemTime::now() - Duration::from_secs(1);
    for name in ["refunds", "Refunds", "../../tone"] {
        log(&world).record(name).unwrap();
    }
    assert_eq!(loads(&world, ["refunds", "tone", "deploy"]), [2, 1, 0]);
    let last_used = log(&world).snapshot().unwrap().last_used("tone").unwrap();
    assert!((before..=SystemTime::now()).contains(&last_used));
    assert_eq!(log(&world).record("/..").unwrap_err().code(), "unknown-skill");

    let other = Workspace::at(&world.home).unwrap();
    assert_eq!(other.usage_log().unwrap_err().code(), "no-user");
    let other = other.with_user(world.user()).usage_log().unwrap();
    assert_eq!(other.snapshot().unwrap().loads("refunds"), 0);
    assert_eq!(fs::read_dir(&world.work).unwrap().count(), 0);
}

#[test]
fn parallel_writers_lose_no_load_and_a_reader_sees_no_half_record() {
    let world = World::new();
    let log = log(&world);
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                let mut seen = 0;
                for _ in 0..150 {
                    log.record("refunds").unwrap();
                    let now = log.snapshot().unwrap().loads("refunds");
                    assert!(now > seen, "{now} after {seen}");
                    seen = now;
                }
            });
        }
    });
    assert_eq!(loads(&world, ["refunds"]), [1200]);
}

#[test]
fn version_1_of_the_counts_opens() {
    let world = World::new();
    world.skill(".agents/skills/refunds", "Handles refunds.", "");
    log(&world).record("refunds").unwrap();
    let fixture =
        fs::read_to_string(checkout().join("tests/fixtures/usage-v1/skill-refunds")).unwrap();
    let resaved = format!("\u{feff}\r\n{}\r\n", fixture.replace('\n', "\r\n"));
    for text in [fixture, resaved] {
        world.write(folder(&world).join("skill-refunds"), text);
        // "- refunds: Handles refunds.\n" has 28 bytes.
        let row = json!({"name": "refunds", "loads": 12, "last_used": "2026-01-01T00:00:00Z", "tokens": 7});
        assert_eq!(world.json(&["usage"]), json!({"skills": [row]}));
        log(&world).record("refunds").unwrap();
        assert_eq!(loads(&world, ["refunds"]), [13]);
    }
}

#[test]
fn a_damaged_file_loses_only_its_own_count() {
    let world = World::new();
    log(&world).record("tone").unwrap();
    let endless = format!(r#"{{"loads":1,"last_used":{}}}"#, u64::MAX);
    world.write(folder(&world).join("skill-deploy"), endless);
    world.write(folder(&world).join("skill-refunds"), [0xff; 5000]);
    assert_eq!(loads(&world, ["refunds", "deploy", "tone"]), [0, 0, 1]);
    world.run(&["usage"]).ok().says("count of `refunds` is damaged").says("out of range");
    log(&world).record("refunds").unwrap();
    assert_eq!(loads(&world, ["refunds"]), [1]);
}

#[test]
fn a_full_log_forgets_the_skills_that_were_loaded_longest_ago() {
    let world = World::new();
    log(&world).record("recent").unwrap();
    let folder = folder(&world);
    for number in 1..4000 {
        let path =
            world.write(folder.join(format!("skill-s{number}")), r#"{"loads":1,"last_used":1}"#);
        let file = fs::File::options().write(true).open(path).unwrap();
        file.set_modified(UNIX_EPOCH + Duration::from_secs(number)).unwrap();
    }
    log(&world).record("new").unwrap();
    assert_eq!(fs::read_dir(folder).unwrap().count(), 3601);
    assert_eq!(loads(&world, ["s400", "s401", "recent", "new"]), [0, 1, 1, 1]);
}

#[test]
fn a_conversation_counts_only_when_asked_and_only_what_it_newly_gives() {
    let world = World::new();
    world.skill(".agents/skills/refunds", "Handles refunds.", "");
    load(&mut chat(&world.workspace().catalog().build().unwrap(), options()), "refunds");
    assert!(!world.user().state.exists());

    let counting = options().always(["tone"]).record_usage(log(&world));
    let mut first = chat(&shop(), counting.clone());
    for name in ["refunds", "refunds", "tone", "deploy", "nothing"] {
        load(&mut first, name);
    }
    read(&mut first, "refunds", "limits");
    assert_eq!(loads(&world, ["refunds", "tone", "deploy", "nothing"]), [1, 0, 0, 0]);
    first.invoke("deploy", "a secret").unwrap();
    Conversation::restore(&shop(), counting.clone(), &first.save()).unwrap();
    chat(&shop(), counting).route("refunds", Routing::Preload(1)).unwrap();
    assert_eq!(loads(&world, ["refunds", "deploy"]), [2, 1]);
    assert_lacks(&world.read(folder(&world).join("skill-deploy")), "secret");
}

#[test]
fn a_count_that_cannot_be_written_does_not_fail_the_load() {
    let world = World::new();
    world.write(world.user().state, "A file in the folder's place.");
    assert_eq!(log(&world).record("refunds").unwrap_err().code(), "io");
    let mut chat = chat(&shop(), options().record_usage(log(&world)));
    assert_has(&load(&mut chat, "refunds").text, "Check the date.");
}

#[test]
fn over_budget_the_most_loaded_stay_only_when_asked() {
    let (world, catalog) = (World::new(), catalog(many(50)));
    for name in ["skill-00049", "skill-00049", "skill-00030"] {
        log(&world).record(name).unwrap();
    }
    let ranked = options().rank_by_usage(&log(&world).snapshot().unwrap());
    let index = |options: &skillhost::ConversationOptions, budget| {
        listed(&chat(&catalog, options.clone().budget(budget))).join(" ")
    };
    assert_eq!(index(&options(), 520), "skill-00000 skill-00001 skill-00002");
    assert_eq!(index(&ranked, 520), "skill-00000 skill-00030 skill-00049");
    assert_eq!(index(&ranked, 320), "skill-00049");
    assert_eq!(
        chat(&catalog, ranked.clone()).system_prompt(""),
        chat(&catalog, options()).system_prompt("")
    );

    (0..5).for_each(|_| log(&world).record("skill-00007").unwrap());
    assert_eq!(index(&ranked, 321), "skill-00049");
}

#[test]
fn prompt_can_rank_by_usage_and_the_gate_still_holds() {
    let world = World::new();
    for name in ["alpha", "beta", "hidden", "omega"] {
        world.skill(format!(".agents/skills/{name}"), &"Many words. ".repeat(20), "");
    }
    world.write("skillhost.toml", "skills.disabled = [\"hidden\"]\n");
    ["hidden", "hidden", "omega"].iter().for_each(|name| log(&world).record(name).unwrap());
    let prompt = ["prompt", "--tools", "--budget=320"];
    world.run(&prompt).ok().says("- alpha").never_says("omega");
    let ranked = world.run(&[&prompt[..], &["--rank-by-usage"]].concat()).ok();
    ranked.says("- omega").never_says("alpha").never_says("hidden");
}

#[test]
fn the_command_shows_what_to_drop() {
    let world = World::new();
    world.run(&["usage"]).ok().says("0 skills, about 0 tokens");
    world.skill(".agents/skills/refunds", "Handles refunds.", "");
    world.skill(".agents/skills/brief", "Short.", "");
    world.skill(".agents/skills/wordy", &"Many words. ".repeat(50), "");
    world.skill(".agents/skills/tone", "How we write.", &"Be warm. ".repeat(400));
    world.skill(".agents/skills/off", "Is off.", "");
    world.write(
        ".agents/skills/deploy/SKILL.md",
        "---\ndescription: Ships.\ndisable-model-invocation: true\n---\n",
    );
    world.write("skillhost.toml", "[profiles.default]\nalways = [\"tone\"]\nhide = [\"off\"]\n");
    world.run(&["usage"]).ok().says("no load was counted");
    log(&world).record("refunds").unwrap();
    world.run(&["usage"]).ok().says("always on").says("never").never_says("no load was counted");

    let report = world.json(&["usage"]);
    assert_eq!(names_in(&report), ["refunds", "tone", "wordy", "brief", "deploy"]);
    let tokens = |row: usize| report["skills"][row]["tokens"].as_u64().unwrap();
    assert!(tokens(1) > 900 && tokens(2) > 150, "{report}");
    assert_eq!(
        report["skills"][4],
        json!({"name": "deploy", "loads": 0, "last_used": null, "tokens": 0})
    );
    assert_eq!(names_in(&world.json(&["usage", "--unused"])), ["wordy", "brief", "deploy"]);
}
