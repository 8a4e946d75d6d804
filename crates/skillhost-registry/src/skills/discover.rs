//! Which folders of a tree are skills, and what they are called.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use rayon::prelude::*;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use skillhost_format::{FileHash, Header, Lock, Naming, decode, is_ignored, normalize_name};

use super::files::{SkillTree, WHOLE_SOURCE, skill_md};
use super::purpose::{Offering, declared_in, has_chapters, rank};
use crate::context::Context;
use crate::error::{Result, SourceError};
use crate::tree::{Address, Entry, Kind, Tree, join};

/// Where the `skills` program records what it installed.
const FOREIGN_LOCK: &str = "skills-lock.json";

/// A skill that a source offers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Listed {
    /// Its normalised name.
    pub name: String,
    /// Its folder, from the top of the source, which is `.`.
    pub path: String,
    /// What it says of itself.
    pub description: String,
    /// Whether it is installed only by name: it asks for that with `metadata.internal`, or the source
    /// does not mean to offer it, as with a test fixture.
    pub internal: bool,
}

#[derive(Default)]
pub(crate) struct Discovered {
    /// Why the plugin's manifest, which says what is on offer, cannot be read.
    bad_plugin_json: Option<String>,
    /// Sorted by name, one of each.
    pub(crate) skills: Vec<Listed>,
    /// Those that lost to another of the same name.
    pub(crate) shadowed: Vec<Listed>,
    /// The path of each `SKILL.md` that cannot be read, and why.
    pub(crate) unreadable: Vec<(String, SourceError)>,
    /// The hash of each skill's `SKILL.md`, by its path.
    texts: HashMap<String, FileHash>,
}

impl Discovered {
    /// For a source that lists its skills itself, with one of each name.
    pub(crate) fn listed(skills: Vec<Listed>) -> Self {
        Self { skills, ..Self::default() }
    }

    /// Takes the skill at `path` in place of any other of that name, if there is one there.
    pub(crate) fn prefer(&mut self, name: &str, path: &str) {
        let winner = self.skills.binary_search_by(|skill| skill.name.as_str().cmp(name));
        let Ok(winner) = winner.map(|index| &mut self.skills[index]) else { return };
        if let Some(other) =
            self.shadowed.iter_mut().find(|other| other.name == name && other.path == path)
        {
            std::mem::swap(winner, other);
        }
        // The choice has been made before, so it is no news.
        if winner.path == path {
            self.shadowed.retain(|other| other.name != name);
        }
    }

    /// The skills, with a warning for each that was passed over. With `only`, a large source would
    /// otherwise bury those that matter, so only warnings that concern these names are given.
    pub(crate) fn warn(self, context: &Context, only: Option<&[String]>) -> Vec<Listed> {
        let winner = |name: &str| {
            let index = self.skills.binary_search_by(|skill| skill.name.as_str().cmp(name));
            index.ok().map(|index| &self.skills[index])
        };
        if let (Some(cause), None) = (&self.bad_plugin_json, only) {
            context.warn(format!(
                "every skill is on offer, since plugin.json cannot be read: {cause}"
            ));
        }
        // An unreadable file has no name, so it may be any skill that is missing.
        if only.is_none_or(|only| only.iter().any(|name| winner(name).is_none())) {
            for (_, error) in &self.unreadable {
                context.warn(format!("skipped a skill: {error}"));
            }
        }
        for Listed { name, path, .. } in &self.shadowed {
            // Many repositories keep the same file once for each agent, which is no news.
            if let Some(winner) = winner(name)
                && self.texts.get(&winner.path) != self.texts.get(path)
                && only.map_or(!winner.internal, |only| only.contains(name))
            {
                context.warn(format!(
                    "skipped {path}: {} is also called `{name}`, and differs; `--path` chooses between them",
                    winner.path
                ));
            }
        }
        self.skills
    }
}

