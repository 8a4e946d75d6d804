//! From a URL and a ref to a commit, over each kind of server.

use skillhost_format::Pin;
use skillhost_registry::Reference;
use skillhost_tests::remote::{Fault, Forge, Serving};

use crate::client::{Client, assert_refused, body, noise};

/// Both versions of the protocol, with and without partial fetches.
fn servings() -> impl Iterator<Item = Serving> {
    [(false, false), (false, true), (true, false), (true, true)]
        .into_iter()
        .map(|(old_protocol, no_filter)| Serving { old_protocol, no_filter, ..Serving::default() })
}

/// A setting that skillhost leaves to the `git` program.
fn through_git() -> Client {
    Client::new().with_git_config("[http]\nextraHeader = X-Team: acme\n")
}

#[test]
fn a_commit_at_no_tip_is_fetched_by_its_full_or_short_id() {
    let forge = Forge::new();
    let tools = forge.repo("tools");
    let old = tools.skill("review", "Old.").commit();
    tools.skill("review", "New.").commit();

    for serving in servings() {
        let server = forge.serve(serving);
        for (end, expected) in [("", "New."), (&*old, "Old."), (&old[..8], "Old.")] {
            for client in [Client::new().without_git(), through_git()] {
                let fetched = client.get(&server.url(&format!("tools.git#{end}"))).unwrap();
                assert_eq!(fetched.body("review"), expected);
            }
        }
    }
    let fetched = Client::new().get(&format!("{}#{}", tools.url(), &old[..8])).unwrap();
    assert_eq!(fetched.pin, Pin::Git { url: tools.url(), commit: old });
}

#[test]
fn a_moved_tag_changes_nothing_and_a_lost_commit_is_an_error() {
    let forge = Forge::new();
    let tools = forge.repo("tools");
    let locked = tools.skill("review", "Old.").commit();
    tools.tag("v1.0.0");
    let servers: Vec<_> = servings().map(|serving| forge.serve(serving)).collect();
    let fetch = |server: &skillhost_tests::remote::Server| {
        Client::new().get(&server.url("tools#v1.0.0")).unwrap()
    };
    let locks: Vec<_> = servers.iter().map(fetch).collect();

    tools.skill("review", "New.").commit();
    tools.tag("v1.0.0");
    for lock in &locks {
        assert_eq!(body(&Client::new().restore(lock).unwrap()[0]), "Old.");
    }

    let unrelated = tools.git(&["commit-tree", "-m", "Rewritten", "HEAD^{tree}"]);
    tools.git(&["reset", "--quiet", &unrelated]);
    tools.tag("v1.0.0").git(&["reflog", "expire", "--expire=now", "--all"]);
    tools.git(&["prune"]);
    for lock in &locks {
        assert_refused(Client::new().restore(lock), &["has no commit", &locked]);
        assert_refused(through_git().restore(lock), &["has no commit", &locked]);
    }
}

#[test]
fn every_style_of_tag_is_a_version_and_a_prerelease_only_on_request() {
    let forge = Forge::new();
    let tools = forge.repo("tools");
    let mut commits = Vec::new();
    let tags = ["v1.0.0", "1.1.0", "v1.2", "tools@1.3.0", "tools-v1.4.0", "v2.0.0-beta.1"];
    for (index, tag) in tags.into_iter().chain(["other@1.9.0", "nightly"]).enumerate() {
        commits.push(tools.skill("review", tag).commit());
        tools.git(&[&["tag", tag][..], &["-m", "Annotated"][..index % 2 * 2]].concat());
    }
    let old = Serving { old_protocol: true, ..Serving::default() };
    let servers = [forge.serve(Serving::default()), forge.serve(old)];
    for (client, url) in [
        (Client::new(), tools.url()),
        (Client::new(), servers[0].url("tools")),
        (Client::new(), servers[1].url("tools")),
        (through_git(), servers[0].url("tools")),
    ] {
        let fetcher = client.fetcher();
        let newest = |range: &str| {
            fetcher.resolve_git(&url, &Reference::Version(range.parse().unwrap()), "tools")
        };
        let ranges = ["1.0.0", "~1.1", "1.2.0", "<1.4", "*", "^2.0.0-beta"];
        for ((range, tag), commit) in ranges.into_iter().zip(tags).zip(&commits) {
            let resolved = newest(range).unwrap();
            assert_eq!(resolved.tag.as_deref(), Some(tag));
            assert_eq!(resolved.pin, Pin::Git { url: url.clone(), commit: commit.clone() });
        }
        assert_refused(newest("^3"), &["no version tag that matches ^3", "1.4.0, 1.3.0"]);
    }
}

