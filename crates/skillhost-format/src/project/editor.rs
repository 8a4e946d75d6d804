use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, TableLike, Value};

use super::agent::Agent;
use super::comments::{push_in_style, remove_elements, remove_key, set_key};
use super::dependency::Dependency;
use super::error::{ProjectFileError, text_of};
use super::manifest::Manifest;
use super::plugin_kind::PluginKind;
use super::policy::{Acceptance, source_key};
use super::profile::Profile;
use crate::name::{normalize_item_name, normalize_name};
use crate::text::decode;

/// Changes a manifest in place, keeping its comments, order, line endings and byte-order mark.
///
/// ```
/// # use skillhost_format::ManifestEditor;
/// let mut editor = ManifestEditor::parse(b"[skills]\r\ndisabled = [] # for now\r\n")?;
/// editor.set_disabled("deploy", true);
/// assert_eq!(editor.to_bytes(), b"[skills]\r\ndisabled = [\"deploy\"] # for now\r\n");
/// # Ok::<(), skillhost_format::ProjectFileError>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct ManifestEditor {
    document: DocumentMut,
    /// The comments of a file that has nothing else, which would otherwise end up last.
    heading: String,
    crlf: bool,
    has_byte_order_mark: bool,
}

impl ManifestEditor {
    /// Opens a manifest or a user's config. No bytes make an empty one.
    pub fn parse(bytes: &[u8]) -> Result<Self, ProjectFileError> {
        Manifest::parse_user(bytes)?;
        let crlf = decode(bytes).is_ok_and(|text| text.contains("\r\n"));
        let has_byte_order_mark = bytes.starts_with("\u{FEFF}".as_bytes());
        let text = text_of(bytes)?;
        let document: DocumentMut = text
            .parse()
            .map_err(|error: toml_edit::TomlError| ProjectFileError::new(error.message()))?;
        if document.is_empty() {
            return Ok(Self {
                document: DocumentMut::new(),
                heading: text,
                crlf,
                has_byte_order_mark,
            });
        }
        Ok(Self { document, heading: String::new(), crlf, has_byte_order_mark })
    }

    /// The manifest as UTF-8.
    pub fn to_bytes(&self) -> Vec<u8> {
        let body = self.document.to_string();
        let text = match (self.heading.trim_end(), body.is_empty()) {
            (_, true) => self.heading.clone(),
            ("", false) => body,
            (heading, false) => format!("{heading}\n\n{body}"),
        };
        let text = if self.crlf { text.replace('\n', "\r\n") } else { text };
        if self.has_byte_order_mark { format!("\u{FEFF}{text}") } else { text }.into_bytes()
    }

    /// Adds a dependency, or changes the keys of it that differ.
    pub fn set_dependency(&mut self, name: &str, dependency: &Dependency) {
        let key = self.key_for("dependencies", name);
        let text = |value: &Option<String>| value.as_deref().map(Value::from);
        let rename = dependency.rename.iter().map(|(old, new)| (old.as_str(), new.as_str()));
        let rename = InlineTable::from_iter(rename);
        let keys = [
            ("git", text(&dependency.git)),
            ("url", text(&dependency.url)),
            ("dir", text(&dependency.dir)),
            ("path", text(&dependency.path)),
            ("version", dependency.version.as_ref().map(|range| range.as_str().into())),
            ("tag", text(&dependency.tag)),
            ("branch", text(&dependency.branch)),
            ("rev", text(&dependency.rev)),
            ("registry", text(&dependency.registry)),
            ("only", dependency.only.as_deref().map(list)),
            ("rename", (!rename.is_empty()).then(|| rename.into())),
            ("on-demand", dependency.on_demand.then(|| true.into())),
            ("whole", dependency.whole.then(|| true.into())),
        ];
        let Some(dependencies) = self.table(&["dependencies"]) else { return };
        if !dependencies.get(&key).is_some_and(Item::is_table_like) {
            set_key(dependencies, &key, Some(InlineTable::new().into()));
        }
        let Some(entry) = dependencies.get_mut(&key) else { return };
        if let Some(table) = entry.as_table_like_mut() {
            keys.into_iter().for_each(|(key, value)| set_key(table, key, value));
        }
        if let Some(table) = entry.as_inline_table_mut() {
            table.fmt();
        }
    }

