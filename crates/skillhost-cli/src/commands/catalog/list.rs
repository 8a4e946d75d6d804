use serde::Serialize;
use skillhost::{Catalog, Diagnostic, Skill, State};

use crate::context::Context;
use crate::failure::Result;
use crate::output::{Span, Table, Ui, bold, count, cyan, dim, green, plain, yellow};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Include hidden and shadowed skills
    #[arg(long, short)]
    all: bool,
}

#[derive(Serialize)]
struct Listing<'a> {
    skills: Vec<&'a Skill>,
    diagnostics: &'a [Diagnostic],
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let catalog = context.catalog()?;
        let listing =
            Listing { skills: listed(&catalog, self.all), diagnostics: catalog.diagnostics() };
        context.ui.result(&listing, || print(&context.ui, &catalog, self.all))?;
        // Freeing each skill just before the process ends would be a tenth of the work.
        std::mem::forget(catalog);
        Ok(())
    }
}

/// The catalog as a table, with a count of what is left out.
pub(crate) fn print(ui: &Ui, catalog: &Catalog, all: bool) -> Result {
    let skills = listed(catalog, all);
    let mut table = Table::new(["NAME", "STATE", "FROM", "DESCRIPTION"]);
    let is_all_visible = skills.iter().all(|skill| skill.state() == State::Visible);
    for skill in &skills {
        let state = if is_all_visible { plain("") } else { state(skill) };
        table.row([bold(skill.name()), state, cyan(source(skill)), plain(skill.description())]);
    }
    if !skills.is_empty() {
        ui.table(&table)?;
        ui.line([])?;
    }
    ui.line([plain(census(catalog))])?;
    ui.diagnostics(catalog.diagnostics());
    // The warning of a workspace that is out of sync names the one thing to do.
    let needs_sync = catalog.diagnostics().iter().any(|found| found.code == "out-of-sync");
    if skills.is_empty() && !needs_sync {
        ui.hint("`skillhost add starter` installs a few; `skillhost doctor` shows where it looked");
    } else if skills.len() < catalog.all().len() {
        ui.hint("`skillhost list --all` shows the rest, and `skillhost why NAME` explains one");
    }
    Ok(())
}

fn listed(catalog: &Catalog, all: bool) -> Vec<&Skill> {
    catalog.all().iter().filter(|skill| all || skill.is_usable()).collect()
}

/// "3 skills, 1 hidden plugin skill".
pub(super) fn census(catalog: &Catalog) -> String {
    let number = |state, of_plugin: &[bool]| {
        let is_counted = |skill: &&Skill| {
            skill.state() == state && of_plugin.contains(&skill.plugin().is_some())
        };
        catalog.all().iter().filter(is_counted).count()
    };
    let others = [
        (number(State::Hidden, &[false]), "hidden skill"),
        (number(State::Hidden, &[true]), "hidden plugin skill"),
        (number(State::Shadowed, &[false, true]), "shadowed skill"),
    ];
    let others = others.into_iter().filter(|(number, _)| *number > 0);
    let parts = [(catalog.skills().count(), "skill")].into_iter().chain(others);
    parts.map(|(number, noun)| count(number, noun)).collect::<Vec<_>>().join(", ")
}

pub(super) fn state(skill: &Skill) -> Span {
    match (skill.state(), skill.reason()) {
        (state, Some(reason)) => dim(format!("{state} ({reason})")),
        (State::Visible, _) => green(State::Visible),
        (State::Manual, _) => yellow(State::Manual),
        (state, _) => dim(state),
    }
}

/// The pack or plugin with its version, or else the origin.
pub(super) fn source(skill: &Skill) -> String {
    let name = match (skill.pack(), skill.plugin()) {
        (Some(pack), _) => pack.to_owned(),
        (_, Some(plugin)) => format!("plugin {plugin}"),
        _ => skill.origin().to_string(),
    };
    skill.version().map_or(name.clone(), |version| format!("{name} {version}"))
}
