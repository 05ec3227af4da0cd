//! Writes small .blend and .bullet files, sharing no container code with the reader under test.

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

    fn new(flavour: Flavour, header: &str, magic: &str) -> Self {
        let mut target = Target::host();
        (target.pointer_size, target.endian) = (flavour.pointer_size, flavour.endian);
        let dna = Builder::new()
            .target(target)
            .blender("3.6".parse().unwrap())
            .header_text("a.h", header)
            .load()
            .unwrap();
        let (width, order) = (
            if flavour.pointer_size == PointerSize::Four { '_' } else { '-' },
            if flavour.endian == Endian::Big { 'V' } else { 'v' },
        );
        let start = match flavour.version {
            version @ 500.. => format!("{magic}17-01v{version:04}"),
            version => format!("{magic}{width}{order}{version}"),
        };
        Self { flavour, schema: dna.schema().clone(), out: start.into() }
    }

    fn finish(mut self) -> Vec<u8> {
        self.block("DNA1", 0, 0, 1, &self.schema.to_bytes());
        let end = self.out.len();
        self.block("ENDB", 0, 0, 0, &[]);
        self.out.truncate(if self.flavour.version <= 225 { end + 8 } else { usize::MAX });
        self.out
    }
}

/// Two objects and two meshes. Both meshes keep their vertices at the same address, `Cube` has a dangling
/// parent, and the list of `Loop` loops.
pub fn sample(flavour: Flavour) -> Vec<u8> {
    use Field::{Floats, Int, Text};
    let mut w = Writer::new(flavour, HEADER, "BLENDER");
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
    w.finish()
}

const SHOT: &str = "
struct Link { struct Link *next, *prev; };
struct ListBase { void *first, *last; };
struct IDPropertyData { void *pointer; ListBase group; int val, val2; };
struct IDProperty { struct IDProperty *next, *prev; char type, subtype, name[14]; int len, totallen; IDPropertyData data; };
struct ID { struct Library *lib; struct IDProperty *properties; char name[24]; int flag, spare; };
struct Library { ID id; char name[24]; };
struct RenderData { int sfra, efra; };
struct Scene { ID id; RenderData r; };
struct ChannelDriver { char expression[8]; };
struct PackedFile { int size, seek; void *data; };
struct ModifierData { struct ModifierData *next, *prev; char name[8]; };
struct CacheModifierData { ModifierData modifier; int frame, spare; };
struct Object { ID id; int type, spare; struct Object *parent; void *data; struct ChannelDriver *driver; ListBase modifiers; };
struct MFloatProperty { float f; };
struct CustomDataLayer { char name[8]; void *data; };
struct CustomData { int totlayer, spare; struct CustomDataLayer *layers; };
struct Mesh { ID id; int totvert, spare; CustomData vdata; };
struct bNodeTree { ID id; };
struct Material { ID id; struct bNodeTree *nodetree; struct PackedFile *packedfile; };";

/// A film's shot, with what has a meaning to Blender: properties, shared arrays, an embedded ID and linked data.
pub fn shot(flavour: Flavour) -> Vec<u8> {
    use Field::{Floats, Int, Text};
    let mut w = Writer::new(flavour, SHOT, "BLENDER");
    w.block("REND", 0, 0, 1, &[&w.int(101, 4)[..], &w.int(148, 4), b"sh010", &[0; 19]].concat());
    w.structs(
        "SC",
        0x1000,
        "Scene",
        &[&[("id.name", Text("SCsh010")), ("r.sfra", Int(101)), ("r.efra", Int(148))]],
    );
    let object =
        |name, data| [("id.name", Text(name)), ("type", Int(1)), ("data", Int(data)), ("driver", Int(0x10))];
    w.structs(
        "OB",
        0x1100,
        "Object",
        &[&[&object("OBCrate", 0x1300)[..], &[("id.properties", Int(0x20))]].concat()],
    );
    w.structs("DATA", 0x10, "ChannelDriver", &[&[("expression", Text("a + 1"))]]);
    let group =
        [("type", Int(6)), ("len", Int(1)), ("data.group.first", Int(0x30)), ("data.group.last", Int(0x30))];
    w.structs("DATA", 0x20, "IDProperty", &[&group]);
    w.structs(
        "DATA",
        0x30,
        "IDProperty",
        &[&[("name", Text("status")), ("len", Int(9)), ("data.pointer", Int(0x40))]],
    );
    w.block("DATA", 0x40, 0, 1, b"blocking\0xyz");
    let modifiers = [("modifiers.first", Int(0x20)), ("modifiers.last", Int(0x20))];
    w.structs("OB", 0x1200, "Object", &[&[&object("OBFlag", 0x1700)[..], &modifiers].concat()]);
    w.structs("DATA", 0x10, "ChannelDriver", &[&[("expression", Text("a * 2"))]]);
    w.structs("DATA", 0x20, "CacheModifierData", &[&[("modifier.name", Text("Cache")), ("frame", Int(4))]]);
    for (address, name) in [(0x1300, "MEGround"), (0x1400, "MERock")] {
        let mesh = [
            ("id.name", Text(name)),
            ("totvert", Int(2)),
            ("vdata.totlayer", Int(2)),
            ("vdata.layers", Int(0x10)),
        ];
        w.structs("ME", address, "Mesh", &[&mesh]);
        let layers = ["wet", "copy"].map(|name| [("name", Text(name)), ("data", Int(0x20))]);
        w.structs("DATA", 0x10, "CustomDataLayer", &[&layers[0], &layers[1]]);
        if name == "MERock" {
            w.block("DATA", 0x20, 0, 1, &w.floats(&[3.0, 4.0]));
        } else {
            // Only the later of the two counts.
            w.structs("DATA", 0x20, "MFloatProperty", &[&[], &[]]);
            w.structs("DATA", 0x20, "MFloatProperty", &[&[("f", Floats(&[1.0]))], &[("f", Floats(&[2.0]))]]);
        }
    }
    w.structs(
        "MA",
        0x1500,
        "Material",
        &[&[("id.name", Text("MAWood")), ("nodetree", Int(0x10)), ("packedfile", Int(0x20))]],
    );
    w.structs("DATA", 0x10, "bNodeTree", &[&[("id.name", Text("NTShader Nodetree"))]]);
    w.structs("DATA", 0x20, "PackedFile", &[&[("size", Int(3)), ("data", Int(0x30))]]);
    w.block("DATA", 0x30, 0, 1, b"PNGx");
    w.structs("LI", 0x1600, "Library", &[&[("id.name", Text("LIfox.blend")), ("name", Text("//fox.blend"))]]);
    w.structs("ID", 0x1700, "ID", &[&[("name", Text("MEfox"))]]);
    w.finish()
}

