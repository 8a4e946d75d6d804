//! Input past a limit is refused by name, within a memory cap, and the rest still loads.

use skillhost_tests::{Run, World, binary};

fn list_within_256_mb(world: &World) -> Run {
    let mut capped = world.program("sh");
    capped.args(["-c", "ulimit -d 262144 && exec \"$0\" list"]).arg(binary());
    Run::of(&mut capped).ok()
}

#[test]
fn each_limit_on_a_skill_is_named() {
    let fenced = |yaml: String| format!("---\nname: big\n{yaml}\n---\n");
    let aliases = (1..12)
        .map(|level| format!("a{level}: &a{level} [{}]\n", format!("*a{},", level - 1).repeat(9)));
    let cases = [
        (fenced(String::new()) + &"x".repeat(2 << 20), "limits.skill-md-bytes"),
        (fenced(format!("notes: {}", "x".repeat(32 << 10))), "limits.frontmatter-bytes"),
        (fenced(format!("a: {}{}", "[".repeat(40), "]".repeat(40))), "limits.frontmatter-depth"),
        (fenced(format!("a: {}", "[".repeat(30_000))), "limits.frontmatter-depth"),
        (fenced(format!("a0: &a0 [lol]\n{}", aliases.collect::<String>())), "aliases expand past"),
    ];
    for (text, limit) in cases {
        let world = World::new();
        world.skill(".agents/skills/tone", "d", "");
        world.write(".agents/skills/big/SKILL.md", text);
        list_within_256_mb(&world).says(limit).says("big/SKILL.md").says("1 skill,");
    }
}

#[test]
fn a_huge_file_is_not_read() {
    let world = World::new();
    let path = world.skill(".agents/skills/big", "d", "");
    std::fs::File::options().write(true).open(path).unwrap().set_len(20 << 30).unwrap();
    list_within_256_mb(&world).says("limits.skill-md-bytes");
}

#[test]
fn only_the_user_can_raise_a_limit() {
    let world = World::new();
    world.skill(format!(".agents/skills/{}deep", "d/".repeat(16)), "d", "");
    world.run(&["list"]).ok().says("0 skills").says("limits.depth");
    world.write(world.user().places().manifest(), "[limits]\ndepth = 20\n");
    assert_eq!(world.listed(), ["deep"]);
    world.write("skillhost.toml", "[limits]\ndepth = 99\n");
    world.run(&["list"]).fails().says("limits");
}

#[test]
fn a_skill_with_too_many_files_is_refused() {
    let world = World::new();
    world.skill(".agents/skills/big", "d", "");
    (0..5).for_each(|number| drop(world.write(format!(".agents/skills/big/{number}"), "")));
    world.write(world.user().places().manifest(), "[limits]\nskill-files = 3\n");
    world.run(&["show", "big"]).fails().says("limits.skill-files");
}
