//! Git's smart HTTP protocol, versions 2 and 0, as far as fetching needs it.
//!
//! libgit2 indexes and reads the packs, but its own client cannot leave blobs out, which is what
//! lets one skill come from a huge repository.

use std::collections::BTreeSet;
use std::io::Read;
use std::num::NonZero;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use git2::Oid;
use reqwest::header::{ACCEPT, CONTENT_TYPE};

use super::objects::Want;
use super::pack;
use super::packets::{Packets, encode};
use super::refs::Refs;
use crate::error::{Result, SourceError};
use crate::net::{Net, Response};
use crate::parallel::in_parallel;

const PROTOCOL: (&str, &str) = ("Git-Protocol", "version=2");
const DISCOVERY: &str = "/info/refs?service=git-upload-pack";
/// Far more than the refs of the busiest public repository.
const MAX_ADVERTISEMENT_BYTES: u64 = 128 << 20;
/// Fewer files than this are not worth a connection of their own.
const FEWEST_BLOBS: usize = 128;
const MOST_PACKS: usize = 4;

/// A server that has said what it can do.
pub(crate) struct Server {
    /// The repository as the user knows it.
    source: String,
    /// The repository after `insteadOf` and redirects.
    pub(super) base: String,
    /// Version 0 sends the refs with its greeting; version 2 waits to be asked.
    advertised: Option<Arc<Refs>>,
    shallow: bool,
    filter: bool,
}

impl Server {
    /// `None` if the server answers, but not in the smart protocol.
    pub(crate) fn greet(net: &Net, source: &str, url: &str) -> Result<Option<Self>> {
        let url = format!("{}{DISCOVERY}", url.trim_end_matches('/'));
        let request = |client: &reqwest::blocking::Client, url| {
            client.get(url).header(PROTOCOL.0, PROTOCOL.1)
        };
        net.exchange(source, &url, request, |response| {
            if response.content_type().starts_with("text/html") {
                let problem = "is not a git repository: it answered with an HTML page";
                return Err(SourceError::unreadable(source, problem));
            }
            let is_smart = response.content_type().contains("x-git-upload-pack-advertisement");
            let base = response.url().as_str().strip_suffix(DISCOVERY).map(str::to_owned);
            let Some(base) = base.filter(|_| is_smart) else { return Ok(None) };

            let (mut refs, mut words, mut is_v2) = (Refs::default(), BTreeSet::new(), false);
            read_lines(source, response, |line| {
                is_v2 |= line == "version 2";
                let capabilities = match line.split_once('\0') {
                    Some((_, capabilities)) => capabilities,
                    None => line.strip_prefix("fetch=").unwrap_or(""),
                };
                words.extend(capabilities.split_whitespace().map(str::to_owned));
                refs.insert_line(line);
            })?;
            let serves_blobs = is_v2 || words.contains("allow-reachable-sha1-in-want");
            Ok(Some(Self {
                source: source.to_owned(),
                base,
                advertised: (!is_v2).then(|| Arc::new(refs)),
                shallow: words.contains("shallow"),
                filter: serves_blobs && words.contains("filter"),
            }))
        })
    }

    pub(super) fn refs(&self, net: &Net) -> Result<Arc<Refs>> {
        if let Some(refs) = &self.advertised {
            return Ok(Arc::clone(refs));
        }
        let arguments = [
            "peel",
            "symrefs",
            "ref-prefix HEAD",
            "ref-prefix refs/heads/",
            "ref-prefix refs/tags/",
        ];
        self.post(net, command("ls-refs", arguments), |response| {
            let mut refs = Refs::default();
            read_lines(&self.source, response, |line| refs.insert_line(line))?;
            Ok(Arc::new(refs))
        })
    }

    /// Adds what is wanted to the folder `packs`. Indexing a pack keeps one core busy for longer than
    /// a quick server takes to send it, so many files are asked for as several packs at once.
    pub(super) fn fetch(&self, net: &Net, want: Want, packs: &Path) -> Result<()> {
        let into = (packs, &AtomicU64::new(0));
        let Want::Blobs(blobs) = want else { return self.fetch_pack(net, want, into) };
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let count = (blobs.len() / FEWEST_BLOBS).clamp(1, cores.min(MOST_PACKS));
        let shares: Vec<_> = blobs.chunks(blobs.len().div_ceil(count).max(1)).collect();
        let fetched = in_parallel(&shares, |share| self.fetch_pack(net, Want::Blobs(share), into));
        fetched.into_iter().collect()
    }

    fn fetch_pack(&self, net: &Net, want: Want, into: (&Path, &AtomicU64)) -> Result<()> {
        let (ids, deepen, filter): (Vec<Oid>, _, _) = match want {
            Want::Trees(commit) => (vec![commit], self.shallow, self.filter),
            Want::Snapshot(commit) => (vec![commit], self.shallow, false),
            Want::Blobs(blobs) => (blobs.to_vec(), false, false),
            Want::History { blobs } => {
                let tips: BTreeSet<_> = self.refs(net)?.tips().collect();
                (tips.into_iter().collect(), false, self.filter && !blobs)
            }
        };
        let mut lines: Vec<_> = ids.iter().map(|id| format!("want {id}")).collect();
        lines.extend(deepen.then(|| "deepen 1".to_owned()));
        lines.extend(filter.then(|| "filter blob:none".to_owned()));
        let body = if self.advertised.is_none() {
            lines.extend(["ofs-delta", "no-progress", "done"].map(str::to_owned));
            command("fetch", lines)
        } else {
            if let Some(first) = lines.first_mut() {
                first.push_str(" side-band-64k ofs-delta no-progress");
                first.push_str(if filter { " filter" } else { "" });
            }
            format!("{}0000{}", encode(lines), encode(["done"]))
        };
        self.post(net, body, |response| {
            let mut answer = Packets::new(&self.source, response);
            if !answer.advance_in_pack()? {
                return Err(answer.refusal(b"the server sent no pack"));
            }
            pack::receive(&net.context, &self.source, want, answer, into)
        })
    }

    fn post<T: Send>(
        &self,
        net: &Net,
        body: String,
        read: impl Fn(Response) -> Result<T> + Sync,
    ) -> Result<T> {
        let request = |client: &reqwest::blocking::Client, url| {
            let request = (client.post(url).body(body.clone()))
                .header(CONTENT_TYPE, "application/x-git-upload-pack-request")
                .header(ACCEPT, "application/x-git-upload-pack-result");
            if self.advertised.is_none() { request.header(PROTOCOL.0, PROTOCOL.1) } else { request }
        };
        net.exchange(&self.source, &format!("{}/git-upload-pack", self.base), request, read)
    }
}

fn command(name: &str, arguments: impl IntoIterator<Item: AsRef<str>>) -> String {
    format!("{}0001{}0000", encode([format!("command={name}")]), encode(arguments))
}

fn read_lines(source: &str, response: Response, take: impl FnMut(&str)) -> Result<()> {
    Packets::new(source, response.take(MAX_ADVERTISEMENT_BYTES)).lines(take)
}
