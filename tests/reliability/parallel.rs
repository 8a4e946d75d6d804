//! Many commands at once, and a cache that has been damaged.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::{fs, thread};

use rustix::fs::{Mode, OFlags, openat};
use skillhost_tests::remote::{Forge, Serving};
use skillhost_tests::{Run, Snapshot, World};

const MANY: usize = 20;

#[test]
fn twenty_adds_in_one_workspace_keep_all_twenty() {
    let (world, forge) = (World::new(), Forge::new());
    let (index, names) =
        (forge.registry("index"), (0..MANY).map(|number| format!("pack-{number:02}")));
    let names: Vec<_> =
        names.inspect(|name| index.embed(name, "1.0.0", &[(name, "")]).publish()).collect();
    thread::scope(|scope| {
        for name in &names {
            scope.spawn(|| {
                world.run(&["add", name, "--registry", &index.url(), "-a", "claude-code"]).ok()
            });
        }
    });
    assert_eq!(world.listed(), names);
    world.run(&["verify"]).ok().says("20 skills verified");
}

#[test]
fn twenty_workspaces_share_one_cold_cache() {
    let (world, forge) = (World::new(), Forge::new());
    let (tools, server) = (forge.repo("tools"), forge.serve(Serving::default()));
    tools.skill("review", "").script("review/run.sh", "true").skill("deploy", "").commit();
    thread::scope(|scope| {
        for number in 0..MANY {
            let (world, url) = (&world, server.url("tools"));
            let folder = world.write(format!("{number}/skillhost.toml"), "").with_file_name("");
            let expected = Snapshot::of(tools.path().join("review"));
            scope.spawn(move || {
                Run::of(world.command(&["add", &url]).current_dir(&folder)).ok();
                assert_eq!(Snapshot::of(folder.join(".agents/skills/review")), expected);
            });
        }
    });
}

#[test]
fn a_reader_never_sees_half_a_skill() {
    let (world, forge) = (World::new(), Forge::new());
    let (tools, files) = (forge.repo("tools"), 0..30);
    for version in ["one", "two"] {
        files.clone().for_each(|number| _ = tools.write(&format!("review/{number}.md"), version));
        tools.skill("review", version).commit();
        tools.tag(version);
    }
    let switch = |tag| world.run(&["add", &tools.url(), "--tag", tag, "-a", "claude-code"]);
    switch("one").ok();
    let is_done = AtomicBool::new(false);
    thread::scope(|scope| {
        let writer = scope.spawn(|| {
            let runs: Vec<_> = ["two", "one"].repeat(10).into_iter().map(switch).collect();
            is_done.store(true, SeqCst);
            runs
        });
        scope.spawn(|| {
            while !is_done.load(SeqCst) {
                assert_eq!(world.listed(), ["review"]);
            }
        });
        let (path, mut whole_reads) = (world.path(".claude/skills/review"), 0);
        while !is_done.load(SeqCst) || whole_reads == 0 {
            // Held open, a folder keeps its number, and tells if it was swapped out meanwhile.
            let folder = fs::File::open(&path).unwrap();
            let read = |number| {
                let file =
                    openat(&folder, format!("{number}.md"), OFlags::RDONLY, Mode::empty()).ok()?;
                std::io::read_to_string(fs::File::from(file)).ok()
            };
            let texts: Vec<_> = files.clone().map(read).collect();
            if rustix::fs::fstat(&folder).unwrap().st_ino == rustix::fs::stat(&path).unwrap().st_ino
            {
                assert!(
                    texts[0].is_some() && texts.iter().all(|text| *text == texts[0]),
                    "{texts:?}"
                );
                whole_reads += 1;
            }
            thread::sleep(std::time::Duration::from_millis(1));
        }
        writer.join().unwrap().into_iter().for_each(|run| _ = run.ok());
    });
}

#[test]
fn a_damaged_cache_is_noticed_and_fetched_again() {
    let (world, forge) = (World::new(), Forge::new());
    let (tools, server) = (forge.repo("tools"), forge.serve(Serving::default()));
    tools.skill("review", "Sound.").write("review/more.md", "More.").commit();
    world.run(&["add", &server.url("tools")]).ok();
    let (sound, cache) = (Snapshot::of(&world.work), world.user().cache);
    let damages: [fn(Vec<u8>) -> Vec<u8>; 3] = [
        |_| Vec::new(),
        |bytes| bytes[..bytes.len() / 2].into(),
        |bytes| bytes.iter().map(|byte| byte ^ 1).collect(),
    ];
    for damage in damages {
        for path in Snapshot::of(&cache).0.keys().map(|path| cache.join(path)) {
            let bytes = fs::read(&path).unwrap();
            fs::remove_file(&path).unwrap();
            fs::write(path, damage(bytes)).unwrap();
        }
        fs::remove_dir_all(world.path(".agents")).unwrap();
        world.run(&["sync", "--offline"]).fails();
        world.run(&["sync"]).ok();
        assert_eq!(Snapshot::of(&world.work), sound);
    }
}
