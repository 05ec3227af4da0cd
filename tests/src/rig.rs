//! A leg and an arm as PMX and as PMD, put together byte by byte, and a dance for them.

use serde_json::{Value, json};

/// The name, the parent and the rest position. The ankle's parent comes after it.
pub const BONES: [(&str, i16, [f32; 3]); 12] = [
    ("センター", -1, [0.0, 8.0, 0.0]),
    ("左足", 0, [1.0, 10.0, 0.0]),
    ("左足首", 3, [1.0, 1.0, 0.0]),
    ("左ひざ", 1, [1.0, 5.5, -0.3]),
    ("左足ＩＫ", -1, [1.0, 1.0, 0.0]),
    ("左足D", 0, [1.0, 10.0, 0.0]),
    ("左ひざD", 5, [1.0, 5.5, -0.3]),
    ("左足首D", 6, [1.0, 1.0, 0.0]),
    ("左腕", 0, [2.0, 14.0, 0.0]),
    ("左腕捩", 8, [4.0, 14.0, 0.0]),
    ("左手首 a{b}", 9, [6.0, 14.0, 0.0]),
    ("左親指の先の先の先", 10, [6.0, 14.0, -1.0]),
];
const GOAL: usize = 4;
const TWIST: usize = 9;
/// A bone, and the one whose rotation it takes.
const FOLLOWERS: [(usize, i16); 2] = [(5, 1), (6, 3)];

fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn shorts(values: &[i16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn list(items: &[Vec<u8>]) -> Vec<u8> {
    [(items.len() as u32).to_le_bytes().into(), items.concat()].concat()
}

fn followed(bone: usize) -> Option<i16> {
    FOLLOWERS.iter().find(|pair| pair.0 == bone).map(|pair| pair.1)
}

/// Version 2.1 in UTF-8, with an odd fourth byte, and with nothing after the morphs.
pub fn pmx() -> Vec<u8> {
    let names =
        |name: &str| [list(&name.bytes().map(|byte| vec![byte]).collect::<Vec<_>>()), list(&[])].concat();
    let bones = BONES.iter().enumerate().map(|(index, &(name, parent, position))| {
        let (layer, flags, rest): (u32, i16, _) = match (index, followed(index)) {
            (GOAL, _) => {
                let knee =
                    [shorts(&[3]), vec![1], floats(&[-std::f32::consts::PI, 0.0, 0.0, -0.0087, 0.0, 0.0])]
                        .concat();
                (0, 0x20, [shorts(&[2, 40, 0]), floats(&[2.0]), list(&[knee, vec![1, 0, 0]])].concat())
            }
            (TWIST, _) => (0, 0x400, floats(&[1.0, 0.0, 0.0])),
            (_, Some(source)) => (1, 0x100, [shorts(&[source]), floats(&[1.0])].concat()),
            _ => (u32::from(index == 7), 0, Vec::new()),
        };
        [
            names(name),
            floats(&position),
            shorts(&[parent]),
            layer.to_le_bytes().into(),
            shorts(&[flags | 0x1F, -1]),
            rest,
        ]
        .concat()
    });
    let morph = |name, kind, offsets: &[Vec<u8>]| [names(name), vec![4, kind], list(offsets)].concat();
    let lift = |bone| [shorts(&[bone]), floats(&[0.0, 2.0, 0.0, 0.0, 0.0, 0.0, 1.0])].concat();
    let share = |morph| [shorts(&[morph]), floats(&[0.5])].concat();
    let morphs = [
        morph("flip", 9, &[share(0)]),
        morph("impulse", 10, &[vec![0; 27]]),
        morph("肩上げ", 2, &[lift(-1), lift(8)]),
        morph("半分", 0, &[share(2), share(-1)]),
    ];
    let header = [
        b"PMX\x10".into(),
        floats(&[2.1]),
        vec![8, 1, 0, 2, 2, 2, 2, 2, 2],
        names("rig"),
        names(""),
        vec![0; 16],
    ];
    [header.concat(), list(&bones.collect::<Vec<_>>()), list(&morphs)].concat()
}

/// The same skeleton, without the morphs that move a bone.
pub fn pmd() -> Vec<u8> {
    let name = |name| dna_headers::vmd::Encoding::CP932.encode::<20>(name).unwrap().raw().to_vec();
    let bones = BONES.iter().enumerate().flat_map(|(index, &(text, parent, position))| {
        let (kind, other) =
            followed(index).map_or((if index == TWIST { 8 } else { 0 }, 0), |source| (5, source));
        [name(text), shorts(&[parent, index as i16 + 1]), vec![kind], shorts(&[other]), floats(&position)]
            .concat()
    });
    let chain =
        [shorts(&[1, GOAL as i16, 2]), vec![2], shorts(&[40]), floats(&[0.5]), shorts(&[3, 1])].concat();
    let morphs = [shorts(&[2]), name("base"), vec![0; 5], name("半分"), vec![0, 0, 0, 0, 1]].concat();
    [
        b"Pmd".into(),
        floats(&[1.0]),
        vec![0; 276 + 12],
        shorts(&[BONES.len() as i16]),
        bones.collect(),
        chain,
        morphs,
    ]
    .concat()
}

/// The centre sinks and turns, the foot steps, the arm spins twice, and the camera circles and zooms.
pub fn dance() -> String {
    let key = |name, frame: u32, translation: [f32; 3], axis: [f32; 3], degrees: f32| {
        let (sine, w) = (degrees / 2.0).to_radians().sin_cos();
        let [x, y, z] = axis.map(|part| part * sine);
        json!({"name": name, "frame": frame, "translation": translation, "rotation": [x, y, z, w]})
    };
    let (rest, up) = ([0.0; 3], [0.0, 1.0, 0.0]);
    let mut bones = vec![
        key("センター", 0, [0.0, -1.0, 0.0], up, 0.0),
        key("センター", 60, [1.0, -3.0, 0.5], up, 40.0),
        key("左足ＩＫ", 0, rest, up, 0.0),
        key("左足ＩＫ", 30, [0.5, 2.0, -2.5], up, 0.0),
        key("左足ＩＫ", 60, [1.0, 0.0, 1.5], up, 0.0),
        key("左腕捩", 0, rest, [1.0, 0.0, 0.0], 0.0),
        key("左腕捩", 60, rest, [0.8, 0.6, 0.0], 90.0),
    ];
    bones.extend((0..=6).map(|step| key("左腕", step * 10, rest, [0.96, 0.0, 0.28], step as f32 * 120.0)));
    let camera = |frame, rotation: [f32; 3], fov| -> Value {
        json!({"frame": frame, "distance": -45, "target": [1, 10, 2], "rotation": rotation, "fov": fov})
    };
    json!({"bone": bones, "camera": [camera(0, [0.0; 3], 30), camera(60, [0.4, 2.0, -0.3], 50)]}).to_string()
}
