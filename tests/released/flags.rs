//! Every command, argument and flag that `--help` lists.

use skillhost_tests::{Run, World};

use crate::record::{Facts, binary, keeps};

#[test]
fn every_released_command_and_flag_is_still_there() {
    let mut facts = Facts::new();
    describe(&World::new(), &[], &mut facts);
    keeps("flags", &facts);
}

fn describe(world: &World, command: &[&str], facts: &mut Facts) {
    let help = Run::of(world.program(binary()).args(command).arg("-h")).ok().stdout;
    let name = [&["skillhost"], command].concat().join(" ");
    facts.insert(name.clone());
    // Each section is a heading and its entries. The summary and the usage line have no heading.
    for (heading, entries) in help.split("\n\n").filter_map(|section| section.split_once(":\n")) {
        for (position, entry) in unwrap(entries).iter().enumerate() {
            let (syntax, text) = entry.split_once("  ").unwrap_or((entry, ""));
            let subjects = if heading.to_lowercase().contains("commands") {
                if syntax != "help" {
                    describe(world, &[command, &[syntax]].concat(), facts);
                }
                continue;
            } else if heading == "Arguments" {
                vec![format!("argument {}", position + 1)]
            } else if !syntax.starts_with('-') {
                // An example.
                continue;
            } else {
                let flags = syntax.split([',', ' ', '[', '.']).filter(|word| word.starts_with('-'));
                flags.map(str::to_owned).collect()
            };
            for subject in subjects {
                let traits = traits(syntax, text);
                facts.extend(traits.iter().map(|it| format!("{name}: {subject} {it}")));
            }
        }
    }
}

/// One line for each entry, however the text was wrapped.
fn unwrap(section: &str) -> Vec<String> {
    let mut entries: Vec<String> = Vec::new();
    for line in section.lines() {
        // An entry is indented by two spaces, or by six if it is a flag with no short form.
        match entries.last_mut().filter(|_| line.starts_with("       ")) {
            Some(entry) if entry.contains("  ") => *entry += &format!(" {}", line.trim()),
            Some(entry) => *entry += &format!("  {}", line.trim()),
            None => entries.push(line.trim().to_owned()),
        }
    }
    entries
}

/// What a caller can rely on, in words that stay true if the command comes to accept more.
fn traits(syntax: &str, text: &str) -> Vec<String> {
    let mut traits = Vec::new();
    if syntax.contains(['<', '[']) {
        traits.push("takes a value".to_owned());
    }
    if syntax.contains('[') || !syntax.contains('<') {
        traits.push("needs no value".to_owned());
    }
    if syntax.ends_with("...") {
        traits.push("repeats".to_owned());
    }
    // Notes such as `[default: 10]` and `[possible values: bash, zsh]`.
    let notes = text.split('[').skip(1).filter_map(|rest| rest.split(']').next()?.split_once(": "));
    for (label, values) in notes {
        let label = label.replace("aliases", "alias");
        traits.extend(values.split(", ").map(|value| format!("{label}: {value}")));
    }
    traits
}
