//! From words to the terms of the index: folded and stemmed, less the commonest.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::HashSet;
use frostem::{Algorithm, Stemmer};
use unicode_normalization::char::decompose_canonical;

use crate::search::words::fold;

/// Tasks are written as prose, and its grammar tells no skill from another.
const STOP_WORDS: &str = "a about above after again against all am an and any are as at be because \
    been before being below between both but by can could did do does doing down during each few \
    for from further had has have having he her here hers herself him himself his how i if in into \
    is it its itself me more most my myself no nor not of off on once only or other ought our ours \
    ourselves out over own same she should so some such than that the their theirs them themselves \
    then there these they this those through to too under until up very was we were what when \
    where which while who whom why will with would you your yours yourself yourselves";

/// The term for a word, unless it is too common to tell skills apart.
pub(super) fn term(word: &str) -> Option<String> {
    static STOP: LazyLock<HashSet<&str>> = LazyLock::new(|| STOP_WORDS.split(' ').collect());
    let word = fold(word);
    let stem = || Stemmer::new(Algorithm::English).stem(&without_accents(&word)).into_owned();
    (!STOP.contains(&*word)).then(stem)
}

/// Only Latin letters lose theirs. In other scripts a mark often makes another word.
fn without_accents(word: &str) -> Cow<'_, str> {
    if word.is_ascii() {
        return word.into();
    }
    let mut plain = String::with_capacity(word.len());
    for letter in word.chars() {
        let mut base = None;
        decompose_canonical(letter, |part| _ = base.get_or_insert(part));
        // Unicode does not take these apart.
        match base.unwrap_or(letter) {
            'æ' => plain += "ae",
            'œ' => plain += "oe",
            'ß' => plain += "ss",
            'þ' => plain += "th",
            'đ' | 'ð' => plain.push('d'),
            'ħ' => plain.push('h'),
            'ı' => plain.push('i'),
            'ł' => plain.push('l'),
            'ø' => plain.push('o'),
            base => plain.push(if base.is_ascii() { base } else { letter }),
        }
    }
    plain.into()
}
