//! The patterns of `rules.toml`, and how a text is searched for them.
//!
//! One pass finds the words that any rule needs. Only the lines with such a word are matched
//! against that rule, and no scan waits for a rule that its text does not call for.

use std::collections::{BTreeMap, HashSet};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{LazyLock, OnceLock};
use std::thread;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use memchr::memchr_iter;
use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;
use skillhost_format::{FindingCode, FindingSeverity};

use super::file::{Notes, quoted};

#[expect(clippy::expect_used, reason = "the rules are built in, and a test loads them")]
static RULES: LazyLock<Rules> =
    LazyLock::new(|| Rules::parse(include_str!("rules.toml")).expect("the rules should load"));

/// What a text is. One file may be several of these.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Place {
    /// Any file that is text.
    Text,
    Prose,
    Script,
    Shell,
    /// One entry of `allowed-tools`.
    Tool,
}

struct Rules {
    rules: Vec<Rule>,
    parts: BTreeMap<String, String>,
    words: AhoCorasick,
    /// The rule that each word belongs to.
    owners: Vec<usize>,
}

/// `rules.toml` explains the keys.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    code: FindingCode,
    message: String,
    #[serde(rename = "in")]
    places: Vec<Place>,
    words: Vec<Word>,
    pattern: String,
    near: Option<String>,
    unless: Option<String>,
    #[serde(default)]
    reach: usize,
    #[cfg_attr(not(test), expect(dead_code, reason = "the examples are for the tests"))]
    matches: Vec<String>,
    #[cfg_attr(not(test), expect(dead_code, reason = "the examples are for the tests"))]
    misses: Vec<String>,
    #[serde(skip)]
    compiled: [OnceLock<Regex>; 3],
}

/// Bytes stand for the start of a range of characters.
#[derive(Deserialize)]
#[serde(untagged)]
enum Word {
    Text(String),
    Bytes(Vec<u8>),
}

/// Notes what the rules for these places find in a text, which begins at `first_line` of its file.
pub(super) fn apply(text: &str, places: &[Place], first_line: usize, notes: &mut Notes) {
    RULES.search(text, first_line, notes, |rule| rule.places.iter().any(|it| places.contains(it)));
}

/// Compiles rules on another thread for as long as `fetch` takes, since that mostly waits.
pub(crate) fn prepare_during<T>(fetch: impl FnOnce() -> T) -> T {
    let is_over = AtomicBool::new(false);
    let prepare = || {
        let rules = RULES.rules.iter().take_while(|_| !is_over.load(Relaxed));
        rules.for_each(|rule| _ = RULES.pattern(rule));
    };
    thread::scope(|scope| {
        // Without a thread, the scan compiles what it needs.
        _ = thread::Builder::new().spawn_scoped(scope, prepare);
        let fetched = fetch();
        is_over.store(true, Relaxed);
        fetched
    })
}

impl Rules {
    fn parse(text: &str) -> Result<Self, Box<dyn std::error::Error>> {
        #[derive(Deserialize)]
        struct Written {
            parts: BTreeMap<String, String>,
            rule: Vec<Rule>,
        }
        let Written { parts, rule: rules } = toml::from_str(text)?;
        let (owners, words): (Vec<_>, Vec<_>) = (rules.iter().enumerate())
            .flat_map(|(index, rule)| rule.words.iter().map(move |word| (index, word.bytes())))
            .unzip();
        // For this many words the crate would choose a smaller and much slower automaton.
        let mut builder = AhoCorasick::builder();
        let words =
            builder.kind(Some(AhoCorasickKind::DFA)).ascii_case_insensitive(true).build(words)?;
        Ok(Self { rules, parts, words, owners })
    }

