//! Writes small .blend files, sharing no container code with the reader under test.

use dna_runtime::sdna::Struct;
use dna_runtime::{Endian, PointerSize, Schema};
use makesdna::{Builder, Target};

pub(crate) const HEADER: &str = "
struct Link { struct Link *next, *prev; };
struct ListBase { void *first, *last; };
struct ID { void *next, *prev; char name[24]; };
struct Object {
  ID id; struct Object *parent; void *data; float *weights; struct ID **mat; char *note; ListBase modifiers;
  float loc[3]; short flag; char tint, _pad;
};
struct Modifier { struct Modifier *next, *prev; char name[4]; int level; };
struct MVert { float co[3]; short no[2]; };
struct Mesh { ID id; struct MVert *mvert; int totvert, spare; };";

/// The form of a file's headers.
#[derive(Clone, Copy, Debug)]
pub struct Flavour {
    /// From 500, the file has the new header.
    pub version: u32,
    /// The size of its addresses.
    pub pointer_size: PointerSize,
    /// Its byte order.
    pub endian: Endian,
}

/// Every header, pointer size and byte order.
pub const FLAVOURS: [Flavour; 5] = [
    Flavour { version: 180, pointer_size: PointerSize::Four, endian: Endian::Little },
    Flavour { version: 242, pointer_size: PointerSize::Four, endian: Endian::Big },
    Flavour { version: 279, pointer_size: PointerSize::Eight, endian: Endian::Big },
    Flavour { version: 304, pointer_size: PointerSize::Eight, endian: Endian::Little },
    Flavour { version: 500, pointer_size: PointerSize::Eight, endian: Endian::Little },
];

