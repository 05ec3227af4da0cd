//! Reads a PMX model through `mmd-anim-format`.
//!
//! That crate misreads flip and impulse morphs, and refuses a morph that points to a deleted bone or morph. So it
//! gets a copy in which the morphs have only the offsets that move a bone.

use std::fmt::Display;

use dna_runtime::{Error, Result};
use mmd_anim_format::pmx::{self, PmxHeader, TextEncoding};

use super::cursor::Cursor;
use super::rig::{Label, Model};
use crate::vmd::error::error;

const GROUP: u8 = 0;
const BONE: u8 = 2;

fn damaged<E: Display>(place: &str, offset: usize) -> impl Fn(E) -> Error {
    move |cause| error!(Damaged, "{place} at offset {offset}: {cause}")
}

pub(super) fn read(bytes: &[u8]) -> Result<Model> {
    // MMD does not look at the fourth byte.
    let mut copy = [b"PMX ", bytes.get(4..).unwrap_or_default()].concat();
    let (header, at) = pmx::read_header(&copy).map_err(damaged("header", 0))?;
    let at = pmx::skip_model_info(&copy, &header, at).map_err(damaged("names and comments", at))?;
    let at = pmx::skip_vertices(&copy, &header, at).map_err(damaged("vertices", at))?;
    let at = pmx::skip_faces(&copy, header.vertex_index_size, at).map_err(damaged("faces", at))?;
    let at = pmx::skip_textures(&copy, header.encoding, at).map_err(damaged("textures", at))?;
    let bones_at = pmx::skip_materials(&copy, &header, at).map_err(damaged("materials", at))?;
    let (bones, offset) = pmx::read_bones(&copy, &header, bones_at).map_err(damaged("bones", bones_at))?;

    copy.truncate(offset);
    let morphs =
        copy_morphs(Cursor { bytes, offset, place: "morphs" }, &header, bones.bones.len(), &mut copy)?;
    let rig = pmx::import_pmx_runtime(&copy).map_err(damaged("bones and morphs", bones_at))?;
    Model::new(
        rig.bone_names.into_iter().map(|text| Label { text, bytes: None }).collect(),
        morphs,
        rig.model,
    )
}

fn copy_morphs(
    mut cursor: Cursor<'_>,
    header: &PmxHeader,
    bones: usize,
    copy: &mut Vec<u8>,
) -> Result<Vec<Label>> {
    let encoding =
        if header.encoding == TextEncoding::Utf8 { encoding_rs::UTF_8 } else { encoding_rs::UTF_16LE };
    let (count, mut labels) = (cursor.read::<u32>()?, Vec::new());
    copy.extend(count.to_le_bytes());
    for _ in 0..count {
        let (offset, name, _english) = (cursor.offset, cursor.list(1)?, cursor.list(1)?);
        let ([panel, kind], text) = (cursor.read::<[u8; 2]>()?, encoding.decode_without_bom_handling(name).0);
        let (index_len, data_len) = match kind {
            GROUP | 9 => (header.morph_index_size, 4),
            1 => (header.vertex_index_size, 12),
            BONE => (header.bone_index_size, 28),
            3..=7 => (header.vertex_index_size, 16),
            8 => (header.material_index_size, 113),
            10 => (header.rigidbody_index_size, 25),
            _ => return Err(error!(Damaged, "morph {text:?} at offset {offset}: there is no kind {kind}")),
        };
        let targets = match kind {
            GROUP => count as usize,
            BONE => bones,
            _ => 0,
        };
        let size = usize::from(index_len) + data_len;
        let offsets = cursor.list(size)?.chunks(size).filter(|offset| {
            let index = &offset[..index_len.into()];
            let value = index.iter().rev().fold(0, |value, &byte| value << 8 | usize::from(byte));
            index[index.len() - 1] < 0x80 && value < targets
        });
        let offsets: Vec<_> = offsets.collect();
        copy.extend([0; 8].into_iter().chain([panel, if kind == BONE { BONE } else { GROUP }]));
        copy.extend([&(offsets.len() as u32).to_le_bytes()[..], &offsets.concat()].concat());
        labels.push(Label { text: text.into_owned(), bytes: None });
    }
    Ok(labels)
}
