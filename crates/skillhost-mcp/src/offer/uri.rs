//! `skill://NAME/PATH`.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rmcp::model::{ErrorCode, ErrorData};
use skillhost::format::Digest;
use skillhost::{Catalog, Skill};

use super::refusal;

const SCHEME: &str = "skill://";
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');
const ALIAS_PREFIX: &str = "skill-";

/// A skill, and the name that it has in URIs: its own, or an alias.
pub(super) struct Address<'a> {
    pub(super) skill: &'a Skill,
    pub(super) name: Cow<'a, str>,
}

impl<'a> Address<'a> {
    pub(super) fn of(skill: &'a Skill) -> Self {
        Self { skill, name: skill.name().into() }
    }

    /// The official clients fail a whole list that has one name outside ASCII, so such a skill is
    /// listed under an alias. It depends on the name alone, and so is the same on every replica.
    pub(super) fn in_ascii(skill: &'a Skill) -> Self {
        if skill.name().is_ascii() {
            return Self::of(skill);
        }
        let digest = Digest::of_bytes(skill.name().as_bytes()).hex();
        Self { skill, name: format!("{ALIAS_PREFIX}{}", &digest[..16]).into() }
    }

    pub(super) fn uri(&self, path: &str) -> String {
        let encode = |part| utf8_percent_encode(part, ESCAPED);
        format!("{SCHEME}{}/{}", encode(&self.name), encode(path))
    }
}

/// The skill, if a model may know of it, and the path, which is empty for the skill's own folder.
pub(super) fn resolve<'a>(
    catalog: &'a Catalog,
    uri: &str,
) -> Result<(Address<'a>, String), ErrorData> {
    let decode = |part| percent_decode_str(part).decode_utf8().ok();
    let parts = uri.strip_prefix(SCHEME).and_then(|rest| {
        let (name, path) = rest.split_once('/').unwrap_or((rest, ""));
        Some((decode(name)?, decode(path)?))
    });
    let (name, path) = parts.ok_or_else(|| {
        refusal::short(ErrorCode::RESOURCE_NOT_FOUND, "a resource's URI is `skill://NAME/PATH`")
    })?;
    let address = catalog.get_visible(&name).map(Address::of).or_else(|error| {
        let aliased = catalog.visible().map(Address::in_ascii).find(|it| it.name == name);
        aliased.ok_or_else(|| refusal::of_host(&error))
    })?;
    Ok((address, path.into_owned()))
}
