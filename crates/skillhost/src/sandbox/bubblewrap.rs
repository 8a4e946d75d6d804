//! The back end for Linux.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::Mutex;

use super::backend::{Backend, Job, Mount};
use super::{processes, programs};
use crate::environment::{Environment, UserDirs};
use crate::error::SandboxError;
use crate::pieces::stored_file;
use crate::stamp::{Stamp, is_settled};
use crate::sync::lock;

const NAME: &str = "bubblewrap";

const INSTALL: &str = "install bubblewrap 0.6 or later: `apt install bubblewrap`, \
    `dnf install bubblewrap` or `pacman -S bubblewrap`; or install Podman or Docker";

const NAMESPACES: &str = "allow unprivileged user namespaces, which a sysctl or a container's \
    settings may forbid. On Ubuntu 24.04, load the AppArmor profile `bwrap-userns-restrict`:\n\
    sudo apt install apparmor-profiles\n\
    sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/\n\
    sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict";

/// Without `--cap-drop` root could unmount a guard. As process 1 the job takes all its processes with
/// it before `bwrap` returns.
const ISOLATION: &str = "--unshare-all --unshare-user --cap-drop ALL --new-session \
    --die-with-parent --as-pid-1 --hostname sandbox --proc /proc --dev /dev";

/// The folders that are in memory.
const SCRATCH: [&str; 2] = ["/tmp", "/dev/shm"];

const SYSTEM: &str = "/usr /bin /sbin /lib /lib32 /lib64 /nix/store";

/// `/etc` also holds secrets, so only what programs need is shown. `*` ends a prefix.
const SETTINGS: &str = "alternatives fonts group ImageMagick* java* ld.so.cache libreoffice \
    localtime matplotlibrc mime.types papersize passwd perl python3* texmf";

const NETWORK_SETTINGS: &str = "/etc/ca-certificates/extracted /etc/hosts /etc/nsswitch.conf \
    /etc/pki/ca-trust /etc/pki/tls/cert.pem /etc/pki/tls/certs /etc/resolv.conf /etc/services \
    /etc/ssl/cert.pem /etc/ssl/certs";

/// Confines commands in Linux namespaces, with `bwrap` 0.6 or later.
#[derive(Debug, Clone)]
pub struct Bubblewrap {
    program: PathBuf,
    cache: Option<PathBuf>,
}

impl Bubblewrap {
    /// Uses the `bwrap` at this path.
    pub fn at(program: impl Into<PathBuf>) -> Self {
        Self { program: program.into(), cache: None }
    }

    /// The first `bwrap` on the `PATH` that lies in none of the `untrusted` folders.
    pub(super) fn find(
        environment: &Environment,
        untrusted: &[PathBuf],
        user: Option<&UserDirs>,
    ) -> Result<Self, SandboxError> {
        if !cfg!(target_os = "linux") {
            return Err(SandboxError::unusable("bubblewrap needs Linux", "use Podman or Docker"));
        }
        let program = programs::trusted("bwrap", environment, untrusted)
            .ok_or_else(|| SandboxError::unusable("`bwrap` is not on the PATH", INSTALL))?;
        Ok(Self { program, cache: user.map(|user| user.cache.clone()) })
    }

    /// Whether it is older than 0.8, and so lacks `--disable-userns` and perhaps `--size`.
    fn is_old(&self) -> bool {
        static KNOWN: Mutex<BTreeMap<PathBuf, bool>> = Mutex::new(BTreeMap::new());
        let mut known = lock(&KNOWN);
        *known.entry(self.program.clone()).or_insert_with(|| self.ask_if_old().unwrap_or(false))
    }

    /// `None` if it gives no version.
    fn ask_if_old(&self) -> Option<bool> {
        let note = self.note();
        if note.as_ref().is_some_and(|note| note.exists()) {
            return Some(false);
        }
        let minor: u32 = self.version()?.strip_prefix("0.")?.split('.').next()?.parse().ok()?;
        let is_old = minor < 8;
        if let Some(note) = note.filter(|_| !is_old) {
            skillhost_system::atomic::write_cached(&note, &[]).ok();
        }
        Some(is_old)
    }

    /// A file that says that this very program is not old. Asking it takes a tenth of a short run.
    fn note(&self) -> Option<PathBuf> {
        let stamp = Stamp::default().file(&self.program.metadata().ok().filter(is_settled)?);
        Some(stored_file(self.cache.as_ref()?, &[&self.program], &stamp.finish().to_string()))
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
        // In a user namespace of its own, a command could step around a guard. The filter refuses
        // those, and an old `bwrap` has no other way to.
        let is_old = self.is_old();
        bwrap.args((!is_old).then_some("--disable-userns"));
        if !add_filter(&mut bwrap)? && is_old {
            let reason = "this processor has no system-call filter";
            return Err(SandboxError::unusable(reason, "install bubblewrap 0.8 or later"));
        }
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
        let size = job.scratch_bytes().to_string();
        for folder in SCRATCH {
            bwrap.args(["--size", &size].iter().filter(|_| !is_old)).args(["--tmpfs", folder]);
        }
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
        // A grant may have put the host's own folder there.
        let scratch = SCRATCH.into_iter().filter(|path| !job.mounts.contains_key(Path::new(path)));
        processes::use_more_than(child, scratch, job.memory_bytes)
    }

    fn remedy(&self, said: &str) -> String {
        let mentions = |words: &[&str]| words.iter().any(|word| said.contains(word));
        let remedy = if mentions(&["mkdir", "source path", "create file"]) {
            "check that the working folder and the granted paths can be reached"
        } else if mentions(&["namespace", "uid map", "not permitted"]) {
            NAMESPACES
        } else {
            INSTALL
        };
        remedy.to_owned()
    }
}

/// Hands `bwrap` the system-call filter, if this processor has one.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn add_filter(bwrap: &mut Command) -> Result<bool, SandboxError> {
    use std::io::{self, Write};
    use std::os::fd::AsRawFd;
    use std::os::unix::process::CommandExt;

    use rustix::io::{FdFlags, fcntl_setfd};

    let Some(program) = super::filter::program() else { return Ok(false) };
    // It is smaller than the smallest pipe, so the write needs no reader.
    let filled =
        io::pipe().and_then(|(reader, mut writer)| writer.write_all(&program).map(|()| reader));
    // A copy is never one of the three standard descriptors, which the child gets anew.
    let filled = filled.and_then(|reader| reader.try_clone());
    let reader = filled.map_err(|error| SandboxError::Command { reason: error.to_string() })?;
    bwrap.arg("--seccomp").arg(reader.as_raw_fd().to_string());
    // SAFETY: between fork and exec the closure makes one system call, on a descriptor that it
    // owns. It neither allocates nor locks.
    unsafe { bwrap.pre_exec(move || Ok(fcntl_setfd(&reader, FdFlags::empty())?)) };
    Ok(true)
}

#[cfg(not(target_os = "linux"))]
fn add_filter(_: &mut Command) -> Result<bool, SandboxError> {
    Ok(false)
}
