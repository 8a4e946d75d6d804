//! Descriptions that the built-in registry may not carry.

use skillhost_registry::COMMUNITY;
use skillhost_tests::World;
use skillhost_tests::remote::{Fault, Forge, Serving};

use crate::client::{Client, noise};

#[test]
fn search_matches_what_skills_do_and_then_needs_no_network() {
    let forge = Forge::new();
    let (index, server) = (forge.registry("index"), forge.serve(Serving::default()));
    for (pack, does) in [("sea", "Predicts floods."), ("sky", "Predicts storms.")] {
        let repo = forge.repo(pack);
        repo.write(&format!("{pack}-tool/SKILL.md"), format!("---\ndescription: {does}\n---\n"));
        repo.write(&format!("{pack}-tool/data"), noise(200_000)).commit();
        index.release(pack, "1.0.0", &repo).from(&server.url(pack)).publish();
    }
    let mut client = Client::new();
    client.limits.timeout_seconds = 4;
    let search = |client: &Client| {
        let found = client.fetcher().search("predicts", &[(COMMUNITY.into(), index.url())], 10);
        let warning = found.diagnostics.iter().find(|it| it.code == "no-descriptions");
        let names: Vec<_> = found.hits.iter().map(|hit| hit.name.as_str()).collect();
        (names.join(" "), warning.map(ToString::to_string).unwrap_or_default())
    };
    client = client.with("SKILLS_API_URL", server.origin());

    server.fail("/sky/", Fault::Silent, 1);
    let (names, warning) = search(&client);
    assert!(names == "sea-tool" && warning.contains("of sky are known only by name"), "{warning}");
    assert_eq!(search(&client), ("sea-tool sky-tool".into(), String::new()));
    assert!(server.take_bytes_sent() < 100_000);

    client.offline = true;
    assert_eq!(search(&client), ("sea-tool sky-tool".into(), String::new()));
}

#[test]
fn without_descriptions_a_search_says_why_and_goes_by_name() {
    let world = World::new();
    for (flags, cause) in
        [(&["--offline"][..], "the network is off"), (&[], "not a git repository")]
    {
        let run = world.run(&[&["search", "brainstorming"], flags].concat()).ok();
        run.says("--skill brainstorming").says("without their descriptions").says(cause);
    }
}

#[test]
fn browsing_a_pack_shows_what_its_skills_do() {
    let (world, forge) = (World::new(), Forge::new());
    world
        .run(&["add", "superpowers", "--list", "--offline"])
        .ok()
        .says("without their descriptions");

    let (index, repo) = (forge.registry("index"), forge.repo("sea"));
    repo.write("tides/SKILL.md", "---\ndescription: Predicts floods.\n---\n").commit();
    index.release("sea", "1.0.0", &repo).publish();
    world.run(&["registry", "add", "--global", "community", &index.url()]).ok();
    world.run(&["add", "sea", "--list"]).ok().says("Predicts floods.");
}
