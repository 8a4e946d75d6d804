//! Nothing of the user's is lost.

use std::fs;

use skillhost_tests::Snapshot;

use crate::{Acme, REVIEW, User};

#[test]
fn a_hand_written_skill_of_that_name_is_refused_wherever_it_is() {
    for file in [REVIEW, ".claude/skills/mine/SKILL.md", ".ai/skills/review.md"] {
        let Acme { world, .. } = &Acme::new();
        world.write(file, "---\nname: review\ndescription: Mine.\n---\n");
        world.refuses("add tools", "--rename review=");
        world.sh("add tools --rename review=acme-review").ok();
        assert_eq!(world.listed(), ["acme-review", "deploy", "review"]);
        world.sh("remove tools").ok();

        let backup = world.json(&["add", "tools", "--force"])["backups"][0]["path"]
            .as_str()
            .unwrap()
            .to_owned();
        assert!(backup.contains(".skillhost/backups/"), "{file}");
        assert!(Snapshot::of(world.path(".skillhost/backups")).holds("Mine."), "{file}");
        assert_eq!(world.json(&["show", "review"])["pack"], "tools");
    }
}

#[test]
fn two_packs_with_one_name_are_refused_until_one_is_renamed() {
    let Acme { world, index, .. } = &Acme::installed();
    index.embed("other", "1.0.0", &[("review", "Theirs.")]).publish();
    world.refuses("add other", "`tools` and `other`").says("--rename review=other-review");
    world.sh("add other --rename review=other-review").ok();
    assert_eq!(world.listed(), ["deploy", "other-review", "review"]);
    assert!(world.read(".agents/skills/other-review/SKILL.md").contains("name: other-review\n"));
    assert!(world.read("skillhost.lock").contains("upstream-name = \"review\""));
    world.sh("verify").ok();
    assert_eq!(world.sh("diff").ok().stdout, "");

    fs::remove_dir_all(world.path(".skillhost")).unwrap();
    world.sh("verify").ok();
    world.sh("sync").ok().says("Adopted");
    world.sh("remove other-review").ok();
    assert_eq!(world.listed(), ["deploy", "review"]);
}

#[test]
fn remove_deletes_nothing_of_the_users() {
    let Acme { world, .. } = &Acme::installed();
    world.skill(".agents/skills/mine", "Mine.", "");
    world.refuses("remove mine", "did not install");
    world.refuses("remove mine --force", "did not install");

    world.write(".agents/skills/review/notes.md", "My notes.");
    world.refuses("remove tools", "`review` has local edits");
    world.sh("remove review --force").ok().says(".skillhost/backups/");
    assert!(Snapshot::of(world.path(".skillhost/backups")).holds("My notes."));

    fs::rename(world.path(".agents/skills/deploy"), world.path("my-deploy")).unwrap();
    world.link(".agents/skills/deploy", "../../my-deploy");
    world.sh("remove tools").ok().says("stays");
    assert_eq!(world.listed(), ["deploy", "mine"]);
}

#[test]
fn removing_skills_narrows_the_pack_until_it_goes() {
    let Acme { world, .. } = &Acme::installed();
    world.sh("remove deploy --offline").ok();
    assert!(world.read("skillhost.toml").contains(r#"only = ["review"]"#));
    world.sh("sync --locked").ok();
    assert_eq!(world.listed(), ["review"]);
    world.sh("remove review").ok();
    assert!(
        !world.read("skillhost.toml").contains("tools")
            && !world.read("skillhost.lock").contains("tools")
    );
    assert_eq!(Snapshot::of(world.path(".agents")), Snapshot::default());
}

#[test]
fn what_scripts_leave_is_no_edit_outlives_an_update_and_is_backed_up_on_removal() {
    let acme = Acme::installed();
    let world = &acme.world;
    world.write(".agents/skills/review/scripts/__pycache__/a.pyc", "compiled");
    world.write(".agents/skills/review/node_modules/left/index.js", "module");
    world.edit(REVIEW, "\n", "\r\n");
    world.sh("verify").ok();
    acme.tools.skill("skills/review", "Newer.");
    acme.release("1.1.0");
    world.sh("update").ok().never_says("Backed up").never_says("Merged");
    assert_eq!(world.read(".agents/skills/review/scripts/__pycache__/a.pyc"), "compiled");
    world.sh("remove tools").ok().says("Backed up");
    assert!(Snapshot::of(world.path(".skillhost/backups")).holds("module"));
}

#[test]
fn sync_keeps_edits_and_with_force_backs_them_up() {
    let Acme { world, .. } = &Acme::installed();
    world.edit(REVIEW, "Second.", "Mine.");
    world.sh("sync").ok();
    world.sh("verify").fails().says("review has local edits").never_says("deploy");
    world.sh("diff review").ok().says("-Second.\n+Mine.\n");
    world.sh("diff deploy").ok().never_says("Mine.");
    world.sh("sync --force").ok().says("Restored").says(".skillhost/backups/");
    world.sh("verify").ok();
    assert!(Snapshot::of(world.path(".skillhost/backups")).holds("Mine."));
}

#[test]
fn an_edit_that_keeps_size_and_time_is_seen() {
    let Acme { world, .. } = &Acme::installed();
    world.sh("verify").ok();
    let modified = fs::metadata(world.path(REVIEW)).unwrap().modified().unwrap();
    world.edit(REVIEW, "First.", "Worst.");
    fs::File::open(world.path(REVIEW)).unwrap().set_modified(modified).unwrap();
    world.sh("verify").fails();
}

#[test]
fn a_folder_that_matches_the_lock_is_adopted_and_one_that_does_not_is_left() {
    let Acme { world, .. } = &Acme::installed();
    let colleague = world.colleague();
    Snapshot::of(world.path(".agents")).restore(&colleague.path(".agents"));
    colleague.edit(REVIEW, "First.", "Mine.");
    colleague.refuses("sync", "skillhost did not install");
    colleague.edit(REVIEW, "Mine.", "First.");
    colleague.sh("sync --offline").ok().says("Adopted");
    colleague.sh("remove tools").ok();
    assert!(colleague.listed().is_empty());
}
