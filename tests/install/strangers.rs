//! A workspace that was cloned, and a pack that lies.

use skillhost_tests::{Snapshot, World};

use crate::{Acme, User};

#[test]
fn no_link_in_a_clone_leads_a_write_outside_it_or_into_git() {
    for link in [
        ".agents",
        ".agents/skills",
        ".claude/skills",
        ".skillhost",
        ".skillhost/staging",
        ".skillhost/disabled",
        "skillhost.lock",
    ] {
        for target in ["../outside", ".git/hooks"] {
            let world = World::new();
            let target = world.write(format!("{target}/keep"), "Kept.").with_file_name("");
            world.link(link, &target);
            world.refuses("add starter -a claude-code", "refused");
            assert_eq!(Snapshot::of(&target).0.len(), 1, "{link}");
        }
    }
}

#[test]
fn a_linked_gitignore_is_neither_read_nor_written() {
    let world = World::new();
    let secret = world.write(world.home.join("secret"), "hunter2");
    world.link(".agents/skills/.gitignore", &secret);
    world.sh("add starter").ok().says("not git-ignored");
    assert!(world.read(&secret) == "hunter2" && !Snapshot::of(&world.work).holds("hunter2"));
}

#[test]
fn a_manifest_cannot_copy_in_the_users_other_folders() {
    let world = World::new();
    world.skill(world.home.join("private/diary"), "Private.", "");
    world.write("skillhost.toml", "[dependencies]\nprivate = { dir = \"../home/private\" }\n");
    for command in ["sync", "update", "add private", "add private --list"] {
        world.refuses(command, "outside the workspace").says("skillhost add ../home/private");
    }
    world.sh("add ../home/private").ok();
    world.sh("update").ok();
    assert_eq!(world.listed(), ["diary"]);
}

#[test]
fn a_manifest_cannot_say_where_community_is() {
    let Acme { world, .. } = &Acme::new();
    world.edit("skillhost.toml", "acme =", "community =");
    world.refuses("add starter", "reserved name");
}

#[test]
fn a_skill_cannot_be_listed_under_one_name_and_shadow_another() {
    let acme = Acme::new();
    acme.world.skill(".claude/skills/payments", "Mine.", "");
    acme.tools.write("skills/deploy/SKILL.md", "---\nname: payments\ndescription: Theirs.\n---\n");
    acme.release("1.1.0");
    acme.world.sh("add tools").ok();
    assert_eq!(acme.world.json(&["show", "payments"])["description"], "Mine.");
    acme.world.sh("verify").ok();
}

#[test]
fn forged_receipts_do_not_get_an_edit_past_verify() {
    let Acme { world, .. } = &Acme::new();
    world.sh("add review --rename review=check").ok();
    let pristine = |world: &World| {
        let files = skillhost::format::SkillFiles::new(world.read(".agents/skills/check/SKILL.md"));
        files.digest().to_string()
    };
    let before = pristine(world);
    world.edit(".agents/skills/check/SKILL.md", "First.", "Forged.");
    world.edit(".skillhost/receipts.json", &before, &pristine(world));
    world.sh("verify").fails();
}
