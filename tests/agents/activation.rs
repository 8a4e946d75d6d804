use skillhost::{Error, InlineSkill, Profile};
use skillhost_tests::World;

use crate::support::*;

#[test]
fn a_manual_skill_exists_for_the_model_only_while_the_program_has_it_active() {
    let mut chat = chat(&shop(), options());
    assert!(read(&mut chat, "deploy", "steps.md").is_error);
    chat.activate("deploy", "v2").unwrap();
    assert_has(&chat.system_prompt(""), "Ship v2.");
    assert_has(&read(&mut chat, "deploy", "steps.md").text, "Tag first.");

    assert!(chat.deactivate("Deploy") && !chat.deactivate("deploy"));
    assert_lacks(&chat.system_prompt(""), "deploy");
    assert!(read(&mut chat, "deploy", "steps.md").is_error && load(&mut chat, "deploy").is_error);
}

#[test]
fn invoking_returns_the_text_and_leaves_the_prompt_alone() {
    let mut chat = chat(&shop(), options());
    let before = chat.system_prompt("");
    assert_has(&chat.invoke("deploy", "v1").unwrap(), "Ship v1.");
    assert_has(&chat.invoke("deploy", "v2").unwrap(), "Ship v2.");
    assert_eq!((chat.system_prompt(""), names(chat.active())), (before, vec!["deploy"]));
}

#[test]
fn a_hidden_skill_cannot_be_activated() {
    let hiding = shop().extend().profile(Profile::new().hide(["tone"])).build().unwrap();
    let mut chat = chat(&hiding, options());
    assert!(matches!(chat.activate("tone", ""), Err(Error::Unavailable { .. })));
    assert!(chat.raw_text("tone").is_err());
}

#[test]
fn a_deactivated_skill_loads_again_and_an_always_on_one_stays() {
    let mut chat = chat(&shop(), options().always(["tone"]));
    load(&mut chat, "refunds");
    assert_eq!(names(chat.available()), [""; 0]);
    assert!(chat.deactivate("refunds") && !chat.deactivate("tone"));
    assert_eq!((names(chat.active()), names(chat.available())), (vec!["tone"], vec!["refunds"]));
    assert_has(&load(&mut chat, "refunds").text, "Check the date.");
}

#[test]
fn arguments_are_filled_in_by_claude_codes_rules() {
    let cases = [
        ("Fix $ARGUMENTS now", "a 'b c'", "Fix a 'b c' now"),
        ("$0: $1,000, $0.25 or $1.", "a b", "a: $1,000, $0.25 or b."),
        ("$1 then $ARGUMENTS[0]", "a 'b c'", "b c then a"),
        ("$0 costs $5, $ARGUMENTS[9]", "tea", "tea costs $5, $ARGUMENTS[9]"),
        ("$issue on $base-branch, $issues", "7 main", "7 on main, $issues"),
        ("[$base-branch]", "7", "[]"),
        (r"\$0 \\$0 \$HOME \$ARGUMENTS", "a", r"$0 \\a \$HOME $ARGUMENTS"),
        ("No placeholder.", "a b", "No placeholder.\n\nARGUMENTS: a b"),
        ("[$ARGUMENTS]", "", "[]"),
        ("$ARGUMENTS", "$0 $ARGUMENTS", "$0 $ARGUMENTS"),
        ("$0|$1", "it's fine", "it's|fine"),
        ("$0|$1", "#42 high", "#42|high"),
        ("$99999999999999999999 $ é{", "", "$99999999999999999999 $ é{"),
    ];
    for (body, arguments, expected) in cases {
        let text =
            format!("---\nname: s\ndescription: D.\narguments: issue base-branch\n---\n{body}");
        let mut chat = chat(&catalog([InlineSkill::from_markdown(text)]), options());
        let filled = chat.invoke("s", arguments).unwrap();
        assert_has(&filled, &format!("D.\n\n{expected}\n</skill_content>"));
    }
}

#[test]
fn arguments_cannot_multiply_past_the_limit() {
    let mut chat = chat(&catalog([manual("echo", &"$ARGUMENTS ".repeat(100_000))]), options());
    assert!(matches!(chat.invoke("echo", &"x".repeat(100_000)), Err(Error::Limit { .. })));
}

#[test]
fn inline_commands_are_never_run() {
    let world = World::new();
    let body = format!("!`touch {0}`\n```!\ntouch {0}\n```", world.path("ran").display());
    let mut chat = chat(&catalog([manual("shell", &body)]), options());
    assert_has(&chat.invoke("shell", "").unwrap(), &body);
    assert!(!world.path("ran").exists());
}

#[test]
fn the_program_gets_raw_text_and_the_folders_of_active_skills() {
    let world = World::new();
    let file = world.skill(".agents/skills/tides", "Tides.", "Use $ARGUMENTS.");
    world.skill(".agents/skills/winds", "Winds.", "");
    let catalog = world.workspace().catalog().markdown("# Inline\nNo folder.").build().unwrap();
    let mut chat = chat(&catalog, options().always(["inline"]));
    assert_eq!(chat.raw_text("tides").unwrap(), world.read(&file));
    load(&mut chat, "tides");
    assert_eq!(chat.folders().unwrap(), [file.parent().unwrap()]);
}

#[test]
fn a_folder_that_holds_other_skills_is_not_handed_out() {
    let world = World::new();
    world.skill("top", "At the top of its root.", "");
    let folders = || {
        let pool = world.workspace().catalog().root(world.path("top"));
        let pool = pool.profile(Profile::new().only(["top"])).build().unwrap();
        chat(&pool.extend().build().unwrap(), options().all_always()).folders().unwrap()
    };
    assert_eq!(folders(), [world.path("top")]);
    world.skill("top/hidden", "Not for this profile.", "");
    assert!(folders().is_empty());
}

#[test]
fn after_a_compaction_it_gives_back_what_was_only_in_the_chat() {
    let mut chat = chat(&shop(), options().always(["tone"]));
    assert_eq!(chat.active_text(), "");
    let given = [load(&mut chat, "refunds").text, chat.invoke("deploy", "v3").unwrap()];
    assert_eq!(chat.active_text(), given.join("\n\n"));
}
