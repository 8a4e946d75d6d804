//! The options that every command takes, and the workspace and catalog that they describe.

use std::path::PathBuf;

use skillhost::{Catalog, CatalogBuilder, UserDirs, Workspace};

use crate::failure::{Failure, Result};
use crate::output::Ui;
use crate::{log, progress};

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub(crate) struct Options {
    /// Run as if started in this folder
    #[arg(short = 'C', global = true, value_name = "DIR")]
    directory: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
    /// Use only what is cached
    #[arg(long, global = true)]
    offline: bool,
    /// Print no progress and no warnings
    #[arg(long, short, global = true)]
    quiet: bool,
    /// Say what is being done, on standard error; `-vv` says more
    #[arg(long, short, global = true, action = clap::ArgAction::Count)]
    verbose: u8,
    /// Build the catalog with this profile of the manifest
    #[arg(long, global = true, value_name = "NAME")]
    profile: Option<String>,
    /// Search this folder for skills too (repeatable)
    #[arg(long = "root", global = true, value_name = "DIR")]
    roots: Vec<PathBuf>,
    /// Leave out the skills in your home folder
    #[arg(long, global = true)]
    no_home: bool,
}

impl Options {
    pub(crate) fn ui(&self) -> Ui {
        Ui::new(self.json, self.quiet)
    }
}

pub(crate) struct Context {
    pub(crate) ui: Ui,
    options: Options,
}

impl Context {
    pub(crate) fn new(options: Options) -> Result<Self> {
        log::start(options.verbose);
        if let Some(directory) = &options.directory {
            std::env::set_current_dir(directory).map_err(|error| {
                Failure::new("io", format!("cannot enter `{}`: {error}", directory.display()))
            })?;
        }
        Ok(Self { ui: options.ui(), options })
    }

    /// The workspace around the current folder.
    pub(crate) fn workspace(&self) -> Result<Workspace> {
        self.configure(Workspace::find(".")?)
    }

    /// Gives a workspace this user and these options.
    pub(crate) fn configure(&self, workspace: Workspace) -> Result<Workspace> {
        let workspace =
            workspace.with_user(UserDirs::from_env()?).with_offline(self.options.offline);
        Ok(workspace.with_progress(progress::reporter(self.ui)))
    }

    pub(crate) fn catalog_builder(&self) -> Result<CatalogBuilder> {
        let Options { profile, roots, no_home, .. } = &self.options;
        let mut builder = self.workspace()?.catalog().home_skills(!no_home);
        if let Some(profile) = profile {
            builder = builder.profile_named(profile);
        }
        Ok(roots.iter().fold(builder, CatalogBuilder::root))
    }

    pub(crate) fn catalog(&self) -> Result<Catalog> {
        Ok(self.catalog_builder()?.build()?)
    }
}
