//! From a source to a dylib's bytes: read, downloaded or built.

use super::cargo::{Cargo, Panic};
use super::handle::Plugins;
use super::source::{Kind, PluginSource};
use super::view::View;
use crate::error::Error;
use crate::plugins::{binary, folders};

impl Plugins<'_> {
    pub(super) fn obtain(
        &self,
        source: &PluginSource,
        package: Option<&str>,
        view: &View,
        progress: &mut dyn FnMut(&str),
    ) -> Result<Vec<u8>, Error> {
        let (offline, scratch) = (self.workspace.is_offline(), || self.scratch_folder());
        let project = self.project()?;
        project.check_source(&source.location())?;
        let temporary;
        let folder = match &source.kind {
            Kind::Dylib(path) => return Ok(binary::read(path, &view.limits)?),
            Kind::Download(url) => {
                return Ok(project.fetcher().download(url, view.limits.skill_bytes)?);
            }
            Kind::Folder(folder) => folder.as_path(),
            Kind::Git { url, reference } => {
                temporary = scratch()?;
                project.check_out(
                    url,
                    reference.as_deref(),
                    source.version.as_ref(),
                    temporary.path(),
                )?;
                temporary.path()
            }
            Kind::Crate(_) => {
                temporary = scratch()?;
                temporary.path()
            }
        };
        let mut cargo = Cargo { folder, label: source.to_string(), offline, progress };
        let package = match &source.kind {
            Kind::Crate(name) => cargo.depend_on(name, source.version.as_ref())?,
            _ => cargo.find_package(package, source.id.as_deref())?,
        };
        Ok(binary::read(&cargo.build(&package, Panic::Unwind)?.dylib, &view.limits)?)
    }

    fn scratch_folder(&self) -> Result<tempfile::TempDir, Error> {
        let builds = folders::build_cache(self.user()?);
        fs_err::create_dir_all(&builds)?;
        Ok(tempfile::tempdir_in(builds)?)
    }
}
