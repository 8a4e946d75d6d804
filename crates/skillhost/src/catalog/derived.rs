//! Room in a catalog for what other modules compute from it.

use std::any::Any;
use std::sync::{Arc, Mutex};

use crate::sync::lock;

/// At most one value of each type. A catalog never changes, so such a value is never out of date.
#[derive(Default)]
pub(super) struct Derived(Mutex<Vec<Arc<dyn Any + Send + Sync>>>);

impl Derived {
    pub(super) fn get<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        let mut values = lock(&self.0);
        if let Some(value) = values.iter().find_map(|value| Arc::clone(value).downcast().ok()) {
            return value;
        }
        let value = Arc::new(T::default());
        values.push(value.clone());
        value
    }
}
