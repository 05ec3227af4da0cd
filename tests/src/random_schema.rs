//! Random versions of one struct, for property tests.

use std::fmt::Write;

use dna_runtime::{Endian, PointerSize, Schema};
use makesdna::{Builder, Target};
use proptest::prelude::*;

/// The types that a member can have. The last is valid only in `Outer`.
pub const TYPES: [&str; 13] =
    ["u8", "i8", "u16", "i16", "u32", "i32", "f32", "f64", "u64", "i64", "c_char", "Ptr<Outer>", "Inner"];

/// One member. Members with the same `id` are versions of each other.
#[derive(Clone, Debug)]
pub struct Member {
    /// It is stored as `m<id>`.
    pub id: usize,
    /// A position in [`TYPES`].
    pub ty: usize,
    /// Outermost first.
    pub dimensions: Vec<usize>,
    /// Whether its current name differs from its stored one.
    pub renamed: bool,
}

/// The members of `Inner` and of `Outer`, and their target.
#[derive(Clone, Debug)]
pub struct Version {
    /// `Inner`, then `Outer`.
    pub structs: [Vec<Member>; 2],
    /// Whether the structs are packed.
    pub packed: bool,
    /// The size of a pointer.
    pub pointer_size: PointerSize,
    /// The byte order.
    pub endian: Endian,
}

fn members(types: usize) -> impl Strategy<Value = Vec<Member>> {
    let shape = prop_oneof![3 => Just(Vec::new()), 2 => prop::collection::vec(1..6_usize, 1..=3)];
    // Half keep the type that their id suggests, so that versions have much in common.
    let member = (any::<bool>(), 0..types, shape, any::<bool>());
    let ids = prop::sample::subsequence((0..types).collect::<Vec<_>>(), 1..types).prop_shuffle();
    (ids, prop::collection::vec(member, types)).prop_map(|(ids, members)| {
        let members = ids.into_iter().zip(members);
        members
            .map(|(id, (usual, ty, dimensions, renamed))| Member {
                id,
                ty: if usual { id } else { ty },
                dimensions,
                renamed,
            })
            .collect()
    })
}

/// Any version.
pub fn version() -> impl Strategy<Value = Version> {
    let target = (
        prop::sample::select(&[PointerSize::Four, PointerSize::Eight]),
        prop::sample::select(&[Endian::Little, Endian::Big]),
    );
    (members(TYPES.len() - 1), members(TYPES.len()), prop::bool::weighted(0.2), target).prop_map(
        |(inner, outer, packed, (pointer_size, endian))| Version {
            structs: [inner, outer],
            packed,
            pointer_size,
            endian,
        },
    )
}

impl Version {
    /// As a Rust header. Each number's default is its `id` plus one.
    pub fn header(&self) -> String {
        let mut text = String::new();
        for (name, members) in ["Inner", "Outer"].into_iter().zip(&self.structs) {
            writeln!(text, "#[repr(C{})] pub struct {name} {{", if self.packed { ", packed" } else { "" })
                .unwrap();
            for Member { id, ty, dimensions, renamed } in members {
                let default = if *ty < 10 { format!(", default = {}", id + 1) } else { String::new() };
                let ty = dimensions
                    .iter()
                    .rev()
                    .fold(TYPES[*ty].to_owned(), |inner, len| format!("[{inner}; {len}]"));
                writeln!(
                    text,
                    "#[dna(stored_as = \"m{id}\"{default})] pub {}{id}: {ty},",
                    if *renamed { "new" } else { "m" }
                )
                .unwrap();
            }
            text += "}\n";
        }
        text
    }

    /// Its tables.
    pub fn schema(&self) -> Schema {
        let mut target = Target::host();
        (target.pointer_size, target.endian) = (self.pointer_size, self.endian);
        Builder::new().target(target).header_text("random.rs", self.header()).load().unwrap().schema().clone()
    }
}
