//! The library's side of writing skills.

use skillhost::format::Strictness;
use skillhost::{Catalog, NewSkill};
use skillhost_tests::World;
use skillhost_tests::remote::skill_md;

use crate::fixtures::{is_backed_up, mixed_world, snapshot, zip};

fn catalog(world: &World) -> Catalog {
    world.workspace().catalog().home_skills(true).build().unwrap()
}

fn save(world: &World, name: &str, edit: impl Fn(&str) -> String) -> Result<String, String> {
    let catalog = catalog(world);
    let draft = catalog.edit(&catalog.named(name).unwrap()[0]).unwrap();
    draft.save(&edit(draft.text()), draft.revision()).map_err(|error| error.to_string())
}

#[test]
fn any_description_reads_back_and_passes_the_strict_lints() {
    let world = World::new();
    let descriptions = [
        "Plain words.",
        "Use when: x",
        "a #b",
        "true",
        "1.10",
        "- a list",
        "\"Quoted\" it's",
        "[a, b]",
        "&x *y",
        "日本語 の",
        "ends with:",
    ];
    for (number, description) in descriptions.into_iter().enumerate() {
        let path = world
            .workspace()
            .create_skill(&NewSkill::new(number.to_string()).description(description))
            .unwrap();
        assert_eq!(path, world.path(format!(".agents/skills/{number}/SKILL.md")));
        let catalog = catalog(&world);
        let skill = catalog.get(&number.to_string()).unwrap();
        assert_eq!(skill.description(), description);
        assert_eq!(skill.lint(Strictness::Strict).unwrap(), []);
    }
    let two_lines = NewSkill::new("x").description("One.\nallowed-tools: Bash").text().unwrap();
    assert!(two_lines.contains("description: \"One. allowed-tools: Bash\"\n"));
}

#[test]
fn a_save_keeps_the_files_line_endings_whatever_its_encoding() {
    let world = World::new();
    let crlf = "---\r\nname: tone\r\ndescription: How we sound.\r\n---\r\nBe brief.\r\n";
    let utf16: Vec<u8> =
        "\u{FEFF}".encode_utf16().chain(crlf.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for bytes in [crlf.into(), format!("\u{FEFF}{crlf}").into_bytes(), utf16] {
        let path = world.write(".agents/skills/tone/skill.md", bytes);
        save(&world, "tone", |text| text.replace("\r\n", "\n").replace("brief", "kind")).unwrap();
        assert_eq!(world.read(path), crlf.replace("brief", "kind"));
        assert_eq!(snapshot(&world).len(), 1);
    }
}

#[test]
fn a_save_that_would_lose_or_shadow_a_skill_is_refused() {
    let world = mixed_world();
    let before = snapshot(&world);
    assert_eq!(save(&world, "legacy", |_| " ".into()).unwrap_err(), "the file is empty");
    assert_eq!(
        save(&world, "legacy", |text| text.replace("legacy", "Tone")).unwrap_err(),
        "another skill is named `tone`"
    );
    assert_eq!(snapshot(&world), before);
    assert_eq!(save(&world, "legacy", |text| text.replace("legacy", "modern")).unwrap(), "modern");
}

#[cfg(unix)]
#[test]
fn a_linked_skill_is_saved_through_its_link_and_only_the_link_is_removed() {
    use std::os::unix::fs::PermissionsExt;

    let world = World::new();
    let real = world.skill(world.root.join("elsewhere/tone"), "How we sound.", "Be brief.");
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o664)).unwrap();
    world.link(".agents/skills/tone", real.parent().unwrap());
    save(&world, "tone", |text| text.replace("brief", "kind")).unwrap();
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o664);

    world.workspace().remove_skill(catalog(&world).get("tone").unwrap()).unwrap();
    assert_eq!(world.listed(), [""; 0]);
    assert!(world.read(&real).ends_with("Be kind."));
}

#[test]
fn removing_takes_the_one_skill_in_whatever_shape() {
    let world = World::new();
    world.write(".claude/skills/SKILL.md", skill_md("top", "At the top."));
    world.write(".claude/skills/loose.md", "# Loose\n\nOn its own.");
    world.skill(".claude/skills/beside", "Stays.", "Text.");
    world.skill(world.home.join(".claude/skills/personal"), "In my home.", "Text.");
    for name in ["one", "two"] {
        world.skill(format!("packs/one/{name}"), "Of a pack.", "Text.");
    }
    world.run(&["add", "./packs/one"]).ok();
    save(&world, "one", |text| format!("{text} Edited.")).unwrap();

    for name in ["top", "loose", "personal", "one"] {
        world.workspace().remove_skill(catalog(&world).get(name).unwrap()).unwrap();
    }
    assert_eq!(world.listed(), ["beside", "two"]);
    assert!(
        ["At the top.", "On its own.", "Edited."].iter().all(|text| is_backed_up(&world, text))
    );
}

#[test]
fn an_archive_with_a_skill_at_its_top_gives_it_its_name() {
    let world = World::new();
    let files = [("SKILL.md", "Tidies up."), ("run.sh", "echo"), ("__MACOSX/._SKILL.md", "junk")];
    let archive = world.write(world.root.join("Tidy Up.zip"), zip(&files));
    assert_eq!(world.workspace().unpack_skills(archive).unwrap().skills, ["tidy-up"]);
    assert_eq!(catalog(&world).get("tidy-up").unwrap().files().unwrap(), ["SKILL.md", "run.sh"]);
    #[cfg(unix)]
    assert_ne!(
        std::os::unix::fs::MetadataExt::mode(
            &world.path(".agents/skills/tidy-up/run.sh").metadata().unwrap()
        ) & 0o100,
        0
    );
    assert!(!world.path("skillhost.toml").exists());
}
