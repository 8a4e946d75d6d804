//! Splits text into words, also where it is written without spaces.

use std::borrow::Cow;

use unicode_normalization::char::is_combining_mark;

/// Longer runs are hashes and encoded data, which nobody searches for.
const LONGEST_WORD_BYTES: usize = 64;

/// The runs of letters and digits in a text, as written.
///
/// Chinese, Japanese, Korean and Thai give each character and each pair of neighbours, which finds
/// their words without a dictionary.
#[derive(Clone)]
pub(super) struct Words<'a> {
    rest: &'a str,
    pair: Option<&'a str>,
}

impl<'a> Words<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { rest: text, pair: None }
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        if let Some(pair) = self.pair.take() {
            return Some(pair);
        }
        if let Some((word, rest)) = ascii_word(self.rest) {
            self.rest = rest;
            return Some(word);
        }
        loop {
            let text = &self.rest[self.rest.find(char::is_alphanumeric)?..];
            let length = match unspaced_length(text) {
                Some(first) => {
                    self.pair = unspaced_length(&text[first..]).map(|next| &text[..first + next]);
                    first
                }
                None => spaced_length(text),
            };
            self.rest = &text[length..];
            if length <= LONGEST_WORD_BYTES {
                return Some(&text[..length]);
            }
        }
    }
}

/// The start of a text, up to the end of its first `words` words.
pub(super) fn start(text: &str, words: usize) -> &str {
    let mut reader = Words::new(text);
    reader.by_ref().take(words).for_each(drop);
    &text[..text.len() - reader.rest.len()]
}

/// Shows each two neighbouring words, folded, with none dropped or stemmed.
pub(super) fn each_phrase(text: &str, mut show: impl FnMut(&str)) {
    let mut phrase = String::new();
    for word in Words::new(text) {
        let second = phrase.len();
        phrase.push_str(&fold(word));
        if second > 0 {
            show(&phrase);
        }
        phrase.drain(..second);
        phrase.push(' ');
    }
}

/// The first word and what follows it, if bytes alone can tell. That is so for nearly every word, and
/// far quicker.
fn ascii_word(text: &str) -> Option<(&str, &str)> {
    let start = text.bytes().position(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())?;
    let bytes = &text.as_bytes()[start..];
    let length = bytes.iter().position(|byte| !byte.is_ascii_alphanumeric())?;
    let is_whole = (2..=LONGEST_WORD_BYTES).contains(&length) && bytes[length].is_ascii();
    is_whole.then(|| text[start..].split_at(length))
}

/// The bytes of the first word. A lone letter keeps a `++` or `#`, which tell languages apart.
fn spaced_length(text: &str) -> usize {
    let length = text.find(|character| !is_in_word(character)).unwrap_or(text.len());
    let sign = ["++", "#"].into_iter().find(|sign| length == 1 && text[1..].starts_with(sign));
    length + sign.map_or(0, str::len)
}

/// The bytes of the first character and its marks, if it is of a script without spaces.
fn unspaced_length(text: &str) -> Option<usize> {
    let marks = text.strip_prefix(is_unspaced)?;
    Some(text.len() - marks.trim_start_matches(is_mark).len())
}

fn is_in_word(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_alphanumeric();
    }
    (character.is_alphanumeric() || is_mark(character)) && !is_unspaced(character)
}

fn is_mark(character: char) -> bool {
    // The two voicing marks of half-width katakana are letters to Unicode.
    is_combining_mark(character) || matches!(character, '\u{FF9E}' | '\u{FF9F}')
}

fn is_unspaced(character: char) -> bool {
    let is_in_script = matches!(character,
        '\u{0E00}'..='\u{0EFF}' // Thai and Lao
        | '\u{3005}'..='\u{30FF}' // Kana
        | '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{3FFFF}' // Han
        | '\u{AC00}'..='\u{D7AF}' // Hangul, which joins particles to its words
        | '\u{FF66}'..='\u{FF9D}' // Half-width katakana
    );
    is_in_script && character.is_alphanumeric()
}

/// One spelling for a word's cases and widths.
pub(super) fn fold(word: &str) -> Cow<'_, str> {
    use unicode_normalization::UnicodeNormalization;
    if !word.is_ascii() {
        word.nfkc().collect::<String>().to_lowercase().into()
    } else if word.bytes().any(|byte| byte.is_ascii_uppercase()) {
        word.to_ascii_lowercase().into()
    } else {
        word.into()
    }
}
