//! Skills' files as resources.

use std::collections::BTreeSet;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rmcp::model::*;
use skillhost::format::SKILL_FILE;
use skillhost::{Catalog, Skill, UsageLog};

use super::page::{is_listed, page};
use super::refusal;
use super::skill_md::SkillMd;
use super::uri::{self, Address};

const PAGE: usize = 200;
/// The most that the Skills extension asks a client to take of one skill.
pub(super) const MOST_BYTES: usize = 16 << 20;

/// Each skill's `SKILL.md`. Its other files are found through its folder.
pub(crate) fn list(
    catalog: &Catalog,
    request: Option<PaginatedRequestParams>,
) -> ListResourcesResult {
    let resource = |skill: &Skill| {
        Resource::new(Address::of(skill).uri(SKILL_FILE), skill.name())
            .with_title(&skill.header().display_name)
            .with_description(skill.description())
            .with_mime_type("text/markdown")
    };
    let (skills, next_cursor) = page(catalog.visible().filter(is_listed), request, PAGE);
    let resources = skills.into_iter().map(resource).collect();
    ListResourcesResult { next_cursor, ..ListResourcesResult::with_all_items(resources) }
}

pub(crate) fn templates() -> ListResourceTemplatesResult {
    let file = ResourceTemplate::new("skill://{name}/{+path}", "skill-file");
    ListResourceTemplatesResult::with_all_items(vec![file.with_description("A file of a skill.")])
}

pub(crate) fn bytes(catalog: &Catalog, uri: &str) -> Result<Vec<u8>, ErrorData> {
    let (Address { skill, name }, path) = uri::resolve(catalog, uri)?;
    let bytes = match path.as_str() {
        SKILL_FILE => SkillMd::of(skill, &name).map(|file| file.bytes),
        path => skill.read_file(path),
    };
    bytes.map_err(|error| refusal::of_host(&error))
}

pub(crate) enum Read {
    Whole(ReadResourceResult),
    /// The file has this many bytes, which is more than there was room for.
    NeedsRoom(usize),
}

pub(crate) fn read(
    catalog: &Catalog,
    uri: &str,
    room: usize,
    usage: Option<&UsageLog>,
) -> Result<Read, ErrorData> {
    let bytes = bytes(catalog, uri)?;
    if bytes.len() > MOST_BYTES {
        let message =
            format!("the file is larger than the {MOST_BYTES} bytes that a reply may hold");
        return Err(ErrorData::invalid_params(message, None));
    } else if bytes.len() > room {
        return Ok(Read::NeedsRoom(bytes.len()));
    }
    // A skill's other files are read in the course of using it, so only its `SKILL.md` is a load.
    let (Address { skill, .. }, path) = uri::resolve(catalog, uri)?;
    if path == SKILL_FILE
        && let Some(log) = usage
        && let Err(error) = log.record(skill.name())
    {
        tracing::warn!(%error, "a load was not counted");
    }
    let blob = |bytes: &[u8]| {
        let blob = ResourceContents::blob(BASE64_STANDARD.encode(bytes), uri);
        blob.with_mime_type(mime_type(uri).unwrap_or("application/octet-stream"))
    };
    // A client checks what it gets against the file's digest, so even a byte-order mark must stay.
    let contents = match String::from_utf8(bytes) {
        Ok(text) if text.contains('\0') => blob(text.as_bytes()),
        Ok(text) => {
            // `.ts` also names a video format, and a file that is text is not a video.
            let guess = mime_type(uri).filter(|guess| !guess.starts_with("video/"));
            ResourceContents::text(text, uri).with_mime_type(guess.unwrap_or("text/plain"))
        }
        Err(error) => blob(error.as_bytes()),
    };
    Ok(Read::Whole(ReadResourceResult::new(vec![contents])))
}

/// The files and folders directly in a folder of a skill.
pub(crate) fn read_folder(catalog: &Catalog, uri: &str) -> Result<ListResourcesResult, ErrorData> {
    let (address, path) = uri::resolve(catalog, uri).map_err(refusal::as_invalid_params)?;
    let above = match path.trim_end_matches('/') {
        "" => String::new(),
        folder => format!("{folder}/"),
    };
    let files = address.skill.files().map_err(|error| refusal::of_host(&error))?;
    let below = files.iter().filter_map(|file| file.strip_prefix(&above));
    let children: BTreeSet<_> = below
        .map(|rest| rest.split_once('/').map_or((rest, false), |(folder, _)| (folder, true)))
        .collect();
    if children.is_empty() {
        let message = format!("the skill `{}` has no folder `{path}`", address.name);
        return Err(refusal::short(ErrorCode::INVALID_PARAMS, &message));
    }
    let resource = |(name, is_folder): (&str, bool)| {
        let mut child = Resource::new(address.uri(&format!("{above}{name}")), name);
        let kind = if is_folder { Some(DIRECTORY_MIME_TYPE) } else { mime_type(name) };
        child.mime_type = kind.map(str::to_owned);
        child
    };
    Ok(ListResourcesResult::with_all_items(children.into_iter().map(resource).collect()))
}

fn mime_type(path: &str) -> Option<&'static str> {
    mime_guess::from_path(path).first_raw()
}
