//! Whether a remote repository is reached by our own HTTP or by the user's git.

use std::sync::Arc;

use super::program::GitProgram;
use super::refs::Refs;
use super::smart_http::Server;
use crate::address::check_git_url;
use crate::context::Context;
use crate::error::{Result, SourceError};
use crate::memo::Memo;
use crate::net::{DOWNGRADE, Net};
use crate::redact::redact;

/// How a remote repository is reached.
#[derive(Clone)]
enum Route {
    Http(Arc<Server>),
    Program,
}

/// Talks to git servers. It and its clones ask each server for its branches and tags only once.
#[derive(Clone)]
pub(crate) struct Git {
    pub(crate) net: Net,
    routes: Arc<Memo<Route>>,
    refs: Arc<Memo<Arc<Refs>>>,
}

impl Git {
    pub(crate) fn new(net: Net) -> Self {
        Self { net, routes: Arc::default(), refs: Arc::default() }
    }

    pub(crate) fn context(&self) -> &Context {
        &self.net.context
    }

    /// Has the server asked again next time, since someone may have pushed to it.
    pub(crate) fn forget(&self, url: &str) {
        let url = redact(url);
        self.refs.forget(&url);
        // A server that speaks version 0 of the protocol sent its refs with its greeting.
        self.routes.forget(&url);
    }

    pub(super) fn refs(&self, url: &str) -> Result<Arc<Refs>> {
        self.refs.get(url, || {
            self.ask(url, |server| server.refs(&self.net), |git| git.refs().map(Arc::new))
        })
    }

    /// Whether a git server answers at a URL that does not look like one.
    pub(crate) fn is_git(&self, url: &str) -> Result<bool> {
        check_git_url(url)?;
        let rewritten = self.rewritten(url);
        if !rewritten.starts_with("http") {
            return Ok(true);
        }
        let greeting = if self.net.git_config().needs_git(&rewritten) {
            self.refs(url).map(|_| Some(Route::Program))
        } else {
            let server = Server::greet(&self.net, url, &rewritten);
            server.map(|server| server.map(|server| Route::Http(Arc::new(server))))
        };
        match greeting {
            Ok(Some(route)) => self.routes.get(url, || Ok(route)).map(|_| true),
            // It may be a repository that is served as plain files.
            Ok(None) => Ok(self.has_refs(url)),
            Err(SourceError::Unreadable { .. } | SourceError::Git { .. }) => Ok(false),
            Err(error) if may_be_our_setup(&error) => match self.refs(url) {
                Err(SourceError::Status { status: 400, .. }) => Ok(false),
                refs => refs.map(|_| true),
            },
            Err(SourceError::Status { status, .. }) if status < 500 && status != 429 => Ok(false),
            // Static hosts answer 403 for whatever they lack.
            Err(SourceError::Unauthorized { cause, .. })
                if cause.contains("403 Forbidden") || cause.contains("error: 403") =>
            {
                Ok(self.refs(url).is_ok())
            }
            Err(SourceError::Unauthorized { .. } | SourceError::Certificate { .. }) => Ok(true),
            Err(error) => Err(error),
        }
    }

    /// Stricter than [`Git::is_git`], which takes any server that wants a password for one.
    pub(crate) fn has_refs(&self, url: &str) -> bool {
        self.refs(url).is_ok_and(|refs| refs.tips().next().is_some())
    }

    /// Asks over our own HTTP if that works here, and else through the user's git.
    pub(super) fn ask<T>(
        &self,
        url: &str,
        over_http: impl Fn(&Server) -> Result<T>,
        through_git: impl Fn(&GitProgram) -> Result<T>,
    ) -> Result<T> {
        let routes = &self.routes;
        let route = routes.get(url, || self.route(url));
        let is_unreached = route.as_ref().is_err_and(may_be_our_setup);
        let outcome = match route {
            Ok(Route::Http(server)) => Some(over_http(&server)),
            Ok(Route::Program) => None,
            Err(error) => Some(Err(error)),
        };
        let ours = match outcome {
            Some(Err(error)) if is_unreached || self.git_may_know_better(url, &error) => {
                Some(error)
            }
            Some(outcome) => return outcome,
            None => None,
        };
        let folder = self.context().cache.scratch()?;
        let git = GitProgram { net: &self.net, url, folder: folder.path() };
        match (through_git(&git), ours) {
            (Err(SourceError::NoGit { .. }), Some(ours)) => Err(ours),
            // If git gets no further than we did, our own words are the plainer.
            (Err(error), Some(ours)) if is_unreached && may_be_our_setup(&error) => Err(ours),
            (outcome, _) => {
                routes.forget(url);
                routes.get(url, || Ok(Route::Program))?;
                outcome
            }
        }
    }

    fn git_may_know_better(&self, url: &str, error: &SourceError) -> bool {
        match error {
            SourceError::Unauthorized { .. } | SourceError::Certificate { .. } => true,
            // GitHub hides a repository from a token that may not read it.
            SourceError::Status { status: 404, .. } => {
                !self.net.secrets_for(&self.rewritten(url)).is_empty()
            }
            _ => false,
        }
    }

    fn route(&self, source: &str) -> Result<Route> {
        let url = self.rewritten(source);
        let is_http = url.starts_with("http://") || url.starts_with("https://");
        if !is_http || self.net.git_config().needs_git(&url) {
            return Ok(Route::Program);
        }
        let server = Server::greet(&self.net, source, &url)?;
        Ok(server.map_or(Route::Program, |server| Route::Http(Arc::new(server))))
    }

    /// The URL after the user's `insteadOf`, without any password that this puts in.
    fn rewritten(&self, url: &str) -> String {
        self.net.credentials().extract(&self.net.git_config().rewrite(url))
    }
}

/// Whether git may get through where we could not even greet the server. It knows more kinds of
/// proxy and of client certificate than we do.
fn may_be_our_setup(error: &SourceError) -> bool {
    match error {
        SourceError::Unreachable { cause, .. } => cause != DOWNGRADE,
        SourceError::Status { status, .. } => matches!(status, 400 | 407),
        _ => false,
    }
}
