//! The parts of the user's git configuration that decide how a URL is reached.

use std::path::PathBuf;

use crate::context::Variables;

/// Settings under `http.` that only the `git` program honours.
const FOR_GIT_ONLY: [&str; 5] = ["extraheader", "proxy", "sslcert", "cookiefile", "curloptresolve"];

/// Keys and values, in the order that git reads them.
pub(crate) struct GitConfig {
    entries: Vec<(String, String)>,
    home: Option<PathBuf>,
}

impl GitConfig {
    pub(crate) fn read(variables: &Variables) -> Self {
        let path = |name| variables.get(name).map(PathBuf::from);
        let home = path("HOME").or_else(|| path("USERPROFILE"));
        let in_home = |name| home.as_ref().map(|home| home.join(name));
        let mut files = Vec::new();
        if variables.text("GIT_CONFIG_NOSYSTEM").is_none_or(|value| value == "0") {
            files.push(path("GIT_CONFIG_SYSTEM").unwrap_or("/etc/gitconfig".into()));
        }
        if let Some(global) = path("GIT_CONFIG_GLOBAL") {
            files.push(global);
        } else {
            let xdg = path("XDG_CONFIG_HOME").or_else(|| in_home(".config"));
            files.extend(xdg.map(|folder| folder.join("git/config")));
            files.extend(in_home(".gitconfig"));
        }

        let mut entries = Vec::new();
        for file in files.iter().filter(|file| file.is_file()) {
            // What libgit2 cannot parse, git itself will complain of when it is needed.
            _ = git2::Config::open(file).and_then(|config| {
                config.entries(None)?.for_each(|entry| {
                    let value = if entry.has_value() { entry.value() } else { Ok("true") };
                    if let (Ok(key), Ok(value)) = (entry.name(), value) {
                        entries.push((key.to_owned(), value.to_owned()));
                    }
                })
            });
        }
        entries.extend((0..variables.git_config_count()).map_while(|index| {
            let key = variables.text(&format!("GIT_CONFIG_KEY_{index}"))?;
            let value = variables.text(&format!("GIT_CONFIG_VALUE_{index}")).unwrap_or("");
            Some((key.to_owned(), value.to_owned()))
        }));
        Self { entries, home }
    }

    /// Applies the longest `url.<base>.insteadOf` that matches.
    pub(crate) fn rewrite(&self, url: &str) -> String {
        self.settings("url", "insteadof")
            .filter_map(|(base, prefix)| Some((base, url.strip_prefix(prefix)?)))
            .min_by_key(|(_, rest)| rest.len())
            .map_or_else(|| url.to_owned(), |(base, rest)| format!("{base}{rest}"))
    }

    /// Whether requests to this URL need a setting that only the `git` program honours.
    pub(crate) fn needs_git(&self, url: &str) -> bool {
        let applies = |scope: &str| scope.contains('*') || url.starts_with(scope);
        FOR_GIT_ONLY.iter().any(|name| self.settings("http", name).any(|(scope, _)| applies(scope)))
    }

    /// The certificate authorities that are trusted for every host.
    pub(crate) fn authorities(&self) -> Option<PathBuf> {
        let file = self.for_every_host("sslcainfo")?;
        Some(match (file.strip_prefix("~/"), &self.home) {
            (Some(rest), Some(home)) => home.join(rest),
            _ => file.into(),
        })
    }

    /// The value of `http.NAME`.
    pub(crate) fn for_every_host(&self, name: &str) -> Option<&str> {
        let unscoped = self.settings("http", name).filter(|(scope, _)| scope.is_empty());
        unscoped.last().map(|(_, value)| value).filter(|value| !value.is_empty())
    }

    pub(crate) fn has(&self, section: &str, name: &str) -> bool {
        self.settings(section, name).next().is_some()
    }

    /// The subsection and value of each `section[.subsection].name`.
    fn settings(&self, section: &str, name: &str) -> impl Iterator<Item = (&str, &str)> {
        self.entries.iter().filter_map(move |(key, value)| {
            let (first, rest) = key.split_once('.')?;
            let (middle, last) = rest.rsplit_once('.').unwrap_or(("", rest));
            (first.eq_ignore_ascii_case(section) && last.eq_ignore_ascii_case(name))
                .then_some((middle, value.as_str()))
        })
    }
}
