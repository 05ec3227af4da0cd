//! Properties beside bevy_reflect, and typed accessors beside direct access.

use std::hint::black_box;

use bevy_reflect::{GetPath, ParsedPath, Reflect};
use dna_headers::dna::{self, RNA};
use dna_runtime::Document;

use crate::Outcome;
use crate::measure::{at_most, race, time};

const CALLS: u32 = 200_000;

/// The same properties, in the same order, as the scene of `dna-headers`.
#[derive(Reflect, Default)]
struct Scene {
    name: String,
    revision: u32,
    objects: Vec<Object>,
}

#[derive(Reflect, Default)]
struct Object {
    name: String,
    revision: u32,
    parent: u64,
    light: u64,
    mesh: u64,
    location: [f32; 3],
}

/// The seconds that one call takes.
fn each<T>(mut call: impl FnMut(f32) -> T) -> f64 {
    time(|| (0..CALLS).for_each(|index| _ = black_box(call(index as f32)))) / f64::from(CALLS)
}

fn compare(title: &str, theirs: &mut dyn FnMut() -> f64, ours: &mut dyn FnMut() -> f64) {
    let [theirs, ours] = race(title, 15, [("bevy_reflect", theirs), ("RNA", ours)]);
    at_most("over bevy_reflect", ours / theirs, 1.0);
}

pub fn run() -> Outcome {
    const PATH: &str = "objects[2].location[1]";
    let mut doc = Document::new(dna::schema());
    let root = doc.alloc(dna::Scene::default());
    doc.set_root(root);
    let mut scene = Scene::default();
    for name in ["a", "b", "c", "d"] {
        RNA.call(&mut doc, "add_light", &[name.into(), "Point".into()])?;
        scene.objects.push(Object::default());
    }
    let (parsed, resolved) =
        (ParsedPath::parse(PATH).map_err(|cause| cause.to_string())?, RNA.resolve(&doc, PATH)?);

    compare(
        &format!("Set `{PATH}` by string; RNA also checks the value and calls a hook"),
        &mut || each(|x| *black_box(&mut scene).path_mut::<f32>(black_box(PATH)).unwrap() = x),
        &mut || each(|x| RNA.set(black_box(&mut doc), black_box(PATH), x).unwrap()),
    );
    compare(
        "Get it by string",
        &mut || each(|_| *black_box(&scene).path::<f32>(black_box(PATH)).unwrap()),
        &mut || each(|_| RNA.get(black_box(&doc), black_box(PATH)).unwrap().as_f64()),
    );
    compare(
        "Set it by resolved path",
        &mut || each(|x| *black_box(&mut scene).path_mut::<f32>(black_box(&parsed)).unwrap() = x),
        &mut || each(|x| black_box(&resolved).set(black_box(&mut doc), x).unwrap()),
    );
    compare(
        "Get it by resolved path",
        &mut || each(|_| *black_box(&scene).path::<f32>(black_box(&parsed)).unwrap()),
        &mut || each(|_| black_box(&resolved).get(black_box(&doc)).unwrap().as_f64()),
    );

    let (mut a, mut b) = (dna::Scene::default(), dna::Scene::default());
    let [direct, typed] = race(
        "Read a member, clamp it and write it back",
        31,
        [
            ("direct access", &mut || {
                each(|_| black_box(&mut a).frame_end = (black_box(&a).frame_end + 1).clamp(0, 1_000_000))
            }),
            ("typed accessors", &mut || {
                each(|_| {
                    let next = black_box(&b).frame_end() + 1;
                    black_box(&mut b).set_frame_end(next);
                })
            }),
        ],
    );
    at_most("accessors over direct access", typed / direct, 1.1);
    Ok(())
}
