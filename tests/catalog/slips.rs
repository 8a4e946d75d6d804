//! A gating key that is out of place is honoured or reported.

use skillhost::{Catalog, State};
use skillhost_tests::World;

/// The state of a skill with this text, and the codes of its warnings.
fn read(text: &str) -> (State, String) {
    let world = World::new();
    // Long enough that a listing reads only the start.
    world.write("skills/deploy/SKILL.md", format!("{text}\n{}", "Push the button.\n".repeat(400)));
    let catalog = Catalog::builder().root(world.path("skills")).build().unwrap();
    let codes: Vec<_> = catalog.diagnostics().iter().map(|found| found.code).collect();
    (catalog.all()[0].state(), codes.join(" "))
}

#[test]
fn what_looks_like_frontmatter_closes_the_gate() {
    let keys = "name: deploy\ndescription: Deploys.\ndisable-model-invocation: true\n";
    for (text, code) in [
        (format!("<!-- generated -->\n---\n{keys}---"), "frontmatter-start"),
        (
            format!("\u{FEFF}<!--\n---\na\n-->\r\n\r\n<!-- b -->\r\n---\n{keys}---"),
            "frontmatter-start",
        ),
        (format!("# Deploy\n\n---\n{keys}---"), "unreadable-gate"),
        (format!("{keys}---"), "unreadable-gate"),
        (format!("----\n{keys}----"), "unreadable-gate"),
        (format!("```yaml\n{keys}```"), "unreadable-gate"),
        (format!("---\nname: deploy\ndescription: d\n---\n\n---\n{keys}---"), "unreadable-gate"),
        ("+++\ndisable_model_invocation = true\n+++".into(), "unreadable-gate"),
        (r#"{"name": "deploy", "disable-model-invocation": true}"#.into(), "unreadable-gate"),
    ] {
        assert_eq!(read(&text), (State::Manual, code.into()), "{text}");
    }
}

#[test]
fn a_rule_or_an_example_is_no_frontmatter() {
    for text in [
        "<!-- generated -->\n---\nA rule, then prose: like this.\n---",
        "<!-- generated -->\n\n---\n",
        "---\nname: deploy\ndescription: d\n---\nWrite this:\n\ndisable-model-invocation: true",
        "# Deploy\n\ndisable-model-invocation: false",
    ] {
        assert_eq!(read(text), (State::Visible, String::new()), "{text}");
    }
}

#[test]
fn requirements_count_under_each_name_that_openclaw_has_had() {
    let needs = "{requires: {bins: [no-such-program]}}";
    for key in ["openclaw", "clawdbot", "clawdis", "moltbot", "Clawdbot"] {
        let text = format!("---\ndescription: d\nmetadata: {{{key}: {needs}}}\n---");
        assert_eq!(read(&text), (State::Hidden, String::new()), "{key}");
    }
    let both = format!("---\nmetadata: {{openclaw: {{emoji: x}}, clawdbot: {needs}}}\n---");
    assert_eq!(read(&both).0, State::Hidden);
    let stray = format!("# Deploy\n---\nmetadata:\n  clawdbot: {needs}\n---");
    assert_eq!(read(&stray), (State::Hidden, "unreadable-gate".into()));
}

#[test]
fn a_listing_warns_of_a_key_that_has_no_effect() {
    for field in [
        "disableModelInvocation: true",
        "disable-model-invokation: true",
        "metadata: {disable-model-invocation: true}",
        "metadata: {openclaw: {disableModelInvocation: true}}",
        "requires: {bins: [jq]}",
        "metadata: {requires: {env: [TOKEN]}}",
        "openclaw: {os: [darwin]}",
    ] {
        let text = format!("---\ndescription: d\n{field}\n---");
        assert_eq!(read(&text).1, "misspelt-key", "{field}");
    }
}

#[test]
fn a_strict_check_says_which_agent_reads_a_key() {
    let world = World::new();
    world.write("a/SKILL.md", "---\nname: a\ndescription: d\nhooks: {}\n---\nText\n");
    world
        .run(&["check", "--strict", "a"])
        .fails()
        .says("Claude Code reads it")
        .never_says("`metadata`");
}

#[test]
fn a_skill_that_is_kept_back_is_not_read_as_a_file_of_the_one_around_it() {
    let world = World::new();
    for folder in ["book", "book/intro", "book/secret", "book/other"] {
        world.skill(format!(".agents/skills/{folder}"), "d", "Text.");
    }
    world.write(".agents/skills/book/secret/notes.md", "Notes.");
    let files = || world.json(&["show", "book"])["files"].to_string();
    let roots = "[discovery]\nroots = ['.agents/skills/book/other']\n";
    world.write(
        "skillhost.toml",
        format!("{roots}[skills]\ndisabled = ['secret']\n[profiles.default]\nonly = ['book']\n"),
    );
    assert_eq!(world.json(&["why", "other"])["skills"][0]["reason"], "profile");
    assert_eq!(files(), r#"["SKILL.md","intro/SKILL.md"]"#);
    let catalog = world.workspace().catalog().build().unwrap();
    for catalog in [catalog.extend().build().unwrap(), catalog] {
        let book = catalog.get("book").unwrap();
        assert!(book.read_file("intro/SKILL.md").is_ok());
        for path in ["secret/SKILL.md", "./secret/notes.md", "other/SKILL.md"] {
            assert!(book.read_file(path).is_err(), "{path}");
        }
    }
}
