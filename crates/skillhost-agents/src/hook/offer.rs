//! Telling the model of the few skills that fit a prompt.

use std::path::PathBuf;

use skillhost::Skill;
use skillhost::format::{SKILL_FILE, printable};

use super::call::Call;
use super::chat::{Chat, Fact};
use super::loads;
use crate::adapters::{Answer, Load};
use crate::error::Result;
use crate::listing::Obstacle;
use crate::switches::List;

/// In bytes, which no way of counting characters exceeds.
pub(super) const MOST_BYTES: usize = 2_500;
const HEADING: &str = "These skills may fit this request. If one does, load it before you start; if none does, ignore them.";

pub(super) fn answer(call: &Call, prompt: &str, starts: &[Load]) -> Result<Answer> {
    let catalog = call.catalog()?;
    let hits = catalog.suggest(prompt)?;
    if hits.is_empty() && starts.is_empty() {
        return Ok(Answer::default());
    }
    let mut chat = call.chat();
    loads::count(call, &catalog, &mut chat, starts);
    let is_given = |skill: &Skill| catalog.always().iter().any(|name| name == skill.name());
    let skills = hits.iter().map(|hit| &hit.skill).filter(|skill| !is_given(skill));
    Ok(Answer { context: offer(call, &mut chat, HEADING, skills, true), ..Answer::default() })
}

/// Offers those of the skills that are news to the chat. `is_listed` is false if they came too late
/// for the agent's own list.
pub(super) fn offer<'a>(
    call: &Call,
    chat: &mut Chat,
    heading: &str,
    skills: impl Iterator<Item = &'a Skill>,
    is_listed: bool,
) -> String {
    let is_known = |name| chat.knows(Fact::Offered, name) || chat.knows(Fact::Loaded, name);
    let skills: Vec<_> = skills.filter(|skill| !is_known(skill.name())).collect();
    if skills.is_empty() {
        return String::new();
    }
    let list = List::of(call.adapter, call.site);
    let line = |skill: &'a Skill| {
        let how = match list.find(skill) {
            Err(Obstacle::SwitchedOff) => return None,
            Ok(listed) if is_listed => call.adapter.how_to_load(&listed),
            _ => format!("read {}", file_of(call, skill)?.display()),
        };
        Some(Line { name: skill.name(), description: inert(skill.description()), how: inert(&how) })
    };
    let mut lines: Vec<_> = skills.into_iter().filter_map(line).collect();
    let text = fit(heading, &mut lines);
    for line in &lines {
        chat.note(Fact::Offered, line.name);
    }
    text
}

pub(super) fn file_of(call: &Call, skill: &Skill) -> Option<PathBuf> {
    let of_plugin = || Some(call.or_log(skill.folder())??.join(SKILL_FILE));
    skill.path().map(PathBuf::from).or_else(of_plugin)
}

struct Line<'a> {
    name: &'a str,
    description: String,
    how: String,
}

impl Line<'_> {
    fn text(&self, room: usize) -> String {
        format!(
            "\n- {}: {}\n  To load it, {}",
            self.name,
            shorten(&self.description, room),
            self.how
        )
    }
}

/// Shortens the longest descriptions until all fits. Lines are dropped, from the end, only if their
/// names and paths alone are too long.
fn fit(heading: &str, lines: &mut Vec<Line>) -> String {
    let bare =
        |lines: &[Line]| heading.len() + lines.iter().map(|line| line.text(0).len()).sum::<usize>();
    lines.retain(|line| bare(std::slice::from_ref(line)) <= MOST_BYTES);
    while bare(lines) > MOST_BYTES {
        lines.pop();
    }
    if lines.is_empty() {
        return String::new();
    }
    let taken =
        |room: usize| lines.iter().map(|line| line.description.len().min(room)).sum::<usize>();
    let spare = MOST_BYTES - bare(lines);
    let room = (0..=spare).rfind(|&room| taken(room) <= spare).unwrap_or(0);
    lines.iter().fold(heading.to_owned(), |text, line| text + &line.text(room))
}

/// At most `most` bytes, ending in `…` if any were dropped.
fn shorten(text: &str, most: usize) -> String {
    if text.len() <= most {
        return text.to_owned();
    }
    let Some(end) = most.checked_sub('…'.len_utf8()) else { return String::new() };
    let kept = &text[..text.floor_char_boundary(end)];
    let word_end = kept.rfind(' ').filter(|space| kept.len() - space <= 16);
    format!("{}…", &kept[..word_end.unwrap_or(kept.len())])
}

/// A stranger's text on one line, which can neither start an entry nor close the agent's own tags.
pub(super) fn inert(text: &str) -> String {
    printable(text)
        .replace(|it: char| it.is_whitespace(), " ")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(description: &str, how: &str) -> Line<'static> {
        Line { name: "name", description: description.into(), how: how.into() }
    }

    #[test]
    fn short_descriptions_leave_their_room_to_long_ones() {
        let mut lines = vec![
            line("Short.", "a"),
            line(&"語".repeat(2_000), "b"),
            line(&"word ".repeat(900), "c"),
        ];
        let text = fit(HEADING, &mut lines);
        assert_eq!(lines.len(), 3);
        assert!((MOST_BYTES - 30..=MOST_BYTES).contains(&text.len()), "{}", text.len());
        assert!(text.contains(": Short.\n") && text.contains("語…\n") && text.contains("word…\n"));
    }

    #[test]
    fn a_path_that_cannot_fit_costs_only_its_own_line() {
        let mut lines = vec![line("First.", &"x".repeat(MOST_BYTES)), line("Second.", "b")];
        assert_eq!(fit("Heading", &mut lines), "Heading\n- name: Second.\n  To load it, b");
    }
}
