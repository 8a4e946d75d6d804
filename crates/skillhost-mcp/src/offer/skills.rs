//! The Skills extension: each skill's frontmatter, and its files with their digests.

use std::borrow::Cow;

use rmcp::model::{Skill as Entry, *};
use skillhost::Catalog;
use skillhost::format::SKILL_FILE;

use super::page::{is_listed, page};
use super::refusal;
use super::resources::MOST_BYTES;
use super::skill_md::SkillMd;
use super::uri::{self, Address};

/// Listing a skill reads all its files for their digests, so these pages are smaller than others.
const PAGE: usize = 100;
/// The most that the extension asks a client to take of one skill.
const MOST_FILES: usize = 512;

/// A client fails the whole list for one bad entry, so a skill that cannot have a good one is left out.
pub(crate) fn list(catalog: &Catalog, request: Option<PaginatedRequestParams>) -> ListSkillsResult {
    let (skills, next_cursor) = page(catalog.visible().filter(is_listed), request, PAGE);
    // Another skill may have an alias as its own name, and then the URI is that skill's.
    let is_free = |address: &Address| {
        address.name == address.skill.name() || catalog.get_visible(&address.name).is_err()
    };
    let entry = |address: Address| {
        let skill = address.skill.name();
        let log = |error: &ErrorData| tracing::debug!(skill, %error, "left out of skills/list");
        entry(&address).inspect_err(log).ok()
    };
    let entries = skills.into_iter().map(Address::in_ascii).filter(is_free).filter_map(entry);
    ListSkillsResult { next_cursor, ..ListSkillsResult::with_all_items(entries.collect()) }
}

pub(crate) fn get(catalog: &Catalog, asked: &str) -> Result<GetSkillResult, ErrorData> {
    let (address, _) = uri::resolve(catalog, asked).map_err(refusal::as_invalid_params)?;
    let uri = address.uri(SKILL_FILE);
    if asked != uri {
        return Err(ErrorData::invalid_params(format!("that skill's URI is `{uri}`"), None));
    }
    Ok(GetSkillResult::new(entry(&address)?))
}

fn entry(address: &Address) -> Result<Entry, ErrorData> {
    let SkillMd { bytes, frontmatter } =
        SkillMd::of(address.skill, &address.name).map_err(|error| refusal::of_host(&error))?;
    let unfit = |cause: String| refusal::short(ErrorCode::INVALID_PARAMS, &cause);
    let frontmatter =
        serde_json::from_value(frontmatter.into()).map_err(|e| unfit(e.to_string()))?;
    let files = files(address, &bytes).map_or(SkillResources::Dynamic, SkillResources::Files);
    let entry = Entry::new(address.uri(SKILL_FILE), frontmatter, files);
    entry.validate().map_err(|error| unfit(error.to_string()))?;
    Ok(entry)
}

/// None if they are too many or too large to promise, or one cannot be read.
fn files(address: &Address, skill_md: &[u8]) -> Option<Vec<SkillResource>> {
    let paths = address.skill.files().ok().filter(|paths| paths.len() <= MOST_FILES)?;
    let mut left = MOST_BYTES;
    let describe = |path: &String| {
        let bytes = match path.as_str() {
            SKILL_FILE => Cow::Borrowed(skill_md),
            path => address.skill.read_file(path).ok()?.into(),
        };
        left = left.checked_sub(bytes.len())?;
        Some(SkillResource::from_bytes(address.uri(path), &bytes))
    };
    paths.iter().map(describe).collect()
}
