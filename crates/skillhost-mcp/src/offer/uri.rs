//! `skill://NAME/PATH`.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rmcp::model::{ErrorCode, ErrorData};
use skillhost::{Catalog, Skill};

use super::refusal;

const SCHEME: &str = "skill://";
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

pub(super) fn of(skill: &Skill, path: &str) -> String {
    let encode = |part| utf8_percent_encode(part, ESCAPED);
    format!("{SCHEME}{}/{}", encode(skill.name()), encode(path))
}

/// The skill, if a model may know of it, and the path, which is empty for the skill's own folder.
pub(super) fn resolve<'a>(
    catalog: &'a Catalog,
    uri: &str,
) -> Result<(&'a Skill, String), ErrorData> {
    let decode = |part| percent_decode_str(part).decode_utf8().ok();
    let parts = uri.strip_prefix(SCHEME).and_then(|rest| {
        let (name, path) = rest.split_once('/').unwrap_or((rest, ""));
        Some((decode(name)?, decode(path)?))
    });
    let (name, path) = parts.ok_or_else(|| {
        refusal::short(ErrorCode::RESOURCE_NOT_FOUND, "a resource's URI is `skill://NAME/PATH`")
    })?;
    let skill = catalog.get_visible(&name).map_err(|error| refusal::of_host(&error))?;
    Ok((skill, path.into_owned()))
}
