//! A catalog that follows the disk.

mod plan;
mod watch;

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::{Catalog, CatalogBuilder, Error};

/// A catalog that is built again whenever a skill, an install or the gate changes on disk.
///
/// Clones share one background thread, which ends with the last of them.
///
/// ```no_run
/// # use skillhost::{Conversation, ConversationOptions, Workspace};
/// let live = Workspace::find(".")?.catalog().watch()?;
/// let mut chat = Conversation::new(&live.current(), ConversationOptions::new())?;
/// // Before a later turn:
/// let changes = chat.set_catalog(&live.current())?;
/// # Ok::<(), skillhost::Error>(())
/// ```
#[derive(Clone)]
pub struct LiveCatalog {
    shared: Arc<Shared>,
    thread: Arc<watch::Handle>,
}

/// What a [`LiveCatalog`] tells its subscribers.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum CatalogUpdate {
    /// A skill came, went, was edited or changed its state.
    Skills(Catalog),
    /// The skills are as they were, but one of their other files or a diagnostic may not be.
    Files(Catalog),
    /// The catalog could not be built, as when the manifest is broken. The last good one stays.
    Failed(Arc<Error>),
}

type Subscriber = dyn Fn(&CatalogUpdate) + Send + Sync;

struct Shared {
    /// Held while building, so that an older catalog never replaces a newer one.
    builder: Mutex<CatalogBuilder>,
    current: Mutex<Catalog>,
    failure: Mutex<Option<Arc<Error>>>,
    subscribers: Mutex<Vec<Arc<Subscriber>>>,
}

impl CatalogBuilder {
    /// Builds the catalog, and keeps it up to date.
    pub fn watch(&self) -> Result<LiveCatalog, Error> {
        let shared = Arc::new(Shared {
            current: Mutex::new(self.build()?),
            builder: Mutex::new(self.clone()),
            failure: Mutex::default(),
            subscribers: Mutex::default(),
        });
        let thread = watch::spawn(Arc::clone(&shared))?.into();
        Ok(LiveCatalog { shared, thread })
    }
}

impl LiveCatalog {
    /// The newest catalog that could be built. It never waits for a build.
    pub fn current(&self) -> Catalog {
        self.shared.current()
    }

    /// Builds it again now: after a write of your own, or on a network disk that reports nothing.
    pub fn refresh(&self) -> Result<Catalog, Error> {
        let catalog = self.shared.rebuild(true)?;
        self.thread.rewatch();
        Ok(catalog)
    }

    /// Why [`Self::current`] is out of date, if the last build in the background failed.
    pub fn failure(&self) -> Option<Arc<Error>> {
        lock(&self.shared.failure).clone()
    }

    /// Calls `subscriber` after each change, on the thread that built the catalog.
    pub fn subscribe(&self, subscriber: impl Fn(&CatalogUpdate) + Send + Sync + 'static) {
        lock(&self.shared.subscribers).push(Arc::new(subscriber));
    }
}

impl fmt::Debug for LiveCatalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("LiveCatalog").field(&self.current()).finish()
    }
}

impl Shared {
    fn current(&self) -> Catalog {
        lock(&self.current).clone()
    }

    /// Unless a file `was_touched`, an equal catalog is dropped, and the old one's caches are kept.
    fn rebuild(&self, was_touched: bool) -> Result<Catalog, Error> {
        let builder = lock(&self.builder);
        let (old, new) = (self.current(), builder.build()?);
        let had_failed = lock(&self.failure).take().is_some();
        let is_equal = new.diagnostics() == old.diagnostics() && new.0.inputs == old.0.inputs;
        let update = match new.fingerprint() == old.fingerprint() {
            true if is_equal && !was_touched && !had_failed => return Ok(old),
            true => CatalogUpdate::Files(new.clone()),
            false => CatalogUpdate::Skills(new.clone()),
        };
        *lock(&self.current) = new.clone();
        drop(builder);
        self.announce(&update);
        Ok(new)
    }

    /// Like [`Self::rebuild`], with nobody to return an error to. Each is announced once.
    fn rebuild_unattended(&self, was_touched: bool) {
        let Err(error) = self.rebuild(was_touched).map_err(Arc::new) else { return };
        let earlier = lock(&self.failure).replace(Arc::clone(&error));
        if earlier.is_none_or(|earlier| earlier.to_string() != error.to_string()) {
            self.announce(&CatalogUpdate::Failed(error));
        }
    }

    fn announce(&self, update: &CatalogUpdate) {
        let subscribers = lock(&self.subscribers).clone();
        subscribers.iter().for_each(|subscriber| subscriber(update));
    }
}

/// Each value is replaced whole, so a panic elsewhere cannot leave one half-written.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
