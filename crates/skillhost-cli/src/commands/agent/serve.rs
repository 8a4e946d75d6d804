use std::io::{self, IsTerminal};
use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::Duration;

use skillhost::{CatalogBuilder, CatalogUpdate, ConversationOptions, LiveCatalog, Workspace};
use skillhost_mcp::{HttpOptions, HttpServer, Server};

use super::platform::Platform;
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output::{Ui, count, plain};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Listen on PORT (on loopback) or on HOST:PORT
    #[arg(long, value_name = "ADDR", num_args = 0..=1, default_missing_value = "7545", value_parser = address)]
    http: Option<SocketAddr>,
    /// The bearer token that HTTP clients must send; needed on any address but loopback
    #[arg(long, env = "SKILLHOST_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// Serve this profile to whoever has the token in SKILLHOST_TOKEN_<PROFILE> (repeatable)
    #[arg(long = "team", value_name = "PROFILE", requires = "http", conflicts_with_all = ["allow_run", "allow_register"])]
    teams: Vec<String>,
    /// A name by which HTTP clients reach this server (repeatable)
    #[arg(long = "allow-host", value_name = "NAME", requires = "http")]
    hosts: Vec<String>,
    /// How long a client may idle, or stall in sending or reading [default: 30]
    #[arg(long, value_name = "SECONDS", requires = "http")]
    client_timeout: Option<NonZeroU64>,
    /// The most characters that the list of skills may take
    #[arg(long, value_name = "CHARS", default_value_t = ConversationOptions::DEFAULT_BUDGET)]
    budget: usize,
    /// When not every skill fits the budget, keep those that were loaded most
    #[arg(long)]
    rank_by_usage: bool,
    /// Let the agent run commands in the sandbox
    #[arg(long)]
    allow_run: bool,
    /// Let its commands install the packages that their skills need
    #[arg(long, requires = "allow_run")]
    allow_prepare: bool,
    /// Let the agent add skills that it has written to this workspace
    #[arg(long)]
    allow_register: bool,
    /// The folder that its commands see at /workspace
    #[arg(long, value_name = "DIR", default_value = ".")]
    workdir: PathBuf,
    #[command(flatten)]
    platform: Platform,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let runtime = tokio::runtime::Runtime::new()?;
        let served = match self.http {
            Some(address) if !self.teams.is_empty() => {
                let bound = Server::bind_teams(self.teams(context)?, self.http_options(address));
                let teams = count(self.teams.len(), "team");
                runtime.block_on(async { serve_http(bound.await?, &teams, context.ui).await })
            }
            Some(address) => {
                let (server, live) = self.server(context, context.catalog_builder()?)?;
                let bound = server.bind(self.http_options(address));
                let skills = count(live.current().skills().count(), "skill");
                runtime.block_on(async { serve_http(bound.await?, &skills, context.ui).await })
            }
            None => {
                let (server, _) = self.server(context, context.catalog_builder()?)?;
                runtime.block_on(serve_stdio(server, context.ui))
            }
        };
        // A read of standard input cannot be interrupted, and must not hold up the exit.
        runtime.shutdown_background();
        served
    }

    fn server(&self, context: &Context, builder: CatalogBuilder) -> Result<(Server, LiveCatalog)> {
        let (ui, live) = (context.ui, builder.watch()?);
        ui.diagnostics(live.current().diagnostics());
        live.subscribe(move |update| match update {
            CatalogUpdate::Failed(error) => {
                ui.warn(format!("{error}; the skills stay as they were"))
            }
            CatalogUpdate::Polling(reason) => ui.warn(reason.to_string()),
            _ => {}
        });
        let server = Server::live(&live, self.options(context, &live)?)?;
        Ok((server.record_usage(context.workspace()?.usage_log()?), live))
    }

    /// Each team's token and server. `--token` opens what it would with no teams.
    fn teams(&self, context: &Context) -> Result<Vec<(String, Server)>> {
        let mut teams = Vec::new();
        for profile in &self.teams {
            let name =
                profile.to_ascii_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            let variable = format!("SKILLHOST_TOKEN_{name}");
            let (server, _) =
                self.server(context, context.catalog_builder()?.profile_named(profile))?;
            let token = std::env::var(&variable).ok().filter(|token| !token.is_empty());
            let token = token.ok_or_else(|| {
                Failure::new("needs-token", format!("the team `{profile}` has no token")).hint(
                    format!(
                        "set {variable} to a secret, such as the output of `openssl rand -hex 32`"
                    ),
                )
            })?;
            teams.push((token, server));
        }
        if let Some(token) = &self.token {
            teams.push((token.clone(), self.server(context, context.catalog_builder()?)?.0));
        }
        Ok(teams)
    }

    fn options(&self, context: &Context, live: &LiveCatalog) -> Result<ConversationOptions> {
        // A client on another machine has no use for this one's paths.
        let mut options = ConversationOptions::new().budget(self.budget).paths(self.http.is_none());
        if self.rank_by_usage {
            options = options.rank_by_usage(&context.workspace()?.usage_log()?.snapshot()?);
        }
        if !self.allow_run && !self.allow_register {
            return Ok(options);
        }
        let folder = Workspace::at(&self.workdir)?;
        let mut sandbox = self.platform.sandbox(context)?.working_folder(folder.root());
        if self.allow_prepare {
            sandbox = sandbox.auto_prepare(true);
        }
        if self.http.is_some() && self.token.is_none() {
            context
                .ui
                .warn("with no token, any user of this machine can write here through the server");
        }
        if self.allow_run {
            let status = sandbox.status();
            if let Some(problem) = status.problem {
                context.ui.warn(format!("commands will be refused: {problem}"));
                status.remedy.into_iter().for_each(|remedy| context.ui.hint(remedy));
            }
            options = options.run_command(sandbox.clone());
        }
        if self.allow_register {
            let live = live.clone();
            options = options.register_skill(sandbox, move || live.refresh());
        }
        Ok(options)
    }

    fn http_options(&self, address: SocketAddr) -> HttpOptions {
        let mut options = HttpOptions::new(address);
        if let Some(token) = &self.token {
            options = options.token(token);
        }
        if let Some(seconds) = self.client_timeout {
            options = options.client_timeout(Duration::from_secs(seconds.get()));
        }
        self.hosts.iter().fold(options, HttpOptions::allow_host)
    }
}

async fn serve_http(server: HttpServer, what: &str, ui: Ui) -> Result {
    let stop = interruption()?;
    let url = format!("http://{}/mcp", server.address());
    let announce = || ui.line([plain(format!("Serving {what} at {url}"))]);
    ui.result(&serde_json::json!({"url": url}), announce)?;
    let twice = async {
        interruption()?.await;
        interruption()?.await;
        Ok(())
    };
    tokio::select! {
        served = server.serve(stop) => Ok(served?),
        impatient = twice => impatient,
    }
}

async fn serve_stdio(server: Server, ui: Ui) -> Result {
    if io::stdin().is_terminal() {
        ui.hint("this waits for an MCP client on standard input; `--http` serves on a port");
    }
    ui.hand_over_stdout();
    Ok(server.serve_stdio().await?)
}

/// Ready at the next Ctrl-C, or when a service manager asks us to stop.
#[cfg(unix)]
fn interruption() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn interruption() -> io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}

fn address(text: &str) -> std::result::Result<SocketAddr, String> {
    if let Ok(port) = text.strip_prefix(':').unwrap_or(text).parse::<u16>() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    let found = text.to_socket_addrs().ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    found.ok_or_else(|| "expected PORT or HOST:PORT, such as 7545 or 0.0.0.0:7545".to_owned())
}
