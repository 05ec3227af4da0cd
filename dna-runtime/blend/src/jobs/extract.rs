//! Takes out the packed files, the texts and the thumbnail.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use dna_runtime::sdna::Primitive;
use dna_runtime::{Error, ErrorKind, Result};

use crate::blend::Blend;
use crate::locations::split_name;
use crate::members::{behind, elements, has_bits, text, within};
use crate::output::{Bundle, Contents};
use crate::packed::contents;

/// A struct, its pointer to a `PackedFile`, the member with that file's path, and the folder that it goes to.
const PACKED: [(&str, &str, &str, &str); 8] = [
    ("ImagePackedFile", "packedfile", "filepath", "textures"),
    ("Image", "packedfile", "name", "textures"),
    ("bSound", "packedfile", "name", "sounds"),
    ("bSound", "newpackedfile", "name", "sounds"),
    ("VFont", "packedfile", "name", "fonts"),
    ("Volume", "packedfile", "filepath", "volumes"),
    ("Library", "packedfile", "name", "libraries"),
    ("NodesModifierBakeFile", "packed_file", "name", "bakes"),
];

/// A folder, a stored path, and the bytes.
type Packed<'a> = (&'static str, &'a [u8], &'a [u8]);

const IS_EXTERNAL: i128 = 8;
const LONGEST_NAME: usize = 200;

/// A name that every system takes, and that leads nowhere else.
fn plain_name(name: &str) -> Option<String> {
    let mut name = name.replace(|letter: char| letter.is_control() || r#"/\:*?"<>|"#.contains(letter), "_");
    while name.len() > LONGEST_NAME {
        name.remove(0);
    }
    let name = name.trim_end_matches(['.', ' ']);
    let stem = name.split('.').next().unwrap_or_default().trim_end_matches(|c: char| c.is_ascii_digit());
    let is_device =
        ["con", "prn", "aux", "nul", "com", "lpt"].iter().any(|device| stem.eq_ignore_ascii_case(device));
    (!name.is_empty()).then(|| format!("{}{name}", if is_device { "_" } else { "" }))
}

/// How often each path, in lower case, has been asked for.
#[derive(Default)]
struct Names(HashMap<String, usize>);

impl Names {
    fn unique(&mut self, folder: &str, name: &str) -> PathBuf {
        let (stem, extension) = name.split_at(name.rfind('.').filter(|&dot| dot > 0).unwrap_or(name.len()));
        let mut own = name.to_owned();
        loop {
            let count = self.0.entry(format!("{folder}/{own}").to_lowercase()).or_default();
            *count += 1;
            if *count == 1 {
                return Path::new(folder).join(own);
            }
            own = format!("{}_{count}{extension}", own.strip_suffix(extension).unwrap_or(stem));
        }
    }
}

impl Blend {
    /// The packed files, in the folders that Blender unpacks them to, each text in `texts`, and `thumbnail.png`.
    pub fn extract(&self) -> Result<Bundle<'_>> {
        let (mut names, inputs) = (Names::default(), vec![self.path.clone()]);
        let mut bundle = Bundle { files: Vec::new(), inputs, missing: Vec::new(), notices: Vec::new() };
        for id in (0..self.ids.len()).filter(|&id| !self.ids[id].is_placeholder) {
            let own_name = || plain_name(&self.ids[id].name()).unwrap_or("unnamed".into());
            for (folder, path, bytes) in self.packed_files(id).map_err(within(self.key(id)))? {
                let name = plain_name(&String::from_utf8_lossy(split_name(path).1)).unwrap_or_else(own_name);
                bundle.files.push((names.unique(folder, &name), Contents::Bytes(bytes.into())));
            }
            if self.ids[id].code() == "TX" {
                let lines = elements(self.value(id)?, "lines")?.into_iter().map(|line| text(line, "line"));
                let lines = lines.collect::<Result<Vec<_>>>()?;
                if lines.is_empty() && has_bits(self.value(id)?, "flags", IS_EXTERNAL) {
                    bundle.notices.push(format!("{} is only in its own file", self.key(id)));
                } else {
                    bundle.files.push((
                        names.unique("texts", &own_name()),
                        Contents::Bytes(lines.join(&b'\n').into()),
                    ));
                }
            }
        }
        bundle
            .files
            .extend(self.thumbnail()?.map(|png| ("thumbnail.png".into(), Contents::Bytes(Cow::Owned(png)))));
        Ok(bundle)
    }

    fn packed_files(&self, id: usize) -> Result<Vec<Packed<'_>>> {
        let mut files = Vec::new();
        for (owner, pointer, path, folder) in PACKED {
            // An ID's own pointer repeats the first of its list.
            if !files.is_empty() {
                break;
            }
            for block in self.blocks_of(id).filter(|block| block.type_name() == owner) {
                for value in block.value()?.elements()? {
                    let value = value?;
                    if let Some(packed) = behind(value, pointer)? {
                        files.push((folder, text(value, path)?, contents(packed)?));
                    }
                }
            }
        }
        Ok(files)
    }

    /// The picture that file browsers show, as a PNG.
    pub fn thumbnail(&self) -> Result<Option<Vec<u8>>> {
        let Some(block) = self.file.blocks().find(|block| block.code() == "TEST") else { return Ok(None) };
        let (value, bytes) = (block.value()?, block.value()?.read_as(Primitive::U8)?.try_bytes()?);
        let side = |at| {
            value.read_as(Primitive::U32).and_then(|words| words.index(at)?.as_int()).unwrap_or(0) as usize
        };
        let (width, height) = (side(0), side(1));
        let len = width.checked_mul(height).and_then(|pixels| pixels.checked_mul(4)).filter(|&len| len > 0);
        let pixels = len.and_then(|len| bytes.get(8..)?.get(..len));
        let pixels = pixels.ok_or_else(|| {
            Error::new(ErrorKind::Damaged, format!("the thumbnail lacks its {width} by {height} pixels"))
        })?;
        let (mut png, rows) = (Vec::new(), pixels.rchunks(4 * width).collect::<Vec<_>>().concat());
        let mut encoder = png::Encoder::new(&mut png, width as u32, height as u32);
        encoder.set_color(png::ColorType::Rgba);
        let written = encoder
            .write_header()
            .and_then(|mut writer| writer.write_image_data(&rows).and_then(|()| writer.finish()));
        written.map_err(std::io::Error::from)?;
        Ok(Some(png))
    }
}
