//! What names a pack or a skill in one command names it in the others.

use skillhost_tests::World;
use skillhost_tests::remote::Forge;

use crate::{Acme, User, as_github};

#[test]
fn a_source_a_page_or_a_path_will_do_for_update_diff_and_remove() {
    let (world, forge) = (World::new(), Forge::new());
    as_github(&world, &forge);
    forge.repo("acme/kit").skill("skills/a", "").skill("skills/b", "").commit();
    world.skill("vendor/tools/c", "Local.", "");
    for (typed, removed) in [
        ("acme/kit", "a b"),
        ("https://github.com/acme/kit.git", "a b"),
        ("kit@1", "a b"),
        ("acme/kit@a", "a"),
        ("acme/kit/skills/b", "b"),
        ("https://github.com/acme/kit/tree/main/skills/b", "b"),
        ("./vendor/tools", "c"),
        ("vendor/tools/c/", "c"),
        (".agents/skills/a", "a"),
        (".claude/skills/b/SKILL.md", "b"),
    ] {
        world.sh("add acme/kit ./vendor/tools --agent claude-code --skill *").ok();
        world.run(&["update", typed]).ok();
        world.run(&["diff", typed]).ok();
        let outcome = world.json(&["remove", typed]);
        let names = outcome["skills"]
            .as_array()
            .unwrap()
            .iter()
            .map(|skill| skill["name"].as_str().unwrap());
        assert_eq!(names.collect::<Vec<_>>().join(" "), removed, "{typed}");
    }
}

#[test]
fn a_repository_that_a_registry_brought_is_the_same_pack() {
    let Acme { world, tools, .. } = &Acme::installed();
    world.sh(&format!("add {}", tools.url())).ok().says("Unchanged");
    world.refuses(&format!("add {}#v1.0.0", tools.url()), "here already, as the pack `tools`");
    world.sh(&format!("remove {}", tools.url())).ok();
    assert_eq!(world.listed(), [""; 0]);
}

#[test]
fn a_repository_called_skills_is_named_after_its_owner() {
    let (world, forge) = (World::new(), Forge::new());
    as_github(&world, &forge);
    forge.repo("anthropics/skills").skill("skills/pdf", "").commit();
    world.refuses("add pdf", "`skillhost add anthropics/skills@pdf`");
    assert_eq!(
        world.json(&["add", "anthropics/skills@pdf"])["packs"][0]["name"],
        "anthropics-skills"
    );
}
