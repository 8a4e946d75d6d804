//! Files as people really save them.

use serde_json::{Value, json};
use skillhost::format::{Document, Limits, Naming, SkillFiles, normalize_name, with_name};
use skillhost_tests::World;

use crate::column;

const CLEAN: &str = "---\nname: refunds\ndescription: Rückgabe, 返金.\ndisable-model-invocation: true\n---\nCheck the date.\n";

fn contains(whole: &Value, part: &Value) -> bool {
    match part {
        Value::Object(fields) => fields.iter().all(|(key, part)| contains(&whole[key], part)),
        _ => whole == part,
    }
}

#[test]
fn awkward_files_give_their_right_results() {
    let cases: Vec<Value> = serde_json::from_str(include_str!("../fixtures/reading.json")).unwrap();
    for case in cases {
        let (world, id) = (World::new(), &case["id"]);
        for (path, text) in case["files"].as_object().unwrap() {
            world.write(format!(".agents/skills/{path}"), text.as_str().unwrap());
        }
        let list = world.json(&["list"]);
        assert_eq!(column(&list["skills"], "name"), column(&case["skills"], "name"), "{id}");
        for expected in case["skills"].as_array().unwrap() {
            let shown = world.json(&["show", expected["name"].as_str().unwrap()]);
            assert!(contains(&shown, expected), "{id}: {shown:#} lacks {expected:#}");
        }
        let severities = column(&list["diagnostics"], "severity");
        match case["diagnostic"].as_str() {
            Some(severity) => assert!(severities.iter().any(|s| s == severity), "{id}: {list:#}"),
            None => assert!(!severities.iter().any(|s| s == "error"), "{id}: {list:#}"),
        }
    }
}

#[test]
fn a_file_saved_on_windows_reads_like_a_clean_one() {
    // The long body makes discovery read the start of the file alone.
    for text in [CLEAN.to_owned(), CLEAN.to_owned() + &"More.\n".repeat(2000)] {
        let world = World::new();
        let shown = |bytes: &[u8]| {
            world.write(".agents/skills/refunds/SKILL.md", bytes);
            assert_eq!(world.json(&["list"])["diagnostics"], json!([]));
            world.json(&["show", "refunds"])
        };
        let clean = shown(text.as_bytes());
        assert_eq!(clean["description"], "Rückgabe, 返金.");
        let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let little: Vec<_> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<_> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [marked.as_bytes(), &little, &big] {
            assert_eq!(shown(bytes), clean);
        }
    }
}

#[test]
fn latin_1_is_named_as_the_cause() {
    let world = World::new();
    world.write(".agents/skills/cafe/SKILL.md", b"---\nname: cafe\ndescription: caf\xe9\n---\n");
    world.skill(".agents/skills/tone", "Be warm.", "");
    world.run(&["list"]).ok().says("tone").says("cafe/SKILL.md:3: not valid UTF-8");
}

#[test]
fn a_stray_nul_is_text_but_utf_16_with_no_mark_is_not() {
    let world = World::new();
    world.skill(".agents/skills/stray", "d", &format!("{}a\0b", "Line.\n".repeat(1000)));
    let unmarked: Vec<_> =
        "---\nname: wide\n---\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    world.write(".agents/skills/wide/SKILL.md", unmarked);
    world.run(&["list"]).ok().says("wide/SKILL.md:1: not valid UTF-8");
    world.run(&["show", "stray"]).ok().says("a\\u{0}b");
}

#[test]
fn names_are_normalised_and_bounded() {
    let normal = |name: &str| normalize_name(name);
    assert_eq!(normal("  Ｅxcel / XLSX_files! ").unwrap(), "excel-xlsx-files");
    assert_eq!(normal("हिन्दी").unwrap(), "हिन्दी");
    assert_eq!(normal(&format!("{}-b", "a".repeat(63))).unwrap(), "a".repeat(63));
    assert_eq!(normal(&"𠀀".repeat(64)).unwrap().len(), 200);
    assert_eq!(normal("../.."), None);
}

#[test]
fn a_digest_is_the_hash_of_the_sorted_file_hashes() {
    use sha2::{Digest, Sha256};
    let hash = |bytes: &[u8]| hex::encode(Sha256::digest(bytes));
    let mut files = SkillFiles::new("one\r\ntwo\r\n");
    files.insert("assets/logo.png", b"\0\r\n".to_vec(), false).unwrap();
    let lines =
        format!("{}  SKILL.md\n{}  assets/logo.png\n", hash(b"one\ntwo\n"), hash(b"\0\r\n"));
    assert_eq!(files.digest().to_string(), format!("sha256:{}", hash(lines.as_bytes())));
}

#[test]
fn renaming_keeps_a_closed_gate_and_beats_a_hidden_name() {
    for text in [
        "---\nname: old\n  disable-model-invocation: true\ndescription: d\n---\n",
        "---\rname: old\rdisable-model-invocation: true\rdescription: d\r---\r",
        "---\nname: old\n\"n\\x61me\": other\ndisable-model-invocation: true\ndescription: d\n---\n",
    ] {
        let renamed = with_name(text, "new", &Limits::default());
        let parsed = Document::parse(renamed.as_bytes(), Naming::Folder("a"), &Limits::default());
        let header = parsed.unwrap().header;
        assert_eq!((&*header.name, &*header.description, header.manual), ("new", "d", true));
    }
}

#[test]
fn renaming_changes_the_name_alone() {
    let text = "---\r\n# ours\r\nname: old\r\ndescription: d\r\n---\r\nname: old\r\n";
    assert_eq!(
        with_name(text, "new", &Limits::default()),
        text.replacen("name: old", "name: new", 1)
    );
}
