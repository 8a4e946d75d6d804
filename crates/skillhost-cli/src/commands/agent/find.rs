use std::fmt::Display;
use std::io::{self, Read};

use serde::Serialize;
use skillhost::{Diagnostic, Hit, State};

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output::{Table, Ui, bold, dim, plain, yellow};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Plain text; `-` reads it from standard input
    #[arg(required = true)]
    query: Vec<String>,
    /// Show at most this many
    #[arg(long, short = 'n', value_name = "N", default_value_t = 10)]
    limit: usize,
    /// Answer as to a model, for which manual skills do not exist
    #[arg(long)]
    for_model: bool,
}

#[derive(Serialize)]
struct Found<'a> {
    skills: &'a [Hit],
    diagnostics: &'a [Diagnostic],
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let query = query(&self.query.join(" "))?;
        let catalog = context.catalog()?;
        let (hits, diagnostics) = if self.for_model {
            (catalog.search(&query, self.limit)?, &[][..])
        } else {
            (catalog.search_usable(&query, self.limit)?, catalog.diagnostics())
        };
        let found = Found { skills: &hits, diagnostics };
        context.ui.result(&found, || print(&context.ui, &hits))?;
        // Freeing each skill just before the process ends would be a tenth of the work.
        std::mem::forget(catalog);
        Ok(())
    }
}

/// The text as it was typed, or for `-`, standard input.
pub(super) fn query(typed: &str) -> Result<String> {
    /// Far more than a search reads of a query.
    const MOST_BYTES: u64 = 16 << 20;
    if typed != "-" {
        return Ok(typed.into());
    }
    let mut bytes = Vec::new();
    let unreadable = |cause: &dyn Display| {
        Failure::new("unreadable-query", format!("cannot read the query: {cause}"))
    };
    io::stdin().take(MOST_BYTES).read_to_end(&mut bytes).map_err(|e| unreadable(&e))?;
    Ok(skillhost::format::decode(&bytes).map_err(|e| unreadable(&e))?.into_owned())
}

fn print(ui: &Ui, hits: &[Hit]) -> Result {
    if hits.is_empty() {
        ui.line([plain("No skill here matches.")])?;
        ui.hint("`skillhost search WORDS` looks for skills to install");
        return Ok(());
    }
    let mut table = Table::new(["NAME", "SCORE", "STATE", "DESCRIPTION"]);
    for Hit { skill, score, .. } in hits {
        let state = if skill.state() == State::Visible { plain("") } else { yellow(skill.state()) };
        let score = dim(format!("{score:5.1}"));
        table.row([bold(skill.name()), score, state, plain(skill.description())]);
    }
    ui.table(&table)
}
