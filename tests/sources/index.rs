//! Reading a registry.

use std::path::Path;

use proptest::prelude::*;
use serde_json::{Value, json};
use skillhost_format::{Digest, check_path, normalize_name};
use skillhost_registry::plumbing::Wanted;
use skillhost_registry::{COMMUNITY, Publisher, Registry};
use skillhost_tests::World;
use skillhost_tests::remote::{Forge, Repo, Serving};

use crate::client::{Client, assert_refused, body, seeded};

fn versions(registry: &Registry, pack: &str) -> Vec<String> {
    registry.releases(pack).unwrap().iter().map(|release| release.version.to_string()).collect()
}

fn line(name: &str, version: &str, skills: impl IntoIterator<Item = String>) -> Value {
    let skill = |name| json!({"name": name, "path": name, "digest": Digest::of_bytes(b"")});
    let skills: Vec<_> = skills.into_iter().map(skill).collect();
    let source = json!({"git": "https://git.example/tools", "commit": "a".repeat(40)});
    json!({"schema": 1, "name": name, "version": version, "source": source, "skills": skills})
}

#[test]
fn the_community_registry_answers_and_installs_with_no_network() {
    let mut client = Client::new().without_git();
    client.offline = true;
    let fetcher = client.fetcher();
    let community = fetcher.registry(COMMUNITY).unwrap();
    assert_eq!(community.packs_with_skill("Brainstorming").unwrap(), ["superpowers"]);
    assert_eq!(versions(&community, "starter"), ["1.0.0", "1.1.0"]);
    for release in community.releases("starter").unwrap() {
        let wanted =
            release.skills.iter().map(|skill| Wanted::new(&skill.path, Some(skill.digest)));
        let stored = fetcher.fetch(&community.pin(&release), &wanted.collect::<Vec<_>>());
        assert_eq!(stored.unwrap().len(), 3);
    }
    let report = Publisher::new(fetcher.clone()).check_registry(COMMUNITY, false).unwrap();
    assert_eq!((report.packs, report.diagnostics), (9, Vec::new()));
}

#[test]
fn a_registry_of_the_first_format_is_still_read() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/registry-v1");
    let report = Publisher::new(Client::new().fetcher())
        .check_registry(fixture.to_str().unwrap(), false)
        .unwrap();
    assert_eq!((report.packs, report.versions, report.diagnostics), (2, 3, Vec::new()));
}

#[test]
fn a_new_version_is_seen_at_once_and_offline_the_last_seen_index_serves() {
    let forge = Forge::new();
    let index = forge.registry("index");
    let (server, mut client) = (forge.serve(Serving::default()), Client::new());
    let registry = |client: &Client| client.fetcher().registry(&server.url("index")).unwrap();
    index.embed("tone", "1.10.0", &[("warm", "Newer.")]).publish();
    assert_eq!(versions(&registry(&client), "tone"), ["1.10.0"]);
    index.embed("tone", "1.9.0", &[("warm", "Older.")]).publish();
    let online = registry(&client);
    assert_eq!(versions(&online, "tone"), ["1.9.0", "1.10.0"]);
    assert_eq!(online.packs().unwrap(), online.releases("tone").unwrap()[1..]);
    assert!(versions(&online, "absent").is_empty());

    let release = online.releases("tone").unwrap().remove(0);
    let wanted = [Wanted::new("warm", Some(release.skills[0].digest))];
    assert_eq!(body(&client.fetcher().fetch(&online.pin(&release), &wanted).unwrap()[0]), "Older.");
    client.offline = true;
    assert_eq!(versions(&registry(&client), "tone"), ["1.9.0", "1.10.0"]);
}

#[test]
fn an_odd_line_hides_no_other() {
    let forge = Forge::new();
    let (index, client) = (forge.registry("index"), Client::new());
    let [first, last] = ["1.0.0", "1.1.0"].map(|version| line("tools", version, []));
    let newer = json!({"schema": 3, "name": {"new": "shape"}});
    let text = format!("\u{feff}{first}\r\n\r\n<<<<<<< HEAD\r\n{newer}\r\n  {last}");
    index.repo.write("packs/to/tools.jsonl", text).commit();

    assert_eq!(
        versions(&client.fetcher().registry(&index.url()).unwrap(), "tools"),
        ["1.0.0", "1.1.0"]
    );
    let warnings = client.take_warnings();
    assert!(warnings.starts_with("skipped line 3 of packs/to/tools.jsonl"), "{warnings}");
    assert_eq!(warnings.lines().count(), 1);
}

