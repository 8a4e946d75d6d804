//! Where skills are found, and which of two namesakes wins.

use skillhost::{InlineSkill, Origin, State};
use skillhost_tests::World;

use crate::column;

#[test]
fn each_origin_shadows_the_ones_below_it() {
    let world = World::new();
    let name = "using-skillhost";
    world.write(
        "skillhost.toml",
        "[discovery]\nroots = ['docs']\n[plugins.guide]\nexpose = ['using-skillhost']\n",
    );
    let roots = [".agents/skills", ".claude/skills", ".ai/skills", ".ai4j/skills", "docs", "more"];
    let at_home =
        [".agents/skills", ".claude/skills", ".ai4j/skills"].map(|root| world.home.join(root));
    let roots: Vec<_> = roots.map(|root| world.path(root)).into_iter().chain(at_home).collect();
    for root in &roots {
        world.skill(root.join(name), root.to_str().unwrap(), "");
    }
    for (root, origin) in
        roots.iter().zip([["workspace"; 4].as_slice(), &["extra"; 2], &["home"; 3]].concat())
    {
        let shown = world.json(&["show", name, "--root", "more"]);
        assert_eq!(shown["description"], root.to_str().unwrap());
        assert_eq!(shown["origin"], origin);
        std::fs::remove_dir_all(root.join(name)).unwrap();
    }
    assert_eq!(world.json(&["show", name])["origin"], "plugin");
}

#[test]
fn code_outranks_the_workspace_and_the_loser_is_reported() {
    let world = World::new();
    world.skill(".agents/skills/tone", "On disk.", "");
    let builder = world.workspace().catalog().skill(InlineSkill::new("Tone", "In code.", "Hi."));
    let catalog = builder.build().unwrap();
    let verdicts =
        catalog.named("tone").unwrap().iter().map(|skill| (skill.origin(), skill.state()));
    assert!(verdicts.eq([(Origin::Host, State::Visible), (Origin::Workspace, State::Shadowed)]));
    assert_eq!(catalog.diagnostics()[0].code, "shadowed");
    assert!(catalog.named("tone").unwrap()[1].document().is_err());
}

#[test]
fn within_a_root_the_shallower_path_wins_and_then_the_first() {
    let world = World::new();
    for folder in ["a/deep/tone", "c/tone", "b/tone"] {
        world.skill(format!(".agents/skills/{folder}"), folder, "");
    }
    let all = world.json(&["list", "--all"]);
    assert_eq!(column(&all["skills"], "description")[..3], ["b/tone", "c/tone", "a/deep/tone"]);
    assert_eq!(column(&all["skills"], "state")[..3], ["visible", "shadowed", "shadowed"]);
    world.run(&["why", "tone"]).ok().says("b/tone/SKILL.md has the same name and comes first");
}

#[test]
fn home_is_searched_by_the_command_and_only_on_request_by_the_library() {
    let world = World::new();
    world.skill(world.home.join(".claude/skills/tone"), "Be warm.", "");
    assert_eq!(world.listed(), ["tone"]);
    world.run(&["list", "--no-home"]).ok().never_says("tone");
    assert!(world.workspace().catalog().build().unwrap().get("tone").is_err());
    assert!(world.workspace().catalog().home_skills(true).build().unwrap().get("tone").is_ok());
}

#[test]
fn the_workspace_is_the_nearest_manifest_else_the_git_root_else_here() {
    let world = World::new();
    for (folder, name) in [(".", "top"), ("a", "middle"), ("a/b", "here")] {
        world.skill(format!("{folder}/.agents/skills/{name}"), "d", "");
    }
    let listed = || column(&world.json(&["-C", "a/b", "list"])["skills"], "name");
    assert_eq!(listed(), ["here"]);
    world.write("a/.git/HEAD", "");
    assert_eq!(listed(), ["here", "middle"]);
    world.write("skillhost.toml", "");
    assert_eq!(listed(), ["here", "middle", "top"]);
}

#[test]
fn the_folders_of_the_chosen_agents_are_roots() {
    let world = World::new();
    world.skill(".windsurf/skills/tone", "Be warm.", "");
    assert!(world.listed().is_empty());
    world.write("skillhost.toml", "[install]\nagents = ['windsurf']\n");
    assert_eq!(world.listed(), ["tone"]);
}

#[test]
fn a_skill_at_the_top_does_not_own_the_skills_beside_it() {
    let world = World::new();
    world.write("pack/SKILL.md", "---\nname: overview\ndescription: d\n---\n");
    world.write("pack/references/map.txt", "map");
    world.write("pack/loose.md", "Loose.");
    world.skill("pack/secret", "d", "Secret.");
    assert_eq!(
        world.json(&["show", "overview", "--root", "pack"])["files"],
        serde_json::json!(["SKILL.md", "references/map.txt"])
    );
    for file in ["secret/SKILL.md", "loose.md"] {
        world.run(&["show", "overview", file, "--root", "pack"]).fails().says("has no file");
    }
    world.run(&["show", "loose", "references/map.txt", "--root", "pack"]).fails();
}

#[test]
fn an_edit_made_a_moment_ago_is_seen() {
    let world = World::new();
    let build = |body| {
        world.skill(".agents/skills/tone", "d", body);
        world.workspace().catalog().build().unwrap()
    };
    let before = build("Be warm.").fingerprint();
    let after = build("Be cool.");
    assert_ne!(before, after.fingerprint());
    assert_eq!(after.get("tone").unwrap().document().unwrap().body, "Be cool.");
}
