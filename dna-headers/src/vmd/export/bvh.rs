//! Writes Biovision Hierarchy text.

use std::collections::HashSet;
use std::io::{self, BufWriter, Write};

use dna_runtime::Result;
use glam::{DVec3, EulerRot, Quat};

use super::bake::{Baked, Node};

const POSITION: &str = "Xposition Yposition Zposition ";
const ROTATION: &str = "Zrotation Xrotation Yrotation";
/// Deeper joints are not indented further, so that a long chain does not make the file quadratic.
const MOST_INDENT: usize = 64;

/// A joint in the order of the file.
struct Joint<'a> {
    node: &'a Node,
    has_position: bool,
    /// In degrees, in the last pose.
    angles: DVec3,
}

/// A name is one word, and the only one of its kind.
fn word(name: &str, index: usize, taken: &mut HashSet<String>) -> String {
    let mut word = name
        .replace(|letter: char| letter.is_whitespace() || letter.is_control() || "{}".contains(letter), "_");
    while word.is_empty() || !taken.insert(word.clone()) {
        word += &format!("_{index}");
    }
    word
}

fn write_hierarchy<'a>(baked: &'a Baked, out: &mut impl Write) -> io::Result<Vec<Joint<'a>>> {
    let mut taken = HashSet::new();
    let names: Vec<_> =
        baked.bones.iter().enumerate().map(|(index, bone)| word(&bone.name, index, &mut taken)).collect();
    let (roots, mut joints, mut depth) = (baked.roots(), Vec::new(), 0);
    // `None` closes a joint.
    let mut waiting: Vec<_> = roots.iter().rev().copied().map(Some).collect();
    writeln!(out, "HIERARCHY")?;
    if roots.len() > 1 {
        // Most readers take only one root.
        let name = word("Model", names.len(), &mut taken);
        writeln!(out, "ROOT {name}\n{{\n\tOFFSET 0 0 0\n\tCHANNELS 6 {POSITION}{ROTATION}")?;
        waiting.insert(0, None);
        depth = 1;
    }
    while let Some(next) = waiting.pop() {
        depth -= usize::from(next.is_none());
        let indent = "\t".repeat(depth.min(MOST_INDENT));
        let Some(bone) = next else {
            writeln!(out, "{indent}}}")?;
            continue;
        };
        let (node, kind) = (&baked.bones[bone], if depth == 0 { "ROOT" } else { "JOINT" });
        let ([x, y, z], has_position) =
            (node.offset.map(|part| part + 0.0), depth == 0 || node.slides(baked.options.scale));
        let (count, position) = if has_position { (6, POSITION) } else { (3, "") };
        writeln!(out, "{indent}{kind} {}\n{indent}{{\n{indent}\tOFFSET {x} {y} {z}", names[bone])?;
        writeln!(out, "{indent}\tCHANNELS {count} {position}{ROTATION}")?;
        if node.children.is_empty() {
            writeln!(
                out,
                "{indent}\tEnd Site\n{indent}\t{{\n{indent}\t\tOFFSET 0 {} 0\n{indent}\t}}",
                baked.options.scale / 2.0
            )?;
        }
        joints.push(Joint { node, has_position, angles: DVec3::ZERO });
        waiting.extend([None].into_iter().chain(node.children.iter().rev().copied().map(Some)));
        depth += 1;
    }
    Ok(joints)
}

/// Of the angles that give this rotation, those nearest to the last ones, so that nothing spins between poses.
fn angles_near(last: DVec3, rotation: [f32; 4]) -> DVec3 {
    let (z, x, y) = Quat::from_array(rotation).as_dquat().normalize().to_euler(EulerRot::ZXY);
    let [z, x, y] = [z, x, y].map(f64::to_degrees);
    let [one, other] = [DVec3::new(z, x, y), DVec3::new(z + 180.0, 180.0 - x, y + 180.0)]
        .map(|angles| angles - ((angles - last) / 360.0).round() * 360.0);
    if one.distance_squared(last) <= other.distance_squared(last) { one } else { other }
}

pub(super) fn write(baked: &Baked, out: &mut dyn Write) -> Result<()> {
    let mut out = BufWriter::new(out);
    let mut joints = write_hierarchy(baked, &mut out)?;
    writeln!(out, "MOTION\nFrames: {}\nFrame Time: {:.9}", baked.poses, 1.0 / baked.options.fps)?;
    let added_root = if baked.roots().len() > 1 { "0 0 0 0 0 0 " } else { "" };
    for pose in 0..baked.poses {
        out.write_all(added_root.as_bytes())?;
        for (index, joint) in joints.iter_mut().enumerate() {
            if pose < joint.node.rotation.0.len() {
                joint.angles = angles_near(joint.angles, joint.node.rotation.at(pose));
            }
            let position = joint.node.translation.at(pose).into_iter().filter(|_| joint.has_position);
            let angles = ((joint.angles * 1e6).round() / 1e6).as_vec3().to_array();
            for (part, number) in position.chain(angles).enumerate() {
                // Adding zero takes the sign off a zero.
                write!(out, "{}{}", if index + part == 0 { "" } else { " " }, number + 0.0)?;
            }
        }
        writeln!(out)?;
    }
    Ok(out.flush()?)
}
