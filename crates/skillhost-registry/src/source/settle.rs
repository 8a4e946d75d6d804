//! Asking a server about what the text of a source leaves open.

use skillhost_format::Hint;

use super::page::is_anchor;
use super::parse::split_version;
use super::pin::settle_reference;
use super::{Reference, Source};
use crate::address::names_a_file;
use crate::error::{Result, SourceError};
use crate::git::{Git, Remote};

/// Reads a source, and finds out whether it is a repository and what its ref is.
pub(crate) fn settle(git: &Git, text: &str) -> Result<Source> {
    let outcome = ask(git, text);
    let Some((address, fragment)) = text.split_once('#') else { return outcome };
    // In an address from a browser, what follows `#` is a place on the page and not a ref.
    let is_unknown = |error: &SourceError| {
        ["unknown-reference", "http-status", "unreadable-source"].contains(&error.code())
    };
    match outcome {
        Err(error) if is_unknown(&error) && is_anchor(fragment) => ask(git, address),
        Err(SourceError::NoSuchReference { url, wanted, existing })
            if text.starts_with("http") && wanted.ends_with(&format!("`{fragment}`")) =>
        {
            let wanted = format!("{wanted}; if `#{fragment}` is a place on the page, leave it out");
            Err(SourceError::NoSuchReference { url, wanted, existing })
        }
        // A site has no refs at all.
        Err(error) if is_unknown(&error) && text.starts_with("http") => {
            ask(git, address).ok().filter(|site| matches!(site, Source::Web(_))).ok_or(error)
        }
        outcome => outcome,
    }
}

fn ask(git: &Git, text: &str) -> Result<Source> {
    let parse = |text: &str| Source::parse_for(text, git.context().variables.text("GH_HOST"));
    let source = match parse(text)? {
        Source::Web(url) if !names_a_file(&url) => {
            let plain = url.split('?').next().unwrap_or(&url).trim_end_matches('/');
            let (address, version) = split_version(plain).unwrap_or((plain, ""));
            // A query may be what a download needs, so there it takes refs to prove a repository.
            let is_git = if url.contains('?') || !version.is_empty() {
                git.has_refs(address)
            } else {
                git.is_git(address)?
            };
            if !is_git {
                return Ok(Source::Web(url));
            } else if version.is_empty() {
                let url = address.to_owned();
                return Ok(Source::Git {
                    url,
                    reference: Reference::Default,
                    path: None,
                    skill: None,
                });
            }
            parse(&format!("git+{address}#{version}"))?
        }
        source => source,
    };
    let Source::Git { url, reference: Reference::Named(name), path, skill } = source else {
        return Ok(source);
    };
    let refs = Remote::open(git, &url)?.refs()?;
    let (reference, path) = settle_reference(&url, &refs, &name, path)?;
    Ok(Source::Git { url, reference, path, skill })
}
