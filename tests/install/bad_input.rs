//! One clear error, exit 1, and nothing changed.

use skillhost_tests::World;
use skillhost_tests::remote::{Fault, Serving};

use crate::{Acme, User, user_config};

#[test]
fn an_unknown_name_gets_the_nearest_and_an_unknown_version_those_that_exist() {
    let acme = Acme::new();
    acme.release("1.1.0");
    acme.world.refuses("add tols", "did you mean `tools`");
    acme.world.refuses("add tools --skill reveiw", "did you mean `review`");
    acme.world.refuses("add tools --rename reveiw=x", "did you mean `review`");
    acme.world.refuses("add tools --registry acne", "did you mean `acme`");
    acme.world.refuses("add tools@2", "1.0.0, 1.1.0");
    acme.world.refuses("add tools nothing-like-it", "nothing-like-it");
    acme.world.refuses(&format!("add {} --version 2", acme.tools.url()), "1.1.0, 1.0.0");
    acme.world.sh("add tools --agent claude").exits(2).says("claude-code");
    acme.world.sh("add tools").ok();
    for command in ["remove", "update", "diff", "disable", "enable"] {
        acme.world.refuses(&format!("{command} reveiw"), "did you mean `review`");
    }
}

#[test]
fn flags_that_do_not_fit_the_source_are_named() {
    let Acme { world, tools, .. } = &Acme::new();
    world.skill("local/jot", "Jots.", "");
    world.refuses("add tools --tag v1.0.0", "cannot take a tag");
    world.refuses("add tools --path skills", "cannot take `--path`");
    world.refuses("add tools@1 --version 2", "more than one version");
    world.refuses("add ./local --version 1", "cannot take a version");
    world.refuses(&format!("add {} --registry acme", tools.url()), "cannot take `--registry`");
    world.refuses("add ./absent", "absent");
    world.refuses("add -- --upload-pack=x", "looks like an option");
    world.sh(&format!("add {} --path ../..", tools.url())).fails();
    assert!(!world.has("skillhost.lock"));
}

#[test]
fn with_no_project_there_is_nothing_to_sync() {
    let world = World::new();
    for command in ["sync", "update", "outdated", "verify", "diff"] {
        world.refuses(command, "skillhost.toml does not exist").says("skillhost init");
    }
    assert_eq!(std::fs::read_dir(&world.work).unwrap().count(), 0);
}

#[test]
fn a_wrong_digest_in_the_index_or_the_lock_writes_nothing() {
    let acme = Acme::installed();
    let (colleague, wrong) = (acme.world.colleague(), format!("sha256:{}", "0".repeat(64)));
    let lock = colleague.read("skillhost.lock");
    colleague.edit("skillhost.lock", &lock[lock.rfind("sha256:").unwrap()..][..71], &wrong);
    colleague.refuses("sync", "wrong digest").says("skills/review");

    let mut line = acme.index.release("tools", "1.1.0", &acme.tools);
    line.json["skills"][1]["digest"] = wrong.into();
    line.publish();
    acme.world.refuses("update", "wrong digest");
    acme.world.refuses("add tools@1.1.0", "wrong digest");
}

#[test]
fn a_registry_out_of_reach_is_an_error_and_no_reason_to_try_community() {
    let acme = Acme::new();
    let (world, server) = (World::new(), acme.forge.serve(Serving::default()));
    let url = server.url("index");
    world.write("skillhost.toml", format!("[registries]\nacme = \"{url}\"\n"));
    user_config(&world, "[limits]\ntimeout-seconds = 1\n");
    server.fail("", Fault::Silent, 100);
    world.refuses("add starter", "timed out").says(&url);
    server.heal();
    server.fail("", Fault::Status(404), 100);
    world.refuses("add starter", "404");
    world.refuses("add starter --offline", "network is off");
}

#[test]
fn a_broken_manifest_or_lock_is_named_with_its_line_and_never_reset() {
    let Acme { world, .. } = &Acme::installed();
    let (manifest, lock) = (world.read("skillhost.toml"), world.read("skillhost.lock"));
    for (file, text, words) in [
        ("skillhost.toml", "[dependencies\n".to_owned(), "skillhost.toml:1:"),
        ("skillhost.toml", "\n[dependences]\n".into(), "did you mean `dependencies`"),
        (
            "skillhost.toml",
            "[dependencies]\ntools = { verison = \"1\" }\n".into(),
            "did you mean `version`",
        ),
        (
            "skillhost.toml",
            format!("<<<<<<< HEAD\n{manifest}=======\n>>>>>>> other\n"),
            "merge-conflict markers",
        ),
        ("skillhost.lock", lock[..lock.len() - 20].into(), "skillhost.lock:"),
        ("skillhost.lock", lock.replace("version = 1\n", "version = 3\n"), "format version 3"),
        (
            "skillhost.lock",
            lock.replace("name = \"review\"", "name = \"../review\""),
            "not a valid name",
        ),
        ("skillhost.lock", lock.replace("skills/review", "../review"), "leads out"),
    ] {
        let sound = world.read(file);
        world.write(file, text);
        for command in ["sync", "add starter", "remove tools", "update", "verify"] {
            world.refuses(command, words);
        }
        world.write(file, sound);
    }
}

#[test]
fn a_pack_past_a_limit_is_refused_by_the_limits_name() {
    let acme = Acme::new();
    acme.tools.write("skills/review/a.md", "a").write("skills/review/b.md", "b");
    acme.release("1.1.0");
    for (limit, value) in
        [("skill-files", 2), ("skill-bytes", 50), ("pack-files", 3), ("frontmatter-bytes", 10)]
    {
        user_config(&acme.world, &format!("[limits]\n{limit} = {value}\n"));
        acme.world.refuses("add tools", limit);
    }
}
