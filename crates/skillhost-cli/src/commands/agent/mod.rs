//! Giving skills to an agent.

use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Command {}

impl Command {
    pub(crate) fn run(self, _context: &Context) -> Result {
        match self {}
    }
}
