//! What lies at a URL that is not a git repository.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use skillhost_format::Digest;
use url::Url;

use super::archive::Format;
use super::download::{Fetched, cached_file, fetch_file, hash_file};
use super::well_known::Site;
use crate::address::names_a_file;
use crate::context::Context;
use crate::error::{Result, SourceError};
use crate::memo::Memo;
use crate::net::Net;

/// The newer place comes first. Either may hold either version of the index.
const WELL_KNOWN: [&str; 2] =
    [".well-known/agent-skills/index.json", ".well-known/skills/index.json"];

#[derive(Clone)]
pub(crate) struct Download {
    pub(crate) sha256: Digest,
    pub(crate) file: PathBuf,
    /// What the file says, if it is a well-known index.
    pub(crate) site: Option<Arc<Site>>,
}

/// What has been downloaded so far, by URL, so that pinning a file and reading it take one request.
#[derive(Clone, Default)]
pub(crate) struct Downloads(Arc<Memo<Download>>);

impl Downloads {
    /// What is at a URL or a local path now, or in the cache if `sha256` is known.
    pub(crate) fn open(&self, net: &Net, url: &str, sha256: Option<Digest>) -> Result<Download> {
        if let Some(file) = local_file(&net.context.base, url) {
            if !file.is_file() {
                return Err(SourceError::unreadable(url, "does not exist, or is not a file"));
            }
            net.context.check_pack_bytes(url, fs_err::metadata(&file)?.len())?;
            return Ok(Download { sha256: hash_file(&file)?, file, site: None });
        }
        let url = &net.credentials().extract(url);
        if let Some(sha256) = sha256
            && let Some(file) =
                cached_file(&net.context.cache, sha256).filter(|file| !is(file, Format::Json))
        {
            return Ok(Download { sha256, file, site: None });
        }
        let download = || {
            if names_a_file(url) {
                return examine(&net.context, url, fetch_file(net, url, url)?);
            }
            for index in WELL_KNOWN {
                let site = url.split(['?', '#']).next().unwrap_or(url).trim_end_matches('/');
                match fetch_file(net, url, &format!("{site}/{index}")) {
                    // Many sites answer every path with their front page.
                    Ok(fetched) if !is(&fetched.file, Format::Json) => {}
                    Ok(fetched) => return examine(&net.context, url, fetched),
                    Err(
                        SourceError::Status { status: 400..429, .. }
                        | SourceError::Unauthorized { .. },
                    ) => {}
                    Err(error) => return Err(error),
                }
            }
            let fetched = fetch_file(net, url, url)?;
            if is(&fetched.file, Format::Html) {
                let problem = "is an HTML page: not a git repository, an archive or a site with a well-known index";
                return Err(SourceError::unreadable(url, problem));
            }
            examine(&net.context, url, fetched)
        };
        // The cache may have been cleaned since this was first asked for.
        if !self.0.get(url, download)?.file.exists() {
            self.0.forget(url);
        }
        self.0.get(url, download)
    }
}

fn local_file(base: &Path, url: &str) -> Option<PathBuf> {
    match url.split_once("://") {
        None => Some(base.join(url)),
        Some(("file", _)) => Url::parse(url).ok()?.to_file_path().ok(),
        Some(_) => None,
    }
}

fn examine(
    context: &Context,
    source: &str,
    Fetched { sha256, file, url }: Fetched,
) -> Result<Download> {
    if url.path().ends_with(".json") && is(&file, Format::Html) {
        return Err(SourceError::unreadable(source, "is an HTML page, not an index"));
    }
    let site = is(&file, Format::Json).then(|| Site::read(context, source, &url, &file));
    Ok(Download { sha256, site: site.transpose()?.map(Arc::new), file })
}

fn is(file: &Path, format: Format) -> bool {
    let mut start = Vec::new();
    let read = std::fs::File::open(file).and_then(|file| file.take(512).read_to_end(&mut start));
    read.is_ok() && Format::of(&start) == format
}
