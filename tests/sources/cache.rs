//! The cache: offline restores, damage, and many users at once.

use std::time::{Duration, SystemTime};
use std::{fs, thread};

use skillhost_format::Digest;
use skillhost_registry::plumbing::Wanted;
use skillhost_tests::World;
use skillhost_tests::remote::{Forge, Server, Serving};
use walkdir::WalkDir;

use crate::archives::zip;
use crate::client::{Client, assert_refused, body};

fn forge() -> (Forge, Server) {
    let forge = Forge::new();
    forge.repo("tools").skill("review", "Read.").write("review/notes.md", "Notes.").commit();
    forge.file("review.zip", zip(&[("SKILL.md", b"Read.")]));
    let server = forge.serve(Serving::default());
    (forge, server)
}

#[test]
fn what_was_fetched_once_needs_no_network_again() {
    let (_forge, server) = forge();
    for source in ["tools", "review.zip"] {
        let client = Client::new();
        let lock = client.get(&server.url(source)).unwrap();
        server.take_requests();
        assert_eq!(client.restore(&lock).unwrap(), [lock.skill("review").clone()]);

        let mut stranger = Client::new();
        stranger.offline = true;
        assert_refused(stranger.restore(&lock), &["not in the cache", "--offline"]);
        assert!(server.take_requests().is_empty());
    }
}

#[test]
fn a_wrong_digest_is_refused_and_nothing_is_kept() {
    let ((_forge, server), client) = (forge(), Client::new());
    let pin = Client::new().get(&server.url("tools")).unwrap().pin;
    let wrong = Digest::of_bytes(b"other");
    let outcome = client.fetcher().fetch(&pin, &[Wanted::new("review", Some(wrong))]);
    assert_refused(outcome, &["`review`", "wrong digest", &wrong.to_string()]);
    assert_eq!(client.fetcher().cache_usage().skills, 0);
}

#[test]
fn damage_to_any_file_is_noticed_and_mended() {
    type Damage = fn(Vec<u8>) -> Option<Vec<u8>>;
    let damages: [Damage; 4] = [
        |_| None,
        |_| Some(Vec::new()),
        |bytes| Some(bytes[..bytes.len() / 2].to_vec()),
        |bytes| Some((0..).zip(bytes).map(|(at, byte)| byte ^ u8::from(at % 40 == 3)).collect()),
    ];
    let (_forge, server) = forge();
    for (source, kinds) in
        [("tools", &["md", "pack"][..]), ("tools", &["md", "idx"]), ("review.zip", &["md", ""])]
    {
        for damage in damages {
            let client = Client::new();
            let lock = client.get(&server.url(source)).unwrap();
            let files: Vec<_> = WalkDir::new(client.cache()).into_iter().flatten().collect();
            for file in files.iter().map(|file| file.path()).filter(|path| path.is_file()) {
                if kinds.contains(&file.extension().unwrap_or_default().to_str().unwrap()) {
                    let damaged = damage(fs::read(file).unwrap());
                    fs::remove_file(file).unwrap();
                    damaged.inspect(|bytes| fs::write(file, bytes).unwrap());
                }
            }
            let restored = client.restore(&lock).unwrap();
            assert_eq!(body(&restored[0]), "Read.");
            assert_eq!(restored, [lock.skill("review").clone()]);
        }
    }
}

#[test]
fn a_file_slipped_into_the_cache_is_never_handed_out() {
    let ((_forge, server), client) = (forge(), Client::new());
    let lock = client.get(&server.url("tools")).unwrap();
    fs::write(lock.skill("review").folder.join("extra.sh"), "").unwrap();
    assert!(!client.restore(&lock).unwrap()[0].folder.join("extra.sh").exists());
}

