//! A real dylib's way through the three steps.

use std::env::consts::DLL_SUFFIX;

use skillhost_tests::World;
use skillhost_tests::plugins::Puppet;

use crate::browser::Browser;

const STEPS_DONE: &str = "#plugin-acme .done strong";

#[test]
fn a_plugin_is_approved_as_shown_and_each_skill_has_a_switch() {
    let world = World::new();
    let (file, mark) =
        (world.path(format!(".skillhost/plugins/acme{DLL_SUFFIX}")), world.root.join("ran"));
    let plugin = Puppet::new("acme").skill("alpha", "First.").skill("beta", "Second.").mark(&mark);
    plugin.write(&file);
    let Some(browser) = Browser::open(&world, "plugins") else { return };
    browser.lists(STEPS_DONE, &["Discovered"]).sees("#plugin-acme", "SHA-256");
    browser
        .choose("alpha")
        .sees("#why", "is not enabled")
        .choose("Open the plugins")
        .sees("h1", "Plugins");

    plugin.clone().version("1.0.1").write(&file);
    browser.click("#power-acme").sees(".problem", "has changed since this page was shown");
    assert!(!mark.exists());

    browser
        .go("plugins")
        .click("#power-acme")
        .lists(STEPS_DONE, &["Discovered", "Approved", "Exposed"]);
    assert_eq!(world.listed(), ["alpha", "beta"]);
    browser.click("#expose-acme-beta").sees("#plugin-acme", "1 of 2 skills");
    browser.finds("document.activeElement.matches('#expose-acme-beta[aria-checked=false]')");
    assert_eq!(world.listed(), ["alpha"]);
    browser.choose("alpha").sees(".prose", "First.").lists("#edit", &[]);

    plugin.skill("gamma", "Third.").write(&file);
    browser
        .go("plugins")
        .sees("#plugin-acme .pill", "Changed")
        .sees("#plugin-acme .facts", "gamma");
    browser
        .click("#power-acme")
        .sees("#plugin-acme .pill", "Enabled")
        .sees("#plugin-acme", "1 of 3 skills");
    browser.click("#power-acme").sees("#plugin-acme .pill", "Not approved");
    assert_eq!(world.listed(), [""; 0]);
}
