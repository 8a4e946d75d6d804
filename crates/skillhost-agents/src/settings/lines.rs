//! A list of lines, as git's ignore files are.

use serde_json::Value;

use super::document::{Document, Malformed};
use super::entry::{Entry, Step};

/// Each with its line ending.
struct Lines(Vec<String>);

pub(super) fn parse(text: &str) -> Result<Box<dyn Document>, Malformed> {
    Ok(Box::new(Lines(text.split_inclusive('\n').map(Into::into).collect())))
}

impl Document for Lines {
    fn value(&self) -> Value {
        self.0.iter().map(|line| line.trim_end()).collect()
    }

    fn insert(&mut self, entry: &Entry) -> Option<()> {
        self.0
            .last_mut()
            .into_iter()
            .filter(|last| !last.ends_with('\n'))
            .for_each(|last| last.push('\n'));
        self.0.push(format!("{}\n", entry.value.as_str()?));
        Some(())
    }

    fn remove(&mut self, path: &[Step]) -> Option<()> {
        let [Step::Index(index)] = path else { return None };
        (*index < self.0.len()).then(|| drop(self.0.remove(*index)))
    }
}

impl std::fmt::Display for Lines {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0.concat())
    }
}