    /// Removes a dependency, and says whether it was there.
    pub fn remove_dependency(&mut self, name: &str) -> bool {
        let key = self.key_for("dependencies", name);
        self.remove("dependencies", &key)
    }

    /// Names the file of a skill's patch; `None` takes the skill out of `[patches]`.
    #[doc(hidden)]
    pub fn set_patch(&mut self, skill: &str, file: Option<&str>) {
        let key = self.key_for("patches", skill);
        match file {
            Some(file) => self.set(&["patches"], &key, Some(file.into())),
            None => _ = self.remove("patches", &key),
        }
    }

    /// Adds findings of a source's skills to `[policy.accepted]`, each on a line of its own.
    pub fn accept(&mut self, source: &str, findings: &[Acceptance]) {
        let Some(table) = self.table(&["policy", "accepted"]) else { return };
        let accepted = table.entry(&source_key(source)).or_insert(Array::new().into());
        for Acceptance { skill, code, path, hash } in findings {
            let (code, hash) = (code.to_string(), hash.to_string());
            let keys = [("skill", skill), ("code", &code), ("path", path), ("hash", &hash)];
            let entry = InlineTable::from_iter(keys.map(|(key, value)| (key, value.as_str())));
            if let Some(tables) = accepted.as_array_of_tables_mut() {
                tables.push(entry.into_table());
            } else if let Some(array) = accepted.as_array_mut() {
                // What follows the last entry, such as a comment, stays behind it.
                let behind = array.trailing().as_str().unwrap_or_default().trim_end().to_owned();
                array.push_formatted(Value::from(entry).decorated(behind + "\n    ", ""));
                array.set_trailing("\n");
                array.set_trailing_comma(true);
            }
        }
    }

    /// Names a registry.
    pub fn set_registry(&mut self, name: &str, url: &str) {
        self.set(&["registries"], name, Some(url.into()));
    }

    /// Forgets a registry, and says whether it was there.
    pub fn remove_registry(&mut self, name: &str) -> bool {
        self.remove("registries", name)
    }

    /// Adds an agent to `install.agents`.
    pub fn add_agent(&mut self, agent: Agent) {
        self.set_member("install", "agents", agent.id(), true);
    }

    /// Adds a skill to `skills.disabled`, or takes it out.
    pub fn set_disabled(&mut self, name: &str, disabled: bool) {
        if let Some(name) = normalize_item_name(name) {
            self.set_member("skills", "disabled", &name, disabled);
        }
    }

    /// Sets the skills that a plugin exposes.
    #[doc(hidden)]
    pub fn set_plugin_expose(&mut self, id: &str, skills: &[String]) {
        self.set_plugin_list(id, PluginKind::Skill, Some(skills));
    }

    /// Removes all of a plugin's lists, and its table if nothing else is in it.
    #[doc(hidden)]
    pub fn remove_plugin_expose(&mut self, id: &str) {
        PluginKind::ALL.iter().for_each(|&kind| self.set_plugin_list(id, kind, None));
    }

    /// Sets one of a plugin's lists. `None` removes it, and the table if nothing else is in it.
    #[doc(hidden)]
    pub fn set_plugin_list(&mut self, id: &str, kind: PluginKind, names: Option<&[String]>) {
        if let Some(names) = names {
            return self.set(&["plugins", id], kind.key(), Some(list(names)));
        }
        let plugin = self.document.get_mut("plugins").and_then(Item::as_table_like_mut);
        let Some(table) = plugin.and_then(|all| all.get_mut(id)?.as_table_like_mut()) else {
            return;
        };
        table.remove(kind.key());
        if table.is_empty() {
            self.remove_plugin(id);
        }
    }

    /// Sets where a plugin is installed from; `None` removes the key.
    #[doc(hidden)]
    pub fn set_plugin_source(&mut self, id: &str, source: Option<&str>) {
        self.set(&["plugins", id], "source", source.map(Value::from));
    }

