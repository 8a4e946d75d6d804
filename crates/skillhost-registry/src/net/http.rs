//! HTTP, with credentials, retries and a limit on silence.

use std::error::Error;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant, SystemTime};
use std::{iter, panic, thread};

use reqwest::blocking::{Client, RequestBuilder};
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, RETRY_AFTER};
use url::Url;

use super::client::{self, Settings};
use super::credentials::{Credentials, Secret};
use super::git_config::GitConfig;
use crate::address::is_path;
use crate::context::Context;
use crate::error::{Result, SourceError};
use crate::memo::Memo;
use crate::progress::Progress;

const RETRIES: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(200);
/// Far below any working line. A server that sends less is as good as silent.
const MIN_BYTES_PER_SECOND: u64 = 16;

/// A successful answer, whose body is still to be read.
pub(crate) struct Response<'a> {
    net: &'a Net,
    source: &'a str,
    body: reqwest::blocking::Response,
    /// How long the server has been waited for since its pace was last judged, and what it sent.
    waited: Duration,
    received: u64,
}

impl Response<'_> {
    /// Where the answer came from, after redirects.
    pub(crate) fn url(&self) -> &Url {
        self.body.url()
    }

    pub(crate) fn length(&self) -> Option<u64> {
        self.body.content_length()
    }

    pub(crate) fn content_type(&self) -> &str {
        self.body.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or("")
    }
}

impl Read for Response<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = Instant::now();
        // Wrapped, so that `attempt` can tell a failing network from a failing disk.
        let count = (self.body.read(buffer))
            .map_err(|error| io::Error::other(self.net.broken(self.source, &error)))?;
        self.waited += start.elapsed();
        self.received += count as u64;
        if count > 0 && self.waited >= self.net.context.silence() {
            let (seconds, bytes) = (self.net.context.silence().as_secs(), self.received);
            if bytes < seconds * MIN_BYTES_PER_SECOND {
                let url = self.source.to_owned();
                return Err(io::Error::other(SourceError::Silent { url, seconds, bytes }));
            }
            (self.waited, self.received) = (Duration::ZERO, 0);
        }
        self.net.context.report(Progress::Received { url: self.source, bytes: count as u64 });
        Ok(count)
    }
}

/// The way to the network. Its clones share their connections and credentials.
#[derive(Clone)]
pub(crate) struct Net {
    pub(crate) context: Context,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    git_config: OnceLock<GitConfig>,
    client: Memo<Client>,
    credentials: Credentials,
}

impl Net {
    pub(crate) fn new(context: Context) -> Self {
        Self { context, shared: Arc::default() }
    }

    pub(crate) fn git_config(&self) -> &GitConfig {
        let Context { variables, base, .. } = &self.context;
        self.shared.git_config.get_or_init(|| GitConfig::read(variables, base))
    }

    pub(crate) fn credentials(&self) -> &Credentials {
        &self.shared.credentials
    }

    /// The passwords and tokens that this URL may be sent, in the order to try.
    pub(crate) fn secrets_for(&self, url: &str) -> Vec<Secret> {
        let candidates = |url| self.credentials().candidates(&url, &self.context.variables);
        Url::parse(url).map(candidates).unwrap_or_default()
    }

    /// Where a git URL leads, if that is a folder on this machine.
    pub(crate) fn local_repository(&self, url: &str) -> Option<PathBuf> {
        let url = self.git_config().rewrite(url);
        if url.starts_with("file://") {
            return Url::parse(&url).ok()?.to_file_path().ok();
        }
        is_path(&url).then(|| self.context.base.join(url))
    }

    /// Downloads one file into memory. A file of more than `max_bytes` is an error.
    pub(crate) fn download(&self, url: &str, max_bytes: u64) -> Result<Vec<u8>> {
        let url = self.credentials().extract(url);
        let read = |response: Response| {
            let mut bytes = Vec::new();
            response.take(max_bytes.saturating_add(1)).read_to_end(&mut bytes)?;
            if bytes.len() as u64 > max_bytes {
                let problem = format!("is larger than {max_bytes} bytes");
                return Err(SourceError::unreadable(&url, problem));
            }
            Ok(bytes)
        };
        self.exchange(&url, &url, |client, url| client.get(url), read)
    }

