//! From a source to a dylib's bytes: read, downloaded or built.

use super::cargo::{Cargo, Panic};
use super::source::{Kind, PluginSource};
use super::view::View;
use super::{Plugins, git};
use crate::error::{Error, PluginError};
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
        let temporary;
        let folder = match &source.kind {
            Kind::Dylib(path) => return Ok(binary::read(path, &view.limits)?),
            Kind::Download(url) => {
                return Ok(self.workspace.fetcher()?.download(url, view.limits.skill_bytes)?);
            }
            Kind::Folder(folder) => folder.as_path(),
            Kind::Git { url, .. } if offline && !url.starts_with("file://") => {
                return Err(PluginError::refusal(source, "it cannot be fetched offline").into());
            }
            Kind::Git { url, reference } => {
                temporary = scratch()?;
                git::check_out(
                    url,
                    reference.as_deref(),
                    source.version.as_ref(),
                    temporary.path(),
                    view.limits.timeout_seconds,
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
