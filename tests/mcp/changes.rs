//! A running server follows the disk, and says so.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};
use skillhost_tests::mcp::{Served, request};

use crate::client::{Client, Piped};
use crate::harbour;

fn methods(heard: &[Value]) -> Vec<&str> {
    let methods = heard.iter().map(|message| message["method"].as_str().unwrap());
    methods.map(|method| method.trim_start_matches("notifications/")).collect()
}

#[test]
fn a_new_skill_and_a_closed_gate_reach_a_session() {
    let world = harbour();
    let mut client = Piped::start(&world, &[]);
    assert_eq!(client.greeting["capabilities"]["tools"]["listChanged"], true);
    world.skill("nets", "Mends nets.", "Use twine.");
    std::fs::rename(world.path("nets"), world.path(".agents/skills/nets")).unwrap();
    let lists = ["tools/list_changed", "resources/list_changed", "prompts/list_changed"];
    assert_eq!(methods(&client.hear("prompts/list_changed")), lists);
    assert!(client.call("search_skills", json!({"query": "twine"})).unwrap().contains("nets"));

    world.run(&["disable", "tides"]).ok();
    client.hear("tools/list_changed");
    assert!(client.load("tides").is_err());
}

#[test]
fn a_change_during_the_handshake_is_announced_after_it() {
    let world = harbour();
    let mut client = Piped::greeted(&world, &[]);
    world.run(&["disable", "tides"]).ok();
    while client.load("tides").is_ok() {}
    client.say_ready();
    assert_eq!(methods(&client.hear("tools/list_changed")), ["tools/list_changed"]);
}

#[test]
fn a_client_hears_of_the_files_it_follows_and_nothing_of_hidden_skills() {
    let world = harbour();
    let mut client = Piped::start(&world, &[]);
    let ports = json!({"uri": "skill://tides/references/ports.md"});
    for uri in [&ports["uri"], &json!("skill://smuggling/map.md"), &json!("skill://knots/SKILL.md")]
    {
        client.result("resources/subscribe", json!({"uri": uri}));
    }
    client.result("resources/unsubscribe", json!({"uri": "skill://knots/SKILL.md"}));
    // Each is replaced whole, so that no build sees it half-written.
    let replace = |path: &str, text: &str| {
        let path = world.path(".agents/skills").join(path);
        std::fs::rename(world.write("staged", text), path).unwrap();
    };
    replace("smuggling/map.md", "More contraband.");
    replace("smuggling/SKILL.md", "Another description.");
    replace("knots/SKILL.md", &(world.read(".agents/skills/knots/SKILL.md") + "A hitch.\n"));
    replace("tides/references/ports.md", "Oslo.");
    let heard = client.hear("resources/updated");
    assert_eq!((heard.len(), &heard[0]["params"]), (1, &ports));
    client.result("ping", json!({}));
    assert_eq!(methods(&client.heard), [""; 0]);
}

#[test]
fn a_broken_manifest_does_not_open_the_gate() {
    let world = harbour();
    let mut command = world.command(&["serve", "--http=0"]);
    command.stderr(std::process::Stdio::piped());
    let mut server = Served::spawn(command);
    std::fs::rename(world.write("staged", "[profiles.default\n"), world.path("skillhost.toml"))
        .unwrap();
    let mut warnings = BufReader::new(server.child.stderr.take().unwrap()).lines();
    assert!(warnings.any(|line| line.unwrap().contains("the skills stay as they were")));
    assert!(server.load("tides").is_ok() && server.load("smuggling").is_err());
}

#[cfg(unix)]
#[test]
fn over_http_a_listener_hears_of_changes_and_does_not_hold_up_a_shutdown() {
    let world = harbour();
    let mut server = Served::start(&world, &[]);
    assert_eq!(server.initialize()["capabilities"]["tools"], json!({}));
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let params = json!({"_meta": meta, "notifications": {"promptsListChanged": true}});
    let listen = server.post().header("mcp-protocol-version", "2026-07-28");
    let listen = listen.header("mcp-method", "subscriptions/listen");
    let stream = listen.body(request("subscriptions/listen", params).to_string()).send().unwrap();
    let mut events = BufReader::new(stream).lines().filter_map(|line| {
        serde_json::from_str::<Value>(line.unwrap().strip_prefix("data:")?).ok()
    });
    assert_eq!(events.next().unwrap()["method"], "notifications/subscriptions/acknowledged");
    std::fs::rename(world.path(".agents/skills/tides"), world.path("away")).unwrap();
    assert_eq!(events.next().unwrap()["method"], "notifications/prompts/list_changed");

    server.terminate();
    assert_eq!(events.next().unwrap()["id"], 1);
    assert!(server.child.wait().unwrap().success());
}

#[test]
fn a_pack_that_goes_on_demand_leaves_the_lists_with_notice() {
    let world = harbour();
    world.skill("sea/nets", "Mends nets.", "Use twine.");
    world.run(&["add", "./sea"]).ok();
    let mut client = Piped::start(&world, &[]);
    world.run(&["add", "./sea", "--on-demand"]).ok();
    client.hear("tools/list_changed");
    assert!(!client.names("resources").contains(&"nets".to_owned()));
}

#[cfg(target_os = "linux")]
#[test]
fn huge_folders_cost_few_watches_and_new_or_moved_ones_are_watched() {
    let world = harbour();
    for huge in ["node_modules", "tides/node_modules", "tides/.git", "tides/.venv", "tides/target"]
    {
        for number in 0..300 {
            std::fs::create_dir_all(world.path(format!(".agents/skills/{huge}/{number}"))).unwrap();
        }
    }
    let mut client = Piped::start(&world, &[]);
    world.skill(".agents/skills/new/nets", "Mends nets.", "");
    client.hear("tools/list_changed");
    std::fs::rename(world.path(".agents/skills/new"), world.path(".agents/skills/old")).unwrap();
    for description in ["One.", "Two."] {
        world.skill(".agents/skills/old/nets", description, "");
        while !client.list("tools")[0].to_string().contains(description) {
            client.hear("tools/list_changed");
        }
    }
    let open = std::fs::read_dir(format!("/proc/{}/fdinfo", client.child.id())).unwrap();
    let about = open.filter_map(|file| std::fs::read_to_string(file.ok()?.path()).ok());
    let watches: usize = about.map(|about| about.matches("inotify wd").count()).sum();
    assert!(watches < 300, "{watches}");
}
