//! How each real agent is started, with its default permissions and a dummy key.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use skillhost_tests::{Run, World, binary};

use super::isolation::installed;
use super::model::{Call, Model, Told};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Agent {
    ClaudeCode,
    Codex,
    GeminiCli,
    Pi,
}

impl Agent {
    pub fn id(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
            Self::GeminiCli => "gemini-cli",
            Self::Pi => "pi",
        }
    }

    /// The call with which its model reads a file.
    pub fn read(self, file: impl AsRef<Path>) -> Call {
        let file = file.as_ref().to_str().unwrap();
        match self {
            Self::ClaudeCode => Call::new("Read", json!({ "file_path": file })),
            Self::Codex => Call::new("exec_command", json!({ "cmd": format!("cat '{file}'") })),
            Self::GeminiCli => Call::new("read_file", json!({ "file_path": file })),
            Self::Pi => Call::new("read", json!({ "path": file })),
        }
    }

    pub fn ask<'a>(self, world: &'a World, prompt: &str) -> Ask<'a> {
        Ask {
            agent: self,
            world,
            prompt: prompt.to_owned(),
            calls: Vec::new(),
            flags: Vec::new(),
            folder: world.work.clone(),
            programs: binary().parent().unwrap().to_owned(),
        }
    }
}

/// One run of an agent, not yet started.
pub struct Ask<'a> {
    agent: Agent,
    world: &'a World,
    prompt: String,
    calls: Vec<Call>,
    flags: Vec<String>,
    folder: PathBuf,
    programs: PathBuf,
}

impl Ask<'_> {
    /// What the model does, one call for each request.
    pub fn calls(mut self, calls: impl IntoIterator<Item = Call>) -> Self {
        self.calls.extend(calls);
        self
    }

    /// More arguments for the agent, which come before the prompt.
    pub fn flags(mut self, flags: &[&str]) -> Self {
        self.flags.extend(flags.iter().map(|&flag| flag.to_owned()));
        self
    }

    /// Goes on with the last chat.
    pub fn resumed(self) -> Self {
        let flags: &[&str] = match self.agent {
            Agent::ClaudeCode | Agent::Pi => &["--continue"],
            Agent::Codex => &["resume", "--last"],
            Agent::GeminiCli => &["--resume", "latest"],
        };
        self.flags(flags)
    }

    pub fn in_folder(self, folder: PathBuf) -> Self {
        Self { folder, ..self }
    }

    /// As a teammate who has not installed it.
    pub fn without_skillhost(self) -> Self {
        Self { programs: self.world.root.join("nowhere"), ..self }
    }

    #[track_caller]
    pub fn run(self) -> Told {
        let model = Model::start(self.calls.clone());
        let path =
            [self.programs.clone(), installed().join("node/bin"), "/usr/bin".into(), "/bin".into()];
        let mut command = self.world.program("timeout");
        command
            .arg("180")
            .current_dir(&self.folder)
            .env("PATH", std::env::join_paths(path).unwrap());
        self.set_up(&mut command, &model.url);
        command.args(&self.flags).args((self.agent != Agent::Codex).then_some("-p"));
        model.told(Run::of(command.arg(&self.prompt)).ok())
    }

    /// Also answers, in the temporary home, what the agent asks on its first start in a folder.
    fn set_up(&self, command: &mut Command, url: &str) {
        let (modules, home) = (installed().join("node_modules"), &self.world.home);
        let folder = self.folder.to_str().unwrap();
        match self.agent {
            Agent::ClaudeCode => {
                let trusted = json!({ "hasTrustDialogAccepted": true });
                self.set(&home.join(".claude.json"), "projects", json!({ folder: trusted }));
                let platform = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
                command.arg(
                    modules.join(format!("@anthropic-ai/claude-code-linux-{platform}/claude")),
                );
                command.envs([("ANTHROPIC_BASE_URL", url), ("ANTHROPIC_API_KEY", "dummy")]);
                command.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
            }
            Agent::Codex => {
                let config = home.join(".codex/config.toml");
                let (old, table) = (
                    std::fs::read_to_string(&config).unwrap_or_default(),
                    format!("[projects.{folder:?}]"),
                );
                if !old.contains(&table) {
                    self.world
                        .write(config, format!("{old}\n{table}\ntrust_level = \"trusted\"\n"));
                }
                let provider = format!(
                    r#"model_providers.m={{name="m",base_url="{url}/v1",env_key="KEY",wire_api="responses"}}"#
                );
                command.arg(modules.join(".bin/codex")).env("KEY", "dummy");
                command.args([
                    "exec",
                    "--dangerously-bypass-hook-trust",
                    "-c",
                    "model_provider=m",
                    "-c",
                    &provider,
                ]);
            }
            Agent::GeminiCli => {
                let auth = json!({ "auth": { "selectedType": "gemini-api-key" } });
                self.set(&home.join(".gemini/settings.json"), "security", auth);
                command.arg(modules.join(".bin/gemini")).args(["-m", "gemini-2.5-pro"]);
                command.envs([("GOOGLE_GEMINI_BASE_URL", url), ("GEMINI_API_KEY", "dummy")]);
                // It would start itself a second time, only to have more memory.
                command.envs([
                    ("GEMINI_CLI_TRUST_WORKSPACE", "true"),
                    ("GEMINI_CLI_NO_RELAUNCH", "true"),
                ]);
            }
            Agent::Pi => {
                let provider = json!({ "baseUrl": url, "api": "anthropic-messages", "apiKey": "dummy", "models": [{ "id": "mock" }] });
                self.set(
                    &home.join(".pi/agent/models.json"),
                    "providers",
                    json!({ "mock": provider }),
                );
                command.arg(modules.join(".bin/pi")).env("PI_OFFLINE", "1");
                command.args(["--provider", "mock", "--model", "mock", "--approve"]);
            }
        }
    }

    fn set(&self, file: &Path, key: &str, value: Value) {
        let old = std::fs::read(file).ok();
        let mut settings: Value =
            old.map_or(json!({}), |old| serde_json::from_slice(&old).unwrap());
        if settings[key] != value {
            settings[key] = value;
            self.world.write(file, format!("{settings:#}\n"));
        }
    }
}
