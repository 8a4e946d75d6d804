//! Plugins from other times, compilers and systems.

use std::path::{Path, PathBuf};
use std::process::Command;

use skillhost_tests::plugins::compile;

use crate::cargo::{library, toolchain};
use crate::lab::{Lab, assert_has};

const ABI_1: &str = include_str!("../fixtures/plugins/abi1.rs");
const TARGETS: [(&str, &str); 2] =
    [("x86_64-pc-windows-msvc", "Windows"), ("aarch64-apple-darwin", "macOS")];

/// Another version of Rust, with the standard libraries of [`TARGETS`].
fn other_rustc() -> Option<PathBuf> {
    let rustc =
        skillhost_tests::program(&std::env::var("OTHER_RUSTC").unwrap_or("other-rustc".into()))?;
    let version = |rustc: &Path| Command::new(rustc).arg("--version").output().unwrap().stdout;
    assert_ne!(version(&rustc), version(&toolchain().join("rustc")));
    Some(rustc)
}

#[test]
fn the_first_abi_still_loads() {
    let lab = Lab::new();
    let dylib = compile("rustc".as_ref(), ABI_1, &["-Cpanic=abort", "-O"]);
    lab.ok(&format!("plugin install {}", dylib.display()));
    lab.ok("plugin enable first-abi");
    assert_has(&lab.ok("show greeting"), &["Says hello.", "Hello from ABI 1."]);
    assert_has(&lab.ok("show greeting scripts/hello.sh"), &["echo hello"]);
}

#[test]
fn a_plugin_from_another_compiler_loads_and_is_read_when_built_for_other_systems() {
    let Some(rustc) = other_rustc() else { return };
    let mut lab = Lab::with_cargo();
    lab.set("RUSTC", &rustc);
    library(&lab.path("tidy"), "tidy", "1.0.0");
    lab.ok("plugin install --dev ./tidy --yes");
    assert_has(&lab.ok("show tidy"), &["Written for 1.0.0."]);

    for (target, system) in TARGETS {
        let object = lab.scratch(format!("{target}.o"));
        let emit = format!("-Ccodegen-units=1 --emit obj={}", object.display());
        lab.shell(&format!(
            "cd tidy; cargo rustc --lib --release --features agents --target {target} -- {emit}"
        ));
        let plugin = lab.json(&format!("plugin inspect {}", object.display()));
        assert_eq!(
            (&plugin["id"], &plugin["skills"][0]["description"]),
            (&"tidy".into(), &"Use when calling tidy.".into())
        );
        assert_has(&plugin["problems"].to_string(), &["another architecture or system", system]);
    }
}

#[test]
fn a_linked_windows_or_macos_dylib_has_no_fault_but_its_system() {
    let Some(rustc) = other_rustc() else { return };
    let sysroot = toolchain().parent().unwrap().join("lib/rustlib");
    let linker = sysroot.join(format!("{}-unknown-linux-gnu/bin/rust-lld", std::env::consts::ARCH));
    let Some(linker) = skillhost_tests::program(&linker.to_string_lossy()) else { return };
    let lab = Lab::new();
    let link_options: [&[&str]; 2] = [
        &["-Clinker-flavor=lld-link", "-Clink-args=/NOENTRY /NODEFAULTLIB"],
        &["-Clinker-flavor=ld64.lld"],
    ];
    for ((target, system), options) in TARGETS.into_iter().zip(link_options) {
        let linker = format!("-Clinker={}", linker.display());
        let dylib = compile(
            &rustc,
            ABI_1,
            &[&["-Cpanic=abort", "-O", "--target", target, &linker], options].concat(),
        );
        let plugin = lab.json(&format!("plugin inspect {}", dylib.display()));
        assert_eq!(
            (&plugin["skills"][0]["name"], plugin["problems"].as_array().unwrap().len()),
            (&"greeting".into(), 1)
        );
        assert_has(
            &lab.fails(&format!("plugin install {}", dylib.display())),
            &["plugin `first-abi`", system],
        );
    }
}
