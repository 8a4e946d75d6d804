use serde_json::json;
use skillhost::{Conversation, InlineSkill};
use skillhost_tests::World;

use crate::support::*;

fn with_files(files: &[(&str, &[u8])], page_size: usize) -> Conversation {
    let skill = InlineSkill::new("api", "An API.", "");
    let skill = files.iter().fold(skill, |skill, (path, bytes)| skill.file(*path, *bytes));
    chat(&catalog([skill]), options().page_size(page_size))
}

#[test]
fn a_reference_is_found_by_path_or_by_its_bare_name() {
    let files: [(_, &[u8]); 2] =
        [("references/Auth.md", b"Use a token."), ("scripts/auth.sh", b"")];
    let mut chat = with_files(&files, 100);
    for path in ["references/Auth.md", "./references/Auth.md", "Auth.md", "auth", "references/auth"]
    {
        let expected =
            "<skill_file name=\"api\" path=\"references/Auth.md\">\nUse a token.\n</skill_file>";
        assert_eq!(read(&mut chat, "api", path).text, expected, "{path}");
    }
}

#[test]
fn an_ambiguous_name_is_answered_with_the_choices() {
    let mut chat = with_files(&[("v1/auth.md", b"one"), ("v2/auth.md", b"two")], 100);
    let outcome = read(&mut chat, "api", "auth");
    assert!(outcome.is_error);
    assert_has(&outcome.text, "did you mean `v1/auth.md` or `v2/auth.md`?");
}

#[test]
fn the_pages_of_a_long_file_add_up_to_it() {
    let text = "первая строка\n".repeat(40) + &"長".repeat(250) + "\nend\n";
    let mut chat = with_files(&[("long.md", text.as_bytes())], 100);
    let mut page = |page: usize| {
        call(&mut chat, "read_skill_file", json!({"name": "api", "path": "long.md", "page": page}))
    };
    assert!(
        page(1).text.ends_with("строка\n</skill_file>\nPage 1 of 9. For more, ask for page 2.")
    );
    let inner = |text: &str| {
        text.split_once(">\n").unwrap().1.split_once("</skill_file>").unwrap().0.replace('\n', "")
    };
    let whole: String = (1..=9).map(|number| inner(&page(number).text)).collect();
    assert_eq!(whole, text.replace('\n', ""));
    assert_eq!(page(10).text, "`long.md` has no page 10; its last is 9");
    assert!(page(0).is_error && page(usize::MAX).is_error);
}

#[test]
fn a_binary_file_is_described() {
    let mut chat = with_files(&[("logo.png", b"\x89PNG\r\n\x1a\n\0\0")], 100);
    let outcome = read(&mut chat, "api", "logo.png");
    assert_has(&outcome.text, "`logo.png` is a binary file of 10 bytes");
    assert!(!outcome.is_error);
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let utf16: Vec<_> = "\u{FEFF}é\r\nb\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in ["é\nb\n".as_bytes(), "\u{FEFF}é\r\nb\r\n".as_bytes(), &utf16] {
        let mut chat = with_files(&[("a.md", bytes)], 100);
        assert_has(&read(&mut chat, "api", "a.md").text, "\">\né\nb\n</skill_file>");
    }
}

#[test]
fn a_long_list_of_files_is_cut_in_a_load_and_whole_on_request() {
    let paths: Vec<_> = (0..150).map(|number| format!("data/deep/{number:03}.csv")).collect();
    let mut files: Vec<(_, &[u8])> = paths.iter().map(|path| (path.as_str(), &b""[..])).collect();
    files.push(("usage.md", b""));
    let mut chat = with_files(&files, 20_000);
    let loaded = load(&mut chat, "api").text;
    assert_has(&loaded, "<file>usage.md</file>\n51 more files are not listed.");
    for folder in [".", "data", "data/deep/"] {
        assert_has(&read(&mut chat, "api", folder).text, "data/deep/149.csv\n");
    }
}

#[cfg(unix)]
#[test]
fn no_path_leads_out_of_the_skill() {
    let world = World::new();
    let outside = world.write("private.md", "not for the model");
    world.skill(".agents/skills/api", "An API.", "");
    world.skill(".agents/skills/other", "Other.", "not for the model");
    world.link(".agents/skills/api/references/out.md", &outside);
    world.link(".agents/skills/api/up", &world.work);
    let mut chat = chat(&world.workspace().catalog().build().unwrap(), options());
    let paths =
        ["..", "../other/SKILL.md", "references/out.md", "out", "up/private.md", "up", "a\0"];
    for path in paths.into_iter().chain([outside.to_str().unwrap(), "/", "", "..\\other\\SKILL.md"])
    {
        let outcome = read(&mut chat, "api", path);
        assert!(outcome.is_error, "{path}: {}", outcome.text);
        assert_lacks(&outcome.text, "not for the model");
    }
}
