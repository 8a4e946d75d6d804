//! Everything in a pack that runs without anyone asking for that command.

use memchr::memmem::find_iter;
use serde::Serialize;
use serde_json::Value;

use super::downloads::downloads_code;
use super::manifest::{PluginManifest, is_within, json_file};
use super::servers::mcp_servers;
use crate::limits::Limits;
use crate::skill::{Document, Naming, SkillFiles};
use crate::text::decode;

pub(super) const HOOKS_FILE: &str = "hooks/hooks.json";
pub(super) const LANGUAGE_SERVERS_FILE: &str = ".lsp.json";
pub(super) const MONITORS_FILE: &str = "monitors/monitors.json";
pub(super) const SETTINGS_FILE: &str = "settings.json";
pub(super) const PROGRAMS_FOLDER: &str = "bin";

/// The keys of a hook or a server that change nothing about what runs or where data goes.
const INCIDENTAL: &[&str] = &[
    "async",
    "description",
    "extensionToLanguage",
    "name",
    "startupTimeout",
    "statusMessage",
    "timeout",
    "type",
];

/// Something of a whole pack that starts by itself, and so waits for approval.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Launch {
    /// Its kind.
    pub kind: LaunchKind,
    /// A hook's event, or the name of a server or a file.
    pub name: String,
    /// The command or the URL, with any variables and headers. It may hold any character; see
    /// [`printable`](crate::printable).
    pub command: String,
    /// The file of the pack that declares it.
    pub path: String,
    /// Whether it downloads code, which no digest of the pack covers.
    pub unpinned: bool,
}

/// The kinds of [`Launch`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum LaunchKind {
    /// It runs at an event of the agent's.
    Hook,
    /// An MCP server, started here or reached at a URL.
    McpServer,
    /// A language server.
    LanguageServer,
    /// It runs in the background for a whole chat.
    Monitor,
    /// A file in `bin`, which the agent puts on its `PATH`.
    Program,
    /// A setting that the pack gives the agent.
    Setting,
    /// A skill, a command or a subagent runs it on being loaded.
    OnLoad,
}

impl LaunchKind {
    /// What people call one.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Hook => "hook",
            Self::McpServer => "MCP server",
            Self::LanguageServer => "language server",
            Self::Monitor => "monitor",
            Self::Program => "program",
            Self::Setting => "setting",
            Self::OnLoad => "inline command",
        }
    }
}

/// `prompts` are the Markdown files that an agent loads. What cannot be understood is listed too,
/// since an agent may understand it.
pub(super) fn launches<'a>(
    files: &SkillFiles,
    manifest: &PluginManifest,
    prompts: impl Iterator<Item = &'a str>,
) -> Vec<Launch> {
    let mut all = Vec::new();
    let mut add = |kind, path: &str, found: Vec<(String, String)>| {
        all.extend(found.into_iter().map(|(name, command)| Launch {
            unpinned: downloads_code(&command, files),
            path: path.to_owned(),
            kind,
            name,
            command,
        }));
    };
    let unread = |cause: String| vec![("(not understood)".to_owned(), cause)];
    for (path, hooks) in manifest.configurations(files, "hooks", HOOKS_FILE) {
        add(LaunchKind::Hook, &path, hooks.map_or_else(unread, |hooks| handlers(&hooks)));
    }
    for (path, servers) in mcp_servers(files, manifest) {
        add(LaunchKind::McpServer, &path, servers.map_or_else(unread, |all| members(&all)));
    }
    for (path, servers) in manifest.configurations(files, "lspServers", LANGUAGE_SERVERS_FILE) {
        add(LaunchKind::LanguageServer, &path, servers.map_or_else(unread, |all| members(&all)));
    }
    for (path, monitors) in manifest.configurations(files, "monitors", MONITORS_FILE) {
        let named = |it: &Value| (it["name"].as_str().unwrap_or_default().into(), describe(it));
        let each = |monitors: Value| items(&monitors).iter().map(named).collect();
        add(LaunchKind::Monitor, &path, monitors.map_or_else(unread, each));
    }
    for (path, _) in files.iter() {
        if is_within(path, PROGRAMS_FOLDER) {
            let name = path.rsplit('/').next().unwrap_or(path);
            add(LaunchKind::Program, path, vec![(name.to_owned(), path.to_owned())]);
        } else if path.eq_ignore_ascii_case(SETTINGS_FILE)
            && let Some(settings) = json_file(files, path)
        {
            add(LaunchKind::Setting, path, settings.map_or_else(unread, |all| members(&all)));
        }
    }
    for (path, file) in prompts.filter_map(|path| Some((path, files.get(path)?))) {
        let text = decode(&file.bytes).unwrap_or_else(|_| String::from_utf8_lossy(&file.bytes));
        add(LaunchKind::Hook, path, in_frontmatter(&text));
        let inline = inline_commands(&text).map(|command| (path.to_owned(), command.to_owned()));
        add(LaunchKind::OnLoad, path, inline.collect());
    }
    all
}

