//! Pointer members.

use core::cmp::Ordering;
use core::ffi::c_void;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;

/// A pointer member: a handle that its document resolves, never an address.
///
/// `Ptr<T>` names one value, `Ptr<[T]>` an array and `Ptr<str>` a text. A handle is never used for a second
/// block, so a stale one is an error. It means something only in the document that gave it out.
///
/// ```
/// # use dna_headers::dna;
/// let mut doc = dna_runtime::Document::new(dna::schema());
/// let notes: dna_runtime::Ptr<str> = doc.alloc_text("key light");
/// assert_eq!(doc.get(notes)?, "key light");
/// doc.free(notes)?;
/// assert!(doc.get(notes).is_err());
/// # Ok::<(), dna_runtime::Error>(())
/// ```
#[repr(transparent)]
pub struct Ptr<T: ?Sized>(usize, PhantomData<fn(&T)>);

impl<T: ?Sized> Ptr<T> {
    /// The pointer to nothing. As an array or a text it reads as empty.
    pub const NULL: Self = Self(0, PhantomData);

    pub(crate) const fn from_handle(handle: usize) -> Self {
        Self(handle, PhantomData)
    }

    pub(crate) const fn handle(self) -> usize {
        self.0
    }

    /// Whether this is [`Ptr::NULL`].
    pub const fn is_null(self) -> bool {
        self.0 == 0
    }

    /// The same handle without a type, for a `void *` member.
    pub const fn untyped(self) -> Ptr<c_void> {
        self.cast()
    }

    /// The same handle with another type. The document checks the type each time it resolves it.
    pub const fn cast<U: ?Sized>(self) -> Ptr<U> {
        Ptr::from_handle(self.handle())
    }
}

impl<T> Ptr<T> {
    /// The whole array that this points to. C headers don't tell one struct from an array of them.
    pub const fn as_array(self) -> Ptr<[T]> {
        self.cast()
    }
}

impl<T: ?Sized> Clone for Ptr<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Ptr<T> {}

impl<T: ?Sized> Default for Ptr<T> {
    fn default() -> Self {
        Self::NULL
    }
}

impl<T: ?Sized> PartialEq for Ptr<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T: ?Sized> Eq for Ptr<T> {}

impl<T: ?Sized> PartialOrd for Ptr<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T: ?Sized> Ord for Ptr<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

impl<T: ?Sized> Hash for Ptr<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T: ?Sized> fmt::Debug for Ptr<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            0 => f.write_str("Ptr(null)"),
            handle => write!(f, "Ptr(#{handle})"),
        }
    }
}
