//! A `SKILL.md` as the Skills extension wants it.
//!
//! A client parses the file strictly, and refuses it unless the result is the frontmatter that was
//! listed. So a file that had to be mended is served with its frontmatter written anew.

use serde_json::{Map, Value};
use skillhost::format::SKILL_FILE;
use skillhost::{Error, Skill};

/// The most characters that the specification allows a description.
const LONGEST_DESCRIPTION: usize = 1024;

pub(super) struct SkillMd {
    pub(super) bytes: Vec<u8>,
    /// With a `name` and a `description`.
    pub(super) frontmatter: Map<String, Value>,
}

impl SkillMd {
    pub(super) fn of(skill: &Skill) -> Result<Self, Error> {
        let bytes = skill.read_file(SKILL_FILE)?;
        match strict_frontmatter(&bytes).filter(|written| conforms(written, skill)) {
            Some(frontmatter) => Ok(Self { bytes, frontmatter }),
            None => Self::mended(skill),
        }
    }

    fn mended(skill: &Skill) -> Result<Self, Error> {
        let document = skill.document()?;
        let description = match skill.description() {
            "" => &skill.header().display_name,
            description => description,
        };
        let description: String = description.chars().take(LONGEST_DESCRIPTION).collect();
        let mut frontmatter = Map::new();
        frontmatter.insert("name".into(), skill.name().into());
        frontmatter.insert("description".into(), description.into());
        let is_other = |key: &str| !["name", "description"].contains(&key.to_lowercase().as_str());
        frontmatter.extend(document.frontmatter.into_iter().filter(|(key, _)| is_other(key)));
        let yaml = serde_yaml::to_string(&frontmatter).map_err(std::io::Error::other)?;
        Ok(Self { bytes: format!("---\n{yaml}---\n{}", document.body).into(), frontmatter })
    }
}

fn strict_frontmatter(bytes: &[u8]) -> Option<Map<String, Value>> {
    let text = str::from_utf8(bytes).ok()?;
    let mut lines = text.strip_prefix('\u{FEFF}').unwrap_or(text).split_inclusive('\n');
    let is_fence = |line: &&str| line.trim_end() == "---";
    lines.next().filter(is_fence)?;
    let length = lines.clone().position(|line| is_fence(&line))?;
    // Through YAML's own type, which refuses a repeated key.
    let yaml: serde_yaml::Value =
        serde_yaml::from_str(&lines.take(length).collect::<String>()).ok()?;
    serde_json::from_value(serde_json::to_value(yaml).ok()?).ok()
}

fn conforms(frontmatter: &Map<String, Value>, skill: &Skill) -> bool {
    let text = |key| frontmatter.get(key).and_then(Value::as_str).unwrap_or_default();
    text("name") == skill.name()
        && (1..=LONGEST_DESCRIPTION).contains(&text("description").chars().count())
}
