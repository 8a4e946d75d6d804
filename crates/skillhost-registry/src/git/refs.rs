//! The branches and tags of a repository.

use std::collections::BTreeMap;

use git2::Oid;

/// Each ref's commit, by full name. Annotated tags are peeled.
#[derive(Debug, Default)]
pub(crate) struct Refs(BTreeMap<String, Oid>);

impl Refs {
    /// Takes a ref as git advertises it: a peeled tag, `name^{}`, follows the tag itself.
    pub(super) fn insert(&mut self, name: &str, id: Oid) {
        let name = name.strip_suffix("^{}").unwrap_or(name);
        if name == "HEAD" || name.starts_with("refs/heads/") || name.starts_with("refs/tags/") {
            self.0.insert(name.to_owned(), id);
        }
    }

    /// Takes a line of `git ls-remote`, or of either version of the protocol.
    pub(super) fn insert_line(&mut self, line: &str) {
        let mut words = line.split(['\t', ' ', '\n', '\0']);
        let (Some(id), Some(name)) = (words.next(), words.next()) else { return };
        let id = words.find_map(|word| word.strip_prefix("peeled:")).unwrap_or(id);
        if let Some(id) = super::full_id(id) {
            self.insert(name, id);
        }
    }

    /// The default branch. A bare repository's `HEAD` often names a branch that nobody pushed.
    pub(crate) fn head(&self) -> Option<Oid> {
        self.0.get("HEAD").copied().or_else(|| self.branch(self.default_branch()?))
    }

    pub(crate) fn default_branch(&self) -> Option<&str> {
        let head = self.0.get("HEAD");
        let candidates: Vec<_> = (self.branches())
            .filter(|(_, id)| head.is_none_or(|head| head == id))
            .map(|(name, _)| name)
            .collect();
        let usual = ["main", "master"].into_iter().find(|name| candidates.contains(name));
        usual.or(candidates.first().copied().filter(|_| head.is_some() || candidates.len() == 1))
    }

    pub(crate) fn branch(&self, name: &str) -> Option<Oid> {
        self.0.get(&format!("refs/heads/{name}")).copied()
    }

    pub(crate) fn tag(&self, name: &str) -> Option<Oid> {
        self.0.get(&format!("refs/tags/{name}")).copied()
    }

    pub(crate) fn branches(&self) -> impl Iterator<Item = (&str, Oid)> {
        self.under("refs/heads/")
    }

    pub(crate) fn tags(&self) -> impl Iterator<Item = (&str, Oid)> {
        self.under("refs/tags/")
    }

    pub(crate) fn tips(&self) -> impl Iterator<Item = Oid> {
        self.0.values().copied()
    }

    fn under(&self, prefix: &'static str) -> impl Iterator<Item = (&str, Oid)> {
        self.0.iter().filter_map(move |(name, id)| Some((name.strip_prefix(prefix)?, *id)))
    }
}
