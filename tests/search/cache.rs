//! The index in the cache: kept, updated, shared, and replaced when it is damaged.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use skillhost::{Catalog, CatalogBuilder, InlineSkill, Profile};
use skillhost_tests::{World, checkout};

use crate::{found, skills};

fn harbour() -> World {
    let world = World::new();
    world.skill(".agents/skills/tides", "Tide tables.", "Follow the moon.");
    world.skill(".agents/skills/knots", "Ties ropes.", "Prefer the bowline.");
    world
}

/// Waits first, since a file that has only just changed is not stored.
fn builder(world: &World) -> CatalogBuilder {
    std::thread::sleep(std::time::Duration::from_millis(60));
    Catalog::builder().root(world.path(".agents/skills")).cache(world.root.join("cache"))
}

#[track_caller]
fn search(world: &World, query: &str) -> Vec<String> {
    found(&builder(world).build().unwrap(), query)
}

fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path());
    files.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

fn index(world: &World) -> BTreeMap<PathBuf, Vec<u8>> {
    files(&world.root.join("cache/search-v4"))
}

#[test]
fn a_warm_search_reads_no_body_and_writes_nothing() {
    let world = harbour();
    search(&world, "moon");
    let (before, catalog) = (index(&world), builder(&world).build().unwrap());
    fs::remove_dir_all(world.path(".agents")).unwrap();
    assert_eq!(found(&catalog, "moon"), ["tides"]);
    assert!(index(&world) == before);
}

#[test]
fn an_edit_is_found_though_size_and_date_are_as_before() {
    let world = harbour();
    let (builder, path) = (builder(&world), world.path(".agents/skills/tides/SKILL.md"));
    let (text, date) = (world.read(&path), path.metadata().unwrap().modified().unwrap());
    // Faster than a disk's clock ticks.
    for round in 100..130 {
        fs::write(&path, text.replace("moon", &format!("m{round}"))).unwrap();
        if cfg!(unix) {
            fs::File::options().write(true).open(&path).unwrap().set_modified(date).unwrap();
        }
        assert_eq!(found(&builder.build().unwrap(), &format!("m{round}")), ["tides"]);
    }
}

/// Large enough for several segments, each of which stays open.
#[test]
fn a_large_index_that_is_damaged_while_in_use_is_made_again() {
    let world = World::new();
    let words = |number: usize| (0..60).map(move |word| format!("w{number}x{word} "));
    let all = (0..2_100).map(|number| {
        InlineSkill::new(&format!("skill-{number}"), "Words.", &words(number).collect::<String>())
    });
    let catalog = builder(&world).skills(all).build().unwrap();
    assert_eq!(found(&catalog, "w2099x59"), ["skill-2099"]);
    let whole = index(&world);
    assert!(whole.keys().filter(|path| path.extension().unwrap() == "segment").count() > 1);
    for (path, bytes) in &whole {
        fs::write(path, vec![0xFF; bytes.len()]).unwrap();
    }
    assert_eq!(found(&catalog, "w7x7 w2050x1"), ["skill-2050", "skill-7"]);
    assert!(index(&world) == whole);
}

#[test]
fn small_segments_are_merged_without_reading_their_skills() {
    let world = harbour();
    let before = builder(&world).build().unwrap().search("follow the moon", 9).unwrap();
    for number in 0..20 {
        let added = (0..=number).map(|it| InlineSkill::new(&format!("new{it}"), "New.", "Text."));
        let catalog = builder(&world).skills(added).profile(Profile::new().only(["new*"]));
        assert_eq!(found(&catalog.build().unwrap(), &format!("new{number}")).len(), 1);
    }
    assert!(index(&world).len() <= 10);
    let catalog = builder(&world).build().unwrap();
    fs::remove_dir_all(world.path(".agents")).unwrap();
    let after = catalog.search("follow the moon", 9).unwrap();
    assert_eq!((after.len(), after[0].score), (1, before[0].score));
}

#[test]
fn edits_additions_and_removals_are_seen_at_once_and_only_they_are_read() {
    let world = harbour();
    world.skill(".agents/skills/nets", "Mends nets.", "Use twine.");
    search(&world, "moon");
    world.skill(".agents/skills/tides", "Tide tables.", "Follow the star.");
    world.skill(".agents/skills/sails", "Trims sails.", "Watch the wind.");
    fs::remove_dir_all(world.path(".agents/skills/nets")).unwrap();

    let catalog = builder(&world).build().unwrap();
    fs::remove_dir_all(world.path(".agents/skills/knots")).unwrap();
    assert_eq!(found(&catalog, "moon twine"), [""; 0]);
    assert_eq!(found(&catalog, "star"), ["tides"]);
    assert_eq!(found(&catalog, "wind"), ["sails"]);
    assert_eq!(found(&catalog, "bowline"), ["knots"]);
}

#[test]
fn many_edits_do_not_grow_the_index() {
    let world = harbour();
    let size = || index(&world).values().map(Vec::len).sum::<usize>();
    let edit = |round: usize| {
        world.skill(".agents/skills/tides", "Tide tables.", &format!("Round{round}x."));
        assert_eq!(search(&world, &format!("round{round}x")), ["tides"]);
    };
    (0..3).for_each(edit);
    let early = size();
    (3..20).for_each(edit);
    assert!(size() < 2 * early, "{} after {early}", size());
}

#[test]
fn profiles_share_one_index_and_do_not_evict_each_other() {
    let world = harbour();
    let only = |name: &str| {
        found(
            &builder(&world).profile(Profile::new().only([name])).build().unwrap(),
            "moon bowline",
        )
    };
    assert_eq!([only("tides"), only("knots")], [["tides"], ["knots"]]);
    let before = index(&world);
    assert_eq!([only("tides"), only("knots")], [["tides"], ["knots"]]);
    assert!(index(&world) == before);
}

