//! A Markdown page, as far as the tests look at it.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use skillhost_tests::checkout;
use walkdir::WalkDir;

#[derive(Default)]
pub struct Page {
    pub path: PathBuf,
    pub headings: Vec<String>,
    /// Where its links and images lead.
    pub links: Vec<String>,
    /// The text of its `console` blocks.
    pub sessions: Vec<String>,
}

impl Page {
    /// The pages at or beneath a path of the repository.
    pub fn all(path: &str) -> Vec<Self> {
        let files = WalkDir::new(checkout().join(path)).sort_by_file_name().into_iter();
        let files = files.map(|file| file.unwrap().into_path());
        let pages = files.filter(|file| file.extension().is_some_and(|ending| ending == "md"));
        pages.map(|file| Self::read(&file)).collect()
    }

    pub fn read(path: &Path) -> Self {
        let mut page = Self { path: path.to_owned(), ..Self::default() };
        let (source, mut text) = (fs::read_to_string(path).unwrap(), String::new());
        let mut is_console = false;
        for event in Parser::new_ext(&source, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::Start(Tag::CodeBlock(kind)) => {
                    is_console = kind == CodeBlockKind::Fenced("console".into());
                    text.clear();
                }
                Event::Text(part) | Event::Code(part) => text += &part,
                Event::End(TagEnd::Heading(_)) => page.headings.push(text.clone()),
                Event::End(TagEnd::CodeBlock) if is_console => page.sessions.push(text.clone()),
                _ => {}
            }
        }
        page
    }
}
