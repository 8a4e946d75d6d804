//! What `add` takes, and what it writes.

use std::io::Write;
use std::process::Stdio;

use skillhost_tests::remote::{Forge, Serving, skill_md};
use skillhost_tests::{Snapshot, World, binary, program};

use crate::{Acme, BODY, REVIEW, User, as_github, user_config};

#[test]
fn the_starter_pack_installs_with_no_network_and_no_manifest() {
    let world = World::new();
    world.sh("add starter --offline").ok().says("Installed");
    assert_eq!(world.listed(), ["authoring-skills", "commit-messages", "reviewing-changes"]);
    assert_eq!(
        world.read("skillhost.toml"),
        "[dependencies]\nstarter = { version = \"^1.1.0\" }\n"
    );
    let before = Snapshot::of(&world.work);
    world.sh("add starter").ok().says("installed already");
    assert_eq!(Snapshot::of(&world.work), before);
}

#[test]
fn three_bare_numbers_pin_and_anything_else_is_a_range() {
    let acme = Acme::new();
    ["1.2.0", "1.2.5", "2.0.0", "3.0.0-beta.1"]
        .into_iter()
        .for_each(|version| acme.release(version));
    for (typed, written, locked) in [
        ("tools", "^2.0.0", "2.0.0"),
        ("tools@1.2.0", "1.2.0", "1.2.0"),
        ("tools@1.2", "1.2", "1.2.5"),
        ("tools --version ~1.0", "~1.0", "1.0.0"),
        ("tools@3.0.0-beta.1", "3.0.0-beta.1", "3.0.0-beta.1"),
    ] {
        acme.world.sh(&format!("add {typed}")).ok();
        let entry = format!("tools = {{ version = \"{written}\", registry = \"acme\" }}");
        assert!(acme.world.read("skillhost.toml").contains(&entry), "{typed}");
        assert_eq!(acme.world.json(&["list"])["skills"][0]["version"], locked);
        acme.world.sh("remove tools").ok();
    }
}

#[test]
fn a_dated_version_gets_a_range_that_can_follow_it() {
    let Acme { world, index, .. } = &Acme::new();
    index.embed("notes", "0.0.20260101120000", &[("jot", "Old.")]).publish();
    world.sh("add notes").ok();
    index.embed("notes", "0.0.20260202120000", &[("jot", "New.")]).publish();
    world.sh("update").ok();
    assert!(world.read(".agents/skills/jot/SKILL.md").contains("New."));
}

