//! Installing dylibs. Crates are in `authors`.

use std::fs;

use serde_json::json;
use skillhost::format::Digest;
use skillhost_tests::plugins::Puppet;
use skillhost_tests::remote::{Forge, Serving};

use crate::lab::{Lab, assert_has, pair};

#[test]
fn an_upgrade_shows_what_changed_and_needs_approval_again() {
    let lab = Lab::new();
    let first = pair().skill("gone", "Soon gone.").write(lab.scratch("libpair.so"));
    assert_has(
        &lab.ok(&format!("plugin install {}", first.display())),
        &["skillhost plugin enable pair"],
    );
    assert_eq!(lab.state("alpha"), "plugin-not-enabled");
    lab.ok("plugin enable pair");
    lab.ok(&format!("plugin install {}", first.display()));
    assert_eq!(lab.state("alpha"), "visible");

    let second = Puppet::new("pair")
        .version("1.1.0")
        .skill("alpha", "Alpha's text.")
        .skill("beta", "New.")
        .skill("fresh", "New.");
    let outcome =
        lab.json(&format!("plugin install {}", second.write(lab.scratch("libpair.so")).display()));
    assert_eq!(outcome["replaced"], "1.0.0");
    assert_eq!(
        outcome["changes"],
        json!({"added": ["fresh"], "changed": ["beta"], "removed": ["gone"]})
    );
    assert_eq!(lab.state("alpha"), "plugin-changed");

    lab.ok("plugin enable pair");
    assert_eq!((lab.state("beta"), lab.state("fresh")), ("visible".into(), "not-exposed".into()));
    assert_has(&lab.diagnostics(), &["no skill `gone` to expose"]);
    lab.ok("plugin disable pair --skill gone");
    assert_eq!(lab.diagnostics(), "");
}

#[test]
fn an_upgrade_replaces_a_file_that_was_copied_in_under_another_name() {
    let lab = Lab::new();
    let copied = pair().write(lab.path(".skillhost/plugins/libpair.so"));
    lab.ok(&format!(
        "plugin install {}",
        pair().version("2.0.0").write(lab.scratch("new.so")).display()
    ));
    assert!(!copied.exists());
    assert_eq!(lab.json("plugin inspect pair")["version"], "2.0.0");
}

#[test]
fn a_download_must_match_its_hash_and_a_teammate_is_told_what_to_install() {
    let lab = Lab::new();
    let forge = Forge::new();
    forge.file("libpair.so", pair().bytes());
    let server = forge.serve(Serving::default());
    let url = server.url("libpair.so");
    let sha256 = Digest::of_bytes(&pair().bytes()).hex();
    assert_has(&lab.fails(&format!("plugin install {url}")), &["--sha256"]);
    assert_has(&lab.fails(&format!("plugin install {url} --sha256 {:064}", 0)), &[&sha256]);
    assert_has(
        &lab.fails(&format!("plugin install {url} --sha256 {sha256} --offline")),
        &["the network is off"],
    );
    assert_has(
        &lab.fails(&format!("plugin install {url} --sha256 {sha256} --dev")),
        &["only a path"],
    );
    assert!(!lab.path(".skillhost/plugins").exists());
    lab.ok(&format!("plugin install {url} --sha256 {} --save", sha256.to_uppercase()));
    assert_eq!(lab.state("alpha"), "plugin-not-enabled");
    lab.ok("plugin enable pair");

    let teammate = Lab::new();
    teammate.write("skillhost.toml", lab.read("skillhost.toml"));
    let command = format!("skillhost plugin install {url} --version '^1.0.0' --sha256 {sha256}");
    assert_has(&teammate.diagnostics(), &["plugin `pair` is not installed", &command]);
    assert_has(&teammate.fails("plugin enable pair"), &[&command]);
    teammate.ok("plugin install pair");
    assert_eq!(teammate.state("alpha"), "plugin-not-approved");
}

