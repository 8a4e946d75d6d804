//! The only code that runs a plugin's, in the host's process or in its child.

#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use skillhost_format::{Digest, Limits};
use skillhost_plugin::__private::{Entry, Registration, Sink, status};
use tempfile::TempDir;

use super::{binary, folders};
use crate::error::PluginError;
use crate::sync::lock;

/// A plugin's code. Holding one means that it may run.
#[derive(Debug, Clone)]
pub(crate) enum Code {
    Linked(&'static Registration),
    Dylib(Dylib),
}

#[derive(Debug, Clone)]
pub(crate) struct Dylib {
    pub(crate) path: PathBuf,
    /// Of the bytes that were checked and approved.
    pub(crate) sha256: Digest,
    pub(crate) entry: String,
    /// Where private copies are kept; without it, they are temporary.
    pub(crate) copies: Option<PathBuf>,
}

/// What the process remembers of one plugin. A library is never unloaded: its threads and
/// destructors would be left pointing at nothing.
#[derive(Default)]
struct Running {
    entry: Mutex<Option<Entry>>,
    overdue: Mutex<Option<JoinHandle<()>>>,
}

static RUNNING: Mutex<BTreeMap<String, Arc<Running>>> = Mutex::new(BTreeMap::new());

/// A reply's bytes, or what the plugin did instead.
pub(super) type Answer = Result<Vec<u8>, String>;

pub(super) const TOO_MUCH: &str = "it answered with far too much (`limits.skill-bytes`)";

pub(crate) struct Request {
    pub(super) bytes: Vec<u8>,
    /// The most that the reply may have.
    pub(super) max_bytes: u64,
    /// The seconds that it may take, and the limit that says so.
    pub(super) timeout: (u64, &'static str),
}

impl Request {
    pub(super) fn patience(&self) -> Duration {
        Duration::from_secs(self.timeout.0)
    }

    pub(super) fn too_slow(&self) -> String {
        format!("it did not answer within {} s (`limits.{}`)", self.timeout.0, self.timeout.1)
    }
}

impl Code {
    /// Makes one call in this process, on a thread of its own so that the host can stop waiting.
    pub(super) fn call(&self, request: Request, limits: &Limits) -> Answer {
        let key = match self {
            Self::Linked(plugin) => plugin.entry.to_owned(),
            Self::Dylib(dylib) => dylib.sha256.hex(),
        };
        let running = Arc::clone(lock(&RUNNING).entry(key).or_default());
        if lock(&running.overdue).as_ref().is_some_and(|call| !call.is_finished()) {
            return Err("it still has not answered an earlier call".into());
        }

        let ((sender, receiver), request) = (mpsc::channel(), Arc::new(request));
        let shared = (self.clone(), Arc::clone(&running), Arc::clone(&request), limits.clone());
        let call =
            thread::Builder::new().name("plugin".into()).stack_size(8 << 20).spawn(move || {
                let (code, running, request, limits) = shared;
                // The caller may have stopped waiting.
                code.run(&running, &request, &limits, &|answer| drop(sender.send(answer)));
            });
        let call = call.map_err(|error| format!("there is no thread to run it on: {error}"))?;
        match receiver.recv_timeout(request.patience()) {
            Ok(answer) => answer,
            Err(RecvTimeoutError::Disconnected) => Err("it panicked".into()),
            Err(RecvTimeoutError::Timeout) => {
                *lock(&running.overdue) = Some(call);
                Err(request.too_slow())
            }
        }
    }

    fn run(&self, running: &Running, request: &Request, limits: &Limits, deliver: &dyn Fn(Answer)) {
        let Request { bytes, max_bytes, .. } = request;
        match self {
            Self::Linked(plugin) => {
                let (mut reply, (status, bytes)) =
                    (Reply::new(*max_bytes, deliver), plugin.call(bytes));
                reply.append(bytes.len(), || &bytes);
                reply.finish(status);
            }
            Self::Dylib(dylib) => match dylib.load(running, limits) {
                Ok(entry) => enter(entry, bytes, *max_bytes, deliver),
                Err(cause) => deliver(Err(cause)),
            },
        }
    }
}

/// Loads a private copy of an approved file, for good.
pub(super) fn open(copy: &Path, entry: &str) -> Result<Entry, String> {
    let refused = |error: libloading::Error| {
        let detail = std::error::Error::source(&error)
            .map_or_else(|| error.to_string(), ToString::to_string);
        format!("the system cannot load it: {detail}")
    };
    // SAFETY: this runs the library's constructors, whose soundness no host can check. The user
    // or the program approved exactly these bytes, and `binary` found them whole and built for here.
    let library = Box::leak(Box::new(unsafe { libloading::Library::new(copy) }.map_err(refused)?));
    // SAFETY: the ABI number in the manifest promises that the entry has this type.
    Ok(*unsafe { library.get::<Entry>(entry) }.map_err(refused)?)
}

/// Makes one call. `deliver` gets the answer once, which may be before the plugin has returned.
pub(super) fn enter(entry: Entry, request: &[u8], max_bytes: u64, deliver: &dyn Fn(Answer)) {
    let mut reply = Reply::new(max_bytes, deliver);
    // SAFETY: the manifest promised this signature by its ABI number, and the library stays
    // loaded. `request` and `reply` outlive the call, and `write` takes the sink for a `Reply`.
    let status = unsafe { entry(request.as_ptr(), request.len(), write, (&raw mut reply).cast()) };
    reply.finish(status);
}

impl Dylib {
    fn load(&self, running: &Running, limits: &Limits) -> Result<Entry, String> {
        let mut loaded = lock(&running.entry);
        if let Some(entry) = *loaded {
            return Ok(entry);
        }
        let (copy, _folder) = self.private_copy(limits).map_err(|error| error.to_string())?;
        Ok(*loaded.insert(open(&copy, &self.entry)?))
    }

