//! Which stored names are the same track, and which of them a user means.

use std::collections::HashMap;
use std::mem::offset_of;

use dna_runtime::Text;
use dna_runtime::internal::did_you_mean;

use super::Encoding;
use crate::dna::{VmdBoneFrame, VmdIkState};

/// The field of a bone or morph key.
pub(super) const NAME_LEN: usize = offset_of!(VmdBoneFrame, frame);
/// The field of an IK switch.
pub(super) const IK_NAME_LEN: usize = offset_of!(VmdIkState, enabled);
/// What MMD leaves after a name's NUL.
const FILLER: u8 = 0xFD;
/// How many pairs of names one job compares for its hints.
const MOST_COMPARISONS: usize = 1_000_000;

/// The bytes of a name that count, and then zeros.
///
/// Blender's MMD exporter writes a NUL over the first byte of a name that it cannot encode. So a NUL in that
/// place ends nothing: what follows it tells such names apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Name<const N: usize = NAME_LEN>([u8; N]);

impl<const N: usize> Name<N> {
    pub const EMPTY: Self = Self([0; N]);

    pub fn of(stored: Text<N>) -> Self {
        let mut bytes = *stored.raw();
        let len = 1 + bytes[1..].iter().take_while(|&&byte| byte != 0).count();
        let is_empty = bytes[0] == 0 && bytes[1..len].iter().all(|&byte| byte == FILLER);
        bytes[if is_empty { 0 } else { len }..].fill(0);
        Self(bytes)
    }

    /// As MMD stores a name that may be too long.
    pub fn cut(bytes: &[u8]) -> Self {
        Self::of(Text::from_raw(std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0))))
    }

    pub fn stored(self) -> Text<N> {
        Text::from_raw(self.0)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0[..self.0.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
    }

    pub fn lost_its_start(&self) -> bool {
        self.bytes().starts_with(&[0])
    }

    /// A first byte that is lost shows as U+FFFD.
    pub fn text(&self, encoding: Encoding) -> String {
        encoding.0.decode_without_bom_handling(self.bytes()).0.replace('\0', "\u{FFFD}")
    }
}

/// Distinct names, each with its position in the order in which they first appear.
#[derive(Clone, Debug)]
pub(super) struct Names<const N: usize = NAME_LEN> {
    encoding: Encoding,
    pub list: Vec<(Name<N>, String)>,
    by_bytes: HashMap<Name<N>, usize>,
    by_text: HashMap<String, Vec<usize>>,
}

impl<const N: usize> Names<N> {
    pub fn new(names: impl IntoIterator<Item = Name<N>>, encoding: Encoding) -> Self {
        let (mut list, mut by_bytes) = (Vec::new(), HashMap::new());
        let mut by_text = HashMap::<_, Vec<_>>::new();
        for name in names {
            by_bytes.entry(name).or_insert_with(|| {
                let text = name.text(encoding);
                by_text.entry(text.trim_end_matches(' ').to_owned()).or_default().push(list.len());
                list.push((name, text));
                list.len() - 1
            });
        }
        Self { encoding, list, by_bytes, by_text }
    }

    pub fn position(&self, name: Name<N>) -> Option<usize> {
        self.by_bytes.get(&name).copied()
    }

    /// The positions of the names that `wanted` stands for.
    ///
    /// MMD encodes a name and cuts it to the field. Failing that, the text is compared: some characters have
    /// two byte forms, and some writers pad with spaces.
    pub fn matching(&self, wanted: &str) -> &[usize] {
        match self.encoding.bytes(wanted).ok().and_then(|bytes| self.by_bytes.get(&Name::cut(&bytes))) {
            Some(exact) => std::slice::from_ref(exact),
            None => self.by_text.get(wanted.trim_end_matches(' ')).map_or(&[], Vec::as_slice),
        }
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.list.iter().map(|(_, text)| text.trim_end_matches(' '))
    }

    pub fn hint(&self, wanted: &str) -> String {
        did_you_mean(wanted, self.texts())
    }
}

/// How many names may be held against this many others for a hint, so that the work is not quadratic.
pub(super) fn most_hints(candidates: usize) -> usize {
    MOST_COMPARISONS.div_ceil(candidates.max(1))
}
