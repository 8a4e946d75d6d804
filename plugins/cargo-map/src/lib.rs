//! The `cargo-map` plugin, whose one skill describes the Cargo workspace at hand.
//!
//! It reads the manifests and never runs Cargo, which a cloned repository can configure to run
//! programs of its own.
//!
//! ```toml
//! [plugins.cargo-map.config]
//! root = "backend"                    # where the top Cargo.toml is; by default, the workspace
//! test-command = "cargo nextest run"  # by default, `cargo test`
//! ```

mod page;
mod workspace;

use skillhost_plugin::{Context, Error, Skill};

skillhost_plugin::plugin! { "cargo-map" => describe }

fn describe(context: &Context, skill: &mut Skill) -> Result<(), Error> {
    let root = context
        .workspace()
        .map(|workspace| workspace.join(context.config("root").unwrap_or_default()));
    let map = match root.filter(|root| root.join("Cargo.toml").is_file()) {
        Some(root) => page::render(&workspace::read(&root)?, context.config("test-command").unwrap_or("cargo test"))?,
        None => "There is no `Cargo.toml` here. If it is in a subfolder, name that as `root` in `[plugins.cargo-map.config]`.\n".into(),
    };
    skill.set_body(format!("{}\n{map}", skill.body()));
    Ok(())
}
