//! The bytes that a store was read from: in memory, or fetched when they are needed.

use std::borrow::Cow;
use std::boxed::Box;
use std::ops::Range;
use std::vec::Vec;

use elsa::sync::FrozenMap;

use crate::Result;
use crate::raw::zeroed;

/// How much of what indexing reads on its way stays in memory. Small blocks lie among the headers, and are what
/// most paths ask for.
const KEPT_BYTES: usize = 36 << 20;
/// Reading this much more costs about as much as one more call.
const LEAST_READ: usize = 4 << 10;
const MOST_READ: usize = 1 << 20;

/// A file that is read in pieces.
pub(crate) trait Medium: Send + Sync + std::panic::UnwindSafe + std::panic::RefUnwindSafe {
    fn len(&self) -> usize;

    /// Fills at least `least` bytes of `out`, and more if they are cheap. Returns how many.
    fn read_at(&self, offset: usize, out: &mut [u8], least: usize) -> Result<usize>;

    /// Fails if what was read so far may not be what the file held when it was opened.
    fn check_unchanged(&self) -> Result<()>;

    /// The plain bytes of the zstd frame that holds `offset`, if there are frames.
    #[cfg(feature = "zstd")]
    fn frame_at(&self, _offset: usize) -> Option<Range<usize>> {
        None
    }

    /// That frame as it is stored.
    #[cfg(feature = "zstd")]
    fn packed_frame(&self, _offset: usize) -> Result<Vec<u8>> {
        Ok(Vec::new())
    }
}

pub(crate) enum Image<'a> {
    Whole(Cow<'a, [u8]>),
    Paged(Box<Paged>),
}

pub(crate) struct Paged {
    pub medium: Box<dyn Medium>,
    /// The kept windows, one after the other, and then room for one that is not kept.
    arena: Vec<u8>,
    kept: Vec<Window>,
    /// The window that indexing has got to.
    current: Window,
    read_ahead: usize,
    loaded: FrozenMap<(usize, usize), Box<[u8]>>,
}

#[derive(Clone, Copy, Default)]
struct Window {
    offset: usize,
    len: usize,
    /// Where it starts in the arena.
    start: usize,
}

impl Window {
    #[inline]
    fn within(self, range: &Range<usize>) -> Option<Range<usize>> {
        let skipped = range.start.checked_sub(self.offset).filter(|_| range.end <= self.offset + self.len)?;
        Some(self.start + skipped..self.start + skipped + range.len())
    }
}

impl Paged {
    fn advance(&mut self, range: &Range<usize>) -> Result<()> {
        let end = self.current.offset + self.current.len;
        let is_near = (self.current.offset..=end + LEAST_READ).contains(&range.start);
        self.read_ahead =
            if is_near { (2 * self.read_ahead).clamp(LEAST_READ, MOST_READ) } else { LEAST_READ };
        if !is_near || self.current.start + self.current.len > KEPT_BYTES {
            self.keep_current();
            let start = self.kept.last().map_or(0, |last| last.start + last.len);
            self.current = Window { offset: range.start, len: 0, start };
        }
        let (from, start) = (self.current.offset + self.current.len, self.current.start + self.current.len);
        let least = range.end - from;
        let most = self.read_ahead.max(least).min(self.medium.len() - from).min(self.arena.len() - start);
        self.current.len += self.medium.read_at(from, &mut self.arena[start..start + most], least)?;
        Ok(())
    }

    fn keep_current(&mut self) {
        let len = self.current.len.min(KEPT_BYTES.saturating_sub(self.current.start));
        if len > 0 && self.kept.last().is_none_or(|last| last.offset + last.len <= self.current.offset + len)
        {
            self.kept.push(Window { len, ..self.current });
        }
        self.current = Window::default();
    }
}

impl<'a> Image<'a> {
    pub fn paged(medium: Box<dyn Medium>) -> Result<Self> {
        let arena = zeroed((KEPT_BYTES + MOST_READ).min(medium.len()) + LEAST_READ)?;
        let (kept, current, loaded) = Default::default();
        Ok(Self::Paged(Box::new(Paged { medium, arena, kept, current, read_ahead: 0, loaded })))
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Whole(bytes) => bytes.len(),
            Self::Paged(paged) => paged.medium.len(),
        }
    }

    /// For indexing, which asks for rising offsets: `len` bytes of a header, or as many as are left.
    #[inline]
    pub fn peek(&mut self, offset: usize, len: usize) -> Result<&[u8]> {
        let range = offset..(offset + len).min(self.len());
        match self {
            Self::Whole(bytes) => Ok(&bytes[range]),
            Self::Paged(paged) => {
                if paged.current.within(&range).is_none() {
                    paged.advance(&range)?;
                }
                Ok(&paged.arena[paged.current.within(&range).unwrap_or_default()])
            }
        }
    }

    pub fn end_indexing(&mut self) -> Result<()> {
        let Self::Paged(paged) = self else { return Ok(()) };
        paged.keep_current();
        paged.medium.check_unchanged()
    }

    #[inline]
    pub fn at_hand(&self, range: Range<usize>) -> Option<&[u8]> {
        match self {
            Self::Whole(bytes) => bytes.get(range),
            Self::Paged(paged) => {
                let before =
                    paged.kept.partition_point(|window| window.offset <= range.start).checked_sub(1)?;
                paged.arena.get(paged.kept[before].within(&range)?)
            }
        }
    }

    pub fn read_into(&self, offset: usize, out: &mut [u8]) -> Result<()> {
        match (self.at_hand(offset..offset + out.len()), self) {
            (Some(bytes), _) => out.copy_from_slice(bytes),
            (None, Self::Paged(paged)) => {
                paged.medium.read_at(offset, out, out.len())?;
                paged.medium.check_unchanged()?;
            }
            (None, Self::Whole(_)) => return Err(crate::Error::damaged(offset, "this is beyond the file")),
        }
        Ok(())
    }

    /// Bytes that stay in memory.
    pub fn load(&self, range: Range<usize>) -> Result<&[u8]> {
        let (key, at_hand) = ((range.start, range.end), self.at_hand(range.clone()));
        let (Self::Paged(paged), None) = (self, at_hand) else { return Ok(at_hand.unwrap_or_default()) };
        if let Some(bytes) = paged.loaded.get(&key) {
            return Ok(bytes);
        }
        let mut bytes = zeroed(range.len())?;
        self.read_into(range.start, &mut bytes)?;
        Ok(paged.loaded.insert(key, bytes.into()))
    }

    /// Calls `visit` with these bytes, a piece at a time.
    pub fn visit(&self, range: Range<usize>, visit: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        if let Some(bytes) = self.at_hand(range.clone()) {
            return visit(bytes);
        }
        let mut piece = std::vec![0; (MOST_READ / 4).min(range.len())];
        range.clone().step_by(MOST_READ / 4).try_for_each(|start| {
            piece.truncate(range.end - start);
            self.read_into(start, &mut piece)?;
            visit(&piece)
        })
    }
}
