//! Installing packs, and using them straight from the cache.
