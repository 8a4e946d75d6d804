//! Which packs have a skill of a given name.
//!
//! The index is by pack, so an answer takes reading all of it. That is done once for each commit,
//! and kept in small files, of which a look-up reads one.

use std::collections::BTreeSet;
use std::fmt::Write;

use skillhost_format::Digest;

use super::Registry;
use crate::cache::Bucket;
use crate::error::Result;

const SHARDS: usize = 64;
/// Reading a smaller index is quicker than writing the files would be.
const WORTH_KEEPING: usize = 1000;

impl Registry {
    pub(super) fn owners(&self, skill: &str) -> Result<Vec<String>> {
        let lines = self.shard(shard_of(skill))?;
        let pairs = lines.lines().filter_map(|line| line.split_once(' '));
        let packs: BTreeSet<_> =
            pairs.filter(|(name, _)| *name == skill).map(|(_, pack)| pack).collect();
        Ok(packs.into_iter().map(str::to_owned).collect())
    }

    /// Lines of a skill's name, a space, and a pack's name.
    fn shard(&self, number: usize) -> Result<String> {
        let folder = self.fetcher.cache.entry(Bucket::Registries, &[&self.url]);
        let path = |number| folder.join(format!("skills-{number}"));
        // The seal covers the commit, so that a stale file fails as a damaged one does.
        let seal = |lines: &str| {
            Some(Digest::of_bytes(format!("{}\n{lines}", self.commit()?).as_bytes()).hex())
        };
        if let Ok(kept) = std::fs::read_to_string(path(number))
            && let Some((first, lines)) = kept.split_once('\n')
            && seal(lines).as_deref() == Some(first)
        {
            return Ok(lines.to_owned());
        }

        let packs = self.scan(|releases| {
            let pack = releases.first().map(|release| release.name.clone()).unwrap_or_default();
            let skills = releases
                .into_iter()
                .filter(|release| !release.yanked)
                .flat_map(|release| release.skills);
            (pack, skills.map(|skill| skill.name).collect::<BTreeSet<_>>())
        })?;
        let mut shards = vec![String::new(); SHARDS];
        for (pack, skills) in &packs {
            for skill in skills {
                _ = writeln!(shards[shard_of(skill)], "{skill} {pack}");
            }
        }
        if packs.iter().map(|(_, skills)| skills.len()).sum::<usize>() >= WORTH_KEEPING {
            for (number, lines) in shards.iter().enumerate() {
                let Some(seal) = seal(lines) else { break };
                self.fetcher.cache.write(&path(number), format!("{seal}\n{lines}").as_bytes())?;
            }
        }
        Ok(shards.swap_remove(number))
    }
}

/// Files outlive the program, so this cannot be the standard library's hash, which may change.
fn shard_of(skill: &str) -> usize {
    skill.bytes().fold(0, |hash, byte| (hash * 31 + usize::from(byte)) % 65_521) % SHARDS
}
