//! One bad pack does not block the rest, and no error is longer than it is useful.

use std::fs;

use skillhost::format::Version;
use skillhost_tests::World;
use skillhost_tests::remote::{Forge, Repo};

use crate::{Acme, BODY, REVIEW, User, as_github};

fn three_packs() -> (World, Forge, [Repo; 3]) {
    let (world, forge) = (World::new(), Forge::new());
    let repos = ["gone", "edited", "sound"].map(|name| {
        let repo = forge.repo(name);
        repo.skill(&format!("{name}-skill"), BODY).commit();
        world.run(&["add", &repo.url()]).ok();
        repo.skill(&format!("{name}-skill"), "Newer.").commit();
        repo
    });
    world.edit(".agents/skills/edited-skill/SKILL.md", "First.", "Mine.");
    fs::remove_dir_all(repos[0].path()).unwrap();
    (world, forge, repos)
}

#[test]
fn outdated_and_update_do_what_they_can_and_exit_1() {
    let (world, _forge, _repos) = three_packs();
    let packs = world.sh("outdated --json").fails().says("`gone` was not checked").json();
    let packs = packs["packs"].as_array().unwrap().iter();
    let rows: Vec<_> = packs
        .map(|pack| {
            (
                pack["name"].as_str().unwrap(),
                pack["compatible"].is_string(),
                pack["error"].is_string(),
            )
        })
        .collect();
    assert_eq!(rows, [("edited", true, false), ("gone", false, true), ("sound", true, false)]);

    world.sh("update --dry-run").fails().says("`gone` was not updated").says("+Newer.");
    world.sh("update").fails().says("`gone` was not updated").says("`edited` was not updated");
    assert!(world.read(".agents/skills/sound-skill/SKILL.md").contains("Newer."));
    assert!(world.read(".agents/skills/edited-skill/SKILL.md").contains("Mine."));
    world.refuses("update", "gone");
}

#[test]
fn diff_shows_the_edits_that_it_can() {
    let (world, _forge, _repos) = three_packs();
    world.edit(".agents/skills/gone-skill/SKILL.md", "First.", "Lost.");
    world.sh("cache clean").ok();
    world.sh("diff").fails().says("+Mine.").says("`gone-skill` was not compared");
}

#[test]
fn errors_stay_short_however_much_is_wrong() {
    let acme = Acme::installed();
    let lines = |word: &str| (0..2000).map(|line| format!("{word} {line}\n")).collect::<String>();
    acme.world.write(".agents/skills/review/notes.md", lines("Mine"));
    acme.tools.write("skills/review/notes.md", lines("Theirs"));
    acme.release("1.1.0");
    let conflict = acme.world.refuses("update", "more");
    assert!(conflict.stderr.len() < 2000, "{conflict}");

    let line = |minor| {
        let skill = format!(r#"{{"name":"s","path":".","digest":"sha256:{:064}"}}"#, 0);
        format!(
            r#"{{"schema":1,"name":"many","version":"1.{minor}.0","source":{{"dir":"x"}},"requires":{{"tools":"=2.{minor}.0"}},"skills":[{skill}]}}"#
        )
    };
    acme.index.append("many", &(0..300).map(line).collect::<Vec<_>>().join("\n"));
    let unsolvable = acme.world.refuses("add many", "many 1.299.0 requires tools");
    assert!(unsolvable.stderr.len() < 3000, "{unsolvable}");
}

#[test]
fn a_forced_update_backs_up_a_skill_that_has_grown_past_the_limit() {
    let acme = Acme::installed();
    let large = fs::File::create(acme.world.path(".agents/skills/review/model.bin")).unwrap();
    large.set_len(2 << 20).unwrap();
    crate::user_config(&acme.world, "[limits]\nskill-bytes = 1000000\n");
    acme.tools.skill("skills/review", "Newer.");
    acme.release("1.1.0");
    acme.world.sh("update").fails().says("skill-bytes").says("--force");
    acme.world.sh("update --force").ok().says("Backed up");
    assert!(acme.world.read(REVIEW).contains("Newer."));
}

#[test]
fn a_yank_that_any_command_has_seen_is_warned_of_without_the_network() {
    let Acme { world, index, .. } = &Acme::installed();
    index.yank("tools", "1.0.0");
    world.sh("list").ok().never_says("yanked");
    world.sh("outdated").ok();
    for command in ["sync", "verify", "list", "doctor"] {
        world.sh(&format!("{command} --offline")).says("`tools` 1.0.0 is yanked");
    }
}

#[test]
fn outdated_looks_past_the_built_in_registry() {
    let (world, forge) = (World::new(), Forge::new());
    let community = world.workspace().fetcher().unwrap().registry("community").unwrap();
    let newest = community.releases("superpowers").unwrap().pop().unwrap();
    let (version, pin) = (&newest.version, community.pin(&newest));
    let skillhost::format::Pin::Git { url, commit } = pin else { panic!() };
    world.write("skillhost.toml", "[dependencies]\nsuperpowers = { version = \"*\", only = [] }\n");
    let pack = format!(
        "name = \"superpowers\"\nversion = \"{version}\"\nregistry = \"community\"\ngit = \"{url}\"\ncommit = \"{commit}\"\nonly = []"
    );
    world.write("skillhost.lock", format!("version = 1\n[[pack]]\n{pack}\n"));
    world.sh("outdated").ok().says("its repository was not asked");

    as_github(&world, &forge);
    let (upstream, next) = (forge.repo("obra/superpowers"), Version::new(version.major + 1, 0, 0));
    upstream.commit();
    upstream.tag(&format!("v{next}"));
    world.sh("outdated").ok().says(&next.to_string()).says(&format!("`skillhost add {url}`"));
}
