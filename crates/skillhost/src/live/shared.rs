//! The newest catalog, as the program and the watching thread share it.

use std::sync::{Arc, Mutex, OnceLock};

use crate::catalog::{Catalog, CatalogBuilder};
use crate::error::Error;
use crate::sync::lock;

/// What a [`LiveCatalog`](super::LiveCatalog) tells its subscribers.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum CatalogUpdate {
    /// A skill came, went, was edited or changed its state.
    Skills(Catalog),
    /// The skills are as they were, but one of their other files or a diagnostic may not be.
    Files(Catalog),
    /// The catalog could not be built, as when the manifest is broken. The last good one stays.
    Failed(Arc<Error>),
    /// The system will not report changes, for this reason, so they are seen a little later. A
    /// subscriber is told once, even if it came afterwards.
    Polling(Arc<str>),
}

pub(super) type Subscriber = dyn Fn(&CatalogUpdate) + Send + Sync;

pub(super) struct Shared {
    /// Held while building, so that an older catalog never replaces a newer one.
    pub(super) builder: Mutex<CatalogBuilder>,
    pub(super) current: Mutex<Catalog>,
    pub(super) failure: Mutex<Option<Arc<Error>>>,
    pub(super) subscribers: Mutex<Vec<Arc<Subscriber>>>,
    /// Why the disk is polled, once it is.
    pub(super) polling: OnceLock<Arc<str>>,
}

impl Shared {
    pub(super) fn current(&self) -> Catalog {
        lock(&self.current).clone()
    }

    /// Unless a file `was_touched`, an equal catalog is dropped, and the old one's caches are kept.
    pub(super) fn rebuild(&self, was_touched: bool) -> Result<Catalog, Error> {
        let builder = lock(&self.builder);
        let (old, new) = (self.current(), builder.build()?);
        let had_failed = lock(&self.failure).take().is_some();
        let is_equal = new.diagnostics() == old.diagnostics() && new.inputs() == old.inputs();
        let update = if new.fingerprint() != old.fingerprint() {
            CatalogUpdate::Skills(new.clone())
        } else if was_touched || had_failed || !is_equal {
            CatalogUpdate::Files(new.clone())
        } else {
            return Ok(old);
        };
        tracing::debug!("the catalog has changed on disk");
        *lock(&self.current) = new.clone();
        drop(builder);
        self.announce(&update);
        Ok(new)
    }

    /// Like [`Self::rebuild`], with nobody to return an error to. Each is announced once.
    pub(super) fn rebuild_unattended(&self, was_touched: bool) {
        let Err(error) = self.rebuild(was_touched).map_err(Arc::new) else { return };
        let earlier = lock(&self.failure).replace(Arc::clone(&error));
        if earlier.is_none_or(|earlier| earlier.to_string() != error.to_string()) {
            self.announce(&CatalogUpdate::Failed(error));
        }
    }

    pub(super) fn subscribe(&self, subscriber: Arc<Subscriber>) {
        let mut subscribers = lock(&self.subscribers);
        subscribers.push(Arc::clone(&subscriber));
        let missed = self.polling.get().cloned().map(CatalogUpdate::Polling);
        drop(subscribers);
        missed.iter().for_each(|update| subscriber(update));
    }

    pub(super) fn announce_polling(&self, reason: String) {
        let reason = Arc::<str>::from(reason);
        let update = CatalogUpdate::Polling(Arc::clone(&reason));
        let subscribers = lock(&self.subscribers);
        let told = self.polling.set(reason).map(|()| subscribers.clone());
        drop(subscribers);
        told.iter().flatten().for_each(|subscriber| subscriber(&update));
    }

    fn announce(&self, update: &CatalogUpdate) {
        let subscribers = lock(&self.subscribers).clone();
        subscribers.iter().for_each(|subscriber| subscriber(update));
    }
}
