//! Which files of a skill are fetched, and which make it unfit to install.

#![cfg(unix)]

use std::fs;

use skillhost_format::Digest;
use skillhost_tests::remote::{Forge, Repo, Serving, skill_md};

use crate::client::{Client, assert_refused};

/// The repository as a work tree, as a `file://` URL, and on a server.
fn each_way(build: impl Fn(&Repo), check: impl Fn(&Client, &str)) {
    let forge = Forge::new();
    let tools = forge.repo("tools");
    build(tools.skill("review", "Read."));
    tools.commit();
    let server = forge.serve(Serving::default());
    for source in [tools.path().display().to_string(), tools.url(), server.url("tools")] {
        check(&Client::new(), &source);
    }
}

#[test]
fn every_file_arrives_byte_for_byte_with_its_mode() {
    const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\xff";
    each_way(
        |repo| {
            repo.write("review/logo.png", PNG).script("review/bin/run.sh", "#!/bin/sh\r\n");
            repo.write("review/.env.example", "A=1").write("review/_partial.md", "");
            repo.write("review/__pycache__/x.pyc", "").write("review/.DS_Store", "");
        },
        |client, source| {
            let fetched = client.get(source).unwrap();
            let files = [".env.example", "SKILL.md", "_partial.md", "bin/run.sh", "logo.png"];
            assert_eq!(fetched.files("review"), files);
            let skill = fetched.skill("review");
            assert_eq!(fs::read(skill.folder.join("logo.png")).unwrap(), PNG);
            assert_eq!(fs::read(skill.folder.join("bin/run.sh")).unwrap(), b"#!/bin/sh\r\n");
            let modes: Vec<_> = skill.files.iter().map(|file| file.executable).collect();
            assert_eq!(modes, [false, false, false, true, false]);

            let text = skill_md("review", "Read.");
            let contents = [b"A=1", text.as_bytes(), b"", b"#!/bin/sh\n", PNG];
            let line = |(path, bytes)| format!("{}  {path}\n", Digest::of_bytes(bytes).hex());
            let listing: String = files.into_iter().zip(contents).map(line).collect();
            assert_eq!(skill.digest, Digest::of_bytes(listing.as_bytes()));
        },
    );
}

#[test]
fn a_link_within_the_source_becomes_a_copy() {
    each_way(
        |repo| {
            repo.write("shared/style.md", "Short.").link("review/shared", "../shared");
            repo.link("review/alias.md", "shared/style.md");
        },
        |client, source| {
            let fetched = client.get(source).unwrap();
            assert_eq!(fetched.files("review"), ["SKILL.md", "alias.md", "shared/style.md"]);
            let copy = fetched.skill("review").folder.join("alias.md");
            assert!(!copy.is_symlink());
            assert_eq!(fs::read_to_string(copy).unwrap(), "Short.");
        },
    );
}

#[test]
fn a_link_that_leaves_loops_or_dangles_is_refused_by_name() {
    for (target, reason) in [
        ("../../secret", "leads out"),
        ("/secret", "leads out"),
        ("../.git/config", "`.git`"),
        ("odd", "loops"),
        (".", "loops"),
        ("absent", "link to nothing"),
    ] {
        each_way(
            |repo| _ = repo.link("review/odd", target),
            |client, source| assert_refused(client.get(source), &["review/odd", reason]),
        );
    }
}

#[test]
fn a_pointer_is_never_passed_off_as_the_file() {
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n";
    each_way(
        |repo| _ = repo.write("review/model.bin", pointer),
        |client, source| assert_refused(client.get(source), &["review/model.bin", "Git LFS"]),
    );
}

#[test]
fn a_name_that_no_system_should_hold_is_refused() {
    for name in ["a\\b", "a\u{1b}[2J"] {
        each_way(
            |repo| _ = repo.write(&format!("review/{name}"), ""),
            |client, source| assert_refused(client.get(source), &["refused", "review/a"]),
        );
    }
}

/// Commits a skill with one more entry in its tree, which git itself might never write.
fn with_raw_entry(repo: &Repo, mode: &str, name: &[u8]) {
    let blob = |text: &str| repo.git_with_input(&["hash-object", "-w", "--stdin"], text.as_bytes());
    let entry = |mode: &str, name: &[u8], id: &str| {
        [mode.as_bytes(), b" ", name, b"\0", &hex::decode(id).unwrap()].concat()
    };
    let tree = |entries: &[u8]| {
        repo.git_with_input(&["hash-object", "-w", "-t", "tree", "--literally", "--stdin"], entries)
    };
    let skill_file = entry("100644", b"SKILL.md", &blob(&skill_md("review", "Read.")));
    let id = match mode {
        "40000" => tree(&entry("100644", b"escaped", &blob("x"))),
        "160000" => "1".repeat(40),
        _ => blob("x"),
    };
    let mut entries = [(&b"SKILL.md"[..], skill_file), (name, entry(mode, name, &id))];
    entries.sort();
    let skill = tree(&entries.map(|(_, entry)| entry).concat());
    let commit = repo.git(&["commit-tree", "-m", "Raw", &tree(&entry("40000", b"review", &skill))]);
    repo.git(&["update-ref", "refs/heads/main", &commit]);
}

#[test]
fn a_hostile_tree_or_a_submodule_is_refused() {
    let forge = Forge::new();
    let (repo, server) = (forge.repo("tools"), forge.serve(Serving::default()));
    for (mode, name, reason) in [
        ("40000", &b".."[..], "review/.."),
        ("100644", b"../escaped", "slash"),
        ("100644", b"caf\xe9", "not UTF-8"),
        ("100644", b"SKILL.md", "duplicate entries"),
        ("160000", b"vendor", "submodule"),
    ] {
        with_raw_entry(&repo, mode, name);
        for source in [repo.url(), server.url("tools")] {
            let client = Client::new();
            assert_refused(client.get(&source), &[reason]);
            assert_eq!(client.fetcher().cache_usage().skills, 0);
        }
    }
    with_raw_entry(&repo, "40000", b".git");
    assert_eq!(Client::new().get(&repo.url()).unwrap().files("review"), ["SKILL.md"]);
}

#[test]
fn paths_that_differ_in_case_are_both_kept_or_refused() {
    let forge = Forge::new();
    let repo = forge.repo("tools");
    with_raw_entry(&repo, "100644", b"skill.MD");
    let client = Client::new();
    fs::write(client.home().join("probe"), "").unwrap();
    match client.home().join("PROBE").exists() {
        true => assert_refused(client.get(&repo.url()), &["cannot tell it from another path"]),
        false => assert_eq!(client.get(&repo.url()).unwrap().files("review").len(), 2),
    }
}
