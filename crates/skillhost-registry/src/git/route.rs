//! Whether a remote repository is reached by our own HTTP or by the user's git.

use std::sync::Arc;

use url::Url;

use super::smart_http::Server;
use super::{Git, Remote};
use crate::error::Result;
use crate::{Fetcher, SourceError, net};

/// How a remote repository is reached.
#[derive(Clone)]
pub(crate) enum Route {
    Http(Arc<Server>),
    Program,
}

impl Fetcher {
    /// Whether a git server answers at a URL that does not look like one.
    pub(crate) fn is_git(&self, url: &str) -> Result<bool> {
        let rewritten = self.session.credentials.extract(&self.git_config().rewrite(url));
        if !rewritten.starts_with("http") {
            return Ok(true);
        }
        let greeting = if self.git_config().needs_git(&rewritten) {
            self.remote(url)?.refs().map(|_| Some(Route::Program))
        } else {
            let server = Server::greet(self, url, &rewritten);
            server.map(|server| server.map(|server| Route::Http(Arc::new(server))))
        };
        match greeting {
            Ok(Some(route)) => self.session.routes.get(url, || Ok(route)).map(|_| true),
            Ok(None) | Err(SourceError::Unreadable { .. } | SourceError::Git { .. }) => Ok(false),
            Err(SourceError::Status { status, .. }) if status < 500 && status != 429 => Ok(false),
            // Static hosts answer 403 for whatever they lack.
            Err(SourceError::Unauthorized { cause, .. })
                if cause.contains("403 Forbidden") || cause.contains("error: 403") =>
            {
                Ok(self.remote(url)?.refs().is_ok())
            }
            Err(SourceError::Unauthorized { .. } | SourceError::Certificate { .. }) => Ok(true),
            Err(error) => Err(error),
        }
    }
}

impl Remote {
    /// Asks over our own HTTP if that works here, and else through the user's git.
    pub(super) fn ask<T>(
        &self,
        over_http: impl Fn(&Server) -> Result<T>,
        through_git: impl Fn(&Git) -> Result<T>,
    ) -> Result<T> {
        let routes = &self.fetcher.session.routes;
        let outcome = match routes.get(&self.url, || self.route()) {
            Ok(Route::Http(server)) => Some(over_http(&server)),
            Ok(Route::Program) => None,
            Err(error) => Some(Err(error)),
        };
        let ours = match outcome {
            Some(Err(error)) if self.git_may_know_better(&error) => Some(error),
            Some(outcome) => return outcome,
            None => None,
        };
        let folder = self.fetcher.cache.scratch()?;
        let git = Git { fetcher: &self.fetcher, url: &self.url, folder: folder.path() };
        match (through_git(&git), ours) {
            (Err(SourceError::NoGit { .. }), Some(ours)) => Err(ours),
            (outcome, _) => {
                routes.forget(&self.url);
                routes.get(&self.url, || Ok(Route::Program))?;
                outcome
            }
        }
    }

    fn git_may_know_better(&self, error: &SourceError) -> bool {
        match error {
            SourceError::Unauthorized { .. } | SourceError::Certificate { .. } => true,
            // GitHub hides a repository from a token that may not read it.
            SourceError::Status { status: 404, .. } => Url::parse(&self.url)
                .is_ok_and(|url| net::token_for(&url, &self.fetcher.variables).is_some()),
            _ => false,
        }
    }

    fn route(&self) -> Result<Route> {
        let config = self.fetcher.git_config();
        let url = self.fetcher.session.credentials.extract(&config.rewrite(&self.url));
        if !(url.starts_with("http://") || url.starts_with("https://")) || config.needs_git(&url) {
            return Ok(Route::Program);
        }
        let server = Server::greet(&self.fetcher, &self.url, &url)?;
        Ok(server.map_or(Route::Program, |server| Route::Http(Arc::new(server))))
    }
}
