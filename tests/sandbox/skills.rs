//! Every kind of skill is mounted, whole and alone, and only through the gate.

use skillhost::sandbox::Output;
use skillhost::{Catalog, InlineSkill, Profile};
use skillhost_tests::World;

use crate::{SECRET, executable, refuses, sh, world};

fn run(world: &World, catalog: &Catalog, skill: &str, script: &str) -> String {
    let sandbox = world.workspace().sandbox().unwrap();
    let command = sandbox.command(catalog, ["sh", "-c", script]).skill(skill);
    let Output { stdout, stderr, .. } = command.output().unwrap();
    String::from_utf8([stdout, stderr].concat()).unwrap()
}

#[test]
fn only_the_named_skills_are_mounted() {
    let Some(world) = world() else { return };
    world.skill(world.home.join(".agents/skills/mine"), "From home.", "Body.");
    world.write(
        ".agents/skills/by-hand/SKILL.md",
        "---\ndisable-model-invocation: true\n---\nBody.",
    );
    world.write(".skills/stale/SKILL.md", "Not ours.");
    assert_eq!(sh(&world, &[], "ls .skills").ok().stdout, "notes\n");
    assert_eq!(
        sh(&world, &["Mine", "by-hand"], "ls .skills").ok().stdout,
        "by-hand\nmine\nnotes\n"
    );
}

#[test]
fn a_hidden_skill_is_not_mounted() {
    let Some(world) = world() else { return };
    world.write("skillhost.toml", "[profiles.narrow]\nonly = ['notes']\n");
    let run = sh(&world, &["other", "--profile", "narrow"], "echo it-ran").fails();
    run.says("`other` is hidden").never_says("it-ran");
}

#[test]
fn a_plugins_skill_is_mounted_read_only() {
    let Some(world) = world() else { return };
    world.write("skillhost.toml", "[plugins.guide]\nexpose = ['using-skillhost']\n");
    let file = ".skills/using-skillhost/SKILL.md";
    sh(&world, &["using-skillhost"], &format!("cat {file}")).ok().says("name: using-skillhost");
    refuses(
        &world,
        &["using-skillhost"],
        &[&format!("chmod u+w {file}"), &format!("echo >{file}")],
    );
}

#[test]
fn a_skill_given_in_code_is_mounted_with_its_scripts() {
    let Some(world) = world() else { return };
    let skill =
        InlineSkill::new("greet", "Greets.", "Run hi.").file("bin/hi", "#!/bin/sh\necho hi");
    let catalog = Catalog::builder().skill(skill).build().unwrap();
    let said = run(&world, &catalog, "greet", "$SKILL_DIR/bin/hi; touch $SKILL_DIR/x");
    assert!(said.starts_with("hi\n") && said.contains("Read-only"), "{said}");
}

#[test]
fn a_skill_without_a_folder_of_its_own_brings_no_neighbours() {
    let Some(world) = world() else { return };
    world.write(".agents/skills/tone.md", "Be warm.");
    world.write(".agents/skills/SKILL.md", "---\nname: top\n---\nAt the top.");
    executable(&world, ".agents/skills/tools/hi", "echo hi");
    world.write(world.root.join("kept/SKILL.md"), "---\nname: linked\n---\nKept elsewhere.");
    world.link(".agents/skills/linked/SKILL.md", world.root.join("kept/SKILL.md"));
    let script = "cd .skills; find top tone -type f | sort; top/tools/hi; tail -1 linked/SKILL.md";
    assert_eq!(
        sh(&world, &["top", "tone", "linked"], script).ok().stdout,
        "tone/SKILL.md\ntop/SKILL.md\ntop/tools/hi\nhi\nKept elsewhere."
    );
}

#[test]
fn a_link_in_a_skill_leads_nowhere() {
    let Some(world) = world() else { return };
    world.link(".agents/skills/notes/key", world.write(world.home.join("key"), SECRET));
    world.link(".agents/skills/notes/sibling", "../other");
    refuses(&world, &[], &["cat .skills/notes/key", "cat .skills/notes/sibling/SKILL.md"]);
}

#[test]
fn skills_that_a_program_adds_or_a_pool_hides_are_guarded_too() {
    let Some(world) = world() else { return };
    world.skill("pool/hidden", "Hidden by the pool.", SECRET);
    let file = world.skill("added/one", "Added as a file.", SECRET);
    world.write("added/one/more.md", SECRET);
    let mut profile = Profile::default();
    profile.hide = vec!["hidden".into()];
    let pool = Catalog::builder().folder(world.path("pool")).file(file).profile(profile);
    let own = InlineSkill::new("own", "A tenant's.", "Body.");
    let catalog = pool.build().unwrap().extend().skill(own).build().unwrap();
    assert_eq!(run(&world, &catalog, "own", "find pool added -type f; echo none"), "none\n");
}
