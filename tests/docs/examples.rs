//! The `console` blocks of the guides, run as a reader would type them.

use skillhost_tests::remote::Forge;
use skillhost_tests::{Run, World, binary, program};

use crate::page::Page;

/// Each page gets a new home, and each of its blocks starts in the same folder.
#[test]
fn the_guides_work_as_written() {
    for page in ["docs/getting-started.md", "docs/guides"].into_iter().flat_map(Page::all) {
        let needs_sandbox = page.sessions.iter().any(|text| text.contains("$ skillhost run "));
        if page.sessions.is_empty() || (needs_sandbox && program("bwrap").is_none()) {
            continue;
        }
        println!("{}", page.path.display());
        let (mut world, forge) = (World::new(), Forge::new());
        let path = std::env::var("PATH").unwrap();
        world.set("PATH", format!("{}:{path}", binary().parent().unwrap().display()));
        for name in ["skills-index", "style", "app"] {
            forge.bare(&format!("acme/{name}"));
        }
        let server = forge.serve(Default::default());
        let config = world.home.join(".gitconfig");
        let mirror = format!(
            "[url \"{}/\"]\ninsteadOf = https://git.example.com/\n[init]\ndefaultBranch = main\n",
            server.origin()
        );
        world.write(&config, world.read(&config) + &mirror);
        page.sessions.iter().for_each(|session| replay(&world, session));
    }
}

/// Types the lines that follow a prompt, and looks for the others in the output. `…` skips text.
fn replay(world: &World, session: &str) {
    let (mut script, mut shown) = (String::new(), Vec::new());
    for line in session.lines() {
        match line.strip_prefix("$ ").or(line.strip_prefix("> ")).or(line.strip_prefix('>')) {
            Some(typed) => script += &format!("{typed}\n"),
            None => shown.push(line.trim()),
        }
    }
    let run = Run::of(world.program("sh").args(["-ec", &script])).ok();
    shown.into_iter().flat_map(|line| line.split('…')).fold(run, Run::says);
}
