//! The manifest, the lock, receipts and the journal, as they are stored and as people save them.

use std::fs;

use skillhost::format::{Lock, Manifest, Receipts};
use skillhost_tests::{Snapshot, World};

use crate::{Acme, User};

const MANIFEST: &str = include_str!("../fixtures/project-v1/skillhost.toml");
const LOCK: &str = include_str!("../fixtures/project-v1/skillhost.lock");
const RECEIPTS: &str = include_str!("../fixtures/project-v1/receipts.json");
const JOURNAL: &str = include_str!("../fixtures/project-v1/journal.json");

#[test]
fn files_of_the_first_format_are_read_and_written_back_the_same() {
    let manifest = Manifest::parse(MANIFEST.as_bytes()).unwrap();
    assert_eq!(manifest.dependencies["acme-style"].rename["review"], "acme-review");
    assert_eq!(Lock::parse(LOCK.as_bytes()).unwrap().to_string(), LOCK);
    let receipts = Receipts::parse(RECEIPTS.as_bytes()).unwrap();
    assert_ne!(
        receipts.skills["acme-review"].pristine,
        receipts.skills["acme-review"].skill.digest
    );
    assert_eq!(receipts.to_bytes(), RECEIPTS.trim().as_bytes());

    let world = World::new();
    world.write("skillhost.toml", MANIFEST);
    world.write("skillhost.lock", LOCK);
    world.sh("verify").fails().says("sql-style is not installed").never_says("does not match");
}

#[test]
fn a_journal_of_the_first_format_saves_what_was_caught_in_the_swap() {
    let world = World::new();
    world.write(".skillhost/staging/journal.json", JOURNAL);
    world.write(".skillhost/staging/0.new/SKILL.md", "Edited at the last moment.");
    world.sh("add starter").ok().says("Backed up your review");
    assert!(
        Snapshot::of(world.path(".skillhost/backups")).holds("last moment")
            && !world.has(".skillhost/staging")
    );
}

#[test]
fn a_manifest_and_a_lock_as_editors_save_them_read_the_same() {
    let Acme { world, .. } = &Acme::installed();
    type Saving = fn(&str) -> Vec<u8>;
    let savings: [Saving; 5] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{FEFF}{text}").into(),
        |text| {
            format!("\u{FEFF}{}", text.replace('\n', "\r\n"))
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| format!("\n\n{}", text.replace('\n', " \t\n\n")).into(),
        |text| text.trim_end().into(),
    ];
    for save in savings {
        let colleague = World::new();
        let files = ["skillhost.toml", "skillhost.lock"]
            .map(|file| (colleague.write(file, save(&world.read(file))), file));
        colleague.sh("sync --locked").ok();
        colleague.sh("verify").ok();
        for (path, file) in files {
            assert_eq!(fs::read(path).unwrap(), save(&world.read(file)));
        }
        colleague.sh("add commit-messages").ok();
        assert_eq!(colleague.listed(), ["commit-messages", "deploy", "review"]);
    }
}

#[test]
fn edits_keep_comments_order_and_line_endings() {
    let world = World::new();
    let written = "# Ours.\r\n[skills]\r\ndisabled = [\r\n  \"old\", # Why.\r\n]\r\n\r\n[dependencies]\r\n# Pinned.\r\nStarter = \"1.0.0\" # For now.\r\n";
    world.write("skillhost.toml", written);
    world.sh("sync").ok();
    world.sh("disable commit-messages").ok();
    world.sh("add starter@1.1.0").ok();
    let expected = written
        .replace("# Why.\r\n", "# Why.\r\n  \"commit-messages\",\r\n")
        .replace("\"1.0.0\"", "{ version = \"1.1.0\" }");
    assert_eq!(world.read("skillhost.toml"), expected);
}

#[test]
fn a_manifest_that_is_a_link_into_dotfiles_stays_one() {
    let world = World::new();
    let real = world.write(world.home.join("dotfiles/skillhost.toml"), "");
    world.link(world.user().places().manifest(), &real);
    world.sh("add starter --global").ok();
    assert!(world.user().places().manifest().is_symlink() && world.read(real).contains("starter"));
}

#[test]
fn the_lock_is_the_same_in_whatever_order_and_place_it_was_made() {
    let (one, other) = (World::new(), World::new());
    for (world, names) in [
        (&one, ["commit-messages", "authoring-skills"]),
        (&other, ["authoring-skills", "commit-messages"]),
    ] {
        names.into_iter().for_each(|name| _ = world.sh(&format!("add {name}")).ok());
    }
    assert_eq!(one.read("skillhost.lock"), other.read("skillhost.lock"));
}
