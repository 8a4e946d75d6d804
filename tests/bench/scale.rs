//! Ten times the skills should take ten times as long, and no more.

use skillhost_tests::World;
use skillhost_tests::remote::Forge;

use crate::measure::{race, time_command};
use crate::report::Report;
use crate::skills;

pub fn run(report: &mut Report) {
    let forge = Forge::new();
    let [few, many] = [10_000, 100_000].map(|count| {
        let (world, repo) = (World::new(), forge.repo(&format!("pack-{count}")));
        skills::pack(&repo, count, 0);
        world.run(&["add", &repo.url()]).ok();
        world
    });
    for arguments in
        [&["list", "--json"][..], &["find", "review a pull request"], &["verify"], &["sync"]]
    {
        let (few, many) = (few.command(arguments), many.command(arguments));
        let [few, many] = race(5, [&mut || time_command(&few), &mut || time_command(&many)]);
        report.ratio(&format!("`{}`, 100,000 skills", arguments[0]), many, "10,000", few, 11.0);
        if arguments[0] == "list" {
            report.at_most("Its memory", many.peak_mb, "MB", 200.0);
        }
    }
}
