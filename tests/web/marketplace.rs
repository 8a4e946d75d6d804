//! Browsing, searching and installing.

use serde_json::json;
use skillhost_tests::World;
use skillhost_tests::remote::{Fault, Forge, Serving};

use crate::browser::{Browser, DOWN, UP};
use crate::fixtures::world_using;

#[test]
fn a_pack_is_installed_with_one_click_or_at_a_chosen_version() {
    let forge = Forge::new();
    let index = forge.registry("index");
    for version in ["1.0.0", "1.1.0", "1.2.0"] {
        index.embed("sql", version, &[("queries", version), ("schemas", version)]).publish();
    }
    index.yank("sql", "1.2.0");
    let world = world_using(&index);
    let Some(browser) = Browser::open(&world, "marketplace") else { return };

    browser.sees(".tile", "acme · 1.1.0").click("[aria-label='Install starter']");
    browser.sees("#notice", "commit-messages").sees(".tile .pill", "Installed");

    browser.choose("sql").lists("#version option", &["1.1.0 (newest)", "1.0.0"]);
    browser.append("#version", DOWN).sees("#results", "2 skills in 1.0.0");
    browser.click("[aria-label='Install queries']").sees("#results", "you have 1.0.0");
    assert!(world.read(".agents/skills/queries/SKILL.md").ends_with("1.0.0\n"));
    assert!(!world.path(".agents/skills/schemas").exists());

    browser
        .append("#version", UP)
        .sees("#results", "2 skills in 1.1.0")
        .click("#install")
        .sees("#results", "you have 1.1.0");
    assert!(world.read(".agents/skills/schemas/SKILL.md").ends_with("1.1.0\n"));
    assert!(world.read("skillhost.toml").contains("^1.1.0"));
}

#[test]
fn a_search_asks_the_registries_and_skills_sh() {
    let forge = Forge::new();
    forge.repo("acme/tools").skill("commit-lint", "Check it.").skill("other", "Not this.").commit();
    forge.file(
        "api/search",
        json!({ "skills": [{ "name": "commit-lint", "source": "acme/tools", "installs": 12345 }] })
            .to_string(),
    );
    let server = forge.serve(Serving::default());
    let mut world = World::new();
    world.set("SKILLS_API_URL", server.origin()).set("GH_HOST", server.origin());
    let Some(browser) = Browser::open(&world, "marketplace") else { return };

    browser
        .sees(".tile", "starter")
        .fill("#q", "commit")
        .lists("#listing h2", &["community", "skills.sh"]);
    browser.sees("#listing", "acme/tools · 12,345 installs");
    browser
        .click("[aria-label='Install commit-lint']")
        .sees("#notice", "Installed commit-lint")
        .sees("#listing .pill", "Installed");
    browser
        .click("[aria-label='Install commit-messages']")
        .sees("#notice", "Installed commit-messages");
    assert_eq!(world.listed(), ["commit-lint", "commit-messages"]);

    server.fail("api/search", Fault::Html, usize::MAX);
    browser
        .go("marketplace?q=commit")
        .sees("#listing", "skills.sh was not searched")
        .lists("#listing h2", &["community"]);
}

#[test]
fn an_install_shows_its_progress_and_its_failure() {
    let forge = Forge::new();
    let (index, tools) = (forge.registry("index"), forge.repo("tools"));
    tools.skill("review", "Read the diff.").commit();
    let server = forge.serve(Serving::default());
    index.release("tools", "1.0.0", &tools).from(&server.url("tools")).publish();
    let world = world_using(&index);
    let Some(browser) = Browser::open(&world, "marketplace") else { return };

    server.fail("tools", Fault::Status(404), usize::MAX);
    browser.click("[aria-label='Install tools']").sees(".tile .problem", "404");
    server.heal();
    server.fail("tools", Fault::Silent, usize::MAX);
    browser
        .click("[aria-label='Install tools']")
        .sees(".tile .progress", &format!("Fetching {}", server.url("tools")));
}
