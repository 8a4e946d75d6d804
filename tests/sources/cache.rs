//! The cache: offline restores, damage, and many users at once.

use std::{fs, thread};

use skillhost_format::Digest;
use skillhost_registry::plumbing::Wanted;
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
