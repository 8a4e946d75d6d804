//! Each gets a short error, and the server goes on.

use std::io::Write;

use serde_json::{Value, json};
use skillhost_tests::mcp::{Served, request};

use crate::client::{Client, Piped, both};
use crate::harbour;

/// Every request by which a model can name a skill and one of its files.
fn ways_to(name: &str, path: &str) -> Vec<(&'static str, Value)> {
    let call = |tool, arguments| ("tools/call", json!({"name": tool, "arguments": arguments}));
    vec![
        call("read_skill_file", json!({"name": name, "path": path})),
        ("resources/read", json!({"uri": format!("skill://{name}/{path}")})),
        ("resources/directory/read", json!({"uri": format!("skill://{name}/{path}")})),
        call("load_skill", json!({"name": name})),
        ("skills/get", json!({"uri": format!("skill://{name}/SKILL.md")})),
        ("resources/directory/read", json!({"uri": format!("skill://{name}")})),
    ]
}

#[track_caller]
fn refusal(client: &mut dyn Client, method: &str, params: Value) -> String {
    let reply = client.ask(method, params);
    let is_error = reply.get("error").is_some() || reply["result"]["isError"] == true;
    let reply = reply.to_string();
    assert!(
        is_error && reply.len() < 900,
        "{method}: {}",
        &reply[..reply.floor_char_boundary(2000)]
    );
    reply
}

#[test]
fn a_skill_that_a_model_may_not_see_is_like_one_that_does_not_exist() {
    let (with, without) = (harbour(), harbour());
    for name in ["smuggling", "sail"] {
        std::fs::remove_dir_all(without.path(".agents/skills").join(name)).unwrap();
    }
    for (mut with, mut without) in both(&with, &[]).into_iter().zip(both(&without, &[])) {
        let asked = ["smuggling", "smugling", "sail", "sails"].map(|name| ways_to(name, "map.md"));
        for (method, params) in
            asked.concat().into_iter().chain([("prompts/get", json!({"name": "smuggling"}))])
        {
            let expected = refusal(&mut *without, method, params.clone());
            assert_eq!(refusal(&mut *with, method, params), expected);
        }
        for kind in ["tools", "resources", "skills"] {
            assert_eq!(with.list(kind), without.list(kind));
        }
        let query = json!({"query": "contraband moon casts off"});
        assert_eq!(with.call("search_skills", query.clone()), without.call("search_skills", query));
    }
}

#[test]
fn no_path_leads_out_of_a_skill() {
    let world = harbour();
    let outside = world.write("notes.txt", "contraband").display().to_string();
    #[cfg(unix)]
    world.link(".agents/skills/tides/link.md", "../smuggling/map.md");
    let paths = ["../smuggling/map.md", "%2E%2E%2Fsmuggling%2Fmap.md", "..\\smuggling\\map.md"];
    for mut client in both(&world, &[]) {
        for path in paths.into_iter().chain(["../smuggling", "link.md", "%00", "%FF", &outside]) {
            for (method, params) in ways_to("tides", path).into_iter().take(3) {
                assert!(!refusal(&mut *client, method, params).contains("contraband"));
            }
        }
        refusal(&mut *client, "resources/read", json!({"uri": format!("file://{outside}")}));
        assert!(!client.list("skills")[1].to_string().contains("link.md"));
    }
}

#[test]
fn malformed_and_very_long_parameters_get_short_errors() {
    let world = harbour();
    let long = "é".repeat(50_000);
    for mut client in both(&world, &[]) {
        let mut requests = ways_to(&long, "map.md");
        requests.extend(ways_to("tides", &long).into_iter().take(3));
        requests.extend([
            ("tools/call", json!({"name": long})),
            ("tools/call", json!({"name": "load_skill"})),
            ("tools/call", json!({"name": "load_skill", "arguments": {"name": 7}})),
            (
                "tools/call",
                json!({"name": "search_skills", "arguments": {"query": "a", "limit": -1}}),
            ),
            ("tools/call", json!({"name": "run_command", "arguments": {"command": "true"}})),
            ("tools/call", json!({"name": "register_skill", "arguments": {"path": "."}})),
            ("tools/call", json!({})),
            ("prompts/get", json!({"name": long})),
            ("prompts/get", json!({"name": "tides", "arguments": {"arguments": [1]}})),
            ("resources/read", json!({"uri": 7})),
            ("skills/get", json!({"uri": "skill://tides"})),
            ("skills/get", json!({"uri": "skill://TIDES/SKILL.md"})),
            (&long, json!({})),
        ]);
        for (method, params) in requests {
            refusal(&mut *client, method, params);
        }
        assert!(client.load("tides").is_ok());
    }
}

fn oversized() -> String {
    let arguments = json!({"name": "x".repeat(5 << 20)});
    request("tools/call", json!({"name": "load_skill", "arguments": arguments})).to_string()
}

#[test]
fn broken_and_oversized_lines_do_not_end_a_session() {
    let world = harbour();
    let mut client = Piped::start(&world, &[]);
    let oversized = oversized();
    let not_requests = [oversized.as_bytes(), br#"{"jsonrpc": "2.0", "id": 1}"#, b"[]"];
    for line in not_requests.into_iter().chain([&b"not JSON"[..], b"\xFF", b"{\"jsonrpc\":"]) {
        client.send(line);
        assert_eq!(client.receive()["error"]["code"], -32600);
    }
    client.send(" \r");
    client.send(format!("\u{FEFF}{}\r", request("ping", json!({}))));
    assert_eq!(client.receive()["result"], json!({}));
    assert_eq!(client.ask("resources/read", json!({"uri": 7}))["error"]["code"], -32602);
    assert_eq!(client.ask("resources/eat", json!({}))["error"]["code"], -32601);
    assert!(client.load("tides").is_ok());
}

#[test]
fn broken_and_oversized_bodies_are_refused() {
    let world = harbour();
    let mut server = Served::start(&world, &[]);
    for body in ["not JSON".to_owned(), String::new(), "[]".into(), "[".repeat(100_000)] {
        let reply = server.post().body(body).send().unwrap();
        assert!(reply.status().is_client_error() && reply.text().unwrap().len() < 500);
    }
    // The server may hang up before all of it is sent.
    if let Ok(reply) = server.post().body(oversized()).send() {
        assert_eq!(reply.status(), 413);
    }
    assert!(server.load("tides").is_ok());
}

#[test]
fn the_server_answers_what_was_asked_and_ends_when_its_input_does() {
    let world = harbour();
    assert_eq!(world.run(&["serve"]).ok().stdout, "");

    let mut client = Piped::start(&world, &[]);
    let mut input = client.child.stdin.take().unwrap();
    write!(input, "{}", request("tools/list", json!({}))).unwrap();
    drop(input);
    assert_eq!(client.receive()["result"]["tools"][0]["name"], "load_skill");
    assert!(client.child.wait().unwrap().success());
}
