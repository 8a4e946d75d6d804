//! Whichever command finishes a killed one says where the user's edits went.

use std::sync::{Arc, Mutex};

use serde_json::json;
use skillhost::Progress;
use skillhost_tests::Snapshot;

use crate::{Acme, User};

const EDIT: &str = "Typed a moment before the swap.";

/// As a kill leaves it: `review` was swapped out, and had just been edited.
fn interrupted() -> Acme {
    let acme = Acme::installed();
    let swap = json!({"name": "review", "parked": false, "staged": null, "disposable": null});
    let journal = json!({"version": 1, "old_lock": null, "swaps": [swap]});
    acme.world.write(".skillhost/staging/journal.json", journal.to_string());
    acme.world.write(".skillhost/staging/0.old/SKILL.md", EDIT);
    acme
}

#[test]
fn every_command_names_the_backup_once() {
    let commands = [
        "verify",
        "diff",
        "outdated",
        "update --dry-run",
        "add tools --list",
        "sync",
        "registry add other ../other --offline",
        "plugin enable guide",
        "remove nothing",
    ];
    for command in commands {
        let acme = interrupted();
        let command = command.replace("../other", &acme.forge.registry("other").url());
        let run = acme.world.sh(&command);
        let is_backed_up = Snapshot::of(acme.world.path(".skillhost/backups")).holds(EDIT);
        let mentions = format!("{run}").matches(".skillhost/backups/").count();
        assert_eq!((is_backed_up, mentions), (true, 1), "{command}: {run}");
    }
}

#[test]
fn a_program_hears_of_it_too() {
    let acme = interrupted();
    let backups = acme.world.workspace().project().unwrap().verify().unwrap().backups;
    assert_eq!(std::fs::read_to_string(backups[0].path.join("SKILL.md")).unwrap(), EDIT);

    let (acme, heard) = (interrupted(), Arc::new(Mutex::new(String::new())));
    let listener = Arc::clone(&heard);
    let workspace = acme.world.workspace().with_progress(move |event| {
        if let Progress::Warning { message, .. } = event {
            *listener.lock().unwrap() += message;
        }
    });
    workspace.project().unwrap().edit_manifest(|_| ()).unwrap();
    assert!(heard.lock().unwrap().contains("your `review` is now in the backup"));
}