#[test]
fn a_tree_url_finds_where_its_branch_ends() {
    let forge = Forge::new();
    let tools = forge.repo("group/sub/tools");
    tools.skill("skills/review", "Main.").skill("other/deploy", "Main.").commit();
    tools.git(&["switch", "--quiet", "--create", "feature/x"]);
    tools.skill("skills/review", "Branch.").commit();
    tools.git(&["switch", "--quiet", "main"]);
    let server = forge.serve(Serving::default());
    let client = Client::new().with_git_config(&format!(
        "[url \"{}\"]\ninsteadOf = https://github.com/acme/\n",
        server.url("group/sub/")
    ));

    for text in [
        "https://github.com/acme/tools/tree/feature/x/skills",
        "https://github.com/acme/tools/blob/feature/x/skills/review/SKILL.md",
        "acme/tools/review#feature/x",
        "acme/tools/skills/review#feature/x",
        &server.url("group/sub/tools/-/tree/feature/x/skills"),
    ] {
        let fetched = client.get(text).unwrap();
        assert_eq!(
            (fetched.names(), &*fetched.body("review")),
            (vec!["review"], "Branch."),
            "{text}"
        );
    }
    let fetched = client.get("acme/tools").unwrap();
    assert_eq!(fetched.pin.location(), "https://github.com/acme/tools", "a mirror is not locked");
    assert_refused(client.get("acme/tools#mian"), &["no branch or tag `mian`", "main"]);
    assert_refused(client.get("acme/tools/no/such"), &["no folder `no/such`"]);
}

#[test]
fn one_skill_comes_without_the_rest_of_its_repository() {
    let forge = Forge::new();
    let tools = forge.repo("tools");
    tools.skill("review", "Small.").skill("video", "Large.");
    tools.write("video/clip.bin", noise(1 << 20)).commit();
    let server = forge.serve(Serving::default());

    for client in [Client::new().without_git(), through_git()] {
        assert_eq!(client.get(&server.url("tools#@review")).unwrap().names(), ["review"]);
        assert!(server.take_bytes_sent() < 10_000);
    }
}

#[test]
fn a_repository_that_moved_is_followed() {
    let (old, new) = (Forge::new(), Forge::new());
    new.repo("tools").skill("review", "Moved.").commit();
    let (old, new) = (old.serve(Serving::default()), new.serve(Serving::default()));
    old.fail("", Fault::Redirect(new.origin()), usize::MAX);

    let client = Client::new().without_git();
    assert_eq!(client.get(&old.url("tools")).unwrap().body("review"), "Moved.");
}

#[test]
fn an_empty_or_missing_repository_says_so() {
    let forge = Forge::new();
    let empty = forge.bare("empty.git");
    let server = forge.serve(Serving::default());
    let client = Client::new();
    assert_refused(client.get(&empty), &["has no default branch"]);
    assert_refused(client.get(&server.url("empty.git")), &["has no default branch"]);
    assert_refused(client.get(&server.url("absent.git")), &["absent.git", "404"]);
    assert_refused(client.get(&format!("{empty}x")), &["is not a git repository"]);
}
