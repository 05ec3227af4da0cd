//! The text of every input file, and positions in it.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// No header is near this size, and positions are 32-bit.
const MAX_SOURCE_BYTES: u64 = 64 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FileId(u32);

/// A range of bytes in one input file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// It is in no file.
    pub const NOWHERE: Self = Self { file: FileId(u32::MAX), start: 0, end: 0 };

    pub fn new(file: FileId, range: std::ops::Range<usize>) -> Self {
        Self { file, start: range.start as u32, end: range.end as u32 }
    }

    /// From the start of this span to the end of `last`, if that lies after it in the same file.
    pub fn to(self, last: Self) -> Self {
        if last.file == self.file { Self { end: self.end.max(last.end), ..self } } else { self }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

pub(crate) struct SourceFile {
    pub path: PathBuf,
    pub text: Arc<String>,
    /// For a C header: its comments, and whether any has a tag.
    pub comments: OnceLock<Vec<Span>>,
    pub has_tags: OnceLock<bool>,
    line_starts: OnceLock<Vec<usize>>,
}

impl SourceFile {
    /// The number of the line that holds `offset`, from 1, and where that line starts.
    pub fn line_of(&self, offset: usize) -> (usize, usize) {
        let starts = self.line_starts.get_or_init(|| {
            [0].into_iter().chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        (line, starts[line - 1])
    }
}

#[derive(Default)]
pub(crate) struct Sources {
    files: Vec<SourceFile>,
    /// The number of the first of them.
    first: usize,
    /// Every path whose change or removal would change the result.
    pub watched: Vec<PathBuf>,
    /// The files that were looked for and are not there.
    pub missing: Vec<PathBuf>,
}

impl Sources {
    /// An empty set, whose files are numbered as if they came after these and `gap` more.
    pub fn following(&self, gap: usize) -> Self {
        Self { first: self.first + self.files.len() + gap, ..Self::default() }
    }

    /// Takes over the files of two such sets, if their numbers follow on without a gap.
    pub fn append(&mut self, [early, late]: [Self; 2]) -> Option<()> {
        (early.first + early.files.len() == late.first).then_some(())?;
        self.files.extend(early.files.into_iter().chain(late.files));
        self.watched.extend(early.watched.into_iter().chain(late.watched));
        Some(())
    }

    pub fn load(&mut self, path: &Path) -> io::Result<FileId> {
        self.watched.push(path.into());
        Ok(self.add(path, read_text(path)?))
    }

    pub fn add(&mut self, path: &Path, text: impl Into<String>) -> FileId {
        let (comments, has_tags, line_starts) = Default::default();
        self.files.push(SourceFile {
            path: path.into(),
            text: Arc::new(text.into()),
            comments,
            has_tags,
            line_starts,
        });
        FileId((self.first + self.files.len()) as u32 - 1)
    }

    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize - self.first]
    }

    pub fn text(&self, span: Span) -> &str {
        self.file(span.file).text.get(span.range()).unwrap_or("")
    }

    /// `path:line`, for a message that refers to a second place.
    pub fn place(&self, span: Span) -> String {
        let file = self.file(span.file);
        format!("{}:{}", file.path.display(), file.line_of(span.start as usize).0)
    }
}

/// A capacity for `len` items. Allocators set a large block aside for each middling size, so those are kept few.
pub(crate) fn room_for<T>(len: usize) -> usize {
    match len * size_of::<T>() {
        bytes @ 0x2000..0x2_0000 => bytes.next_power_of_two() / size_of::<T>(),
        _ => len,
    }
}

/// Reads a text file as editors save it: UTF-8 or UTF-16, with or without a BOM, with any line ending.
///
/// Lines end in `\n` in the result, and bytes that are not valid text become U+FFFD.
pub fn read_text(path: impl AsRef<Path>) -> io::Result<String> {
    use io::Read;
    let file = std::fs::File::open(path)?;
    let mut bytes =
        Vec::with_capacity(room_for::<u8>(file.metadata()?.len().min(MAX_SOURCE_BYTES) as usize + 1));
    if file.take(MAX_SOURCE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_SOURCE_BYTES {
        return Err(io::Error::other("it is larger than 64 MiB, the limit for a text input"));
    }
    let text = decode(bytes);
    if text.trim_end_matches('\0').contains('\0') {
        return Err(io::Error::other(
            "it has NUL bytes, so it is binary, UTF-32, or of mixed encodings; save it as UTF-8",
        ));
    }
    Ok(text)
}

pub(crate) fn decode(bytes: Vec<u8>) -> String {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let units: Vec<_> = bytes.chunks_exact(2).map(|pair| unit([pair[0], pair[1]])).collect();
        String::from_utf16_lossy(&units)
    };
    let mut text = match bytes[..] {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, 1..=0x7f, 0, ..] => utf16(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, 0, 1..=0x7f, ..] => utf16(u16::from_be_bytes),
        _ => String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()),
    };
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    // Without an early exit this is vectorised.
    if text.bytes().fold(false, |found, byte| found | (byte == b'\r')) {
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
    }
    // DOS editors end a file with Ctrl-Z.
    text.truncate(text.trim_end_matches('\u{1a}').len());
    text
}
