//! Zip and tar archives, and a lone `SKILL.md`.

use std::io::{Cursor, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use skillhost_tests::remote::{Fault, Forge, Serving, skill_md};
use tar::{EntryType, Header};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::client::{Client, assert_refused, body, noise};

/// A path that ends in `.sh` is executable, and content that begins with `->` makes a link.
pub type Entries<'a> = &'a [(&'a str, &'a [u8])];

fn mode(path: &str) -> u32 {
    if path.ends_with(".sh") { 0o755 } else { 0o644 }
}

pub fn zip(entries: Entries) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, content) in entries {
        let options = SimpleFileOptions::default().unix_permissions(mode(path));
        match content.strip_prefix(b"->") {
            Some(target) => {
                zip.add_symlink(path, str::from_utf8(target).unwrap(), options).unwrap()
            }
            None => {
                zip.start_file(path, options).unwrap();
                zip.write_all(content).unwrap();
            }
        }
    }
    zip.finish().unwrap().into_inner()
}

/// The name is written raw, since the `tar` crate refuses to write a hostile one.
pub fn tar_header(path: &str, size: u64) -> Header {
    let mut header = Header::new_gnu();
    header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
    header.set_mode(mode(path));
    header.set_size(size);
    header.set_cksum();
    header
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(bytes).unwrap();
    gzip.finish().unwrap()
}

pub fn tar_gz(entries: Entries) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (path, content) in entries {
        if let Some(target) = content.strip_prefix(b"->") {
            let mut header = tar_header(path, 0);
            header.set_entry_type(EntryType::Symlink);
            header.set_link_name_literal(target).unwrap();
            header.set_cksum();
            tar.append(&header, &[][..]).unwrap();
        } else {
            tar.append(&tar_header(path, content.len() as u64), *content).unwrap();
        }
    }
    gzip(&tar.into_inner().unwrap())
}

/// The entries in each format, as a file and on a server.
fn each_way(entries: Entries, check: impl Fn(&Client, &str)) {
    let forge = Forge::new();
    let server = forge.serve(Serving::default());
    for (name, bytes) in
        [("t.zip", zip(entries)), ("t.skill", zip(entries)), ("t.tar.gz", tar_gz(entries))]
    {
        check(&Client::new(), &forge.file(name, bytes).display().to_string());
        check(&Client::new(), &server.url(name));
    }
}

#[test]
fn a_wrapping_folder_and_the_litter_of_macos_are_dropped() {
    let text = skill_md("review", "Read.");
    let entries: Entries = &[
        ("review-main/SKILL.md", text.as_bytes()),
        ("review-main/run.sh", b"true"),
        ("review-main/again.sh", b"->run.sh"),
        ("review-main/._run.sh", b""),
        ("__MACOSX/review-main/._SKILL.md", b""),
        (".DS_Store", b""),
    ];
    each_way(entries, |client, source| {
        let fetched = client.get(source).unwrap();
        assert_eq!(fetched.files("review"), ["SKILL.md", "again.sh", "run.sh"]);
        assert!(fetched.skill("review").files[2].executable);
    });
}

#[test]
fn a_nameless_skill_is_named_after_its_archive() {
    each_way(&[("tides/SKILL.md", b"Look up tides.")], |client, source| {
        assert_eq!(client.get(source).unwrap().names(), ["t"]);
    });
}

#[test]
fn an_archive_that_reaches_outside_is_refused() {
    let cases: [(Entries, &str); 4] = [
        (&[("../escaped", b"x")], "leads out"),
        (&[("/escaped", b"x")], "leads out"),
        (&[("a/key", b"->../../../secret")], "leads out"),
        (&[("a/out", b"->.."), ("a/out/escaped", b"x")], "beneath a file or a link"),
    ];
    for (hostile, reason) in cases {
        each_way(&[&[("a/SKILL.md", &b"Text."[..])], hostile].concat(), |client, source| {
            assert_refused(client.get(source), &[reason]);
            assert_eq!(client.fetcher().cache_usage().skills, 0);
        });
    }
}

#[test]
fn a_damaged_archive_or_a_web_page_is_named_for_what_it_is() {
    let forge = Forge::new();
    let (server, client) = (forge.serve(Serving::default()), Client::new());
    let entries: Entries = &[("SKILL.md", b"Text."), ("data", &noise(4096))];
    for (name, whole) in [("t.zip", zip(entries)), ("t.tgz", tar_gz(entries))] {
        let mut flipped = whole.clone();
        flipped[2000] ^= 1;
        for bytes in [&whole[..2000], &flipped] {
            forge.file(name, bytes);
            assert_refused(client.get(&server.url(name)), &[name, "damaged archive"]);
        }
    }
    server.fail("", Fault::Html, 1);
    assert_refused(client.get(&server.url("t.zip")), &["HTML page"]);
    assert_refused(client.get("./absent.zip"), &["absent.zip", "does not exist"]);
}

#[test]
fn an_archive_that_changed_after_locking_is_refused() {
    let forge = Forge::new();
    let (server, client) = (forge.serve(Serving::default()), Client::new());
    forge.file("t.zip", zip(&[("SKILL.md", b"Old.")]));
    let lock = client.get(&server.url("t.zip")).unwrap();

    forge.file("t.zip", zip(&[("SKILL.md", b"New.")]));
    assert_eq!(body(&client.restore(&lock).unwrap()[0]), "Old.");
    assert_refused(Client::new().restore(&lock), &["t.zip", "wrong digest"]);
}

#[test]
fn a_lone_skill_file_is_a_skill() {
    let forge = Forge::new();
    forge.file("tides/SKILL.md", "Look up tides.");
    let server = forge.serve(Serving::default());
    let url = server.url("tides/SKILL.md");
    assert_eq!(Client::new().get(&url).unwrap().body("tides"), "Look up tides.");
}
