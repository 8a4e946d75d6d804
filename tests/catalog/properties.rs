//! What holds for any frontmatter.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use skillhost::format::{
    Document, Header, Limits, Naming, Strictness, lint, normalize_name, with_name,
};
use skillhost::{Catalog, InlineSkill};

const FOLDER: Naming = Naming::Folder("folder");

/// Lines that are nearly YAML.
fn frontmatter() -> impl Strategy<Value = String> {
    let key = "( {0,2}|- )(name|description|Description|metadata|license|[a-z]{1,3})(: |:|:\t)";
    let value = "([a-zé返1.~ ]{1,4}|[-:#\"'`@&*!|>%?,\\[\\]{}\\\\\t]|null|true){0,8}";
    let line = (key, value).prop_map(|(key, value)| format!("{key}{value}\n"));
    prop::collection::vec(line, 0..6).prop_map(|lines| lines.concat())
}

fn header(text: &str) -> Option<Header> {
    Header::parse(text.as_bytes(), FOLDER, &Limits::default()).ok().map(|(header, _)| header)
}

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    /// A comment keeps a frontmatter from the short cut for flat ones.
    #[test]
    fn flat_lines_are_read_as_yaml_reads_them(
        lines in "((name|description|x_1|null): {1,2}[\"']?(0x1|1e3|[a-zé0-9. ]{1,4}|[-:#\"'~,\\[\\\\\t\u{85}\u{a0}\u{2028}]|null|NULL|true|False){0,4}[\"']? ?\n){1,3}"
    ) {
        let read = |first: &str| {
            let text = format!("---\n{first}{lines}---\nBody.\n");
            let document = Document::parse(text.as_bytes(), FOLDER, &Limits::default()).ok()?;
            Some((document.header, document.frontmatter, document.warnings.len()))
        };
        prop_assert_eq!(read(""), read("# A comment.\n"));
    }

    #[test]
    fn every_way_of_reading_agrees(yaml in frontmatter()) {
        let (text, limits) = (format!("---\n{yaml}---\nBody.\n"), Limits::default());
        let whole = Document::parse(text.as_bytes(), FOLDER, &limits).ok().map(|whole| whole.header);
        prop_assert_eq!(&header(&text), &whole);
        prop_assert_eq!(&header(&format!("\u{feff}\r\n{}", text.replace('\n', "\r\n"))), &whole);
        if let Some((start, _)) = Header::parse_start(text.as_bytes(), FOLDER, &limits) {
            prop_assert_eq!(&Some(start), &whole);
        }
        let findings = lint(text.as_bytes(), FOLDER, &[], Strictness::Lenient, &limits);
        prop_assert_eq!(findings.iter().any(|found| found.is_error()), whole.is_none());
    }

    #[test]
    fn mending_never_opens_the_gate(before in frontmatter(), after in frontmatter()) {
        let text = format!("---\n{before}disable-model-invocation: true\n{after}---\nBody.\n");
        let limits = Limits::default();
        // In valid YAML, a quote may rightly make the line part of another value.
        if let Ok((header, warnings)) = Header::parse(text.as_bytes(), FOLDER, &limits) {
            prop_assert!(header.manual || warnings.iter().all(|found| found.code != "yaml-mended"));
        }
    }

    #[test]
    fn a_renamed_skill_has_its_new_name(yaml in frontmatter()) {
        let text = format!("---\n{yaml}---\nBody.\n");
        if header(&text).is_some() {
            prop_assert_eq!(header(&with_name(&text, "new", &Limits::default())).unwrap().name, "new");
        }
    }

    #[test]
    fn normalising_twice_changes_nothing(name in "\\PC{0,80}") {
        if let Some(normal) = normalize_name(&name) {
            prop_assert!(normal.chars().count() <= 64 && normal.len() <= 200);
            prop_assert_eq!(normalize_name(&normal), Some(normal));
        }
    }

    #[test]
    fn an_inline_description_is_kept(description in "[a-z](.|\n){0,30}[a-z]") {
        let catalog = Catalog::builder().skill(InlineSkill::new("a", &description, "Body."));
        let catalog = catalog.environment(skillhost::Environment::empty()).build().unwrap();
        prop_assert_eq!(catalog.get("a").unwrap().description(), description);
    }
}
