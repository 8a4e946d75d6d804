//! Long lists, a page at a time.

use rmcp::model::PaginatedRequestParams;
use skillhost::Skill;

/// The official TypeScript client gives up after 64 pages, so pages grow before there are that many.
const MOST_PAGES: usize = 60;

/// One page of `skills`, which are sorted by name, and the cursor of the next.
///
/// The next request may reach another replica, or a catalog that has changed. So a cursor is the
/// last name given, which means the same in both cases.
pub(super) fn page<'a>(
    skills: impl Iterator<Item = &'a Skill>,
    request: Option<PaginatedRequestParams>,
    usual_size: usize,
) -> (Vec<&'a Skill>, Option<String>) {
    let skills: Vec<_> = skills.collect();
    let size = usual_size.max(skills.len().div_ceil(MOST_PAGES));
    let after = request.and_then(|request| request.cursor).unwrap_or_default();
    let mut rest = skills.into_iter().skip_while(|skill| skill.name() <= after.as_str());
    let page: Vec<_> = rest.by_ref().take(size).collect();
    let cursor = rest.next().and(page.last()).map(|last| last.name().to_owned());
    (page, cursor)
}

/// A client may pass a whole list on to its model, so a skill on demand is in none. It can still be
/// asked for by name.
pub(super) fn is_listed(skill: &&Skill) -> bool {
    !skill.is_on_demand()
}
