//! The top of `--help`: the commands in groups, in the order in which a newcomer needs them.

use std::fmt::Write;

use clap::Command;

/// Each heading, with its commands. Those that none names come last.
const GROUPS: [(&str, &str); 6] = [
    ("Main commands", "init add attach list sync update remove search doctor ui"),
    ("Commands for installed packs", "outdated verify audit approve diff patch import eject cache"),
    ("Commands for choosing skills", "show find why enable disable use usage"),
    ("Commands for agents", "serve prompt run prepare detach hook"),
    ("Commands for authors", "new check publish yank registry"),
    ("Commands for Rust plugins", "plugin x"),
];

/// clap has one heading for all commands, so it is asked for each group's list in turn.
pub(crate) fn grouped(cli: Command) -> Command {
    let mut rest: Vec<_> = cli.get_subcommands().collect();
    let mut groups = Vec::new();
    for (heading, names) in GROUPS {
        let take = |name| rest.extract_if(.., |command| command.get_name() == name).next();
        groups.push((heading, names.split(' ').filter_map(take).collect()));
    }
    groups.push(("Other commands", rest));

    let (mut lists, style) = (String::new(), cli.get_styles().get_header());
    for (heading, commands) in groups {
        let commands = (0..).zip(commands).map(|(place, it)| it.clone().display_order(place));
        let group = Command::new("group").max_term_width(100).disable_help_subcommand(true);
        let list = group.subcommands(commands).help_template("{subcommands}").render_help();
        _ = writeln!(lists, "{style}{heading}:{style:#}\n{}", list.ansi());
    }
    let template = format!("{{about}}\n\n{{usage-heading}} {{usage}}\n\n{lists}{{all-args}}");
    cli.mut_subcommands(|command| command.hide(true))
        .override_usage("skillhost [OPTIONS] <COMMAND>")
        .help_template(template)
}
