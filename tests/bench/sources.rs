//! Fetching, from a git server on loopback. Every run starts with a cold cache, unless it says so.

use std::fs;
use std::io::Write;
use std::time::Duration;

use serde_json::json;
use sha2::{Digest as _, Sha256};
use skillhost_format::Digest;
use skillhost_tests::World;
use skillhost_tests::remote::{Forge, Repo, Serving};

use crate::measure::{Sample, race, time_command};
use crate::report::Report;
use crate::skills;

/// A debug build only tries the benchmark out.
const SHRINK: usize = if cfg!(debug_assertions) { 20 } else { 1 };

pub fn run(report: &mut Report) {
    let areas = [many_packs, huge_repository, large_registry];
    let peak = areas.map(|area| area(report)).into_iter().fold(0.0, f64::max);
    report.at_most("Memory in all of those", peak, "MB", 100.0);
}

fn cold(arguments: &[&str]) -> Sample {
    time_command(&World::new().command(arguments))
}

/// Skills of ten files each, packed as a forge keeps them.
fn fill(repo: &Repo, skills: std::ops::Range<usize>) {
    for number in skills {
        let (name, text) = skills::skill(number * 10);
        repo.write(&format!("skills/{name}/SKILL.md"), text);
        for page in 1..10 {
            let (_, text) = skills::skill(number * 10 + page);
            repo.write(&format!("skills/{name}/references/{page}.md"), text);
        }
    }
    repo.commit();
    repo.git(&["repack", "-adq"]);
}

fn many_packs(report: &mut Report) -> f64 {
    let forge = Forge::new();
    let server = forge.serve(Serving { delay: Duration::from_millis(100), ..Serving::default() });
    let dependency = |number| {
        fill(&forge.repo(&format!("pack-{number}")), number..number + 1);
        format!("pack-{number} = {{ git = \"{}\" }}\n", server.url(&format!("pack-{number}")))
    };
    let dependencies: Vec<_> = (0..20).map(dependency).collect();
    let [mut twenty, mut one] = [20, 1].map(|count| {
        let author = World::new();
        author
            .write("skillhost.toml", format!("[dependencies]\n{}", dependencies[..count].concat()));
        author.run(&["sync"]).ok();
        move || {
            let clone = World::new();
            for file in ["skillhost.toml", "skillhost.lock"] {
                clone.write(file, author.read(file));
            }
            time_command(&clone.command(&["sync", "--locked"]))
        }
    });
    let [twenty, one] = race(5, [&mut twenty, &mut one]);
    report.ratio("Restore of 20 packs, 100 ms of delay", twenty, "one pack", one, 20.0 / 4.0);
    twenty.peak_mb
}

fn huge_repository(report: &mut Report) -> f64 {
    let forge = Forge::new();
    let repo = forge.repo("huge");
    // Bytes that do not compress, written straight into a pack.
    let noise: Vec<_> = (0..31_250_u32).flat_map(|n| Sha256::digest(n.to_le_bytes())).collect();
    let (name, text) = skills::skill(0);
    let mut stream = b"commit refs/heads/main\ncommitter T <t> 0 +0000\ndata 0\n".to_vec();
    let mut add = |path: String, parts: &[&[u8]]| {
        let content = parts.concat();
        writeln!(stream, "M 644 inline {path}\ndata {}", content.len()).unwrap();
        stream.extend(content);
    };
    add(format!("skills/{name}/SKILL.md"), &[text.as_bytes()]);
    for number in 0..1000 / SHRINK {
        add(format!("assets/{number}.bin"), &[&number.to_le_bytes(), &noise]);
    }
    let import = ["-c", "core.compression=0", "fast-import", "--quiet", "--big-file-threshold=1k"];
    repo.git_with_input(&import, &stream);

    let server = forge.serve(Serving::default());
    let sample = cold(&["add", &server.url("huge"), "--skill", &name]);
    let sent = server.take_bytes_sent() as f64 / 1e3;
    report.at_most("Download for one skill of a 1 GB repository", sent, "KB", 1000.0);
    sample.peak_mb
}

fn large_registry(report: &mut Report) -> f64 {
    let forge = Forge::new();
    let server = forge.serve(Serving::default());
    let index = |name: &str, count: usize, has_names: bool| {
        let index = forge.registry(name);
        for pack in 1..count / 50 {
            let name = Digest::of_bytes(&pack.to_le_bytes()).hex()[..12].to_owned();
            let skill = |number| {
                let name = format!("{name}-{number}");
                let (digest, about) = (Digest::of_bytes(name.as_bytes()), format!("Use {name}."));
                json!({"name": name, "path": name, "digest": digest, "description": about})
            };
            let skills: Vec<_> = (0..50).map(skill).collect();
            let line = json!({"schema": 1, "name": name, "version": "1.0.0", "source": {"dir": name}, "skills": skills});
            index.repo.write(&format!("packs/{}/{name}.jsonl", &name[..2]), format!("{line}\n"));
        }
        index.embed("wanted", "1.0.0", &[("the-skill", "Text.")]).publish();
        if has_names {
            index.repo.git(&["config", "receive.denyCurrentBranch", "updateInstead"]);
            World::new().run(&["registry", "reindex", &index.url()]).ok();
        }
        index.repo.git(&["repack", "-adq"]);
        server.url(name)
    };
    let (count, small) = (100_000 / SHRINK, index("small", 100, false));
    let (listed, unlisted) = (index("listed", count, true), index("unlisted", count, false));

    let mut peak = 0.0_f64;
    for (work, url, name, is_warm) in [
        ("Cold look-up of a pack among 100,000 skills", &listed, "wanted", false),
        ("Warm look-up of a skill", &listed, "the-skill", true),
        ("Cold look-up of a skill", &listed, "the-skill", false),
        ("Warm, if nobody ran `registry reindex`", &unlisted, "the-skill", true),
        ("Cold, if nobody did", &unlisted, "the-skill", false),
    ] {
        let [mut large, mut small] = [url, &small].map(|url| {
            let world = World::new();
            move || {
                if !is_warm {
                    _ = fs::remove_dir_all(&world.user().cache);
                }
                time_command(&world.command(&["add", name, "--list", "--registry", url]))
            }
        });
        let [large, small] = race(7, [&mut large, &mut small]);
        report.ratio(work, large, "among 100", small, 2.0);
        peak = peak.max(large.peak_mb);
    }
    peak
}
