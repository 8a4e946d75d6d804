//! What a plugin declares: its own manifest, and its marketplace's entry for it.

use serde_json::{Map, Value};

use crate::diagnostic::Diagnostic;
use crate::skill::{SkillFiles, check_path};
use crate::text::decode;

/// The manifest of a Claude-style plugin.
#[doc(hidden)]
pub const PLUGIN_FILE: &str = ".claude-plugin/plugin.json";
/// Where an installed pack keeps what its marketplace declares for it.
#[doc(hidden)]
pub const ENTRY_FILE: &str = ".claude-plugin/entry.json";
/// The manifest of the Agent Plugins standard. Other programs use that name too.
const PORTABLE_FILE: &str = "plugin.json";
const PORTABLE_SCHEMA: &str = "https://agent-plugins.org/schemas/1.";

/// The keys that declare parts, in a manifest or in an entry.
const PART_KEYS: &[&str] = &[
    "agents",
    "channels",
    "commands",
    "dependencies",
    "experimental",
    "hooks",
    "lspServers",
    "mcpServers",
    "monitors",
    "outputStyles",
    "skills",
    "themes",
    "userConfig",
    "workflows",
];
/// Our mark on an entry whose `skills` are all that it takes from a shared `skills` folder.
const ONLY_LISTED: &str = "onlyListedSkills";

/// The part of a marketplace's entry that changes what is installed, as JSON, if there is any.
/// `is_at_top` says that the plugin's folder is the marketplace's own.
#[doc(hidden)]
pub fn entry_of(listing: &Value, is_at_top: bool) -> Option<String> {
    let mut entry = listing.as_object()?.clone();
    entry.retain(|key, value| {
        PART_KEYS.contains(&key.as_str()) || key == "strict" && value == false
    });
    if is_at_top && entry.contains_key("skills") {
        entry.insert(ONLY_LISTED.into(), true.into());
    }
    let mut entry = Value::Object(Some(entry).filter(|entry| !entry.is_empty())?);
    entry.sort_all_objects();
    Some(entry.to_string())
}

/// A plugin's declarations, from whichever of its manifests it has.
#[derive(Debug, Clone)]
#[doc(hidden)]
pub struct PluginManifest {
    own: Value,
    entry: Value,
    portable: Value,
}

impl PluginManifest {
    /// The files that it is read from.
    pub const FILES: [&str; 3] = [PLUGIN_FILE, ENTRY_FILE, PORTABLE_FILE];

    /// Reads it from a pack's files. A pack needs no manifest, but one that it has must be sound.
    pub fn of(files: &SkillFiles) -> Result<Self, Diagnostic> {
        let object = |path: &str| match json_file(files, path) {
            None => Ok(Value::Null),
            Some(Ok(value)) if value.is_object() => Ok(value),
            Some(other) => {
                let cause = other.err().unwrap_or_else(|| "it is not a JSON object".into());
                Err(Diagnostic::error("bad-plugin-manifest", cause).in_file(path))
            }
        };
        let is_portable = |value: &Value| {
            value["$schema"].as_str().is_some_and(|schema| schema.starts_with(PORTABLE_SCHEMA))
        };
        let portable = object(PORTABLE_FILE).ok().filter(is_portable).unwrap_or_default();
        Ok(Self { own: object(PLUGIN_FILE)?, entry: object(ENTRY_FILE)?, portable })
    }

    /// Whether anything says that the pack is a plugin.
    pub fn exists(&self) -> bool {
        [&self.own, &self.entry, &self.portable].iter().any(|value| !value.is_null())
    }

    /// Whether the skill in this folder of the plugin is one of the plugin's.
    pub fn has_skill(&self, folder: &str) -> bool {
        let parent = folder.rsplit_once('/').map_or("", |(parent, _)| parent);
        parent == "skills" && self.entry[ONLY_LISTED] != true
            || self.paths("skills").iter().any(|path| {
                let path = path.trim_end_matches("SKILL.md").trim_end_matches('/');
                path == folder || path == parent
            })
    }