    /// Sends a request on behalf of `source` and reads the answer, several times if need be.
    pub(crate) fn exchange<T: Send>(
        &self,
        source: &str,
        url: &str,
        request: impl Fn(&Client, Url) -> RequestBuilder + Sync,
        read: impl Fn(Response) -> Result<T> + Sync,
    ) -> Result<T> {
        let url = Url::parse(url).map_err(|error| SourceError::invalid(url, error))?;
        let attempts = || {
            let mut retries = 0;
            loop {
                let error = match self.attempt(source, &url, &request, &read) {
                    Ok(value) => return Ok(value),
                    Err(error) => error,
                };
                let Some(pause) = self.pause_after(&error, retries) else { return Err(error) };
                self.context.warn(format!("{error}; trying again"));
                thread::sleep(pause);
                retries += 1;
            }
        };
        // reqwest's blocking client must not run on a thread of an async runtime.
        self.context
            .online(source, || thread::scope(|scope| scope.spawn(attempts).join()))?
            .unwrap_or_else(|payload| panic::resume_unwind(payload))
    }

    fn attempt<T>(
        &self,
        source: &str,
        url: &Url,
        request: impl Fn(&Client, Url) -> RequestBuilder,
        read: impl Fn(Response) -> Result<T>,
    ) -> Result<T> {
        let settings = Settings::of(url, self.git_config());
        let client = (self.shared.client)
            .get(&format!("{settings:?}"), || client::build(&self.context, &settings))?;
        let send = |url: &Url, secret: Option<&Secret>| {
            let mut request = request(&client, url.clone());
            if let Some(secret) = secret {
                request = request.header(AUTHORIZATION, &secret.header);
            }
            request.send().map_err(|error| self.broken(source, &error))
        };
        // Hosts refuse a stale token even for a public repository, so the first request has none.
        let known = self.credentials().known(url);
        let mut body = send(url, known.as_ref())?;
        // A redirect to another origin leaves the header behind.
        let mut tried = Vec::from_iter(known.filter(|_| body.url().origin() == url.origin()));
        let target = body.url().clone();
        for secret in self.secrets_for(target.as_str()) {
            if matches!(body.status().as_u16(), 401 | 403 | 404) && !tried.contains(&secret) {
                body = send(&target, Some(&secret))?;
                if body.status().is_success()
                    && self.credentials().known(&target).as_ref() != Some(&secret)
                {
                    self.credentials().keep(&target, secret.clone());
                }
                tried.push(secret);
            }
        }
        let (url, status) = (source.to_owned(), body.status());
        tracing::debug!(source, %status, "the server answered");
        match status.as_u16() {
            200..300 => {
                read(Response { net: self, source, body, waited: Duration::ZERO, received: 0 })
                    .map_err(SourceError::unwrapped)
            }
            401 | 403 => {
                let rejected = tried.first().map(|secret| secret.name.to_owned());
                Err(SourceError::Unauthorized { url, cause: status.to_string(), rejected })
            }
            status => {
                Err(SourceError::Status { url, status, retry_after_seconds: retry_after(&body) })
            }
        }
    }

    /// How long to wait before another try, if one is worth making.
    fn pause_after(&self, error: &SourceError, retries: u32) -> Option<Duration> {
        let backoff = FIRST_PAUSE * 2_u32.pow(retries);
        let pause = match error {
            SourceError::Interrupted { .. } => backoff,
            SourceError::Status {
                status: 408 | 429 | 500 | 502..=504,
                retry_after_seconds,
                ..
            } => retry_after_seconds.map_or(backoff, Duration::from_secs),
            _ => return None,
        };
        (retries < RETRIES && pause <= self.context.silence()).then_some(pause)
    }

    fn broken(&self, url: &str, error: &(dyn Error + 'static)) -> SourceError {
        let chain: Vec<_> = iter::successors(Some(error), |&error| cause_of(error)).collect();
        let any = |test: fn(&reqwest::Error) -> bool| {
            chain.iter().filter_map(|error| error.downcast_ref()).any(test)
        };
        let url = url.to_owned();
        let cause = chain.last().map(ToString::to_string).unwrap_or_default();
        if any(reqwest::Error::is_timeout) {
            SourceError::Silent { url, seconds: self.context.silence().as_secs(), bytes: 0 }
        } else if chain.iter().any(|error| error.is::<rustls::Error>()) {
            SourceError::Certificate { url, cause }
        } else if any(|error| error.is_connect() || error.is_redirect() || error.is_builder()) {
            SourceError::Unreachable { url, cause }
        } else {
            SourceError::Interrupted { url, cause }
        }
    }
}

/// Like `source`, but does not skip the error that an `io::Error` wraps.
fn cause_of<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a (dyn Error + 'static)> {
    match error.downcast_ref::<io::Error>().and_then(io::Error::get_ref) {
        Some(inner) => Some(inner),
        None => error.source(),
    }
}

fn retry_after(response: &reqwest::blocking::Response) -> Option<u64> {
    let value = response.headers().get(RETRY_AFTER)?.to_str().ok()?.trim();
    value.parse().ok().or_else(|| {
        let wait = httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now());
        Some(wait.map_or(0, |wait| wait.as_secs() + 1))
    })
}
