//! Error codes, errors as JSON, and the diagnosis as data.

use serde_json::json;
use skillhost::{Hint, NewSkill, Reason, WhyEmpty};
use skillhost_tests::World;

#[test]
fn a_failure_is_json_on_standard_output_and_words_on_standard_error() {
    let world = World::new();
    world.skill(".agents/skills/refunds", "Handles refunds.", "");
    let run = world.run(&["show", "refund", "--json"]).fails();
    let error = json!({
        "code": "unknown-skill",
        "message": "there is no skill named `refund`",
        "hint": "did you mean `refunds`?",
    });
    assert_eq!(run.json(), json!({"error": error}));
    let plain = world.run(&["show", "refund"]).fails();
    assert_eq!((plain.stdout.as_str(), &plain.stderr), ("", &run.stderr));
}

#[test]
fn each_kind_of_failure_has_its_code() {
    let world = World::new();
    world.skill(".agents/skills/refunds", "Handles refunds.", "");
    world.skill(".agents/skills/off", "Is off.", "");
    world.write(".agents/skills/refunds/logo.png", [0xff, 0, 0xfe]);
    world.write("skillhost.toml", "[skills]\ndisabled = [\"off\"]\n");
    for (command, code) in [
        ("show off", "skill-unavailable"),
        ("show off --for-model", "unknown-skill"),
        ("show refunds nothing.md", "unknown-file"),
        ("show refunds ../off/SKILL.md", "invalid-path"),
        ("show refunds logo.png", "not-text"),
        ("list --profile nobody", "unknown-profile"),
        ("list -C nowhere", "io"),
        ("prompt --always off", "always-skill-unavailable"),
        ("new !!!", "no-name"),
        ("plugin inspect nothing", "unknown-plugin"),
    ] {
        let words: Vec<_> = command.split(' ').chain(["--json"]).collect();
        assert_eq!(world.run(&words).fails().json()["error"]["code"], code, "{command}");
    }
}

#[test]
fn a_wrapped_error_keeps_its_code() {
    let workspace = World::new();
    let error = workspace.workspace().create_skill(&NewSkill::new("a").description(" "));
    assert_eq!(error.unwrap_err().code(), "no-description");
}

#[test]
fn a_usage_error_is_json_only_when_json_was_asked_for() {
    let world = World::new();
    for words in [["--json", "list", "--al"], ["list", "--al", "--json"]] {
        let error = &world.run(&words).exits(2).says("Usage:").json()["error"];
        assert_eq!(error["code"], "usage");
        assert_eq!(error["message"], "unexpected argument '--al' found");
        assert_eq!(error["hint"], "a similar argument exists: '--all'");
    }
    assert_eq!(world.run(&["list", "--al"]).exits(2).stdout, "");
    assert_eq!(world.run(&["run", "--bad", "--", "jq", "--json"]).exits(2).stdout, "");
    world.run(&["--json", "--help"]).ok().never_says("\"error\"");
}

#[test]
fn help_starts_with_the_main_commands_however_it_is_asked_for() {
    let world = World::new();
    for arguments in [&["--help"][..], &["-h"], &["help"], &[]] {
        let run = world.run(arguments);
        run.says("<COMMAND>\n\nMain commands:\n  init ").says("completions").never_says("launch");
    }
    world.run(&["add", "--help"]).ok().says("Install a pack").never_says("Main commands");
}

#[test]
fn a_failure_after_a_result_adds_no_second_value() {
    let world = World::new();
    world.run(&["add", "starter"]).ok();
    world.write(".agents/skills/commit-messages/extra.md", "An edit.");
    let found = world.run(&["verify", "--json"]).fails().says("found 1 difference").json();
    assert!(found["drift"].is_array() && found.get("error").is_none(), "{found}");
}

#[test]
fn the_diagnosis_is_data() {
    let world = World::new();
    let diagnose = || {
        let workspace = world.workspace();
        workspace.diagnose(&workspace.catalog().build().unwrap()).unwrap()
    };
    assert_eq!((diagnose().empty, diagnose().manifest), (Some(WhyEmpty::NoneFound), None));
    world.write(".agents/skills/a/SKILL.md", "");
    assert_eq!(diagnose().empty, Some(WhyEmpty::Unreadable));
    world.skill(".agents/skills/a", "Does a.", "");
    assert_eq!((diagnose().empty, diagnose().usable), (None, 1));

    world.write("skillhost.toml", "[profiles.default]\nhide = [\"a\"]\nalways = [\"gone\"]\n");
    let diagnosis = diagnose();
    assert_eq!(diagnosis.empty, Some(WhyEmpty::AllHidden));
    assert_eq!(diagnosis.hidden[&Reason::Profile], 1);
    assert_eq!(diagnosis.diagnostics.last().unwrap().code, "no-prompt");
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_cannot_be_written_is_an_error() {
    let world = World::new();
    for argument in ["list", "--help", "--version"] {
        let full = std::fs::File::create("/dev/full").unwrap();
        let run = skillhost_tests::Run::of(world.command(&[argument]).stdout(full));
        run.fails().says("cannot print: No space left");
    }
}
