//! A YAML value that keeps what gating needs: every spelling and every repeat of a key.

use serde_json::Value;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Node {
    Null,
    Bool(bool),
    /// Numbers too, as they were spelled.
    Text(String),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

/// Keys match regardless of letter case and of `-` against `_`.
pub(crate) fn same_key(a: &str, b: &str) -> bool {
    // YAML keeps a no-break space as part of a key, and nobody means it.
    let (a, b) = (a.trim(), b.trim());
    a.len() == b.len() && folded(a).eq(folded(b))
}

pub(super) fn folded(key: &str) -> impl Iterator<Item = u8> {
    key.bytes().map(|byte| if byte == b'_' { b'-' } else { byte.to_ascii_lowercase() })
}

impl Node {
    pub(crate) fn fields(&self) -> &[(String, Node)] {
        match self {
            Self::Map(fields) => fields,
            _ => &[],
        }
    }

    /// Every value given for a key.
    pub(crate) fn all<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a Node> {
        self.fields().iter().filter(move |field| same_key(&field.0, key)).map(|field| &field.1)
    }

    /// The last value given for a key, which is the one that other YAML readers keep.
    pub(crate) fn get(&self, key: &str) -> Option<&Node> {
        self.fields().iter().rfind(|field| same_key(&field.0, key)).map(|field| &field.1)
    }

    pub(crate) fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Bool(true) => Some("true"),
            Self::Bool(false) => Some("false"),
            _ => None,
        }
    }

    pub(crate) fn as_bool(&self) -> Option<bool> {
        match self.as_text()?.trim().to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => Some(true),
            "false" | "no" | "off" | "0" => Some(false),
            _ => None,
        }
    }

    /// A list of texts, or one text split at commas and spaces outside parentheses.
    pub(crate) fn as_words(&self) -> Option<Vec<String>> {
        match self {
            Self::Null => Some(Vec::new()),
            Self::List(items) => {
                items.iter().map(|item| Some(item.as_text()?.trim().to_owned())).collect()
            }
            _ => {
                let mut depth = 0_usize;
                let words = self.as_text()?.split(|c: char| {
                    depth = (depth + usize::from(c == '(')).saturating_sub(usize::from(c == ')'));
                    depth == 0 && (c == ',' || c.is_whitespace())
                });
                Some(words.filter(|word| !word.is_empty()).map(str::to_owned).collect())
            }
        }
    }

    /// Whether `word` occurs in any key or text, in any letter case.
    pub(crate) fn mentions(&self, word: &str) -> bool {
        let has_word = |text: &str| text.to_lowercase().contains(word);
        match self {
            Self::Null | Self::Bool(_) => false,
            Self::Text(text) => has_word(text),
            Self::List(items) => items.iter().any(|item| item.mentions(word)),
            Self::Map(fields) => fields.iter().any(|(k, v)| has_word(k) || v.mentions(word)),
        }
    }
}

impl From<&Node> for Value {
    fn from(node: &Node) -> Self {
        match node {
            Node::Null => Self::Null,
            Node::Bool(value) => Self::Bool(*value),
            Node::Text(text) => Self::String(text.clone()),
            Node::List(items) => items.iter().map(Self::from).collect(),
            Node::Map(fields) => fields.iter().map(|(k, v)| (k.clone(), Self::from(v))).collect(),
        }
    }
}
