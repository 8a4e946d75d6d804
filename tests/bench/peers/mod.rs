//! The same work, from the same server, beside `skillcask`, `skills` and `apm`.

mod plot;
mod setup;
mod tools;

use skillhost_tests::remote::{Forge, Server, Serving};
use skillhost_tests::{World, binary};

use self::tools::{Tool, User};
use crate::measure::{race, time_command};
use crate::report::Report;
use crate::{floor, skills};

pub use self::setup::is_isolated;

const TOOLS: [Tool; 4] = [Tool::Skillhost, Tool::Skillcask, Tool::Skills, Tool::Apm];

pub fn run(report: &mut Report) {
    if !is_isolated() {
        setup::install().and_then(|()| setup::isolate());
        return;
    }
    let forge = Forge::new();
    let server = forge.serve(Serving { tls: true, ..Serving::default() });
    skills::pack(&forge.repo("acme/small.git"), 100, 3);
    small_pack(report, &server, &server.url("acme/small.git"));
    std::fs::write(binary().with_file_name("peers.svg"), plot::svg(&report.races)).unwrap();
    skills::pack(&forge.repo("acme/large.git"), 10_000, 0);
    large_pack(report, &server, &server.url("acme/large.git"));
}

fn small_pack(report: &mut Report, server: &Server, url: &str) {
    let cold = |tool| move || User::new(tool, server).add(url, 100);
    let mut clone = || {
        let mut world = World::new();
        world.set("GIT_SSL_CAINFO", server.authority());
        time_command(world.program("git").args(["clone", "--quiet", "--depth=1", url]))
    };
    let [ours, cask, skills, apm] = &mut TOOLS.map(cold);
    // The quick three are close, and so need more rounds than the slow two have time for.
    let [ours, cask, git] = race(31, [ours, cask, &mut clone]);
    let [skills, apm] = race(5, [skills, apm]);
    report.peers("Cold `add`, 400 files", [ours, cask, skills, apm], 0.7);
    report.ratio("", ours, "`git clone --depth 1`", git, 1.3);

    let users = TOOLS.map(|tool| User::new(tool, server));
    for user in &users {
        user.add(url, 100);
    }
    let each = |rounds, work: fn(&User) -> _| {
        let [ours, cask, skills, apm] = &mut users.each_ref().map(|user| move || work(user));
        race(rounds, [ours, cask, skills, apm])
    };
    report.peers("Start (`--version`)", each(15, |user| user.time(&["--version"])), 1.5);
    // `skillcask` lists only by hashing every file, which is the work of our `verify`.
    let [ours, cask, skills, apm] = &mut users.each_ref().map(|user| move || user.list());
    let [ours, cask, skills, apm, verify] =
        race(11, [ours, cask, skills, apm, &mut || users[0].time(&["verify"])]);
    report.ratio("Warm `list`, 100 skills", ours, "`skills`", skills, 1.0);
    report.ratio("", ours, "`apm`", apm, 1.0);
    report.ratio("`verify`, 100 skills", verify, "`skillcask status`", cask, 1.0);
    report.peers("`sync`, nothing to do", each(5, User::sync), 0.2);
    server.take_requests();
    users[0].sync();
    report.at_most("Its use of the network", server.take_requests().len() as f64, "requests", 0.0);

    let mut copy = || {
        let world = World::new();
        time_command(world.program("cp").arg("-r").arg(users[0].skills()).arg("copy"))
    };
    let [ours, cask, skills, apm] = &mut users.each_ref().map(|user| move || user.restore());
    let [ours, cask, skills, apm, copy] = race(5, [ours, cask, skills, apm, &mut copy]);
    report.peers("Restore, warm cache", [ours, cask, skills, apm], 0.33);
    report.ratio("", ours, "`cp -r`", copy, 2.0);
}

fn large_pack(report: &mut Report, server: &Server, url: &str) {
    let [ours, cask, skills] =
        [Tool::Skillhost, Tool::Skillcask, Tool::Skills].map(|tool| User::new(tool, server));
    for user in [&ours, &cask, &skills] {
        user.add(url, 10_000);
    }
    let read = floor::command(&ours.world, &ours.skills());
    let [list, read, by_skills, verify, status] = race(
        5,
        [
            &mut || ours.list(),
            &mut || time_command(&read),
            &mut || skills.list(),
            &mut || ours.time(&["verify"]),
            &mut || cask.list(),
        ],
    );
    report.ratio("Warm `list --json`, 10,000 installed skills", list, "`skills`", by_skills, 0.02);
    report.ratio("", list, "only reading each frontmatter", read, 2.0);
    report.ratio("`verify`, 10,000 skills", verify, "`skillcask status`", status, 0.4);
}
