//! Packs that require packs.

use serde_json::json;

use crate::{Acme, User};

/// Publishes a pack with one skill of its own name.
fn publish(acme: &Acme, pack: &str, version: &str, requires: &[(&str, &str)]) {
    let line = acme.index.embed(pack, version, &[(pack, version)]);
    requires.iter().fold(line, |line, (name, range)| line.requires(name, *range)).publish();
}

fn versions(acme: &Acme) -> Vec<String> {
    let lock = acme.world.workspace().project().unwrap().lock().unwrap();
    lock.packs
        .values()
        .map(|pack| format!("{} {}", pack.name, pack.version.as_ref().unwrap()))
        .collect()
}

#[test]
fn a_required_pack_comes_and_goes_with_the_one_that_needs_it() {
    let acme = Acme::new();
    publish(&acme, "tone", "1.0.0", &[("style", "*")]);
    publish(&acme, "tone", "2.0.0", &[]);
    publish(&acme, "style", "1.0.0", &[("tone", "^1")]);
    acme.world.sh("add style").ok();
    assert_eq!(versions(&acme), ["style 1.0.0", "tone 1.0.0"]);
    acme.world.colleague().sh("sync --locked").ok();
    acme.world.refuses("remove tone", "required by `style`");
    acme.world.sh("add tone").ok();
    acme.world.sh("remove tone").ok().says("`tone` stays");
    acme.world.sh("remove style").ok();
    assert!(acme.world.listed().is_empty());
}

#[test]
fn the_resolver_backs_off_to_versions_that_agree_and_moves_a_lock_only_if_it_must() {
    let acme = Acme::new();
    for version in ["1.0.0", "2.0.0"] {
        publish(&acme, "tone", version, &[]);
        publish(&acme, "style", version, &[("tone", &format!("^{version}"))]);
    }
    acme.world.sh("add tone@1").ok();
    acme.world.sh("add style").ok();
    assert_eq!(versions(&acme), ["style 1.0.0", "tone 1.0.0"]);
    publish(&acme, "tone", "1.5.0", &[]);
    publish(&acme, "voice", "1.0.0", &[("tone", "^1.5")]);
    acme.world.sh("add voice").ok().says("tone 1.0.0 -> 1.5.0");
}

#[test]
fn a_conflict_is_explained_in_the_ranges_that_people_wrote() {
    let acme = Acme::new();
    publish(&acme, "tone", "1.0.0", &[]);
    publish(&acme, "tone", "2.0.0", &[]);
    publish(&acme, "style", "1.0.0", &[("tone", "^1")]);
    publish(&acme, "voice", "1.0.0", &[("tone", "^2")]);
    publish(&acme, "broken", "1.0.0", &[("absent", "^1")]);
    acme.world.sh("add style").ok();
    let run = acme.world.refuses("add voice", "style 1.0.0 requires tone ^1");
    run.says("voice 1.0.0 requires tone ^2").says("skillhost.toml requires style ^1.0.0");
    acme.world.refuses("add broken", "requires absent ^1, which");
}

#[test]
fn a_requirement_resolves_in_its_own_registry_unless_it_names_another() {
    let acme = Acme::new();
    let other = acme.forge.registry("other");
    other.embed("tone", "1.0.0", &[("their-tone", "")]).publish();
    publish(&acme, "tone", "1.0.0", &[]);
    let line = acme.index.embed("style", "1.0.0", &[("style", "")]);
    line.requires("tone", json!({"version": "^1", "registry": other.url()})).publish();
    publish(&acme, "voice", "1.0.0", &[("starter", "*")]);
    acme.world.sh("add style").ok();
    assert_eq!(acme.world.listed(), ["style", "their-tone"]);
    acme.world.refuses("add voice", "does not list");
}
