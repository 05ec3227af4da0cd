//! Maps with the runtime's cheap hash. Their keys are names from the user's own headers, and each member looks some up.

use std::hash::{BuildHasherDefault, Hasher};

use dna_runtime::internal::hash;

pub(crate) type HashMap<K, V> = std::collections::HashMap<K, V, BuildHasherDefault<NameHasher>>;
pub(crate) type HashSet<K> = std::collections::HashSet<K, BuildHasherDefault<NameHasher>>;

#[derive(Default)]
pub(crate) struct NameHasher(u64);

impl Hasher for NameHasher {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0 = hash(self.0, bytes);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
