//! Holding a registry to its format. Reading passes over a bad line; this reports it.

use std::collections::{BTreeMap, BTreeSet};

use semver::Version;
use serde::Serialize;
use skillhost_format::{Diagnostic, Header, Naming, Pin, is_skill_file};

use crate::error::Result;
use crate::fetcher::Fetcher;
use crate::index::{
    Location, PACKS, PLUGINS, Place, PluginRelease, Prebuilt, Registry, Release, index_file,
    index_files, is_pack_file, lines, pack_file, pack_of, plugin_file,
};
use crate::parallel::in_parallel;
use crate::skills::Wanted;
use crate::tree::Tree;

/// What checking a registry found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RegistryReport {
    /// How many packs it lists.
    pub packs: usize,
    /// How many versions of them.
    pub versions: usize,
    /// How many plugins it lists.
    #[serde(skip_serializing_if = "is_zero")]
    pub plugins: usize,
    /// What is wrong. The registry is sound if none of these is an error.
    pub diagnostics: Vec<Diagnostic>,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

struct Line<T = Release> {
    number: usize,
    release: T,
}

impl Line {
    fn error(&self, code: &'static str, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(code, message).in_file(pack_file(&self.release.name)).at_line(self.number)
    }
}

pub(super) fn check_registry(
    fetcher: &Fetcher,
    location: &str,
    fetch: bool,
) -> Result<RegistryReport> {
    let folder = fetcher.context().base.join(location);
    let is_working_copy = folder.is_dir() && !folder.join("HEAD").is_file();
    let registry = if is_working_copy {
        Registry::of_tree(fetcher.context(), Tree::of_folder(&folder)?)
    } else {
        fetcher.registry(location)?
    };
    let (lines, mut diagnostics) = registry.with_tree(|tree| {
        read_strictly(&registry, tree, PACKS, Release::parse, |release| &release.version)
    })?;
    diagnostics.extend(across_packs(&lines));
    diagnostics.extend(registry.check_names()?);

    let wrong = in_parallel(&lines, |line| {
        let pin = match &line.release.source {
            Location::Dir { dir, .. } if is_working_copy => {
                Pin::Dir { dir: format!("{location}/{dir}") }
            }
            Location::Git { .. } if !fetch || line.release.yanked => return None,
            _ => registry.pin(&line.release),
        };
        let problem =
            compare(fetcher, &pin, &line.release).unwrap_or_else(|error| Some(error.to_string()));
        problem.map(|problem| line.error("wrong-content", problem))
    });
    diagnostics.extend(wrong.into_iter().flatten());
    let plugins = check_plugins(fetcher, &registry, fetch, &mut diagnostics)?;
    diagnostics.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
    let packs = lines.iter().map(|line| &line.release.name).collect::<BTreeSet<_>>().len();
    Ok(RegistryReport { packs, versions: lines.len(), plugins, diagnostics })
}

/// The cache finds a skill by its digest, even if the line names the wrong source for it. So no
/// digest is asked for, and the source itself is read.
fn compare(fetcher: &Fetcher, pin: &Pin, release: &Release) -> Result<Option<String>> {
    let wanted: Vec<_> =
        release.skills.iter().map(|skill| Wanted::new(&skill.path, None)).collect();
    for (skill, stored) in release.skills.iter().zip(fetcher.fetch(pin, &wanted)?) {
        if stored.digest != skill.digest {
            return Ok(Some(format!(
                "the digest of `{}` is {}, not {}",
                skill.name, stored.digest, skill.digest
            )));
        }
        let Some(file) = stored.files.iter().find(|file| is_skill_file(&file.path)) else {
            continue;
        };
        let bytes = fs_err::read(stored.folder.join(&file.path))?;
        match Header::parse(&bytes, Naming::Folder(&skill.name), &fetcher.context().limits) {
            Ok((header, _)) if header.name == skill.name => {}
            Ok((header, _)) => {
                return Ok(Some(format!(
                    "the skill listed as `{}` calls itself `{}`",
                    skill.name, header.name
                )));
            }
            Err(problem) => {
                return Ok(Some(format!("`{}` does not load: {}", skill.name, problem.message)));
            }
        }
    }
    Ok(None)
}

