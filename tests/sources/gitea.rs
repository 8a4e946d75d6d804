//! A real git host. It is slow to start, so one test takes every step.

use skillhost_tests::World;
use skillhost_tests::remote::{Forge, Gitea, Repo};

use crate::client::{Client, assert_refused};

#[test]
fn gitea_serves_pages_private_repositories_and_a_renamed_registry() {
    let Some(gitea) = Gitea::start() else { return };
    let forge = Forge::new();
    let tools = forge.repo("tools");
    tools
        .skill("skills/review", "Old.")
        .write("skills/review/notes.md", "")
        .skill("extra/tide", "");
    let first = tools.commit();
    tools.tag("v1.0.0").git(&["branch", "feature/x"]);
    tools.skill("skills/review", "New.").commit();

    pages(&gitea.host("tools", &tools, false), &first);
    private(&gitea, &gitea.host("private", &tools, true));
    publishing(&gitea, &forge);
}

fn pages(url: &str, first: &str) {
    for (end, body, count) in [
        ("", "New.", 2),
        ("#readme", "New.", 2),
        ("?tab=readme", "New.", 2),
        ("@v1.0.0", "Old.", 2),
        ("/releases/tag/v1.0.0", "Old.", 2),
        ("/src/branch/main/skills", "New.", 1),
        ("/src/branch/feature/x/skills/review", "Old.", 1),
        ("/src/tag/v1.0.0/skills/review/notes.md?display=source#L1", "Old.", 1),
        (&format!("/src/commit/{first}/skills/review/SKILL.md"), "Old.", 1),
        ("/raw/branch/main/skills/review/SKILL.md", "New.", 1),
        ("/archive/v1.0.0.tar.gz", "Old.", 2),
    ] {
        let client = Client::new().without_git();
        let fetched = client.get(&format!("{url}{end}")).unwrap();
        assert_eq!((&*fetched.body("review"), fetched.names().len()), (body, count), "{end}");
        assert_eq!(fetched.files("review"), ["SKILL.md", "notes.md"], "{end}");
    }
}

fn private(gitea: &Gitea, url: &str) {
    for config in ["", "[http]\nextraHeader = X-Through: git\n"] {
        let client = || Client::new().with_git_config(config).with("GH_HOST", &gitea.origin);
        assert_refused(client().get(url), &["authentication failed", "credential helper"]);
        let stale = client().with("GH_TOKEN", "0".repeat(40));
        assert_refused(stale.get(url), &["rejected GH_TOKEN"]);
        assert_eq!(
            client().with("GH_TOKEN", &gitea.token).get(url).unwrap().body("review"),
            "New."
        );
    }
    let page = url.replace("://", &format!("://acme:{}@", gitea.token)) + "/src/branch/main/extra";
    assert_eq!(Client::new().without_git().get(&page).unwrap().names(), ["tide"]);
}

fn publishing(gitea: &Gitea, forge: &Forge) {
    let registry = gitea.host("index", &forge.registry("index").repo, true);
    gitea.rename("index", "catalog");
    let mut world = World::new();
    world.set("GH_HOST", &gitea.origin).set("GH_TOKEN", &gitea.token);
    let pack = Repo::init(world.root.join("sea"));
    pack.write("skillhost.toml", "[pack]\nname = \"sea\"\nversion = \"1.0.0\"\n");
    pack.skill("tide", "High.").commit();
    pack.git(&["remote", "add", "origin", &gitea.host("sea", &pack, true)]);

    world.run(&["-C", "../sea", "publish", "--registry", &registry]).ok().never_says(&gitea.token);
    world.run(&["add", "sea", "--registry", &registry]).ok();
    assert_eq!(world.listed(), ["tide"]);
}