#[test]
fn a_look_up_by_skill_in_a_large_registry_is_never_stale() {
    let forge = Forge::new();
    let (index, client) = (forge.registry("index"), Client::new());
    let owners = |skill| client.fetcher().registry(&index.url()).unwrap().packs_with_skill(skill);
    index.append("big", &line("big", "1.0.0", (0..1200).map(|n| format!("s{n}"))).to_string());
    for _ in 0..2 {
        assert_eq!(owners("s7").unwrap(), ["big"]);
    }
    index.append("small", &line("small", "1.0.0", ["s7".to_owned()]).to_string());
    assert_eq!(owners("s7").unwrap(), ["big", "small"]);
    index.yank("big", "1.0.0");
    assert_eq!(owners("s7").unwrap(), ["small"]);
}

fn list_of(skill: &str) -> String {
    format!("names-v1/{}", &Digest::of_bytes(skill.as_bytes()).hex()[..1])
}

#[test]
fn a_list_of_names_spares_the_download_and_is_never_stale() {
    let forge = Forge::new();
    let (index, server) = (forge.registry("index"), forge.serve(Serving::default()));
    index.repo.git(&["config", "receive.denyCurrentBranch", "updateInstead"]);
    for pack in (0..120).map(|number| format!("p{number}")) {
        let mut line = line(&pack, "1.0.0", [format!("{pack}-skill"), "shared".into()]);
        line["summary"] = (0..40)
            .map(|n| Digest::of_bytes(format!("{pack}{n}").as_bytes()).hex())
            .collect::<String>()
            .into();
        index.repo.write(&format!("packs/{}/{pack}.jsonl", &pack[..2]), line.to_string());
    }
    index.repo.commit();
    let cold = |skill| {
        let owners =
            Client::new().fetcher().registry(&server.url("index"))?.packs_with_skill(skill);
        owners.map(|owners| (owners, server.take_bytes_sent()))
    };
    let world = World::new();
    let (url, folder) = (index.url(), index.repo.path().to_str().unwrap());
    let (owners, whole) = cold("p7-skill").unwrap();
    assert_eq!(owners, ["p7"]);
    world.run(&["registry", "check", &url]).ok().says("download 120 packs' files");

    for changed in [true, false] {
        assert_eq!(world.json(&["registry", "reindex", &url])["changed"], changed);
    }
    let (owners, listed) = cold("p7-skill").unwrap();
    assert_eq!(owners, ["p7"]);
    assert!(listed < whole / 5, "{listed} of {whole} bytes");
    for registry in [&url, folder] {
        assert_eq!(world.json(&["registry", "check", registry])["diagnostics"], json!([]));
    }

    index.append("late", &line("late", "1.0.0", ["p7-skill".to_owned()]).to_string());
    assert_eq!(cold("p7-skill").unwrap().0, ["late", "p7"]);
    index.yank("p7", "1.0.0");
    assert_eq!(cold("p7-skill").unwrap().0, ["late"]);

    // As an editor on Windows would save it, and with one pack's skill taken out.
    for path in ["p9-skill", "shared"].map(list_of) {
        let list = std::fs::read_to_string(index.repo.path().join(&path)).unwrap();
        let list = format!("\u{feff}{}", list.replace('\n', "\r\n").replace(" p9-skill", ""));
        index.repo.write(&path, list).commit();
    }
    assert_eq!(cold("shared").unwrap().0.len(), 119);
    for registry in [&url, folder] {
        world.run(&["registry", "check", registry]).exits(1).says("not the skills that `p9` has");
    }
}

