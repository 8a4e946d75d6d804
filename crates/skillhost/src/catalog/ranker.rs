//! The seam where a program puts in its own search.

use std::fmt;

use crate::error::RankerError;
use crate::skill::Skill;

/// A host's own way to rank skills, such as by embeddings. See
/// [`CatalogBuilder::ranker`](crate::CatalogBuilder::ranker).
///
/// ```
/// use skillhost::{Catalog, InlineSkill, Ranker, RankerError, Skill};
///
/// struct Mentions;
///
/// impl Ranker for Mentions {
///     fn score(&self, query: &str, skills: &[&Skill]) -> Result<Vec<f32>, RankerError> {
///         Ok(skills.iter().map(|skill| query.matches(skill.name()).count() as f32).collect())
///     }
/// }
///
/// let refunds = InlineSkill::new("refunds", "Gives money back.", "Check the order date.");
/// let catalog = Catalog::builder().skill(refunds).ranker(Mentions).build()?;
/// assert_eq!(catalog.search("Do you give refunds?", 5)?[0].skill.name(), "refunds");
/// # Ok::<(), skillhost::Error>(())
/// ```
pub trait Ranker: Send + Sync {
    /// One score for each of `skills`, in their order. Only those above zero are returned as hits.
    fn score(&self, query: &str, skills: &[&Skill]) -> Result<Vec<f32>, RankerError>;
}

impl fmt::Debug for dyn Ranker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Ranker")
    }
}
