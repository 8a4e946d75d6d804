//! How each tool is asked for the same work.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use skillhost_tests::remote::Server;
use skillhost_tests::{World, binary};

use super::setup;
use crate::measure::{Sample, time_command};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Tool {
    Skillhost,
    Skillcask,
    Skills,
    Apm,
}

/// A tool with a home and a workspace of its own.
pub struct User {
    tool: Tool,
    pub world: World,
}

impl User {
    pub fn new(tool: Tool, server: &Server) -> Self {
        let mut world = World::new();
        for name in
            ["GIT_SSL_CAINFO", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "SKILLCASK_CA_FILE"]
        {
            world.set(name, server.authority());
        }
        for name in ["DISABLE_TELEMETRY", "DO_NOT_TRACK", "APM_E2E_TESTS"] {
            world.set(name, "1");
        }
        world.set("SKILLCASK_GIT_CREDENTIALS", "0");
        Self { tool, world }
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.world.program(match self.tool {
            Tool::Skillhost => binary(),
            Tool::Skillcask => setup::folder().join("bin/skillcask"),
            Tool::Skills => setup::folder().join("npm/node_modules/.bin/skills"),
            Tool::Apm => setup::folder().join("py/bin/apm"),
        });
        command.args(arguments);
        command
    }

    pub fn time(&self, arguments: &[&str]) -> Sample {
        time_command(&self.command(arguments))
    }

    /// Installs every skill of a repository, which must come to `count`.
    pub fn add(&self, url: &str, count: usize) -> Sample {
        let sample = match self.tool {
            Tool::Skillhost => self.time(&["add", url]),
            Tool::Skillcask => self.time(&["add", &format!("git:{url}"), "--max-files", "50000"]),
            Tool::Skills => self.time(&["add", url, "-s", "*", "-a", "claude-code", "codex", "-y"]),
            Tool::Apm => self.time(&["install", url, "--target", "claude"]),
        };
        assert_eq!(self.installed(), count, "{:?}", self.tool);
        sample
    }

    /// Brings the installed skills in line with the lock.
    pub fn sync(&self) -> Sample {
        match self.tool {
            Tool::Skillhost => self.time(&["sync", "--locked"]),
            Tool::Skillcask | Tool::Apm => self.time(&["install", "--frozen"]),
            Tool::Skills => self.time(&["experimental_install"]),
        }
    }

    /// Like [`Self::sync`], with only the manifest and the lock in the workspace, as in a fresh clone.
    pub fn restore(&self) -> Sample {
        let count = self.installed();
        for entry in fs::read_dir(&self.world.work).unwrap().flatten() {
            if entry.path().is_dir() {
                fs::remove_dir_all(entry.path()).unwrap();
            }
        }
        let sample = self.sync();
        assert_eq!(self.installed(), count, "{:?}", self.tool);
        sample
    }

    pub fn list(&self) -> Sample {
        match self.tool {
            Tool::Skillhost | Tool::Skills => self.time(&["list", "--json"]),
            Tool::Skillcask => self.time(&["status", "--json"]),
            Tool::Apm => self.time(&["deps", "list"]),
        }
    }

    pub fn skills(&self) -> PathBuf {
        let folders = [".agents/skills", ".claude/skills"].map(|folder| self.world.path(folder));
        folders.into_iter().find(|folder| folder.exists()).expect("nothing was installed")
    }

    fn installed(&self) -> usize {
        let entries = fs::read_dir(self.skills()).unwrap().flatten();
        entries.filter(|entry| entry.path().join("SKILL.md").exists()).count()
    }
}
