//! The host's side of the calls. A reply is checked like any other untrusted input.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::Path;

use skillhost_format::{Header, Limits, Naming, SkillFiles};
use skillhost_plugin::__private::{Records, put};

use super::config::Config;
use super::loader::Code;
use super::manifest::{self, Manifest};

/// Room in a reply for each file's path and framing.
const BYTES_PER_FILE: u64 = 512;

/// Checks that the code registers the skills that the manifest declares, and no others.
pub(super) fn check_registered(
    code: &Code,
    manifest: &Manifest,
    limits: &Limits,
) -> Result<(), String> {
    let reply = code.call(b"call=list\nend=\n".into(), manifest::MAX_BYTES, limits)?;
    let mut registered = BTreeSet::new();
    for record in Records::new(&reply) {
        if let ("skill", folder) = record.map_err(garbage)? {
            registered.insert(std::str::from_utf8(folder).map_err(garbage)?);
        }
    }
    let declared: BTreeSet<_> = manifest.skills.iter().map(|skill| skill.folder.as_str()).collect();
    let Some(odd) = registered.symmetric_difference(&declared).next() else { return Ok(()) };
    let how = if declared.contains(odd) { "is missing" } else { "was not declared" };
    Err(format!("it registers other skills than it declared: `{odd:.80}` {how}"))
}

/// What one skill is loaded from.
pub(super) struct Load<'a> {
    pub(super) folder: &'a str,
    /// The name that was declared, which the files must bear out.
    pub(super) name: &'a str,
    pub(super) workspace: Option<&'a Path>,
    pub(super) config: &'a Config,
}

impl Load<'_> {
    pub(super) fn call(&self, code: &Code, limits: &Limits) -> Result<SkillFiles, String> {
        let mut request = Vec::new();
        put(&mut request, "call", "load");
        put(&mut request, "skill", self.folder);
        if let Some(workspace) = self.workspace.and_then(Path::to_str) {
            put(&mut request, "workspace", workspace);
        }
        request.extend(self.config.records());
        put(&mut request, "end", "");

        let max_bytes =
            limits.skill_bytes.saturating_add(limits.skill_files.saturating_mul(BYTES_PER_FILE));
        let files = read_files(&code.call(request, max_bytes, limits)?, limits)?;
        let document = files.skill_md().ok_or("it answered without a SKILL.md")?;
        let (header, _) = Header::parse(document, Naming::Folder(self.folder), limits)
            .map_err(|error| format!("its SKILL.md cannot be read: {error}"))?;
        if header.name != self.name {
            return Err(format!(
                "it answered with a skill named `{}`, not the one that it declared",
                header.name
            ));
        }
        Ok(files)
    }
}

fn read_files(reply: &[u8], limits: &Limits) -> Result<SkillFiles, String> {
    let (mut files, mut next, mut count, mut size) = (SkillFiles::default(), None, 0, 0);
    for record in Records::new(reply) {
        match record.map_err(garbage)? {
            (key @ ("file" | "script"), path) => {
                next = Some((std::str::from_utf8(path).map_err(garbage)?, key == "script"))
            }
            ("content", bytes) => {
                let (path, executable) =
                    next.take().ok_or_else(|| garbage("content comes without a path"))?;
                (count, size) = (count + 1, size + bytes.len() as u64);
                if count > limits.skill_files {
                    return Err(format!(
                        "it answered with more than {} files (`limits.skill-files`)",
                        limits.skill_files
                    ));
                }
                if size > limits.skill_bytes {
                    return Err(format!(
                        "it answered with more than {} bytes (`limits.skill-bytes`)",
                        limits.skill_bytes
                    ));
                }
                files.insert(path, bytes, executable).map_err(|error| error.to_string())?;
            }
            _ => {}
        }
    }
    let mut folders =
        files.iter().flat_map(|(path, _)| path.match_indices('/').map(|(end, _)| &path[..end]));
    if let Some(path) = folders.find(|folder| files.get(folder).is_some()) {
        return Err(garbage(format!("`{path}` is both a file and a folder")));
    }
    drop(folders);
    Ok(files)
}

fn garbage(cause: impl Display) -> String {
    format!("it answered with garbage: {cause}")
}