#[test]
fn twenty_fetchers_share_one_cold_cache_and_one_download() {
    let ((_forge, server), client) = (forge(), Client::new());
    let lock = Client::new().get(&server.url("tools")).unwrap();
    server.take_requests();
    thread::scope(|scope| {
        for _ in 0..20 {
            scope.spawn(|| assert_eq!(body(&client.restore(&lock).unwrap()[0]), "Read."));
        }
    });
    let downloads = server.take_requests().into_iter().filter(|request| request.method == "POST");
    assert!(downloads.count() <= 2);
}

#[test]
fn a_local_folder_is_read_afresh() {
    let client = Client::new();
    fs::create_dir(client.home().join("review")).unwrap();
    for text in ["Old.", "New."] {
        fs::write(client.home().join("review/SKILL.md"), text).unwrap();
        assert_eq!(client.get("./review").unwrap().body("review"), text);
    }
}

#[test]
fn a_fetch_may_run_inside_an_async_runtime() {
    let (_forge, server) = forge();
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        assert_eq!(Client::new().get(&server.url("tools")).unwrap().names(), ["review"]);
    });
}

#[test]
fn cleaning_and_other_commands_do_not_break_each_other() {
    let (forge, server) = forge();
    let many = forge.repo("many");
    (0..100).for_each(|file| _ = many.write(&format!("tide/{file}"), file.to_string()));
    many.skill("tide", "High.").commit();
    let world = World::new();
    let run = |arguments: &[&str]| _ = world.run(arguments).ok();
    thread::scope(|scope| {
        let users = ["a", "b", "c"].map(|folder| {
            world.write(format!("{folder}/skillhost.toml"), "");
            let server = &server;
            scope.spawn(move || {
                for source in ["many", "review.zip"] {
                    run(&["-C", folder, "add", &server.url(source)]);
                    run(&["-C", folder, "find", "tide"]);
                }
                run(&["-C", folder, "verify"]);
            })
        });
        while !users.iter().all(|user| user.is_finished()) {
            run(&["cache", "clean"]);
        }
    });
}

#[test]
fn a_fetcher_goes_on_working_after_it_has_cleaned() {
    let ((_forge, server), client) = (forge(), Client::new());
    let fetcher = client.fetcher();
    let pin = fetcher.resolve_web(&server.url("review.zip")).unwrap().pin;
    assert!(fetcher.clean_cache().unwrap().bytes > 0);
    assert_eq!(fetcher.list(&pin, None, "review").unwrap().len(), 1);
}

#[cfg(unix)]
#[test]
fn pruning_drops_what_is_long_unused_and_former_formats() {
    let ((_forge, server), mut client) = (forge(), Client::new());
    let [used, unused] = ["review.zip", "tools"].map(|it| client.get(&server.url(it)).unwrap());
    for path in ["search-v1/a/b", "scratch-v1/killed/a", "skills-v9/newer/a", "notes-v0/mine/a"] {
        let file = client.cache().join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, "x").unwrap();
    }
    let days = |count: u64| Duration::from_hours(24 * count);
    for entry in WalkDir::new(client.cache()).into_iter().flatten() {
        fs::File::open(entry.path()).unwrap().set_modified(SystemTime::now() - days(40)).unwrap();
    }
    client.offline = true;
    client.restore(&used).unwrap();

    assert_eq!(client.fetcher().prune_cache(days(50)).unwrap().bytes, 2);
    let removed = client.fetcher().prune_cache(days(30)).unwrap();
    assert_eq!((removed.skills, removed.repositories), (1, 1));
    client.restore(&used).unwrap();
    assert_refused(client.restore(&unused), &["not in the cache"]);
    let exists = |name| client.cache().join(name).exists();
    assert_eq!(["search-v1", "skills-v9", "notes-v0"].map(exists), [false, true, true]);

    let world = World::new();
    world.run(&["add", "starter"]).ok();
    assert_eq!(world.json(&["cache", "prune"])["skills"], 0);
    assert_eq!(world.json(&["cache", "prune", "--days", "0"])["skills"], 3);
}