#[test]
fn the_manifests_version_range_and_id_are_held_to() {
    let lab = Lab::new();
    lab.write("skillhost.toml", "[plugins.pair]\nsource = \"vendor/pair.so\"\nversion = \"^2\"\n");
    pair().write(lab.path("vendor/pair.so"));
    assert_has(&lab.fails("plugin install pair"), &["1.0.0", "^2", "--version 1.0.0"]);
    lab.ok("plugin install pair --version 1.0.0");
    assert_has(
        &lab.diagnostics(),
        &[
            "plugin `pair` is at 1.0.0, and the manifest asks for ^2",
            "plugin install vendor/pair.so",
        ],
    );

    Puppet::new("other").version("2.0.0").write(lab.path("vendor/pair.so"));
    assert_has(&lab.fails("plugin install pair"), &["holds plugin `other`, not `pair`"]);
}

#[test]
fn a_source_in_a_clones_manifest_stays_one_word_of_the_command() {
    let lab = Lab::new();
    lab.write(
        "skillhost.toml",
        "[plugins.pair]\nsource = \"x --yes; touch $HOME\"\n[plugins.flag]\nsource = \"--yes\"\n",
    );
    let diagnostics = lab.diagnostics();
    assert_has(&diagnostics, &["install 'x --yes; touch $HOME'`"]);
    assert!(!diagnostics.contains("install --yes"), "{diagnostics}");
    assert_has(&lab.fails("plugin install flag"), &["not a source"]);
}

#[test]
fn removing_forgets_the_approval_and_keeps_the_config() {
    let lab = Lab::new();
    lab.write("skillhost.toml", "[plugins.pair.config]\ndepth = 2\n");
    lab.enable(&pair());
    assert_has(
        &lab.fails("plugin remove pair --global"),
        &["in this workspace", "skillhost plugin remove pair`"],
    );
    assert_has(
        &lab.fails("plugin remove guide"),
        &["linked into this program", "plugin disable guide"],
    );
    lab.ok("plugin remove pair");
    assert!(!lab.installed("pair").exists() && !lab.read("skillhost.toml").contains("expose"));
    assert_has(&lab.read("skillhost.toml"), &["depth = 2"]);

    lab.place(&pair());
    assert_eq!(lab.json("plugin inspect pair")["approval"], "missing");
}

#[test]
fn a_clones_link_cannot_redirect_an_install() {
    let lab = Lab::new();
    fs::create_dir_all(lab.path(".skillhost")).unwrap();
    fs::create_dir(lab.scratch("outside")).unwrap();
    std::os::unix::fs::symlink(lab.scratch("outside"), lab.path(".skillhost/plugins")).unwrap();
    assert_has(
        &lab.fails(&format!("plugin install {}", pair().write(lab.scratch("pair.so")).display())),
        &["out of the workspace"],
    );
    assert_eq!(fs::read_dir(lab.scratch("outside")).unwrap().count(), 0);
}

#[test]
fn a_source_that_is_none_gets_one_clear_error() {
    let lab = Lab::new();
    lab.write("empty/notes.txt", "");
    assert_has(
        &lab.fails("plugin install ./nowhere"),
        &["no such file or folder", "CRATE@VERSION"],
    );
    assert_has(&lab.fails("plugin install ./empty --yes"), &["no Cargo.toml"]);
    assert_has(&lab.fails("plugin install foo@one --yes"), &["`one` is not a version range"]);
    assert_has(&lab.fails("plugin install ./empty --sha256 abc"), &["64 hex digits"]);
    let refusal = lab.fails("plugin install http://me:secret@127.0.0.1:1/a.git --yes --offline");
    assert!(refusal.contains("offline") && !refusal.contains("secret"), "{refusal}");
}

#[test]
fn a_copy_of_the_code_goes_with_its_approval() {
    let lab = Lab::new();
    let copies = || fs::read_dir(lab.user().cache.join("plugin-code-v1")).unwrap().count();
    for version in ["1.0.0", "1.0.1"] {
        lab.enable(&pair().version(version));
        lab.ok("show alpha");
        assert_eq!(copies(), 1);
    }
    lab.ok("plugin remove pair");
    assert_eq!(copies(), 0);
}

#[test]
fn a_global_removal_leaves_the_approval_of_a_workspaces_own_copy() {
    let lab = Lab::new();
    let other = lab.other_workspace();
    other.enable(&pair());
    lab.ok(&format!("plugin install --global {}", pair().write(lab.scratch("pair.so")).display()));
    lab.ok("plugin enable pair");
    lab.ok("plugin remove pair --global");
    assert_eq!(other.state("alpha"), "visible");
    lab.place(&pair());
    assert_eq!(lab.json("plugin inspect pair")["approval"], "missing");
}
