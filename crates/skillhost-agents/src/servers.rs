//! Approved whole packs' MCP servers, for the agents that load no plugin.
//!
//! Teams commit these agents' settings, so an entry must not carry one user's approval to another.
//! A local server's entry therefore only runs `skillhost launch`, which asks for the approval itself.

use std::process::Command;

use serde_json::{Value, json};
use skillhost::format::Digest;
use skillhost::registry::host::Checkout;
use skillhost::registry::{PackApproval, WholePack};
use skillhost::{Diagnostic, Project, Workspace};

use crate::adapters::{ADAPTERS, Adapter, Server};
use crate::error::{Error, Result};
use crate::settings::{Change, Entry, SettingsFile};
use crate::site::Site;
use crate::state::State;

/// What tells `skillhost` where the user's approvals are.
const OUR_VARIABLES: [&str; 3] = ["SKILLHOST_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"];

/// Makes the settings of Codex and Gemini CLI, if `install.agents` has them, hold just the servers
/// of the whole packs that are approved. Returns a warning for each that an agent cannot be given.
///
/// [`refresh`](crate::refresh) does this too.
pub fn share_servers(workspace: &Workspace) -> Result<Vec<Diagnostic>> {
    let site = Site::of(workspace)?;
    let (state, mut changes, mut warnings) = (State::of(site.user), Vec::new(), Vec::new());
    for global in [false, true] {
        let takers: Vec<_> = (ADAPTERS.iter())
            .filter_map(|&adapter| Some((adapter, adapter.servers_file(site, global)?)))
            .collect();
        let (agents, mut packs) = (listed_agents(site, global)?, Vec::new());
        let is_listed = |adapter: &dyn Adapter| agents.iter().any(|id| *id == adapter.id());
        if takers.iter().any(|(adapter, _)| is_listed(*adapter)) {
            packs = project(workspace, global)?.whole_packs()?;
            packs.retain(may_run);
        }
        for (adapter, file) in takers {
            let packs = packs.iter().filter(|_| is_listed(adapter));
            let wanted = packs.flat_map(|it| entries(adapter, (&file, global), it, &mut warnings));
            let (wanted, owner) =
                (wanted.collect(), if global { "global servers" } else { "servers" });
            let unwanted = if global { Vec::new() } else { orphans(adapter, &file, workspace) };
            changes.push(Change { unwanted, ..Change::new(file, owner, wanted) });
        }
    }
    let has_entries = |change: &Change| !(change.wanted.is_empty() && change.unwanted.is_empty());
    if state.exists() || changes.iter().any(has_entries) {
        let _alone = state.lock()?;
        let results: Vec<_> = changes.iter().map(|change| change.apply(&state)).collect();
        results.into_iter().try_for_each(|changed| changed.map(drop))?;
    }
    Ok(warnings)
}

/// The command that starts one of a whole pack's MCP servers, if this user has approved the pack.
#[doc(hidden)]
pub fn server_command(
    workspace: &Workspace,
    pack: &str,
    server: &str,
    global: bool,
) -> Result<Command> {
    let (site, pack) = (Site::of(workspace)?, project(workspace, global)?.whole_pack(pack)?);
    let declared = pack.parts.servers.get(server).filter(|it| it["command"].is_string());
    let Some(declared) = declared.filter(|_| may_run(&pack)) else {
        return Err(Error::ServerWithheld { pack: pack.name, server: server.into() });
    };
    let key = Digest::of_path(&pack.view).hex();
    let data = site.user.state.join("pack-data").join(key);
    if declared.to_string().contains("CLAUDE_PLUGIN_DATA") {
        fs_err::create_dir_all(&data)?;
    }
    let folders = [
        ("CLAUDE_PLUGIN_ROOT", pack.view.as_path()),
        ("CLAUDE_PLUGIN_DATA", &data),
        ("CLAUDE_PROJECT_DIR", site.root()),
    ];
    let value = |name: &str| {
        let folder = folders.iter().find(|(known, _)| *known == name).map(|(_, it)| it.as_os_str());
        Some(folder.or(workspace.environment().var(name))?.to_string_lossy().into_owned())
    };
    let filled = |text: &Value| filled(text.as_str().unwrap_or_default(), &value);
    let program = filled(&declared["command"]);
    // Windows looks only for an `.exe`, and `npx` there is a `.cmd`.
    let on_path = which::which_in_global(&program, workspace.environment().var("PATH"));
    let on_path = on_path.ok().filter(|_| cfg!(windows)).and_then(|mut found| found.next());
    let mut command = Command::new(on_path.unwrap_or_else(|| program.into()));
    command.args(declared["args"].as_array().into_iter().flatten().map(filled)).envs(folders);
    command
        .envs(declared["env"].as_object().into_iter().flatten().map(|(key, it)| (key, filled(it))));
    if let Some(folder) = declared.get("cwd") {
        command.current_dir(filled(folder));
    }
    Ok(command)
}

