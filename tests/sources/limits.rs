//! Input past the default limits, given to the real binary in 256 MB of memory.

#![cfg(target_os = "linux")]

use std::io::{Cursor, Write};

use flate2::Compression;
use flate2::write::ZlibEncoder;
use skillhost_tests::remote::{Fault, Forge, Repo, Serving};
use skillhost_tests::{Run, World, binary};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::archives::{gzip, tar_header, zip};

const MIB: u64 = 1 << 20;

/// Work is bounded in seconds of processor time, which a busy machine does not stretch.
#[track_caller]
fn assert_past(source: &str, limit: &str) {
    let world = World::new();
    let mut command = world.program("sh");
    command.args(["-c", "ulimit -d 262144 && ulimit -t 15 && exec \"$@\"", "sh"]);
    command.arg(binary()).args(["add", source]).env("RAYON_NUM_THREADS", "4");
    Run::of(&mut command).fails().says(&format!("past the limit `{limit}`")).says("[limits]");
    assert!(!world.path(".agents").exists() && !world.path("skillhost.toml").exists());
}

fn assert_archive_past(name: &str, bytes: &[u8], limit: &str) {
    let forge = Forge::new();
    assert_past(forge.file(name, bytes).to_str().unwrap(), limit);
}

#[test]
fn a_tar_is_refused_at_the_header_that_crosses_a_limit() {
    let claiming = |size| gzip(tar_header("a/huge", size).as_bytes());
    assert_archive_past("t.tgz", &claiming(257 * MIB), "skill-bytes");
    assert_archive_past("t.tgz", &claiming(2049 * MIB), "pack-bytes");

    let thousand = gzip(&tar_header("a/file", 0).as_bytes().repeat(1000));
    assert_archive_past("t.tgz", &thousand.repeat(5000), "pack-files");
}

#[test]
fn a_zip_is_refused_by_its_directory() {
    let long = vec![b' '; 3 * MIB as usize];
    assert_archive_past("t.zip", &zip(&[("SKILL.md", &long)]), "skill-md-bytes");

    let mut bomb = zip(&[("SKILL.md", b"Text."), ("huge", b"x")]);
    let entry = bomb.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    bomb[entry + 24..entry + 28].copy_from_slice(&(3_u32 << 30).to_le_bytes());
    assert_archive_past("t.zip", &bomb, "pack-bytes");

    let mut crowd = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for name in (0..66_000).map(|n| n.to_string()).chain(["SKILL.md".to_owned()]) {
        crowd.start_file(name, stored).unwrap();
    }
    crowd.write_all(b"Text.").unwrap();
    let mut crowd = crowd.finish().unwrap().into_inner();
    assert_archive_past("t.zip", &crowd, "skill-files");
    let end = crowd.windows(4).rposition(|bytes| bytes == b"PK\x06\x06").unwrap();
    crowd[end + 32..end + 40].copy_from_slice(&5_000_000_u64.to_le_bytes());
    assert_archive_past("t.zip", &crowd, "pack-files");
}

/// Commits a tree that names one folder ten times, `depth` times over.
fn multiply(repo: &Repo, leaf: &str, depth: usize, beside: &str) {
    let mktree = |entries: &str| repo.git_with_input(&["mktree"], entries.as_bytes());
    let tenfold = |id| (0..10).map(|n| format!("040000 tree {id}\t{n}\n")).collect::<String>();
    let top = (1..depth).fold(mktree(leaf), |id, _| mktree(&tenfold(id)));
    let skill = mktree(&(tenfold(top) + beside));
    let top = mktree(&format!("040000 tree {skill}\tskills\n"));
    repo.git(&["update-ref", "refs/heads/main", &repo.git(&["commit-tree", "-m", "Many", &top])]);
}

#[test]
fn a_small_repository_that_names_a_billion_files_is_refused() {
    let forge = Forge::new();
    let (repo, server) = (forge.repo("tools"), forge.serve(Serving::default()));
    let file = |name: &str, content: &[u8]| {
        let id = repo.git_with_input(&["hash-object", "-w", "--stdin"], content);
        format!("100644 blob {id}\t{name}\n")
    };
    let (skill, large) = (file("SKILL.md", b"Text."), file("large", &vec![0; MIB as usize]));
    for (leaf, depth, beside, limit) in [
        (&large, 9, &*skill, "skill-files"),
        (&large, 3, &skill, "skill-bytes"),
        (&skill, 9, "", "pack-files"),
    ] {
        multiply(&repo, leaf, depth, beside);
        assert_past(&server.url("tools"), limit);
    }
}

/// A size as a pack writes it, after `first` bits in the first byte.
fn size(tag: u8, first: u32, value: u64) -> Vec<u8> {
    let mut bytes = vec![tag | (value % (1 << first)) as u8];
    let mut rest = value >> first;
    while rest > 0 {
        *bytes.last_mut().unwrap() |= 0x80;
        bytes.push(rest as u8 & 0x7f);
        rest >>= 7;
    }
    bytes
}

#[test]
fn a_git_pack_is_refused_at_the_header_that_crosses_a_limit() {
    let forge = Forge::new();
    forge.repo("tools").skill("review", "Read.").commit();
    let server = forge.serve(Serving::default());

    let blob = |length| size(3 << 4, 4, length);
    let mut delta =
        ZlibEncoder::new([size(7 << 4, 4, 9), vec![1; 20]].concat(), Compression::fast());
    delta.write_all(&[size(0, 7, 1), size(0, 7, 1024 * MIB), vec![0; 3]].concat()).unwrap();
    for (request, objects, first, limit) in [
        ("deepen", u32::MAX, Vec::new(), "pack-files"),
        ("deepen", 1, blob(2049 * MIB), "pack-bytes"),
        ("deepen", 1, delta.finish().unwrap(), "skill-bytes"),
    ] {
        let pack = [&b"\x01PACK\0\0\0\x02"[..], &objects.to_be_bytes(), &first].concat();
        let answer = [format!("{:04x}", pack.len() + 4).into_bytes(), pack].concat();
        server.fail(request, Fault::Body(answer), 1);
        assert_past(&server.url("tools"), limit);
    }
}

#[test]
fn the_users_config_raises_a_limit() {
    let (world, forge) = (World::new(), Forge::new());
    let archive = forge.file("t.zip", zip(&[("SKILL.md", b"Text."), ("a", b""), ("b", b"")]));
    let add = |files: u32| {
        world.write(world.user().places().manifest(), format!("[limits]\nskill-files = {files}\n"));
        world.run(&["add", archive.to_str().unwrap()])
    };
    add(2).fails().says("`skill-files` (2)");
    add(3).ok();
}
