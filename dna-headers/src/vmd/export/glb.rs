//! Writes binary glTF 2.0.

use std::borrow::Cow;
use std::io::Write;

use bytemuck::cast_slice;
use dna_runtime::Result;
use glam::{Mat4, Vec3};
use serde_json::{Value, json};

use super::bake::{Baked, Channel, Node};

const FLOAT: u32 = 5126;
const POINTER: &str = "KHR_animation_pointer";
/// MMD's own clipping distances.
const CLIP: [f64; 2] = [0.5, 100_000.0];

/// The buffer, and the lists that point into it.
#[derive(Default)]
struct Data<'a> {
    pieces: Vec<Cow<'a, [f32]>>,
    len: usize,
    views: Vec<Value>,
    accessors: Vec<Value>,
    samplers: Vec<Value>,
    channels: Vec<Value>,
    /// The accessors of the times of every pose, and of the first and last alone.
    times: [usize; 2],
}

impl<'a> Data<'a> {
    fn accessor(&mut self, width: usize, numbers: Cow<'a, [f32]>) -> usize {
        let kind = match width {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{width}"),
        };
        let (index, len) = (self.views.len(), size_of_val(&*numbers));
        self.views.push(json!({"buffer": 0, "byteOffset": self.len, "byteLength": len}));
        self.accessors.push(json!({"bufferView": index, "componentType": FLOAT, "count": numbers.len() / width, "type": kind}));
        self.len += len;
        self.pieces.push(numbers);
        index
    }

    fn times(&mut self, seconds: Vec<f32>) -> usize {
        let last = seconds[seconds.len() - 1];
        let index = self.accessor(1, seconds.into());
        (self.accessors[index]["min"], self.accessors[index]["max"]) = (json!([0.0]), json!([last]));
        index
    }

    fn animate<const N: usize>(&mut self, target: Value, Channel(values): &'a Channel<N>) {
        let input = self.times[usize::from(values.len() == 1)];
        let numbers = match self.pieces[input].len() {
            count if count == values.len() => values.as_flattened().into(),
            count => values[0].repeat(count).into(),
        };
        let output = self.accessor(N, numbers);
        self.channels.push(json!({"sampler": self.samplers.len(), "target": target}));
        self.samplers.push(json!({"input": input, "output": output}));
    }

    fn animate_node(&mut self, index: usize, node: &'a Node, slides: bool) {
        if slides {
            self.animate(json!({"node": index, "path": "translation"}), &node.translation);
        }
        self.animate(json!({"node": index, "path": "rotation"}), &node.rotation);
    }
}

/// The matrices that undo each bone's rest position.
fn unbind(baked: &Baked) -> Vec<f32> {
    let (mut rest, mut waiting) = (vec![Vec3::ZERO; baked.bones.len()], baked.roots());
    while let Some(bone) = waiting.pop() {
        let node = &baked.bones[bone];
        rest[bone] = node.parent.map_or(Vec3::ZERO, |parent| rest[parent]) + Vec3::from(node.offset);
        waiting.extend(&node.children);
    }
    rest.into_iter().flat_map(|position| Mat4::from_translation(-position).to_cols_array()).collect()
}

pub(super) fn write(baked: &Baked, out: &mut dyn Write) -> Result<()> {
    let (mut data, scale) = (Data::default(), baked.options.scale);
    let seconds = |pose: usize| (pose as f64 / baked.options.fps) as f32;
    let ends = (0..baked.poses).step_by((baked.poses - 1).max(1));
    data.times =
        [data.times((0..baked.poses).map(seconds).collect()), data.times(ends.map(seconds).collect())];

    let mut root = json!({"asset": {"version": "2.0", "generator": "makesdna"}, "scene": 0});
    let (mut nodes, mut scene) = (Vec::new(), Vec::new());
    for (index, bone) in baked.bones.iter().enumerate() {
        nodes.push(json!({"name": bone.name, "translation": bone.offset}));
        if !bone.children.is_empty() {
            nodes[index]["children"] = json!(bone.children);
        }
        data.animate_node(index, bone, bone.slides(scale));
    }
    if !nodes.is_empty() {
        let matrices = data.accessor(16, unbind(baked).into());
        root["skins"] = json!([{"name": "Model", "joints": Vec::from_iter(0..nodes.len()), "inverseBindMatrices": matrices}]);
        scene.push(nodes.len());
        nodes.push(json!({"name": "Model", "children": baked.roots()}));
    }
    if let Some((camera, fov)) = &baked.camera {
        let lens = json!({"yfov": fov.at(0)[0], "znear": CLIP[0] * scale, "zfar": CLIP[1] * scale});
        root["cameras"] = json!([{"name": camera.name, "type": "perspective", "perspective": lens}]);
        data.animate_node(nodes.len(), camera, true);
        if fov.0.len() > 1 {
            root["extensionsUsed"] = json!([POINTER]);
            data.animate(json!({"path": "pointer", "extensions": {POINTER: {"pointer": "/cameras/0/perspective/yfov"}}}), fov);
        }
        scene.push(nodes.len());
        nodes.push(json!({"name": camera.name, "camera": 0, "translation": camera.translation.at(0), "rotation": camera.rotation.at(0)}));
    }
    root["scenes"] = json!([{"nodes": scene}]);
    root["nodes"] = nodes.into();
    root["animations"] = json!([{"name": "Motion", "channels": data.channels, "samplers": data.samplers}]);
    root["accessors"] = data.accessors.into();
    root["bufferViews"] = data.views.into();
    root["buffers"] = json!([{"byteLength": data.len}]);

    let mut text = root.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    // The limits on samples keep these far below 4 GiB.
    let number = |number: usize| (number as u32).to_le_bytes();
    out.write_all(
        [*b"glTF", number(2), number(28 + text.len() + data.len), number(text.len()), *b"JSON"]
            .as_flattened(),
    )?;
    out.write_all(&text)?;
    out.write_all([number(data.len), *b"BIN\0"].as_flattened())?;
    Ok(data.pieces.iter().try_for_each(|piece| out.write_all(cast_slice(piece)))?)
}
