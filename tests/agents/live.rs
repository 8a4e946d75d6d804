use std::fs;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use skillhost::{Catalog, CatalogBuilder, CatalogUpdate, LiveCatalog};
use skillhost_tests::World;

use crate::support::*;

const PATIENCE: Duration = Duration::from_secs(60);

struct Watched {
    live: LiveCatalog,
    updates: Receiver<CatalogUpdate>,
}

impl Watched {
    fn new(builder: CatalogBuilder) -> Self {
        let (live, (sender, updates)) = (builder.watch().unwrap(), channel());
        live.subscribe(move |update| drop(sender.send(update.clone())));
        Self { live, updates }
    }

    /// Waits until the visible skills have exactly these descriptions.
    #[track_caller]
    fn shows(&self, descriptions: &[&str]) {
        let deadline = Instant::now() + PATIENCE;
        while !self
            .live
            .current()
            .visible()
            .map(|s| s.description())
            .eq(descriptions.iter().copied())
        {
            let update =
                self.updates.recv_timeout(deadline.saturating_duration_since(Instant::now()));
            assert!(update.is_ok(), "still {:?}, not {descriptions:?}", self.live.current());
        }
    }

    #[track_caller]
    fn announces(&self, is_wanted: fn(&CatalogUpdate) -> bool) {
        while !is_wanted(&self.updates.recv_timeout(PATIENCE).unwrap()) {}
    }
}

#[test]
fn skills_are_picked_up_as_they_come_change_and_go() {
    let world = World::new();
    let watched = Watched::new(world.workspace().catalog());
    for round in ["One.", "Two.", "Three."] {
        world.skill(".agents/skills/deep/er/tides", round, "");
        watched.shows(&[round]);
        world.skill(".agents/skills/deep/er/tides", "Edited.", "");
        watched.shows(&["Edited."]);
        fs::remove_dir_all(world.path(".agents")).unwrap();
        watched.shows(&[]);
    }
}

#[test]
fn a_conversation_follows_an_edit_to_the_body_alone() {
    let world = World::new();
    world.skill(".agents/skills/tone", "Tone.", "Be warm.");
    let watched = Watched::new(world.workspace().catalog());
    let mut chat = chat(&watched.live.current(), options().always(["tone"]));
    let draft = world.skill("draft/tone", "Tone.", "Be curt.");
    fs::rename(draft, world.path(".agents/skills/tone/SKILL.md")).unwrap();
    watched.announces(|update| matches!(update, CatalogUpdate::Skills(_)));
    assert_eq!(chat.set_catalog(&watched.live.current()).unwrap().changed, ["tone"]);
    assert_has(&chat.system_prompt(""), "Be curt.");
}

#[test]
fn the_gate_follows_the_manifest_and_the_users_config() {
    let world = World::new();
    world.skill(".agents/skills/a", "A.", "");
    world.skill("more/b", "B.", "");
    let watched = Watched::new(world.workspace().catalog());
    world.write("skillhost.toml", "discovery.roots = ['more']");
    watched.shows(&["A.", "B."]);
    world.skill("more/b", "B2.", "");
    watched.shows(&["A.", "B2."]);
    world.write(world.user().places().manifest(), "skills.disabled = ['a']");
    watched.shows(&["B2."]);
}

#[test]
fn a_broken_manifest_is_reported_and_keeps_the_gate_as_it_was() {
    let world = World::new();
    world.skill(".agents/skills/a", "A.", "");
    world.write("skillhost.toml", "skills.disabled = ['a']");
    let watched = Watched::new(world.workspace().catalog());
    fs::rename(world.write("draft", "skills.disabeld = ['a']"), world.path("skillhost.toml"))
        .unwrap();
    watched.announces(|update| matches!(update, CatalogUpdate::Failed(_)));
    assert_has(&watched.live.failure().unwrap().to_string(), "disabeld");
    assert_eq!(watched.live.current().visible().count(), 0);

    world.write("skillhost.toml", "");
    watched.shows(&["A."]);
    assert!(watched.live.failure().is_none());
}

#[test]
fn an_install_is_picked_up() {
    let world = World::new();
    world.skill(world.root.join("pack/tides"), "Installed.", "");
    let watched = Watched::new(world.workspace().catalog());
    world.run(&["add", "../pack"]).ok();
    watched.shows(&["Installed."]);
    world.run(&["disable", "tides"]).ok();
    watched.shows(&[]);
}

#[test]
fn enabling_a_plugin_is_picked_up() {
    let world = World::new();
    let watched = Watched::new(world.workspace().catalog());
    assert_eq!(watched.live.current().visible().count(), 0);
    world.run(&["plugin", "enable", "guide"]).ok();
    watched.announces(|update| {
        matches!(update, CatalogUpdate::Skills(now) if now.get_visible("using-skillhost").is_ok())
    });
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_may_be_moved() {
    let world = World::new();
    world.skill("v1/skills/a", "First.", "");
    world.skill("elsewhere/a", "Second.", "");
    world.link("v2/skills/a", world.path("elsewhere/a"));
    world.link("current", "v1");
    let watched = Watched::new(Catalog::builder().root(world.path("current/skills")));
    world.skill("v1/skills/a", "First, edited.", "");
    watched.shows(&["First, edited."]);

    world.link("next", "v2");
    fs::rename(world.path("next"), world.path("current")).unwrap();
    watched.shows(&["Second."]);
    world.skill("elsewhere/a", "Second, edited.", "");
    watched.shows(&["Second, edited."]);
}

#[test]
fn a_change_to_another_file_is_announced_as_such() {
    let world = World::new();
    world.skill(".agents/skills/a", "A.", "");
    let watched = Watched::new(world.workspace().catalog());
    // No catalog records this file, so only a watch that is in place can see it change.
    let update = (0..600).find_map(|round| {
        world.write(".agents/skills/a/notes.md", round.to_string());
        watched.updates.recv_timeout(Duration::from_millis(100)).ok()
    });
    assert!(matches!(update, Some(CatalogUpdate::Files(_))), "{update:?}");
}

#[test]
fn refresh_builds_at_once_and_dropping_ends_the_thread() {
    let world = World::new();
    let Watched { live, updates } = Watched::new(world.workspace().catalog());
    world.skill(".agents/skills/a", "A.", "");
    assert_eq!(names(live.refresh().unwrap().visible()), ["a"]);
    assert_eq!(names(live.current().visible()), ["a"]);

    drop(live);
    let end = std::iter::repeat_with(|| updates.recv_timeout(PATIENCE)).find_map(Result::err);
    assert_eq!(end, Some(RecvTimeoutError::Disconnected));
}
