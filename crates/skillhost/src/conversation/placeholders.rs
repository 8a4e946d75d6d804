//! Fills in a body's arguments and folder, by Claude Code's rules. Inline commands stay text.

const FOLDER: [&str; 2] = ["${CLAUDE_SKILL_DIR}", "{baseDir}"];

pub(super) struct Placeholders<'a> {
    pub(super) folder: &'a str,
    /// With none, as when a model loads the skill, their placeholders stay as written.
    pub(super) arguments: Option<&'a str>,
    /// The names that the skill gives to its positional arguments.
    pub(super) names: &'a [String],
}

impl Placeholders<'_> {
    /// The body filled in, or `None` if that takes more than `most` bytes.
    pub(super) fn fill(&self, body: &str, most: usize) -> Option<String> {
        let all = self.arguments.unwrap_or_default().trim();
        let words = split(all);
        let (mut filled, mut rest, mut is_taken) = (String::new(), body, false);
        while let Some(start) = rest.find(['$', '{']) {
            let (before, from) = rest.split_at(start);
            filled += before;
            let is_escaped = before.ends_with('\\') && !before.ends_with("\\\\");
            let folder = FOLDER.iter().find(|placeholder| from.starts_with(**placeholder));
            let (length, value) = match (folder, self.argument(from, all, &words)) {
                (Some(placeholder), _) => (placeholder.len(), Some(self.folder)),
                (None, Some((length, _))) if is_escaped => {
                    filled.pop();
                    (length, None)
                }
                (None, Some((length, value))) => {
                    is_taken |= value.is_some();
                    (length, value)
                }
                (None, None) => (1, None),
            };
            filled += value.unwrap_or(&from[..length]);
            rest = &from[length..];
            if filled.len() > most {
                return None;
            }
        }
        filled += rest;
        if !is_taken && !all.is_empty() {
            filled = format!("{}\n\nARGUMENTS: {all}", filled.trim_end());
        }
        (filled.len() <= most).then_some(filled)
    }

    /// The length of the argument placeholder that starts `text`, and its value if it has one.
    fn argument<'a>(
        &self,
        text: &str,
        all: &'a str,
        words: &'a [String],
    ) -> Option<(usize, Option<&'a str>)> {
        self.arguments?;
        let after = text.strip_prefix('$')?;
        let word = leading(after, |c| c.is_alphanumeric() || c == '_');
        let nth = |digits: &str| words.get(digits.parse::<usize>().ok()?).map(String::as_str);
        if word == "ARGUMENTS" {
            let inside = after.strip_prefix("ARGUMENTS[").unwrap_or_default();
            let digits = leading(inside, |c| c.is_ascii_digit());
            return Some(if !digits.is_empty() && inside[digits.len()..].starts_with(']') {
                ("$ARGUMENTS[]".len() + digits.len(), nth(digits))
            } else {
                ("$ARGUMENTS".len(), Some(all))
            });
        }
        if !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit()) {
            // `$1,000` and `$0.25` are money.
            let fraction = after[word.len()..].strip_prefix(['.', ',']);
            let is_amount =
                fraction.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
            return (!is_amount).then(|| (1 + word.len(), nth(word)));
        }
        let is_here = |name: &str| {
            let rest = after.strip_prefix(name).filter(|_| !name.is_empty());
            rest.is_some_and(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_'))
        };
        let named = self.names.iter().enumerate().filter(|(_, name)| is_here(name));
        let (position, name) = named.max_by_key(|(_, name)| name.len())?;
        Some((1 + name.len(), Some(words.get(position).map_or("", String::as_str))))
    }
}

/// Splits with a shell's quoting, but `#42` is no comment, and a lone apostrophe is no error.
fn split(arguments: &str) -> Vec<String> {
    match shlex::split(&arguments.replace('#', "\0")) {
        Some(words) => words.iter().map(|word| word.replace('\0', "#")).collect(),
        None => arguments.split_whitespace().map(Into::into).collect(),
    }
}

fn leading(text: &str, is_part: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|c| !is_part(c)).unwrap_or(text.len())]
}