    /// Overwriting a loaded file crashes the process, and a file could change between its hashing
    /// and its loading. A copy named by its hash has neither problem.
    ///
    /// Processes share the copy in the cache. A build without `registry` has no atomic writer, so
    /// there, as with no cache, the copy goes to a temporary folder, which is returned too.
    pub(super) fn private_copy(
        &self,
        limits: &Limits,
    ) -> Result<(PathBuf, Option<TempDir>), PluginError> {
        tracing::debug!(path = %self.path.display(), sha256 = %self.sha256, "loading a plugin's code");
        let folder = match &self.copies {
            #[cfg(feature = "registry")]
            Some(cache) => {
                let copy = folders::code_copy(cache, self.sha256);
                if self.approved_bytes(&copy, limits).is_err() {
                    let bytes = self.approved_bytes(&self.path, limits)?;
                    skillhost_system::atomic::write(&copy, &bytes)?;
                }
                return Ok((copy, None));
            }
            #[cfg(not(feature = "registry"))]
            Some(cache) => fs_err::create_dir_all(cache).and_then(|()| TempDir::new_in(cache))?,
            None => TempDir::new()?,
        };
        let copy = folders::code_copy(folder.path(), self.sha256);
        fs_err::write(&copy, self.approved_bytes(&self.path, limits)?)?;
        Ok((copy, Some(folder)))
    }

    fn approved_bytes(&self, path: &Path, limits: &Limits) -> Result<Vec<u8>, PluginError> {
        let bytes = binary::read(path, limits)?;
        if Digest::of_bytes(&bytes) != self.sha256 {
            let cause = "it was replaced after it was approved".into();
            return Err(PluginError::Unusable { path: path.into(), cause });
        }
        Ok(bytes)
    }
}

/// A reply as it arrives.
struct Reply<'a> {
    /// `None` once it has been refused.
    bytes: Option<Vec<u8>>,
    max_bytes: u64,
    deliver: &'a dyn Fn(Answer),
}

impl<'d> Reply<'d> {
    fn new(max_bytes: u64, deliver: &'d dyn Fn(Answer)) -> Self {
        Self { bytes: Some(Vec::new()), max_bytes, deliver }
    }

    /// Looks at the bytes only if they fit, and otherwise fails the call without waiting for its end.
    fn append<'a>(&mut self, length: usize, more: impl FnOnce() -> &'a [u8]) -> bool {
        let Some(bytes) = &mut self.bytes else { return false };
        let fits = bytes.len().saturating_add(length) as u64 <= self.max_bytes
            && bytes.try_reserve(length).is_ok();
        if fits {
            bytes.extend_from_slice(more());
        } else {
            self.bytes = None;
            (self.deliver)(Err(TOO_MUCH.into()));
        }
        fits
    }

    fn finish(mut self, status: i32) {
        let Some(bytes) = self.bytes.take() else { return };
        let message =
            |bytes: &[u8]| String::from_utf8_lossy(&bytes[..bytes.len().min(1000)]).into_owned();
        (self.deliver)(match status {
            status::OK => Ok(bytes),
            status::FAILED => Err(format!("it failed: {}", message(&bytes))),
            status::PANICKED => Err(format!("it panicked: {}", message(&bytes))),
            status::UNKNOWN_CALL => Err("it does not know a call that its ABI requires".into()),
            other => Err(format!("it answered with garbage: the status {other}")),
        });
    }
}

unsafe extern "C" fn write(sink: Sink, bytes: *const u8, length: usize) -> bool {
    // SAFETY: the ABI has the plugin pass back the sink of the running call, from that call's thread.
    let reply = unsafe { &mut *sink.cast::<Reply>() };
    // SAFETY: the ABI has the plugin pass `length` readable bytes, and the pointer is not null.
    !bytes.is_null()
        && reply.append(length, || unsafe { std::slice::from_raw_parts(bytes, length) })
}
