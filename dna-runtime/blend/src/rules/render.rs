//! The `REND` blocks, from which render farms read a scene's name and frames without Blender.

use std::borrow::Cow;

use dna_runtime::file::Block;
use dna_runtime::sdna::Primitive;
use dna_runtime::{Result, Value, ValueRef};

use super::edit::Edit;
use crate::members::int;

/// The first and the last frame come before the name.
const NAME_OFFSET: usize = 8;

fn name_bytes(header: Block<'_>) -> Result<&[u8]> {
    Ok(header.value()?.read_as(Primitive::U8)?.try_bytes()?.get(NAME_OFFSET..).unwrap_or_default())
}

pub(crate) fn scene_name(header: Block<'_>) -> Result<Cow<'_, str>> {
    Ok(String::from_utf8_lossy(name_bytes(header)?.split(|&byte| byte == 0).next().unwrap_or_default()))
}

/// The paths in a header with their values for `scene`, where those differ from what they were for `old`.
pub(crate) fn values(
    header: Block<'_>,
    scene: ValueRef<'_>,
    old: Option<ValueRef<'_>>,
) -> Result<Vec<(String, Value)>> {
    let (room, mut values) = (name_bytes(header)?.len(), Vec::new());
    for (index, path) in ["r.sfra", "r.efra"].into_iter().enumerate().filter(|_| room > 0) {
        let frame = int(scene, path).filter(|&frame| old.and_then(|old| int(old, path)) != Some(frame));
        values.extend(frame.map(|frame| (format!("int[{index}]"), frame.into())));
    }
    if let Some(name) = scene.name().filter(|name| old.and_then(ValueRef::name).as_ref() != Some(name)) {
        let padded = name.bytes().take(room.saturating_sub(1)).chain(std::iter::repeat(0)).take(room);
        values.extend((NAME_OFFSET..).zip(padded).map(|(at, byte)| (format!("uchar[{at}]"), byte.into())));
    }
    Ok(values)
}

pub(super) fn follow_scenes(edit: &mut Edit<'_>) -> Result<()> {
    let scenes: Vec<_> =
        edit.after.blocks().filter(|block| block.code() == "SC" && block.is_changed()).collect();
    for header in edit
        .after
        .blocks()
        .filter(|block| block.code() == "REND" && !block.is_changed() && !scenes.is_empty())
    {
        let name = scene_name(header)?;
        let is_its_own =
            |&&scene: &&_| edit.old(scene).and_then(|old| old.name()).is_some_and(|old| old == name);
        let Some(&scene) = scenes.iter().find(is_its_own) else { continue };
        values(header, scene.value()?, edit.old(scene))?
            .into_iter()
            .for_each(|(path, value)| edit.fix(header, path, value));
    }
    Ok(())
}
