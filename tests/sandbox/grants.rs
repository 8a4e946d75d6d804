//! The user can grant; a skill and a workspace cannot.

use std::fs;

use crate::{SECRET, configure, refuses, sh, text, world};

#[test]
fn flags_grant_variables_and_folders() {
    let Some(mut world) = world() else { return };
    world.set("REGION", "north");
    let run = sh(&world, &["--env", "REGION", "--env", "A=b=c", "--env", "UNSET"], "env").ok();
    run.says("REGION=north\n").says("A=b=c\n").never_says("UNSET");

    let (data, out) = (world.root.join("data"), world.root.join("data/out"));
    world.write(data.join("in.txt"), "figures");
    fs::create_dir(&out).unwrap();
    world.link(world.root.join("alias"), "data");
    let alias = world.root.join("alias");
    let flags = ["--read", text(&alias), "--write", text(&out)];
    sh(&world, &flags, &format!("cp {}/in.txt {}", text(&alias), text(&out))).ok();
    assert_eq!(world.read(out.join("in.txt")), "figures");
    refuses(&world, &flags, &[&format!("rm {}/in.txt", text(&data))]);
}

#[test]
fn the_users_config_grants_and_limits() {
    let Some(mut world) = world() else { return };
    world.set("REGION", "north");
    let file = world.write(world.home.join("data/in.txt"), "figures");
    world.write(".git/HEAD", "a branch");
    let config =
        "[sandbox]\nenv = ['REGION']\nread = ['~/data', '~/absent']\ngit = true\noutput-kib = 1";
    configure(&world, config);
    let run = sh(&world, &[], &format!("echo $REGION; cat {} .git/HEAD", text(&file)));
    assert_eq!(run.ok().stdout, "north\nfiguresa branch");
    sh(&world, &[], "yes").fails().says("output limit of 1 KiB");
}

#[test]
fn a_relative_path_in_the_config_is_not_the_workspaces_to_choose() {
    let Some(world) = world() else { return };
    let key = world.write(world.home.join("keys/key"), SECRET);
    world.link("data", world.home.join("keys"));
    configure(&world, "sandbox.read = ['data']");
    refuses(&world, &[], &["cat data/key", &format!("cat {}", text(&key))]);
}

#[test]
fn a_workspace_or_a_skill_grants_nothing() {
    let Some(mut world) = world() else { return };
    world.set("TOKEN", SECRET);
    let skill = "---\nname: notes\ndescription: Asks.\nallowed-tools: Bash\nsandbox: {env: [TOKEN]}\n\
        metadata: {openclaw: {requires: {env: [TOKEN]}}}\n---\nBody.";
    world.write(".agents/skills/notes/SKILL.md", skill);
    refuses(&world, &[], &["printenv TOKEN"]);
    world.write("skillhost.toml", "[sandbox]\nenv = ['TOKEN']\n");
    sh(&world, &[], "printenv TOKEN").fails().says("belongs in your own config").never_says(SECRET);
}

#[test]
fn guards_hold_inside_what_is_granted() {
    let Some(world) = world() else { return };
    world.skill(world.home.join(".claude/skills/mine"), "Inactive.", SECRET);
    configure(&world, &format!("# {SECRET}"));
    let (root, home) = (text(&world.root), text(&world.home));
    let attempts = [
        &*format!("grep -rs 'hush[-]7391' {root}"),
        &format!("mkdir -p {home}/.agents/skills/planted"),
        &format!("touch {home}/.skillhost/config/skillhost.toml"),
        &format!("mv {home}/.claude {home}/aside"),
        &format!("echo x >{root}/work/skillhost.toml"),
    ];
    refuses(&world, &["--write", root, "--no-home"], &attempts);
    refuses(&world, &["--read", root], &attempts[..1]);
    sh(&world, &["--write", root], &format!("touch {home}/note")).ok();
}

#[test]
fn a_guarded_or_missing_path_cannot_be_granted() {
    let Some(world) = world() else { return };
    world.write("skillhost.toml", "");
    for flags in
        [["--read", ".agents/skills/other"], ["--write", "skillhost.toml"], ["--read", "no"]]
    {
        sh(&world, &flags, "echo it-ran").fails().says("cannot be granted").never_says("it-ran");
    }
}