pub(crate) fn discover(
    context: &Context,
    tree: &Tree,
    within: &str,
    pack: &str,
    is_all_wanted: bool,
) -> Result<Discovered> {
    let start = tree.folder(within)?;
    let mut search = Search {
        context,
        tree,
        start: start.path.clone(),
        found: Vec::new(),
        barren: HashSet::new(),
        folders: 0,
    };
    search.visit(start, 0)?;
    let Search { found, start, .. } = search;

    let mut discovered = Discovered::default();
    let mut readable = Vec::new();
    for (folder, skill_md) in without_installed(context, tree, found)? {
        let path = skill_md.path.clone();
        match tree.follow(skill_md) {
            Ok(skill_md) if skill_md.kind != Kind::Folder => readable.push((folder, skill_md)),
            Ok(_) => {}
            Err(error @ SourceError::Refused { .. }) => discovered.unreadable.push((path, error)),
            Err(error) => return Err(error),
        }
    }
    // What is wrong with a skill's other files matters only once that skill is fetched.
    let mut whole = Vec::new();
    for (folder, _) in readable.iter().filter(|_| is_all_wanted) {
        whole.extend(
            SkillTree::read(context, tree, &folder.path)
                .map(|skill| skill.files)
                .unwrap_or_default(),
        );
        context.check_pack_files(&tree.url, whole.len())?;
    }
    let plugin_json = tree.find(&join(&start, ".claude-plugin/plugin.json")).ok().flatten();
    let plugin_json = plugin_json.filter(|file| matches!(file.kind, Kind::File { .. }));
    let skill_mds = readable.iter().map(|(_, skill_md)| skill_md);
    tree.prefetch(whole.iter().map(|(_, file)| file).chain(skill_mds).chain(&plugin_json))?;

    let limits = &context.limits;
    let headers = readable.par_iter().map(|(folder, skill_md)| {
        let naming = Naming::Folder(if folder.path.is_empty() { pack } else { folder.name() });
        match tree.read(skill_md, ("skill-md-bytes", limits.skill_md_bytes)) {
            Ok(bytes) => Ok(match Header::parse(&bytes, naming, limits) {
                Ok((header, _)) => Ok((
                    header,
                    FileHash::of(&bytes),
                    folder.path.is_empty() && has_chapters(&bytes),
                )),
                Err(problem) => {
                    Err(SourceError::refused(&tree.url, &skill_md.path, problem.message))
                }
            }),
            Err(error @ SourceError::Limit { .. }) => Ok(Err(error)),
            Err(error) => Err(error),
        }
    });
    let mut offering = Offering::default();
    let mut loadable = Vec::new();
    for ((folder, skill_md), read) in readable.iter().zip(headers.collect::<Result<Vec<_>>>()?) {
        match read {
            Ok((header, hash, has_chapters)) => {
                offering.has_top_skill |= folder.path.is_empty();
                offering.is_one_skill |= has_chapters && readable.len() > 1;
                loadable.push((folder.path.as_str(), header, hash));
            }
            Err(cause) => discovered.unreadable.push((skill_md.path.clone(), cause)),
        }
    }
    if let Some(file) = &plugin_json {
        let bytes = tree.read(file, ("skill-md-bytes", limits.skill_md_bytes));
        match bytes.map_err(|error| error.to_string()).and_then(|bytes| declared_in(&bytes)) {
            Ok(declared) => offering.declared = declared,
            Err(cause) => discovered.bad_plugin_json = Some(cause),
        }
    }
    let inside = join(&start, "");
    let is_offered =
        |path: &str| path == start || offering.offers(path.strip_prefix(&inside).unwrap_or(path));
    // A source that has nothing else does mean to offer these.
    let has_offers = loadable.iter().any(|(path, ..)| is_offered(path));
    loadable.sort_by_cached_key(|(path, ..)| rank(path, is_offered(path)));

    let mut by_name = BTreeMap::new();
    for (folder, Header { name, description, internal, .. }, hash) in loadable {
        let top = if offering.is_one_skill { WHOLE_SOURCE } else { "." };
        let path = if folder.is_empty() { top } else { folder }.to_owned();
        discovered.texts.insert(path.clone(), hash);
        let internal = internal || has_offers && !is_offered(folder);
        let skill = Listed { name, path, description, internal };
        if by_name.contains_key(&skill.name) {
            discovered.shadowed.push(skill);
        } else {
            by_name.insert(skill.name.clone(), skill);
        }
    }
    discovered.skills = by_name.into_values().collect();
    Ok(discovered)
}

