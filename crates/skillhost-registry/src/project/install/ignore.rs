//! Keeps what is installed out of git, by name, so that hand-written skills beside it are seen.

use std::collections::BTreeSet;
use std::path::Path;

use skillhost_format::decode;

use crate::project::Outcome;
use crate::project::disk::{Layout, Transaction};
use crate::project::error::Result;
use crate::project::session::read;

const FILE: &str = ".gitignore";
const START: &str = "# skillhost: installed";
const END: &str = "# end skillhost: installed";
const PRIVATE: &str = "/.gitignore\n/backups\n/busy\n/disabled\n/receipts.json\n/staging\n";

/// Plans our block of the folder's `.gitignore`. Every other line in it stays.
pub(super) fn ignore_skills(
    folder: &Path,
    names: &BTreeSet<&str>,
    transaction: &mut Transaction,
    outcome: &mut Outcome,
) -> Result<()> {
    let file = folder.join(FILE);
    let old = if file.is_symlink() { None } else { Some(read(&file)?.unwrap_or_default()) };
    let Some(old) = old.as_deref().and_then(|bytes| decode(bytes).ok()) else {
        let message = format!(
            "{} is not a plain text file, so installed skills are not git-ignored",
            file.display()
        );
        outcome.warn("not-ignored", message);
        return Ok(());
    };
    let new = with_block(&old, names);
    if new != old {
        transaction.ignores.push((file, (!new.is_empty()).then(|| new.into_bytes())));
    }
    Ok(())
}

/// Plans the `.gitignore` of `.skillhost`, which leaves a team free to commit plugins there.
pub(in crate::project) fn ignore_private(layout: &Layout, transaction: &mut Transaction) {
    let file = layout.private.join(FILE);
    if !layout.is_global() && file.symlink_metadata().is_err() {
        transaction.ignores.push((file, Some(PRIVATE.into())));
    }
}

fn with_block(old: &str, names: &BTreeSet<&str>) -> String {
    let lines: Vec<_> = old.split_inclusive('\n').collect();
    let end = lines.iter().position(|line| line.trim() == END);
    let start = end.and_then(|end| lines[..end].iter().rposition(|line| line.trim() == START));
    let (before, after) = match start.zip(end) {
        Some((start, end)) => (lines[..start].concat(), lines[end + 1..].concat()),
        None => (old.to_owned(), String::new()),
    };
    if names.is_empty() {
        return before + &after;
    }
    // A file that is all ours is not for committing either.
    let is_ours = before.is_empty() || before.starts_with("# skillhost");
    let names = is_ours.then_some(FILE).into_iter().chain(names.iter().copied());
    let newline = if old.contains("\r\n") { "\r\n" } else { "\n" };
    let gap = if before.is_empty() || before.ends_with('\n') { "" } else { newline };
    let block: String = names.flat_map(|name| ["/", name, newline]).collect();
    format!("{before}{gap}{START}{newline}{block}{END}{newline}{after}")
}
