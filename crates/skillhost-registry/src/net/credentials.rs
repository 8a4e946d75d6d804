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
    authorization: String,
}

impl Credentials {
    /// Takes the password out of a URL, and keeps it for requests to that URL.
    pub(crate) fn extract(&self, text: &str) -> String {
        let Some(url) = with_secret(text) else { return text.to_owned() };
        let decode = |part| percent_decode_str(part).decode_utf8_lossy();
        let authorization = basic(&decode(url.username()), &decode(url.password().unwrap_or("")));
        // What follows the repository in the URL of one of its pages is not part of any request.
        let path = url.path().split("/-/").next().unwrap_or("");
        let path = path.split("/tree/").next().unwrap_or("").trim_end_matches('/').to_owned();
        lock(&self.0).push(Credential { origin: url.origin(), path, authorization });
        redact(text)
    }

    /// The `Authorization` header for a request.
    pub(crate) fn authorization(&self, url: &Url) -> Option<String> {
        lock(&self.0)
            .iter()
            .filter(|known| known.origin == url.origin() && url.path().starts_with(&known.path))
            .max_by_key(|known| known.path.len())
            .map(|known| known.authorization.clone())
    }

    /// From now on, sends the token of this URL's host. False if there is none.
    pub(super) fn offer_token(&self, url: &Url, variables: &Variables) -> bool {
        let Some(authorization) = token_for(url, variables) else { return false };
        lock(&self.0).push(Credential { origin: url.origin(), path: String::new(), authorization });
        true
    }
}

/// The `Authorization` header made from the token that belongs to this URL's origin.
pub(crate) fn token_for(url: &Url, variables: &Variables) -> Option<String> {
    const GITHUB: &[&str] = &["GITHUB_SERVER_URL", "GH_HOST"];
    const TOKENS: [(&str, &str, &[&str], Option<&str>); 5] = [
        ("GH_ENTERPRISE_TOKEN", "x-access-token", &["GH_HOST"], None),
        ("GITHUB_TOKEN", "x-access-token", GITHUB, Some("github.com")),
        ("GH_TOKEN", "x-access-token", GITHUB, Some("github.com")),
        ("GITLAB_TOKEN", "oauth2", &["GITLAB_HOST", "CI_SERVER_URL"], Some("gitlab.com")),
        ("CI_JOB_TOKEN", "gitlab-ci-token", &["CI_SERVER_URL", "CI_SERVER_HOST"], None),
    ];
    TOKENS.into_iter().find_map(|(name, user, host_variables, public_host)| {
        let host = host_variables.iter().find_map(|name| variables.text(name)).or(public_host)?;
        let home = if host.contains("://") { host.to_owned() } else { format!("https://{host}") };
        let token = variables.text(name)?.trim();
        (Url::parse(&home).ok()?.origin() == url.origin()).then(|| basic(user, token))
    })
}

fn with_secret(text: &str) -> Option<Url> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    (!url.username().is_empty() || url.password().is_some()).then_some(url)
}

fn basic(user: &str, password: &str) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}")))
}
