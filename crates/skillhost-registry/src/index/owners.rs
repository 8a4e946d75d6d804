//! Which packs have a skill of a given name.
//!
//! The index is by pack, so an answer takes reading all of it. That is done once for each commit,
//! and kept in small files, of which a look-up reads one.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::PathBuf;

use skillhost_format::Digest;
use skillhost_system::atomic;

use super::release::Release;
use crate::cache::{Bucket, Cache};
use crate::error::Result;

const SHARDS: usize = 64;
/// Reading a smaller index is quicker than writing the files would be.
const WORTH_KEEPING: usize = 1000;

/// A pack, and the skills that it has in any version that is not yanked.
pub(super) struct Owned {
    pack: String,
    skills: BTreeSet<String>,
}

impl Owned {
    pub(super) fn of(releases: Vec<Release>) -> Self {
        let pack = releases.first().map(|release| release.name.clone()).unwrap_or_default();
        let current = releases.into_iter().filter(|release| !release.yanked);
        let skills = current.flat_map(|release| release.skills).map(|skill| skill.name);
        Self { pack, skills: skills.collect() }
    }
}

/// The files that are kept for one registry.
pub(super) struct Owners<'a> {
    folder: PathBuf,
    /// A working copy or the built-in registry has no commit, and nothing is kept for it.
    commit: Option<&'a str>,
}

impl<'a> Owners<'a> {
    pub(super) fn new(cache: &Cache, url: &str, commit: Option<&'a str>) -> Self {
        Self { folder: cache.entry(Bucket::Registries, &[url]), commit }
    }

    /// The packs that have the skill. `scan` reads the whole index, and is called only if need be.
    pub(super) fn of(
        &self,
        skill: &str,
        scan: impl FnOnce() -> Result<Vec<Owned>>,
    ) -> Result<Vec<String>> {
        let number = shard_of(skill);
        let lines = match self.read(number) {
            Some(lines) => lines,
            None => self.write(&scan()?)?.swap_remove(number),
        };
        let pairs = lines.lines().filter_map(|line| line.split_once(' '));
        let packs: BTreeSet<_> =
            pairs.filter(|(name, _)| *name == skill).map(|(_, pack)| pack).collect();
        Ok(packs.into_iter().map(str::to_owned).collect())
    }

    /// Lines of a skill's name, a space, and a pack's name.
    fn read(&self, number: usize) -> Option<String> {
        let kept = std::fs::read_to_string(self.path(number)).ok()?;
        let (first, lines) = kept.split_once('\n')?;
        (self.checksum(lines)? == first).then(|| lines.to_owned())
    }

    fn write(&self, packs: &[Owned]) -> Result<Vec<String>> {
        let mut shards = vec![String::new(); SHARDS];
        for Owned { pack, skills } in packs {
            for skill in skills {
                _ = writeln!(shards[shard_of(skill)], "{skill} {pack}");
            }
        }
        if packs.iter().map(|owned| owned.skills.len()).sum::<usize>() >= WORTH_KEEPING {
            for (number, lines) in shards.iter().enumerate() {
                let Some(checksum) = self.checksum(lines) else { break };
                atomic::write_cached(
                    &self.path(number),
                    format!("{checksum}\n{lines}").as_bytes(),
                )?;
            }
        }
        Ok(shards)
    }

    /// It covers the commit too, so that a file from an older one fails as a damaged file does.
    fn checksum(&self, lines: &str) -> Option<String> {
        Some(Digest::of_bytes(format!("{}\n{lines}", self.commit?).as_bytes()).hex())
    }

    fn path(&self, number: usize) -> PathBuf {
        self.folder.join(format!("skills-{number}"))
    }
}

/// Files outlive the program, so this cannot be the standard library's hash, which may change.
fn shard_of(skill: &str) -> usize {
    skill.bytes().fold(0, |hash, byte| (hash * 31 + usize::from(byte)) % 65_521) % SHARDS
}
