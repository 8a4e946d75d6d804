//! `skillhost ui`, running until it is dropped.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use reqwest::blocking::Client;

use crate::World;

pub struct Ui {
    /// What it printed, which ends in `/`.
    pub url: String,
    _process: Process,
}

impl Ui {
    pub fn start(world: &World) -> Self {
        Self::of(world.command(&["ui", "--no-open"]))
    }

    pub fn of(command: Command) -> Self {
        let (process, url) = Process::start(command, |line| Some(line.to_owned()));
        Self { url, _process: process }
    }

    pub fn at(&self, page: &str) -> String {
        format!("{}{page}", self.url)
    }
}

/// A server that is killed when this is dropped.
pub struct Process(Child);

impl Process {
    /// Waits for the first line of its output in which `find` finds something.
    pub fn start(mut command: Command, find: impl Fn(&str) -> Option<String>) -> (Self, String) {
        let mut process = Self(command.stdout(Stdio::piped()).spawn().unwrap());
        let mut lines = BufReader::new(process.0.stdout.as_mut().unwrap()).lines();
        let found = lines.find_map(|line| find(&line.unwrap()));
        (process, found.unwrap_or_else(|| panic!("{command:?} ended before it was ready")))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A client for loopback, which follows no redirect.
pub fn client() -> Client {
    #[allow(deprecated, reason = "it is the provider that the product builds")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder = Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none());
    builder.timeout(Duration::from_secs(120)).build().unwrap()
}
