//! Tells from a failed command's last words what it lacked, and how to mend that.
//!
//! Those words are the script's, so nothing but a plain name is taken from them.

use std::ffi::OsString;
use std::path::Path;

use skillhost_system::Canonical;

use super::ending::Notice;
use super::engine::Engine;
use super::settings::Sandbox;

/// Well-known modules whose package has another name. Under theirs, the index has a stranger's.
const PACKAGES: [(&str, &str); 14] = [
    ("Crypto", "pycryptodome"),
    ("PIL", "pillow"),
    ("bs4", "beautifulsoup4"),
    ("cv2", "opencv-python-headless"),
    ("dateutil", "python-dateutil"),
    ("docx", "python-docx"),
    ("dotenv", "python-dotenv"),
    ("fitz", "pymupdf"),
    ("git", "gitpython"),
    ("jwt", "pyjwt"),
    ("pptx", "python-pptx"),
    ("skimage", "scikit-image"),
    ("sklearn", "scikit-learn"),
    ("yaml", "pyyaml"),
];

pub(super) fn missing_module(skill: Option<&str>, said: &str) -> Option<Notice> {
    let quoted = |lead: &str| said.rsplit_once(lead)?.1.split(['\'', '\n']).next();
    let (module, package, key, prefix) = if let Some(module) = quoted("No module named '") {
        let top = module.split('.').next().filter(|top| is_name(top))?;
        let known = PACKAGES.iter().find(|(name, _)| *name == top);
        (top, known.map_or(top, |(_, package)| package), "python", "")
    } else {
        let module = quoted("Cannot find module '").or_else(|| quoted("Cannot find package '"))?;
        // The package is the path's first part, or with a scope its first two.
        let end = module.match_indices('/').nth(usize::from(module.starts_with('@')));
        let package = &module[..end.map_or(module.len(), |(at, _)| at)];
        package.trim_start_matches('@').split('/').all(is_name).then_some(())?;
        (package, package, "node", "npm:")
    };
    let mut hint = format!("add `--with {prefix}{package}`, if that is its package");
    if let Some(skill) = skill {
        hint += &format!(
            "; to keep it, put `{key} = [\"{package}\"]` under `[needs.{skill}]` in skillhost.toml \
             and run `skillhost prepare {skill}`"
        );
    }
    Some(Notice::new("missing-module", format!("the sandbox has no module `{module}`")).hint(hint))
}

/// `words` are the command's own, whose first may be the path of a program on the host.
pub(super) fn missing_program(
    sandbox: &Sandbox,
    engine: &Engine,
    words: &[OsString],
    said: &str,
) -> Option<Notice> {
    let name = said.lines().rev().find_map(|line| program_in(line, said))?;
    let is_given = words.first().is_some_and(|first| first == name) && name.starts_with('/');
    let on_host = if is_given {
        Some(Path::new(name).to_owned()).filter(|path| path.exists())
    } else {
        is_name(name).then_some(())?;
        sandbox.workspace.environment().program(name)
    };
    let mut hint = match on_host {
        _ if !engine.is_on_host() => "name an image that has it with `--image`".to_owned(),
        _ if name == "pip" => "install uv, or pip, as with `apt install python3-pip`".to_owned(),
        Some(program) => outside(sandbox, &program),
        None => format!("install `{name}` with the system's package manager"),
    };
    if name == "python" {
        hint = format!("call it `python3`, or {hint}");
    }
    Some(Notice::new("missing-program", format!("the sandbox has no program `{name}`")).hint(hint))
}

/// The program that a shell, `env`, Python or Node says it could not find.
fn program_in<'a>(line: &'a str, said: &str) -> Option<&'a str> {
    let last = |text: &'a str| text.rsplit(": ").next();
    let name = if let Some(start) = line.strip_suffix(": not found") {
        last(start)
    } else if let Some(start) = line.strip_suffix(": command not found") {
        last(start)
    } else if let Some(start) = line.strip_suffix(": No such file or directory") {
        last(start).filter(|_| start.contains("env: ") || start.starts_with("sandbox: "))
    } else if line.starts_with("FileNotFoundError") && said.contains("_execute_child") {
        last(line)
    } else {
        line.strip_suffix(" ENOENT").filter(|start| start.contains("spawn"))?.rsplit(' ').next()
    };
    Some(name?.trim_start_matches("can't execute ").trim_matches(['\'', '‘', '’']))
}

/// How to show a program that the host has outside the system's folders.
fn outside(sandbox: &Sandbox, program: &Path) -> String {
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    let real = program.canonical().unwrap_or_else(|_| program.to_owned());
    let quoted = |path: &Path| crate::text::quoted(&path.to_string_lossy());
    // These hold far more than one installation.
    let is_shared = |prefix: &Path| {
        sandbox.too_wide(prefix).is_some()
            || [".local", ".cargo"].iter().any(|n| prefix.ends_with(n))
    };
    let prefix = [program, &real].into_iter().find_map(|path| {
        path.parent().filter(|bin| bin.ends_with("bin"))?.parent().filter(|top| !is_shared(top))
    });
    // A version manager's shim chooses among installations, so only the program can say which.
    let is_shim = program.parent().is_some_and(|folder| folder.ends_with("shims"));
    let flag = match prefix {
        _ if is_shim && name.starts_with("python") => {
            format!("`--toolchain \"$({name} -c 'import sys; print(sys.base_prefix)')\"`")
        }
        _ if is_shim && matches!(&*name, "node" | "npm" | "npx") => {
            r#"`--toolchain "$(node -p 'path.resolve(process.execPath, "../..")')"`"#.to_owned()
        }
        Some(prefix) => format!("`--toolchain {}`", quoted(prefix)),
        None => format!("`--read {}` and call it by that path", quoted(program)),
    };
    format!("add {flag}, since yours is {}, which the sandbox does not show", program.display())
}

fn is_name(word: &str) -> bool {
    word.len() <= 64
        && word.starts_with(|first: char| first.is_ascii_alphanumeric())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.+".contains(c))
}
