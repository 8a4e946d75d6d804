//! What `run` does with a command that behaves.

use std::fs::{self, File};
use std::net::TcpListener;

use serde_json::json;
use skillhost_tests::{Run, binary, program};

use crate::{SECRET, executable, refuses, sh, snapshot, text, world};

#[test]
fn a_script_works_with_its_skills_files_and_reaches_nothing_else() {
    let (Some(world), Some(_)) = (world(), program("bash")) else { return };
    world.write(".agents/skills/notes/assets/stop-words.txt", "the\nand\n");
    executable(
        &world,
        ".agents/skills/notes/scripts/keywords",
        "#!/bin/sh\ntr ' ' '\\n' <\"$1\" | grep -vxFf \"$SKILL_DIR/assets/stop-words.txt\" | sort -u >\"$2\"\n",
    );
    world.write("minutes.txt", "the budget and the roof and the budget\n");
    world
        .run(&["run", "notes", "--", ".skills/notes/scripts/keywords", "minutes.txt", "out.txt"])
        .ok();
    assert_eq!(world.read("out.txt"), "budget\nroof\n");

    let key = world.write(world.home.join("key"), SECRET);
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let connect =
        format!("bash -c ': >/dev/tcp/127.0.0.1/{}'", listener.local_addr().unwrap().port());
    let attempts = [
        &format!("cat {}", key.display()),
        "echo changed >.skills/notes/SKILL.md",
        "touch .skills/notes/new",
        "cat .skills/other/SKILL.md",
        "cat .agents/skills/other/SKILL.md",
        &connect,
    ];
    refuses(&world, &[], &attempts);
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err());

    // The same words work once they are granted, so it was the sandbox that stopped them.
    sh(&world, &["--network"], &connect).ok();
    sh(&world, &["--read", text(&key)], attempts[0]).ok().says(SECRET);
    sh(&world, &["other"], attempts[3]).ok().says(SECRET);
    sh(&world, &["--network", "--offline"], &connect).fails();
}

#[test]
fn the_exit_code_and_both_streams_come_back() {
    let Some(world) = world() else { return };
    let script = "echo out; echo err >&2; exit 7";
    let run = sh(&world, &[], script).exits(7);
    assert_eq!((&*run.stdout, &*run.stderr), ("out\n", "err\n"));
    assert_eq!(
        sh(&world, &["--json"], script).exits(7).json(),
        json!({"ending": "exited", "exit_code": 7, "stdout": "out\n", "stderr": "err\n"})
    );
    world.run(&["run", "notes", "--", "no-such-program"]).exits(127).says("not found");
    sh(&world, &[], "kill -TERM $$").exits(143);
}

#[test]
fn bytes_and_arguments_pass_unchanged() {
    let Some(world) = world() else { return };
    let bytes: Vec<u8> = (0..=255).cycle().take(300_000).collect();
    let input = File::open(world.write(world.root.join("input"), &bytes)).unwrap();
    let output = world.command(&["run", "notes", "--", "tee", "/dev/stderr"]).stdin(input).output();
    let output = output.unwrap();
    assert!(output.stdout == bytes && output.stderr == bytes);

    let run = world.run(&["run", "notes", "--", "printf", "[%s]", "a b", "", "$HOME", "--json"]);
    assert_eq!(run.ok().stdout, "[a b][][$HOME][--json]");
}

#[test]
fn a_terminal_gets_no_escape_codes() {
    let (Some(world), Some(script)) = (world(), program("script")) else { return };
    let line = format!(r"{} run notes -- printf 'caf\303\251\033]0;title\007'", binary().display());
    let run = Run::of(world.program(script).args(["-qec", &line, "/dev/null"]));
    run.ok().says(r"café\u{1b}]0;title").never_says("\u{1b}");
}

#[test]
fn the_environment_is_clean() {
    let Some(mut world) = world() else { return };
    world.set("TOKEN", SECRET);
    let run = sh(&world, &[], "env; cat /proc/1/environ").ok().never_says(SECRET);
    run.never_says(text(&world.home))
        .says("HOME=/tmp\n")
        .says("SKILL_DIR=/workspace/.skills/notes\n");
}

#[test]
fn files_that_the_caller_left_open_stay_outside() {
    let Some(world) = world() else { return };
    let key = world.write(world.home.join("key"), SECRET);
    let script = r#""$0" run notes -- sh -c 'cat <&7' 7<"$1""#;
    let run = Run::of(world.program("sh").args(["-c", script]).args([binary(), key]));
    run.says("Bad file descriptor").never_says(SECRET);
}

#[test]
fn the_working_folder_is_the_current_one_unless_another_is_named() {
    let Some(world) = world() else { return };
    world.write("skillhost.toml", "");
    world.write("src/a.txt", "");
    world.write(world.root.join("elsewhere/b.txt"), "");
    assert_eq!(sh(&world, &["-C", "src"], "pwd; ls").ok().stdout, "/workspace\na.txt\n");
    assert_eq!(sh(&world, &["--workdir", "../elsewhere"], "ls").ok().stdout, "b.txt\n");
    sh(&world, &[], "sed -i s/a/b/ src/a.txt && mv src lib && mkdir new && rm -r lib").ok();
    assert!(world.path("new").is_dir() && !world.path("src").exists());
}

#[test]
fn a_run_leaves_nothing_behind() {
    let Some(world) = world() else { return };
    let before = snapshot(&world.work);
    sh(&world, &[], "echo scratch >/tmp/note").ok();
    assert_eq!(snapshot(&world.work), before);
    sh(&world, &[], "test ! -e /tmp/note").ok();
}

#[test]
fn an_unfit_working_folder_is_refused() {
    let Some(world) = world() else { return };
    world.write("file", "");
    fs::create_dir(world.path("linked")).unwrap();
    world.link("linked/.skills", &world.home);
    for (folder, reason) in [
        (text(&world.home), "it is your home folder"),
        ("missing", "No such file"),
        ("file", "it is not a folder"),
        ("linked", "its `.skills` is not a folder"),
        (".agents/skills/other", "is kept from commands"),
    ] {
        let run = sh(&world, &["--workdir", folder], "echo it-ran").fails();
        run.says(reason).says("--workdir").never_says("it-ran");
    }
}

#[test]
fn a_missing_skill_or_command_is_an_error() {
    let Some(world) = world() else { return };
    world.run(&["run", "note", "--", "true"]).fails().says("did you mean `notes`");
    world.run(&["run", "notes"]).exits(2).says("CMD");
    sh(&world, &["--timeout", "0"], "true").exits(2);
    sh(&world, &["--env", "=x"], "true").fails().says("no name for a variable");
}
