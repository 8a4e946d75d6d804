//! Lints.

use skillhost_tests::World;

use crate::column;

fn codes(text: &str, flags: &[&str]) -> (Vec<String>, Option<i32>) {
    let world = World::new();
    world.write("refunds/SKILL.md", text);
    let run = world.run(&[&["check", "refunds", "--json"], flags].concat());
    (column(&run.json()["diagnostics"], "code"), run.code)
}

#[test]
fn strict_fails_what_lenient_only_mentions() {
    let skill = |yaml: &str| format!("---\n{yaml}\n---\nCheck the date.\n");
    let cases = [
        (skill("description: d"), "missing-name"),
        (skill("name: refunds"), "missing-description"),
        (skill("name: Refunds\ndescription: d"), "invalid-name"),
        (skill("name: other\ndescription: d"), "name-mismatch"),
        (skill("name: refunds\ndescription: Use when: asked"), "yaml-mended"),
        (skill(&format!("name: refunds\ndescription: {}", "é".repeat(1025))), "too-long"),
    ];
    for (text, code) in cases {
        assert_eq!(codes(&text, &[]), (vec![code.to_owned()], Some(0)));
        assert_eq!(codes(&text, &["--strict"]), (vec![code.to_owned()], Some(1)));
    }
    let extended = skill("name: refunds\ndescription: d\nmodel: small");
    assert_eq!(codes(&extended, &[]), (vec![], Some(0)));
    assert_eq!(codes(&extended, &["--strict"]), (vec!["unknown-key".to_owned()], Some(1)));
    let clean = skill(&format!("name: refunds\ndescription: {}", "é".repeat(1024)));
    assert_eq!(codes(&clean, &["--strict"]), (vec![], Some(0)));
}

#[test]
fn what_would_mislead_a_reviewer_or_a_model_is_flagged() {
    let with = |yaml, body| {
        codes(&format!("---\nname: refunds\ndescription: d\n{yaml}---\n{body}"), &[]).0
    };
    assert_eq!(with("", "Hi\u{E0041}\u{E0042}"), ["invisible-characters"]);
    assert_eq!(with("", "Hi \u{202E}ereht"), ["invisible-characters"]);
    assert_eq!(with("", "See [the limits](references/limits.md)."), ["broken-link"]);
    assert_eq!(with("disable-model-invokation: true\n", "Hi"), ["misspelt-key"]);
    assert!(with("", "A family 👩‍👩‍👧 and a heart ❤️").is_empty());
}

#[test]
fn a_finding_quotes_its_line() {
    let world = World::new();
    world.write(".agents/skills/a/SKILL.md", "---\nname: a\ndescription: Use when: asked\n---\nHi");
    world.write(".agents/skills/a/notes.md", "one\ntwo\u{202E}");
    let run =
        world.run(&["check"]).ok().says("a/SKILL.md:3:").says("3 | description: Use when: asked");
    run.says("a/notes.md:2:").says("two\\u{202e}").says("1 skill checked: 0 errors, 2 warnings");
}

#[test]
fn in_a_packs_repository_every_skill_folder_is_checked() {
    let world = World::new();
    world.write("notes.md", "Not a skill.");
    world.run(&["check"]).fails().says("there is no skill").says("skillhost new");
    world.write("skills/a/SKILL.md", "---\nname: a\n");
    world.run(&["check"]).fails().says("skills/a/SKILL.md:1:").says("never closed");
}

#[test]
fn no_advice_opens_the_gate() {
    let world = World::new();
    let skill = |yaml: &str| format!("---\nname: refunds\ndescription: d\n{yaml}\n---\nBody.\n");
    world.write("refunds/SKILL.md", skill("disable-model-invocation: true"));
    world.run(&["check", "refunds", "--strict"]).fails().never_says("put it under");
    let moved = skill("metadata:\n  disable-model-invocation: \"true\"");
    assert_eq!(codes(&moved, &[]).0, ["misspelt-key"]);
}

#[test]
fn a_mended_description_is_not_said_to_be_cut() {
    let text = "---\nname: refunds\ndescription: Use when: it breaks # really\n---\nBody.\n";
    assert_eq!(codes(text, &[]).0, ["yaml-mended"]);
}

#[test]
fn a_tab_is_named_as_the_cause() {
    let world = World::new();
    for yaml in ["description: d\nmetadata:\n\tauthor: acme", "description: >\n\tOne,\n\ttwo."] {
        world.write("refunds/SKILL.md", format!("---\nname: refunds\n{yaml}\n---\nBody.\n"));
        world.run(&["check", "refunds"]).ok().says("not tabs").never_says("quote it");
    }
}

#[test]
fn a_root_is_checked_and_a_skill_that_cannot_load_is_explained() {
    let world = World::new();
    world.write("extra/latin/SKILL.md", b"---\nname: caf\xE9\n---\n");
    world.run(&["check", "--root", "extra"]).fails().says("latin/SKILL.md");
    world.run(&["show", "latin", "--root", "extra"]).fails().says("latin/SKILL.md");
    world.run(&["why", "other", "--root", "extra"]).fails().never_says("latin/SKILL.md");
}
