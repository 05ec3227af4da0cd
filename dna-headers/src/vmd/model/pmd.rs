//! Reads a PMD model.
//!
//! `mmd-anim-format` reads these too, but its skeleton lacks what PMD leaves unsaid, such as which way a knee bends.

use std::f32::consts::PI;

use dna_runtime::{Result, Text};
use glam::Vec3A;
use mmd_anim_runtime::{
    BoneIndex, IkAngleLimit, RuntimeAppendTransformDescriptorV1 as Append, RuntimeBoneDescriptorV1 as Bone,
    RuntimeIkLinkDescriptorV1 as Link, RuntimeIkSolverDescriptorV1 as Chain, RuntimeModelDescriptorV1 as Rig,
    compile_runtime_model_descriptor_v1,
};

use super::cursor::Cursor;
use super::rig::{Label, Model};
use crate::vmd::Encoding;
use crate::vmd::error::error;

const HEADER_LEN: usize = 283;
/// A bone that turns with its `other`.
const FOLLOWS: u8 = 5;
/// One that turns only about the line to its tip.
const TWISTS: u8 = 8;
/// One that takes `other` percent of its tip's turn.
const FOLLOWS_PARTLY: u8 = 9;
/// The morph that is a table of vertices.
const BASE: u8 = 0;
/// MMD lets a link with this in its name bend only backwards, and by at least half a degree.
const KNEE: &str = "ひざ";
const KNEE_BENDS: [f32; 2] = [-PI, -PI / 360.0];
/// The unit of a chain's largest step, in radians.
const STEP_UNIT: f32 = 4.0;

fn label(cursor: &mut Cursor<'_>) -> Result<Label> {
    let name: Text<20> = cursor.read()?;
    Ok(Label { text: Encoding::CP932.decode(&name), bytes: Some(name.as_bytes().to_vec()) })
}

pub(super) fn read(bytes: &[u8]) -> Result<Model> {
    let mut cursor = Cursor { bytes, offset: 0, place: "header" };
    cursor.take(1, HEADER_LEN)?;
    for (place, size) in [("vertices", 38), ("faces", 2), ("materials", 70)] {
        cursor.place = place;
        cursor.list(size)?;
    }
    let mut rig = Rig::default();
    let bones = read_bones(&mut cursor, &mut rig)?;
    read_chains(&mut cursor, &bones, &mut rig)?;

    cursor.place = "morphs";
    let mut morphs = Vec::new();
    for _ in 0..cursor.read::<u16>()? {
        let (name, vertices, kind) = (label(&mut cursor)?, cursor.read::<u32>()?, cursor.read::<u8>()?);
        cursor.take(vertices as usize, 16)?;
        morphs.extend((kind != BASE).then_some(name));
    }
    rig.morphs.morph_count = morphs.len() as u32;
    let arena = compile_runtime_model_descriptor_v1(&rig).map_err(|cause| error!(Damaged, "{cause}"))?;
    Model::new(bones, morphs, arena)
}

fn read_bones(cursor: &mut Cursor<'_>, rig: &mut Rig) -> Result<Vec<Label>> {
    cursor.place = "bones";
    let (count, mut labels, mut twists) = (cursor.read::<u16>()?, Vec::new(), Vec::new());
    for index in 0..count {
        let another = |bone: u16| (bone < count && bone != index).then_some(BoneIndex(bone.into()));
        labels.push(label(cursor)?);
        let ([parent, tip], kind, other) =
            (cursor.read::<[u16; 2]>()?, cursor.read::<u8>()?, cursor.read::<u16>()?);
        let mut bone = Bone::new(another(parent), cursor.read::<[f32; 3]>()?.into());
        let followed = match kind {
            FOLLOWS => another(other).zip(Some(1.0)),
            FOLLOWS_PARTLY => another(tip).zip(Some(f32::from(other.cast_signed()) / 100.0)),
            _ => None,
        };
        if let Some((source, ratio)) = followed {
            let append = Append::new(BoneIndex(index.into()), source, ratio);
            rig.append_transforms.push(Append { affect_rotation: true, ..append });
        }
        if kind == FOLLOWS {
            // After every chain, since it may follow one of their links.
            bone.transform_order = i32::from(u16::MAX) + 1;
        }
        twists
            .extend(another(tip).filter(|_| kind == TWISTS).map(|tip| (usize::from(index), tip.as_usize())));
        rig.bones.push(bone);
    }
    for (bone, tip) in twists {
        rig.bones[bone].fixed_axis =
            (rig.bones[tip].rest_position - rig.bones[bone].rest_position).try_normalize();
    }
    Ok(labels)
}

fn read_chains(cursor: &mut Cursor<'_>, bones: &[Label], rig: &mut Rig) -> Result<()> {
    cursor.place = "IK chains";
    for order in 1..=cursor.read::<u16>()? {
        let offset = cursor.offset;
        let bone = |index: u16| match bones.get(usize::from(index)) {
            Some(label) => Ok((BoneIndex(index.into()), label)),
            None => Err(error!(Damaged, "IK chain at offset {offset}: there is no bone {index}")),
        };
        let (goal, end, len) = (bone(cursor.read()?)?.0, bone(cursor.read()?)?.0, cursor.read::<u8>()?);
        let (steps, step) = (cursor.read::<u16>()?, cursor.read::<f32>()?);
        let links = (0..len).map(|_| {
            let ((bone, label), [min, max]) =
                (bone(cursor.read()?)?, KNEE_BENDS.map(|angle| Vec3A::X * angle));
            Ok(Link { bone, angle_limit: label.text.contains(KNEE).then(|| IkAngleLimit::new(min, max)) })
        });
        let chain = Chain::new(goal, end, links.collect::<Result<_>>()?);
        if steps > 0 {
            // Chains are solved in the order of this list.
            rig.bones[goal.as_usize()].transform_order = order.into();
            rig.ik_solvers.push(Chain {
                iteration_count: steps.into(),
                limit_angle: step * STEP_UNIT,
                ..chain
            });
        }
    }
    Ok(())
}
