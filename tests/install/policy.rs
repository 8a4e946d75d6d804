//! `[policy]`, in the workspace and in the user's config.

use skillhost_tests::World;
use skillhost_tests::remote::Forge;

use crate::{Acme, REVIEW, User, as_github, user_config};

#[test]
fn a_source_must_be_allowed_by_both_policies() {
    let (world, forge) = (World::new(), Forge::new());
    as_github(&world, &forge);
    for (repository, skill) in
        [("acme/tools", "one"), ("acme/more", "two"), ("acme-evil/tools", "three")]
    {
        forge.repo(repository).skill(skill, "").commit();
    }
    world.write("skillhost.toml", "[policy]\nallowed-sources = [\"github.com/acme\"]\n");
    user_config(&world, "[policy]\nallowed-sources = [\"github.com/*/tools\"]\n");
    world.sh("add acme/tools").ok();
    world.refuses("add acme-evil/tools", "the manifest's [policy]");
    world.refuses("add acme/more", "your own [policy]");
    world.refuses("add starter", "allowed-sources");
}

#[test]
fn a_lock_cannot_borrow_an_allowed_registrys_credit() {
    let acme = Acme::installed();
    let policy = format!("[policy]\nallowed-sources = [\"{}\"]\n", acme.index.url());
    let (honest, misled, strict) =
        (acme.world.colleague(), acme.world.colleague(), acme.world.colleague());
    user_config(&honest, &policy);
    honest.sh("sync").ok();

    let fork = acme.forge.repo("fork");
    fork.git(&["pull", "--quiet", &acme.tools.url()]);
    misled.edit("skillhost.lock", &acme.tools.url(), &fork.url());
    user_config(&misled, &policy);
    misled.refuses("sync", "allowed-sources");

    user_config(&strict, "[policy]\nallowed-sources = []\n");
    strict.refuses("sync --locked", "allowed-sources");
    strict.refuses("verify", "allowed-sources");
}

#[test]
fn a_version_that_is_too_new_is_passed_over_and_the_longer_wait_counts() {
    let (forge, world) = (Forge::new(), World::new());
    let (tools, index) = (forge.repo("tools"), forge.registry("index"));
    tools.skill("review", "Aged.").commit_at("2020-01-02T03:04:05Z");
    index.release("tools", "1.0.0", tools.tag("v1.0.0")).publish();
    tools.skill("review", "Fresh.").commit();
    index.release("tools", "1.1.0", tools.tag("v1.1.0")).publish();
    user_config(&world, "[policy]\nminimum-age-days = 7\n");
    world.write("skillhost.toml", "[policy]\nminimum-age-days = 0\n");

    let by_name = format!("--registry {}", index.url());
    world.refuses(&format!("add tools@1.1.0 {by_name}"), "less than 7 days old");
    world.refuses(&format!("add {}", tools.url()), "less than 7 days old");
    for source in [format!("tools {by_name}"), format!("{} --version 1", tools.url())] {
        world.sh(&format!("add {source}")).ok().says("passed over");
        world.sh("update").ok().says("passed over");
        assert!(world.read(REVIEW).contains("Aged."));
        world.sh("remove tools").ok();
    }
}
