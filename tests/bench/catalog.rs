//! Listing.

use crate::measure::{race, time_command};
use crate::report::Report;
use crate::skills;

pub fn run(report: &mut Report) {
    let world = skills::world(10_000);
    let list = world.command(&["list", "--json"]);
    let mut cat = world.program("sh");
    cat.args(["-c", "find .agents/skills -name SKILL.md | xargs cat"]);
    let [ours, cat] = race(11, [&mut || time_command(&list), &mut || time_command(&cat)]);
    report.ratio("`list --json`, 10,000 skills", ours, "`find \\| xargs cat`", cat, 0.6);
    report.at_most("Its memory", ours.peak_mb, "MB", 40.0);
}
