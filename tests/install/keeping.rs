//! What the user put there stays as it is: modes, empty folders, comments, and links to other disks.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use skillhost::Profile;
use skillhost::format::ManifestEditor;
use skillhost_tests::Snapshot;

use crate::{Acme, BODY, REVIEW, User};

#[test]
fn an_update_keeps_modes_and_empty_folders() {
    let acme = Acme::new();
    let world = &acme.world;
    acme.tools.write("skills/review/run.sh", "").write("skills/deploy/old/gone.md", "");
    acme.release("1.0.1");
    world.sh("add tools").ok();
    world.write(".agents/skills/review/.env", "TOKEN=example");
    fs::create_dir_all(world.path(".agents/skills/deploy/out/empty")).unwrap();
    let path = |path: &str| world.path(".agents/skills").join(path);
    let private = [
        ("review/.env", 0o600),
        ("review/run.sh", 0o640),
        ("deploy/SKILL.md", 0o600),
        ("deploy/out", 0o700),
        ("deploy", 0o750),
    ];
    for (file, mode) in private {
        fs::set_permissions(path(file), PermissionsExt::from_mode(mode)).unwrap();
    }
    acme.tools.script("skills/review/run.sh", "#!/bin/sh").remove("skills/deploy/old");
    acme.release("1.1.0");

    world.sh("update").ok();
    let modes = private.map(|(file, _)| fs::metadata(path(file)).unwrap().mode() & 0o777);
    assert_eq!(modes, [0o600, 0o750, 0o600, 0o700, 0o750]);
    assert!(path("deploy/out/empty").is_dir() && !path("deploy/old").exists());
}

#[test]
fn the_skills_folder_may_be_on_another_disk() {
    let acme = Acme::new();
    let world = &acme.world;
    let device = |path: &std::path::Path| fs::metadata(path).unwrap().dev();
    let other = tempfile::tempdir_in("/dev/shm")
        .ok()
        .filter(|other| device(other.path()) != device(&world.home));
    let Some(other) = other else {
        return skillhost_tests::lacking("a second file system at /dev/shm");
    };
    world.link(world.home.join(".agents/skills"), other.path());
    let installed = other.path().join("review/SKILL.md");

    world.sh(&format!("add tools --global --registry {}", acme.index.url())).ok();
    fs::write(&installed, world.read(&installed).replace("First.", "Mine.")).unwrap();
    world.write(other.path().join("review/node_modules/kept.js"), "");
    acme.tools.skill("skills/review", &BODY.replace("Third.", "Newer."));
    acme.release("1.1.0");
    for command in ["update", "disable review", "enable review"] {
        world.sh(&format!("{command} --global")).ok().never_says("warning");
    }
    assert!(world.read(&installed).contains("Mine.\n\nSecond.\n\nNewer."));
    assert!(other.path().join("review/node_modules/kept.js").exists());
    world.sh("remove tools --global --force").ok();
    assert_eq!(fs::read_dir(other.path()).unwrap().count(), 0);
    assert!(Snapshot::of(world.home.join(".agents/.skillhost/backups")).holds("Mine."));
}

#[test]
fn edits_to_the_manifest_keep_every_comment_that_is_not_the_removed_entrys() {
    type Change = fn(&mut ManifestEditor);
    let cases: [(&str, Change, &str); 8] = [
        (
            "\u{FEFF}[skills]\ndisabled = []\n",
            |editor| editor.set_disabled("a", true),
            "\u{FEFF}[skills]\ndisabled = [\"a\"]\n",
        ),
        (
            "# Our skills.\n[profiles.a]\nhide = []\n\n[install]\n",
            |editor| _ = editor.remove_profile("a"),
            "# Our skills.\n\n[install]\n",
        ),
        (
            "# Our skills.\n\n[profiles.a]\n",
            |editor| _ = editor.remove_profile("a"),
            "# Our skills.\n",
        ),
        (
            "[install]\n\n# Profiles\n\n# For a.\n[profiles.a]\n\n[profiles.b]\n",
            |editor| _ = editor.remove_profile("a"),
            "[install]\n\n# Profiles\n\n[profiles.b]\n",
        ),
        (
            "[dependencies]\n# Keep these sorted.\n\n# For a.\na = \"1\"\nb = \"1\"\n",
            |editor| _ = editor.remove_dependency("a"),
            "[dependencies]\n# Keep these sorted.\n\nb = \"1\"\n",
        ),
        (
            "[skills]\ndisabled = [\n  \"a\", # why a\n  \"b\", # why b\n  \"c\", # why c\n]\n",
            |editor| editor.set_disabled("b", false),
            "[skills]\ndisabled = [\n  \"a\", # why a\n  \"c\", # why c\n]\n",
        ),
        (
            "[skills]\ndisabled = [\"a\", \"b\", \"c\"]\n",
            |editor| ["a", "c"].into_iter().for_each(|name| editor.set_disabled(name, false)),
            "[skills]\ndisabled = [\"b\"]\n",
        ),
        (
            "[profiles.p]\nonly = [\n  # Core\n  \"a\", # why a\n  \"b\", # why b\n]\n",
            |editor| editor.set_profile("p", &Profile::new().only(["c", "a"])),
            "[profiles.p]\nonly = [\n  # Core\n  \"a\", # why a\n  \"c\",\n]\n",
        ),
    ];
    for (before, change, after) in cases {
        let mut editor = ManifestEditor::parse(before.as_bytes()).unwrap();
        change(&mut editor);
        assert_eq!(String::from_utf8(editor.to_bytes()).unwrap(), after);
    }
}

#[test]
fn a_removed_skills_name_is_no_longer_disabled_unless_another_has_it() {
    let Acme { world, .. } = &Acme::installed();
    world.skill(world.home.join(".agents/skills/deploy"), "At home.", "");
    world.sh("disable review").ok();
    world.sh("disable deploy").ok();
    world.sh("remove tools").ok();
    world.sh("add tools").ok().says("`deploy` is disabled");
    assert_eq!(world.listed(), ["review"]);
    assert!(world.has(REVIEW));
}
