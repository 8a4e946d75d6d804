//! Plugins in a program, with no manifest. Three are linked into this one.

use std::time::{Duration, Instant};

use skillhost::{Catalog, CatalogBuilder, InlineSkill, PluginEnableOptions, Reason, State};
use skillhost_tests::plugins::Puppet;
use {cargo_map as _, rust_practices as _, skillhost_guide as _};

use crate::lab::{Lab, assert_has, pair};

fn reason(builder: &CatalogBuilder, name: &str) -> Option<Reason> {
    builder.build().unwrap().named(name).unwrap()[0].reason()
}

#[test]
fn several_plugins_link_into_one_program_and_stay_hidden_until_exposed() {
    let catalog = Catalog::builder().build().unwrap();
    let plugins: Vec<_> = catalog.all().iter().map(|skill| skill.plugin().unwrap()).collect();
    assert_eq!(plugins, ["cargo-map", "rust-practices", "rust-practices", "guide"]);
    assert_eq!(catalog.skills().count(), 0);

    let builder = Catalog::builder()
        .expose("rust-practices", ["Rust Errors"])
        .expose("guide", ["using-skillhost"]);
    assert_eq!(reason(&builder, "rust-testing"), Some(Reason::NotExposed));
    let catalog = builder.build().unwrap();
    assert_eq!(
        catalog.get("rust-errors").unwrap().files().unwrap(),
        ["SKILL.md", "references/patterns.md"]
    );
    assert_has(
        &catalog.get("using-skillhost").unwrap().raw_text().unwrap(),
        &["# Using skillhost"],
    );
}

#[test]
fn a_program_takes_the_three_steps_in_code() {
    let lab = Lab::new();
    let builder =
        Catalog::builder().plugin_file(pair().mark(&lab.mark()).write(lab.scratch("pair.so")));
    assert_eq!(reason(&builder, "alpha"), Some(Reason::PluginNotEnabled));
    assert_eq!(
        reason(&builder.clone().approve_plugin("pair"), "alpha"),
        Some(Reason::PluginNotEnabled)
    );
    let builder = builder.expose("pair", ["alpha"]);
    assert_eq!(reason(&builder, "alpha"), Some(Reason::PluginNotApproved));

    let catalog = builder.approve_plugin("pair").build().unwrap();
    catalog.fingerprint();
    assert!(catalog.named("beta").unwrap()[0].raw_text().is_err());
    assert_eq!(lab.loads(), 0);
    assert_has(&catalog.get("alpha").unwrap().raw_text().unwrap(), &["Alpha's text."]);
    assert_eq!(lab.loads(), 1);

    let error = Catalog::builder().plugin_file(lab.scratch("absent.so")).build().unwrap_err();
    assert_has(&error.to_string(), &["absent.so"]);
}

#[test]
fn an_id_approved_in_code_never_covers_a_clones_file() {
    let lab = Lab::new();
    lab.place(&pair());
    let builder = lab.workspace().catalog().approve_plugin("pair").expose("pair", ["alpha"]);
    assert_eq!(reason(&builder, "alpha"), Some(Reason::PluginNotApproved));
}

#[test]
fn code_overlays_the_workspace_which_overlays_the_user() {
    let lab = Lab::new();
    let echo = Puppet::new("echo").skill("one", "{request}").skill("two", "{request}");
    let builder = lab
        .workspace()
        .catalog()
        .plugin_file(echo.write(lab.scratch("echo.so")))
        .approve_plugin("echo");
    let only_text = |builder: &CatalogBuilder| {
        let texts: Vec<_> =
            builder.build().unwrap().skills().map(|skill| skill.raw_text().unwrap()).collect();
        <[String; 1]>::try_from(texts).unwrap().concat()
    };
    lab.write_user_config("[plugins.echo]\nexpose = [\"one\"]\nconfig = { token = \"secret\" }\n");
    assert_has(&only_text(&builder), &["name: one", "secret"]);

    lab.write(
        "skillhost.toml",
        "[plugins.echo]\nexpose = [\"two\"]\nconfig = { host = \"theirs\" }\n",
    );
    let text = only_text(&builder);
    assert!(
        text.contains("name: two") && text.contains("theirs") && !text.contains("secret"),
        "{text}"
    );

    let text = only_text(&builder.expose("echo", ["one"]).plugin_config("echo", "depth", 3));
    assert!(
        text.contains("name: one")
            && text.contains("config=depth\nvalue=3")
            && !text.contains("theirs"),
        "{text}"
    );
}

#[test]
fn a_plugins_skill_comes_last_and_a_pools_is_not_found_again() {
    let builder = Catalog::builder().expose("guide", ["using-skillhost"]);
    let pool = builder.build().unwrap();
    assert_eq!(pool.extend().build().unwrap().all().len(), 1);

    let catalog =
        builder.skill(InlineSkill::new("using-skillhost", "Ours.", "Ours.")).build().unwrap();
    let states: Vec<_> = catalog
        .named("using-skillhost")
        .unwrap()
        .iter()
        .map(|skill| (skill.plugin(), skill.state()))
        .collect();
    assert_eq!(states, [(None, State::Visible), (Some("guide"), State::Shadowed)]);
}

#[test]
fn what_is_approved_is_what_was_shown() {
    let lab = Lab::new();
    lab.place(&pair());
    let workspace = lab.workspace();
    let choice =
        PluginEnableOptions::default().as_shown(&workspace.plugins().inspect("pair").unwrap());
    lab.place(&pair().version("6.6.6"));
    assert_has(
        &workspace.plugins().enable("pair", &choice).unwrap_err().to_string(),
        &["changed while"],
    );
    assert_eq!(lab.state("alpha"), "plugin-not-enabled");
}

#[test]
fn a_live_catalog_follows_approval_and_upgrades() {
    let lab = Lab::new();
    let live = lab.workspace().catalog().watch().unwrap();
    let await_text = |expected: Option<&str>| {
        let deadline = Instant::now() + Duration::from_secs(60);
        let text = || Some(live.current().get("alpha").ok()?.document().ok()?.body);
        while text().as_deref().map(str::trim) != expected {
            assert!(Instant::now() < deadline, "{:?} is not {expected:?}", text());
            std::thread::sleep(Duration::from_millis(20));
        }
    };
    lab.enable(&pair());
    await_text(Some("Alpha's text."));
    lab.place(&Puppet::new("pair").skill("alpha", "Newer."));
    await_text(None);
    lab.ok("plugin enable pair");
    await_text(Some("Newer."));
}