    fn search(
        &self,
        text: &str,
        first_line: usize,
        notes: &mut Notes,
        applies: impl Fn(&Rule) -> bool,
    ) {
        let lines = Lines::new(text, first_line);
        let applies: Vec<_> = self.rules.iter().map(applies).collect();
        let mut hits = vec![Vec::new(); self.rules.len()];
        let mut line = 0;
        for word in self.words.find_overlapping_iter(text) {
            while lines.end(line) < word.end() {
                line += 1;
            }
            let rule = self.owners[word.pattern()];
            if applies[rule] && hits[rule].last() != Some(&line) {
                hits[rule].push(line);
            }
        }
        for (rule, hits) in self.rules.iter().zip(hits).filter(|(_, hits)| !hits.is_empty()) {
            if rule.code.severity() == FindingSeverity::Note {
                self.list_values(rule, &lines, &hits, notes);
            } else {
                self.mark_lines(rule, &lines, &hits, notes);
            }
        }
    }

    /// A note is about a value, such as a host, wherever in the file that stands.
    fn list_values(&self, rule: &Rule, lines: &Lines, hits: &[usize], notes: &mut Notes) {
        let is_variable = rule.code == FindingCode::Environment;
        let is_shell = is_variable && rule.places.contains(&Place::Shell);
        let own = if is_shell { assigned_variables(lines.text) } else { HashSet::new() };
        for &line in hits {
            let text = lines.between(line, line);
            for (offset, value) in found(self.pattern(rule), text) {
                if !own.contains(value) {
                    let value = if is_variable { value.into() } else { value.to_lowercase() };
                    let message = rule.message.replace("{}", &quoted(&value));
                    let number = lines.number_at(lines.start(line) + offset);
                    notes.add(rule.code, number, value.as_bytes(), message);
                }
            }
        }
    }

    /// Any other finding is about whole lines, so that an acceptance ends when they change.
    fn mark_lines(&self, rule: &Rule, lines: &Lines, hits: &[usize], notes: &mut Notes) {
        // Each line is searched a bounded number of times, however many words and matches it has.
        let mut next = 0;
        for &hit in hits {
            let around = (hit.saturating_sub(rule.reach), lines.last().min(hit + rule.reach));
            let (from, to) = if rule.near.is_some() { (hit, hit) } else { around };
            let from = from.max(next);
            if from > hit {
                continue;
            }
            let Some((offset, value)) = found(self.pattern(rule), lines.between(from, to)).next()
            else {
                continue;
            };
            let start = lines.start(from) + offset;
            let (first, last) = (lines.at(start), lines.at(start + value.len() - 1));
            next = last + 1;
            let mut matched = lines.between(first, last).trim().to_owned();
            let unless = rule.unless.as_ref().map(|it| self.compiled(&rule.compiled[1], it));
            if unless.is_some_and(|unless| unless.is_match(matched.as_bytes())) {
                continue;
            }
            if let Some(near) = &rule.near {
                let near = self.compiled(&rule.compiled[2], near);
                let Some(other) = near.find(lines.between(around.0, around.1).as_bytes()) else {
                    continue;
                };
                let other = lines.at(lines.start(around.0) + other.start());
                matched += lines.between(other, other).trim();
            }
            let message = rule.message.replace("{}", &quoted(value.trim_end_matches(['`', ';'])));
            notes.add(rule.code, lines.number_at(start), matched.as_bytes(), message);
        }
    }

    fn pattern<'a>(&self, rule: &'a Rule) -> &'a Regex {
        self.compiled(&rule.compiled[0], &rule.pattern)
    }

    #[expect(clippy::expect_used, reason = "the rules are built in, and a test compiles them")]
    fn compiled<'a>(&self, cell: &'a OnceLock<Regex>, pattern: &str) -> &'a Regex {
        cell.get_or_init(|| {
            // A part may use those that come before it in the alphabet.
            let pattern =
                self.parts.iter().rev().fold(pattern.to_owned(), |pattern, (name, part)| {
                    pattern.replace(&format!("%{name}%"), &format!("(?:{part})"))
                });
            let mut builder = RegexBuilder::new(&pattern);
            builder.unicode(false).case_insensitive(true).ignore_whitespace(true).multi_line(true);
            builder.build().expect("the rule should compile")
        })
    }
}

