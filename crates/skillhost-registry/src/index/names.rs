//! Which packs have a skill of a given name.
//!
//! The index is by pack, so an answer would take reading all of it. A list of names spares that. It
//! has a line for each pack: its name, the git id of its file, and its skills. A line counts only
//! while the file has that id, so an old list is slower but never wrong, and publishing need not
//! touch it.
//!
//! A registry may hold sixteen such lists, each with a share of the names, and a look-up downloads
//! one. The cache holds a list of all the names of the packs that those lack.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io;

use git2::{ObjectType, Oid};
use rayon::prelude::*;
use skillhost_format::{Diagnostic, Digest};
use skillhost_system::atomic;

use super::layout::{NAMES, lines, pack_files, pack_of};
use super::registry::Registry;
use crate::cache::Bucket;
use crate::error::Result;
use crate::tree::{Address, Entry, Kind, Tree};

/// Fewer files than this are downloaded about as quickly as a list of them.
const WORTH_LISTING: usize = 100;

/// A pack, and the id of its file.
type Key<'a> = (&'a str, &'a str);

impl Registry {
    /// The packs that have a skill of this exact name, sorted.
    pub(super) fn owners(&self, tree: &Tree, skill: &str) -> Result<Vec<String>> {
        let files = self.identified_files(tree)?;
        // A list that is out of reach, or past a limit, only spares nothing.
        let (published, kept) =
            (self.published_names(tree, &list_of(skill)).unwrap_or_default(), self.kept_names());
        let (published, kept) = (by_key(&published), by_key(kept.as_deref().unwrap_or_default()));
        let (mut listed, mut own, mut unread) = (Vec::new(), Vec::new(), Vec::new());
        for (file, id) in &files {
            let key = (pack_of(file), id.as_str());
            match (published.get(&key), kept.get(&key)) {
                (_, Some(line)) => own.push(*line),
                (Some(line), None) => listed.push(*line),
                (None, None) => unread.push((file.clone(), id.clone())),
            }
        }
        let read = self.read_names(tree, &unread)?;
        own.extend(read.iter().map(String::as_str));
        if !read.is_empty() {
            // A cache that cannot be written to costs only time.
            _ = self.keep_names(&own.join("\n"));
        }
        // Few lines hold the name at all, and that is far quicker to see than their words.
        let has_skill = |line: &&str| line.contains(skill) && skills_of(line).any(|it| it == skill);
        let owners = listed.into_iter().chain(own).filter(has_skill).filter_map(key_of);
        Ok(owners.map(|(pack, _)| pack.to_owned()).collect::<BTreeSet<_>>().into_iter().collect())
    }

    /// The path of each list, and what it should hold now.
    pub(crate) fn current_names(&self) -> Result<BTreeMap<String, String>> {
        let lines = self.with_tree(|tree| self.read_names(tree, &self.identified_files(tree)?))?;
        let paths = (0..16).map(|digit| format!("{NAMES}/{digit:x}"));
        let mut lists: BTreeMap<_, _> = paths.map(|path| (path, String::new())).collect();
        for (line, (pack, id)) in lines.iter().filter_map(|line| Some((line, key_of(line)?))) {
            lists.values_mut().for_each(|list| list.extend([pack, " ", id]));
            for skill in skills_of(line) {
                lists.entry(list_of(skill)).or_default().extend([" ", skill]);
            }
            lists.values_mut().for_each(|list| list.push('\n'));
        }
        Ok(lists)
    }

    /// What is wrong with the registry's lists.
    pub(crate) fn check_names(&self) -> Result<Vec<Diagnostic>> {
        let (mut problems, mut missing) = (Vec::new(), 0);
        for (path, current) in self.current_names()? {
            let published = self.with_tree(|tree| self.published_names(tree, &path))?;
            let current = by_key(&current);
            for (number, line) in lines(&published) {
                let Some(key @ (pack, _)) = key_of(line) else { continue };
                if current.get(&key).is_some_and(|right| !skills_of(right).eq(skills_of(line))) {
                    let message = format!("these are not the skills that `{pack}` has");
                    let problem = Diagnostic::error("wrong-names", message);
                    problems.push(problem.in_file(&path).at_line(number));
                }
            }
            let published = by_key(&published);
            missing =
                current.keys().filter(|key| !published.contains_key(key)).count().max(missing);
        }
        if missing >= WORTH_LISTING {
            let message = format!(
                "a first look-up of a skill must download {missing} packs' files; run `skillhost registry reindex`"
            );
            problems.push(Diagnostic::warning("stale-names", message).in_file(NAMES));
        }
        Ok(problems)
    }

    /// Each pack's file, with its git id.
    fn identified_files(&self, tree: &Tree) -> Result<Vec<(Entry, String)>> {
        let identified = |file: Entry| {
            let id = match file.address {
                Address::Object(id) => id,
                _ => Oid::hash_object(ObjectType::Blob, &self.read_bytes(tree, &file)?)
                    .map_err(io::Error::other)?,
            };
            Ok((file, id.to_string()))
        };
        pack_files(tree)?.into_iter().map(identified).collect()
    }

    /// A line for each of these files. A skill counts if any version that is not yanked has it.
    fn read_names(&self, tree: &Tree, files: &[(Entry, String)]) -> Result<Vec<String>> {
        self.prepare(tree, files.iter().map(|(file, _)| file))?;
        let line = |(file, id): &(Entry, String)| {
            let releases = self.read_releases(tree, file, false)?;
            let skills = releases.iter().filter(|it| !it.yanked).flat_map(|it| &it.skills);
            let skills: BTreeSet<_> = skills.map(|skill| skill.name.as_str()).collect();
            Ok([pack_of(file), id].into_iter().chain(skills).collect::<Vec<_>>().join(" "))
        };
        files.par_iter().map(line).collect()
    }

    fn published_names(&self, tree: &Tree, path: &str) -> Result<String> {
        let file = tree.find(path)?.filter(|file| file.kind != Kind::Folder);
        let Some(file) = file else { return Ok(String::new()) };
        self.prepare(tree, [&file])?;
        self.read_text(tree, &file)
    }

    fn kept_names(&self) -> Option<String> {
        let mut kept = std::fs::read_to_string(self.kept_file()?).ok()?;
        let lines = kept.split_off(kept.find('\n')? + 1);
        (Digest::of_bytes(lines.as_bytes()).hex() == kept.trim_end()).then_some(lines)
    }

    fn keep_names(&self, lines: &str) -> io::Result<()> {
        let Some(file) = self.kept_file() else { return Ok(()) };
        let checksum = Digest::of_bytes(lines.as_bytes()).hex();
        atomic::write_cached(&file, format!("{checksum}\n{lines}").as_bytes())
    }

    /// Nothing is kept for a working copy or the built-in registry, which have no commit.
    fn kept_file(&self) -> Option<std::path::PathBuf> {
        self.commit()?;
        Some(self.context().cache.entry(Bucket::Registries, &[self.url()]).join(NAMES))
    }
}

/// The path of the list that has this name.
fn list_of(skill: &str) -> String {
    format!("{NAMES}/{}", &Digest::of_bytes(skill.as_bytes()).hex()[..1])
}

fn by_key(list: &str) -> HashMap<Key<'_>, &str> {
    lines(list).filter_map(|(_, line)| Some((key_of(line)?, line))).collect()
}

fn key_of(line: &str) -> Option<Key<'_>> {
    let mut words = line.split_whitespace();
    words.next().zip(words.next())
}

fn skills_of(line: &str) -> impl Iterator<Item = &str> {
    line.split_whitespace().skip(2)
}