/// Holds each plugin's files to their hashes, and returns how many plugins there are.
fn check_plugins(
    fetcher: &Fetcher,
    registry: &Registry,
    fetch: bool,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<usize> {
    let (lines, problems) = registry.with_tree(|tree| {
        read_strictly(registry, tree, PLUGINS, PluginRelease::parse, |release| &release.version)
    })?;
    diagnostics.extend(problems);
    for Line { number, release } in &lines {
        let is_due =
            |file: &&Prebuilt| matches!(file.place, Place::Path(_)) || fetch && !release.yanked;
        for file in release.files.values().filter(is_due) {
            if let Err(error) = registry.prebuilt(fetcher.net(), file) {
                let problem = Diagnostic::error("wrong-content", error.to_string());
                diagnostics.push(problem.in_file(plugin_file(&release.name)).at_line(*number));
            }
        }
    }
    Ok(lines.iter().map(|line| &line.release.name).collect::<BTreeSet<_>>().len())
}

/// The sound lines of the files in `folder`, and what is wrong with the others.
fn read_strictly<T>(
    registry: &Registry,
    tree: &Tree,
    folder: &str,
    parse: fn(&str, &str) -> Result<Option<T>, String>,
    version_of: fn(&T) -> &Version,
) -> Result<(Vec<Line<T>>, Vec<Diagnostic>)> {
    let files = index_files(tree, folder)?;
    registry.prepare(tree, &files)?;
    let (mut sound, mut diagnostics) = (Vec::new(), Vec::new());
    for file in &files {
        if file.path != index_file(folder, pack_of(file)) || folder == PACKS && !is_pack_file(file)
        {
            // A registry could keep anything in `plugins` before that folder had a meaning.
            if folder == PACKS || !pack_of(file).is_empty() {
                let kind = folder.trim_end_matches('s');
                let message = format!(
                    "no look-up finds this file: a {kind}'s is {folder}/<first two characters>/<name>.jsonl"
                );
                diagnostics.push(Diagnostic::error("misplaced-file", message).in_file(&file.path));
            }
            continue;
        }
        let mut versions = BTreeSet::new();
        for (number, line) in lines(&registry.read_text(tree, file)?) {
            let problem = match parse(line, pack_of(file)) {
                Ok(Some(release)) if !versions.insert(version_of(&release).clone()) => {
                    Diagnostic::error(
                        "duplicate-version",
                        format!("{} is listed twice", version_of(&release)),
                    )
                }
                Ok(Some(release)) => {
                    sound.push(Line { number, release });
                    continue;
                }
                Ok(None) => {
                    Diagnostic::warning("newer-schema", "not checked: it needs a newer skillhost")
                }
                Err(cause) => Diagnostic::error("bad-line", cause),
            };
            diagnostics.push(problem.in_file(&file.path).at_line(number));
        }
    }
    Ok((sound, diagnostics))
}

fn across_packs(lines: &[Line]) -> Vec<Diagnostic> {
    let mut packs = BTreeMap::<&str, Vec<&Line>>::new();
    for line in lines {
        packs.entry(&line.release.name).or_default().push(line);
    }
    let (mut diagnostics, mut clashes) = (Vec::new(), BTreeSet::new());
    for line in lines.iter().filter(|line| !line.release.yanked) {
        let Release { name, skills, requires, .. } = &line.release;
        for skill in skills.iter().filter(|skill| skill.name != *name) {
            if let Some([namesake, ..]) = packs.get(skill.name.as_str()).map(Vec::as_slice)
                && clashes.insert((&skill.name, name))
            {
                let message = format!(
                    "the pack `{0}` is named like a skill of `{name}`, and would take over `add {0}`",
                    skill.name
                );
                diagnostics.push(namesake.error("name-clash", message));
            }
        }
        for (needed, requirement) in
            requires.iter().filter(|(_, it)| it.registry.is_none() && it.git().is_none())
        {
            let mut versions = packs.get(needed.as_str()).into_iter().flatten();
            if !versions.any(|line| requirement.version.matches(&line.release.version)) {
                let message = format!(
                    "it requires {needed} {}, which the registry lacks",
                    requirement.version
                );
                diagnostics.push(line.error("unmet-requirement", message));
            }
        }
    }
    diagnostics
}
