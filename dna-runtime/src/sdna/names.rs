//! A table of strings that can be searched without `std`'s hash map.

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

const EMPTY: u32 = u32::MAX;

/// Strings in order of arrival, laid out as the DNAStr has them: each followed by a NUL.
#[derive(Clone, Default)]
pub(crate) struct NameTable {
    text: String,
    ends: Vec<usize>,
    /// Open addressing. The length is a power of two, and at most half the slots are taken.
    slots: Vec<u32>,
}

/// A cheap hash, continued from `state`. It is the same on every target, because fingerprints cross builds.
#[inline]
pub fn hash(state: u64, bytes: &[u8]) -> u64 {
    let mix = |hash: u64, word: u64| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    };
    let (words, tail) = bytes.as_chunks();
    let hash = words.iter().fold(state, |hash, word| mix(hash, u64::from_le_bytes(*word)));
    mix(hash, tail.iter().fold(1, |word, &byte| word << 8 | u64::from(byte)))
}

/// `a == b`. Names are mostly too short to be worth a call to `memcmp`.
#[inline(always)]
pub(crate) fn is_same(a: &str, b: &str) -> bool {
    #[inline(always)]
    fn ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    let (a, b) = (a.as_bytes(), b.as_bytes());
    match a.len() {
        len if len != b.len() => false,
        2..4 => ends::<2>(a, b),
        4..8 => ends::<4>(a, b),
        8..=16 => ends::<8>(a, b),
        _ => a == b,
    }
}

/// The state of [`hash`] before any bytes.
pub(crate) const HASH_START: u64 = 0xcbf2_9ce4_8422_2325;

impl NameTable {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn get(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before] + 1);
        &self.text[start..self.ends[index]]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }

    pub fn as_bytes(&self) -> &[u8] {
        self.text.as_bytes()
    }

    /// Appends without making the string searchable.
    pub fn push(&mut self, name: &str) {
        self.text.push_str(name);
        self.ends.push(self.text.len());
        self.text.push('\0');
    }

    /// Makes every string searchable. Of equal strings, the first is found.
    pub fn reindex(&mut self) {
        self.index_in(4 * self.len());
    }

    /// Makes room for this many strings in all.
    pub fn reserve(&mut self, count: usize) {
        self.ends.reserve(count);
        self.text.reserve(12 * count);
        self.index_in(2 * count.max(2 * self.len()));
    }

    fn index_in(&mut self, slots: usize) {
        self.slots = vec![EMPTY; slots.next_power_of_two().max(256)];
        for index in (0..self.len()).rev() {
            let slot = self.slot(self.get(index));
            self.slots[slot] = index as u32;
        }
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        if self.slots.is_empty() {
            return None;
        }
        let index = self.slots[self.slot(name)];
        (index != EMPTY).then_some(index as usize)
    }

    /// The index of `name`, which is appended if it is new.
    pub fn intern(&mut self, name: &str) -> usize {
        if self.len() * 2 >= self.slots.len() {
            self.reindex();
        }
        let slot = self.slot(name);
        if self.slots[slot] == EMPTY {
            self.slots[slot] = self.len() as u32;
            self.push(name);
        }
        self.slots[slot] as usize
    }

    fn slot(&self, name: &str) -> usize {
        let mask = self.slots.len() - 1;
        let mut slot = hash(HASH_START, name.as_bytes()) as usize & mask;
        while self.slots[slot] != EMPTY && self.get(self.slots[slot] as usize) != name {
            slot = (slot + 1) & mask;
        }
        slot
    }
}
