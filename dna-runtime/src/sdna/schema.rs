//! Shared tables with their notes.

use alloc::sync::Arc;
use core::ops::Deref;

use super::Sdna;
use super::names::{HASH_START, hash};

/// An [`Sdna`] together with what SDNA can't say: defaults, enum items, kinds of pointer and renames.
///
/// Generated code returns one from `schema()`. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Schema {
    sdna: Arc<Sdna>,
    fingerprint: u64,
}

impl Schema {
    /// Tells the structs of one generated module from those of another.
    #[doc(hidden)]
    pub fn fingerprint_of(dna_str: &[u8], notes: &[u8]) -> u64 {
        hash(hash(HASH_START, dna_str), notes)
    }

    #[cfg(feature = "std")]
    #[inline]
    pub(crate) fn fingerprint(&self) -> u64 {
        self.fingerprint
    }
}

impl From<Sdna> for Schema {
    fn from(sdna: Sdna) -> Self {
        let fingerprint = Self::fingerprint_of(&sdna.to_bytes(), &sdna.encode_notes());
        Self { sdna: Arc::new(sdna), fingerprint }
    }
}

impl PartialEq for Schema {
    fn eq(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint
    }
}

impl Deref for Schema {
    type Target = Sdna;

    #[inline]
    fn deref(&self) -> &Sdna {
        &self.sdna
    }
}

/// The schema of a generated module, decoded on first use.
pub struct Embedded {
    dna_str: &'static [u8],
    notes: &'static [u8],
    #[cfg(feature = "std")]
    decoded: std::sync::OnceLock<Schema>,
}

impl Embedded {
    /// Both arguments come from one run of the generator, which has validated them.
    pub const fn new(dna_str: &'static [u8], notes: &'static [u8]) -> Self {
        Self {
            dna_str,
            notes,
            #[cfg(feature = "std")]
            decoded: std::sync::OnceLock::new(),
        }
    }

    /// The decoded schema.
    pub fn get(&self) -> Schema {
        let decode = || Schema {
            sdna: Sdna::from_data_sized(self.dna_str, 0, super::PointerSize::NATIVE)
                .and_then(|sdna| sdna.with_notes(self.notes, 0))
                .expect("generated tables are valid unless dna.rs was edited by hand")
                .into(),
            fingerprint: Schema::fingerprint_of(self.dna_str, self.notes),
        };
        #[cfg(feature = "std")]
        return self.decoded.get_or_init(decode).clone();
        #[cfg(not(feature = "std"))]
        decode()
    }
}