#[test]
fn a_file_that_was_unreadable_for_a_moment_is_indexed_later() {
    let world = harbour();
    let catalog = builder(&world).build().unwrap();
    fs::rename(world.path(".agents/skills/tides"), world.path("away")).unwrap();
    assert_eq!(found(&catalog, "tables"), ["tides"]);
    fs::rename(world.path("away"), world.path(".agents/skills/tides")).unwrap();
    assert_eq!(search(&world, "moon"), ["tides"]);
}

#[test]
fn a_file_that_took_another_s_place_for_a_moment_is_not_stored_as_that_one() {
    let world = harbour();
    let (tides, away) = (world.path(".agents/skills/tides"), world.path("away"));
    let catalog = builder(&world).build().unwrap();
    fs::rename(&tides, &away).unwrap();
    world.skill(".agents/skills/tides", "Tide tables.", "Follow the star.");
    assert_eq!(found(&catalog, "tables"), ["tides"]);
    fs::remove_dir_all(&tides).unwrap();
    fs::rename(&away, &tides).unwrap();
    assert_eq!(search(&world, "moon"), ["tides"]);
}

#[test]
fn any_damage_to_any_file_is_repaired() {
    let world = harbour();
    search(&world, "moon");
    let whole = index(&world);
    type Damage = fn(&[u8]) -> Option<Vec<u8>>;
    let damages: [Damage; 6] = [
        |_| None,
        |_| Some(Vec::new()),
        |_| Some(b"short".to_vec()),
        |bytes| Some(bytes[..bytes.len() / 2].to_vec()),
        |bytes| Some(bytes.iter().enumerate().map(|(at, byte)| byte ^ u8::from(at == 1)).collect()),
        |bytes| Some(String::from_utf8_lossy(bytes).replace("moon", "noon").into()),
    ];
    for (path, bytes) in &whole {
        for damage in damages {
            fs::remove_dir_all(world.root.join("cache")).unwrap();
            whole.iter().for_each(|(path, bytes)| drop(world.write(path, bytes)));
            match damage(bytes) {
                Some(damaged) => fs::write(path, damaged).unwrap(),
                None => fs::remove_file(path).unwrap(),
            }
            assert_eq!(search(&world, "moon bowline").len(), 2, "{path:?}");
            let repaired = index(&world);
            assert_eq!(search(&world, "moon"), ["tides"], "{path:?}");
            assert!(index(&world) == repaired, "{path:?} is repaired again and again");
        }
    }
}

/// Permissions do not stop root, so these caches are unwritable by their shape.
#[test]
fn a_cache_that_cannot_be_written_is_no_obstacle() {
    let world = harbour();
    world.write(world.root.join("cache"), "a file");
    assert_eq!(search(&world, "moon"), ["tides"]);

    fs::remove_file(world.root.join("cache")).unwrap();
    search(&world, "moon");
    let is_lock = |path: &PathBuf| path.parent().unwrap().ends_with("search-v4");
    let lock = index(&world).into_keys().find(is_lock).unwrap();
    fs::remove_file(&lock).unwrap();
    fs::create_dir(&lock).unwrap();
    world.skill(".agents/skills/tides", "Tide tables.", "Follow the star.");
    let (before, catalog) = (index(&world), builder(&world).build().unwrap());
    fs::remove_dir_all(world.path(".agents/skills/knots")).unwrap();
    assert_eq!(found(&catalog, "moon star"), ["tides"]);
    assert_eq!(found(&catalog, "moon bowline"), ["knots"]);
    assert!(index(&world) == before);
}

#[test]
fn parallel_processes_share_a_cold_cache_while_skills_are_added() {
    let world = harbour();
    let start = |number: usize| {
        let staged = world.skill(format!("new/new{number}"), "New.", &format!("Word{number}x."));
        fs::rename(staged.parent().unwrap(), world.path(format!(".agents/skills/new{number}")))
            .unwrap();
        let mut find = world.command(&["find", "--json", &format!("word{number}x")]);
        find.stdout(Stdio::piped()).spawn().unwrap()
    };
    let children: Vec<_> = (0..12).map(start).collect();
    for (number, child) in children.into_iter().enumerate() {
        let output = child.wait_with_output().unwrap();
        let hits: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(hits["skills"][0]["name"], format!("new{number}"));
    }
}

/// Puts a stored index of one skill in the cache, searches that skill, and returns the index's folder.
fn search_with_stored(world: &World, format: &str) -> PathBuf {
    // The folder of a catalog with no roots.
    let folder = world.root.join("cache").join(format).join("e3b0c44298fc1c149afbf4c8996fb924");
    for (path, bytes) in files(&checkout().join("tests/fixtures").join(format)) {
        world.write(folder.join(path.file_name().unwrap()), bytes);
    }
    let before = files(&folder);
    let catalog = skills(&[("tides", "Tide tables.", "Following the moon. 潮汐")]);
    let catalog = catalog.cache(world.root.join("cache")).build().unwrap();
    for query in ["table", "followed", "潮汐", "tide tables"] {
        assert_eq!(found(&catalog, query), ["tides"]);
    }
    assert!(files(&folder) == before);
    folder
}

/// The release that wrote it may still be using it.
#[test]
fn an_index_of_the_first_format_is_left_as_it_is_beside_a_new_one() {
    let world = World::new();
    search_with_stored(&world, "search-v1");
    assert!(!index(&world).is_empty());
}

#[test]
fn an_index_of_the_current_format_is_used_as_it_is() {
    let world = World::new();
    let folder = search_with_stored(&world, "search-v4");
    assert!(index(&world) == files(&folder));
}
