//! Who may see a skill.

use skillhost::{Catalog, Environment, Error, Profile, Reason, State};
use skillhost_tests::World;

use crate::column;

fn support_desk() -> World {
    let world = World::new();
    for name in ["deploy", "refund-card", "refund-cash", "tone"] {
        world.skill(format!(".agents/skills/{name}"), "d", "The body.");
    }
    world
}

#[test]
fn profiles_choose_skills() {
    let world = support_desk();
    world.write(
        "skillhost.toml",
        "[skills]\ndisabled = ['Refund_Cash']\n[profiles.default]\nhide = ['refund-*']\n\
         [profiles.support]\nonly = ['tone', 'refund-*']\n[profiles.none]\nonly = []\n",
    );
    let listed = |profile| column(&world.json(&["list", "--profile", profile])["skills"], "name");
    assert_eq!(world.listed(), ["deploy", "tone"]);
    assert_eq!(listed("support"), ["refund-card", "tone"]);
    assert!(listed("none").is_empty());
    assert_eq!(
        column(&world.json(&["list", "--all"])["skills"], "reason")[..3],
        ["null", "profile", "disabled"]
    );
    world
        .run(&["list", "--profile", "suport"])
        .fails()
        .says("no profile named `suport`")
        .says("`support`");
}

#[test]
fn why_names_the_command_that_changes_it() {
    let world = support_desk();
    world.write("skillhost.toml", "[skills]\ndisabled = ['deploy']\n");
    world.write(world.user().places().manifest(), "[skills]\ndisabled = ['tone']\n");
    world.run(&["why", "deploy"]).ok().says("`skillhost enable deploy`").says("can still see it");
    world.run(&["why", "tone"]).ok().says("`skillhost enable tone --global`");
    world.run(&["why", "using-skillhost"]).ok().says("`skillhost plugin enable guide`");
    world.run(&["show", "deploy"]).fails().says("it was disabled").never_says("The body");
    world.run(&["show", "deploy", "SKILL.md"]).fails().never_says("The body");
}

#[test]
fn requirements_are_checked_against_the_environment() {
    let needing = |gate: &str, environment: Environment| {
        let text = format!("---\nname: a\ndescription: d\nmetadata:\n  openclaw: {gate}\n---\n");
        let catalog = Catalog::builder().markdown(text).environment(environment).build().unwrap();
        catalog.named("a").unwrap()[0].reason()
    };
    let (bare, unmet) = (Environment::empty, Some(Reason::Requirement));
    let tools = || bare().with_var("PATH", skillhost_tests::binary().parent().unwrap());
    assert_eq!(needing("{requires: {env: [KEY]}}", bare().with_var("KEY", "1")), None);
    assert_eq!(needing("{requires: {env: [KEY]}}", bare().with_var("KEY", "")), unmet);
    assert_eq!(needing("{requires: {bins: [skillhost]}}", tools()), None);
    assert_eq!(needing("{requires: {bins: [skillhost, absent]}}", tools()), unmet);
    assert_eq!(needing("{requires: {anyBins: [skillhost, absent]}}", tools()), None);
    assert_eq!(needing("{os: [darwin]}", bare().with_os("macos")), None);
    assert_eq!(needing("{os: [darwin]}", bare().with_os("linux")), unmet);
    assert_eq!(needing("{requires: 7}", bare()), unmet);
}

#[test]
fn a_hidden_skill_shadows_nothing() {
    let catalog = Catalog::builder()
        .markdown("---\nname: a\ndescription: first\nmetadata: {openclaw: {os: [plan9]}}\n---\n")
        .markdown("---\nname: a\ndescription: second\n---\n");
    assert_eq!(catalog.build().unwrap().get_visible("a").unwrap().description(), "second");
}

#[test]
fn codex_can_mark_a_skill_manual() {
    let world = support_desk();
    world.write(
        ".agents/skills/deploy/agents/openai.yaml",
        "policy:\n  allow_implicit_invocation: false\n",
    );
    world.write(".agents/skills/tone/agents/openai.yaml", "interface:\n  display_name: Tone\n");
    let catalog = world.workspace().catalog().build().unwrap();
    assert_eq!(catalog.get("deploy").unwrap().state(), State::Manual);
    assert_eq!(catalog.get("tone").unwrap().state(), State::Visible);
}

