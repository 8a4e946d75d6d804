//! Tools, instructions and prompts.

use serde_json::json;
use skillhost_tests::World;
use skillhost_tests::mcp::Served;

use crate::client::{Client, Piped, both};
use crate::harbour;

#[test]
fn a_client_learns_of_skills_from_the_tools_and_loads_one_any_number_of_times() {
    let world = harbour();
    for mut client in both(&world, &[]) {
        assert_eq!(client.names("tools"), ["load_skill", "read_skill_file", "search_skills"]);
        let tools = client.list("tools");
        let index = tools[0]["description"].as_str().unwrap();
        assert!(index.contains("- knots: Ties ropes.\n- tides: Reads tide tables."), "{index}");
        assert!(tools.iter().all(|tool| tool["annotations"]["readOnlyHint"] == true));

        let file = client.call("read_skill_file", json!({"name": "tides", "path": "ports"}));
        assert!(file.unwrap().contains("Brest, Cork."));
        let loaded = client.load("tides").unwrap();
        assert!(loaded.contains("Follow the moon") && loaded.contains("references/ports.md"));
        assert_eq!(client.load("tides").unwrap(), loaded);
    }
}

#[test]
fn only_a_client_on_this_machine_is_told_a_skill_s_folder() {
    let world = harbour();
    let folder = world.path(".agents/skills/tides").display().to_string();
    let is_told =
        both(&world, &[]).map(|mut client| client.load("tides").unwrap().contains(&folder));
    assert_eq!(is_told, [true, false]);
}

#[test]
fn what_the_budget_leaves_out_is_found_by_search() {
    let world = harbour();
    for number in 0..40 {
        world.skill(format!(".agents/skills/buoy-{number}"), "Marks a channel.", "Floats.");
    }
    let mut client = Piped::start(&world, &["--budget", "400"]);
    let index = client.list("tools")[0].to_string();
    assert!(index.contains("not listed") && !index.contains("tides"), "{index}");
    let found = client.call("search_skills", json!({"query": "When is the moon full?"})).unwrap();
    assert!(found.contains("- tides: Reads tide tables.") && !found.contains("smuggling"));
}

#[test]
fn always_on_skills_are_in_the_instructions_and_can_still_be_loaded() {
    let world = harbour();
    world.write("skillhost.toml", "[profiles.default]\nalways = ['knots']\n");
    let mut client = Served::start(&world, &[]);
    let instructions = client.initialize()["instructions"].as_str().unwrap().to_owned();
    assert!(
        instructions.contains("`load_skill` lists them") && instructions.contains("A bowline.")
    );
    assert!(client.load("knots").unwrap().contains("A bowline."));
}

#[test]
fn with_no_skills_there_are_no_tools_and_no_instructions() {
    let world = World::new();
    let mut client = Piped::start(&world, &[]);
    assert_eq!(client.greeting["serverInfo"]["name"], "skillhost");
    assert_eq!(client.greeting.get("instructions"), None);
    for kind in ["tools", "prompts", "resources", "skills"] {
        assert_eq!(client.names(kind), [""; 0]);
    }
}

#[test]
fn skills_that_a_user_may_invoke_are_prompts_with_their_arguments_filled_in() {
    let world = harbour();
    for mut client in both(&world, &[]) {
        assert_eq!(client.names("prompts"), ["sail", "tides"]);
        let asked = json!({"name": "sail", "arguments": {"arguments": "'Le Havre' soon"}});
        let message = &client.result("prompts/get", asked)["messages"][0];
        assert_eq!(message["role"], "user");
        assert!(message["content"]["text"].as_str().unwrap().contains("Sail to Le Havre."));
        let refused = client.ask("prompts/get", json!({"name": "knots"}));
        assert_eq!(refused["error"]["message"], "there is no prompt named `knots`");
    }
}

#[test]
fn a_profile_chooses_what_is_served_and_a_bad_one_stops_the_start() {
    let world = harbour();
    assert!(Piped::start(&world, &["--profile", "night"]).load("smuggling").is_ok());
    world.run(&["serve", "--profile", "day"]).fails().says("there is no profile named `day`");
    world.write("skillhost.toml", "[profiles.default]\nalways = ['anchor']\n");
    world.run(&["serve"]).fails().says("`anchor` must always be in the prompt");
}

#[test]
fn a_plugin_s_skills_are_served_once_they_are_exposed() {
    let world = World::new();
    let mut client = Piped::start(&world, &[]);
    assert!(client.load("using-skillhost").is_err());
    world.write("skillhost.toml", "[plugins.guide]\nexpose = ['using-skillhost']\n");
    client.hear("tools/list_changed");
    assert!(client.load("using-skillhost").unwrap().contains("skillhost add"));
    assert_eq!(client.names("skills"), ["using-skillhost"]);
    let found = client.call("search_skills", json!({"query": "install a pack"})).unwrap();
    assert!(found.contains("using-skillhost"));
}

#[test]
fn a_skill_on_demand_is_in_no_list_and_can_be_had_by_name() {
    let world = World::new();
    world.skill("sea/tides", "Reads tide tables.", "Follow the moon.");
    world.run(&["add", "./sea", "--on-demand"]).ok();
    let mut client = Piped::start(&world, &[]);
    for kind in ["prompts", "resources", "skills"] {
        assert!(client.list(kind).is_empty(), "{kind}");
    }
    assert!(!json!(client.list("tools")).to_string().contains("tides"));
    assert!(client.call("search_skills", json!({"query": "tide"})).unwrap().contains("tides"));
    assert!(client.load("tides").unwrap().contains("Follow the moon."));
    let read = client.result("resources/read", json!({"uri": "skill://tides/SKILL.md"}));
    assert!(read.to_string().contains("Follow the moon."));
}
