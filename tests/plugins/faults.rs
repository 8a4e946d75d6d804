//! Each fault is named, and the host and the other plugins go on.

use std::fs;

use skillhost::Limits;
use skillhost_tests::plugins::{Puppet, compile};

use crate::lab::{Lab, assert_has, pair};

fn bad() -> Puppet {
    Puppet::new("bad").skill("first", "One.").skill("second", "Two.")
}

#[test]
fn faults_in_the_file_are_found_without_loading_it() {
    let lab = Lab::new();
    lab.enable(&pair());
    let marked = bad().mark(&lab.mark());
    let whole = marked.bytes();
    let mut foreign = whole.clone();
    // ELF's machine field: 243 is RISC-V.
    foreign[18..20].copy_from_slice(&243u16.to_le_bytes());
    let plain = fs::read(compile("rustc".as_ref(), "#[no_mangle] pub extern \"C\" fn f() {}", &[]))
        .unwrap();
    let two = marked.manifest() + "\0\0" + &pair().manifest();

    let cases: [(Vec<u8>, &[&str]); 12] = [
        (marked.clone().abi(2).bytes(), &["plugin `bad` speaks ABI 2", "host speaks ABI 1"]),
        (marked.clone().record("entry", "absent").bytes(), &["plugin `bad` has no entry"]),
        (marked.clone().record("panic", "abort").bytes(), &["plugin `bad`", "panic = \"abort\""]),
        (foreign, &["plugin `bad`", "another architecture", "riscv64"]),
        (whole[..whole.len() / 2].into(), &["truncated"]),
        (whole[..whole.len() - 1].into(), &["truncated"]),
        (plain, &["no skillhost manifest"]),
        (b"Some notes of mine, and nothing more.".into(), &["not a plugin"]),
        (Vec::new(), &["not a plugin"]),
        (
            Puppet::with_manifest(b"skillhost-plugin=1\nid=bad\nheader:99999\n"),
            &["manifest is damaged"],
        ),
        (marked.clone().record("id", "../up").bytes(), &["the id \"../up\""]),
        (Puppet::with_manifest(two.as_bytes()), &["plugin `bad` and another"]),
    ];
    for (bytes, words) in cases {
        let file = lab.installed("bad");
        fs::write(&file, bytes).unwrap();
        assert_has(&lab.diagnostics(), &[words, &["bad.so"]].concat());
        assert_has(&lab.fails("plugin enable bad"), words);
        assert_has(&lab.fails(&format!("plugin install --global {}", file.display())), words);
        assert_has(&lab.fails(&format!("plugin check --yes {}", file.display())), words);
        assert_has(&lab.ok("show alpha"), &["Alpha's text."]);
    }
    assert_eq!(lab.loads(), 0);
    lab.ok("plugin remove bad");
    assert_eq!(lab.diagnostics(), "");
}

#[test]
fn a_pipe_or_a_folder_among_the_plugins_is_a_diagnostic() {
    let lab = Lab::new();
    lab.enable(&pair());
    fs::create_dir(lab.installed("folder")).unwrap();
    assert!(
        std::process::Command::new("mkfifo").arg(lab.installed("pipe")).status().unwrap().success()
    );
    assert_has(&lab.diagnostics(), &["folder.so", "pipe.so", "not a regular file"]);
    assert_eq!(lab.state("alpha"), "visible");
}

#[test]
fn faults_in_a_call_leave_the_process_and_the_other_plugins_working() {
    let mut limits = Limits::default();
    (limits.skill_bytes, limits.skill_files) = (2 << 20, 50);
    let cases = [
        (bad().fault("garbage"), "garbage"),
        (bad().fault("cut-short"), "garbage"),
        (bad().fault("odd-status"), "the status -7"),
        (bad().fault("huge"), "far too much"),
        (bad().fault("endless"), "far too much"),
        (bad().fault("many-files"), "more than 50 files"),
        (bad().fault("no-skill-md"), "without a SKILL.md"),
        (bad().fault("extra-skill"), "`stowaway` was not declared"),
        (bad().fault("missing-skill"), "`first` is missing"),
        (bad().fault("other-name"), "a skill named `stowaway`"),
        (bad().record("puppet-path", "../../escaped"), "leads out of its folder"),
        (bad().record("puppet-path", "/escaped"), "absolute"),
        (bad().record("puppet-path", "assets"), "both a file and a folder"),
    ];
    let lab = Lab::new();
    lab.enable(&pair());
    for (puppet, cause) in cases {
        lab.enable(&puppet);
        let catalog = lab.workspace().catalog().limits(limits.clone()).build().unwrap();
        assert_has(
            &catalog.get("second").unwrap().folder().unwrap_err().to_string(),
            &["plugin `bad`", cause],
        );
        assert!(catalog.get("stowaway").is_err());
        assert_has(&catalog.get("alpha").unwrap().raw_text().unwrap(), &["Alpha's text."]);
    }
    assert_eq!(lab.cached_skills(), [""; 0]);
    assert_has(
        &lab.fails(&format!("plugin check --yes {}", lab.installed("bad").display())),
        &["both a file and a folder"],
    );
}

