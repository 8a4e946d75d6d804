//! Creating, editing and removing a skill.

use skillhost_tests::World;

use crate::browser::{Browser, CONTROL};
use crate::fixtures::{is_backed_up, mixed_world, snapshot};

const REFUNDS: &str = ".agents/skills/refunds/SKILL.md";

#[test]
fn a_skill_is_created_with_lints_as_you_type() {
    let world = mixed_world();
    let before = snapshot(&world);
    let Some(browser) = Browser::open(&world, "") else { return };
    browser.choose("New skill").click("#save").is_refused("#name", "needs a letter or a digit", "");
    browser.fill("#name", "Refunds").sees("#lints", "needs a description");
    browser.click("#save").is_refused("#description", "needs a description", "");
    browser.fill("#description", "Use when: we ship.").fill("#text", "See [this](gone.md).");
    browser.sees("#lints", "The link to gone.md");
    browser
        .fill("#text", "List **merged** work.")
        .sees("#lints", "Nothing to fix")
        .lists("#preview strong", &["merged"]);

    browser.click("#save").is_refused("#name", "already exists", "Refunds");
    assert_eq!(snapshot(&world), before);

    browser.fill("#name", "Release Notes").click("#save").sees("#notice", "Created release-notes");
    assert_eq!(
        world.read(".agents/skills/release-notes/SKILL.md"),
        "---\nname: release-notes\ndescription: \"Use when: we ship.\"\n---\n\nList **merged** work.\n"
    );
}

#[test]
fn an_edit_never_overwrites_what_changed_on_disk() {
    let world = mixed_world();
    let original = world.read(REFUNDS);
    let Some(browser) = Browser::open(&world, "skills/refunds") else { return };
    browser
        .click("#edit")
        .append("#text", "[Mine](gone.md).")
        .sees("#lints", "Line 8: The link to gone.md");
    browser.press(&[CONTROL, "s"]).sees("#notice", "Saved refunds").sees(".prose", "Mine.");
    assert_eq!(world.read(REFUNDS), format!("{original}[Mine](gone.md)."));

    browser.click("#edit").append("#text", " Also mine.");
    world.write(REFUNDS, format!("{original}Theirs."));
    for _ in 0..2 {
        browser.click("#save").is_refused("#text", "has changed on disk", "Also mine.");
    }
    assert_eq!(world.read(REFUNDS), format!("{original}Theirs."));

    browser.click(".problem summary").sees(".problem pre", "Theirs.");
    browser.click("#replace").sees("#notice", "Saved refunds");
    assert!(world.read(REFUNDS).ends_with("Also mine."));
}

#[test]
fn removing_asks_first_and_loses_nothing() {
    let world = World::new();
    world.run(&["add", "starter"]).ok();
    world.skill(".agents/skills/mine", "Written by hand.", "Precious.");
    let Some(browser) = Browser::open(&world, "skills/mine") else { return };
    browser.click("#remove").choose("Keep it").finds("!document.querySelector('dialog').open");
    assert!(world.path(".agents/skills/mine").exists());

    browser.click("#remove").click("dialog .primary").sees("#notice", ".skillhost/backups");
    assert!(is_backed_up(&world, "Precious."));

    browser
        .choose("commit-messages")
        .click("#remove")
        .click("dialog .primary")
        .sees("#notice", "Removed commit-messages");
    assert_eq!(world.listed(), ["authoring-skills", "reviewing-changes"]);
    world.run(&["verify"]).ok();
}
