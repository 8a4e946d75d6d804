//! The back end for Linux.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use super::backend::{Backend, Job, Mount};
use super::processes;
use crate::environment::Environment;
use crate::error::SandboxError;

pub(super) const NAME: &str = "bubblewrap";

const INSTALL: &str = "install bubblewrap 0.8 or later: `apt install bubblewrap`, \
    `dnf install bubblewrap` or `pacman -S bubblewrap`";

/// Without `--cap-drop` root could unmount a guard, and without `--disable-userns` anyone could
/// step around one. As process 1 the job takes all its processes with it before `bwrap` returns.
const ISOLATION: &str = "--unshare-all --unshare-user --disable-userns --cap-drop ALL \
    --new-session --die-with-parent --as-pid-1 --hostname sandbox --proc /proc --dev /dev";

const SYSTEM: &str = "/usr /bin /sbin /lib /lib32 /lib64 /nix/store";

/// `/etc` also holds secrets, so only what programs need is shown. `*` ends a prefix.
const SETTINGS: &str = "alternatives fonts group ImageMagick* java* ld.so.cache libreoffice \
    localtime matplotlibrc mime.types papersize passwd perl python3* texmf";

const NETWORK_SETTINGS: &str = "/etc/ca-certificates/extracted /etc/hosts /etc/nsswitch.conf \
    /etc/pki/ca-trust /etc/pki/tls/cert.pem /etc/pki/tls/certs /etc/resolv.conf /etc/services \
    /etc/ssl/cert.pem /etc/ssl/certs";

/// Confines commands in Linux namespaces, with `bwrap` 0.8 or later.
#[derive(Debug, Clone)]
pub struct Bubblewrap {
    program: PathBuf,
}

impl Bubblewrap {
    /// Uses the `bwrap` at this path.
    pub fn at(program: impl Into<PathBuf>) -> Self {
        Self { program: program.into() }
    }

    /// The first `bwrap` on the `PATH` that lies in none of the `untrusted` folders.
    pub(super) fn find(
        environment: &Environment,
        untrusted: &[PathBuf],
    ) -> Result<Self, SandboxError> {
        if !cfg!(target_os = "linux") {
            return Err(SandboxError::Unusable {
                reason: "bubblewrap needs Linux".into(),
                remedy: "run skillhost in a Linux virtual machine, or in WSL 2".into(),
            });
        }
        let is_trusted = |path: &Path| {
            let real = path.canonicalize();
            real.is_ok_and(|real| !untrusted.iter().any(|folder| real.starts_with(folder)))
        };
        let found = which::which_in_global("bwrap", environment.var("PATH"));
        let mut found = found.into_iter().flatten().filter(|path| path.is_absolute());
        // Every step counts, since a link that a command left may lead to any program.
        let program = found.find(|path| path.ancestors().all(is_trusted));
        program.map(Self::at).ok_or_else(|| SandboxError::Unusable {
            reason: "`bwrap` is not on the PATH".into(),
            remedy: INSTALL.into(),
        })
    }
}

impl Backend for Bubblewrap {
    fn name(&self) -> &str {
        NAME
    }

    fn version(&self) -> Option<String> {
        let output = Command::new(&self.program).arg("--version").output().ok()?;
        Some(str::from_utf8(&output.stdout).ok()?.strip_prefix(NAME)?.trim().to_owned())
    }

    fn system_paths(&self, network: bool) -> Vec<PathBuf> {
        let is_needed = |name: &str| {
            SETTINGS.split(' ').any(|pattern| match pattern.strip_suffix('*') {
                Some(prefix) => name.starts_with(prefix),
                None => name == pattern,
            })
        };
        let settings = Path::new("/etc").read_dir().into_iter().flatten().flatten();
        let settings = settings.filter(|entry| entry.file_name().to_str().is_some_and(is_needed));
        let fixed = SYSTEM.split(' ').chain(NETWORK_SETTINGS.split(' ').filter(|_| network));
        fixed.map(PathBuf::from).chain(settings.map(|entry| entry.path())).collect()
    }

    fn command(&self, job: &Job) -> Result<Command, SandboxError> {
        let mut bwrap = Command::new(&self.program);
        bwrap.current_dir("/").env_clear().args(ISOLATION.split(' '));
        bwrap.args(job.network.then_some("--share-net"));
        for (name, value) in &job.variables {
            // Arguments are public, but the loader's variables would act on `bwrap` itself.
            if name.as_encoded_bytes().starts_with(b"LD_") {
                bwrap.arg("--setenv").args([name, value])
            } else {
                bwrap.env(name, value)
            };
        }
        // Files here take memory, so these two have a size and the other in-memory folders are sealed.
        let size = job.memory_bytes.clamp(1, 1 << 60).to_string();
        bwrap.args(["--size", &size, "--tmpfs", "/tmp", "--size", &size, "--tmpfs", "/dev/shm"]);
        let mut sealed = vec![Path::new("/dev"), Path::new("/")];
        for (path, mount) in &job.mounts {
            match mount {
                Mount::ReadOnly(source) => bwrap.arg("--ro-bind").args([source, path]),
                Mount::Writable(source) => bwrap.arg("--bind").args([source, path]),
                Mount::Link(target) => bwrap.arg("--symlink").args([target, path]),
                Mount::Empty => {
                    sealed.push(path);
                    bwrap.arg("--tmpfs").arg(path)
                }
            };
        }
        bwrap.args(sealed.iter().flat_map(|path| [OsStr::new("--remount-ro"), path.as_os_str()]));
        bwrap.arg("--chdir").arg(&job.current_dir).arg("--").args(&job.words);
        Ok(bwrap)
    }

    fn stop(&self, _: &Job, child: &mut Child) {
        processes::kill_all(child);
    }

    fn is_out_of_memory(&self, job: &Job, child: &Child) -> bool {
        processes::use_more_than(child, job.memory_bytes)
    }
}

/// What to do about a back end that said this and started nothing.
pub(super) fn remedy(said: &str) -> &'static str {
    let mentions = |words: &[&str]| words.iter().any(|word| said.contains(word));
    if mentions(&["mkdir", "source path", "create file"]) {
        "check that the working folder and the granted paths can be reached"
    } else if mentions(&["namespace", "uid map", "not permitted"]) {
        "allow unprivileged user namespaces; AppArmor, a sysctl or a container's settings may forbid them"
    } else {
        INSTALL
    }
}
