//! Links, and files that are not files.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;

use serde_json::json;
use skillhost::Catalog;
use skillhost_tests::{Run, World, binary};

use crate::column;

#[test]
fn a_linked_folder_root_or_file_is_found_once() {
    let world = World::new();
    world.skill("shared/folder", "d", "");
    world.link(".agents/skills/folder", "../../shared/folder");
    world.link(".agents/skills/again", "folder");
    world.skill("shared/file", "d", "");
    world.link(".agents/skills/file/SKILL.md", "../../../shared/file/SKILL.md");
    world.link(".claude/skills", "../.agents/skills");
    world.skill("elsewhere/rooted", "d", "");
    world.link(".ai/skills", "../elsewhere");
    let list = world.json(&["list", "--root", "shared"]);
    assert_eq!(column(&list["skills"], "name"), ["file", "folder", "rooted"]);
    assert_eq!(list["diagnostics"], json!([]));
}

#[test]
fn loops_dangling_links_and_pipes_do_not_stop_the_rest() {
    let world = World::new();
    world.skill(".agents/skills/a/tone", "d", "");
    world.link(".agents/skills/a/up", "..");
    world.link(".agents/skills/a/tone/around", ".");
    world.link(".agents/skills/dangling", "gone");
    world.link(".agents/skills/itself", "itself");
    fs::create_dir(world.path(".agents/skills/pipe")).unwrap();
    Run::of(world.program("mkfifo").arg(".agents/skills/pipe/SKILL.md")).ok();
    let list = world.json(&["list"]);
    assert_eq!(column(&list["skills"], "name"), ["tone"]);
    assert_eq!(
        column(&list["diagnostics"], "code"),
        ["dangling-link", "dangling-link", "not-a-file"]
    );
    assert_eq!(world.json(&["show", "tone"])["files"], json!(["SKILL.md"]));
}

#[test]
fn a_folder_that_cannot_be_read_is_a_diagnostic() {
    let world = World::new();
    world.skill(".agents/skills/tone", "d", "");
    world.skill(".agents/skills/closed/inner", "d", "");
    let set_mode =
        |path, mode| fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
    let mut list = world.command(&["list"]);
    if rustix::process::geteuid().is_root() {
        // Root reads everything, so someone else must try, with a binary that they can reach.
        let copy = world.root.join("skillhost");
        Run::of(world.program("cp").arg(binary()).arg(&copy)).ok();
        set_mode(world.root.clone(), 0o755);
        list = world.program(copy);
        list.arg("list").uid(65534);
    }
    set_mode(world.path(".agents/skills/closed"), 0o000);
    let run = Run::of(&mut list);
    set_mode(world.path(".agents/skills/closed"), 0o755);
    run.ok().says("tone").says("closed: cannot be searched: Permission denied");
}

#[test]
fn file_reads_stay_inside_the_skill() {
    let world = World::new();
    let secret = world.write(".agents/skills/secret.txt", "the secret");
    world.skill(".agents/skills/tone", "d", "");
    world.write(".agents/skills/tone/notes/a.txt", "a note");
    world.write(".agents/skills/tone/.git/config", "the secret");
    world.link(".agents/skills/tone/inside", "notes/a.txt");
    world.link(".agents/skills/tone/out", "../secret.txt");
    world.link(".agents/skills/tone/up", "..");
    for path in [
        "../secret.txt",
        "notes/../../secret.txt",
        secret.to_str().unwrap(),
        "out",
        "up/secret.txt",
        ".git/config",
    ] {
        world.run(&["show", "tone", path]).fails().never_says("the secret");
    }
    assert_eq!(world.run(&["show", "tone", "inside"]).ok().stdout, "a note");
    assert_eq!(
        world.json(&["show", "tone"])["files"],
        json!(["SKILL.md", "inside", "notes/a.txt"])
    );
}

#[test]
fn a_clone_cannot_turn_the_users_files_into_skills() {
    let world = World::new();
    let diary = world.write(world.home.join("notes/diary.md"), "Dear diary.");
    world.link(".agents/skills/diary.md", &diary);
    world.link(".agents/skills/stolen/SKILL.md", &diary);
    world.write("skillhost.toml", "[discovery]\nroots = ['../home/notes']\n");
    world.run(&["list", "--all"]).ok().never_says("Dear diary").says("only a file named SKILL.md");
    world.run(&["list", "--root", "../home/notes"]).ok().says("Dear diary");
}

#[test]
fn links_can_be_confined_to_their_root() {
    let world = World::new();
    world.skill("other-tenant/theirs", "d", "");
    world.link("tenant/theirs", "../other-tenant/theirs");
    let builder = Catalog::builder().folder(world.path("tenant"));
    assert!(builder.build().unwrap().get("theirs").is_ok());
    let confined = builder.confine_links(true).build().unwrap();
    assert!(confined.get("theirs").is_err());
    assert_eq!(confined.diagnostics()[0].code, "link-leaves-root");
}
