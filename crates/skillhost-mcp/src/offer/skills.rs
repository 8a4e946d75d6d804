//! The Skills extension: each skill's frontmatter, and its files with their digests.

use std::borrow::Cow;

use rmcp::model::{Skill as Entry, *};
use skillhost::format::SKILL_FILE;
use skillhost::{Catalog, Skill};

use super::page::page;
use super::resources::MOST_BYTES;
use super::skill_md::SkillMd;
use super::{refusal, uri};

/// Every file of a page's skills is read.
const PAGE: usize = 100;
/// Pages grow past that, since the official Python client gives up after a hundred.
const MOST_PAGES: usize = 90;
/// The most that the extension asks a client to take of one skill.
const MOST_FILES: usize = 512;

/// One entry that the extension forbids would fail the whole list, so such a skill is left out.
pub(crate) fn list(catalog: &Catalog, request: Option<PaginatedRequestParams>) -> ListSkillsResult {
    let size = PAGE.max(catalog.visible().count().div_ceil(MOST_PAGES));
    let (skills, next_cursor) = page(catalog.visible(), request, size);
    let entries = skills.into_iter().filter_map(|skill| entry(skill).ok()).collect();
    ListSkillsResult { next_cursor, ..ListSkillsResult::with_all_items(entries) }
}

pub(crate) fn get(catalog: &Catalog, asked: &str) -> Result<GetSkillResult, ErrorData> {
    let (skill, _) = uri::resolve(catalog, asked).map_err(refusal::as_invalid_params)?;
    let uri = uri::of(skill, SKILL_FILE);
    if asked != uri {
        return Err(ErrorData::invalid_params(format!("that skill's URI is `{uri}`"), None));
    }
    Ok(GetSkillResult::new(entry(skill)?))
}

fn entry(skill: &Skill) -> Result<Entry, ErrorData> {
    let SkillMd { bytes, frontmatter } = SkillMd::of(skill).map_err(|e| refusal::of_host(&e))?;
    let unfit = |cause: String| refusal::short(ErrorCode::INVALID_PARAMS, &cause);
    let frontmatter =
        serde_json::from_value(frontmatter.into()).map_err(|e| unfit(e.to_string()))?;
    let files = files(skill, &bytes).map_or(SkillResources::Dynamic, SkillResources::Files);
    let entry = Entry::new(uri::of(skill, SKILL_FILE), frontmatter, files);
    entry.validate().map_err(|error| unfit(error.to_string()))?;
    Ok(entry)
}

/// None if they are too many or too large to promise, or one cannot be read.
fn files(skill: &Skill, skill_md: &[u8]) -> Option<Vec<SkillResource>> {
    let paths = skill.files().ok().filter(|paths| paths.len() <= MOST_FILES)?;
    let mut left = MOST_BYTES;
    let describe = |path: &String| {
        let bytes = match path.as_str() {
            SKILL_FILE => Cow::Borrowed(skill_md),
            path => skill.read_file(path).ok()?.into(),
        };
        left = left.checked_sub(bytes.len())?;
        Some(SkillResource::from_bytes(uri::of(skill, path), &bytes))
    };
    paths.iter().map(describe).collect()
}
