use dna_runtime::Ptr;

pub struct Point {
    name: _,
    xy: [i16; 2],
}

pub struct Board {
    #[rna(range = 1.0..=9.0)]
    path: _,
    fixed: _,
    titles: _,
    words: _,
    lines: _,
    points: _,
    cards: Collection<Card>,
}

pub struct Card {
    rank: _,
}

pub struct Base {
    label: _,
    #[rna(range = 0..=1)]
    weight: _,
}

#[rna(base = base)]
pub struct Tight {
    r#type: _,
    #[rna(member = base)]
    inner: _,
}

/// A figure
///
/// Has every kind of property.
#[rna(dna = Shape)]
pub struct Figure {
    #[rna(range = 1..=MAX_LEVEL, soft_range = ..=5, step = 2, update = count)]
    level: _,
    #[rna(member = flag, bit = 7, update = count)]
    top: _,
    #[rna(member = flag, mask = 1, invert)]
    open: bool,
    layers: Flags,
    #[rna(items(Fill = 2, Line = 5), update = count)]
    mode: _,
    #[rna(range = -1.0..=1.0, update = count)]
    matrix: _,
    shown: [bool; 2],
    corners: _,
    outline: Collection<Point>,
    owner: Ptr<Figure>,
    serial: _,
    #[rna(read_only)]
    updates: _,
    #[rna(get = half, set = set_half, range = 1.0..)]
    half_level: f32,
    tight: _,
}

fn count(shape: &mut Shape) {
    shape.updates += 1;
}

fn half(shape: &Shape) -> f32 {
    shape.level as f32 / 2.0
}

fn set_half(shape: &mut Shape, half: f32) {
    shape.set_level((half * 2.0) as i32);
}
