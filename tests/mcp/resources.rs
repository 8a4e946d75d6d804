//! Resources and the Skills extension.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use skillhost::format::Digest;
use skillhost_tests::World;

use crate::client::{Client, Piped, both};
use crate::harbour;

fn read(client: &mut dyn Client, uri: &Value) -> Vec<u8> {
    let contents = &client.result("resources/read", json!({"uri": uri}))["contents"][0];
    match contents["text"].as_str() {
        Some(text) => text.into(),
        None => BASE64_STANDARD.decode(contents["blob"].as_str().unwrap()).unwrap(),
    }
}

#[track_caller]
fn assert_digests_hold(client: &mut dyn Client) {
    for skill in client.list("skills") {
        assert_eq!(client.result("skills/get", json!({"uri": skill["uri"]}))["skill"], skill);
        for file in skill["resources"].as_array().unwrap() {
            let bytes = read(client, &file["uri"]);
            assert_eq!(file["digest"], Digest::of_bytes(&bytes).to_string(), "{file}");
            assert_eq!(file["size"], bytes.len());
        }
    }
}

#[test]
fn every_file_is_listed_with_the_digest_of_what_is_read() {
    let world = harbour();
    for mut client in both(&world, &[]) {
        assert_eq!(client.names("skills"), ["knots", "tides"]);
        assert_eq!(client.names("resources"), ["knots", "tides"]);
        assert_eq!(client.list("skills")[1]["resources"].as_array().unwrap().len(), 3);
        assert_digests_hold(&mut *client);
        assert_eq!(read(&mut *client, &json!("skill://tides/chart%201%23.png")), b"\x89PNG\0\xFF");
    }
}

#[test]
fn a_skill_s_folders_can_be_walked() {
    let world = harbour();
    let mut client = Piped::start(&world, &[]);
    let mut children = |uri| {
        let listing = client.result("resources/directory/read", json!({"uri": uri}));
        let child =
            |child: &Value| format!("{} {}", child["uri"], child["mimeType"]).replace('"', "");
        listing["resources"].as_array().unwrap().iter().map(child).collect::<Vec<_>>()
    };
    let top = [
        "skill://tides/SKILL.md text/markdown",
        "skill://tides/chart%201%23.png image/png",
        "skill://tides/references inode/directory",
    ];
    assert_eq!(children("skill://tides"), top);
    assert_eq!(
        children("skill://tides/references"),
        ["skill://tides/references/ports.md text/markdown"]
    );
    let file = client.ask("resources/directory/read", json!({"uri": "skill://tides/SKILL.md"}));
    assert_eq!(file["error"]["code"], -32602);
}

/// Files that some agent accepts, and a strict reader does not or may trip on.
pub fn write_awkward_skills(world: &World) {
    let write = |path: &str, text: &[u8]| world.write(format!(".agents/skills/{path}"), text);
    write(
        "colon/SKILL.md",
        b"---\nname: Colon Cut\ndescription: Use when: asked\nv: 1.10\n---\nBody.\n",
    );
    write("bare/skill.md", b"Only a body.\n");
    write("loose.md", b"# Loose\n");
    write(
        "long/SKILL.md",
        format!("---\nname: long\ndescription: {}\n---\n", "é".repeat(1500)).as_bytes(),
    );
    write("twice/SKILL.md", b"---\nname: twice\ndescription: One.\ndescription: Two.\n---\n");
    let windows = "\u{FEFF}---\r\nname: NAME\r\ndescription: Saved.\r\nv: 1.5\r\n---\r\nBody.\r\n";
    write("windows/SKILL.md", windows.replace("NAME", "windows").as_bytes());
    let wide = windows.replace("NAME", "wide");
    write("wide/SKILL.md", &wide.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
}

#[test]
fn mended_skills_are_listed_beside_the_others() {
    let world = World::new();
    write_awkward_skills(&world);
    let mut client = Piped::start(&world, &[]);
    let listed = ["bare", "colon-cut", "long", "loose", "twice", "wide", "windows"];
    assert_eq!(client.names("skills"), listed);
    assert_digests_hold(&mut client);

    let mended = "---\nname: colon-cut\ndescription: 'Use when: asked'\nv: '1.10'\n---\nBody.\n";
    assert_eq!(read(&mut client, &json!("skill://colon-cut/SKILL.md")), mended.as_bytes());
    let unedited = world.read(".agents/skills/windows/SKILL.md");
    assert_eq!(read(&mut client, &json!("skill://windows/SKILL.md")), unedited.as_bytes());
    assert_eq!(client.list("skills")[6]["frontmatter"]["v"], 1.5);
}

#[test]
fn a_name_outside_ascii_is_listed_under_an_alias_that_passes_the_gate() {
    let world = World::new();
    world.skill(".agents/skills/技能", "In Chinese.", "Body.");
    world.write(".agents/skills/技能/more.md", "More.");
    world.write("skillhost.toml", "[profiles.strict]\nhide = ['技能']\n");
    let mut client = Piped::start(&world, &[]);
    let alias = format!("skill-{}", &Digest::of_bytes("技能".as_bytes()).hex()[..16]);
    assert_eq!(client.names("skills"), [&*alias]);
    assert_digests_hold(&mut client);

    let own = json!({"uri": "skill://%E6%8A%80%E8%83%BD/SKILL.md"});
    assert_eq!(client.result("skills/get", own)["skill"]["frontmatter"]["name"], "技能");
    assert_eq!(client.names("resources"), ["技能"]);
    assert!(client.load("技能").is_ok());

    let file = json!({"uri": format!("skill://{alias}/more.md")});
    let hidden = Piped::start(&world, &["--profile", "strict"]).ask("resources/read", file);
    assert_eq!(hidden["error"]["code"], -32002, "{hidden}");
}

#[test]
fn metadata_is_served_as_text_as_it_was_spelled() {
    let world = World::new();
    let fields = "metadata:\n  version: 1.10\n  tags: [a, b]\n  beta: true";
    let text = format!("---\nname: tides\ndescription: Reads tides.\n{fields}\n---\n");
    world.write(".agents/skills/tides/SKILL.md", text);
    assert_eq!(
        Piped::start(&world, &[]).list("skills")[0]["frontmatter"]["metadata"],
        json!({"version": "1.10", "tags": r#"["a","b"]"#, "beta": "true"})
    );
}

#[test]
fn a_skill_past_the_extension_s_limits_is_listed_without_digests() {
    let world = harbour();
    world.write(".agents/skills/tides/huge.bin", vec![0; (16 << 20) + 1]);
    (0..512).for_each(|number| drop(world.write(format!(".agents/skills/knots/{number}.md"), "")));
    let mut client = Piped::start(&world, &[]);
    let files: Vec<_> =
        client.list("skills").iter().map(|skill| skill["resources"].clone()).collect();
    assert_eq!(files, ["dynamic", "dynamic"]);
    let huge = client.ask("resources/read", json!({"uri": "skill://tides/huge.bin"}));
    assert!(huge["error"]["message"].as_str().unwrap().contains("larger than"), "{huge}");
}

#[test]
fn long_lists_come_in_pages_that_add_up() {
    let world = World::new();
    let names: Vec<_> = (0..1000).map(|number| format!("s{number:03}")).collect();
    names.iter().for_each(|name| drop(world.skill(format!(".agents/skills/{name}"), "One.", "")));
    let mut client = Piped::start(&world, &[]);
    for kind in ["prompts", "resources", "skills"] {
        assert!(client.result(&format!("{kind}/list"), json!({}))["nextCursor"].is_string());
        assert_eq!(client.names(kind), names);
    }
}
