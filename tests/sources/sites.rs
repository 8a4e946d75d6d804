//! Sites with a well-known index.

use serde_json::{Value, json};
use skillhost_format::Digest;
use skillhost_tests::remote::{Fault, Forge, Serving, skill_md};

use crate::archives::{tar_gz, zip};
use crate::client::{Client, assert_refused, body};

const SCHEMA: &str = "https://schemas.agentskills.io/discovery/0.2.0/schema.json";

fn offer(forge: &Forge, name: &str, kind: &str, content: &[u8]) -> Value {
    forge.file(&format!("files/{name}"), content);
    let (url, digest) = (format!("/files/{name}"), Digest::of_bytes(content));
    json!({"name": name, "type": kind, "description": "For tests.", "url": url, "digest": digest})
}

fn index(forge: &Forge, skills: &[Value]) {
    let index = json!({"$schema": SCHEMA, "skills": skills});
    forge.file(".well-known/agent-skills/index.json", format!("\u{feff}{index}"));
}

#[test]
fn the_current_index_offers_files_and_archives_and_a_bad_entry_is_skipped() {
    let forge = Forge::new();
    let archived = [("SKILL.md", &b"Packed."[..]), ("refs/a.md", b"A")];
    let skills = [
        offer(&forge, "lone", "skill-md", b"Alone."),
        offer(&forge, "tarred", "archive", &tar_gz(&archived)),
        offer(&forge, "zipped", "archive", &zip(&archived)),
        offer(&forge, "future", "hologram", b""),
        json!({"name": "local", "type": "skill-md", "url": "file:///secret"}),
    ];
    index(&forge, &skills);
    let (server, client) = (forge.serve(Serving::default()), Client::new());

    for url in [server.origin(), server.url(".well-known/agent-skills/index.json")] {
        let fetched = client.get(&url).unwrap();
        assert_eq!(fetched.names(), ["lone", "tarred", "zipped"]);
        assert_eq!(fetched.files("zipped"), ["SKILL.md", "refs/a.md"]);
        assert!(client.take_warnings().contains("hologram"));
    }
}

#[test]
fn the_legacy_index_lists_files_under_the_path_that_was_given() {
    let forge = Forge::new();
    let skills = json!({"skills": [
        {"name": "tides", "description": "Tides.", "files": ["SKILL.md", "refs/ports.md"]},
        {"name": "sly", "description": "Sly.", "files": ["SKILL.md", "../../secret"]},
    ]});
    forge.file("docs/.well-known/skills/index.json", skills.to_string());
    forge.file("docs/.well-known/skills/tides/SKILL.md", skill_md("tides", "High."));
    forge.file("docs/.well-known/skills/tides/refs/ports.md", "Dover");
    let (server, client) = (forge.serve(Serving::default()), Client::new());

    let fetched = client.get(&server.url("docs")).unwrap();
    assert_eq!(fetched.names(), ["tides"]);
    assert_eq!(fetched.files("tides"), ["SKILL.md", "refs/ports.md"]);
    assert_refused(client.get(&server.url("other")), &["404"]);
}

#[test]
fn a_lock_outlives_changes_to_other_skills_but_not_to_its_own() {
    let forge = Forge::new();
    let tides = offer(&forge, "tides", "skill-md", b"High.");
    index(&forge, std::slice::from_ref(&tides));
    let server = forge.serve(Serving::default());
    let lock = Client::new().get(&server.origin()).unwrap();

    index(&forge, &[tides, offer(&forge, "maps", "skill-md", b"New.")]);
    assert_eq!(body(&Client::new().restore(&lock).unwrap()[0]), "High.");

    let changed = offer(&forge, "tides", "skill-md", b"Low.");
    assert_refused(Client::new().get(&server.origin()), &["files/tides", "wrong digest"]);
    index(&forge, &[changed]);
    assert_refused(Client::new().restore(&lock), &["`tides`", "wrong digest"]);
}

#[test]
fn what_is_no_index_is_named_for_what_it_is() {
    let forge = Forge::new();
    let (server, client) = (forge.serve(Serving::default()), Client::new());
    for (text, problem) in [
        (r#"{"$schema": "https://schemas.example/9", "skills": []}"#, "unknown schema"),
        (r#"{"skills": ["#, "broken index"),
        (r#"{"skills": []}"#, "has no skills"),
    ] {
        forge.file(".well-known/agent-skills/index.json", text);
        assert_refused(client.get(&server.origin()), &[problem]);
    }
    server.fail("", Fault::Html, usize::MAX);
    assert_refused(client.get(&server.origin()), &["is an HTML page"]);
}
