//! Properties of the manifest parser, reached through real files.

use std::fs;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};
use skillhost::{PluginInfo, Workspace};
use skillhost_tests::plugins::Puppet;

use crate::lab::pair;

fn inspect(dylib: &[u8]) -> Result<PluginInfo, String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("plugin.so"), dylib).unwrap();
    Workspace::at(&folder)
        .unwrap()
        .plugins()
        .inspect_file(folder.path().join("plugin.so"))
        .map_err(|error| error.to_string())
}

/// Bytes that the syntax gives a meaning to, more often than chance would.
fn splinter() -> impl Strategy<Value = Vec<u8>> {
    let words = [
        "\n",
        "=",
        ":",
        "\0",
        "end=\n",
        "skill=",
        "header:",
        "id=",
        "/",
        "18446744073709551615",
        "skillhost-plugin=1\n",
    ];
    prop_oneof![
        prop::sample::select(words.to_vec()).prop_map(Vec::from),
        prop::collection::vec(any::<u8>(), 0..6)
    ]
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn what_is_declared_is_read_back_whatever_else_is_there(
        id in "[a-z0-9][a-z0-9_-]{0,63}",
        description in "(?s).{0,40}",
        names in prop::collection::btree_set("s[a-z0-9]{1,8}", 0..6),
        unknown in prop::collection::vec(("x-[a-z]{1,6}", "(end=\n|skill=x\n|[^\0]){0,12}"), 0..4),
    ) {
        let mut puppet = Puppet::new(&id).record("description", &description);
        for name in names.iter().rev() {
            puppet = unknown.iter().fold(puppet.skill(name, "Text."), |puppet, (key, value)| puppet.record(key, value));
        }
        let read = inspect(&puppet.bytes()).unwrap();
        prop_assert_eq!((&read.id, &*read.description), (&id, description.trim()));
        prop_assert!(read.skills.iter().map(|skill| &skill.name).eq(&names));
    }

    #[test]
    fn a_manifest_cut_short_is_refused(cut: Index) {
        let manifest = pair().manifest();
        let error = inspect(&Puppet::with_manifest(&manifest.as_bytes()[..cut.index(manifest.len())])).unwrap_err();
        prop_assert!(error.contains("manifest is damaged"), "{}", error);
    }

    #[test]
    fn a_mangled_manifest_is_refused_or_has_a_safe_id(edits in prop::collection::vec((any::<Index>(), 0..4usize, splinter()), 1..4)) {
        let mut manifest = pair().manifest().into_bytes();
        for (at, removed, inserted) in edits {
            let at = at.index(manifest.len());
            manifest.splice(at..manifest.len().min(at + removed), inserted);
        }
        match inspect(&Puppet::with_manifest(&manifest)) {
            Ok(read) => prop_assert!(!read.id.is_empty() && read.id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))),
            Err(error) => prop_assert!(error.contains("plugin.so: it"), "{}", error),
        }
    }

    #[test]
    fn a_dylib_with_mangled_headers_is_refused_or_read(edits in prop::collection::vec((any::<bool>(), 0..2200usize, any::<u8>()), 1..12)) {
        let mut dylib = pair().bytes();
        for (in_section_table, offset, byte) in edits {
            let at = if in_section_table { dylib.len() - 1 - offset } else { offset };
            dylib[at] = byte;
        }
        match inspect(&dylib) {
            Ok(read) => prop_assert_eq!(read.id, "pair"),
            Err(error) => prop_assert!(error.contains("plugin.so: it"), "{}", error),
        }
    }
}