/// The offset and the text of each match. In a pattern with groups, that is the first group that
/// took part, and a match in which none did is passed over.
fn found<'a>(pattern: &'a Regex, text: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
    // Finding groups is several times slower, and most lines have no match.
    let searched = if pattern.is_match(text.as_bytes()) { text } else { "" };
    pattern.captures_iter(searched.as_bytes()).filter_map(move |groups| {
        let group = groups.iter().skip(usize::from(groups.len() > 1)).flatten().next()?;
        let start = text.floor_char_boundary(group.start());
        let value = &text[start..text.ceil_char_boundary(group.end())];
        (!value.is_empty()).then_some((start, value))
    })
}

/// The variables that a shell text sets itself, and so does not take from its environment.
fn assigned_variables(text: &str) -> HashSet<&str> {
    fn assigned(line: &str) -> Option<&str> {
        let is_keyword = |word: &&str| {
            matches!(*word, "export" | "local" | "readonly" | "declare" | "if" | "while")
                || word.starts_with('-')
        };
        let mut words = line.split_whitespace().skip_while(is_keyword);
        match words.next()? {
            "for" | "read" => words.find(|word| !word.starts_with('-')),
            // `PORT=${PORT:-80}` does read it.
            word => word.split_once('=').map(|(name, _)| name).filter(|name| {
                !line.contains(&format!("${name}")) && !line.contains(&format!("${{{name}"))
            }),
        }
    }
    text.lines().filter_map(assigned).collect()
}

impl Word {
    fn bytes(&self) -> &[u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Bytes(bytes) => bytes,
        }
    }
}

/// A text's lines as a shell reads them: one that is continued goes on in the next.
struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
    /// The number in its file of the text's first line, and the offset after each line break.
    first_line: usize,
    breaks: Vec<usize>,
}

impl<'a> Lines<'a> {
    fn new(text: &'a str, first_line: usize) -> Self {
        let (mut starts, mut breaks, mut offset) = (vec![0], Vec::new(), 0);
        let unended = (!text.ends_with('\n')).then_some(text.len());
        for end in memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1).chain(unended) {
            let line = text[std::mem::replace(&mut offset, end)..end].trim_ascii();
            breaks.push(offset);
            // A row of a Markdown table ends in a bar too, and so does the start of a YAML block.
            let ends_in_pipe =
                line.ends_with('|') && !line.starts_with('|') && !line.ends_with(": |");
            if offset < text.len() && !line.ends_with('\\') && !ends_in_pipe {
                starts.push(offset);
            }
        }
        Self { text, starts, first_line, breaks }
    }

    fn last(&self) -> usize {
        self.starts.len() - 1
    }

    fn start(&self, line: usize) -> usize {
        self.starts[line]
    }

    fn end(&self, line: usize) -> usize {
        self.starts.get(line + 1).copied().unwrap_or(self.text.len())
    }

    fn number_at(&self, offset: usize) -> usize {
        self.first_line + self.breaks.partition_point(|after| *after <= offset)
    }

    fn at(&self, offset: usize) -> usize {
        self.starts.partition_point(|start| *start <= offset) - 1
    }

    fn between(&self, first: usize, last: usize) -> &'a str {
        &self.text[self.start(first)..self.end(last)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rule_finds_its_examples_and_no_others() {
        let mut wrong = Vec::new();
        for rule in &RULES.rules {
            assert!(!rule.matches.is_empty() && !rule.misses.is_empty(), "{}", rule.message);
            for (examples, is_expected) in [(&rule.matches, true), (&rule.misses, false)] {
                for example in examples {
                    let mut notes = Notes::new("skill", "file");
                    RULES.search(example, 1, &mut notes, |other| std::ptr::eq(other, rule));
                    if notes.findings.is_empty() == is_expected {
                        wrong.push((&rule.message, example, is_expected));
                    }
                }
            }
            for (cell, pattern) in rule.compiled[1..].iter().zip([&rule.unless, &rule.near]) {
                pattern.iter().for_each(|pattern| _ = RULES.compiled(cell, pattern));
            }
        }
        assert!(wrong.is_empty(), "{wrong:#?}");
    }
}
