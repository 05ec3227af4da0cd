//! The `REND` blocks, from which render farms read a scene's name and frames without Blender.

use dna_runtime::sdna::Primitive;
use dna_runtime::{Result, Value};

use crate::edit::{Edit, int};

/// The first and the last frame come before the name.
const NAME_OFFSET: usize = 8;

pub(crate) fn follow_scenes(edit: &mut Edit<'_>) -> Result<()> {
    let scenes: Vec<_> =
        edit.after.blocks().filter(|block| block.code() == "SC" && block.is_changed()).collect();
    for header in edit
        .after
        .blocks()
        .filter(|block| block.code() == "REND" && !block.is_changed() && !scenes.is_empty())
    {
        let bytes = header.value()?.read_as(Primitive::U8)?.try_bytes()?;
        let Some(stored) = bytes.get(NAME_OFFSET..).filter(|name| !name.is_empty()) else { continue };
        let name = String::from_utf8_lossy(stored.split(|&byte| byte == 0).next().unwrap_or_default());
        let is_its_own =
            |&&scene: &&_| edit.old(scene).and_then(|old| old.name()).is_some_and(|old| old == name);
        let Some(scene) = scenes.iter().find(is_its_own) else { continue };
        let (scene, old) = (scene.value()?, edit.old(*scene));
        for (index, path) in ["r.sfra", "r.efra"].into_iter().enumerate() {
            let frame = int(scene, path).filter(|&frame| old.and_then(|old| int(old, path)) != Some(frame));
            frame.into_iter().for_each(|frame| edit.fix(header, format!("int[{index}]"), frame));
        }
        if let Some(new) = scene.name().filter(|new| *new != name) {
            let padded = new.bytes().take(stored.len() - 1).chain(std::iter::repeat(0));
            for (at, byte) in (NAME_OFFSET..bytes.len()).zip(padded) {
                edit.fix(header, format!("uchar[{at}]"), Value::from(byte));
            }
        }
    }
    Ok(())
}
