//! From the paths that Blender stores to files on the disk, and back. A stored path is bytes.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use dna_runtime::Result;

pub(crate) fn is_slash(byte: &u8) -> bool {
    matches!(byte, b'/' | b'\\')
}

pub(crate) fn is_relative(stored: &[u8]) -> bool {
    stored.starts_with(b"//")
}

pub(crate) fn has_drive(stored: &[u8]) -> bool {
    matches!(stored, [letter, b':', rest @ ..] if letter.is_ascii_alphabetic() && rest.first().is_none_or(is_slash))
}

/// The folder with its last slash, and the name.
pub(crate) fn split_name(stored: &[u8]) -> (&[u8], &[u8]) {
    stored.split_at(stored.iter().rposition(is_slash).map_or(0, |slash| slash + 1))
}

pub(crate) fn joined(folder: &[u8], name: &[u8]) -> Vec<u8> {
    [folder, if folder.last().is_none_or(is_slash) || name.is_empty() { b"" } else { b"/" }, name].concat()
}

pub(crate) fn bytes_of(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

pub(crate) fn path_of(bytes: Vec<u8>) -> PathBuf {
    #[cfg(unix)]
    return <OsString as std::os::unix::ffi::OsStringExt>::from_vec(bytes).into();
    #[cfg(not(unix))]
    OsString::from(String::from_utf8_lossy(&bytes).into_owned()).into()
}

/// Blender resolves `..` as text, without looking at symbolic links.
pub(crate) fn absolute(path: &Path) -> Result<PathBuf> {
    let mut normal = PathBuf::new();
    for part in
        std::path::absolute(if path.as_os_str().is_empty() { Path::new(".") } else { path })?.components()
    {
        match part {
            Component::ParentDir => _ = normal.pop(),
            Component::CurDir => {}
            part => normal.push(part),
        }
    }
    Ok(normal)
}

/// Where Blender looks for a path of a .blend that lies in `folder`.
pub(crate) fn resolve(stored: &[u8], folder: &Path) -> Result<PathBuf> {
    let mut text: Vec<_> = stored.iter().map(|byte| if is_slash(byte) { b'/' } else { *byte }).collect();
    if is_relative(stored) {
        text.splice(..1, bytes_of(folder).iter().copied());
    } else if has_drive(stored) && !cfg!(windows) {
        text.splice(..2, [b'/', stored[0].to_ascii_lowercase()]);
    }
    absolute(&path_of(text))
}

/// The `//` form of a path. One on another drive has none, and stays as it is.
pub(crate) fn relative(path: &Path, folder: &Path) -> Vec<u8> {
    let shared = path.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return bytes_of(path).into();
    }
    let up = folder.components().skip(shared).map(|_| &b".."[..]);
    let down = path.components().skip(shared).map(|part| part.as_os_str().as_encoded_bytes());
    [&b"//"[..], &up.chain(down).collect::<Vec<_>>().join(&b'/')].concat()
}

/// `new`, with the slash that `old` ends with.
pub(crate) fn ending_as(mut new: Vec<u8>, old: &[u8]) -> Vec<u8> {
    new.extend((old.last().is_some_and(is_slash) && !new.last().is_some_and(is_slash)).then_some(b'/'));
    new
}

/// What stands before and after the last run of digits in a file's name, not counting its extension.
pub(crate) fn around_number(name: &[u8]) -> Option<(&[u8], &[u8])> {
    let stem =
        &name[..name.iter().rposition(|&byte| byte == b'.').filter(|&dot| dot > 0).unwrap_or(name.len())];
    let end = stem.iter().rposition(u8::is_ascii_digit)? + 1;
    let start = stem[..end].iter().rposition(|byte| !byte.is_ascii_digit()).map_or(0, |before| before + 1);
    Some((&name[..start], &name[end..]))
}

/// The name of one tile of a UDIM set. Before 3.1, the stored name is that of the first tile.
pub(crate) fn tile_name(name: &[u8], tile: i128) -> Vec<u8> {
    let at_token = |token: &[u8], text: String| {
        let start = name.windows(token.len()).position(|window| window == token)?;
        Some([&name[..start], text.as_bytes(), &name[start + token.len()..]].concat())
    };
    let (u, v) = ((tile - 1001) % 10 + 1, (tile - 1001) / 10 + 1);
    at_token(b"<UDIM>", tile.to_string())
        .or_else(|| at_token(b"<UVTILE>", format!("u{u}_v{v}")))
        .or_else(|| {
            let around = around_number(name).filter(|(head, tail)| name.len() - head.len() - tail.len() == 4);
            around.map(|(head, tail)| [head, tile.to_string().as_bytes(), tail].concat())
        })
        .unwrap_or_else(|| name.into())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn paths_resolve_as_in_blender() {
        for (stored, expected) in [
            (r"//..\tex/a.png", "/film/tex/a.png"),
            ("//./a//b.png", "/film/shot/a/b.png"),
            ("///a.png", "/film/shot/a.png"),
            ("//../../../a.png", "/a.png"),
            (r"C:\tex\a.png", "/c/tex/a.png"),
            (r"\\server\share\a.png", "/server/share/a.png"),
        ] {
            assert_eq!(
                resolve(stored.as_bytes(), "/film/shot".as_ref()).unwrap(),
                Path::new(expected),
                "{stored}"
            );
        }
        assert_eq!(relative("/film/tex/a.png".as_ref(), "/film/shots/one".as_ref()), b"//../../tex/a.png");
    }

    #[test]
    fn one_name_stands_for_many() {
        let frames = ["v2_0001.jp2", "v2_12345.jp2", "v3_0001.jp2", "v2_.jp2", "v2_0001.jp3", "v2_notes.jp2"];
        assert_eq!(
            frames.map(|name| around_number(b"v2_0001.jp2") == around_number(name.as_bytes())),
            [true, true, false, false, false, false]
        );
        let names =
            ["a.<UDIM>.png", "a_<UVTILE>.png", "a2.1001.png"].map(|name| tile_name(name.as_bytes(), 1012));
        assert_eq!(names, ["a.1012.png", "a_u2_v2.png", "a2.1012.png"].map(|name| name.as_bytes().to_vec()));
    }
}
