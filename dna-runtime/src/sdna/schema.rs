//! Shared tables with their notes.

use alloc::sync::Arc;
use core::ops::Deref;

use super::names::{HASH_START, hash};
use super::{Primitive, Sdna};

/// An [`Sdna`] together with what SDNA can't say: defaults, enum items, kinds of pointer and renames.
///
/// Generated code returns one from `schema()`. Cloning is cheap.
///
/// ```
/// let schema = dna_headers::dna::schema();
/// let color = schema.require_struct("Light")?.require_member("color")?;
/// assert_eq!(color.size(), 12);
/// # Ok::<(), dna_runtime::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Schema {
    sdna: Arc<Sdna>,
    fingerprint: u64,
    #[cfg_attr(not(feature = "std"), expect(dead_code))]
    pub(crate) conversions: &'static [Conversion],
}

/// The function that gives a member its value from a member that it replaces.
#[derive(Debug)]
pub struct Conversion {
    /// The position of the struct that has both.
    pub owner: usize,
    /// The stored name of the new member.
    pub member: &'static str,
    /// The stored name of the old member.
    pub old: &'static str,
    /// The type of the function's argument: a primitive, and how many of it.
    pub takes: (Primitive, usize),
    /// Takes the bytes of that argument, and sets the member in the bytes of its struct.
    pub run: fn(&[u8], &mut [u8]),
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
        Self { sdna: Arc::new(sdna), fingerprint, conversions: &[] }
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
    conversions: &'static [Conversion],
    #[cfg(feature = "std")]
    decoded: std::sync::OnceLock<Schema>,
}

crate::debug_by_name!(Embedded);

impl Embedded {
    /// The arguments come from one run of the generator, which has validated them.
    pub const fn new(
        dna_str: &'static [u8],
        notes: &'static [u8],
        conversions: &'static [Conversion],
    ) -> Self {
        Self {
            dna_str,
            notes,
            conversions,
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
            conversions: self.conversions,
        };
        #[cfg(feature = "std")]
        return self.decoded.get_or_init(decode).clone();
        #[cfg(not(feature = "std"))]
        decode()
    }
}
