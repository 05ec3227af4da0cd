//! `#[derive(Dna)]` beside postcard, bitcode, rkyv, bilrost and prost.

mod data;
mod protobuf;

use std::hint::black_box;

use dna_runtime::{Dna, from_slice, to_vec};
use rkyv::api::high::{HighDeserializer, HighSerializer, HighValidator};
use rkyv::rancor::Error;
use rkyv::ser::allocator::ArenaHandle;
use rkyv::util::AlignedVec;

use crate::Outcome;
use crate::measure::{at_most, race, time};

const ROUNDS: usize = 41;

/// What all the contestants but prost can take.
trait Stored:
    Dna
    + PartialEq
    + serde::Serialize
    + serde::de::DeserializeOwned
    + bitcode::Encode
    + bitcode::DecodeOwned
    + bilrost::OwnedMessage
    + for<'a> rkyv::Serialize<HighSerializer<AlignedVec, ArenaHandle<'a>, Error>>
    + rkyv::Archive<
        Archived: rkyv::Deserialize<Self, HighDeserializer<Error>>
                      + for<'a> rkyv::bytecheck::CheckBytes<HighValidator<'a, Error>>,
    >
{
}

impl Stored for data::Log {}
impl Stored for data::Mesh {}
impl Stored for data::Game {}
impl Stored for data::Settings {}

/// The seconds that one of `calls` calls takes.
fn each<T>(calls: u32, mut call: impl FnMut() -> T) -> f64 {
    if calls == 1 {
        time(call)
    } else {
        time(|| (0..calls).for_each(|_| drop(black_box(call())))) / f64::from(calls)
    }
}

/// Returns the times for saving and loading: postcard's, ours, bitcode's, rkyv's, bilrost's and prost's.
fn contest<T: Stored, P: prost::Message + Default>(
    title: &str,
    value: &T,
    message: &P,
    calls: u32,
) -> Outcome<[[f64; 6]; 2]> {
    let saving = race(
        &format!("{title}: save"),
        ROUNDS,
        [
            ("postcard", &mut || each(calls, || postcard::to_allocvec(black_box(value)).unwrap())),
            ("dna-runtime", &mut || each(calls, || to_vec(black_box(value)).unwrap())),
            ("bitcode", &mut || each(calls, || bitcode::encode(black_box(value)))),
            ("rkyv", &mut || each(calls, || rkyv::to_bytes::<Error>(black_box(value)).unwrap())),
            ("bilrost", &mut || each(calls, || black_box(value).encode_contiguous().into_vec())),
            ("prost", &mut || each(calls, || black_box(message).encode_to_vec())),
        ],
    );
    let (postcard, ours, bitcode) = (postcard::to_allocvec(value)?, to_vec(value)?, bitcode::encode(value));
    let (rkyv, bilrost, prost) =
        (rkyv::to_bytes::<Error>(value)?, value.encode_to_vec(), message.encode_to_vec());
    if from_slice::<T>(&ours)? != *value {
        return Err(format!("{title} does not load as it was saved").into());
    }
    let loading = race(
        &format!("{title}: load"),
        ROUNDS,
        [
            ("postcard", &mut || each(calls, || postcard::from_bytes::<T>(black_box(&postcard)).unwrap())),
            ("dna-runtime", &mut || each(calls, || from_slice::<T>(black_box(&ours)).unwrap())),
            ("bitcode", &mut || each(calls, || bitcode::decode::<T>(black_box(&bitcode)).unwrap())),
            ("rkyv", &mut || each(calls, || rkyv::from_bytes::<T, Error>(black_box(&rkyv)).unwrap())),
            ("bilrost", &mut || each(calls, || T::decode(black_box(&bilrost[..])).unwrap())),
            ("prost", &mut || each(calls, || P::decode(black_box(&prost[..])).unwrap())),
        ],
    );
    let sizes = [postcard.len(), ours.len(), bitcode.len(), rkyv.len(), bilrost.len(), prost.len()];
    println!("  bytes, in the same order: {sizes:?}");
    if calls == 1 {
        at_most("bytes over postcard's", ours.len() as f64 / postcard.len() as f64, 1.6);
        for (job, [postcard, ours, _, _, bilrost, prost]) in [("save", saving), ("load", loading)] {
            at_most(&format!("{job} over postcard"), ours / postcard, 1.0);
            at_most(&format!("{job} over the faster of bilrost and prost"), ours / bilrost.min(prost), 1.0);
        }
    }
    Ok([saving, loading])
}

/// `New` has widened, added and removed fields. `Old` lacks some, and keeps them in a `Rest`.
fn changed<T: Dna, New: Dna, Old: Dna>(title: &str, value: &T) -> Outcome {
    let bytes = to_vec(value)?;
    let [same, new, old] = race(
        &format!("{title}: load in another version"),
        ROUNDS,
        [
            ("the same", &mut || time(|| from_slice::<T>(&bytes).unwrap())),
            ("a newer one", &mut || time(|| from_slice::<New>(&bytes).unwrap())),
            ("an older one, with a Rest", &mut || time(|| from_slice::<Old>(&bytes).unwrap())),
        ],
    );
    at_most("a newer one over the same", new / same, 1.5);
    at_most("an older one over the same", old / same, 1.5);
    let kept: Old = from_slice(&bytes)?;
    let [same, old] = race(
        &format!("{title}: save again"),
        ROUNDS,
        [
            ("the same", &mut || time(|| to_vec(value).unwrap())),
            ("the older one", &mut || time(|| to_vec(&kept).unwrap())),
        ],
    );
    at_most("the older one over the same", old / same, 1.5);
    Ok(())
}

pub fn run() -> Outcome {
    let (log, mesh, game, settings) = (data::log(), data::mesh(), data::game(), data::settings());
    contest("10,000 log lines", &log, &protobuf::Log::from(&log), 1)?;
    changed::<_, data::new::Log, data::old::Log>("10,000 log lines", &log)?;
    contest("A mesh of 125,000 triangles", &mesh, &protobuf::Mesh::from(&mesh), 1)?;
    changed::<_, data::new::Mesh, data::old::Mesh>("The mesh", &mesh)?;
    contest("A game save of 5,000 entities", &game, &protobuf::Game::from(&game), 1)?;
    changed::<_, data::new::Game, data::old::Game>("The game save", &game)?;
    let [saving, loading] = contest("Settings", &settings, &protobuf::Settings::from(&settings), 1000)?;
    at_most("microseconds, the slower way", saving[1].max(loading[1]) * 1e6, 5.0);
    Ok(())
}
