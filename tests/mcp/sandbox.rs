//! `--allow-run` and `--allow-register`.

use serde_json::json;
use skillhost_tests::mcp::Served;
use skillhost_tests::program;

use crate::client::{Client, Piped, both};
use crate::harbour;

#[test]
fn a_command_sees_the_skills_that_its_call_names_and_no_others() {
    let Some(_) = program("bwrap") else { return };
    let world = harbour();
    for mut client in both(&world, &["--allow-run"]) {
        let tools = client.list("tools");
        assert_eq!((tools.len(), &tools[3]["name"]), (4, &json!("run_command")));
        assert_eq!(tools[3]["annotations"]["readOnlyHint"], false);
        assert!(client.load("tides").unwrap().contains("/workspace/.skills/tides"));
        let mut run = |skills: &[&str]| {
            let command = "cat .skills/tides/references/ports.md";
            client.call("run_command", json!({"command": command, "skills": skills}))
        };
        assert!(run(&["tides"]).unwrap().contains("Brest, Cork."));
        assert!(run(&[]).unwrap_err().contains("No such file"));
        for name in ["smuggling", "sail", "absent"] {
            assert_eq!(run(&[name]), Err(format!("there is no skill named `{name}`")));
        }
    }
}

#[test]
fn an_agent_writes_a_skill_registers_it_and_is_told_that_it_is_there() {
    let Some(_) = program("bwrap") else { return };
    let world = harbour();
    world.write("scratch/notes.txt", "");
    let mut client =
        Piped::start(&world, &["--allow-run", "--allow-register", "--workdir", "scratch"]);
    let text = r"---\nname: nets\ndescription: Mends nets.\n---\nUse twine.\n";
    let command = format!("mkdir nets && printf -- '{text}' > nets/SKILL.md");
    client.call("run_command", json!({"command": command})).unwrap();
    let register = json!({"path": "/workspace/nets"});
    client.call("register_skill", register.clone()).unwrap();
    assert!(client.load("nets").unwrap().contains("Use twine."));
    client.hear("tools/list_changed");
    assert_eq!(world.read(".agents/skills/nets/SKILL.md"), world.read("scratch/nets/SKILL.md"));
    assert!(client.call("register_skill", register).unwrap_err().contains("is taken"));
}

#[test]
fn long_commands_do_not_keep_other_clients_from_their_skills() {
    let Some(_) = program("bwrap") else { return };
    let world = harbour();
    let server = Served::start(&world, &["--allow-run"]);
    let call =
        |name, arguments| server.ask("tools/call", json!({"name": name, "arguments": arguments}));
    std::thread::scope(|scope| {
        let wait = json!({"command": "touch started; until [ -e go ]; do sleep 0.1; done"});
        let commands =
            [(); 8].map(|()| wait.clone()).map(|it| scope.spawn(|| call("run_command", it)));
        while !world.path("started").exists() && !commands[0].is_finished() {
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        assert_eq!(call("load_skill", json!({"name": "tides"}))["result"]["isError"], false);
        world.write("go", "");
        for command in commands {
            assert_eq!(command.join().unwrap()["result"]["isError"], false);
        }
    });
}

#[test]
fn with_no_sandbox_commands_are_refused_and_skills_are_still_served() {
    let mut world = harbour();
    world.set("PATH", "");
    world.run(&["serve", "--allow-run"]).ok().says("commands will be refused").says("bubblewrap");
    world.run(&["serve", "--allow-run", "--workdir", "absent"]).fails().says("absent");
    let mut client = Piped::start(&world, &["--allow-run"]);
    assert!(client.call("run_command", json!({"command": "touch ran"})).is_err());
    assert!(!world.path("ran").exists() && client.load("tides").is_ok());
}
