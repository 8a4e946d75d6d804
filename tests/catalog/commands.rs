//! How the commands behave in a terminal, a pipe and a script.

use std::process::Stdio;

use serde_json::json;
use skillhost_tests::World;

#[test]
fn list_gives_the_documented_json() {
    let world = World::new();
    let path = world
        .write(".agents/skills/sql/SKILL.md", "---\nname: SQL style\ndescription: Ours.\n---\n");
    let skill = json!({
        "name": "sql-style", "display_name": "SQL style", "description": "Ours.", "origin": "workspace",
        "state": "visible", "reason": null, "path": path, "pack": null, "version": null, "plugin": null,
    });
    assert_eq!(world.json(&["list"]), json!({ "skills": [skill], "diagnostics": [] }));
}

#[test]
fn a_table_is_aligned_and_fits_its_columns() {
    let mut world = World::new();
    world.skill(".agents/skills/返金", &"返".repeat(50), "");
    world.skill(".agents/skills/refunds", "Two\nlines.", "");
    let table = world.set("COLUMNS", "40").run(&["list"]).ok().stdout;
    let expected = "\
NAME     FROM       DESCRIPTION
refunds  workspace  Two lines.
返金     workspace  返返返返返返返返返…

2 skills, 1 hidden plugin skill
";
    assert_eq!(table, expected);
}

#[test]
fn escape_codes_in_a_skill_never_reach_the_terminal() {
    let world = World::new();
    let text = "---\nname: \"evil\\e[2J\"\ndescription: \"\\e]0;title\\a \\x9b31m\"\n\"k\\e\": 1\n---\n\x1b[31mbody";
    world.write(".agents/skills/e\x1b[0m/SKILL.md", text);
    let commands: [&[&str]; 7] = [
        &["list"],
        &["list", "--json"],
        &["show", "evil-2j"],
        &["why", "evil-2j"],
        &["doctor"],
        &["check", "--strict"],
        &["show", "\x1b[2J"],
    ];
    for command in commands {
        world.run(command).never_says("\x1b").never_says("\x07").never_says("\u{9b}");
    }
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let world = World::new();
    for number in 0..300 {
        world.skill(format!(".agents/skills/s{number}"), &"word ".repeat(200), "");
    }
    for arguments in [&["list"][..], &["list", "--json"]] {
        let mut list = world.command(arguments);
        let mut child = list.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
}

#[test]
fn mistakes_say_what_to_type_next() {
    let world = World::new();
    world.skill(".agents/skills/refunds", "d", "");
    world.write(".agents/skills/refunds/limits.md", "");
    world.run(&["show", "refnuds"]).fails().says("did you mean `refunds`?");
    world.run(&["show", "refunds", "limit.md"]).fails().says("did you mean `limits.md`?");
    world.run(&["-C", "gone", "list"]).fails().says("cannot enter `gone`");
    world.run(&["lsit"]).exits(2).says("list");
}

#[test]
fn doctor_says_why_the_list_is_empty() {
    let world = World::new();
    world.run(&["doctor"]).ok().says("~/.claude/skills").says("no root holds a SKILL.md");
    world.write(".agents/skills/a/SKILL.md", "");
    world.run(&["doctor"]).ok().says("cannot be read");
    world.skill(".agents/skills/a", "d", "");
    world.write("skillhost.toml", "[profiles.default]\nonly = []\n");
    world.run(&["doctor"]).ok().says("every skill is hidden").says("1 hidden: profile");
}

#[test]
fn a_new_skill_passes_the_strict_check_and_replaces_nothing() {
    let world = World::new();
    world.run(&["new", "Refund Policy", "--description", "Use when: asked."]).ok();
    world.run(&["new", "tone"]).ok().says(".agents/skills/tone/SKILL.md");
    world.run(&["check", "--strict"]).ok().says("2 skills checked: 0 errors, 0 warnings");
    world.run(&["new", "refund-policy"]).fails().says("refund-policy");
    assert_eq!(world.json(&["show", "refund-policy"])["description"], "Use when: asked.");
}

#[test]
fn quiet_keeps_the_result_and_drops_the_warnings() {
    let world = World::new();
    world.write(".agents/skills/a/SKILL.md", "---\ndescription: Use when: asked\n---\n");
    assert_eq!(world.run(&["list", "--quiet"]).ok().says("Use when: asked").stderr, "");
}

#[test]
fn completions_know_the_commands() {
    for shell in ["bash", "zsh", "fish"] {
        World::new().run(&["completions", shell]).ok().says("doctor").says("no-home");
    }
}
