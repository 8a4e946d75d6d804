//! What plugins cost a host that does not use them, and how large one is.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;

use skillhost_tests::plugins::Puppet;
use skillhost_tests::{Run, World, cargo, checkout};

use crate::measure::{race, time_command};
use crate::report::Report;
use crate::skills;

pub fn run(report: &mut Report) {
    idle(report);
    loads(report);
    size(report);
}

/// One workspace, seen by a user with 100 plugins and by a user with none.
fn idle(report: &mut Report) {
    let (world, other_user) = (skills::world(10_000), World::new());
    for number in 0..100 {
        let puppet = Puppet::new(&format!("plugin-{number}"));
        let puppet = (0..3)
            .fold(puppet, |puppet, skill| puppet.skill(&format!("p{number}-{skill}"), "Text."));
        puppet.write(world.user().state.join(format!("plugins/{number}.so")));
    }
    assert!(world.json(&["plugin", "list"])["plugins"].as_array().unwrap().len() >= 100);
    let (with, mut without) =
        (world.command(&["list", "--json"]), other_user.command(&["list", "--json"]));
    without.current_dir(&world.work);
    let [with, without] = race(41, [&mut || time_command(&with), &mut || time_command(&without)]);
    report.ratio(
        "`list --json`, 10,000 skills and 100 plugins not enabled",
        with,
        "No plugins",
        without,
        1.1,
    );
}

fn loads(report: &mut Report) {
    let world = World::new();
    let mark = world.root.join("mark");
    Puppet::new("pair")
        .skill("one", "Text.")
        .skill("two", "Text.")
        .mark(&mark)
        .write(world.path(".skillhost/plugins/pair.so"));
    world.write("skillhost.toml", "[profiles.both]\nalways = [\"one\", \"two\"]\n");
    world.run(&["plugin", "enable", "pair"]).ok();
    let loads_in = |command: &[&str]| {
        fs::write(&mark, "").unwrap();
        world.run(command).ok();
        fs::read_to_string(&mark).unwrap().lines().count() as f64
    };
    report.at_most("An enabled plugin, in `list`", loads_in(&["list"]), "loads", 0.0);
    report.at_most(
        "The same, in a `prompt` with two of its skills",
        loads_in(&["prompt", "--profile", "both"]),
        "loads",
        1.0,
    );
}

fn size(report: &mut Report) {
    let world = World::new();
    let sdk = checkout().join("crates/skillhost-plugin");
    Run::of(world.command(&["plugin", "new", "fresh", "--sdk-path"]).arg(sdk)).ok();
    Run::of(cargo().current_dir(world.path("fresh")).args([
        "build",
        "--release",
        "--offline",
        "--target-dir",
        "target",
    ]))
    .ok();
    let dylib = world.path(format!("fresh/target/release/{DLL_PREFIX}fresh{DLL_SUFFIX}"));
    let kilobytes = fs::metadata(dylib).unwrap().len() as f64 / 1e3;
    report.at_most("The plugin that `plugin new` writes, stripped", kilobytes, "KB", 500.0);
}
