//! Save files beside a copy, savefile, rkyv and prost.

mod peers;

use std::hint::black_box;

use dna_runtime::{Document, DocumentView, Ptr};
use prost::Message;
use rkyv::rancor::Error as RkyvError;

use crate::Outcome;
use crate::measure::{at_most, huge_page_copy, peak_memory, race, time};

mod old {
    include!(concat!(env!("OUT_DIR"), "/old/dna.rs"));
}
mod new {
    include!(concat!(env!("OUT_DIR"), "/new/dna.rs"));
}

const RECORDS: usize = 1_000_000;
const ROUNDS: usize = 11;

fn record(index: u32) -> old::Record {
    let x = index as f32;
    old::Record {
        id: index.into(),
        position: [x, 1.0, 2.0],
        velocity: [0.5; 3],
        color: [0.25; 4],
        mass: x,
        flags: index,
        age: index % 99,
        kind: 3,
    }
}

fn document(count: usize) -> Document {
    let mut doc = Document::new(old::schema());
    let records = doc.alloc_array(&(0..count as u32).map(record).collect::<Vec<_>>());
    doc.set_root(records);
    doc
}

pub fn run() -> Outcome {
    let doc = document(RECORDS);
    let ours = doc.get(doc.root::<[old::Record]>()?)?;
    let plain: &[u8] = dna_runtime::bytemuck::cast_slice(ours);
    let convert = |&old::Record { id, position, velocity, color, mass, flags, age, kind }| peers::Old {
        id,
        position,
        velocity,
        color,
        mass,
        flags,
        age,
        kind,
    };
    let theirs: Vec<_> = ours.iter().map(convert).collect();
    let messages = peers::Messages { records: theirs.iter().map(Into::into).collect() };

    let [_, copy, save, ..] = race(
        "Save 1,000,000 records of 64 bytes to memory",
        ROUNDS,
        [
            ("a copy into huge pages", &mut || huge_page_copy(plain)),
            ("a copy into fresh memory", &mut || time(|| black_box(plain).to_vec())),
            ("dna-runtime, with checksums", &mut || time(|| doc.to_bytes().unwrap())),
            ("savefile", &mut || time(|| savefile::save_to_mem(0, &theirs).unwrap())),
            ("rkyv", &mut || time(|| rkyv::to_bytes::<RkyvError>(&theirs).unwrap())),
            ("prost", &mut || time(|| messages.encode_to_vec())),
        ],
    );
    at_most("save over a copy", save / copy, 1.3);

    let (bytes, savefile, prost) =
        (doc.to_bytes()?, savefile::save_to_mem(0, &theirs)?, messages.encode_to_vec());
    let rkyv = rkyv::to_bytes::<RkyvError>(&theirs)?;
    let [_, copy, load, ..] = race(
        "Load them from memory, into memory of their own",
        ROUNDS,
        [
            ("a copy into huge pages", &mut || huge_page_copy(plain)),
            ("a copy into fresh memory", &mut || time(|| black_box(plain).to_vec())),
            ("dna-runtime, with checksums", &mut || time(|| load::<old::Record>(&bytes, old::schema()))),
            ("savefile", &mut || time(|| savefile::load_from_mem::<Vec<peers::Old>>(&savefile, 0).unwrap())),
            ("rkyv", &mut || time(|| rkyv::from_bytes::<Vec<peers::Old>, RkyvError>(&rkyv).unwrap())),
            ("prost", &mut || time(|| peers::Messages::decode(&prost[..]).unwrap())),
        ],
    );
    at_most("load over a copy", load / copy, 1.3);

    let [theirs, ours] = race(
        "Load them with one member widened, one removed and one added",
        ROUNDS,
        [
            ("savefile", &mut || time(|| savefile::load_from_mem::<Vec<peers::New>>(&savefile, 1).unwrap())),
            ("dna-runtime, keeping the removed one", &mut || {
                time(|| self::load::<new::Record>(&bytes, new::schema()))
            }),
        ],
    );
    at_most("changed layout over savefile", ours / theirs, 1.0);

    let few = document(10).to_bytes()?;
    let [few, many] = race(
        "A borrowed view",
        101,
        [("10 records", &mut || view(&few)), ("1,000,000 records", &mut || view(&bytes))],
    );
    at_most("many records over few", many / few, 1.5);
    linked()?;
    undo()
}

fn load<T: dna_runtime::Element>(bytes: &[u8], schema: dna_runtime::Schema) -> Document {
    let doc = Document::from_bytes(bytes, schema).unwrap();
    // Conversion happens on first use, so that is part of loading.
    assert_eq!(doc.get(doc.root::<[T]>().unwrap()).unwrap().len(), RECORDS);
    doc
}

fn view(bytes: &[u8]) -> f64 {
    time(|| {
        let view = DocumentView::new(bytes, old::schema()).unwrap();
        view.get(view.root::<[old::Record]>().unwrap()).unwrap().last().map(|record| record.id)
    })
}

/// Builds a list of this many blocks, saves it, loads it and walks it.
pub fn round_trip_list(count: u64) -> Outcome {
    let mut doc = Document::new(old::schema());
    let head = doc.alloc(old::ListBase::default());
    for value in 0..count {
        let node = doc.alloc(old::Node { next: Ptr::NULL, prev: Ptr::NULL, value });
        doc.list_mut(head, |head| head).push_back(node)?;
    }
    let doc = Document::from_bytes(&doc.to_bytes()?, old::schema())?;
    let sum = doc
        .list::<old::Node>(doc.get(head)?)
        .map(|node| Ok(doc.get(node?)?.value))
        .sum::<dna_runtime::Result<u64>>()?;
    assert_eq!(sum, count * (count - 1) / 2);
    Ok(())
}

fn linked() -> Outcome {
    let child = |count: &str| crate::child("list", count.as_ref());
    let (mut small, mut large) = (child("100000")?, child("1000000")?);
    let [few, many] = race(
        "Build, save, load and walk a list of small blocks, whole process",
        5,
        [
            ("100,000 blocks", &mut || crate::measure::process(&mut small)),
            ("1,000,000 blocks", &mut || crate::measure::process(&mut large)),
        ],
    );
    at_most("time for ten times the blocks", many / few, 12.0);
    let (few, many) = (peak_memory(&small)?, peak_memory(&large)?);
    at_most(&format!("memory for ten times the blocks ({:.0} MB)", many / 1e6), many / few, 12.0);
    Ok(())
}

fn undo() -> Outcome {
    let mut doc = Document::new(old::schema());
    let node = |value| old::Node { next: Ptr::NULL, prev: Ptr::NULL, value };
    let nodes: Vec<_> = (0..RECORDS as u64).map(|value| doc.alloc(node(value))).collect();
    doc.set_root(nodes[0]);
    let doc = std::cell::RefCell::new(doc);
    let mut edited = nodes.iter().step_by(7_919).cycle();
    let [save, undo] = race(
        "Undo among 1,000,000 blocks",
        ROUNDS,
        [
            ("a save to memory", &mut || time(|| doc.borrow().to_bytes().unwrap())),
            ("a checkpoint, one edit and a restore", &mut || {
                let (doc, &node) = (&mut *doc.borrow_mut(), edited.next().unwrap());
                time(|| {
                    let before = doc.checkpoint();
                    doc.get_mut(node).unwrap().value += 1;
                    doc.restore(&before).unwrap();
                })
            }),
        ],
    );
    at_most("undo over a save", undo / save, 0.01);
    Ok(())
}
