//! The parts of the user's git configuration that decide how a URL is reached.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use url::Url;

use super::include::Surroundings;
use crate::context::Variables;

/// Settings under `http.` that only the `git` program honours.
const FOR_GIT_ONLY: [&str; 5] = ["extraheader", "proxy", "sslcert", "cookiefile", "curloptresolve"];
/// As deep as git follows files that include others.
const MAX_INCLUDE_DEPTH: usize = 10;

/// The system's and the user's settings, as git would read them in one folder.
pub(crate) struct GitConfig {
    /// Keys and values, in order.
    entries: Vec<(String, String)>,
    /// The `includeIf` sections that apply, but for those that another of them brought in.
    includes: Vec<Include>,
    home: Option<PathBuf>,
}

struct Include {
    condition: String,
    /// The file that it stands in.
    from: PathBuf,
    file: PathBuf,
}

impl GitConfig {
    pub(crate) fn read(variables: &Variables, folder: &Path) -> Self {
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

        let mut config = Self { entries: Vec::new(), includes: Vec::new(), home };
        let here = LazyCell::new(|| Surroundings::of(folder));
        for file in &files {
            config.read_file(file, &|| &here, 0);
        }
        config.entries.extend((0..variables.git_config_count()).map_while(|index| {
            let key = variables.text(&format!("GIT_CONFIG_KEY_{index}"))?;
            let value = variables.text(&format!("GIT_CONFIG_VALUE_{index}")).unwrap_or("");
            Some((key.to_owned(), value.to_owned()))
        }));
        config
    }

    fn read_file<'a>(&mut self, file: &Path, here: &dyn Fn() -> &'a Surroundings, depth: usize) {
        if !file.is_file() || depth > MAX_INCLUDE_DEPTH {
            return;
        }
        let mut entries = Vec::new();
        // What libgit2 cannot parse, git itself will complain of when it is needed.
        _ = git2::Config::open(file).and_then(|config| {
            config.entries(None)?.for_each(|entry| {
                let value = if entry.has_value() { entry.value() } else { Ok("true") };
                if let (Ok(key), Ok(value)) = (entry.name(), value) {
                    entries.push((key.to_owned(), value.to_owned()));
                }
            })
        });
        for (key, value) in entries {
            let condition =
                key.strip_prefix("includeif.").and_then(|key| key.strip_suffix(".path"));
            if let Some(condition) = condition
                && here().meet(condition, |path| self.expand(path, file))
            {
                let included = self.expand(&value, file);
                self.read_file(&included, here, depth + 1);
                let (condition, from) = (condition.to_owned(), file.to_owned());
                let include = Include { condition, from, file: included };
                self.includes.retain(|inner| inner.from != include.file);
                self.includes.push(include);
            } else {
                self.entries.push((key, value));
            }
        }
    }

    /// What a path means in the configuration file `from`.
    fn expand(&self, path: &str, from: &Path) -> PathBuf {
        match (path.strip_prefix("~/"), &self.home) {
            (Some(rest), Some(home)) => home.join(rest),
            _ => from.with_file_name(path),
        }
    }

    /// The files that apply here, and that git would not read by itself in a temporary `folder`.
    pub(crate) fn missed_in(&self, folder: &Path) -> Vec<&Path> {
        let there = LazyCell::new(|| Surroundings::of_scratch(folder));
        let missed = self.includes.iter().filter(|Include { condition, from, .. }| {
            !there.meet(condition, |path| self.expand(path, from))
        });
        missed.map(|include| include.file.as_path()).collect()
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
        let Ok(url) = Url::parse(url) else { return false };
        FOR_GIT_ONLY.iter().any(|name| self.http(name, &url).is_some())
    }

    /// The file or folder that `http.NAME` gives for this URL.
    pub(super) fn http_path(&self, name: &str, url: &Url) -> Option<PathBuf> {
        let path = self.http(name, url).filter(|path| !path.is_empty())?;
        Some(self.expand(path, Path::new("")))
    }

    /// The value of `http.NAME`, or of the `http.<url>.NAME` that fits this URL best.
    pub(super) fn http(&self, name: &str, url: &Url) -> Option<&str> {
        let fitting = self
            .settings("http", name)
            .filter_map(|(scope, value)| Some((fit(scope, url)?, value)));
        fitting.max_by_key(|(fit, _)| *fit).map(|(_, value)| value)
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

/// How closely the `<url>` of a setting fits: by its host first, and then by its path.
fn fit(scope: &str, url: &Url) -> Option<(usize, usize)> {
    if scope.is_empty() {
        return Some((0, 0));
    }
    let scope = Url::parse(scope).ok()?;
    let (pattern, host) = (scope.host_str()?, url.host_str()?);
    let path = scope.path().trim_end_matches('/');
    let rest = url.path().strip_prefix(path)?;
    let fits = scope.scheme() == url.scheme()
        && scope.port_or_known_default() == url.port_or_known_default()
        && pattern.split('.').count() == host.split('.').count()
        && pattern.split('.').zip(host.split('.')).all(|(want, part)| want == "*" || want == part)
        && (rest.is_empty() || rest.starts_with('/'));
    fits.then_some((pattern.len(), path.len()))
}
