//! Facts that were recorded from each released binary, in `recorded/VERSION/`.
//!
//! A test states what it observes as lines of text. Every recorded line must be among them, so an
//! addition passes, and a removal or a change fails.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::{env, fs};

use serde_json::Value;
use skillhost_tests::{Run, World, checkout};

pub type Facts = BTreeSet<String>;

/// Names a released binary, whose facts are then written down instead of being checked.
const RECORD: &str = "SKILLHOST_RECORD";

/// Keys whose values a program compares with fixed words.
const ENUMERATED: [&str; 9] =
    ["action", "code", "kind", "origin", "placement", "reason", "severity", "state", "type"];

/// The `skillhost` to observe.
pub fn binary() -> PathBuf {
    env::var_os(RECORD).map_or_else(skillhost_tests::binary, PathBuf::from)
}

pub fn keeps(subject: &str, observed: &Facts) {
    let (recorded, file) = (checkout().join("tests/released/recorded"), format!("{subject}.txt"));
    if env::var_os(RECORD).is_some() {
        let run = Run::of(World::new().program(binary()).arg("--version")).ok();
        let folder = recorded.join(run.stdout.split_whitespace().last().unwrap());
        let lines: String = observed.iter().map(|fact| format!("{fact}\n")).collect();
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(&file), lines).unwrap();
    }
    let releases = fs::read_dir(recorded).unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> = releases.map(|folder| folder.join(&file)).filter(|f| f.exists()).collect();
    assert!(!files.is_empty(), "no release has a {file}");
    for file in files {
        let text = fs::read_to_string(&file).unwrap();
        let lost: Vec<_> = text.lines().filter(|fact| !observed.contains(*fact)).collect();
        assert!(lost.is_empty(), "no longer true, of {}:\n{}", file.display(), lost.join("\n"));
    }
}

/// States the type of `value` and of everything in it, as in `SUBJECT.skills[].name is a string`.
pub fn shape(subject: &str, value: &Value, facts: &mut Facts) {
    let kind = match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(number) if number.is_f64() => "a fraction",
        Value::Number(_) => "an integer",
        Value::String(word)
            if ENUMERATED.iter().any(|key| subject.ends_with(&format!(".{key}"))) =>
        {
            &format!("{word:?}")
        }
        Value::String(_) => "a string",
        Value::Array(items) => {
            items.iter().for_each(|item| shape(&format!("{subject}[]"), item, facts));
            "an array"
        }
        Value::Object(fields) => {
            fields.iter().for_each(|(key, field)| shape(&format!("{subject}.{key}"), field, facts));
            "an object"
        }
    };
    facts.insert(format!("{subject} is {kind}"));
}
