//! `search`, `cache`, and naming registries.

use serde_json::{Value, json};
use skillhost_tests::World;
use skillhost_tests::remote::{Fault, Forge, Serving};

fn commands(results: &Value) -> Vec<&str> {
    results["hits"].as_array().unwrap().iter().map(|hit| hit["command"].as_str().unwrap()).collect()
}

#[test]
fn each_hit_comes_with_a_command_that_installs_it() {
    let forge = Forge::new();
    let index = forge.registry("index");
    index.embed("sea", "1.0.0", &[("tide-tables", "High."), ("maps", "Flat.")]).publish();
    index.embed("old", "1.0.0", &[("tide-gauge", "Gone.")]).publish();
    index.yank("old", "1.0.0");
    forge.repo("acme/ocean").skill("skills/tide-pools", "Shallow.").commit();
    let answer = json!({"skills": [
        {"id": "acme/ocean/tide-pools", "name": "Tide Pools", "source": "acme/ocean", "installs": 4},
        {"id": "x", "name": "tide-sly", "source": "acme/x; touch pwned"},
        {"name": 7},
    ]});
    forge.file("api/search", answer.to_string());
    let (server, mut world) = (forge.serve(Serving::default()), World::new());
    world.set("SKILLS_API_URL", server.origin());
    let mirror =
        format!("[url \"{}/acme\"]\ninsteadOf = https://github.com/acme\n", server.origin());
    world.write(world.home.join(".gitconfig"), world.read(world.home.join(".gitconfig")) + &mirror);
    world.run(&["registry", "add", "acme", &index.url()]).ok();

    let results = world.json(&["search", "Tide"]);
    let expected = [
        "skillhost add sea --registry acme --skill tide-tables",
        "skillhost add acme/ocean@tide-pools",
    ];
    assert_eq!(commands(&results), expected);
    let last = &results["hits"][1];
    assert_eq!((&last["source"], &last["skill"]), (&json!("acme/ocean"), &json!("tide-pools")));
    assert_eq!(server.take_requests()[0].target, "/api/search?q=Tide&limit=10");
    for command in expected {
        world.run(&["search", "tide"]).ok().says(command);
        world.run(&command.split(' ').skip(1).collect::<Vec<_>>()).ok();
    }
    assert_eq!(world.listed(), ["tide-pools", "tide-tables"]);
}

#[test]
fn when_skills_sh_fails_it_says_so_and_shows_the_rest() {
    let forge = Forge::new();
    let (server, mut world) = (forge.serve(Serving::default()), World::new());
    world.set("SKILLS_API_URL", server.origin());
    let search = |flags: &[&str]| {
        let run = world.run(&[&["search", "commit", "messages"], flags].concat()).ok();
        run.says("skillhost add starter --skill commit-messages").says("skills.sh was not searched")
    };
    search(&[]).says("404");
    server.fail("", Fault::Html, 1);
    search(&[]).says("did not answer with a list of skills");
    server.take_requests();
    search(&["--offline"]).says("the network is off");
    assert!(server.take_requests().is_empty());
}

#[test]
fn a_registry_is_checked_before_it_is_named_and_its_password_is_not_kept() {
    let forge = Forge::new();
    let index = forge.registry("index");
    forge.repo("plain").commit();
    let server = forge.serve(Serving { password: Some("me:s3cret"), ..Serving::default() });
    let world = World::new();
    let add = |arguments: &[&str]| world.run(&[&["registry", "add"], arguments].concat());
    let private = |path| server.url(path).replace("://", "://me:s3cret@");

    add(&["acme", &private("plain")]).fails().says("is not a registry").never_says("s3cret");
    add(&["community", &index.url()]).fails().says("reserved");
    add(&["a/b", &index.url()]).fails().says("a-b");
    assert!(!world.path("skillhost.toml").exists());

    add(&["acme", &private("index")]).ok().never_says("s3cret");
    add(&["acme", &private("index")]).ok();
    add(&["acme", &index.url()]).fails().says("already");
    add(&["--global", "mine", index.repo.path().to_str().unwrap()]).ok();
    assert!(!world.read("skillhost.toml").contains("s3cret"));
    let expected = json!([
        {"name": "acme", "url": server.url("index")},
        {"name": "mine", "url": index.url()},
        {"name": "community", "url": null},
    ]);
    assert_eq!(world.json(&["registry", "list"])["registries"], expected);
}

#[test]
fn cleaning_the_cache_leaves_installed_skills() {
    let world = World::new();
    world.run(&["add", "starter"]).ok();
    let usage = world.json(&["cache"]);
    assert_eq!(usage["skills"], 3);
    assert_eq!(world.run(&["cache", "dir"]).ok().stdout.trim(), usage["folder"]);

    world.run(&["cache", "clean"]).ok().says("Removed");
    assert_eq!(world.json(&["cache"])["bytes"], 0);
    world.run(&["verify"]).ok();
}
