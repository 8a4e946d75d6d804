//! Keeping passwords out of messages and files.

/// The URL without its password. Over HTTP a lone user name may be a token, so that goes too.
pub fn redact(text: &str) -> String {
    let Some((scheme, rest)) = text.split_once("://") else { return text.to_owned() };
    let authority = rest.split('/').next().unwrap_or(rest);
    match authority.rsplit_once('@') {
        Some((user, _)) if scheme.starts_with("http") || user.contains(':') => {
            format!("{scheme}://{}", &rest[user.len() + 1..])
        }
        _ => text.to_owned(),
    }
}

/// Whether two URLs differ at most in credentials, a last `/` and `.git`.
pub(crate) fn same_url(a: &str, b: &str) -> bool {
    let bare = |url: &str| redact(url).trim_end_matches('/').trim_end_matches(".git").to_owned();
    a == b || bare(a) == bare(b)
}