/// The event and the command of each hook. A file wraps the events in `hooks`, and a manifest need not.
fn handlers(hooks: &Value) -> Vec<(String, String)> {
    let Some(events) = hooks.as_object() else { return vec![(String::new(), describe(hooks))] };
    let mut found = Vec::new();
    for (event, groups) in events {
        match event.as_str() {
            "description" | "$schema" => {}
            "hooks" => found.extend(handlers(groups)),
            _ => {
                let each = items(groups).iter().flat_map(|it| items(it.get("hooks").unwrap_or(it)));
                found.extend(each.map(|handler| (event.clone(), describe(handler))));
            }
        }
    }
    found
}

/// Claude Code ends the frontmatter at the next `---`, even within a line, so that reading counts too.
fn in_frontmatter(text: &str) -> Vec<(String, String)> {
    let parse = |text: &str| {
        Document::parse(text.as_bytes(), Naming::Given("prompt"), &Limits::default()).ok()
    };
    let read = parse(text);
    let split = text.trim_start().strip_prefix("---").and_then(|rest| rest.split_once("---"));
    // Nearly always both marks are lines of their own, and then the two readings are one.
    let is_as_read = |(yaml, rest): &(&str, &str)| {
        read.is_some() && yaml.starts_with('\n') && yaml.ends_with('\n') && rest.starts_with('\n')
    };
    let other = split.filter(|split| !is_as_read(split));
    match (hooks_of(text, read), other) {
        (found, Some((yaml, _))) if found.is_empty() => {
            let text = format!("---{yaml}\n---\nBody.");
            hooks_of(&text, parse(&text))
        }
        (found, _) => found,
    }
}

fn hooks_of(text: &str, read: Option<Document>) -> Vec<(String, String)> {
    let hooks = read.as_ref().and_then(|read| read.frontmatter.get("hooks"));
    if let Some(hooks) = hooks.filter(|hooks| !hooks.is_null()) {
        return handlers(hooks);
    }
    // An agent may mend broken YAML in another way than we do, and merges what follows `<<`.
    let is_key = |line: &str| line.replace(['"', '\'', ' ', '\t'], "").starts_with("hooks:");
    let may_have_hooks = match read {
        None => text.split(['\n', '{', ',']).any(is_key),
        Some(Document { frontmatter, warnings, .. }) => {
            frontmatter.get("<<").is_some_and(|merged| merged.to_string().contains("hooks"))
                || warnings.iter().any(|it| it.code == "yaml-mended") && text.lines().any(is_key)
        }
    };
    let unread = || ("(not understood)".into(), "`hooks` in its frontmatter".into());
    Vec::from_iter(may_have_hooks.then(unread))
}

/// The commands written `` !`…` `` at the start of a word, or in a fence that opens with `!`.
fn inline_commands(text: &str) -> impl Iterator<Item = &str> {
    let starts_word = |at: usize| {
        text[..at].chars().next_back().is_none_or(|it| it.is_whitespace() || it == '\u{FEFF}')
    };
    let inline = find_iter(text.as_bytes(), "!`").filter(move |at| starts_word(*at));
    let inline = inline.filter_map(|at| text[at + 2..].split_once('`'));
    let fenced =
        find_iter(text.as_bytes(), "```!").filter_map(|at| text[at + 4..].split_once("```"));
    inline.chain(fenced).map(|(command, _)| command.trim()).filter(|command| !command.is_empty())
}

fn members(map: &Value) -> Vec<(String, String)> {
    match map.as_object() {
        Some(map) => map.iter().map(|(name, value)| (name.clone(), describe(value))).collect(),
        None => vec![(String::new(), describe(map))],
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// A hook or a server in one text: what it runs or reaches, then every other key that matters.
fn describe(handler: &Value) -> String {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let Some(keys) = handler.as_object() else { return text(handler) };
    let main = ["command", "args", "url"];
    let words = main.iter().filter_map(|key| keys.get(*key)).flat_map(items).map(text);
    let is_other = |key: &str| !main.contains(&key) && !INCIDENTAL.contains(&key);
    let others = keys.iter().filter(|(key, _)| is_other(key));
    let others = others.map(|(key, value)| format!("[{key}: {}]", text(value)));
    words.chain(others).collect::<Vec<_>>().join(" ")
}
