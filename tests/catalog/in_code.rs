//! Catalogs built by a program, with no manifest.

use skillhost::{Catalog, Error, InlineSkill, Profile, Skill};
use skillhost_tests::World;

fn names(catalog: &Catalog) -> Vec<&str> {
    catalog.skills().map(Skill::name).collect()
}

#[test]
fn skills_come_from_text_files_and_folders() {
    let world = World::new();
    world.write("flat/b.md", "# Bravo\n\nSecond.");
    world.skill("flat/alpha", "d", "");
    world.skill("flat/deep/charlie", "d", "");
    world.skill("one/delta", "d", "");
    world.write("one/delta/notes.txt", "notes");
    let builder = Catalog::builder()
        .markdown("# Echo\n\nFrom a string.")
        .skill(
            InlineSkill::new("Fox Trot", "Quotes \" and: colons\n", "Body.").file("a/b.txt", "b"),
        )
        .file(world.path("one/delta/SKILL.md"));

    let catalog = builder.clone().folder(world.path("flat")).build().unwrap();
    assert_eq!(names(&catalog), ["alpha", "bravo", "delta", "echo", "fox-trot"]);
    let inline = catalog.get("FOX_TROT").unwrap();
    assert_eq!(
        (inline.description(), inline.header().display_name.as_str()),
        ("Quotes \" and: colons", "Fox Trot")
    );
    assert_eq!(inline.read_file("a/b.txt").unwrap(), b"b");
    assert_eq!(catalog.get("delta").unwrap().read_file("notes.txt").unwrap(), b"notes");
    assert!(builder.folder_recursive(world.path("flat")).build().unwrap().get("charlie").is_ok());
}

#[test]
fn what_the_program_names_must_be_there() {
    let world = World::new();
    let builders = [
        Catalog::builder().file(world.path("gone.md")),
        Catalog::builder().folder(world.path("gone")),
        Catalog::builder().skill(InlineSkill::new("a", "d", "b").file("../gone", "")),
    ];
    for builder in builders {
        assert!(builder.build().unwrap_err().to_string().contains("gone"));
    }
}

#[test]
fn extending_a_pool_leaves_it_alone_and_cannot_widen_it() {
    let pool =
        Catalog::builder().markdown("# a\n\npool").markdown("# b\n\npool").markdown("# c\n\npool");
    let pool = pool.profile(Profile::new().hide(["c"])).build().unwrap();
    let own = pool.extend().markdown("# a\n\nown").profile(Profile::new().only(["a", "c"]));
    let own = own.build().unwrap();
    assert_eq!((names(&pool), names(&own)), (vec!["a", "b"], vec!["a"]));
    assert_eq!(own.get("a").unwrap().description(), "own");
    assert_eq!(pool.get("a").unwrap().description(), "pool");
}

#[test]
fn catalogs_and_errors_cross_threads() {
    fn through_a_thread<T: Send + Sync + 'static>(value: T) -> T {
        std::thread::spawn(|| value).join().unwrap()
    }
    let catalog = through_a_thread(Catalog::builder().build().unwrap());
    assert!(matches!(through_a_thread(catalog.get("a").unwrap_err()), Error::UnknownSkill { .. }));
}
