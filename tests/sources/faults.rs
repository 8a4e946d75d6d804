//! Servers that fail, for a moment or for good.

use std::time::{Duration, Instant};

use skillhost_tests::remote::{Fault, Forge, Server, Serving};

use crate::archives::zip;
use crate::client::{Client, assert_refused, noise};

/// Something that each request of a fetch holds, in order.
const STEPS: [&str; 3] = ["info/refs", "ls-refs", "want "];

fn forge() -> (Forge, Server) {
    let forge = Forge::new();
    forge.repo("tools").skill("review", "Read.").write("review/data", noise(50_000)).commit();
    forge.file("review.zip", zip(&[("SKILL.md", b"Read.")]));
    let server = forge.serve(Serving::default());
    (forge, server)
}

#[test]
fn a_passing_failure_is_tried_again_at_every_step() {
    let (_forge, server) = forge();
    for fault in [Fault::Status(503), Fault::CutOff] {
        for step in STEPS.into_iter().chain(["review.zip"]) {
            server.fail(step, fault.clone(), 1);
        }
        for source in ["tools.git", "review.zip"] {
            let client = Client::new().without_git();
            assert_eq!(client.get(&server.url(source)).unwrap().body("review"), "Read.");
            assert!(client.take_warnings().contains("trying again"));
        }
    }
}

#[test]
fn many_files_come_as_several_packs_and_only_a_broken_one_is_asked_for_again() {
    let forge = Forge::new();
    let repo = forge.repo("tools");
    for number in 0..300 {
        repo.write(&format!("review/{number}.md"), format!("{number:1000}"));
    }
    repo.skill("review", "Read.").commit();
    let (server, client) = (forge.serve(Serving::default()), Client::new().without_git());
    let page = repo.git(&["rev-parse", "HEAD:review/7.md"]);
    server.fail(page.trim(), Fault::CutOff, 1);

    let fetched = client.get(&server.url("tools.git")).unwrap();
    assert_eq!(fetched.files("review").len(), 301);
    assert!(client.take_warnings().contains("trying again"));
    let wants = |body: &[u8]| String::from_utf8_lossy(body).matches("want ").count();
    let requests = server.take_requests().into_iter().map(|request| wants(&request.body));
    let packs = std::thread::available_parallelism().unwrap().get().min(2);
    assert_eq!(requests.filter(|&wants| wants > 1).count(), packs + 1);

    // Each half of the pages is within this limit.
    let mut client = Client::new().without_git();
    client.limits.pack_bytes = 200_000;
    assert_refused(client.get(&server.url("tools.git")), &["pack-bytes"]);
    let kept = walkdir::WalkDir::new(client.cache()).into_iter().flatten();
    let kept = kept.filter(|file| file.path().extension().is_some_and(|it| it == "pack"));
    let pages = kept.filter(|pack| pack.metadata().unwrap().len() > 3_000).count();
    assert!(pages <= packs, "the trees and not all of the pages, but {pages} packs");
}

#[test]
fn a_lasting_failure_ends_in_its_cause_after_a_few_tries() {
    std::thread::scope(|scope| {
        for (fault, cause, tries) in [
            (Fault::Status(404), "404 Not Found", 1),
            (Fault::Status(401), "authentication failed", 1),
            (Fault::Status(429), "429 Too Many Requests", 4),
            (Fault::Status(500), "500 Internal Server Error", 4),
            (Fault::CutOff, "cut off", 4),
            (Fault::Html, "git's protocol", 1),
        ] {
            scope.spawn(move || {
                let ((_forge, server), client) = (forge(), Client::new().without_git());
                server.fail("want ", fault, usize::MAX);
                assert_refused(client.get(&server.url("tools.git")), &["tools.git", cause]);
                assert_eq!(server.take_requests().len(), 2 + tries, "{cause}");
                assert_eq!(client.fetcher().cache_usage().skills, 0);

                server.heal();
                assert_eq!(client.get(&server.url("tools.git")).unwrap().body("review"), "Read.");
            });
        }
    });
}

