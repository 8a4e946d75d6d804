use std::io::IsTerminal;
use std::num::NonZeroU64;
use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag::register_conditional_shutdown;
use skillhost_web::Server;

use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Listen on this port of 127.0.0.1 [default: any free one]
    #[arg(long)]
    port: Option<u16>,
    /// Print the address without opening it
    #[arg(long)]
    no_open: bool,
    /// How long a client may idle, or stall in sending or reading [default: 30]
    #[arg(long, value_name = "SECONDS")]
    client_timeout: Option<NonZeroU64>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let ui = &context.ui;
        let mut server =
            Server::bind(context.workspace()?, context.catalog_builder()?, self.port.unwrap_or(0))?;
        if let Some(seconds) = self.client_timeout {
            server = server.client_timeout(Duration::from_secs(seconds.get()));
        }
        // A script's background job and a container's first process would ignore these. There is
        // nothing to wait for, since the next command finishes a write that was cut short.
        for signal in [SIGINT, SIGTERM] {
            register_conditional_shutdown(signal, 0, Arc::new(true.into()))
                .map_err(skillhost::Error::from)?;
        }
        let url = server.url();
        ui.result(&json!({ "url": url }), || ui.text(&url))?;
        if !self.no_open && open::that_detached(server.one_time_url()).is_err() {
            ui.warn("no browser could be started; open the address yourself");
        }
        if std::io::stderr().is_terminal() {
            ui.hint("whoever has this address can change your skills; Ctrl-C stops the page");
        }
        Ok(server.run()?)
    }
}
