//! Our own binaries, and the outside programs that some tests need.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// The top of the repository.
pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The real `skillhost`. The plugins' dylibs and the examples are built beside it.
pub fn binary() -> PathBuf {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        // The benchmark runs no example, and times the command as users build it. Built with the
        // tests, it would carry the features that those turn on in the crates that they share.
        let builds: &[&str] = match cfg!(debug_assertions) {
            true => &["--workspace"],
            false => &["--release --workspace --lib", "--release"],
        };
        for flags in builds {
            let mut build = cargo();
            build.current_dir(checkout()).args(["build", "--quiet"]).args(flags.split(' '));
            crate::Run::of(&mut build).ok();
        }
        let this = std::env::current_exe().unwrap();
        this.ancestors().skip(1).find(|folder| !folder.ends_with("deps")).unwrap().to_owned()
    });
    FOLDER.join("skillhost").with_extension(std::env::consts::EXE_EXTENSION)
}

/// Cargo, less the variables that it set for this test: build scripts would take them for a change.
pub fn cargo() -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    for (name, _) in std::env::vars_os() {
        let prefixes = ["CARGO_PKG_", "CARGO_MANIFEST_", "CARGO_BIN_", "OUT_DIR"];
        if prefixes.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            cargo.env_remove(name);
        }
    }
    cargo
}

/// An outside program. Without it the test should return: it is said to be skipped, or in CI it fails.
pub fn program(name: &str) -> Option<PathBuf> {
    let found = which::which(name).or_else(|_| which::which(Path::new("/usr/sbin").join(name)));
    if found.is_err() {
        assert!(std::env::var_os("CI").is_none(), "`{name}` must be installed in CI");
        skipped(&format!("`{name}` is not installed"));
    }
    found.ok()
}

/// Says that a test lacks something that this machine should have. In CI that is a failure.
pub fn lacking(what: &str) {
    assert!(std::env::var_os("CI").is_none(), "CI must have {what}");
    skipped(&format!("it needs {what}"));
}

/// Written past the test harness, which hides what a passing test prints.
pub(crate) fn skipped(cause: &str) {
    let test = std::thread::current();
    let line = format!("skipped {}: {cause}\n", test.name().unwrap_or("a test"));
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}
