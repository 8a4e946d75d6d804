//! Workspaces and files that several tests start from.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};
use std::path::PathBuf;

use skillhost_tests::World;
use skillhost_tests::remote::RegistryRepo;
use walkdir::WalkDir;
use zip::write::SimpleFileOptions;

/// A skill in each state.
pub fn mixed_world() -> World {
    let world = World::new();
    world.skill(
        ".agents/skills/refunds",
        "Gives money back.",
        "# Refunds\n\nCheck the **order date**.\n",
    );
    world.skill(".agents/skills/legacy", "The old way.", "Do not.");
    world.write(
        ".agents/skills/deploy/SKILL.md",
        "---\nname: deploy\ndescription: Ships it.\ndisable-model-invocation: true\n---\nGo.",
    );
    world.skill(world.home.join(".agents/skills/refunds"), "My own way to refund.", "Ask first.");
    world.skill(world.home.join(".agents/skills/tone"), "How we sound.", "Be brief with invoices.");
    world.write("skillhost.toml", "# Ours.\n[skills]\ndisabled = [\"legacy\"]\n");
    world
}

pub fn world_using(registry: &RegistryRepo) -> World {
    let world = World::new();
    world.write("skillhost.toml", format!("[registries]\nacme = \"{}\"\n", registry.url()));
    world
}

pub fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, content) in files {
        let mode = if path.ends_with(".sh") { 0o755 } else { 0o644 };
        zip.start_file(*path, SimpleFileOptions::default().unix_permissions(mode)).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// The workspace's files, but for the empty ones that processes lock.
pub fn snapshot(world: &World) -> BTreeMap<PathBuf, Vec<u8>> {
    let files =
        WalkDir::new(&world.work).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let read = files.map(|file| (file.path().to_owned(), std::fs::read(file.path()).unwrap()));
    read.filter(|(_, bytes)| !bytes.is_empty()).collect()
}

/// Whether some backup holds this text.
pub fn is_backed_up(world: &World, text: &str) -> bool {
    let backups = world.path(".skillhost/backups");
    snapshot(world).iter().any(|(path, bytes)| {
        path.starts_with(&backups) && String::from_utf8_lossy(bytes).contains(text)
    })
}