#[test]
fn one_more_skill_keeps_the_locked_version_and_the_bare_pack_takes_all() {
    let acme = Acme::new();
    let world = &acme.world;
    acme.tools.skill("skills/lint", BODY);
    acme.release("1.1.0");
    world.sh("add review").ok();
    acme.tools.skill("skills/deploy", "Changed.");
    acme.release("1.2.0");
    world.sh("add Deploy").ok();
    assert_eq!(world.listed(), ["deploy", "review"]);
    assert!(world.read("skillhost.toml").contains(r#"only = ["review", "deploy"]"#));
    assert!(world.read(".agents/skills/deploy/SKILL.md").contains(BODY));
    world.sh("add tools").ok();
    assert_eq!(world.listed(), ["deploy", "lint", "review"]);
    assert!(world.read("skillhost.lock").contains("1.1.0"));
}

#[test]
fn a_skill_of_several_packs_is_an_error_that_lists_commands_which_work() {
    let Acme { world, index, .. } = &Acme::new();
    index.embed("other", "1.0.0", &[("review", "Theirs.")]).publish();
    let command = "add other --skill review --registry acme";
    world.refuses("add review", command).says("add tools --skill review");
    world.sh(command).ok();
    assert!(world.read(REVIEW).contains("Theirs."));
}

#[test]
fn the_workspaces_registry_comes_before_community() {
    let Acme { world, index, .. } = &Acme::new();
    index.embed("starter", "0.1.0", &[("ours", "Ours.")]).publish();
    world.sh("add starter").ok();
    assert_eq!(world.listed(), ["ours"]);
    world.refuses("add starter --registry community", "another source");
}

#[test]
fn the_registry_is_recorded_for_colleagues_and_its_password_is_not() {
    let acme = Acme::new();
    let server = acme.forge.serve(Serving { password: Some("ada:sesame"), ..Serving::default() });
    let world = World::new();
    world
        .sh(&format!("add tools --registry {}", server.url("index").replace("//", "//ada:sesame@")))
        .ok();
    assert!(
        world.read("skillhost.toml").contains("/index")
            && !Snapshot::of(&world.root).holds("sesame")
    );

    let world = World::new();
    user_config(&world, &format!("[registries]\nmine = \"{}\"\n", acme.index.url()));
    world.sh("add tools").ok();
    let colleague = world.colleague();
    colleague.sh("sync --locked").ok();
    colleague.sh("update").ok();
    assert_eq!(colleague.listed(), ["deploy", "review"]);
}

#[test]
fn each_spelling_of_a_repository_is_locked_to_a_commit() {
    let acme = Acme::new();
    let first = acme.tools.head();
    acme.tools.git(&["branch", "feature/x"]);
    let second = acme.tools.skill("skills/review", "Newer.").commit();
    for (typed, commit, skills) in [
        ("acme/tools", &second, 2),
        ("acme/tools/review", &second, 1),
        ("acme/tools@review", &second, 1),
        ("acme/tools#v1.0.0", &first, 2),
        ("acme/tools --version 1 --skill review", &first, 1),
        ("acme/tools --branch feature/x --path skills/review", &first, 1),
        ("https://github.com/acme/tools/tree/feature/x/skills/review", &first, 1),
        (&format!("{} --rev {}", acme.tools.url(), &first[..8]), &first, 2),
    ] {
        let world = World::new();
        as_github(&world, &acme.forge);
        world.sh(&format!("add {typed}")).ok();
        assert!(world.read("skillhost.lock").contains(commit.as_str()), "{typed}");
        assert_eq!(world.listed().len(), skills, "{typed}");
        world.sh("sync --locked --offline").ok();
    }
}

#[test]
fn two_repositories_of_one_name_become_two_packs() {
    let (world, forge) = (World::new(), Forge::new());
    as_github(&world, &forge);
    forge.repo("ada/skills").skill("one", "").commit();
    forge.repo("bob/skills").skill("two", "").skill("three", "").commit();
    world.sh("add ada/skills bob/skills@two").ok().says("two (bob-skills)");
    world.sh("add bob/skills@three").ok().says("three (bob-skills)");
}

#[test]
fn every_file_is_installed_byte_for_byte_with_its_mode() {
    let Acme { world, tools, .. } = &Acme::new();
    tools
        .write("skills/review/logo.png", b"\x89PNG\r\n\x1a\n\0\r\n")
        .write("skills/review/.env.example", "KEY=\r\n");
    tools
        .write("skills/review/_private.md", "x")
        .script("skills/review/bin/run.sh", "#!/bin/sh\ntouch ran\n")
        .commit();
    world.sh(&format!("add {}", tools.url())).ok();
    assert_eq!(
        Snapshot::of(world.path(".agents/skills/review")),
        Snapshot::of(tools.path().join("skills/review"))
    );
    assert!(!world.has("ran"));
}

#[test]
fn a_skill_at_the_top_of_a_repository_is_named_after_it_and_has_no_git() {
    let (world, forge) = (World::new(), Forge::new());
    let repo = forge.repo("Tide_Tables");
    repo.write("SKILL.md", "Look up the tide.\n").write("ports/a.md", "A").commit();
    world.sh(&format!("add {}", repo.url())).ok();
    assert_eq!(world.listed(), ["tide-tables"]);
    assert_eq!(Snapshot::of(world.path(".agents/skills/tide-tables")).0.len(), 2);
    world.sh("verify").ok();
}

#[test]
fn a_link_is_installed_as_a_copy_or_refused_by_name() {
    let Acme { world, tools, .. } = &Acme::new();
    tools.write("shared/style.md", "Shared.").link("skills/review/shared", "../../shared");
    tools.link("skills/deploy/key", "../../../../key").commit();
    world.refuses(&format!("add {}", tools.url()), "skills/deploy/key");
    world.sh(&format!("add {} -s review", tools.url())).ok();
    assert!(!world.path(".agents/skills/review/shared").is_symlink());
    assert_eq!(world.read(".agents/skills/review/shared/style.md"), "Shared.");
}

#[test]
fn a_local_folder_is_spelled_from_the_manifest_and_locked_by_digest() {
    let world = World::new();
    world.write("skillhost.toml", "");
    world.skill("vendor/notes/jot", "Jots.", "Old.");
    world.sh("-C vendor add ./notes").ok();
    assert!(world.read("skillhost.toml").contains(r#"notes = { dir = "./vendor/notes" }"#));
    world.skill("vendor/notes/jot", "Jots.", "New.");
    std::fs::remove_dir_all(world.path(".agents")).unwrap();
    world.sh("sync").ok();
    assert!(world.read(".agents/skills/jot/SKILL.md").contains("Old."));
    world.sh("add ./vendor/notes").ok().says("Updated");
    assert!(world.read(".agents/skills/jot/SKILL.md").contains("New."));
}

#[test]
fn an_archive_installs_from_a_path_or_a_url() {
    let forge = Forge::new();
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (path, text) in
        [("pack-1.0/jot/SKILL.md", skill_md("jot", "")), ("__MACOSX/pack-1.0/._jot", "x".into())]
    {
        zip.start_file(path, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    let bytes = zip.finish().unwrap().into_inner();
    let (file, server) = (forge.file("notes.zip", &bytes), forge.serve(Serving::default()));
    for source in [file.display().to_string(), server.url("notes.zip")] {
        let world = World::new();
        world.sh(&format!("add {source}")).ok();
        let colleague = world.colleague();
        colleague.sh("sync --locked").ok();
        assert_eq!(colleague.listed(), ["jot"]);
    }
}

#[test]
fn invisible_characters_are_warned_of_and_an_emoji_is_not() {
    let Acme { world, tools, .. } = &Acme::new();
    tools
        .skill("skills/deploy", "Ship it 👩\u{200D}🚀")
        .write("skills/review/more.md", "Fine.\u{E0041}\u{202E}")
        .commit();
    let run = world.sh(&format!("add {}", tools.url())).ok();
    run.says("review/more.md:1: contains invisible Unicode tag")
        .says("bidirectional")
        .never_says("deploy/SKILL.md");
}

#[test]
fn list_shows_what_a_source_holds_and_an_internal_skill_comes_only_by_name() {
    let Acme { world, tools, .. } = &Acme::new();
    tools
        .write(
            "skills/secret/SKILL.md",
            "---\nname: secret\ndescription: Ours.\nmetadata:\n  internal: true\n---\n",
        )
        .commit();
    let before = Snapshot::of(&world.work);
    world.sh("add tools --list").ok().says("2 skills in tools 1.0.0");
    world.sh(&format!("add {} --list", tools.url())).ok().says("calls for deploy").says("internal");
    assert_eq!(Snapshot::of(&world.work), before);
    world.sh(&format!("add {}", tools.url())).ok();
    assert_eq!(world.listed(), ["deploy", "review"]);
    world.sh(&format!("add {} -s secret", tools.url())).ok();
    assert_eq!(world.listed(), ["deploy", "review", "secret"]);
}

#[test]
fn in_a_terminal_a_large_source_offers_a_picker() {
    let Some(script) = program("script").filter(|_| cfg!(target_os = "linux")) else { return };
    let mut world = World::new();
    world.set("TERM", "xterm");
    (1..=7).for_each(|number| _ = world.skill(format!("many/skill-{number}"), "Does it.", ""));
    let command = format!("stty rows 30 cols 80; '{}' add ./many", binary().display());
    let mut terminal = world.program(script);
    let terminal =
        terminal.args(["-qec", &command, "/dev/null"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut terminal = terminal.spawn().unwrap();
    let mut keys = terminal.stdin.take().unwrap();
    keys.write_all(b"j jj \r").unwrap();
    assert!(terminal.wait_with_output().unwrap().status.success());
    assert_eq!(world.listed(), ["skill-2", "skill-4"]);
}

#[test]
fn latest_moves_a_pinned_pack() {
    let world = World::new();
    world.sh("add commit-messages@1.0.0").ok();
    world.sh("add starter@latest").ok().says("1.0.0 -> 1.1.0");
    assert!(world.read("skillhost.toml").contains("^1.1.0"));
    assert_eq!(world.listed(), ["commit-messages"]);
}

#[test]
fn one_more_skill_by_its_page_keeps_the_locked_commit() {
    let Acme { world, forge, tools, .. } = Acme::new();
    as_github(&world, &forge);
    world.sh("add acme/tools@review").ok();
    let locked = tools.head();
    tools.skill("skills/review", "Newer.").commit();
    world.sh("add https://github.com/acme/tools/tree/main/skills/deploy").ok();
    assert!(world.read("skillhost.lock").contains(&locked));
    assert_eq!(world.listed(), ["deploy", "review"]);
}

#[test]
fn a_rename_that_names_no_skill_is_pointed_out() {
    let Acme { world, .. } = Acme::new();
    world.write(
        "skillhost.toml",
        "[dependencies]\nstarter = { version = '1', rename = { comit = 'c' } }",
    );
    world.sh("sync").ok().says("`rename` names `comit`");
}

#[test]
fn a_registry_is_forgotten_only_once_no_pack_comes_from_it() {
    let acme = Acme::installed();
    acme.world.refuses("registry remove acme", "skillhost remove tools");
    acme.world.refuses("registry remove acne", "did you mean `acme`");
    acme.world.sh("remove tools").ok();
    acme.world.sh("registry remove acme").ok();
    acme.world.sh("registry list").ok().never_says("acme");
}
