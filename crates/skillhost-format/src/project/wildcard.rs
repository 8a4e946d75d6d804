//! Patterns in which only `*` and `?` are special.

use glob::Pattern;

pub(super) fn matches_wildcards(pattern: &str, text: &str) -> bool {
    // To a glob, brackets are special too, and so are two stars in a row.
    let mut glob = String::with_capacity(pattern.len());
    for character in pattern.chars() {
        match character {
            '[' | ']' => glob.extend(['[', character, ']']),
            '*' if glob.ends_with('*') => {}
            _ => glob.push(character),
        }
    }
    Pattern::new(&glob).is_ok_and(|glob| glob.matches(text))
}

#[cfg(test)]
mod tests {
    use super::matches_wildcards;

    #[test]
    fn only_stars_and_question_marks_are_special() {
        for (pattern, text) in
            [("a**c", "abbc"), ("caf?", "café"), ("[::1]:*", "[::1]:80"), ("*", "")]
        {
            assert!(matches_wildcards(pattern, text), "{pattern}");
        }
        assert!(!matches_wildcards("[ab]", "a") && !matches_wildcards("a?", "a"));
    }
}
