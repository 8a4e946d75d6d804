//! What lies at a URL that is not a git repository.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sha2::{Digest as _, Sha256};
use skillhost_format::Digest;
use url::Url;

use super::Site;
use super::archive::Format;
use crate::cache::{Bucket, create_parent};
use crate::error::Result;
use crate::{Fetcher, SourceError, source};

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

/// A file in the cache, and where it came from after redirects.
pub(super) struct Fetched {
    pub(super) sha256: Digest,
    pub(super) file: PathBuf,
    url: Url,
}

impl Fetcher {
    /// Downloads one file into memory, with this fetcher's proxies, certificates and retries.
    ///
    /// A file of more than `max_bytes` is an error.
    #[doc(hidden)]
    pub fn download(&self, url: &str, max_bytes: u64) -> Result<Vec<u8>> {
        let url = self.session.credentials.extract(url);
        self.exchange(
            &url,
            &url,
            |client, url| client.get(url),
            |response| {
                let mut bytes = Vec::new();
                if response.take(max_bytes.saturating_add(1)).read_to_end(&mut bytes)? as u64
                    > max_bytes
                {
                    return Err(SourceError::unreadable(
                        &url,
                        format!("is larger than {max_bytes} bytes"),
                    ));
                }
                Ok(bytes)
            },
        )
    }

    /// What is at a URL or a local path now, or in the cache if `sha256` is known.
    pub(crate) fn open_url(&self, url: &str, sha256: Option<Digest>) -> Result<Download> {
        if let Some(file) = self.local_file(url) {
            if !file.is_file() {
                return Err(SourceError::unreadable(url, "does not exist, or is not a file"));
            }
            self.check_pack_bytes(url, fs_err::metadata(&file)?.len())?;
            return Ok(Download { sha256: hash_file(&file)?, file, site: None });
        }
        let url = &self.session.credentials.extract(url);
        if let Some(sha256) = sha256
            && let Some(file) = self.cached_file(sha256).filter(|file| !is(file, Format::Json))
        {
            return Ok(Download { sha256, file, site: None });
        }
        self.session.downloads.get(url, || {
            if source::names_a_file(url) {
                return self.examine(url, self.fetch_file(url, url)?);
            }
            for index in WELL_KNOWN {
                let site = url.split(['?', '#']).next().unwrap_or(url).trim_end_matches('/');
                match self.fetch_file(url, &format!("{site}/{index}")) {
                    // Many sites answer every path with their front page.
                    Ok(fetched) if !is(&fetched.file, Format::Json) => {}
                    Ok(fetched) => return self.examine(url, fetched),
                    Err(SourceError::Status { status: 400..429, .. } | SourceError::Unauthorized { .. }) => {}
                    Err(error) => return Err(error),
                }
            }
            let fetched = self.fetch_file(url, url)?;
            if is(&fetched.file, Format::Html) {
                let problem = "is an HTML page: not a git repository, an archive or a site with a well-known index";
                return Err(SourceError::unreadable(url, problem));
            }
            self.examine(url, fetched)
        })
    }

    pub(crate) fn local_file(&self, url: &str) -> Option<PathBuf> {
        match url.split_once("://") {
            None => Some(self.base.join(url)),
            Some(("file", _)) => Url::parse(url).ok()?.to_file_path().ok(),
            Some(_) => None,
        }
    }

    pub(super) fn cached_file(&self, sha256: Digest) -> Option<PathBuf> {
        let file = self.cache.entry(Bucket::Archives, &[&sha256.hex()]);
        hash_file(&file).is_ok_and(|found| found == sha256).then_some(file)
    }

    pub(super) fn fetch_file(&self, source: &str, url: &str) -> Result<Fetched> {
        self.exchange(
            source,
            url,
            |client, url| client.get(url),
            |response| {
                self.check_pack_bytes(source, response.length().unwrap_or(0))?;
                let url = response.url().clone();
                let mut draft = tempfile::NamedTempFile::new_in(self.cache.scratch_root()?)?;
                let (sha256, bytes) =
                    hash(response.take(self.limits.pack_bytes.saturating_add(1)), &mut draft)?;
                self.check_pack_bytes(source, bytes)?;
                let file = self.cache.entry(Bucket::Archives, &[&sha256.hex()]);
                create_parent(&file)?;
                fs_err::rename(draft.into_temp_path(), &file)?;
                Ok(Fetched { sha256, file, url })
            },
        )
    }

    fn examine(&self, source: &str, Fetched { sha256, file, url }: Fetched) -> Result<Download> {
        if url.path().ends_with(".json") && is(&file, Format::Html) {
            return Err(SourceError::unreadable(source, "is an HTML page, not an index"));
        }
        let site = is(&file, Format::Json).then(|| Site::read(self, source, &url, &file));
        Ok(Download { sha256, site: site.transpose()?.map(Arc::new), file })
    }
}

fn is(file: &Path, format: Format) -> bool {
    let mut start = Vec::new();
    let read = std::fs::File::open(file).and_then(|file| file.take(512).read_to_end(&mut start));
    read.is_ok() && Format::of(&start) == format
}

fn hash_file(path: &Path) -> io::Result<Digest> {
    Ok(hash(fs_err::File::open(path)?, io::sink())?.0)
}

fn hash(mut from: impl Read, mut to: impl Write) -> io::Result<(Digest, u64)> {
    let (mut hasher, mut bytes, mut buffer) = (Sha256::new(), 0, vec![0; 64 << 10]);
    while let count @ 1.. = from.read(&mut buffer)? {
        hasher.update(&buffer[..count]);
        to.write_all(&buffer[..count])?;
        bytes += count as u64;
    }
    Ok((<[u8; 32]>::from(hasher.finalize()).into(), bytes))
}
