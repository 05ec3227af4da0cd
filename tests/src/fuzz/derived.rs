//! A file of `#[derive(Dna)]` types, loaded and saved by a build that knows it and by one that does not.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use dna_runtime::{Dna, File, LoadOptions, Rest, from_slice, to_vec};
use makesdna::{Catalog, Diff};

use super::{checksums, dnastr, values};

#[derive(Dna, Debug, Default)]
struct New {
    wide: u128,
    names: Vec<String>,
    by_letter: BTreeMap<char, Option<u32>>,
    shapes: Vec<Shape>,
    points: Vec<(f64, [i16; 3])>,
    #[dna(replaces = "count", with = String::from_iter::<Vec<char>>)]
    label: String,
    inner: Option<Box<New>>,
    vertex: dna_headers::dna::Vertex,
}

#[derive(Dna, Debug)]
enum Shape {
    Dot,
    Ring(u64),
    Group { name: String, parts: Vec<Shape> },
}

#[derive(Dna, Debug)]
#[dna(stored_as = "New")]
struct Old {
    wide: u8,
    names: String,
    by_letter: BTreeMap<char, u16>,
    shapes: BTreeSet<OldShape>,
    points: Vec<(f32, [i8; 2])>,
    count: Vec<char>,
    inner: Vec<Old>,
    #[dna(rest)]
    rest: Rest,
}

#[derive(Dna, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum OldShape {
    Ring(u8),
    #[dna(other)]
    Unknown(Rest),
}

pub fn seeds() -> Vec<Vec<u8>> {
    let new = |inner| New {
        wide: 1 << 100,
        names: vec!["one".into(), "zwö".into()],
        by_letter: [('a', None), ('é', Some(70_000))].into(),
        shapes: vec![
            Shape::Dot,
            Shape::Ring(30),
            Shape::Group { name: "g".into(), parts: vec![Shape::Ring(1)] },
        ],
        points: vec![(0.1, [1, 200, 3]); 17],
        inner,
        ..Default::default()
    };
    let bytes = to_vec(&new(Some(new(None).into()))).unwrap();
    let mut old: Old = from_slice(&bytes).unwrap();
    old.count.push('x');
    vec![to_vec(&New::default()).unwrap(), to_vec(&old).unwrap(), bytes]
}

/// What loads may be refused on saving, but what is saved loads again as it was.
fn round_trip<T: Dna + Debug>(bytes: &[u8], is_exact: fn(&T) -> bool) -> bool {
    let Ok((value, report)) = LoadOptions::new().max_decompressed(1 << 20).from_slice::<T>(bytes) else {
        return false;
    };
    _ = (report.to_string(), format!("{value:?}"));
    if let Ok(saved) = to_vec(&value) {
        let again: T = from_slice(&saved).unwrap();
        assert!(!is_exact(&value) || format!("{again:?}") == format!("{value:?}"));
        File::from_vec(saved).unwrap();
    }
    true
}

pub fn run(bytes: &[u8]) -> bool {
    let mut bytes = bytes.to_vec();
    checksums::repair(&mut bytes);
    // A `Rest` prints its fields in the types that they were last saved in.
    let loads = round_trip::<New>(&bytes, |_| true) | round_trip::<Old>(&bytes, |old| old.rest.is_empty());
    let Ok(mut file) = values::open(&bytes) else { return loads };
    values::read_file(&file);
    dnastr::describe(&Catalog::from(file.schema().clone()));
    assert!(
        file.schema().forms().is_none() || Diff::between(file.schema(), file.schema()).losses().count() == 0
    );
    if file.push("New[0].names", "more").is_ok()
        && let Ok(saved) = file.to_bytes()
    {
        File::from_vec(saved).unwrap();
    }
    true
}
