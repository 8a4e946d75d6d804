//! A client that writes JSON-RPC by hand, so that it can also write it wrongly.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};
use skillhost_tests::World;
use skillhost_tests::mcp::{Served, request};

pub trait Client {
    /// The whole reply, with its `result` or its `error`.
    fn ask(&mut self, method: &str, params: Value) -> Value;

    #[track_caller]
    fn result(&mut self, method: &str, params: Value) -> Value {
        let reply = self.ask(method, params);
        reply.get("result").unwrap_or_else(|| panic!("{method}: {reply}")).clone()
    }

    /// A tool's text, as `Err` if it failed.
    #[track_caller]
    fn call(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let result = self.result("tools/call", json!({"name": tool, "arguments": arguments}));
        let text = result["content"][0]["text"].as_str().unwrap().to_owned();
        if result["isError"] == true { Err(text) } else { Ok(text) }
    }

    #[track_caller]
    fn load(&mut self, name: &str) -> Result<String, String> {
        self.call("load_skill", json!({"name": name}))
    }

    /// Every page of `tools`, `prompts`, `resources` or `skills`.
    #[track_caller]
    fn list(&mut self, kind: &str) -> Vec<Value> {
        let (mut all, mut params) = (Vec::new(), json!({}));
        loop {
            let page = self.result(&format!("{kind}/list"), params);
            all.extend_from_slice(page[kind].as_array().unwrap());
            let Some(cursor) = page.get("nextCursor") else { return all };
            params = json!({"cursor": cursor});
        }
    }

    #[track_caller]
    fn names(&mut self, kind: &str) -> Vec<String> {
        let name = |item: &Value| item.get("frontmatter").unwrap_or(item)["name"].clone();
        self.list(kind).iter().map(|item| name(item).as_str().unwrap().to_owned()).collect()
    }

    #[track_caller]
    fn initialize(&mut self) -> Value {
        self.initialize_as("test")
    }

    #[track_caller]
    fn initialize_as(&mut self, name: &str) -> Value {
        let info = json!({"name": name, "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": info});
        self.result("initialize", hello)
    }
}

/// The same server over each transport.
pub fn both(world: &World, arguments: &[&str]) -> [Box<dyn Client>; 2] {
    [Box::new(Piped::start(world, arguments)), Box::new(Served::start(world, arguments))]
}

impl Client for Served {
    fn ask(&mut self, method: &str, params: Value) -> Value {
        Served::ask(self, method, params)
    }
}

/// `skillhost serve` on standard input and output. Killed when dropped.
pub struct Piped {
    pub child: Child,
    /// The result of `initialize`.
    pub greeting: Value,
    /// Notifications that came while a reply was awaited.
    pub heard: Vec<Value>,
    lines: Receiver<String>,
}

impl Piped {
    pub fn start(world: &World, arguments: &[&str]) -> Self {
        let mut piped = Self::greeted(world, arguments);
        piped.say_ready();
        piped
    }

    /// A client that says it is the program of this name.
    pub fn named(world: &World, name: &str) -> Self {
        let mut piped = Self::spawn(world, &[], name);
        piped.say_ready();
        piped
    }

    /// Halfway through the handshake.
    pub fn greeted(world: &World, arguments: &[&str]) -> Self {
        Self::spawn(world, arguments, "test")
    }

    fn spawn(world: &World, arguments: &[&str], name: &str) -> Self {
        let mut command = world.command(&["serve", "--quiet"]);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (output, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            output.lines().try_for_each(|line| sender.send(line.ok()?).ok())
        });
        let mut piped = Self { child, greeting: Value::Null, heard: Vec::new(), lines };
        piped.greeting = piped.initialize_as(name);
        piped
    }

    pub fn say_ready(&mut self) {
        self.send(r#"{"jsonrpc": "2.0", "method": "notifications/initialized"}"#);
    }

    pub fn send(&mut self, line: impl AsRef<[u8]>) {
        self.child.stdin.as_mut().unwrap().write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    /// Standard output must hold nothing but messages.
    #[track_caller]
    pub fn receive(&mut self) -> Value {
        serde_json::from_str(&self.lines.recv_timeout(Duration::from_secs(120)).unwrap()).unwrap()
    }

    /// Waits for a notification, and takes it with all that came before it.
    #[track_caller]
    pub fn hear(&mut self, method: &str) -> Vec<Value> {
        while !self.heard.iter().any(|heard| heard["method"] == format!("notifications/{method}")) {
            let message = self.receive();
            self.heard.push(message);
        }
        std::mem::take(&mut self.heard)
    }
}

impl Client for Piped {
    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(request(method, params).to_string());
        loop {
            match self.receive() {
                notification if notification.get("method").is_some() => {
                    self.heard.push(notification)
                }
                reply => return reply,
            }
        }
    }
}

impl Drop for Piped {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
