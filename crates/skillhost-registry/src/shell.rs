//! Commands for the user to paste into a shell.

/// One word of such a command. A stranger's lock or index may have chosen it.
pub(crate) fn quoted(word: &str) -> String {
    let is_plain = word.chars().all(|it| it.is_ascii_alphanumeric() || "-_./:@,+=".contains(it));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
