//! Finds a workspace's crates by Cargo's rules.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use skillhost_plugin::Error;
use toml::{Table, Value};

pub(crate) struct Crate {
    pub(crate) name: String,
    pub(crate) version: Option<String>,
    pub(crate) description: Option<String>,
    /// Relative to the workspace.
    pub(crate) folder: PathBuf,
    pub(crate) has_library: bool,
    pub(crate) programs: BTreeSet<String>,
    pub(crate) tests: BTreeSet<String>,
    pub(crate) features: BTreeMap<String, Vec<String>>,
    pub(crate) dependencies: Vec<Dependency>,
}

pub(crate) struct Dependency {
    pub(crate) name: String,
    /// `dev`, `build` or `optional`.
    pub(crate) note: Option<&'static str>,
    /// Relative to the workspace, if it lies inside.
    pub(crate) folder: Option<PathBuf>,
}

struct Workspace {
    root: PathBuf,
    settings: Value,
}

/// The root package, the listed members, and their path dependencies inside the workspace, by name.
pub(crate) fn read(root: &Path) -> Result<Vec<Crate>, Error> {
    let root = root.canonicalize()?;
    let settings = manifest(&root)?.get("workspace").cloned();
    let is_workspace = settings.is_some();
    let workspace = Workspace { root, settings: settings.unwrap_or(Table::new().into()) };

    let members = strings(workspace.settings.get("members"));
    let excluded = strings(workspace.settings.get("exclude"));
    let is_excluded = |folder: &Path| {
        let under = |paths: &[String]| {
            paths.iter().any(|path| folder.starts_with(path.trim_start_matches("./")))
        };
        under(&excluded) && !under(&members)
    };
    let mut pending = vec![PathBuf::new()];
    for member in &members {
        let pattern =
            format!("{}/{member}", glob::Pattern::escape(&workspace.root.to_string_lossy()));
        let folders =
            glob::glob(&pattern)?.flatten().filter(|folder| folder.join("Cargo.toml").is_file());
        pending.extend(folders.filter_map(|folder| workspace.relative(&folder)));
    }

    let (mut seen, mut crates) = (BTreeSet::new(), Vec::new());
    while let Some(folder) = pending.pop() {
        if !is_excluded(&folder)
            && seen.insert(folder.clone())
            && let Some(found) = workspace.read_crate(folder)?
        {
            pending.extend(
                found
                    .dependencies
                    .iter()
                    .filter(|_| is_workspace)
                    .filter_map(|used| used.folder.clone()),
            );
            crates.push(found);
        }
    }
    crates.sort_by(|left, right| left.name.cmp(&right.name));
    Ok(crates)
}

impl Workspace {
    fn read_crate(&self, folder: PathBuf) -> Result<Option<Crate>, Error> {
        let location = self.root.join(&folder);
        let manifest = manifest(&location)?;
        let Some(package) = manifest.get("package") else { return Ok(None) };
        let field = |key: &str| match package.get(key)? {
            inherited if inherits(inherited) => text(self.settings.get("package")?, key),
            _ => text(package, key),
        };
        let name = field("name")
            .ok_or_else(|| format!("the package in {} has no name", location.display()))?;

        let mut programs = targets(&manifest, "bin", &location, "src/bin");
        if location.join("src/main.rs").is_file()
            && !declares_path(&manifest, "bin", Path::new("src/main.rs"))
        {
            programs.insert(name.clone());
        }
        let features = entries(manifest.get("features"))
            .map(|(name, enables)| (name.clone(), strings(Some(enables))));
        Ok(Some(Crate {
            version: field("version"),
            description: field("description"),
            has_library: manifest.get("lib").is_some() || location.join("src/lib.rs").is_file(),
            tests: targets(&manifest, "test", &location, "tests"),
            features: features.collect(),
            dependencies: self.dependencies(&manifest, &location),
            name,
            folder,
            programs,
        }))
    }

    fn dependencies(&self, manifest: &Value, location: &Path) -> Vec<Dependency> {
        let mut dependencies = Vec::new();
        for tables in
            [manifest].into_iter().chain(entries(manifest.get("target")).map(|(_, tables)| tables))
        {
            for (table, kind) in [
                ("dependencies", None),
                ("build-dependencies", Some("build")),
                ("dev-dependencies", Some("dev")),
            ] {
                for (key, own) in entries(tables.get(table)) {
                    let shared =
                        self.settings.get("dependencies").and_then(|shared| shared.get(key));
                    let (detail, base) = shared
                        .filter(|_| inherits(own))
                        .map_or((own, location), |shared| (shared, &self.root));
                    dependencies.push(Dependency {
                        name: text(detail, "package").unwrap_or_else(|| key.clone()),
                        note: kind
                            .or((own.get("optional") == Some(&true.into())).then_some("optional")),
                        folder: text(detail, "path")
                            .and_then(|path| self.relative(&base.join(path))),
                    });
                }
            }
        }
        dependencies
    }

    fn relative(&self, folder: &Path) -> Option<PathBuf> {
        Some(folder.canonicalize().ok()?.strip_prefix(&self.root).ok()?.into())
    }
}

fn manifest(folder: &Path) -> Result<Value, Error> {
    let path = folder.join("Cargo.toml");
    let failed = |cause: &str| format!("cannot read {}: {cause}", path.display());
    if !path.is_file() {
        return Err(failed("it is not a file").into());
    }
    let text = fs::read_to_string(&path).map_err(|error| failed(&error.to_string()))?;
    // Not the full error, which quotes the file: a link could lead anywhere.
    Ok(text.parse::<Table>().map_err(|error| failed(error.message()))?.into())
}

/// The targets that the manifest declares, and those that Cargo finds in `subfolder`.
fn targets(manifest: &Value, kind: &str, location: &Path, subfolder: &str) -> BTreeSet<String> {
    let mut names: BTreeSet<_> =
        declared(manifest, kind).filter_map(|target| text(target, "name")).collect();
    if manifest.get("package").and_then(|package| package.get(format!("auto{kind}s")))
        == Some(&false.into())
    {
        return names;
    }
    for entry in fs::read_dir(location.join(subfolder)).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let (stem, file) = name
            .strip_suffix(".rs")
            .map_or((&*name, format!("{name}/main.rs")), |stem| (stem, name.clone()));
        let file = Path::new(subfolder).join(file);
        if location.join(&file).is_file() && !declares_path(manifest, kind, &file) {
            names.insert(stem.into());
        }
    }
    names
}

fn declares_path(manifest: &Value, kind: &str, file: &Path) -> bool {
    declared(manifest, kind)
        .filter_map(|target| text(target, "path"))
        .any(|path| Path::new(&path) == file)
}

fn declared<'a>(manifest: &'a Value, kind: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    manifest.get(kind).and_then(Value::as_array).into_iter().flatten()
}

fn inherits(value: &Value) -> bool {
    value.get("workspace") == Some(&true.into())
}

fn entries(table: Option<&Value>) -> impl Iterator<Item = (&String, &Value)> {
    table.and_then(Value::as_table).into_iter().flatten()
}

fn text(table: &Value, key: &str) -> Option<String> {
    table.get(key)?.as_str().map(Into::into)
}

fn strings(array: Option<&Value>) -> Vec<String> {
    array
        .and_then(Value::as_array)
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
        .map(Into::into)
        .collect()
}
