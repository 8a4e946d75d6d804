//! The programs in `examples/`, against a scripted model on loopback.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};

use axum::routing::post;
use axum::{Json, Router};
use serde_json::{Value, json};
use skillhost_tests::{Run, World, binary};
use tokio::runtime::Runtime;

use crate::support::*;

/// A Chat Completions endpoint that answers each request's messages by a script.
struct Model {
    url: String,
    requests: Arc<Mutex<Vec<Value>>>,
    _runtime: Runtime,
}

impl Model {
    fn start(script: fn(&[Value]) -> Value) -> Self {
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&requests);
        let complete = async move |Json(request): Json<Value>| {
            let message = script(request["messages"].as_array().unwrap());
            log.lock().unwrap().push(request);
            Json(json!({"choices": [{"message": message}]}))
        };
        let runtime = Runtime::new().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let routes = Router::new().route("/v1/chat/completions", post(complete));
        runtime.spawn(axum::serve(listener, routes).into_future());
        Self { url, requests, _runtime: runtime }
    }

    fn client(&self, world: &World, name: &str) -> Command {
        let mut command = example(world, name);
        command.env("OPENAI_BASE_URL", &self.url).env("OPENAI_MODEL", "scripted");
        command
    }
}

fn example(world: &World, name: &str) -> Command {
    world.program(binary().with_file_name(name).with_extension(std::env::consts::EXE_EXTENSION))
}

fn calling(tool: &str, arguments: &str) -> Value {
    let function = json!({"name": tool, "arguments": arguments});
    let call = json!({"id": "c1", "type": "function", "function": function});
    json!({"role": "assistant", "content": null, "tool_calls": [call]})
}

fn repeating(message: &Value) -> Value {
    json!({"role": "assistant", "content": message["content"]})
}

fn shop_on_disk() -> World {
    let world = World::new();
    world.skill(".agents/skills/refunds", "Handles refunds.", "Check the date.");
    world.write(".agents/skills/refunds/references/limits.md", "At most 500 euros.");
    world
}

#[test]
fn the_catalog_example_prints_a_prompt() {
    let run = Run::of(&mut example(&shop_on_disk(), "catalog")).ok();
    run.says("Be warm and brief.").says("- refunds: Handles refunds.");
}

#[test]
fn the_agent_corrects_a_mistake_loads_reads_and_uses_its_own_tool() {
    let model = Model::start(|messages| match messages.len() {
        2 => calling("load_skill", r#"{"name": "refu"#),
        4 => calling("load_skill", r#"{"name": "refunds"}"#),
        6 => calling("read_skill_file", r#"{"name": "refunds", "path": "limits", "page": null}"#),
        8 => calling("count_words", r#"{"text": "one two three"}"#),
        _ => repeating(&messages[7]),
    });
    let run = Run::of(model.client(&shop_on_disk(), "agent").arg("How much?")).ok();
    assert_has(&run.stdout, "At most 500 euros.");

    let requests = model.requests.lock().unwrap();
    let (first, last) = (&requests[0], &requests[4]);
    let content = |index: usize| last["messages"][index]["content"].as_str().unwrap();
    assert_has(content(0), "- refunds: Handles refunds.");
    assert_has(content(3), "Error: Bad arguments");
    assert_has(content(5), "Check the date.");
    assert_eq!(content(9), "3");
    assert_eq!((&first["tools"], &first["messages"][0]), (&last["tools"], &last["messages"][0]));
}

#[test]
fn the_agent_stops_a_model_that_goes_in_circles() {
    let model = Model::start(|_| calling("load_skill", r#"{"name": "refunds"}"#));
    Run::of(model.client(&shop_on_disk(), "agent").arg("Go.")).fails().says("after 10 steps");
    assert_eq!(model.requests.lock().unwrap().len(), 11);
}

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

#[test]
fn the_bot_keeps_tenants_and_chats_apart() {
    let model = Model::start(|messages| match messages.last().unwrap() {
        message if message["role"] == "user" => calling("load_skill", r#"{"name": "refunds"}"#),
        result => repeating(result),
    });
    let world = shop_on_disk();
    let mut bot = model.client(&world, "bot");
    bot.args([".agents/skills", "127.0.0.1:0"]).stdout(Stdio::piped());
    let mut server = Server(bot.spawn().unwrap());
    let url = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();

    #[allow(deprecated, reason = "the other provider adds minutes of C to every build")]
    rustls::crypto::ring::default_provider().install_default().ok();
    let client = reqwest::blocking::Client::builder().no_proxy().build().unwrap();
    let put = |tenant: &str, text: &'static str| {
        client.put(format!("{url}/{tenant}/skills/refunds")).body(text).send().unwrap().status()
    };
    let ask = |chat: &str| {
        client.post(format!("{url}/{chat}")).body("Hi").send().unwrap().text().unwrap()
    };
    assert_eq!([put("acme", "Always."), put("zenith", "Never."), put("acme", "")], [204, 204, 400]);
    assert_has(&ask("acme/chats/1"), "Always.");
    assert_has(&ask("zenith/chats/1"), "Never.");
    assert_has(&ask("newcomer/chats/1"), "Check the date.");
    assert_has(&ask("acme/chats/1"), "already active");

    put("acme", "Within a week.");
    assert_has(&ask("acme/chats/1"), "Within a week.");
    assert_lacks(&json!(*model.requests.lock().unwrap()).to_string(), world.root.to_str().unwrap());
}
