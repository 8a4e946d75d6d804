//! A `SKILL.md` as the strictest coding agents need it.
//!
//! We read whatever some agent accepts. But Codex and Gemini CLI drop a skill without a word unless
//! the file opens with `---`, and its frontmatter has a description and a name.

use serde_json::Value;

use super::frontmatter::{Node, Parts, is_blank, leading_comments, lf_text};
use super::header::{Header, Naming};
use super::rename::{replace_field, with_name};
use crate::limits::Limits;

/// The text with what those agents miss put in, or `None` if they miss nothing.
///
/// The name and the description are the ones that we would give the skill anyway.
#[doc(hidden)]
pub fn made_listable(bytes: &[u8], name: &str, limits: &Limits) -> Option<String> {
    let text = lf_text(bytes, limits).ok()?;
    let mut parts = Parts::parse(&text, limits).ok()?;
    let has = |key: &str| {
        let mut fields = parts.fields.fields().iter();
        fields.any(|(written, value)| {
            written == key
                && !matches!(value, Node::Null)
                && value.as_text().is_none_or(|text| !text.trim().is_empty())
        })
    };
    let (has_name, has_description) = (has("name"), has("description"));
    if bytes.starts_with(b"---") && has_name && has_description {
        return None;
    }
    let header = Header::from_parts(&mut parts, Naming::Folder(name)).ok()?;
    let comments = if parts.yaml.is_some() { leading_comments(&text) } else { "" };
    let frontmatter =
        text[comments.len()..text.len() - parts.body.len()].trim_start_matches(is_blank);
    let mut text = match comments.trim_start_matches(is_blank) {
        "" => format!("{frontmatter}{}", parts.body).trim_start_matches(is_blank).to_owned(),
        comments => format!("{}\n{comments}\n{}", frontmatter.trim_end(), parts.body),
    };
    if !has_name {
        text = with_name(&text, &header.name, limits);
    }
    if !has_description {
        let description =
            if header.description.is_empty() { &header.name } else { &header.description };
        let description = &description[..description.floor_char_boundary(MAX_DESCRIPTION_BYTES)];
        text = replace_field(
            &text,
            "description",
            &format!("description: {}", Value::from(description)),
        );
    }
    // An edit to broken YAML could swallow a gating key, so the result is read back.
    let (edited, _) = Header::parse(text.as_bytes(), Naming::Folder(name), limits).ok()?;
    let wording = Header {
        description: header.description.clone(),
        display_name: header.display_name.clone(),
        ..edited
    };
    (wording == header).then_some(text)
}

/// The most that the Agent Skills specification allows.
const MAX_DESCRIPTION_BYTES: usize = 1024;

#[cfg(test)]
mod tests {
    use super::made_listable;

    #[test]
    fn only_what_is_missing_is_put_in() {
        let listable = |text: &str| made_listable(text.as_bytes(), "tone", &Default::default());
        assert_eq!(listable("---\r\nname: tone\r\ndescription: >\r\n  Be kind.\r\n---\r\n"), None);
        for (written, expected) in [
            (
                "Be \"kind\".\n",
                "---\ndescription: \"Be \\\"kind\\\".\"\nname: tone\n---\nBe \"kind\".\n",
            ),
            (
                "\u{FEFF}\n---\nname: tone\ndescription: Kind.\n---\n",
                "---\nname: tone\ndescription: Kind.\n---\n",
            ),
            (
                "---\nname: tone\ndescription:\nuser-invocable: false\n---\n# Tone\n",
                "---\nname: tone\ndescription: \"tone\"\nuser-invocable: false\n---\n# Tone\n",
            ),
            (
                "<!-- Made by a tool -->\n---\nname: tone\ndescription: Kind.\n---\nText\n",
                "---\nname: tone\ndescription: Kind.\n---\n<!-- Made by a tool -->\nText\n",
            ),
            ("---\nDescription: Kind.\n---\n", "---\nname: tone\ndescription: \"Kind.\"\n---\n"),
        ] {
            assert_eq!(listable(written).as_deref(), Some(expected), "{written:?}");
        }
    }
}
