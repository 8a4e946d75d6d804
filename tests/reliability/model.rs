//! Random runs of commands and edits, against a simple model of what must be on disk.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use skillhost::{AddRequest, Project, RemoveOptions, SyncOptions, UpdateOptions};
use skillhost_tests::remote::{Forge, skill_md};
use skillhost_tests::{Snapshot, World};

/// Each is a pack with one skill of its own name.
const NAMES: [&str; 3] = ["ash", "birch", "cedar"];
const NEWEST: usize = 2;

#[derive(Clone, Debug)]
enum Step {
    Add {
        name: &'static str,
        version: usize,
        force: bool,
    },
    Remove {
        name: &'static str,
        force: bool,
    },
    /// Widens the range to any version, and updates.
    Update {
        name: &'static str,
        force: bool,
    },
    Sync {
        force: bool,
    },
    SetEnabled(&'static str, bool),
    /// Rewrites the line that upstream also changes, or one that it never does.
    Edit {
        name: &'static str,
        conflicting: bool,
    },
    Delete(&'static str),
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Skill {
    version: usize,
    own_line: Option<String>,
    shared_line: Option<String>,
    is_deleted: bool,
}

#[derive(Clone, Debug, Default)]
struct Model {
    skills: BTreeMap<&'static str, Skill>,
    disabled: BTreeSet<&'static str>,
    backed_up: Vec<String>,
}

impl Skill {
    fn body(&self) -> String {
        let shared = self.shared_line.clone().unwrap_or(format!("Version {}.", self.version));
        format!("{}\n\nBetween.\n\n{shared}", self.own_line.as_deref().unwrap_or("Untouched."))
    }

    fn is_edited(&self) -> bool {
        self.own_line.is_some() || self.shared_line.is_some()
    }

    fn reset(&mut self, backed_up: &mut Vec<String>) {
        backed_up.extend(self.own_line.take().into_iter().chain(self.shared_line.take()));
    }
}

impl Model {
    /// What must be after the step, or `None` if it must be refused.
    fn after(mut self, step: &Step, number: usize) -> Option<Self> {
        let backed_up = &mut self.backed_up;
        match *step {
            Step::Edit { name, conflicting } => {
                if let Some(skill) = self.skills.get_mut(name).filter(|skill| !skill.is_deleted) {
                    *if conflicting { &mut skill.shared_line } else { &mut skill.own_line } =
                        Some(format!("Edit {number}."));
                }
                return Some(self);
            }
            Step::Delete(name) => {
                if let Some(skill) = self.skills.get_mut(name) {
                    *skill = Skill { version: skill.version, is_deleted: true, ..Skill::default() };
                }
                return Some(self);
            }
            Step::SetEnabled(name, enabled) => {
                _ = if enabled { self.disabled.remove(name) } else { self.disabled.insert(name) };
                return Some(self);
            }
            Step::Add { name, version, force } => {
                let skill = self.skills.entry(name).or_default();
                if force {
                    skill.reset(backed_up);
                } else if skill.version != version && skill.shared_line.is_some() {
                    return None;
                }
                skill.version = version;
            }
            Step::Update { name, force } => {
                let skill = self.skills.get_mut(name)?;
                if skill.version != NEWEST && skill.shared_line.is_some() {
                    force.then(|| skill.reset(backed_up))?;
                }
                skill.version = NEWEST;
            }
            Step::Remove { name, force } => {
                self.skills
                    .remove(name)
                    .filter(|skill| force || !skill.is_edited())?
                    .reset(backed_up);
                self.disabled.remove(name);
            }
            Step::Sync { force } => {
                self.skills.values_mut().filter(|_| force).for_each(|skill| skill.reset(backed_up))
            }
        }
        self.skills.values_mut().for_each(|skill| skill.is_deleted = false);
        Some(self)
    }

    fn folder(&self, name: &str) -> String {
        format!(
            "{}/{name}",
            if self.disabled.contains(name) { ".skillhost/disabled" } else { ".agents/skills" }
        )
    }

    fn check(&self, world: &World, project: &Project) {
        for name in NAMES {
            let skill = self.skills.get(name).filter(|skill| !skill.is_deleted);
            let text = skill.map(|skill| skill_md(name, &skill.body()));
            let read =
                |folder: String| fs::read_to_string(world.path(folder).join("SKILL.md")).ok();
            assert_eq!(read(self.folder(name)), text, "{name}");
            let shown = text.filter(|_| !self.disabled.contains(name));
            for agent in [".agents", ".claude"] {
                assert_eq!(read(format!("{agent}/skills/{name}")), shown, "{name} in {agent}");
            }
        }
        let lock = project.lock().unwrap();
        let locked = lock
            .packs
            .values()
            .map(|pack| (pack.name.as_str(), pack.version.as_ref().unwrap().minor as usize));
        assert!(locked.eq(self.skills.iter().map(|(name, skill)| (*name, skill.version))));
        let drift = project.verify().unwrap().drift;
        let drifted = self.skills.iter().filter(|(_, skill)| skill.is_deleted || skill.is_edited());
        assert!(
            drift.iter().map(|drift| &drift.name).eq(drifted.map(|(name, _)| name)),
            "{drift:?}"
        );
        let backups = Snapshot::of(world.path(".skillhost/backups"));
        assert!(
            self.backed_up.iter().all(|line| backups.holds(line))
                && backups.0.len() <= self.backed_up.len()
        );
    }
}

/// Takes the step for real, and says whether it went through.
fn take(step: &Step, world: &World, project: &Project, model: &Model) -> bool {
    match *step {
        Step::Edit { name, .. } | Step::Delete(name) => {
            match model.skills.get(name) {
                Some(skill) if skill.is_deleted => {
                    _ = fs::remove_dir_all(world.path(model.folder(name)))
                }
                Some(skill) => {
                    _ = world.write(model.folder(name) + "/SKILL.md", skill_md(name, &skill.body()))
                }
                None => {}
            }
            true
        }
        Step::SetEnabled(name, enabled) => project.set_enabled(name, enabled).is_ok(),
        Step::Remove { name, force } => {
            let mut options = RemoveOptions::default();
            options.force = force;
            project.remove(&[name], &options).is_ok()
        }
        Step::Add { name, version, force } => {
            let mut request = AddRequest::new(format!("{name}@1.{version}.0"));
            request.force = force;
            project.add(&request).is_ok()
        }
        Step::Update { name, force } => {
            let mut options = UpdateOptions::default();
            (options.names, options.force) = (vec![name.into()], force);
            project.update(&options).is_ok()
        }
        Step::Sync { force } => {
            let mut options = SyncOptions::default();
            options.force = force;
            project.sync(&options).is_ok()
        }
    }
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let choices = (0..14, prop::sample::select(&NAMES[..]), 0..=NEWEST, prop::bool::weighted(0.3));
    let step = choices.prop_map(|(kind, name, version, force)| match kind {
        0..4 => Step::Add { name, version, force },
        4..8 => Step::Edit { name, conflicting: kind > 5 },
        8..10 => Step::Update { name, force },
        10 => Step::Remove { name, force },
        11 => Step::Sync { force },
        12 => Step::SetEnabled(name, force),
        _ => Step::Delete(name),
    });
    prop::collection::vec(step, 1..40)
}

#[test]
fn the_disk_always_matches_the_model() {
    let forge = Forge::new();
    let index = forge.registry("index");
    for (name, version) in
        NAMES.into_iter().flat_map(|name| (0..=NEWEST).map(move |version| (name, version)))
    {
        let body = Skill { version, ..Skill::default() }.body();
        index.embed(name, &format!("1.{version}.0"), &[(name, &body)]).publish();
    }
    let settings = format!(
        "[registries]\nacme = \"{}\"\n[install]\nagents = [\"claude-code\"]\n",
        index.url()
    );
    let config = Config {
        cases: 48,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    };
    let run = |steps: Vec<Step>| {
        let (world, mut model) = (World::new(), Model::default());
        world.write("skillhost.toml", &settings);
        let project = world.workspace().project().unwrap();
        for (number, step) in steps.iter().enumerate() {
            if let Step::Update { name, .. } = step
                && let Some(skill) = model.skills.get(name)
            {
                let entry = |range: &str| format!("{name} = {{ version = \"{range}\"");
                let manifest = world
                    .read("skillhost.toml")
                    .replace(&entry(&format!("1.{}.0", skill.version)), &entry("*"));
                world.write("skillhost.toml", manifest);
            }
            let (expected, before) = (model.clone().after(step, number), Snapshot::of(&world.work));
            assert_eq!(
                take(step, &world, &project, expected.as_ref().unwrap_or(&model)),
                expected.is_some(),
                "{step:?}"
            );
            assert!(expected.is_some() || Snapshot::of(&world.work) == before, "{step:?}");
            model = expected.unwrap_or(model);
            model.check(&world, &project);
        }
        Ok(())
    };
    TestRunner::new(config).run(&steps(), run).unwrap();
}
