//! `registry init`, `publish` and `yank`.

use std::{fs, thread};

use serde_json::{Value, json};
use skillhost_tests::remote::{Fault, Forge, Repo, Serving};
use skillhost_tests::{Run, World};

/// An author, whose workspace is the repository of the pack `tools`, and an empty registry.
struct Team {
    forge: Forge,
    world: World,
    pack: Repo,
    registry: String,
}

fn table(name: &str, version: &str) -> String {
    format!("[pack]\nname = \"{name}\"\nversion = \"{version}\"\n")
}

impl Team {
    fn new() -> Self {
        let (forge, world) = (Forge::new(), World::new());
        let registry = forge.bare("index.git");
        world.run(&["registry", "init", "../index"]).ok();
        Repo::at(world.root.join("index")).git(&["push", &registry, "main"]);
        let pack = Repo::init(world.work.clone());
        pack.git(&["remote", "add", "origin", &forge.bare("tools.git")]);
        pack.skill("skills/review", "Read.").write("skillhost.toml", table("tools", "1.0.0"));
        let team = Self { forge, world, pack, registry };
        team.push();
        team
    }

    fn push(&self) -> String {
        let commit = self.pack.commit();
        self.pack.git(&["push", "origin", "main"]);
        commit
    }

    fn publish(&self, flags: &[&str]) -> Run {
        self.world.run(&[&["publish", "--registry", &self.registry], flags].concat())
    }

    fn index(&self) -> Repo {
        Repo::at(self.forge.path().join("index.git"))
    }

