//! The branches and tags of a repository.

use std::collections::BTreeMap;

use git2::Oid;

use super::objects::full_id;

/// Each ref's commit, by full name. Annotated tags are peeled.
#[derive(Debug, Default)]
pub(crate) struct Refs {
    ids: BTreeMap<String, Oid>,
    /// The ref that `HEAD` stands for, where the server says.
    pub(super) head_target: Option<String>,
}

impl Refs {
    /// Takes a ref as git advertises it: a peeled tag, `name^{}`, follows the tag itself.
    pub(super) fn insert(&mut self, name: &str, id: Oid) {
        let name = name.strip_suffix("^{}").unwrap_or(name);
        if name == "HEAD" || name.starts_with("refs/heads/") || name.starts_with("refs/tags/") {
            self.ids.insert(name.to_owned(), id);
        }
    }

    /// Takes a line of `git ls-remote`, or of either version of the protocol.
    pub(super) fn insert_line(&mut self, line: &str) {
        let mut words = line.split(['\t', ' ', '\n', '\0']);
        let (Some(id), Some(name)) = (words.next(), words.next()) else { return };
        if id == "ref:" && line.ends_with("\tHEAD") {
            self.head_target = Some(name.to_owned());
        } else if name == "HEAD" {
            self.head_target = (words.clone())
                .find_map(|word| {
                    word.strip_prefix("symref-target:").or(word.strip_prefix("symref=HEAD:"))
                })
                .map(str::to_owned)
                .or(self.head_target.take());
        }
        let id = words.find_map(|word| word.strip_prefix("peeled:")).unwrap_or(id);
        if let Some(id) = full_id(id) {
            self.insert(name, id);
        }
    }

    /// The default branch. A bare repository's `HEAD` often names a branch that nobody pushed.
    pub(crate) fn head(&self) -> Option<Oid> {
        self.ids.get("HEAD").copied().or_else(|| self.branch(self.default_branch()?))
    }

    pub(crate) fn default_branch(&self) -> Option<&str> {
        let head = self.ids.get("HEAD");
        let candidates: Vec<_> = (self.branches())
            .filter(|(_, id)| head.is_none_or(|head| head == id))
            .map(|(name, _)| name)
            .collect();
        let named = self.head_target.as_deref().and_then(|name| name.strip_prefix("refs/heads/"));
        let usual =
            named.into_iter().chain(["main", "master"]).find(|name| candidates.contains(name));
        usual.or(candidates.first().copied().filter(|_| head.is_some() || candidates.len() == 1))
    }

    pub(crate) fn branch(&self, name: &str) -> Option<Oid> {
        self.ids.get(&format!("refs/heads/{name}")).copied()
    }

    pub(crate) fn tag(&self, name: &str) -> Option<Oid> {
        self.ids.get(&format!("refs/tags/{name}")).copied()
    }

    pub(crate) fn branches(&self) -> impl Iterator<Item = (&str, Oid)> {
        self.under("refs/heads/")
    }

    pub(crate) fn tags(&self) -> impl Iterator<Item = (&str, Oid)> {
        self.under("refs/tags/")
    }

    pub(crate) fn tips(&self) -> impl Iterator<Item = Oid> {
        self.ids.values().copied()
    }

    fn under(&self, prefix: &'static str) -> impl Iterator<Item = (&str, Oid)> {
        self.ids.iter().filter_map(move |(name, id)| Some((name.strip_prefix(prefix)?, *id)))
    }
}