    /// Sets the versions of a plugin that are accepted; `None` removes the key.
    #[doc(hidden)]
    pub fn set_plugin_version(&mut self, id: &str, version: Option<&str>) {
        self.set(&["plugins", id], "version", version.map(Value::from));
    }

    /// Sets the SHA-256 of a plugin's file; `None` removes the key.
    #[doc(hidden)]
    pub fn set_plugin_sha256(&mut self, id: &str, sha256: Option<&str>) {
        self.set(&["plugins", id], "sha256", sha256.map(Value::from));
    }

    /// Removes a plugin's table, and says whether it was there.
    pub(crate) fn remove_plugin(&mut self, id: &str) -> bool {
        self.remove("plugins", id)
    }

    /// Adds or replaces a profile.
    pub fn set_profile(&mut self, name: &str, profile: &Profile) {
        let unless_empty = |names: &[String]| (!names.is_empty()).then(|| list(names));
        self.set(&["profiles", name], "always", unless_empty(&profile.always));
        // Only the order of `always` means anything, so the others keep the order that they are written in.
        for (key, names) in [
            ("only", profile.only.as_ref()),
            ("hide", Some(&profile.hide).filter(|hide| !hide.is_empty())),
        ] {
            let written = self
                .table(&["profiles", name])
                .and_then(|table| table.get(key)?.as_array().cloned())
                .unwrap_or_default();
            let mut names = names.cloned();
            let place = |name: &String| {
                written.iter().position(|value| value.as_str() == Some(name)).unwrap_or(usize::MAX)
            };
            names.iter_mut().for_each(|names| names.sort_by_key(place));
            self.set(&["profiles", name], key, names.as_deref().map(list));
        }
    }

    /// Gives a profile another name, with its comments and its place.
    #[doc(hidden)]
    pub fn rename_profile(&mut self, old: &str, new: &str) {
        let profiles = self.document.get_mut("profiles").and_then(Item::as_table_like_mut);
        if let Some(profiles) = profiles
            && let Some(profile) = profiles.remove(old)
        {
            profiles.insert(new, profile);
        }
    }

    /// Removes a profile, and says whether it was there.
    pub fn remove_profile(&mut self, name: &str) -> bool {
        self.remove("profiles", name)
    }

    /// The key of a table that stands for this normalised name, as it is written there.
    fn key_for(&self, table: &str, name: &str) -> String {
        let table = self.document.get(table).and_then(Item::as_table_like);
        let mut keys = table.into_iter().flat_map(TableLike::iter).map(|(key, _)| key);
        keys.find(|key| normalize_name(key).as_deref() == Some(name)).unwrap_or(name).to_owned()
    }

    /// The table at `path`, made if need be.
    fn table(&mut self, path: &[&str]) -> Option<&mut dyn TableLike> {
        let mut item = self.document.as_item_mut();
        for (depth, key) in path.iter().enumerate() {
            let mut table = Table::new();
            table.set_implicit(depth + 1 < path.len());
            let new = if item.is_inline_table() {
                Item::Value(InlineTable::new().into())
            } else {
                Item::Table(table)
            };
            item = item.as_table_like_mut()?.entry(key).or_insert(new);
        }
        item.as_table_like_mut()
    }

    fn set(&mut self, path: &[&str], key: &str, value: Option<Value>) {
        if let Some(table) = self.table(path) {
            set_key(table, key, value);
        }
    }

    fn remove(&mut self, table: &str, key: &str) -> bool {
        remove_key(&mut self.document, table, key)
    }

    fn set_member(&mut self, table: &str, key: &str, name: &str, member: bool) {
        let is_it =
            |value: &Value| value.as_str().and_then(normalize_item_name).as_deref() == Some(name);
        let array = self.document.get(table).and_then(|table| table.get(key)?.as_array());
        let mut array = array.cloned().unwrap_or_default();
        if array.iter().any(is_it) == member {
            return;
        }
        if member {
            push_in_style(&mut array, name);
        } else {
            remove_elements(&mut array, is_it);
        }
        self.set(&[table], key, Some(array.into()));
    }
}

fn list(names: &[String]) -> Value {
    names.iter().collect::<Array>().into()
}
