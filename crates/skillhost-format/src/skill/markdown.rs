//! What we take from a skill's body.

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};

/// The first paragraph of prose as written, on one line. Failing that, the first list item.
pub(super) fn first_paragraph(body: &str) -> Option<String> {
    let mut first_item = None;
    for (event, range) in Parser::new(body).into_offset_iter() {
        match event {
            Event::Start(Tag::Paragraph) => return Some(one_line(&body[range])),
            Event::Start(Tag::Item) if first_item.is_none() => first_item = Some(range),
            _ => {}
        }
    }
    let (_marker, item) = body[first_item?].trim().split_once(char::is_whitespace)?;
    Some(one_line(item))
}

fn one_line(text: &str) -> String {
    let lines = text.lines().map(|line| line.trim_start_matches(['>', ' ', '\t']).trim_end());
    lines.collect::<Vec<_>>().join(" ").trim().to_owned()
}

/// The text of the first `# Heading`.
pub(super) fn first_heading(body: &str) -> Option<String> {
    let heading: String = Parser::new(body)
        .skip_while(|e| !matches!(e, Event::Start(Tag::Heading { level: HeadingLevel::H1, .. })))
        .take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))))
        .filter_map(|event| match event {
            Event::Text(text) | Event::Code(text) => Some(text.into_string()),
            _ => None,
        })
        .collect();
    (!heading.is_empty()).then_some(heading)
}

/// The relative paths that a Markdown text links to.
#[doc(hidden)]
pub fn linked_paths(text: &str) -> Vec<String> {
    local_links(text).map(|(_, path)| path).collect()
}

/// The relative paths that the body links to, each with its offset in the body.
pub(super) fn local_links(body: &str) -> impl Iterator<Item = (usize, String)> {
    Parser::new(body).into_offset_iter().filter_map(|(event, range)| {
        let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event else {
            return None;
        };
        let path = dest_url.split(['#', '?']).next()?.trim_start_matches("./");
        let is_local = !path.is_empty() && !path.starts_with('/') && !path.contains([':', '@']);
        let is_template = path.contains(['{', '$', '<']);
        (is_local && !is_template).then(|| (range.start, path.replace("%20", " ")))
    })
}