    pub(super) fn is_portable(&self) -> bool {
        !self.portable.is_null()
    }

    /// A key that describes the plugin, such as its name.
    pub(super) fn about(&self, key: &str) -> Option<&Value> {
        self.own.get(key).or(self.portable.get(key))
    }

    /// All that is declared under a key, each with the file that declares it. Lists are flattened.
    pub(super) fn declared(&self, key: &str) -> Vec<(&'static str, &Value)> {
        // An entry that is not strict is the plugin's whole definition.
        let own = (self.entry["strict"] != false).then_some((PLUGIN_FILE, &self.own));
        let mut declared = Vec::new();
        for (file, manifest) in own.into_iter().chain([(ENTRY_FILE, &self.entry)]) {
            for value in [&manifest[key], &manifest["experimental"][key]] {
                let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
                declared.extend(items.iter().filter(|item| !item.is_null()).map(|it| (file, it)));
            }
        }
        declared
    }

    /// The paths that are declared under a key, less any that leaves the plugin. Its top is `""`.
    pub(super) fn paths(&self, key: &str) -> Vec<String> {
        self.declared(key).into_iter().filter_map(|(_, path)| inner_path(path.as_str()?)).collect()
    }

    /// The members of the objects that are declared under a key.
    pub(super) fn members(&self, key: &str) -> Map<String, Value> {
        let objects = self.declared(key).into_iter().filter_map(|(_, value)| value.as_object());
        objects.flat_map(Map::clone).collect()
    }

    /// The configurations under a key, each with its file: that of `usual`, then those declared,
    /// in a file or in place. One that cannot be read is the reason why.
    pub(super) fn configurations(
        &self,
        files: &SkillFiles,
        key: &str,
        usual: &str,
    ) -> Vec<(String, Result<Value, String>)> {
        // On some systems an agent finds the usual file in any letter case.
        let spellings = files.iter().filter(|(path, _)| path.eq_ignore_ascii_case(usual));
        let mut all: Vec<_> = spellings
            .filter_map(|(path, _)| Some((path.to_owned(), json_file(files, path)?)))
            .collect();
        for (file, value) in self.declared(key) {
            let Some(written) = value.as_str() else {
                all.push((file.to_owned(), Ok(value.clone())));
                continue;
            };
            let path = inner_path(written).filter(|path| path.ends_with(".json"));
            match path.and_then(|path| Some((json_file(files, &path)?, path))) {
                Some((_, path)) if path == usual => {}
                Some((read, path)) => all.push((path, read)),
                None => all.push((file.to_owned(), Err(written.to_owned()))),
            }
        }
        all
    }
}

/// A path as a manifest writes it, in the one spelling that a pack's files have.
#[doc(hidden)]
pub fn inner_path(written: &str) -> Option<String> {
    let parts: Vec<_> = written.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    let path = parts.join("/");
    (!written.starts_with('/') && (path.is_empty() || check_path(&path).is_ok())).then_some(path)
}

pub(super) fn json_file(files: &SkillFiles, path: &str) -> Option<Result<Value, String>> {
    let text = decode(&files.get(path)?.bytes).map_err(|error| error.to_string());
    let parse = |text: &str| serde_json::from_str(text).map_err(|error| error.to_string());
    Some(text.and_then(|text| parse(&text)).map_err(|cause| format!("not valid JSON: {cause}")))
}

/// Whether `path` is `folder` or lies in it, on a system that ignores letter case too.
pub(super) fn is_within(path: &str, folder: &str) -> bool {
    let (start, rest) = path.split_at_checked(folder.len()).unwrap_or_default();
    folder.is_empty()
        || start.eq_ignore_ascii_case(folder) && (rest.is_empty() || rest.starts_with('/'))
}
