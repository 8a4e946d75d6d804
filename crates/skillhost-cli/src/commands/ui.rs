use std::io::IsTerminal;

use serde_json::json;
use skillhost_web::Server;

use crate::context::Context;
use crate::failure::Result;

/// Manage skills in your browser
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Listen on this port of 127.0.0.1 [default: any free one]
    #[arg(long)]
    port: Option<u16>,
    /// Print the address without opening it
    #[arg(long)]
    no_open: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let ui = &context.ui;
        let server =
            Server::bind(context.workspace()?, context.catalog_builder()?, self.port.unwrap_or(0))?;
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
