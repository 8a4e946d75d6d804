//! A skill's folder as its source has it, which is what its author signs.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use skillhost_format::Digest;
use skillhost_system::atomic;

use super::files::SkillTree;
use crate::cache::{Bucket, Stored};
use crate::content::{FileEntry, Files};
use crate::context::Context;
use crate::error::{Result, within_limit};
use crate::tree::{Entry, Kind, Tree, join};

/// What a skill's copy in the cache does not show of its folder in the source.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Remainder {
    /// The files that were left out, such as those in `node_modules`, and their digests.
    pub(crate) files: BTreeMap<String, Digest>,
    /// The links, which became copies of their targets.
    pub(crate) links: Vec<String>,
}

impl Remainder {
    /// Compares the folder at `path` with what was `stored` of it.
    pub(crate) fn of(context: &Context, tree: &Tree, path: &str, stored: &Stored) -> Result<Self> {
        let (what, limits) = (format!("the skill `{path}` in {}", tree.url), &context.limits);
        let is_stored =
            |path: &str| stored.files.binary_search_by(|it| (*it.path).cmp(path)).is_ok();
        let (mut remainder, mut left_out, mut count) = (Self::default(), Vec::new(), 0);
        let mut folders = vec![(String::new(), tree.folder(path)?)];
        while let Some((prefix, folder)) = folders.pop() {
            for entry in tree.entries(&folder)?.into_iter().filter(|it| it.name() != ".git") {
                let path = join(&prefix, entry.name());
                match entry.kind {
                    Kind::Folder => folders.push((path, entry)),
                    Kind::File { .. } if !is_stored(&path) => left_out.push((path, entry)),
                    Kind::File { .. } => {}
                    Kind::Link | Kind::Unusable(_) => remainder.links.push(path),
                }
                count += 1;
                context.check_pack_files(&what, count)?;
            }
        }
        read_each(tree, &left_out, &what, limits.skill_bytes, |path, _, bytes| {
            remainder.files.insert(path.into(), Digest::of_bytes(&bytes));
        })?;
        // A cache that cannot be written costs only another look at the source.
        _ = atomic::write_cached(
            &note(context, stored),
            &serde_json::to_vec(&remainder).unwrap_or_default(),
        );
        Ok(remainder)
    }

    /// What [`Remainder::of`] last found for this entry of the cache.
    pub(crate) fn remembered(context: &Context, stored: &Stored) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(note(context, stored)).ok()?).ok()
    }
}

fn note(context: &Context, stored: &Stored) -> PathBuf {
    let entry = stored.folder.file_name().unwrap_or_default().to_string_lossy();
    context.cache.entry(Bucket::Archives, &["remainder", &entry]).join("remainder.json")
}

/// The files that would be stored of the skill at `path`, without storing them.
pub(crate) fn read_skill(context: &Context, tree: &Tree, path: &str) -> Result<Files> {
    let (skill, mut files) = (SkillTree::read(context, tree, path)?, Files::new());
    read_each(
        tree,
        &skill.files,
        &skill.name,
        context.limits.skill_bytes,
        |path, entry, bytes| {
            let executable = entry.kind == Kind::File { executable: true };
            files.insert(path.into(), FileEntry::File { bytes, executable });
        },
    )?;
    Ok(files)
}

fn read_each(
    tree: &Tree,
    files: &[(String, Entry)],
    what: &str,
    most_bytes: u64,
    mut take: impl FnMut(&str, &Entry, Vec<u8>),
) -> Result<()> {
    tree.prefetch(files.iter().map(|(_, file)| file))?;
    let mut total = 0_u64;
    for (path, file) in files {
        let size = tree.size(file)?;
        total = total.saturating_add(size);
        within_limit(what, total, "skill-bytes", most_bytes)?;
        let mut bytes = Vec::with_capacity(size as usize);
        tree.open(file)?.take(size).read_to_end(&mut bytes)?;
        take(path, file, bytes);
    }
    Ok(())
}
