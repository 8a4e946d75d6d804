//! Exposed skills as real folders, and as links in agents' folders.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use skillhost_tests::plugins::Puppet;

use crate::lab::{Lab, assert_has, pair};

const WITH_AGENTS: &str = "[install]\nagents = [\"claude-code\", \"codex\"]\n";

#[test]
fn an_exposed_skill_is_a_read_only_folder_whose_scripts_run() {
    let lab = Lab::new();
    lab.place(&pair());
    lab.ok("plugin enable pair --skill alpha");
    let catalog = lab.workspace().catalog().build().unwrap();
    let folder = catalog.get("alpha").unwrap().folder().unwrap().unwrap();
    assert!(folder.starts_with(lab.user().cache) && folder.ends_with("alpha"));
    let mode = |path| fs::metadata(folder.join(path)).unwrap().permissions().mode() & 0o777;
    assert_eq!(
        [".", "scripts", "scripts/run.sh", "assets/note.txt"].map(mode),
        [0o555, 0o555, 0o555, 0o444]
    );
    assert_eq!(
        Command::new("sh").arg(folder.join("scripts/run.sh")).output().unwrap().stdout,
        b"alpha ran\n"
    );

    assert!(catalog.named("beta").unwrap()[0].folder().is_err());
    assert_eq!(lab.cached_skills(), ["alpha"]);

    fs::set_permissions(folder.join("assets/note.txt"), PermissionsExt::from_mode(0o644)).unwrap();
    fs::write(folder.join("assets/note.txt"), "damaged").unwrap();
    catalog.get("alpha").unwrap().folder().unwrap();
    assert_eq!(fs::read_to_string(folder.join("assets/note.txt")).unwrap(), "a note\n");

    lab.ok("plugin disable pair");
    assert_eq!(lab.cached_skills(), [""; 0]);
}

#[test]
fn agents_get_links_that_stay_the_plugins_and_out_of_git() {
    let lab = Lab::new();
    lab.write("skillhost.toml", WITH_AGENTS);
    lab.ok(&format!("plugin install --dev {}", pair().write(lab.scratch("pair.so")).display()));
    assert_has(&lab.read(".claude/skills/alpha/SKILL.md"), &["Alpha's text."]);
    assert_has(&lab.read(".agents/skills/beta/SKILL.md"), &["Beta's text."]);

    let listed = lab.json("list --all");
    let alphas: Vec<_> = listed["skills"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|skill| skill["name"] == "alpha")
        .collect();
    assert_eq!(
        (alphas.len(), &alphas[0]["origin"], &alphas[0]["plugin"]),
        (1, &"plugin".into(), &"pair".into())
    );
    assert_eq!(lab.diagnostics(), "");
    lab.ok("verify");

    let git = |arguments: &[&str]| {
        Command::new("git").args(arguments).current_dir(lab.path("")).output().unwrap().stdout
    };
    git(&["init"]);
    assert_eq!(String::from_utf8(git(&["status", "--porcelain"])).unwrap(), "?? skillhost.toml\n");
}

#[test]
fn every_way_of_hiding_a_skill_takes_its_link_and_files_out() {
    let ways: [&dyn Fn(&Lab); 7] = [
        &|lab| drop(lab.ok("plugin disable pair")),
        &|lab| drop(lab.ok("plugin disable pair --skill alpha")),
        &|lab| drop(lab.ok("plugin remove pair")),
        &|lab| drop(lab.ok("disable alpha")),
        &|lab| {
            drop(lab.ok(&format!(
                "plugin install {}",
                pair().version("2.0.0").write(lab.scratch("2.so")).display()
            )))
        },
        &|lab| {
            lab.write("skillhost.toml", "");
            lab.ok("sync");
        },
        &|lab| {
            lab.place(&pair().version("2.0.0"));
            lab.ok("sync");
        },
    ];
    for (number, hide) in ways.into_iter().enumerate() {
        let lab = Lab::new();
        lab.write("skillhost.toml", WITH_AGENTS);
        lab.enable(&pair());
        assert!(lab.path(".claude/skills/alpha").is_symlink());
        hide(&lab);
        assert!(
            !lab.path(".claude/skills/alpha").is_symlink()
                && !lab.path(".agents/skills/alpha").is_symlink(),
            "way {number}"
        );
        assert!(!lab.cached_skills().contains(&"alpha".into()), "way {number}");
    }
}