    fn lines(&self, branch: &str, pack: &str) -> Vec<Value> {
        let text =
            self.index().git(&["show", &format!("{branch}:packs/{}/{pack}.jsonl", &pack[..2])]);
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// What a new user gets from `add tools`.
    fn install(&self) -> (World, Run) {
        let user = World::new();
        let run = user.run(&["add", "tools", "--registry", &self.registry]);
        (user, run)
    }
}

fn skills(line: &Value) -> Vec<&str> {
    line["skills"].as_array().unwrap().iter().map(|skill| skill["name"].as_str().unwrap()).collect()
}

#[test]
fn a_published_pack_installs_by_name_and_a_dry_run_prints_its_line() {
    let team = Team::new();
    team.pack.write(
        "skillhost.toml",
        table("tools", "1.0.0") + "summary = \"Ours.\"\nlicense = \"MIT\"\n",
    );
    let commit = team.push();
    team.pack.tag("v1.0.0").git(&["push", "origin", "v1.0.0"]);

    let before = team.index().head();
    let line = team.publish(&["--dry-run"]).ok().json();
    assert_eq!(team.index().head(), before);
    let origin = team.pack.git(&["remote", "get-url", "origin"]);
    assert_eq!(line["source"], json!({"git": origin, "commit": commit, "tag": "v1.0.0"}));
    assert_eq!((&line["summary"], &line["license"]), (&json!("Ours."), &json!("MIT")));

    team.publish(&[]).ok().says("Published tools 1.0.0 (1 skill)");
    assert_eq!(team.lines("main", "tools"), [line]);
    team.publish(&[]).fails().says("tools 1.0.0 already exists");
    team.world.run(&["registry", "check", &team.registry, "--fetch"]).ok();
    assert_eq!(team.install().0.listed(), ["review"]);
}

#[test]
fn work_that_others_could_not_get_or_load_is_refused() {
    let team = Team::new();
    let before = team.index().head();
    team.pack.write("skills/review/new.md", "");
    team.publish(&[]).fails().says("uncommitted").says("skills/review/new.md");
    team.pack.commit();
    team.publish(&[]).fails().says("is not pushed").says("git push");

    for (path, content, problem) in [
        ("skills/latin/SKILL.md", &b"Caf\xe9"[..], "not valid UTF-8"),
        ("more/review/SKILL.md", b"Again.", "also the name"),
    ] {
        team.pack.write(path, content);
        team.push();
        team.publish(&[]).fails().says(problem);
        team.pack.remove(path);
    }
    for (manifest, problem) in [
        (String::new(), "no [pack] table"),
        (table("My Tools", "1.0.0"), "\"my-tools\""),
        (table("tools", "1.0.0") + "skills = [\"skils/*\"]\n", "matches no skill"),
    ] {
        team.pack.write("skillhost.toml", manifest);
        team.push();
        team.publish(&[]).fails().says(problem);
    }
    assert_eq!(team.index().head(), before);
}

#[test]
fn one_repository_holds_several_packs_and_none_includes_installed_skills() {
    let team = Team::new();
    team.world.run(&["add", "starter"]).ok();
    let globs = table("sea", "0.1.0") + "skills = [\"tide-*\"]\nrequires = { tools = \"^1\" }\n";
    team.pack
        .write("sea/skillhost.toml", globs)
        .skill("sea/tide-tables", "")
        .skill("sea/draft", "");
    team.push();

    team.publish(&["-C", "sea", "--dry-run"]).fails().says("requires tools ^1");
    team.publish(&[]).ok();
    team.publish(&["-C", "sea"]).ok();
    assert_eq!(skills(&team.lines("main", "tools")[0]), ["review"]);
    let sea = &team.lines("main", "sea")[0];
    assert_eq!((skills(sea), &sea["requires"]), (vec!["tide-tables"], &json!({"tools": "^1"})));

    team.pack.write("sea/skillhost.toml", table("review", "1.0.0"));
    team.push();
    team.publish(&["-C", "sea"]).fails().says("named like a skill of the pack `tools`");
}

#[test]
fn a_ci_job_publishes_from_a_shallow_detached_checkout_with_its_token() {
    let team = Team::new();
    let commit = team.pack.head();
    team.push();
    let password = Some("gitlab-ci-token:s3cret");
    let server = team.forge.serve(Serving { tls: true, password, ..Serving::default() });

    let mut job = World::new();
    fs::remove_file(job.home.join(".gitconfig")).unwrap();
    job.set("GIT_SSL_CAINFO", server.authority());
    job.set("CI_SERVER_URL", server.origin()).set("CI_JOB_TOKEN", "s3cret");
    let checkout = Repo::init(job.work.clone());
    checkout.git(&["fetch", "--depth=1", &team.pack.url(), &commit]);
    checkout.git(&["checkout", "--detach", &commit]);
    let origin = server.url("tools.git").replace("://", "://gitlab-ci-token:s3cret@");
    checkout.git(&["remote", "add", "origin", &origin]);

    job.run(&["publish", "--registry", &server.url("index.git")]).ok().never_says("s3cret");
    let source = json!({"git": server.url("tools.git"), "commit": commit});
    assert_eq!(team.lines("main", "tools")[0]["source"], source);
}

#[test]
fn publishers_at_the_same_moment_all_succeed() {
    let team = Team::new();
    let names = ["alpha", "bravo", "charlie", "delta"];
    for name in names {
        team.pack.write(&format!("{name}/skillhost.toml"), table(name, "1.0.0"));
        team.pack.skill(&format!("{name}/{name}"), "");
    }
    team.push();
    thread::scope(|scope| {
        for name in names {
            scope.spawn(|| team.publish(&["-C", name]).ok());
        }
    });
    assert!(names.iter().all(|name| team.lines("main", name).len() == 1));
}

#[cfg(unix)]
#[test]
fn a_protected_registry_takes_a_branch() {
    let team = Team::new();
    team.index().script("hooks/update", "#!/bin/sh\ntest $1 != refs/heads/trunk\n");
    team.index().git(&["branch", "trunk", "main"]);
    team.index().git(&["symbolic-ref", "HEAD", "refs/heads/trunk"]);
    team.publish(&[]).fails().says("rejected").says("--branch");

    team.publish(&["--branch", "add/tools"]).ok().says("once that branch is merged");
    assert_eq!(team.lines("add/tools", "tools").len(), 1);
    team.install().1.fails();
}

#[cfg(unix)]
#[test]
fn an_embedded_pack_needs_no_repository_of_its_own() {
    let team = Team::new();
    team.pack.git(&["remote", "remove", "origin"]);
    team.pack.script("skills/review/run.sh", "true\r\n").commit();
    team.publish(&[]).fails().says("--embed");
    team.publish(&["--embed"]).ok();

    let (user, _) = team.install();
    assert_eq!(user.read(".agents/skills/review/run.sh"), "true\r\n");
    let mut script = user.program("test");
    assert!(script.args(["-x", ".agents/skills/review/run.sh"]).status().unwrap().success());
}

#[test]
fn a_new_registry_can_be_published_to_where_it_lies() {
    let team = Team::new();
    team.world.run(&["registry", "init", "../index"]).fails().says("a registry already");
    team.world.run(&["-C", "skills", "publish", "--registry", "../../index"]).ok();
    team.world.run(&["-C", "../index", "registry", "check"]).ok().says("1 version of 1 pack");
    team.world.run(&["publish", "--registry", "community"]).fails().says("cannot be written");
}

#[test]
fn a_yanked_version_is_passed_over_but_a_lock_still_restores_it() {
    let team = Team::new();
    team.publish(&[]).ok();
    team.pack.skill("skills/review", "Faulty.").write("skillhost.toml", table("tools", "1.1.0"));
    team.push();
    team.publish(&[]).ok();
    let (early, before) = (team.install().0, team.lines("main", "tools"));

    let yank = |arguments: &[&str]| team.world.run(&[&["yank"], arguments].concat());
    yank(&["tools@1.1.0"]).fails().says("--registry");
    team.world.run(&["registry", "add", "acme", &team.registry]).ok();
    yank(&["tools"]).exits(2);
    yank(&["tools@2.0.0"]).fails().says("1.0.0, 1.1.0");
    yank(&["tools@1.1.0"]).ok().says("Yanked tools 1.1.0");
    yank(&["tools@1.1.0"]).ok().says("already");
    assert!(team.install().0.read(".agents/skills/review/SKILL.md").contains("Read."));

    let clone = World::new();
    for file in ["skillhost.toml", "skillhost.lock"] {
        clone.write(file, early.read(file));
    }
    clone.run(&["sync", "--locked"]).ok().says("yanked");
    assert!(clone.read(".agents/skills/review/SKILL.md").contains("Faulty."));

    yank(&["tools@1.1.0", "--undo"]).ok();
    assert_eq!(team.lines("main", "tools"), before);
}

#[test]
fn a_token_publishes_through_a_redirect_and_follows_none_to_another_host() {
    let team = Team::new();
    let password = Some("oauth2:s3cret");
    let server = team.forge.serve(Serving { password, ..Serving::default() });
    server.fail("/former/", Fault::Moved("/former/", "/index.git/"), usize::MAX);
    let publish = |server: &skillhost_tests::remote::Server| {
        let mut command = team.world.command(&["publish", "--registry", &server.url("former")]);
        Run::of(command.env("GITLAB_HOST", server.origin()).env("GITLAB_TOKEN", "s3cret"))
    };
    let front = team.forge.serve(Serving::default());
    front.fail("", Fault::Redirect(server.origin()), usize::MAX);
    publish(&front).fails().says("authentication failed");
    assert!(server.take_requests().iter().all(|it| it.header("authorization").is_empty()));

    publish(&server).ok();
    assert_eq!(team.lines("main", "tools").len(), 1);
}

#[test]
fn a_pack_that_nobody_could_install_is_refused_unless_it_is_half_of_a_pair() {
    let team = Team::new();
    let other = team.forge.registry("other");
    other.embed("far", "1.0.0", &[("away", "")]).publish();
    let far = |range| format!("far = {{ version = \"{range}\", registry = \"{}\" }}", other.url());
    for (name, requires) in [
        ("hen", "egg = \"^1\"".to_owned()),
        ("egg", format!("hen = \"^1\", {}", far("^1"))),
        ("farm", "hen = \"^1\"".to_owned()),
        ("late", far("^2")),
    ] {
        let manifest = table(name, "1.0.0") + &format!("requires = {{ {requires} }}\n");
        team.pack.write(&format!("{name}/skillhost.toml"), manifest);
        team.pack.skill(&format!("{name}/{name}"), "");
    }
    team.push();
    team.publish(&["-C", "hen"]).fails().says("requires egg ^1").says("--allow-unmet");
    team.publish(&["-C", "hen", "--allow-unmet"]).ok().says("nobody could install `hen` yet");
    team.publish(&["-C", "farm"]).fails().says("requires egg ^1");
    team.publish(&["-C", "late"]).fails().says("^2");
    team.publish(&["-C", "egg"]).ok().never_says("nobody");
    team.publish(&["-C", "farm"]).ok();

    let user = World::new();
    user.run(&["add", "farm", "--registry", &team.registry]).ok();
    assert_eq!(user.listed(), ["away", "egg", "farm", "hen"]);
}

#[test]
fn a_skill_that_is_still_the_template_is_refused() {
    let team = Team::new();
    team.world.run(&["new", "draft"]).ok();
    team.push();
    team.publish(&[]).fails().says("draft/SKILL.md still has the description of the template");

    let file = ".agents/skills/draft/SKILL.md";
    let described = skillhost::NewSkill::new("draft").description("Use when drafting.");
    team.pack.write(file, described.text().unwrap().replace('\n', "\r\n"));
    team.push();
    team.publish(&[]).fails().says("instructions of the template");

    team.pack.write(file, described.instructions("Draft it.").text().unwrap());
    team.pack.write(
        "skills/own/SKILL.md",
        "---\ndescription: Ours.\nmetadata:\n  internal: true\n---\nOurs.",
    );
    team.push();
    team.publish(&[]).ok();
    assert_eq!(skills(&team.lines("main", "tools")[0]), ["draft", "review"]);
}
