use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use skillhost_format::{Digest, FileHash, is_ignored, is_skill_file};
use walkdir::WalkDir;

use super::Repo;

/// A registry whose lines are written by hand, not by `skillhost publish`.
pub struct RegistryRepo {
    pub repo: Repo,
}

/// A line of the index, to adjust and then [`publish`](Line::publish).
#[must_use]
pub struct Line<'a> {
    registry: &'a RegistryRepo,
    pub json: Value,
}

impl RegistryRepo {
    pub(super) fn init(repo: Repo) -> Self {
        repo.write("registry.json", "{\"schema\":1}\n").commit();
        Self { repo }
    }

    /// Its `file://` URL.
    pub fn url(&self) -> String {
        self.repo.url()
    }

    /// A line for the skills of `pack`, all of which must be committed. Each is named after its folder.
    pub fn release(&self, name: &str, version: &str, pack: &Repo) -> Line<'_> {
        self.line(name, version, json!({"git": pack.url(), "commit": pack.head()}), pack.path())
    }

    /// A line for skills, each a name and a body, whose files are kept in the registry itself.
    pub fn embed(&self, name: &str, version: &str, skills: &[(&str, &str)]) -> Line<'_> {
        let dir = format!("files/{name}/{version}");
        for (skill, body) in skills {
            self.repo.skill(&format!("{dir}/{skill}"), body);
        }
        self.line(name, version, json!({"dir": dir}), &self.repo.path().join(&dir))
    }

    /// Appends any text to a pack's file, and commits.
    pub fn append(&self, name: &str, line: &str) {
        self.repo.write(&file_of(name), format!("{}{line}\n", self.lines(name))).commit();
    }

    pub fn yank(&self, name: &str, version: &str) {
        let mut text = String::new();
        for line in self.lines(name).lines() {
            let mut line: Value = serde_json::from_str(line).unwrap();
            if line["version"] == version {
                line["yanked"] = true.into();
            }
            text += &format!("{line}\n");
        }
        self.repo.write(&file_of(name), text).commit();
    }

    fn lines(&self, name: &str) -> String {
        fs::read_to_string(self.repo.path().join(file_of(name))).unwrap_or_default()
    }

    fn line(&self, name: &str, version: &str, source: Value, files: &Path) -> Line<'_> {
        let paths = files_in(files);
        let skills = skill_folders(paths.iter().map(String::as_str)).into_iter().map(|path| {
            let folder = files.join(path);
            let hash =
                |file: String| (file.clone(), FileHash::of(&fs::read(folder.join(file)).unwrap()));
            let digest = Digest::of_files(files_in(&folder).into_iter().map(hash));
            json!({"name": path.rsplit('/').next(), "path": path, "digest": digest})
        });
        let skills: Vec<_> = skills.collect();
        let json = json!({"schema": 1, "name": name, "version": version, "source": source, "skills": skills});
        Line { registry: self, json }
    }
}

impl Line<'_> {
    /// Lists the pack under another URL, such as a server's.
    pub fn from(mut self, url: &str) -> Self {
        self.json["source"]["git"] = url.into();
        self
    }

    pub fn requires(mut self, pack: &str, range: impl Into<Value>) -> Self {
        self.json["requires"][pack] = range.into();
        self
    }

    /// Appends the line, and commits.
    pub fn publish(self) {
        self.registry.append(self.json["name"].as_str().unwrap(), &self.json.to_string());
    }
}

fn file_of(name: &str) -> String {
    format!("packs/{}/{name}.jsonl", name.chars().take(2).collect::<String>())
}

fn files_in(folder: &Path) -> Vec<String> {
    let walk = WalkDir::new(folder).follow_links(true).into_iter();
    let entries = walk.filter_entry(|entry| !is_ignored(&entry.file_name().to_string_lossy()));
    let files = entries.map(Result::unwrap).filter(|entry| entry.file_type().is_file());
    files
        .map(|file| file.path().strip_prefix(folder).unwrap().to_string_lossy().replace('\\', "/"))
        .collect()
}

/// The folders that are skills, sorted, given the paths of a tree's files. The top is `""`.
///
/// A `SKILL.md` beneath another skill is one of that skill's files, except beneath the top: a
/// skill there stands beside the others, whose folders are not among its files.
fn skill_folders<'a>(files: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let folders: std::collections::BTreeSet<&str> = files
        .into_iter()
        .map(|path| path.rsplit_once('/').unwrap_or(("", path)))
        .filter(|(folder, file)| is_skill_file(file) && !folder.split('/').any(is_ignored))
        .map(|(folder, _)| folder)
        .collect();
    let is_nested =
        |folder: &str| folder.match_indices('/').any(|(end, _)| folders.contains(&folder[..end]));
    folders.iter().copied().filter(|folder| !is_nested(folder)).collect()
}