#[test]
fn a_look_up_by_skill_needs_no_list_or_cache_and_believes_no_odd_file_name() {
    let forge = Forge::new();
    let (index, server) = (forge.registry("index"), forge.serve(Serving::default()));
    index.append("real", &line("real", "1.0.0", ["zork".to_owned()]).to_string());
    index.repo.write("packs/ab/ab x zork .jsonl", "");
    index.repo.write(&list_of("zork"), "\n".repeat(200_000)).commit();
    World::new().run(&["registry", "check", &index.url()]).exits(1).says("no look-up finds");
    let owners = |client: &Client, url: &str| {
        client.fetcher().registry(url).unwrap().packs_with_skill("zork").unwrap()
    };

    let mut client = Client::new();
    client.fetcher().registry(&server.url("index")).unwrap().packs().unwrap();
    client.offline = true;
    assert_eq!(owners(&client, &server.url("index")), ["real"]);

    let mut client = Client::new();
    client.limits.skill_bytes = 100_000;
    assert_eq!(owners(&client, &server.url("index")), ["real"]);

    let client = Client::new();
    std::fs::create_dir_all(client.cache()).unwrap();
    std::fs::write(client.cache().join("registries-v1"), "In the way.").unwrap();
    assert_eq!(owners(&client, &index.url()), ["real"]);
}

#[test]
fn what_is_no_registry_of_ours_is_refused() {
    let forge = Forge::new();
    let repo = forge.repo("index");
    let look_up = |repo: &Repo| {
        repo.commit();
        Client::new().fetcher().registry(&repo.url())?.releases("tools")
    };
    assert_refused(look_up(&repo), &["is not a registry"]);
    assert_refused(look_up(repo.write("registry.json", "<html>")), &["broken registry.json"]);
    assert_refused(look_up(repo.write("registry.json", r#"{"schema":2}"#)), &["newer skillhost"]);
}

/// A sound line with one value replaced, or cut short.
fn mangled_line() -> impl Strategy<Value = String> {
    let places = "/schema /name /version /source /source/git /source/commit /skills /skills/0 \
                  /skills/0/name /skills/0/path /skills/0/digest /requires /yanked";
    let place = proptest::sample::select(places.split(' ').collect::<Vec<_>>());
    let text = "(\\.\\.|/|-|\\\\|a|B|ext::|ssh://|1\\.0\\.0|\u{1b}){0,4}";
    let value = prop_oneof![
        4 => text.prop_map(Value::from),
        1 => text.prop_map(|dir| json!({"dir": dir})),
        1 => any::<i64>().prop_map(Value::from),
        1 => Just(Value::Null),
    ];
    (place, value, 0..2000_usize).prop_map(|(place, value, length)| {
        let mut line = line("tools", "2.0.0", ["review".to_owned()]);
        (line["requires"], line["yanked"]) = (json!({}), json!(false));
        *line.pointer_mut(place).unwrap() = value;
        line.to_string().chars().take(length).collect()
    })
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn whatever_a_line_holds_only_sound_releases_come_of_it(
        lines in proptest::collection::vec(mangled_line(), 150),
    ) {
        let forge = Forge::new();
        let index = forge.registry("index");
        // Each line has a version of its own, or the first would hide the rest.
        let lines = (0..).zip(lines).map(|(n, line)| line.replace("2.0.0", &format!("2.0.{n}")));
        let lines: Vec<_> = lines.chain([line("tools", "3.0.0", []).to_string()]).collect();
        index.append("tools", &lines.join("\n"));

        let registry = Client::new().fetcher().registry(&index.url()).unwrap();
        let releases = registry.releases("tools").unwrap();
        prop_assert_eq!(releases.last().unwrap().version.major, 3);
        for release in releases {
            let pin = registry.pin(&release);
            prop_assert!(!pin.location().starts_with('-') && !pin.location().starts_with("ext::"));
            for skill in &release.skills {
                prop_assert_eq!(normalize_name(&skill.name), Some(skill.name.clone()));
                prop_assert!(skill.path.is_empty() || check_path(&skill.path).is_ok());
            }
            let written = serde_json::to_string(&release).unwrap();
            prop_assert_eq!(serde_json::from_str::<skillhost_registry::Release>(&written).unwrap(), release);
        }
    }
}
