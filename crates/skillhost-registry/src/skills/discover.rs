//! Which folders of a tree are skills, and what they are called.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use rayon::prelude::*;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use skillhost_format::{Header, Lock, Naming, decode, is_ignored, normalize_name};

use super::files::{SkillTree, skill_md};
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
    /// Whether it asks to be installed only by name (`metadata.internal`).
    pub internal: bool,
}

#[derive(Default)]
pub(crate) struct Discovered {
    /// Sorted by name, one of each.
    pub(crate) skills: Vec<Listed>,
    /// Those that lost to another of the same name.
    pub(crate) shadowed: Vec<Listed>,
    /// The path of each `SKILL.md` that cannot be read, and why.
    pub(crate) unreadable: Vec<(String, SourceError)>,
}

impl Discovered {
    /// The skills, with a warning for each that was passed over; or why none could be read.
    pub(crate) fn warn(self, context: &Context) -> Result<Vec<Listed>> {
        for (_, error) in self.unreadable {
            if self.skills.is_empty() {
                return Err(error);
            }
            context.warn(format!("skipped a skill: {error}"));
        }
        for Listed { name, path, description, .. } in self.shadowed {
            // Many repositories keep a copy of each skill for each agent, which is no news.
            let winner = self.skills.binary_search_by(|skill| skill.name.cmp(&name));
            if let Ok(winner) = winner.map(|index| &self.skills[index])
                && winner.description != description
            {
                context.warn(format!(
                    "skipped {path}: {} is also called `{name}`; `--path` chooses between them",
                    winner.path
                ));
            }
        }
        Ok(self.skills)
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
    let mut found = search.found;
    found.sort_by_cached_key(|(folder, _)| (folder.path.split('/').count(), folder.path.clone()));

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
    tree.prefetch(
        whole.iter().map(|(_, file)| file).chain(readable.iter().map(|(_, skill_md)| skill_md)),
    )?;

    let limits = &context.limits;
    let headers = readable.par_iter().map(|(folder, skill_md)| {
        let naming = Naming::Folder(if folder.path.is_empty() { pack } else { folder.name() });
        match tree.read(skill_md, ("skill-md-bytes", limits.skill_md_bytes)) {
            Ok(bytes) => Ok(Header::parse(&bytes, naming, limits).map_err(|problem| {
                SourceError::refused(&tree.url, &skill_md.path, problem.message)
            })),
            Err(error @ SourceError::Limit { .. }) => Ok(Err(error)),
            Err(error) => Err(error),
        }
    });
    let mut by_name = BTreeMap::new();
    for ((folder, skill_md), header) in readable.iter().zip(headers.collect::<Result<Vec<_>>>()?) {
        match header {
            Ok((Header { name, description, internal, .. }, _)) => {
                let path = if folder.path.is_empty() { "." } else { &folder.path }.to_owned();
                let skill = Listed { name, path, description, internal };
                if by_name.contains_key(&skill.name) {
                    discovered.shadowed.push(skill);
                } else {
                    by_name.insert(skill.name.clone(), skill);
                }
            }
            Err(cause) => discovered.unreadable.push((skill_md.path.clone(), cause)),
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
