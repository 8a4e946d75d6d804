//! Skills given in code.

use serde_json::Value;
use skillhost_format::{InvalidPath, SkillFiles, normalize_name};

/// A skill given in code, with any files of its own.
///
/// ```
/// # use skillhost::InlineSkill;
/// let refunds = InlineSkill::new("refunds", "Handles refunds.", "See references/limits.md.")
///     .file("references/limits.md", "At most 500 euros.");
/// let tone = InlineSkill::from_markdown("# Tone\n\nBe warm and brief.");
/// ```
#[derive(Debug, Clone)]
pub struct InlineSkill {
    pub(crate) name: Option<String>,
    pub(crate) files: Result<SkillFiles, InvalidPath>,
}

impl InlineSkill {
    /// A skill from its parts.
    pub fn new(name: &str, description: &str, body: &str) -> Self {
        let normal = yaml_string(&normalize_name(name).unwrap_or_default());
        let description = yaml_string(description);
        let text = format!("---\nname: {normal}\ndescription: {description}\n---\n{body}");
        Self::from_markdown(text).named(name)
    }

    /// A skill from the text of a `SKILL.md`, named by its frontmatter or else its first heading.
    pub fn from_markdown(text: impl Into<String>) -> Self {
        SkillFiles::new(text.into()).into()
    }

    /// Names the skill, whatever its text says.
    #[must_use]
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Adds a file at a relative path. A path that leaves the skill fails the catalog's build.
    #[must_use]
    pub fn file(mut self, path: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        self.files =
            self.files.and_then(|mut files| files.insert(path, bytes, false).map(|()| files));
        self
    }
}

impl From<SkillFiles> for InlineSkill {
    fn from(files: SkillFiles) -> Self {
        Self { name: None, files: Ok(files) }
    }
}

/// A JSON string is a YAML one, once the characters that only YAML minds are escaped too.
fn yaml_string(text: &str) -> String {
    let escaped = |c: char| match c {
        '\u{7F}'..='\u{9F}' | '\u{2028}' | '\u{2029}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}' => {
            format!("\\u{:04X}", u32::from(c))
        }
        _ => c.to_string(),
    };
    Value::from(text).to_string().chars().map(escaped).collect()
}
