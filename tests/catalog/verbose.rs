//! `-v` and `-vv`.

use skillhost_tests::World;

#[test]
fn each_v_says_more_on_standard_error_and_leaves_the_result_alone() {
    let world = World::new();
    world.skill(".agents/skills/refunds", "Handles refunds.", "");
    let plain = world.run(&["list", "--json"]).ok();
    assert_eq!(plain.stderr, "");
    let some = world.run(&["list", "--json", "-v"]).ok().says("searched a root");
    let more = world.run(&["-vv", "list", "--json"]).ok().says("skill=\"refunds\" state=visible");
    assert_eq!((&some.stdout, &more.stdout), (&plain.stdout, &plain.stdout));
    some.never_says("judged a skill");
}

#[test]
#[cfg(unix)]
fn an_untrusted_path_can_neither_control_the_terminal_nor_start_a_line() {
    let world = World::new();
    world.write("skillhost.toml", r#"discovery.roots = ["a\u001b[2J\u202e\nerror: forged"]"#);
    world.skill("a\u{1b}[2J\u{202e}\nerror: forged/refunds", "Handles refunds.", "");
    let run = world.run(&["list", "-vv"]).ok().says("error: forged");
    run.never_says("\u{1b}").never_says("\u{202e}").never_says("\nerror: forged");
}

#[test]
fn secrets_and_prompts_are_not_logged() {
    let mut world = World::new();
    world.set("API_KEY", "hunter2");
    world.skill(".agents/skills/refunds", "Handles refunds.", "");
    world.write("skillhost.toml", "[plugins.guide.config]\ntoken = \"hunter2\"\n");
    world.run(&["-vv", "find", "refunds", "hunter2"]).ok().says("searched").never_says("hunter2");
    let run = ["-vv", "run", "refunds", "--env", "API_KEY", "--", "true", "hunter2"];
    world.run(&run).says("built a catalog").never_says("hunter2");
}
