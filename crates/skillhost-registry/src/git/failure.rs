//! What the `git` program's messages mean. It runs with `LC_ALL=C`, so they are in English.

use crate::error::SourceError;
use crate::redact::redact;

/// What git says when credentials are missing or wrong.
const DENIALS: [&str; 8] = [
    "Authentication failed",
    "could not read Username",
    "could not read Password",
    "unable to get password",
    "Permission denied (",
    "Host key verification failed",
    "returned error: 401",
    "returned error: 403",
];
const NO_CONNECTION: [&str; 7] = [
    "unable to access",
    "Could not resolve",
    "Connection refused",
    "Failed to connect",
    "No route to host",
    "Network is unreachable",
    "timed out",
];
const CUT_OFF: [&str; 4] = ["RPC failed", "early EOF", "Empty reply", "Connection reset"];

/// The error for a git that failed on `url` with these `messages`.
pub(super) fn failure(url: &str, messages: &str) -> SourceError {
    let is_news = |line: &&str| {
        let noise = ["hint:", "Please make sure", "and the repository exists"];
        !line.is_empty()
            && !line.contains("% (")
            && !noise.iter().any(|start| line.starts_with(start))
    };
    let lines: Vec<_> = messages.split(['\n', '\r']).map(str::trim).filter(is_news).collect();
    let words = lines[lines.len().saturating_sub(5)..].join("; ").replace("fatal: ", "");
    let cause = words.split(' ').map(redact).collect::<Vec<_>>().join(" ");
    let url = url.to_owned();

    // A repository may be called `certificates`, so addresses say nothing about the cause.
    let prose: Vec<_> = messages.split_whitespace().filter(|word| !word.contains('/')).collect();
    let prose = prose.join(" ");
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| prose.contains(phrase));
    let status = (prose.split_once("returned error: "))
        .and_then(|(_, rest)| rest.get(..3)?.parse().ok())
        .or(says(&["fatal: repository not found"]).then_some(404));
    if says(&DENIALS) {
        let was_sent = says(&["Authentication failed"]);
        let rejected = was_sent.then(|| "the password that git has for it".to_owned());
        SourceError::Unauthorized { url, cause, rejected }
    } else if let Some(status) = status {
        SourceError::Status { url, status, retry_after_seconds: None }
    } else if says(&["certificate"]) {
        SourceError::Certificate { url, cause }
    } else if says(&CUT_OFF) {
        SourceError::Interrupted { url, cause }
    } else if says(&NO_CONNECTION) {
        SourceError::Unreachable { url, cause }
    } else {
        SourceError::Git { url, message: cause }
    }
}