const FILM: &str = "
struct Link { struct Link *next, *prev; };
struct ListBase { void *first, *last; };
struct ID { struct Library *lib; char name[24]; int flag, spare; };
struct PackedFile { int size, seek; void *data; };
struct Library { ID id; char name[256]; };
struct Image { ID id; char name[256]; struct PackedFile *packedfile; int source, spare; };
struct Material { ID id; struct ID *uses; };";

/// A file with a material for each name, which uses an image with this path, or the material `NAME@LIBRARY`. An image
/// whose path starts with `packed:` has its path as its contents.
pub fn with_paths(materials: &[(&str, &str)]) -> Vec<u8> {
    use Field::{Int, Text};
    let mut w = Writer::new(FLAVOURS[3], FILM, "BLENDER");
    let rows = || materials.iter().zip((0x1000..).step_by(0x100));
    for (&(name, path), address) in rows() {
        let material = format!("MA{name}");
        let fields = [("id.name", Text(&material)), ("id.flag", Int(0x200)), ("uses", Int(address + 0x10))];
        w.structs("MA", address, "Material", &[&fields]);
        if !path.contains('@') {
            let (packed, name) = (path.strip_prefix("packed:"), format!("IM{name}"));
            let pointer = Int(packed.map_or(0, |_| 0x10));
            let fields = [
                ("id.name", Text(&name)),
                ("name", Text(packed.unwrap_or(path))),
                ("source", Int(1)),
                ("packedfile", pointer),
            ];
            w.structs("IM", address + 0x10, "Image", &[&fields]);
            if let Some(contents) = packed {
                w.structs(
                    "DATA",
                    0x10,
                    "PackedFile",
                    &[&[("size", Int(contents.len() as u64)), ("data", Int(0x20))]],
                );
                w.block("DATA", 0x20, 0, 1, format!("{contents}xy").as_bytes());
            }
        }
    }
    for ((name, path), address) in rows().filter_map(|(row, address)| Some((row.1.split_once('@')?, address)))
    {
        let library = format!("LI{}", path.rsplit('/').next().unwrap());
        w.structs("LI", address + 0x20, "Library", &[&[("id.name", Text(&library)), ("name", Text(path))]]);
        w.structs("ID", address + 0x10, "ID", &[&[("name", Text(&format!("MA{name}")))]]);
    }
    // One pixel above another.
    w.block("TEST", 0x30, 0, 1, &[&w.int(1, 4)[..], &w.int(2, 4), b"downup!!"].concat());
    w.finish()
}

const PHYSICS: &str = "
struct Shape { float m_radius; int m_shapeType; };
struct ListBase { void *first, *last; };
struct SoftBodyMaterialData { float m_stiffness, m_rest[3]; };
struct Collider { char *m_name; void *m_shape; };
struct Body { Collider m_base; float m_mass, m_spare; struct SoftBodyMaterialData **m_materials; };";

/// A .bullet with two bodies, of which the second is longer than its struct. Bullet 2.76 gave its tables no header.
pub fn bullet(flavour: Flavour, has_bare_tables: bool) -> Vec<u8> {
    use Field::{Floats, Int};
    let mut w = Writer::new(Flavour { version: 289, ..flavour }, PHYSICS, "BULLETf");
    let schema = w.schema.clone();
    let [body, material] = ["Body", "SoftBodyMaterialData"].map(|name| schema.require_struct(name).unwrap());
    let fields = [
        ("m_base.m_shape", Int(1)),
        ("m_base.m_name", Int(3)),
        ("m_mass", Floats(&[2.0])),
        ("m_materials", Int(4)),
    ];
    w.structs("SHAP", 1, "Shape", &[&[("m_radius", Floats(&[0.5]))]]);
    w.block("ARAY", 3, u32::MAX as usize, 8, b"ground\0\0");
    w.structs("SBMT", 5, "SoftBodyMaterialData", &[&[("m_stiffness", Floats(&[0.25]))]]);
    w.structs("RBDY", 2, "Body", &[&fields]);
    w.block("ARAY", 4, material.id().index(), 1, &w.int(5, flavour.pointer_size.bytes()));
    w.block("RBDY", 6, body.id().index(), 1, &[w.record(body, &fields[..1]), vec![0; 8]].concat());
    if has_bare_tables {
        w.out.extend(schema.to_bytes())
    } else {
        w.block("DNA1", 0, u32::MAX as usize, 1, &schema.to_bytes())
    }
    w.out
}