fn may_run(pack: &WholePack) -> bool {
    pack.approval == PackApproval::Approved && !pack.disabled
}

fn project(workspace: &Workspace, global: bool) -> Result<Project> {
    Ok(if global { workspace.global_project()? } else { workspace.project()? })
}

/// Every command comes here, so without whole packs not even the manifest is read.
fn listed_agents(site: Site, global: bool) -> Result<Vec<&'static str>> {
    if !site.places(global).packs().exists() {
        return Ok(Vec::new());
    }
    let manifest =
        if global { site.workspace.user_config()? } else { site.workspace.manifest()? };
    Ok(manifest.install.agents.iter().map(|agent| agent.id()).collect())
}

/// The entries that launch a pack which the workspace no longer has, whoever wrote them. Those of
/// a pack that this user merely has not approved are the team's, and stay.
fn orphans(adapter: &dyn Adapter, file: &SettingsFile, workspace: &Workspace) -> Vec<Entry> {
    let is_gone = |pack: &str| -> Result<bool> {
        Ok(match workspace.project()?.lock()?.packs.get(pack) {
            Some(locked) => locked.parts.is_none(),
            None => !workspace.manifest()?.dependencies.contains_key(pack),
        })
    };
    let is_orphan = |server: &Value| {
        let arguments = &server["args"];
        server["command"] == "skillhost"
            && arguments[0] == "launch"
            && arguments[1] == "--"
            && arguments[2].as_str().is_some_and(|pack| is_gone(pack).unwrap_or(false))
    };
    let any = adapter.server("", &Server::Local { arguments: json!([]), variables: Vec::new() });
    // Settings that cannot be read are no reason for a command to fail that adds nothing to them.
    let found = any.zip(file.read().ok());
    found.map(|(any, settings)| any.neighbours(&settings.value, is_orphan)).unwrap_or_default()
}

fn entries(
    adapter: &dyn Adapter,
    (file, global): (&SettingsFile, bool),
    pack: &WholePack,
    warnings: &mut Vec<Diagnostic>,
) -> Vec<Entry> {
    let is_committed = || {
        let git = file.path.parent().and_then(Checkout::around).filter(|_| !global);
        git.is_some_and(|git| git.is_tracked(&file.path))
    };
    let mut entries = Vec::new();
    for (name, declared) in &pack.parts.servers {
        let server = match declared["url"].as_str() {
            Some(url) => Server::Remote { url, declared },
            None => {
                let flag = global.then_some("--global");
                let arguments = ["launch"].into_iter().chain(flag).chain(["--", &pack.name, name]);
                let variables =
                    OUR_VARIABLES.map(str::to_owned).into_iter().chain(variables(declared));
                Server::Local {
                    arguments: json!(Vec::from_iter(arguments)),
                    variables: variables.collect(),
                }
            }
        };
        let own_name =
            if *name == pack.name { name.clone() } else { format!("{}-{name}", pack.name) };
        let own_name = own_name.replace(|it: char| !it.is_ascii_alphanumeric(), "-");
        let cause = match adapter.server(&own_name, &server) {
            Some(_) if matches!(server, Server::Remote { .. }) && is_committed() => {
                format!(
                    "{} is committed, and would carry your approval to others",
                    file.path.display()
                )
            }
            Some(entry) => {
                entries.push(entry);
                continue;
            }
            None => "it has no setting for a server of that kind".into(),
        };
        let message = format!(
            "{} does not get the server `{name}` of `{}`: {cause}",
            adapter.id(),
            pack.name
        );
        warnings.push(Diagnostic::warning("not-for-agent", message));
    }
    entries
}

/// The user's variables that a server asks for. Agents pass on few that they are not told to.
fn variables(declared: &Value) -> Vec<String> {
    let text = declared.to_string();
    let names = text.split("${").skip(1).filter_map(|rest| rest.split([':', '}']).next());
    let is_name = |name: &str| name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    let mut names: Vec<_> =
        names.filter(|name| is_name(name) && !name.starts_with("CLAUDE_P")).collect();
    names.sort_unstable();
    names.dedup();
    names.into_iter().map(str::to_owned).collect()
}

/// Fills in `${NAME}` and `${NAME:-default}`. One with no value stays as it is written.
fn filled(text: &str, value: &dyn Fn(&str) -> Option<String>) -> String {
    let mut pieces = text.split("${");
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let found = piece.split_once('}').and_then(|(inside, rest)| {
            let (name, default) = inside.split_once(":-").unzip();
            Some(value(name.unwrap_or(inside)).or(default.map(str::to_owned))? + rest)
        });
        filled += &found.unwrap_or_else(|| format!("${{{piece}"));
    }
    filled
}
