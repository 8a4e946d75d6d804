//! The words and markup of an index.

use crate::conversation::frame::{line, shorten, xml};
use crate::conversation::options::{IndexFormat, Style};
use crate::skill::Skill;

/// One skill's line, before its description is cut to length.
pub(in crate::conversation) struct Row<'a> {
    pub(super) name: &'a str,
    pub(super) description_length: usize,
    before: String,
    description: String,
    after: String,
}

impl<'a> Row<'a> {
    pub(in crate::conversation) fn new(skill: &'a Skill, style: &Style) -> Self {
        let (name, description) = (skill.name(), skill.description());
        let (before, description, after) = match style.format {
            IndexFormat::Markdown if description.is_empty() => {
                (format!("- {name}"), String::new(), "\n".to_owned())
            }
            IndexFormat::Markdown => (format!("- {name}: "), line(description), "\n".to_owned()),
            IndexFormat::Xml => {
                // Where there is a tool, it names the folder when the skill is loaded.
                let path = skill.path().filter(|_| style.paths && style.command.is_some());
                let location = path.map_or_else(String::new, |path| {
                    format!("<location>{}</location>", xml(&path.to_string_lossy()))
                });
                let before = format!("<skill><name>{name}</name><description>");
                (before, xml(description), format!("</description>{location}</skill>\n"))
            }
        };
        Self { name, description_length: description.chars().count(), before, description, after }
    }

    /// No less than the length of [`Self::render`].
    pub(super) fn length(&self, most: usize) -> usize {
        self.before.chars().count() + self.description_length.min(most) + self.after.chars().count()
    }

    pub(in crate::conversation) fn render(&self, most: usize) -> String {
        format!("{}{}{}", self.before, shorten(&self.description, most), self.after)
    }
}

/// A whole index, given its rows.
pub(super) fn around(rows: &str, left_out: usize, style: &Style) -> String {
    let lead = format!(
        "Skills hold instructions for particular tasks. When one fits the task, {} before you \
         start, and follow it.",
        load(style)
    );
    let list = match style.format {
        IndexFormat::Markdown => format!("## Skills\n\n{lead}\n\n{rows}"),
        IndexFormat::Xml => format!("{lead}\n\n<available_skills>\n{rows}</available_skills>\n"),
    };
    match left_out {
        0 => list.strip_suffix('\n').unwrap_or(&list).to_owned(),
        1 => format!("{list}\n1 more skill is not listed. To find it, {}.", search(style)),
        _ => format!(
            "{list}\n{left_out} more skills are not listed. To find one, {}.",
            search(style)
        ),
    }
}

/// An index with no rows.
pub(super) fn unlisted(count: usize, style: &Style) -> String {
    let (search, load) = (search(style), load(style));
    match count {
        0 => String::new(),
        1 => format!("1 skill is not listed. To find it, {search}; then {load}."),
        _ => format!("{count} skills are not listed. To find one, {search}; then {load}."),
    }
}

fn load(style: &Style) -> String {
    match &style.command {
        Some(command) => format!("run `{command} show --for-model NAME`"),
        None => format!("call `{}`", style.names.load),
    }
}

fn search(style: &Style) -> String {
    match &style.command {
        Some(command) => format!("run `{command} find --for-model QUERY`"),
        None => format!("call `{}`", style.names.search),
    }
}
