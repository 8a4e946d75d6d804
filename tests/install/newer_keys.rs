//! Keys that a newer skillhost wrote survive this one's rewriting of the file.

use serde_json::{Value, json};

use crate::{Acme, User};

#[test]
fn unknown_keys_in_a_lock_stay_where_they_are() {
    let acme = Acme::installed();
    let world = &acme.world;
    world.edit("skillhost.lock", "version = 1\n", "version = 1\nmade = 2020-01-02T03:04:05Z\n");
    world.edit(
        "skillhost.lock",
        "name = \"tools\"\n",
        "name = \"tools\"\n\"signed by\" = { key = \"k\", rounds = [1, 2.5] }\n",
    );
    world.edit("skillhost.lock", "name = \"review\"\n", "name = \"review\"\nweight = 3\n");
    world.write("skillhost.lock", world.read("skillhost.lock") + "\n[[gadget]]\nid = \"one\"\n");
    let lock = || world.read("skillhost.lock").parse::<toml::Table>().unwrap();
    let unknown = |lock: toml::Table| {
        let packs = lock["pack"].as_array().unwrap();
        let tools = packs.iter().find(|pack| pack["name"].as_str() == Some("tools")).unwrap();
        [&lock["made"], &lock["gadget"], &tools["signed by"], &tools["skill"][1]["weight"]]
            .map(Clone::clone)
    };
    let (before, written) = (unknown(lock()), world.read("skillhost.lock"));

    world.sh("sync --locked").ok();
    assert_eq!(world.read("skillhost.lock"), written);
    world.sh("add starter").ok();
    assert_eq!(unknown(lock()), before);
    acme.tools.skill("skills/review", "Newer.");
    acme.release("1.1.0");
    world.sh("update").ok().says("1.1.0");
    assert_eq!(unknown(lock()), before);
    assert_eq!(lock()["version"].as_integer(), Some(1));
}

#[test]
fn unknown_keys_in_receipts_stay_where_they_are() {
    const FILE: &str = ".skillhost/receipts.json";
    const PLACES: [&str; 4] = ["", "/packs/0", "/packs/0/pack", "/packs/0/skills/1"];
    let acme = Acme::installed();
    let receipts = || serde_json::from_str::<Value>(&acme.world.read(FILE)).unwrap();
    let mut newer = receipts();
    for place in PLACES {
        newer.pointer_mut(place).unwrap()["later"] = json!({"at": place});
    }
    acme.world.write(FILE, newer.to_string());

    acme.tools.skill("skills/review", "Newer.");
    acme.release("1.1.0");
    for command in ["disable deploy", "update"] {
        acme.world.sh(command).ok();
        for place in PLACES {
            assert_eq!(
                receipts().pointer(place).unwrap()["later"],
                json!({"at": place}),
                "{command}"
            );
        }
    }
    assert_eq!(receipts()["packs"][0]["pack"]["version"], "1.1.0");
}
