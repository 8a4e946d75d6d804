//! A catalog that follows the disk.

mod plan;
mod shared;
mod watch;

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};

pub use self::shared::CatalogUpdate;
use self::shared::Shared;
use crate::catalog::{Catalog, CatalogBuilder};
use crate::error::Error;
use crate::sync::lock;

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

impl CatalogBuilder {
    /// Builds the catalog, and keeps it up to date.
    pub fn watch(&self) -> Result<LiveCatalog, Error> {
        let shared = Arc::new(Shared {
            current: Mutex::new(self.build()?),
            builder: Mutex::new(self.clone()),
            failure: Mutex::default(),
            subscribers: Mutex::default(),
            polling: OnceLock::new(),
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
        self.shared.subscribe(Arc::new(subscriber));
    }
}

impl fmt::Debug for LiveCatalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("LiveCatalog").field(&self.current()).finish()
    }
}
