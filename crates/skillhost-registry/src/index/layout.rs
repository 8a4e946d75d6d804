//! Where a registry keeps what.

use skillhost_format::normalize_name;

use crate::error::Result;
use crate::tree::{Entry, Kind, Tree};

pub(crate) const MARKER: &str = "registry.json";
/// The folders of the index.
pub(crate) const PACKS: &str = "packs";
pub(crate) const PLUGINS: &str = "plugins";
/// The folder of the lists of skills' names. Their writer passes over lines of a newer schema, so a
/// new schema takes a new number here.
pub(super) const NAMES: &str = "names-v1";

pub(crate) fn index_file(folder: &str, name: &str) -> String {
    format!("{folder}/{}/{name}.jsonl", name.chars().take(2).collect::<String>())
}

pub(crate) fn pack_file(pack: &str) -> String {
    index_file(PACKS, pack)
}

pub(crate) fn plugin_file(id: &str) -> String {
    index_file(PLUGINS, id)
}

pub(crate) fn pack_of(file: &Entry) -> &str {
    file.name().strip_suffix(".jsonl").unwrap_or("")
}

/// The files in one folder of the index, and in its folders.
pub(crate) fn index_files(tree: &Tree, folder: &str) -> Result<Vec<Entry>> {
    let Some(top) = tree.find(folder)?.filter(|top| top.kind == Kind::Folder) else {
        return Ok(Vec::new());
    };
    let mut files = Vec::new();
    for entry in tree.entries(&top)? {
        files.extend(if entry.kind == Kind::Folder { tree.entries(&entry)? } else { vec![entry] });
    }
    files.retain(|file| matches!(file.kind, Kind::File { .. }) && !file.name().starts_with('.'));
    files.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(files)
}

/// Whether a look-up of a pack can find this file. The name of any other may hold anything.
pub(crate) fn is_pack_file(file: &Entry) -> bool {
    normalize_name(pack_of(file)).is_some_and(|pack| file.path == pack_file(&pack))
}

pub(super) fn pack_files(tree: &Tree) -> Result<Vec<Entry>> {
    let mut files = index_files(tree, PACKS)?;
    files.retain(is_pack_file);
    Ok(files)
}

/// The lines that are not blank, numbered from 1.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty())
}
