//! Long lists, a page at a time.

use rmcp::model::PaginatedRequestParams;
use skillhost::Skill;

/// One page of `skills`, which are sorted by name, and the cursor of the next.
///
/// A cursor is the last name given, so it holds on any replica and across changes.
pub(super) fn page<'a>(
    skills: impl Iterator<Item = &'a Skill>,
    request: Option<PaginatedRequestParams>,
    size: usize,
) -> (Vec<&'a Skill>, Option<String>) {
    let after = request.and_then(|request| request.cursor).unwrap_or_default();
    let mut rest = skills.skip_while(|skill| skill.name() <= after.as_str());
    let page: Vec<_> = rest.by_ref().take(size).collect();
    let cursor = rest.next().and(page.last()).map(|last| last.name().to_owned());
    (page, cursor)
}