/// A member's value.
#[derive(Clone, Copy)]
enum Field<'a> {
    Int(u64),
    Floats(&'a [f32]),
    Text(&'a str),
}

struct Writer {
    flavour: Flavour,
    schema: Schema,
    out: Vec<u8>,
}

impl Writer {
    fn int(&self, value: u64, len: usize) -> Vec<u8> {
        if self.flavour.endian == Endian::Big {
            value.to_be_bytes()[8 - len..].into()
        } else {
            value.to_le_bytes()[..len].into()
        }
    }

    fn floats(&self, values: &[f32]) -> Vec<u8> {
        values.iter().flat_map(|value| self.int(value.to_bits().into(), 4)).collect()
    }

    fn block(&mut self, code: &str, address: u64, index: usize, count: usize, payload: &[u8]) {
        let (len, index, count) = (payload.len() as u64, index as u64, count as u64);
        let fields = match self.flavour.version {
            500.. => [(index, 4), (address, 8), (len, 8), (count, 8)],
            _ => [(len, 4), (address, self.flavour.pointer_size.bytes()), (index, 4), (count, 4)],
        };
        let code =
            if self.flavour.endian == Endian::Big { format!("{code:\0>4}") } else { format!("{code:\0<4}") };
        let head: Vec<_> = fields.into_iter().flat_map(|(value, len)| self.int(value, len)).collect();
        self.out.extend([code.as_bytes(), &head, payload].concat());
    }

    fn record(&self, ty: Struct<'_>, fields: &[(&str, Field<'_>)]) -> Vec<u8> {
        let mut bytes = vec![0; ty.size()];
        for (path, value) in fields {
            let (mut owner, mut offset, mut size) = (ty, 0, 0);
            for name in path.split('.') {
                let member = owner.require_member(name).unwrap();
                (owner, offset, size) =
                    (member.embedded().unwrap_or(owner), offset + member.offset(), member.size());
            }
            let encoded = match *value {
                Field::Int(value) => self.int(value, size),
                Field::Floats(values) => self.floats(values),
                Field::Text(text) => text.into(),
            };
            bytes[offset..][..encoded.len()].copy_from_slice(&encoded);
        }
        bytes
    }

    fn structs(&mut self, code: &str, address: u64, name: &str, records: &[&[(&str, Field<'_>)]]) {
        let schema = self.schema.clone();
        let ty = schema.require_struct(name).unwrap();
        let payload: Vec<_> = records.iter().flat_map(|fields| self.record(ty, fields)).collect();
        self.block(code, address, ty.id().index(), records.len(), &payload);
    }
}

/// Two objects and two meshes. Both meshes keep their vertices at the same address, `Cube` has a dangling
/// parent, and the list of `Loop` loops.
pub fn sample(flavour: Flavour) -> Vec<u8> {
    use Field::{Floats, Int, Text};
    let mut target = Target::host();
    (target.pointer_size, target.endian) = (flavour.pointer_size, flavour.endian);
    let dna = Builder::new()
        .target(target)
        .blender("3.6".parse().unwrap())
        .header_text("a.h", HEADER)
        .load()
        .unwrap();
    let (width, order) = (
        if flavour.pointer_size == PointerSize::Four { '_' } else { '-' },
        if flavour.endian == Endian::Big { 'V' } else { 'v' },
    );
    let header = match flavour.version {
        version @ 500.. => format!("BLENDER17-01v{version:04}"),
        version => format!("BLENDER{width}{order}{version}"),
    };
    let mut w = Writer { flavour, schema: dna.schema().clone(), out: header.into() };
    // With 8-byte pointers the two meshes differ only in bits that narrowing would drop.
    let (near, far) =
        (0x2000, if flavour.pointer_size == PointerSize::Eight { 0x2000 + (1 << 40) } else { 0x3000 });

    w.block("REND", 0x1000, 0, 1, &[0; 4]);
    w.structs(
        "OB",
        0x1000,
        "Object",
        &[&[
            ("id.name", Text("OBCube\0junk")),
            ("parent", Int(0xdead)),
            ("data", Int(far)),
            ("weights", Int(0x10)),
            ("mat", Int(0x20)),
            ("note", Int(0x30)),
            ("modifiers.first", Int(0x40)),
            ("modifiers.last", Int(0x50)),
            ("loc", Floats(&[0.1, 2.0, 3.0])),
            ("flag", Int(0xfffe)),
            ("tint", Int(51)),
            ("_pad", Int(0xaa)),
        ]],
    );
    w.block("DATA", 0x10, 0, 1, &w.floats(&[0.5, 1.5]));
    w.block(
        "DATA",
        0x20,
        0,
        1,
        &[near, 0].map(|address| w.int(address, flavour.pointer_size.bytes())).concat(),
    );
    // An odd length leaves every later payload unaligned.
    w.block("DATA", 0x30, 0, 1, b"h\xc3\xa9llo\0xy");
    w.structs("DATA", 0x40, "Modifier", &[&[("next", Int(0x50)), ("name", Text("Sub")), ("level", Int(2))]]);
    w.structs("DATA", 0x50, "Modifier", &[&[("prev", Int(0x40)), ("name", Text("Bend")), ("level", Int(3))]]);
    w.structs(
        "OB",
        0x1100,
        "Object",
        &[&[("id.name", Text("OBLoop")), ("parent", Int(0x1000)), ("modifiers.first", Int(0x40))]],
    );
    w.structs("DATA", 0x40, "Modifier", &[&[("next", Int(0x40))]]);
    w.structs(
        "ME",
        near,
        "Mesh",
        &[&[("id.name", Text("MENear")), ("mvert", Int(0x10)), ("totvert", Int(1))]],
    );
    w.structs("DATA", 0x10, "MVert", &[&[("co", Floats(&[1.0, 1.0, 1.0]))]]);
    w.structs("ME", far, "Mesh", &[&[("id.name", Text("MEFar")), ("mvert", Int(0x10)), ("totvert", Int(2))]]);
    w.structs(
        "DATA",
        0x10,
        "MVert",
        &[&[("co", Floats(&[2.0, 2.0, 2.0]))], &[("co", Floats(&[3.0, 4.0, 5.0]))]],
    );
    w.block("DNA1", 0, 0, 1, &dna.schema().to_bytes());
    let end = w.out.len();
    w.block("ENDB", 0, 0, 0, &[]);
    w.out.truncate(if flavour.version <= 225 { end + 8 } else { usize::MAX });
    w.out
}
