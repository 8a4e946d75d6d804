//! How much a word says about which skill is wanted, whatever skills there are.
//!
//! Counting the skills that hold a word cannot tell this. Among three skills every word is rare,
//! and among thousands "thanks" is rarer than "docker". So two lists of English words stand in for
//! knowing the language: `everyday.txt` has those of any conversation, and `general.txt` those of
//! any work with code.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use foldhash::HashMap;

use super::words::{Words, fold};

const EVERYDAY: f32 = 0.0;
pub(super) const GENERAL: f32 = 0.2;
/// Any word that is in neither list.
const SPECIFIC: f32 = 1.0;

/// The lists hold base forms. These are the endings of other forms, and what each replaces.
const ENDINGS: [(&str, &str); 12] = [
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ed", ""),
    ("ed", "e"),
    ("ied", "y"),
    ("ing", ""),
    ("ing", "e"),
    ("ly", ""),
    ("er", ""),
    ("er", "e"),
    ("est", ""),
];

static LISTED: LazyLock<HashMap<&str, f32>> = LazyLock::new(|| {
    let list =
        |text: &'static str, weight| text.split_ascii_whitespace().map(move |word| (word, weight));
    let everyday = list(include_str!("everyday.txt"), EVERYDAY);
    everyday.chain(list(include_str!("general.txt"), GENERAL)).collect()
});

/// From 0, for a word that could be said about anything, to 1.
pub(super) fn specificity(word: &str) -> f32 {
    let word = fold(word);
    let listed = |word: &str| LISTED.get(word).copied();
    let by_ending = |&(ending, replaced): &(&str, &str)| {
        let stem = word.strip_suffix(ending).filter(|stem| stem.len() > 1)?;
        listed(&[stem, replaced].concat()).or_else(|| listed(undoubled(stem)?))
    };
    if word.chars().all(char::is_numeric) {
        EVERYDAY
    } else if let Some(weight) = listed(&word).or_else(|| ENDINGS.iter().find_map(by_ending)) {
        weight
    } else if word.chars().nth(1).is_none() {
        // A lone letter is mostly a label, and a lone Chinese character mostly half a word.
        GENERAL
    } else {
        SPECIFIC
    }
}

/// The specificity of a text's different words, added up.
pub(super) fn substance(text: &str) -> f32 {
    Words::new(text).map(fold).collect::<BTreeSet<_>>().iter().map(|word| specificity(word)).sum()
}

/// Whether a line reads as a sentence, which has everyday words, and not as code or a log.
pub(super) fn is_prose(line: &str) -> bool {
    let words: Vec<_> =
        Words::new(line).filter(|word| word.chars().all(char::is_alphabetic)).collect();
    let everyday = words.iter().filter(|word| specificity(word) == EVERYDAY).count();
    everyday * 4 >= words.len()
}

/// `stop` for the `stopp` of "stopped".
fn undoubled(stem: &str) -> Option<&str> {
    let last = stem.chars().next_back()?;
    stem.strip_suffix(last).filter(|rest| rest.ends_with(last))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_weighs_as_its_base_form_does() {
        for word in ["Thanks", "tried", "going", "stopped", "moving", "quickly", "shorter", "42"] {
            assert_eq!(specificity(word), EVERYDAY, "{word}");
        }
        for word in ["FILES", "committed", "fixes", "copies", "b"] {
            assert_eq!(specificity(word), GENERAL, "{word}");
        }
        for word in ["docker", "PDFs", "c++", "k8s", "ios", "退款"] {
            assert_eq!(specificity(word), SPECIFIC, "{word}");
        }
    }

    #[test]
    fn saying_a_word_again_adds_no_substance() {
        assert_eq!(substance("Fix it, fix it, FIX IT!"), GENERAL);
    }

    #[test]
    fn a_stack_frame_is_not_prose() {
        assert!(is_prose("Why does my Docker build hang?"));
        assert!(!is_prose("    at Module._compile (node:internal/modules/cjs/loader:1256:14)"));
    }
}
