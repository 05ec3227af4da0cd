//! Puts an ankle on its target.
//!
//! MMD's solver takes a fixed number of steps, which can leave a nearly straight leg 4 cm short. In an export that
//! shows as a foot that sinks or slides. A hip and a hinge have an exact solution, so the leg is finished with that.

use glam::{Mat3, Mat4, Quat, Vec3};
use mmd_anim_runtime::{BoneIndex, IkSolver, ModelArena};

pub(super) fn rotation_of(matrix: &Mat4) -> Option<Quat> {
    let [x, y, z] = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(|axis| axis.truncate().try_normalize());
    Some(Quat::from_mat3(&Mat3::from_cols(x?, y?, z?)).normalize()).filter(|_| matrix.is_finite())
}

/// The knee's and the hip's own rotations, if `chain` is a leg. Other chains, such as hair, are meant to lag.
pub(super) fn finish(chain: &IkSolver, arena: &ModelArena, world: &[Mat4]) -> Option<[(BoneIndex, Quat); 2]> {
    let [knee, hip] = &*chain.links else { return None };
    let limit =
        knee.angle_limit.filter(|limit| [limit.min.y, limit.min.z, limit.max.y, limit.max.z] == [0.0; 4])?;
    let is_free = |bone| arena.append_transform_index(bone).is_none() && arena.fixed_axis(bone).is_none();
    let is_leg = hip.angle_limit.is_none() && arena.parent_index(knee.bone) == Some(hip.bone);
    let (knee, hip) =
        Some((knee.bone, hip.bone)).filter(|&(knee, hip)| is_leg && is_free(knee) && is_free(hip))?;

    let turn = |bone: BoneIndex| rotation_of(&world[bone.as_usize()]);
    let place = |bone: BoneIndex| world[bone.as_usize()].w_axis.truncate();
    let (hip_turn, knee_turn) = (turn(hip)?, turn(knee)?);
    // All in the hip's own axes, with the shin as it is when the knee is not bent.
    let [thigh, goal] = [knee, chain.ik_bone].map(|bone| hip_turn.inverse() * (place(bone) - place(hip)));
    let shin = knee_turn.inverse() * (place(chain.target_bone) - place(knee));

    // The law of cosines, for the bend that gives the leg the length that it needs.
    let wanted =
        (goal.length_squared() - thigh.length_squared() - shin.length_squared()) / 2.0 - thigh.x * shin.x;
    let (along, across) = (thigh.y * shin.y + thigh.z * shin.z, thigh.dot(Vec3::X.cross(shin)));
    let (straight, off) = (across.atan2(along), (wanted / along.hypot(across)).clamp(-1.0, 1.0).acos());
    let bends = [straight - off, straight + off].map(|bend| bend.max(limit.min.x).min(limit.max.x));
    let ankle = |bend: f32| thigh + Quat::from_rotation_x(bend) * shin;
    let [first, second] = bends.map(|bend| (ankle(bend).length() - goal.length()).abs());
    // Where both bends do, the one further from straight is the way that the knee goes.
    let is_first =
        if (first - second).abs() < 1e-4 { bends[0].abs() >= bends[1].abs() } else { first < second };
    let bend = bends[usize::from(!is_first)];

    let (from, to) = (ankle(bend).try_normalize()?, goal.try_normalize()?);
    // glam's own arc takes a turn this small for none.
    let aim = Quat::from_vec4(from.cross(to).extend(1.0 + from.dot(to)).try_normalize()?);
    let parent = arena.parent_index(hip).map_or(Some(Quat::IDENTITY), turn)?;
    Some([(knee, Quat::from_rotation_x(bend)), (hip, (parent.inverse() * hip_turn * aim).normalize())])
}
