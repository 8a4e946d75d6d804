//! Passwords and tokens. They live in memory, and each goes to one origin.

use std::sync::Mutex;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use url::{Origin, Url};

use crate::context::Variables;
use crate::memo::lock;
use crate::redact::redact;

#[derive(Default)]
pub(crate) struct Credentials(Mutex<Vec<Credential>>);

struct Credential {
    origin: Origin,
    /// The credential is for this path and those below it.
    path: String,
    secret: Secret,
}

/// A password or a token.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Secret {
    /// What a message may call it.
    pub(crate) name: &'static str,
    /// The value of the `Authorization` header.
    pub(crate) header: String,
}

impl Credentials {
    /// Takes the password out of a URL, and keeps it for requests to that URL.
    pub(crate) fn extract(&self, text: &str) -> String {
        let Some(url) = with_secret(text) else { return text.to_owned() };
        let decode = |part| percent_decode_str(part).decode_utf8_lossy();
        let header = basic(&decode(url.username()), &decode(url.password().unwrap_or("")));
        let secret = Secret { name: "the password in the URL", header };
        // What follows the repository in the URL of one of its pages is not part of any request.
        let parts: Vec<_> = url.path().split('/').filter(|part| !part.is_empty()).collect();
        let is_page = |part: &&str| ["-", "tree", "blob", "src", "raw", "browse"].contains(part);
        let end = parts.iter().skip(2).position(is_page).map_or(parts.len(), |page| page + 2);
        let path = format!("/{}", parts[..end].join("/"));
        lock(&self.0).push(Credential { origin: url.origin(), path, secret });
        redact(text)
    }

    /// What a request to this URL starts with.
    pub(super) fn known(&self, url: &Url) -> Option<Secret> {
        lock(&self.0)
            .iter()
            .filter(|known| known.origin == url.origin() && url.path().starts_with(&known.path))
            .max_by_key(|known| known.path.len())
            .map(|known| known.secret.clone())
    }

    /// From now on, sends a token that this URL's origin has accepted.
    pub(super) fn keep(&self, url: &Url, secret: Secret) {
        lock(&self.0).push(Credential { origin: url.origin(), path: String::new(), secret });
    }

    /// All that this URL may be sent, in the order to try.
    pub(crate) fn candidates(&self, url: &Url, variables: &Variables) -> Vec<Secret> {
        let mut secrets: Vec<Secret> = Vec::new();
        for secret in self.known(url).into_iter().chain(tokens_for(url, variables)) {
            if secrets.iter().all(|earlier| earlier.header != secret.header) {
                secrets.push(secret);
            }
        }
        secrets
    }
}

/// The tokens that belong to this URL's origin. GitHub's come in the order that `gh` takes them.
fn tokens_for(url: &Url, variables: &Variables) -> Vec<Secret> {
    const GITHUB: &str = "github.com";
    const ENTERPRISE_TOKENS: [&str; 2] = ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];
    let first = |names: &[&str]| names.iter().find_map(|name| variables.text(name));
    let enterprise = first(&["GH_HOST", "GITHUB_SERVER_URL"])
        .filter(|host| origin_of(host) != origin_of(GITHUB));
    // Someone who has a token for their company's server keeps the plain one for the public site.
    let gh_host = first(&["GH_HOST"]).filter(|_| first(&ENTERPRISE_TOKENS).is_none());
    let github = first(&["GITHUB_SERVER_URL"]).or(gh_host).or(Some(GITHUB));
    let gitlab = first(&["GITLAB_HOST", "CI_SERVER_URL"]).or(Some("gitlab.com"));
    let tokens = [
        (ENTERPRISE_TOKENS[0], "x-access-token", enterprise),
        (ENTERPRISE_TOKENS[1], "x-access-token", enterprise),
        ("GH_TOKEN", "x-access-token", github),
        ("GITHUB_TOKEN", "x-access-token", github),
        ("GITLAB_TOKEN", "oauth2", gitlab),
        ("CI_JOB_TOKEN", "gitlab-ci-token", first(&["CI_SERVER_URL", "CI_SERVER_HOST"])),
    ];
    let tokens = tokens.into_iter().filter_map(|(name, user, host)| {
        let token = variables.text(name)?.trim();
        (origin_of(host?)? == url.origin()).then(|| Secret { name, header: basic(user, token) })
    });
    tokens.collect()
}

fn origin_of(host: &str) -> Option<Origin> {
    let url = if host.contains("://") { host.to_owned() } else { format!("https://{host}") };
    Some(Url::parse(&url).ok()?.origin())
}

fn with_secret(text: &str) -> Option<Url> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    (!url.username().is_empty() || url.password().is_some()).then_some(url)
}

fn basic(user: &str, password: &str) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}")))
}
