//! `skillhost serve --http` as a process, and plain JSON-RPC to talk to it.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use reqwest::blocking::{Client, RequestBuilder};
use serde_json::{Value, json};

use crate::World;

/// Killed when dropped.
pub struct Served {
    pub child: Child,
    pub url: String,
    pub client: Client,
}

impl Served {
    /// On a free port of loopback.
    pub fn start(world: &World, arguments: &[&str]) -> Self {
        Self::spawn(world.command(&[&["serve", "--quiet", "--http=0"], arguments].concat()))
    }

    pub fn spawn(mut command: Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let url = line.split_whitespace().last().expect("the server did not start").to_owned();
        #[allow(deprecated, reason = "the client needs a provider, though it speaks no TLS")]
        rustls::crypto::ring::default_provider().install_default().ok();
        let client =
            Client::builder().no_proxy().timeout(Duration::from_secs(120)).build().unwrap();
        Self { child, url, client }
    }

    /// Asks it to stop, as a service manager does.
    #[cfg(unix)]
    pub fn terminate(&self) {
        use rustix::process::{Pid, Signal, kill_process};
        kill_process(Pid::from_child(&self.child), Signal::TERM).unwrap();
    }

    /// `127.0.0.1:PORT`.
    pub fn address(&self) -> &str {
        self.url.trim_start_matches("http://").trim_end_matches("/mcp")
    }

    /// A POST with the headers that every client sends, and no body yet.
    pub fn post(&self) -> RequestBuilder {
        let post = self.client.post(&self.url).header("content-type", "application/json");
        post.header("accept", "application/json, text/event-stream")
    }

    /// The whole reply, with its `result` or its `error`.
    pub fn ask(&self, method: &str, params: Value) -> Value {
        self.post().body(request(method, params).to_string()).send().unwrap().json().unwrap()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

pub fn request(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}
