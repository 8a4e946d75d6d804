//! Addresses as people copy them, where only the repository can tell what they mean.

use skillhost_tests::remote::{Forge, Serving};

use crate::client::{Client, assert_refused};

#[test]
fn anchors_files_and_versions_lead_to_the_skills_that_were_in_view() {
    let forge = Forge::new();
    let tools = forge.repo("o/r");
    tools.skill("skills/review", "Old.").write("skills/review/scripts/run.py", "");
    tools.skill("tide", "").write("README.md", "").write("dist/x.skill", "").commit();
    tools.tag("v1.0.0").tag("v1").skill("skills/review", "New.").commit();
    let server = forge.serve(Serving::default());
    let client = Client::new().without_git().with("GH_HOST", server.origin());
    for (end, body, count) in [
        ("#readme", "New.", 2),
        ("?tab=readme-ov-file#readme", "New.", 2),
        ("/blob/main/README.md#usage", "New.", 2),
        ("/blob/main/skills/review/scripts/run.py#L3-L9", "New.", 1),
        ("/tree/v1/skills/review/scripts", "Old.", 1),
        ("@v1.0.0", "Old.", 2),
        ("@1.0.0", "Old.", 2),
        ("@^1", "Old.", 2),
        ("@v1", "Old.", 2),
        ("@main", "New.", 2),
        ("/skills@v1.0.0", "Old.", 1),
    ] {
        for text in [format!("o/r{end}"), server.url(&format!("o/r{end}"))] {
            if text.starts_with("http") && end.starts_with("/skills") {
                continue;
            }
            let fetched = client.get(&text).unwrap_or_else(|error| panic!("{text}: {error}"));
            assert_eq!((&*fetched.body("review"), fetched.names().len()), (body, count), "{text}");
        }
    }
    assert_refused(client.get(&server.url("o/r#usage")), &["`#usage`", "leave it out", "main"]);
    assert_refused(client.get("o/r@v9.0.0"), &["v9.0.0", "it has main, v1, v1.0.0"]);
    assert_refused(client.get(&server.url("o/r/blob/main/dist/x.skill")), &["Raw"]);
    assert_refused(client.get(&server.url("o/r/pull/7")), &["the repository is `o/r`"]);

    tools.git(&["branch", "readme", "v1"]);
    assert_eq!(client.get("o/r#readme").unwrap().body("review"), "Old.");
    tools.skill("main", "").commit();
    assert_eq!(client.get("o/r@main").unwrap().names(), ["main"]);
}