struct Search<'a> {
    context: &'a Context,
    tree: &'a Tree,
    start: String,
    /// Each skill's folder and `SKILL.md`.
    found: Vec<(Entry, Entry)>,
    /// The folders known to hold no skill. A small git tree can name one folder a billion times,
    /// and each is searched only once.
    barren: HashSet<(Address, usize)>,
    folders: usize,
}

impl Search<'_> {
    fn visit(&mut self, folder: Entry, depth: usize) -> Result<()> {
        if self.barren.contains(&(folder.address.clone(), depth)) {
            return Ok(());
        }
        let (before, entries) = (self.found.len(), self.tree.entries(&folder)?);
        if let Some(skill_md) = skill_md(&entries) {
            self.found.push((folder.clone(), skill_md.clone()));
            self.context.check_pack_files(&self.tree.url, self.found.len())?;
            if !folder.path.is_empty() {
                return Ok(());
            }
        }
        self.folders += 1;
        self.context.check_pack_files(&self.tree.url, self.folders / 4)?;
        let is_searched = |entry: &Entry| !is_ignored(entry.name()) && entry.name() != ".skillhost";
        for entry in entries.into_iter().filter(is_searched) {
            match entry.kind {
                _ if depth >= self.context.limits.depth => break,
                Kind::Folder => self.visit(entry, depth + 1)?,
                Kind::Link if !self.start.is_empty() => self.visit_link(entry, depth + 1)?,
                _ => {}
            }
        }
        if self.found.len() == before {
            self.barren.insert((folder.address, depth));
        }
        Ok(())
    }

    /// A link matters only if it leads to a skill where the search would not go anyway.
    fn visit_link(&mut self, link: Entry, depth: usize) -> Result<()> {
        let target = match self.tree.follow(link) {
            Err(SourceError::Refused { .. }) => return Ok(()),
            target => target?,
        };
        let is_elsewhere =
            !target.path.is_empty() && !target.path.starts_with(&format!("{}/", self.start));
        if target.kind == Kind::Folder
            && is_elsewhere
            && skill_md(&self.tree.entries(&target)?).is_some()
        {
            self.visit(target, depth)?;
        }
        Ok(())
    }
}

/// Drops the skills in an agent's folder that a lock beside it shows to be other people's.
fn without_installed(
    context: &Context,
    tree: &Tree,
    found: Vec<(Entry, Entry)>,
) -> Result<Vec<(Entry, Entry)>> {
    let mut installed = BTreeMap::new();
    let mut own = Vec::new();
    for (folder, skill_md) in found {
        if let Some(end) = format!("/{}", folder.path).find("/.") {
            let workspace = folder.path[..end.saturating_sub(1)].to_owned();
            if !installed.contains_key(&workspace) {
                installed.insert(workspace.clone(), locked_names(context, tree, &workspace)?);
            }
            let name = normalize_name(folder.name()).unwrap_or_default();
            if installed.get(&workspace).is_some_and(|names| names.contains(&name)) {
                continue;
            }
        }
        own.push((folder, skill_md));
    }
    Ok(own)
}

fn locked_names(context: &Context, tree: &Tree, workspace: &str) -> Result<BTreeSet<String>> {
    #[derive(Deserialize)]
    struct ForeignLock {
        skills: BTreeMap<String, IgnoredAny>,
    }
    let read = |name| -> Result<Vec<u8>> {
        let Ok(Some(file @ Entry { kind: Kind::File { .. }, .. })) =
            tree.find(&join(workspace, name))
        else {
            return Ok(Vec::new());
        };
        tree.prefetch([&file])?;
        tree.read(&file, ("skill-bytes", context.limits.skill_bytes))
    };
    let ours = Lock::parse(&read(Lock::FILE_NAME)?).unwrap_or_default().packs.into_values();
    let foreign = decode(&read(FOREIGN_LOCK)?)
        .ok()
        .and_then(|text| serde_json::from_str::<ForeignLock>(&text).ok());
    let foreign = foreign.into_iter().flat_map(|lock| lock.skills.into_keys());
    let ours = ours.flat_map(|pack| pack.skills).map(|skill| skill.name);
    Ok(ours.chain(foreign.filter_map(|name| normalize_name(&name))).collect())
}
