use std::collections::BTreeMap;

use serde::Serialize;
use skillhost::registry::WholePack;
use skillhost::sandbox::Status;
use skillhost::{Catalog, Diagnostic, Member, Root, WhyEmpty};
use skillhost_agents::Diagnosis;

use super::list::census;
use crate::commands::attached;
use crate::context::Context;
use crate::failure::Result;
use crate::output::{Table, Ui, bold, count, cyan, dim, green, plain, red, short_path, yellow};

#[derive(clap::Args)]
pub(crate) struct Args {}

#[derive(Serialize)]
struct Report<'a> {
    workspace: String,
    manifest: Option<String>,
    member_of: Vec<String>,
    enclosed_by: Vec<String>,
    members: &'a [Member],
    config: Option<String>,
    state: Option<String>,
    cache: Option<String>,
    sandbox: Status,
    roots: Vec<&'a Root>,
    whole_packs: Vec<WholePack>,
    skills: usize,
    /// How many skills are hidden for each reason.
    hidden: BTreeMap<String, usize>,
    diagnostics: &'a [Diagnostic],
    #[serde(flatten)]
    agents: Diagnosis,
    #[serde(skip)]
    empty: Option<WhyEmpty>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let context = context.despite_lost_profile();
        let (workspace, catalog) = (context.workspace()?, context.catalog()?);
        let (diagnosis, user) = (workspace.diagnose(&catalog)?, workspace.user());
        let report = Report {
            workspace: workspace.root().display().to_string(),
            manifest: diagnosis.manifest.map(|path| path.display().to_string()),
            member_of: diagnosis.member_of.iter().map(|it| it.display().to_string()).collect(),
            enclosed_by: diagnosis.enclosed_by.iter().map(|it| it.display().to_string()).collect(),
            members: &diagnosis.members,
            config: user.map(|user| user.places().manifest().display().to_string()),
            state: user.map(|user| user.state.display().to_string()),
            cache: user.map(|user| user.cache.display().to_string()),
            sandbox: diagnosis.sandbox,
            roots: catalog.roots().collect(),
            // What keeps them from being read is among the diagnostics, or for `verify` to find.
            whole_packs: workspace
                .project()
                .ok()
                .and_then(|it| it.whole_packs().ok())
                .unwrap_or_default(),
            skills: diagnosis.usable,
            hidden: diagnosis
                .hidden
                .iter()
                .map(|(why, number)| (why.to_string(), *number))
                .collect(),
            diagnostics: &diagnosis.diagnostics,
            agents: skillhost_agents::diagnose(&workspace)?,
            empty: diagnosis.empty,
        };
        context.ui.result(&report, || report.print(&context.ui, &catalog))
    }
}

impl Report<'_> {
    fn print(&self, ui: &Ui, catalog: &Catalog) -> Result {
        let or_none = |path: &Option<String>| path.as_ref().map_or(dim("none"), plain);
        let mut places = Table::default();
        places.row([bold("workspace"), plain(&self.workspace)]);
        places.row([bold("manifest"), or_none(&self.manifest)]);
        for root in &self.member_of {
            places.row([bold("member of"), plain(root)]);
        }
        for above in &self.enclosed_by {
            let note =
                "for its policy alone; list this folder in its [workspace] to inherit the rest";
            places.row([bold("bound by"), plain(format!("{above}, {note}"))]);
        }
        if let Some(profile) = &self.agents.profile {
            places.row([bold("your profile"), plain(profile)]);
        }
        places.row([bold("your config"), or_none(&self.config)]);
        places.row([bold("your state"), or_none(&self.state)]);
        places.row([bold("cache"), or_none(&self.cache)]);
        places.row([bold("sandbox"), plain(&self.sandbox)]);
        ui.table(&places)?;
        self.sandbox.remedy.iter().for_each(|remedy| ui.hint(remedy));
        ui.line([])?;

        let mut roots = Table::new(["ORIGIN", "FOUND", "ROOT"]);
        for root in &self.roots {
            let found = match root.skills {
                0 if !root.path.exists() => dim("no folder"),
                0 => plain("nothing"),
                skills => green(count(skills, "skill")),
            };
            roots.row([cyan(root.origin), found, plain(short_path(&root.path))]);
        }
        ui.table(&roots)?;
        ui.line([])?;

        print_members(ui, self.members)?;
        ui.line([plain(census(catalog))])?;
        for (reason, number) in &self.hidden {
            ui.line([dim(format!("  {number} hidden: {reason}"))])?;
        }
        for WholePack { name, parts, approval, .. } in &self.whole_packs {
            let holds: String = parts.summary().iter().map(|part| format!(", {part}")).collect();
            let due = approval
                .is_due()
                .then(|| format!("; not approved, see `skillhost approve {name}`"));
            ui.line([plain(format!("whole pack {name}{holds}")), yellow(due.unwrap_or_default())])?;
        }
        self.diagnostics.iter().for_each(|diagnostic| ui.diagnostic(diagnostic));
        if let Some(why) = self.empty {
            ui.line([plain(format!("The list is empty because {}.", because(why)))])?;
        }
        attached::report::print(ui, &self.agents)
    }
}

fn print_members(ui: &Ui, members: &[Member]) -> Result {
    if members.is_empty() {
        return Ok(());
    }
    let mut table = Table::new(["MEMBER", "INSTALLED", "STATE"]);
    for member in members {
        let state = match &member.error {
            Some(error) => red(error),
            None if member.synced => green("synced"),
            None => yellow("not synced; run `skillhost sync`"),
        };
        table.row([bold(member.path.display()), plain(count(member.installed, "skill")), state]);
    }
    ui.table(&table)?;
    ui.line([])
}

fn because(why: WhyEmpty) -> &'static str {
    match why {
        WhyEmpty::NotSynced => "the locked skills are not installed; run `skillhost sync`",
        WhyEmpty::AllHidden => {
            "every skill is hidden; see `skillhost list --all` and `skillhost why NAME`"
        }
        WhyEmpty::Unreadable => "the files that were found cannot be read; see the errors above",
        _ => "no root holds a SKILL.md; try `skillhost add starter` or `skillhost new NAME`",
    }
}
