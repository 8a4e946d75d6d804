//! Checks out a crate's repository. Unlike a pack, a crate needs a whole work tree with its
//! submodules, and whoever builds crates has `git`, with their credentials set up.

use std::path::Path;
use std::process::{Command, Stdio};

use semver::Version;
use skillhost_format::VersionRange;

use super::source::without_password;
use crate::error::PluginError;

/// Checks out `reference`; without one, the newest tag within `range`; failing that, the default branch.
pub(super) fn check_out(
    url: &str,
    reference: Option<&str>,
    range: Option<&VersionRange>,
    into: &Path,
    timeout_seconds: u64,
) -> Result<(), PluginError> {
    let git = |arguments: &[&str]| {
        let mut command = Command::new("git");
        command.args([
            "-c",
            "http.lowSpeedLimit=1",
            "-c",
            &format!("http.lowSpeedTime={timeout_seconds}"),
        ]);
        command
            .args(arguments)
            .current_dir(into)
            .stdin(Stdio::null())
            .env("GIT_TERMINAL_PROMPT", "0");
        // Inside a git hook, these would point at the user's own repository.
        for variable in
            ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"]
        {
            command.env_remove(variable);
        }
        let refuse = |cause: String| {
            PluginError::refusal(without_password(url), cause.replace(url, &without_password(url)))
        };
        let output =
            command.output().map_err(|error| refuse(format!("cannot run git: {error}")))?;
        match output.status.success() {
            true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            false => Err(refuse(format!(
                "git {} failed: {}",
                arguments[0],
                String::from_utf8_lossy(&output.stderr).trim()
            ))),
        }
    };

    git(&["clone", "--quiet", "--filter=blob:none", "--", url, "."])?;
    let tags = git(&["tag", "--list"])?;
    let versions = tags
        .lines()
        .filter_map(|tag| Some((Version::parse(tag.trim_start_matches('v')).ok()?, tag)));
    let newest =
        versions.filter(|(version, _)| range.is_some_and(|range| range.matches(version))).max();
    if let Some(reference) = reference.or(newest.map(|(_, tag)| tag)) {
        git(&["checkout", "--quiet", reference, "--"])?;
    }
    if into.join(".gitmodules").exists() {
        git(&["submodule", "--quiet", "update", "--init", "--recursive"])?;
    }
    Ok(())
}
