//! `find`, with its index in the cache.

use skillhost_tests::World;

use crate::measure::{Sample, race, time_command};
use crate::report::Report;
use crate::skills;

const QUERY: &str = "Our PostgreSQL queries became slow after the last migration. Read the query \
    plans, find the missing indexes, write a new migration that adds them, and cover it with tests \
    in the continuous integration pipeline. Then write a short report for the team.";

pub fn run(report: &mut Report) {
    let world = skills::world(10_000);
    let list = world.command(&["list", "--json"]);
    let [find, list] = race(11, [&mut || warm(&world), &mut || time_command(&list)]);
    report.ratio("Warm `find`, 10,000 skills", find, "`list --json`", list, 2.0);

    let [edited, cold] = race(3, [&mut || edited(&world), &mut || cold(&world)]);
    report.ratio("`find` after one edit, 10,000 skills", edited, "with no index", cold, 0.2);
}

fn warm(world: &World) -> Sample {
    time_command(&world.command(&["find", "--json", QUERY]))
}

fn edited(world: &World) -> Sample {
    let (name, text) = skills::skill(0);
    world.write(format!(".agents/skills/{name}/SKILL.md"), text);
    warm(world)
}

fn cold(world: &World) -> Sample {
    std::fs::remove_dir_all(&world.user().cache).unwrap();
    warm(world)
}
