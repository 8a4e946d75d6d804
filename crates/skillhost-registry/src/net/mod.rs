//! HTTP, with credentials, retries and a limit on silence.

mod client;
mod credentials;
mod tls;

use std::error::Error;
use std::io::{self, Read};
use std::time::{Duration, SystemTime};
use std::{iter, panic, thread};

use reqwest::blocking::{Client, RequestBuilder};
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, RETRY_AFTER};
use url::Url;

pub use self::credentials::redact;
pub(crate) use self::credentials::{Credentials, token_for};
use crate::error::Result;
use crate::{Fetcher, Progress, SourceError};

const RETRIES: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(200);

/// A successful answer, whose body is still to be read.
pub(crate) struct Response<'a> {
    fetcher: &'a Fetcher,
    source: &'a str,
    body: reqwest::blocking::Response,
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
        // Wrapped, so that `attempt` can tell a failing network from a failing disk.
        let count = (self.body.read(buffer))
            .map_err(|error| io::Error::other(self.fetcher.broken(self.source, &error)))?;
        self.fetcher.report(Progress::Received { url: self.source, bytes: count as u64 });
        Ok(count)
    }
}

impl Fetcher {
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
                self.warn(format!("{error}; trying again"));
                thread::sleep(pause);
                retries += 1;
            }
        };
        // reqwest's blocking client must not run on a thread of an async runtime.
        self.online(source, || thread::scope(|scope| scope.spawn(attempts).join()))?
            .unwrap_or_else(|payload| panic::resume_unwind(payload))
    }

    /// Runs work that needs the network.
    pub(crate) fn online<T>(&self, url: &str, work: impl FnOnce() -> T) -> Result<T> {
        if self.offline {
            return Err(SourceError::Offline { url: url.to_owned() });
        }
        self.report(Progress::Started { url });
        let outcome = work();
        self.report(Progress::Finished { url });
        Ok(outcome)
    }

    fn attempt<T>(
        &self,
        source: &str,
        url: &Url,
        request: impl Fn(&Client, Url) -> RequestBuilder,
        read: impl Fn(Response) -> Result<T>,
    ) -> Result<T> {
        let client = self.session.client.get("", || client::build(self))?;
        let credentials = &self.session.credentials;
        let send = |url: &Url| {
            let mut request = request(&client, url.clone());
            if let Some(authorization) = credentials.authorization(url) {
                request = request.header(AUTHORIZATION, authorization);
            }
            request.send().map_err(|error| self.broken(source, &error))
        };
        let mut body = send(url)?;
        // A stale token would fail even a public repository, so it is kept until it is asked for.
        if matches!(body.status().as_u16(), 401 | 403 | 404)
            && credentials.offer_token(body.url(), &self.variables)
        {
            body = send(&body.url().clone())?;
        }
        let (url, status) = (source.to_owned(), body.status());
        match status.as_u16() {
            200..300 => {
                read(Response { fetcher: self, source, body }).map_err(SourceError::unwrapped)
            }
            401 | 403 => Err(SourceError::Unauthorized { url, cause: status.to_string() }),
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
        (retries < RETRIES && pause <= self.silence()).then_some(pause)
    }

    fn broken(&self, url: &str, error: &(dyn Error + 'static)) -> SourceError {
        let chain: Vec<_> = iter::successors(Some(error), |&error| cause_of(error)).collect();
        let any = |test: fn(&reqwest::Error) -> bool| {
            chain.iter().filter_map(|error| error.downcast_ref()).any(test)
        };
        let url = url.to_owned();
        let cause = chain.last().map(ToString::to_string).unwrap_or_default();
        if any(reqwest::Error::is_timeout) {
            SourceError::Silent { url, seconds: self.silence().as_secs() }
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
