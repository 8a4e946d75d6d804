//! A user who has skillhost on their PATH, and an agent's events played by hand.

use std::io::{Seek, Write};
use std::path::Path;

use serde_json::{Value, json};
use skillhost_tests::remote::{Forge, Repo};
use skillhost_tests::{Run, World, binary};

pub const AGENTS: [&str; 3] = ["claude-code", "codex", "gemini-cli"];

/// Skills on subjects far apart, as names and descriptions.
pub const SKILLS: [(&str, &str); 8] = [
    (
        "invoices",
        "Reconcile supplier invoices against purchase orders and flag duplicate payments.",
    ),
    ("kubernetes", "Debug crashing Kubernetes pods, read their events and roll back a deployment."),
    ("postgres", "Tune slow PostgreSQL queries: read query plans and add the missing indexes."),
    ("recipes", "Scale a baking recipe and convert its cups and ounces to grams."),
    ("refunds", "Decide a customer's refund for a returned parcel under the shop's policy."),
    ("subtitles", "Translate video subtitles and shift their timestamps to match the audio."),
    ("tone", "Write to customers in the house voice: warm, brief and free of jargon."),
    ("telescope", "Plan an astronomy observation: aim the telescope and schedule exposures."),
];
pub const POSTGRES: &str =
    "My PostgreSQL queries are slow. Read the query plans and add the missing indexes.";
pub const TELESCOPE: &str =
    "Plan tonight's astronomy observation, aim the telescope and schedule the exposures.";

/// The workspace is an empty git repository.
pub fn user() -> World {
    let mut world = World::new();
    Repo::init(world.work.clone());
    world.set(
        "PATH",
        format!("{}:{}", binary().parent().unwrap().display(), std::env::var("PATH").unwrap()),
    );
    world
}

/// With [`SKILLS`] written by hand, where all three agents find them.
pub fn user_with_skills() -> World {
    let world = user();
    for (name, description) in SKILLS {
        world.skill(format!(".agents/skills/{name}"), description, &format!("BODY-{name}"));
        world.link(format!(".claude/skills/{name}"), format!("../../.agents/skills/{name}"));
    }
    world
}

pub fn git(world: &World, arguments: &[&str]) -> String {
    Repo::at(world.work.clone()).git(arguments)
}

/// Commits all that is not ignored.
pub fn commit(world: &World) {
    git(world, &["add", "--all"]);
    git(world, &["commit", "--quiet", "--allow-empty", "--message=Change"]);
}

/// A repository of these skills. Each has the body `BODY-name`, and `FILE-name` in its `notes.md`.
pub fn pack(forge: &Forge, name: &str, skills: &[&str]) -> Repo {
    let repo = forge.repo(name);
    for name in skills {
        let known = SKILLS.iter().find(|(known, _)| known == name);
        let description =
            known.map_or(format!("DESCRIPTION-{name}"), |(_, text)| (*text).to_owned());
        let text = format!("---\nname: {name}\ndescription: {description:?}\n---\nBODY-{name}\n");
        repo.write(&format!("skills/{name}/SKILL.md"), text);
        repo.write(&format!("skills/{name}/notes.md"), format!("FILE-{name}\n"));
    }
    repo.commit();
    repo
}

pub fn loads(world: &World, skill: &str) -> u64 {
    let usage = world.json(&["usage"]);
    let found = usage["skills"].as_array().unwrap().iter().find(|it| it["name"] == skill);
    found.unwrap_or_else(|| panic!("no {skill} in {usage}"))["loads"].as_u64().unwrap()
}

/// What `doctor --json` says of one agent.
pub fn diagnosis(world: &World, agent: &str) -> Value {
    let report = world.json(&["doctor"]);
    let found = report["agents"].as_array().unwrap().iter().find(|it| it["agent"] == agent);
    found.unwrap_or_else(|| panic!("no {agent} in {report}")).clone()
}

/// The codes of the errors in the hooks' log.
pub fn logged(world: &World) -> Vec<String> {
    let report = world.json(&["doctor"]);
    let errors = report["hook_errors"].as_array().unwrap().iter();
    errors.map(|error| error["code"].as_str().unwrap().to_owned()).collect()
}

/// Runs the hook, which must succeed and be silent on standard error whatever it is given.
#[track_caller]
pub fn hook(world: &World, agent: &str, input: &[u8]) -> Reply {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input).and_then(|()| file.rewind()).unwrap();
    let run = Run::of(world.command(&["hook", "--agent", agent]).stdin(file)).ok();
    assert_eq!(run.stderr, "");
    let output = if run.stdout.is_empty() { Value::Null } else { run.json() };
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let context = text(&output["hookSpecificOutput"]["additionalContext"]);
    Reply { context, notice: text(&output["systemMessage"]), output }
}

#[derive(Debug)]
pub struct Reply {
    /// For the model.
    pub context: String,
    /// For the user.
    pub notice: String,
    pub output: Value,
}

impl Reply {
    #[track_caller]
    pub fn is_silent(&self) {
        assert!(self.output.is_null(), "{}", self.output);
    }

    #[track_caller]
    pub fn has(&self, text: &str) -> &Self {
        assert!(self.context.contains(text), "no {text:?} in {}", self.output);
        self
    }

    #[track_caller]
    pub fn lacks(&self, text: &str) -> &Self {
        assert!(!self.context.contains(text), "{text:?} in {}", self.output);
        self
    }

    #[track_caller]
    pub fn hints(&self, text: &str) {
        assert!(self.notice.contains(text) && !self.notice.contains('\n'), "{}", self.output);
    }
}

/// One chat with an agent, in which the test sends the events.
pub struct Chat<'a> {
    pub world: &'a World,
    pub agent: &'a str,
    pub id: &'a str,
    pub folder: &'a Path,
}

impl<'a> Chat<'a> {
    pub fn new(world: &'a World, agent: &'a str, id: &'a str) -> Self {
        Self { world, agent, id, folder: &world.work }
    }

    #[track_caller]
    pub fn start(&self, source: &str) -> Reply {
        self.send("SessionStart", json!({ "source": source }))
    }

    #[track_caller]
    pub fn prompt(&self, prompt: &str) -> Reply {
        let event = if self.agent == "gemini-cli" { "BeforeAgent" } else { "UserPromptSubmit" };
        self.send(event, json!({ "prompt": prompt }))
    }

    #[track_caller]
    pub fn tool(&self, name: &str, input: Value) {
        let event = if self.agent == "gemini-cli" { "AfterTool" } else { "PostToolUse" };
        self.send(event, json!({ "tool_name": name, "tool_input": input })).is_silent();
    }

    #[track_caller]
    fn send(&self, event: &str, mut input: Value) -> Reply {
        input["hook_event_name"] = event.into();
        input["session_id"] = self.id.into();
        input["cwd"] = self.folder.to_str().unwrap().into();
        hook(self.world, self.agent, input.to_string().as_bytes())
    }
}