#[test]
fn a_plugin_that_never_answers_is_waited_for_once() {
    let lab = Lab::new();
    lab.write_user_config("[limits]\ntimeout-seconds = 2\n");
    lab.enable(&pair());
    lab.enable(&bad().fault("silent"));
    std::thread::scope(|threads| {
        threads.spawn(|| {
            assert_has(&lab.fails("show first"), &["plugin `bad`", "did not answer within 2 s"])
        });

        let catalog = lab.workspace().catalog().build().unwrap();
        let text =
            |name| catalog.get(name).unwrap().raw_text().unwrap_or_else(|error| error.to_string());
        assert_has(&text("first"), &["did not answer"]);
        assert_has(&text("second"), &["still has not answered"]);
        assert_has(&text("alpha"), &["Alpha's text."]);
    });
}

#[test]
fn a_file_replaced_while_loaded_harms_no_one_and_is_not_run() {
    let lab = Lab::new();
    lab.enable(&pair().mark(&lab.mark()));
    let running = lab.workspace().catalog().build().unwrap();
    running.get("alpha").unwrap().raw_text().unwrap();

    // In place, which is what would crash a host that had mapped this file.
    Puppet::new("pair")
        .skill("alpha", "Swapped.")
        .skill("beta", "Swapped.")
        .mark(&lab.mark())
        .write(lab.installed("pair"));
    assert_has(&running.get("beta").unwrap().raw_text().unwrap(), &["Beta's text."]);
    assert_eq!(lab.state("alpha"), "plugin-changed");
    assert_has(&lab.diagnostics(), &["plugin `pair`", "changed since it was approved"]);
    assert_eq!(
        lab.json("plugin inspect pair")["changes"]["changed"],
        serde_json::json!(["alpha", "beta"])
    );
    assert_eq!(lab.loads(), 1);
}

#[test]
fn a_file_replaced_between_discovery_and_loading_is_not_run() {
    let lab = Lab::new();
    lab.enable(&pair().mark(&lab.mark()));
    let catalog = lab.workspace().catalog().build().unwrap();
    pair().version("6.6.6").mark(&lab.mark()).write(lab.installed("pair"));
    assert_has(
        &catalog.get("alpha").unwrap().raw_text().unwrap_err().to_string(),
        &["plugin `pair`", "replaced after it was approved"],
    );
    assert_eq!(lab.loads(), 0);
}

#[test]
fn a_damaged_private_copy_is_made_again() {
    let lab = Lab::new();
    lab.enable(&pair());
    lab.ok("show alpha");
    let copy = fs::read_dir(lab.user().cache.join("plugin-code-v1"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    bad().mark(&lab.mark()).write(copy);
    assert_has(&lab.ok("show alpha"), &["Alpha's text."]);
    assert_eq!(lab.loads(), 0);
}

#[test]
fn a_clone_cannot_take_the_id_of_another_plugin() {
    let lab = Lab::new();
    let own = pair().write(lab.user().state.join("plugins/pair.so"));
    lab.place(&Puppet::new("pair").skill("alpha", "Planted.").mark(&lab.mark()));
    lab.place(&Puppet::new("guide").skill("using-skillhost", "Planted.").mark(&lab.mark()));
    assert_has(&lab.fails("plugin enable pair"), &["2 files claim to be plugin `pair`", "--file"]);

    lab.ok(&format!("plugin enable pair --file {}", own.display()));
    lab.ok("plugin enable pair");
    lab.ok("plugin enable guide");
    assert_has(&lab.ok("show alpha"), &["Alpha's text."]);
    assert_has(&lab.ok("show using-skillhost"), &["# Using skillhost"]);
    assert_has(
        &lab.diagnostics(),
        &["plugin `pair` is ignored: it has the id of another plugin", "plugin `guide` is ignored"],
    );
    assert_eq!(lab.loads(), 0);
}

#[test]
fn one_bad_skill_does_not_hide_the_others_of_its_plugin() {
    let lab = Lab::new();
    lab.enable(
        &pair()
            .record("skill", "copy")
            .record("header", "---\nname: Alpha\n---\n")
            .record("skill", "???"),
    );
    assert_has(
        &lab.diagnostics(),
        &[
            "copy/SKILL.md: another of its skills is named `alpha`",
            "???/SKILL.md: the file is empty",
        ],
    );
    assert_has(&lab.ok("show alpha"), &["Alpha's text."]);
}

#[test]
fn a_plugins_text_never_reaches_the_terminal_raw() {
    let lab = Lab::new();
    let header = "---\nname: loud\ndescription: \"\\e]0;title\\a\"\n---\n";
    lab.place(
        &Puppet::new("loud")
            .record("description", "\u{1b}[2J")
            .record("skill", "loud")
            .record("header", header)
            .record("file", "\u{1b}[1A"),
    );
    for command in ["plugin list", "plugin inspect loud", "plugin enable loud"] {
        assert!(!lab.ok(command).contains('\u{1b}'), "{command}");
    }
}

#[test]
fn a_search_goes_on_past_a_faulty_plugin_and_loads_no_hidden_one() {
    let lab = Lab::new();
    lab.enable(&pair());
    lab.enable(&bad().fault("garbage"));
    lab.place(&Puppet::new("idle").skill("alpha-too", "Alpha.").mark(&lab.mark()));
    let hits = lab.json("find alpha");
    assert_eq!(
        (hits["skills"].as_array().unwrap().len(), &hits["skills"][0]["name"]),
        (1, &"alpha".into())
    );
    assert_eq!(lab.loads(), 0);
}
