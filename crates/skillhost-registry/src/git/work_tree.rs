//! A commit as a work tree. A pack needs none, but a crate is built in one, with its submodules.

use std::path::Path;

use super::program::GitProgram;
use crate::error::{Result, SourceError};
use crate::net::Net;

/// Checks a commit out into the empty folder `into`.
///
/// The repository chooses its own submodules, so `allow` is asked before each one is fetched.
pub(crate) fn check_out<E: From<SourceError>>(
    net: &Net,
    (url, commit): (&str, &str),
    into: &Path,
    allow: &dyn Fn(&str) -> Result<(), E>,
) -> Result<(), E> {
    let git = GitProgram { net, url, folder: into };
    git.remote(
        &["clone", "--progress", "--filter=blob:none", "--no-checkout", "--", url, "."],
        "",
    )?;
    // The clone has no files yet, so this talks to the server too.
    git.remote(&["checkout", "--progress", "--detach", commit, "--"], "")?;
    submodules(&git, allow)
}

fn submodules<E: From<SourceError>>(
    git: &GitProgram,
    allow: &dyn Fn(&str) -> Result<(), E>,
) -> Result<(), E> {
    if !git.folder.join(".gitmodules").exists() {
        return Ok(());
    }
    // This copies each URL to the config, with a relative one made whole.
    git.local(&["submodule", "init"])?;
    for setting in git.local(&["config", "--local", "--null", "--list"])?.split('\0') {
        if let Some((key, url)) = setting.split_once('\n')
            && key.starts_with("submodule.")
            && key.ends_with(".url")
        {
            allow(url)?;
        }
    }
    git.remote(&["submodule", "update", "--progress", "--checkout"], "")?;
    for entry in git.local(&["ls-files", "--stage", "-z"])?.split('\0') {
        let submodule = entry.strip_prefix("160000 ").and_then(|rest| rest.split_once('\t'));
        if let Some((_, path)) = submodule {
            submodules(&GitProgram { folder: &git.folder.join(path), ..*git }, allow)?;
        }
    }
    Ok(())
}
