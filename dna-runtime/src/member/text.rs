//! Text of a fixed capacity.

use crate::text::until_nul;
use alloc::borrow::Cow;
use alloc::string::String;
use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};

use crate::error::{Error, Result, error};

/// C's `char name[N]`: up to `N - 1` bytes of text and a NUL.
///
/// Bytes after the NUL are kept but not compared. A file may fill all `N` bytes, and need not hold UTF-8.
///
/// ```
/// use dna_runtime::Text;
///
/// let mut name = Text::<8>::new("Cube")?;
/// assert_eq!(name, "Cube");
/// assert!(name.set("Icosphere").is_err());
/// assert_eq!(Text::<8>::truncated("Icosphere"), "Icosphe");
/// # Ok::<(), dna_runtime::Error>(())
/// ```
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text<const N: usize>([u8; N]);

impl<const N: usize> Text<N> {
    /// The empty text.
    pub const EMPTY: Self = Self([0; N]);

    /// Holds `text`, or fails if it has a NUL or leaves no room for one.
    pub fn new(text: &str) -> Result<Self> {
        if text.len() >= N {
            let (len, room) = (text.len(), N.saturating_sub(1));
            return Err(error!(Value, "{text:?} takes {len} bytes, but the member holds {room}"));
        }
        if text.contains('\0') {
            return Err(error!(Value, "{text:?} contains a NUL, which would end the text"));
        }
        Ok(Self::truncated(text))
    }

    /// Holds as many whole characters of `text` as fit.
    pub const fn truncated(text: &str) -> Self {
        let mut len = if text.len() < N { text.len() } else { N.saturating_sub(1) };
        while !text.is_char_boundary(len) {
            len -= 1;
        }
        let mut bytes = [0; N];
        bytes.split_at_mut(len).0.copy_from_slice(text.as_bytes().split_at(len).0);
        Self(bytes)
    }

    /// Holds exactly these bytes.
    pub const fn from_raw(bytes: [u8; N]) -> Self {
        Self(bytes)
    }

    /// All `N` bytes, including those after the NUL.
    pub const fn raw(&self) -> &[u8; N] {
        &self.0
    }

    /// Replaces the text, or fails as [`Text::new`] does and changes nothing.
    pub fn set(&mut self, text: &str) -> Result<()> {
        *self = Self::new(text)?;
        Ok(())
    }

    /// The bytes before the first NUL.
    pub fn as_bytes(&self) -> &[u8] {
        until_nul(&self.0)
    }

    /// The text, if it is UTF-8.
    pub fn to_str(&self) -> Result<&str> {
        core::str::from_utf8(self.as_bytes()).map_err(|cause| error!(Value, "{self:?}: {cause}"))
    }

    /// The text, with U+FFFD in place of bytes that are not UTF-8.
    pub fn to_string_lossy(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.as_bytes())
    }

    /// Whether the first byte is the NUL.
    pub fn is_empty(&self) -> bool {
        self.as_bytes().is_empty()
    }
}

impl<const N: usize> Default for Text<N> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<const N: usize> TryFrom<&str> for Text<N> {
    type Error = Error;

    fn try_from(text: &str) -> Result<Self> {
        Self::new(text)
    }
}

impl<const N: usize> core::str::FromStr for Text<N> {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::new(text)
    }
}

impl<const N: usize> PartialEq for Text<N> {
    fn eq(&self, other: &Self) -> bool {
        self.as_bytes() == other.as_bytes()
    }
}

impl<const N: usize> PartialEq<str> for Text<N> {
    fn eq(&self, other: &str) -> bool {
        self.as_bytes() == other.as_bytes()
    }
}

impl<const N: usize> PartialEq<&str> for Text<N> {
    fn eq(&self, other: &&str) -> bool {
        self == *other
    }
}

impl<const N: usize> Eq for Text<N> {}

impl<const N: usize> PartialOrd for Text<N> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<const N: usize> Ord for Text<N> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_bytes().cmp(other.as_bytes())
    }
}

impl<const N: usize> Hash for Text<N> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_bytes().hash(state);
    }
}

impl<const N: usize> fmt::Debug for Text<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.to_string_lossy(), f)
    }
}

impl<const N: usize> fmt::Display for Text<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.to_string_lossy())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn truncation_keeps_whole_characters() {
        assert_eq!(Text::<5>::truncated("aéé").raw(), b"a\xc3\xa9\0\0");
    }

    #[test]
    fn bytes_after_the_nul_are_kept_but_not_compared() {
        let text = Text::from_raw(*b"ab\0x");
        assert_eq!(text, Text::from_raw(*b"ab\0y"));
        assert_eq!(text.raw()[3], b'x');
    }
}
