//! The headers of a large root are kept in the cache, and that never shows in a result.

use std::fs::{self, File};
use std::path::PathBuf;
use std::thread::sleep;
use std::time::Duration;

use serde_json::json;
use skillhost::{Catalog, State};
use skillhost_tests::World;

/// A workspace whose headers are all stored, and the file that holds them.
fn stored_world() -> (World, PathBuf) {
    let world = World::new();
    for number in 0..150 {
        world.skill(format!(".agents/skills/skill-{number}"), "Old words.", "Body.");
    }
    world.write(".agents/skills/unnamed/SKILL.md", "---\ndescription: Has no name.\n---\n");
    world.skill(".agents/skills/group/nested", "Lies deeper.", "Body.");
    let gated = "---\ndescription: Gated.\nmetadata:\n  openclaw:\n    requires:\n      env: [NO_SUCH]\n---\n";
    world.write(".agents/skills/gated/SKILL.md", gated);
    world.write(".agents/skills/odd/SKILL.md", "---\ndescription: One.\ndescription: Two.\n---\n");
    // Files that have only just changed are not stored.
    sleep(Duration::from_millis(80));
    catalog(&world);
    let mut files = fs::read_dir(world.user().cache.join("headers-v3")).unwrap();
    let file = files.next().unwrap().unwrap().path();
    let stored = String::from_utf8_lossy(&fs::read(&file).unwrap()).into_owned();
    assert!(stored.contains("Old words.") && stored.contains("Lies deeper."));
    (world, file)
}

fn catalog(world: &World) -> Catalog {
    world.workspace().catalog().build().unwrap()
}

fn state(world: &World, name: &str) -> State {
    catalog(world).named(name).unwrap()[0].state()
}

#[test]
fn a_listing_is_the_same_with_the_cache_whole_damaged_blocked_or_gone() {
    let (world, file) = stored_world();
    let (bytes, written) = (fs::read(&file).unwrap(), file.metadata().unwrap().modified().unwrap());
    let expected = world.json(&["list", "--all"]);
    assert_eq!(expected["diagnostics"][0]["code"], "duplicate-key");
    assert_eq!(state(&world, "gated"), State::Hidden);
    assert_eq!(file.metadata().unwrap().modified().unwrap(), written);

    let at = bytes.windows(3).position(|it| it == b"Old").unwrap();
    let flipped = [&bytes[..at], b"Odd", &bytes[at + 3..]].concat();
    for damaged in [&flipped[..], &bytes[..bytes.len() / 2], b""] {
        fs::write(&file, damaged).unwrap();
        // The first may meet the damage too late to mend it.
        assert_eq!(world.json(&["list", "--all"]), expected);
        assert_eq!(world.json(&["list", "--all"]), expected);
        assert_eq!(fs::read(&file).unwrap(), bytes);
    }
    world.run(&["cache", "clean"]).ok();
    fs::create_dir(&file).unwrap();
    assert_eq!(world.json(&["list", "--all"]), expected);
}

#[test]
fn an_edit_shows_at_once_though_size_and_date_are_as_before() {
    let (world, _) = stored_world();
    let path = world.path(".agents/skills/skill-7/SKILL.md");
    let (text, date) = (world.read(&path), path.metadata().unwrap().modified().unwrap());
    // Faster than a disk's clock ticks.
    for round in 100..130 {
        fs::write(&path, text.replace("Old", &round.to_string())).unwrap();
        if cfg!(unix) {
            File::options().write(true).open(&path).unwrap().set_modified(date).unwrap();
        }
        let catalog = catalog(&world);
        assert_eq!(catalog.named("skill-7").unwrap()[0].description(), format!("{round} words."));
    }
}