#[test]
fn sync_mends_links_after_the_cache_is_emptied() {
    let lab = Lab::new();
    lab.write("skillhost.toml", WITH_AGENTS);
    lab.enable(&pair());
    lab.ok("cache clean");
    assert!(lab.path(".claude/skills/alpha").exists());

    lab.other_workspace().ok("cache clean");
    assert_eq!((lab.cached_skills().len(), lab.diagnostics()), (0, String::new()));
    lab.ok("sync");
    assert_has(&lab.read(".claude/skills/alpha/SKILL.md"), &["Alpha's text."]);
}

#[test]
fn nothing_of_the_users_is_replaced_and_nothing_is_written_outside() {
    let lab = Lab::new();
    lab.write("skillhost.toml", WITH_AGENTS);
    lab.write(".agents/skills/alpha/notes.txt", "mine");
    lab.write(".agents/skills/.gitignore", "/scratch");
    fs::create_dir(lab.scratch("outside")).unwrap();
    symlink(lab.scratch("outside"), lab.path(".claude")).unwrap();
    lab.place(&pair());
    assert_has(
        &lab.ok("plugin enable pair"),
        &["in the way of the plugin skill `alpha`", "out of the workspace"],
    );
    assert!(lab.path(".agents/skills/beta").is_symlink());

    lab.ok("plugin disable pair");
    assert_eq!(lab.read(".agents/skills/alpha/notes.txt"), "mine");
    assert_eq!(lab.read(".agents/skills/.gitignore"), "/scratch\n");
    assert_eq!(fs::read_dir(lab.scratch("outside")).unwrap().count(), 0);
}

#[test]
fn a_global_plugin_is_linked_for_the_users_agents_and_leaves_every_workspace() {
    let lab = Lab::new();
    lab.write_user_config("[install]\nagents = [\"claude-code\"]\n");
    let other = lab.other_workspace();
    other.write("skillhost.toml", WITH_AGENTS);
    pair().write(lab.user().state.join("plugins/pair.so"));
    lab.ok("plugin enable pair --global");
    other.ok("sync");
    let links = [lab.user().home.join(".claude/skills/alpha"), other.path(".claude/skills/alpha")];
    assert!(links.iter().all(|link| link.exists()));

    lab.ok("plugin disable pair --global");
    assert!(!links.iter().any(|link| link.exists()));
}

#[test]
fn a_faulty_plugin_does_not_keep_the_others_from_being_linked() {
    let lab = Lab::new();
    lab.write("skillhost.toml", WITH_AGENTS);
    lab.enable(&Puppet::new("bad").skill("aaa", "A.").fault("garbage"));
    lab.place(&pair());
    assert_has(&lab.ok("plugin enable pair"), &["plugin `bad`", "garbage"]);
    assert!(lab.path(".claude/skills/alpha").exists());
}

#[test]
fn a_link_gives_way_to_an_installed_skill_and_comes_back() {
    let lab = Lab::new();
    lab.write("skillhost.toml", WITH_AGENTS);
    lab.enable(&pair());
    lab.skill("ours/alpha", "The team's own.", "The team's text.");
    lab.ok("add ./ours");
    assert_has(&lab.read(".claude/skills/alpha/SKILL.md"), &["The team's text."]);
    lab.ok("remove alpha");
    assert_has(&lab.read(".claude/skills/alpha/SKILL.md"), &["Alpha's text."]);
}
