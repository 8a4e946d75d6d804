//! Which folders of a repository are skills.

use skillhost_tests::remote::{Forge, skill_md};

use crate::client::{Client, assert_refused};

#[test]
fn a_skill_at_the_top_stands_beside_the_others() {
    let forge = Forge::new();
    let repo = forge.repo("Tide_Tables");
    repo.write("SKILL.md", "Look up tides.\n").write("data/ports.csv", "");
    repo.skill("extras/review", "Read.").skill("extras/review/examples/inner", "A file.").commit();

    for source in [repo.url(), repo.path().display().to_string()] {
        let fetched = Client::new().get(&source).unwrap();
        assert_eq!(fetched.names(), ["review", "tide-tables"]);
        assert_eq!(fetched.files("tide-tables"), ["SKILL.md", "data/ports.csv"]);
        assert_eq!(fetched.files("review"), ["SKILL.md", "examples/inner/SKILL.md"]);
    }
    repo.write("SKILL.md", skill_md("tides", "Named.")).commit();
    assert_eq!(Client::new().get(&repo.url()).unwrap().names(), ["review", "tides"]);
}

#[test]
fn a_plugin_marketplace_offers_the_skills_of_its_plugins() {
    let forge = Forge::new();
    let repo = forge.repo("market");
    let marketplace = r#"{"metadata": {"pluginRoot": "./plugins"}, "plugins": [
        {"name": "sea", "source": "./sea", "skills": ["./extra/tides"]},
        {"name": "land", "source": "./land"}]}"#;
    repo.write(".claude-plugin/marketplace.json", marketplace);
    repo.skill("plugins/sea/extra/tides", "Sea.").skill("plugins/land/skills/maps", "Land.");
    repo.write("plugins/land/commands/survey.md", "No skill.").commit();

    assert_eq!(Client::new().get(&repo.url()).unwrap().names(), ["maps", "tides"]);
}

#[test]
fn of_two_skills_with_one_name_the_shallower_wins_and_a_different_loser_is_named() {
    let forge = Forge::new();
    let repo = forge.repo("tools");
    repo.skill("skills/review", "Ours.").skill(".claude/skills/review", "Ours.").commit();
    let client = Client::new();
    assert_eq!(client.get(&repo.url()).unwrap().skills[0].1, "skills/review");
    assert_eq!(client.take_warnings(), "");

    repo.write("plugins/law/review/SKILL.md", "Review a contract.").commit();
    assert_eq!(client.get(&repo.url()).unwrap().body("review"), "Ours.");
    assert!(client.take_warnings().contains("plugins/law/review"));
}

#[test]
fn skills_that_the_repository_merely_installed_are_not_its_own() {
    let forge = Forge::new();
    let repo = forge.repo("app");
    repo.skill(".agents/skills/theirs", "").skill(".agents/skills/ours", "");
    repo.skill("node_modules/dep/bundled", "");
    repo.write("skills-lock.json", r#"{"version": 1, "skills": {"theirs": {}}}"#).commit();

    assert_eq!(Client::new().get(&repo.url()).unwrap().names(), ["ours"]);
}

#[test]
fn an_unreadable_skill_is_a_warning_and_none_at_all_an_error() {
    let forge = Forge::new();
    let (repo, client) = (forge.repo("tools"), Client::new());
    repo.commit();
    assert_refused(client.get(&repo.url()), &["has no skills"]);
    repo.write("latin/SKILL.md", b"Caf\xe9").commit();
    assert_refused(client.get(&repo.url()), &["latin/SKILL.md", "not valid UTF-8"]);

    repo.skill("review", "Read.").commit();
    assert_eq!(client.get(&repo.url()).unwrap().names(), ["review"]);
    assert!(client.take_warnings().contains("skipped a skill: refused \"latin/SKILL.md\""));
}
