//! Writes a new plugin crate.

use std::path::{Path, PathBuf};

use skillhost_format::normalize_name;

use super::handle::Plugins;
use super::package::id_of;
use super::source::is_crate_name;
use super::view::is_linked;
use crate::error::{Error, PluginError};
use crate::plugins::manifest::is_id;

const TEMPLATE: [(&str, &str); 7] = [
    ("Cargo.toml", include_str!("template/Cargo.toml.in")),
    ("README.md", include_str!("template/README.md.in")),
    (".gitignore", "/target\n"),
    ("build.rs", include_str!("template/build.rs.in")),
    ("src/lib.rs", include_str!("template/lib.rs.in")),
    ("tests/skills.rs", include_str!("template/skills.rs.in")),
    ("skills/@SKILL@/SKILL.md", include_str!("template/SKILL.md.in")),
];

/// Rust's keywords, and the crates that a plugin or its test already depends on.
#[rustfmt::skip]
const TAKEN: &[&str] = &[
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "crate",
    "do", "dyn", "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl",
    "in", "let", "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref",
    "return", "self", "static", "struct", "super", "trait", "true", "try", "type", "typeof",
    "unsafe", "unsized", "use", "virtual", "where", "while", "yield", "alloc", "core", "std",
    "test", "proc_macro", "inventory", "skillhost_plugin",
];

impl Plugins<'_> {
    /// Writes a crate with one skill, a test and a README in `folder`, which must not exist, and returns
    /// the plugin's id. The folder's name is the crate's. `sdk` is a local `skillhost-plugin` to depend on.
    pub fn create(&self, folder: impl AsRef<Path>, sdk: Option<&Path>) -> Result<String, Error> {
        Ok(create(folder.as_ref(), sdk)?)
    }
}

fn create(folder: &Path, sdk: Option<&Path>) -> Result<String, PluginError> {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let (id, library) = (id_of(&name), name.replace('-', "_"));
    let Some(skill) =
        normalize_name(id).filter(|_| is_crate_name(&name) && is_id(id) && !library.contains("__"))
    else {
        let rule = "a plugin's name is up to 64 lower-case letters, digits and single `-` or `_`, starting with a letter";
        let error = PluginError::refusal(&name, rule);
        return Err(match normalize_name(&name).filter(|better| is_crate_name(better)) {
            Some(better) => error.advising(format!("try `{better}`")),
            None => error,
        });
    };
    if TAKEN.contains(&library.as_str()) || is_linked(id) {
        return Err(PluginError::refusal(&name, "that name is taken")
            .advising(format!("try `{name}-skills`")));
    }
    if folder.symlink_metadata().is_ok() {
        return Err(PluginError::refusal(folder.display(), "it already exists")
            .advising("choose another name"));
    }

    let dependency = dependency(sdk)?;
    let fill = |text: &str| {
        let text = text
            .replace("@NAME@", &name)
            .replace("@ID@", id)
            .replace("@SKILL@", &skill)
            .replace("@LIBRARY@", &library);
        text.replace("@SDK@", &dependency)
    };
    // Staged beside its place, so that a failure leaves no half of a crate.
    let parent =
        folder.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."));
    fs_err::create_dir_all(parent)?;
    let staging = tempfile::tempdir_in(parent)?;
    let staged = staging.path().join("crate");
    for (path, content) in TEMPLATE {
        let path: PathBuf = staged.join(fill(path));
        fs_err::create_dir_all(path.parent().unwrap_or(&staged))?;
        fs_err::write(path, fill(content))?;
    }
    fs_err::rename(staged, folder)?;
    Ok(id.into())
}

/// The SDK as a value of `[dependencies]`. With a path it keeps its version, which `cargo package` needs.
fn dependency(sdk: Option<&Path>) -> Result<String, PluginError> {
    let version = toml::Value::from(env!("CARGO_PKG_VERSION"));
    let Some(sdk) = sdk else { return Ok(version.to_string()) };
    let is_sdk = || {
        let manifest: toml::Table =
            std::fs::read_to_string(sdk.join("Cargo.toml")).ok()?.parse().ok()?;
        Some(manifest.get("package")?.get("name")?.as_str()? == "skillhost-plugin")
    };
    if is_sdk() != Some(true) {
        let error = PluginError::refusal(
            sdk.display(),
            "it is not the folder of the `skillhost-plugin` crate",
        );
        return Err(error.advising("in a checkout of skillhost, that is crates/skillhost-plugin"));
    }
    let path = toml::Value::from(&*fs_err::canonicalize(sdk)?.to_string_lossy());
    Ok(format!("{{ version = {version}, path = {path} }}"))
}