#[test]
fn to_a_model_a_skill_that_it_may_not_see_does_not_exist() {
    let visible = || Catalog::builder().markdown("# deploys\n\nd");
    let manual = "---\nname: deploy\ndisable-model-invocation: true\n---\nd";
    let catalogs = [
        visible(),
        visible().markdown(manual),
        visible().markdown("# deploy\n\nd").profile(Profile::new().hide(["deploy"])),
    ];
    for (catalog, asked) in
        catalogs.iter().flat_map(|catalog| [(catalog, "deploy"), (catalog, "deplo")])
    {
        let error = catalog.build().unwrap().get_visible(asked).unwrap_err();
        assert!(
            matches!(&error, Error::UnknownSkill { nearest, .. } if nearest == &["deploys"]),
            "{error:?}"
        );
    }
}

#[test]
fn a_typo_in_the_manifest_is_an_error_that_points_at_its_line() {
    let world = support_desk();
    world.write("skillhost.toml", "[profiles.default]\nhdie = ['deploy']\n");
    let run = world.run(&["list"]).fails().says("skillhost.toml").says("2 | hdie = ['deploy']");
    assert_eq!(run.says("did you mean `hide`?").stdout, "");
}

#[test]
fn a_no_break_space_does_not_open_the_gate() {
    let state = |yaml: &str, policy: &str| {
        let world = World::new();
        world.write(
            ".agents/skills/a/SKILL.md",
            format!("---\n{yaml}\n---\nBody.").replace('~', "\u{a0}"),
        );
        world.write(".agents/skills/a/agents/openai.yaml", policy.replace('~', "\u{a0}"));
        world.workspace().catalog().build().unwrap().named("a").unwrap()[0].state()
    };
    assert_eq!(state("disable-model-invocation~: true", ""), State::Manual);
    assert_eq!(state("disable-model-invocation:~true", ""), State::Manual);
    assert_eq!(state("metadata:\n  openclaw~:\n    os~: [plan9]", ""), State::Hidden);
    assert_eq!(state("metadata:\n  openclaw:\n    os:~[plan9]", ""), State::Hidden);
    assert_eq!(state("", "policy:\n  allow_implicit_invocation~: false"), State::Manual);
    assert_eq!(state("", "policy:\n  allow_implicit_invocation:~false"), State::Manual);
    assert_eq!(state("", "policy: {} # allow_implicit_invocation: false"), State::Visible);
}

#[test]
fn profiles_are_listed_by_precedence_and_checked_before_they_are_saved() {
    use skillhost::{Hint, Profile};

    let world = World::new();
    world.skill(".agents/skills/tone", "How we write.", "");
    let users = "[profiles.mine]\n[profiles.both]\nhide = [\"tone\"]\n";
    world.write(world.user().config.join("skillhost.toml"), users);
    let workspace = world.workspace();
    let (catalog, toned) = (workspace.catalog().build().unwrap(), Profile::new().always(["Tone"]));
    for (name, profile, code) in [
        (" ", toned.clone(), "no-profile-name"),
        ("mine", toned.clone(), "profile-taken"),
        ("new", toned.clone().hide(["t*"]), "always-left-out"),
        ("new", toned.clone().always(["gone"]), "unknown-skill"),
    ] {
        assert_eq!(workspace.create_profile(name, &profile, &catalog).unwrap_err().code(), code);
    }
    assert!(!world.path("skillhost.toml").exists());

    workspace.save_profile("both", &toned, &catalog).unwrap();
    assert_eq!(workspace.profiles().unwrap()["both"], toned);
    assert_eq!(workspace.catalog().profile_named("both").build().unwrap().always(), ["tone"]);
    workspace.remove_profile("both").unwrap();
    assert_eq!(workspace.profiles().unwrap()["both"].hide, ["tone"]);
}
