//! A number that changes when its inputs do.
//!
//! The search index stores stamps, so they must not depend on the compiler or the machine. That
//! rules out `DefaultHasher`, and also `std::hash::Hash`, which may feed a hasher other bytes in
//! another release of Rust.

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Each input is hashed with the stamp so far as its seed, so order and boundaries count.
#[derive(Debug, Clone, Copy, Default)]
#[must_use]
pub(crate) struct Stamp(u64);

impl Stamp {
    pub(crate) fn bytes(self, bytes: impl AsRef<[u8]>) -> Self {
        Self(xxh3_64_with_seed(bytes.as_ref(), self.0))
    }

    pub(crate) fn number(self, number: impl Into<i128>) -> Self {
        self.bytes(number.into().to_le_bytes())
    }

    pub(crate) fn finish(self) -> u64 {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::Stamp;

    /// The expected values come from the reference implementation of XXH3.
    #[test]
    fn stamps_are_the_same_in_every_build() {
        assert_eq!(Stamp::default().bytes("").finish(), 0x2d06_8005_38d3_94c2);
        assert_eq!(Stamp::default().bytes("pdf").number(7).finish(), 0x8829_bc82_a5c1_fed2);
    }

    #[test]
    fn moving_a_boundary_changes_the_stamp() {
        let of = |first: &str, second: &str| Stamp::default().bytes(first).bytes(second).finish();
        assert_ne!(of("ab", "c"), of("a", "bc"));
    }
}