#[test]
fn retry_after_is_honoured_unless_it_asks_too_much() {
    let (_forge, server) = forge();
    server.fail("", Fault::RetryAfter("1"), 1);
    let start = Instant::now();
    Client::new().get(&server.url("review.zip")).unwrap();
    assert!(start.elapsed() >= Duration::from_secs(1));

    for (wait, advice) in [("3600", "in 3600 s"), ("Fri, 01 Jan 2100 00:00:00 GMT", "try again in")]
    {
        server.take_requests();
        server.fail("", Fault::RetryAfter(wait), 1);
        assert_refused(Client::new().get(&server.url("review.zip")), &["429", advice]);
        assert_eq!(server.take_requests().len(), 1);
    }
}

#[test]
fn a_silent_server_is_given_up_on() {
    let (_forge, server) = forge();
    server.fail("", Fault::Silent, usize::MAX);
    for config in ["", "[http]\nextraHeader = X-Through: git\n"] {
        let mut client = Client::new().with_git_config(config);
        client.limits.timeout_seconds = 1;
        assert_refused(
            client.get(&server.url("tools.git")),
            &["silent for 1 s", "timeout-seconds"],
        );
    }
}

#[test]
fn a_sign_in_page_is_no_repository() {
    let (_forge, server) = forge();
    server.fail("", Fault::Html, usize::MAX);
    assert_refused(Client::new().get(&server.url("tools.git")), &["HTML page"]);
    assert_refused(Client::new().fetcher().registry(&server.url("index")), &["HTML page"]);
}

const THROUGH_GIT: &str = "[http]\nextraHeader = X-Through: git\n";

#[test]
fn what_git_was_told_is_the_cause_that_is_named() {
    let (forge, server) = forge();
    forge.repo("certificates").commit();
    for (status, cause) in [(500, "500 Internal Server Error"), (503, "503"), (429, "429")] {
        server.heal();
        server.fail("info/refs", Fault::Status(status), usize::MAX);
        for source in ["tools", "tools.git", "certificates"] {
            let client = Client::new().with_git_config(THROUGH_GIT);
            assert_refused(client.get(&server.url(source)), &[cause, "try again later"]);
        }
    }
}

#[test]
fn a_trickle_is_given_up_on_and_a_slow_download_is_not() {
    let (forge, server) = forge();
    forge.repo("large").skill("review", "Read.").write("review/data", noise(1_500_000)).commit();
    forge.file("big/review.zip", zip(&[("SKILL.md", b"Read."), ("data", &noise(1_500_000))]));
    let trickling = forge.serve(Serving::default());
    trickling.fail("", Fault::Paced(1), usize::MAX);
    server.fail("", Fault::Paced(32 << 10), usize::MAX);
    std::thread::scope(|scope| {
        for (config, source) in
            [("", "large.git"), ("", "big/review.zip"), (THROUGH_GIT, "large.git")]
        {
            let (server, trickling) = (&server, &trickling);
            scope.spawn(move || {
                let mut client = Client::new().with_git_config(config);
                client.limits.timeout_seconds = 3;
                assert_eq!(client.get(&server.url(source)).unwrap().body("review"), "Read.");
                assert_refused(
                    client.get(&trickling.url(source)),
                    &["timed out", "timeout-seconds"],
                );
            });
        }
    });
}

#[test]
fn a_repository_that_is_served_as_plain_files_is_fetched() {
    let forge = Forge::new();
    let tools = forge.repo("tools");
    tools.skill("review", "Read.").commit();
    tools.git(&["clone", "--bare", ".", "../plain"]);
    tools.git(&["-C", "../plain", "update-server-info"]);
    let server = forge.serve(Serving { plain_files: true, ..Serving::default() });
    assert_eq!(Client::new().get(&server.url("plain")).unwrap().body("review"), "Read.");
}