#[test]
fn whatever_else_a_header_or_a_verdict_depends_on_shows_at_once() {
    let (world, _) = stored_world();
    fs::rename(world.path(".agents/skills/unnamed"), world.path(".agents/skills/moved")).unwrap();
    assert_eq!(state(&world, "moved"), State::Visible);

    let policy = ".agents/skills/skill-1/agents/openai.yaml";
    world.write(policy, "policy:\n  allow_implicit_invocation: false\n");
    assert_eq!(state(&world, "skill-1"), State::Manual);
    fs::remove_file(world.path(policy)).unwrap();
    assert_eq!(state(&world, "skill-1"), State::Visible);

    world.write(world.user().places().manifest(), "[limits]\ndepth = 1\n");
    assert!(catalog(&world).named("nested").is_err());
    fs::remove_file(world.user().places().manifest()).unwrap();
    world.skill(".agents/skills/group", "Now a skill.", "Body.");
    assert!(catalog(&world).named("nested").is_err());

    world.write("skillhost.toml", "[skills]\ndisabled = [\"skill-2\"]\n");
    assert_eq!(state(&world, "skill-2"), State::Hidden);
    world.write(world.user().places().manifest(), "[limits]\nskill-md-bytes = 10\n");
    assert!(catalog(&world).named("skill-3").is_err());
}

/// Everything that a catalog tells of its skills, with the cache and with an empty one.
#[track_caller]
fn assert_cache_does_not_show(world: &World) {
    let told = |catalog: Catalog| {
        let roots: Vec<_> = catalog.roots().collect();
        json!([catalog.all(), catalog.diagnostics(), roots, catalog.fingerprint()])
    };
    let empty = tempfile::tempdir().unwrap();
    let afresh = told(world.workspace().catalog().cache(empty.path()).build().unwrap());
    assert_eq!(told(catalog(world)), afresh);
    sleep(Duration::from_millis(60));
    for _ in 0..2 {
        assert_eq!(told(catalog(world)), afresh);
    }
}

#[test]
fn skills_that_come_and_go_keep_their_precedence() {
    let (world, _) = stored_world();
    let namesake = "---\nname: skill-5\ndescription: Another.\n---\n";
    for folder in ["z/SKILL.md", "a/deeper/SKILL.md", "skill-4x/SKILL.md", "loose.md"] {
        world.write(format!(".agents/skills/{folder}"), namesake);
        assert_cache_does_not_show(&world);
    }
    for gone in [0..1, 1..10, 10..100] {
        gone.for_each(|it| {
            fs::remove_dir_all(world.path(format!(".agents/skills/skill-{it}"))).unwrap();
        });
        assert_cache_does_not_show(&world);
    }
}

#[cfg(unix)]
#[test]
fn a_stored_skill_that_links_lead_to_counts_once_and_by_the_first_way() {
    for (link, target) in [
        (".claude/skills", "../.agents/skills"),
        (".claude/skills/skill-1", "../../.agents/skills/skill-1"),
        (".claude/skills/other/SKILL.md", "../../../.agents/skills/skill-1/SKILL.md"),
        (".agents/skills/alias", "unnamed"),
        (".agents/skills/zealous", "unnamed"),
        (".agents/skills/alias", "group"),
        (".agents/skills/zealous", "group/nested"),
        (".agents/skills/loose.md", "unnamed/SKILL.md"),
    ] {
        let (world, _) = stored_world();
        let count = catalog(&world).all().len();
        world.link(link, target);
        assert_cache_does_not_show(&world);
        assert_eq!(catalog(&world).all().len(), count, "{link}");
    }
}

#[test]
fn installs_show_at_once_also_in_a_large_pack_that_is_on_demand() {
    for flags in [&[][..], &["--on-demand"]] {
        let world = World::new();
        for number in 0..150 {
            world.skill(format!("pack/skills/skill-{number}"), "Old words.", "Body.");
        }
        world.run(&[&["add", "./pack"], flags].concat()).ok();
        assert_cache_does_not_show(&world);
        assert_eq!(catalog(&world).get("skill-7").unwrap().pack(), Some("pack"));

        world.skill("pack/skills/skill-7", "New words.", "Body.");
        world.run(&["update"]).ok();
        assert_eq!(catalog(&world).get("skill-7").unwrap().description(), "New words.");
        assert_cache_does_not_show(&world);

        world.run(&["disable", "skill-8"]).ok();
        assert_eq!(state(&world, "skill-8"), State::Hidden);
        assert_cache_does_not_show(&world);

        for about in ["One.", "Two."] {
            world.skill(".skillhost/on-demand/without-receipt", about, "Body.");
            assert_cache_does_not_show(&world);
        }

        world.write("skillhost.lock", "");
        assert_eq!(catalog(&world).diagnostics()[0].code, "out-of-sync");
    }
}
