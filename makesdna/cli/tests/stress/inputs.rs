//! Files that no header could give, put together byte by byte.

use std::ops::Range;

use dna_headers::dna::VmdBoneFrame;
use dna_headers::vmd::Motion;

pub const RUST_STRUCT: &str = "#[repr(C)]\npub struct A { pub a: i32 }\n";

/// `template` once for each number, with `@` as the number and `^` as the one before it.
pub fn lines(template: &str, numbers: Range<i32>) -> String {
    numbers
        .map(|number| {
            template.replace('@', &number.to_string()).replace('^', &(number - 1).to_string()) + "\n"
        })
        .collect()
}

/// A struct's name and size, and the type and declarator of each member.
pub type Struct = (String, u16, Vec<(String, String)>);

pub fn declare(name: &str, size: u16, members: &[(&str, &str)]) -> Struct {
    (name.into(), size, members.iter().map(|&(ty, name)| (ty.into(), name.into())).collect())
}

/// The index of the first struct that a file adds.
pub const FIRST: u32 = 2;

pub fn block(code: &[u8; 4], address: u64, index: u32, count: u32, data: &[u8]) -> Vec<u8> {
    [
        code,
        &(data.len() as u32).to_le_bytes()[..],
        &address.to_le_bytes(),
        &index.to_le_bytes(),
        &count.to_le_bytes(),
        data,
    ]
    .concat()
}

pub fn blend(own: &[Struct], blocks: &[u8]) -> Vec<u8> {
    let list = declare("ListBase", 16, &[("void", "*first"), ("void", "*last")]);
    let id = declare("ID", 88, &[("void", "*next"), ("void", "*prev"), ("char", "name[72]")]);
    let structs = [&[list, id], own].concat();
    let mut types = vec![("char", 1), ("int", 4), ("float", 4), ("void", 0)];
    types.extend(structs.iter().map(|entry| (&*entry.0, entry.1)));
    let (mut names, mut words) = (Vec::new(), Vec::new());
    let position = |name: &str| types.iter().position(|ty| ty.0 == name).unwrap() as u16;
    for (name, _, members) in &structs {
        words.extend([position(name), members.len() as u16]);
        for (ty, declarator) in members {
            words.extend([position(ty), names.len() as u16]);
            names.push(declarator.as_str());
        }
    }
    let shorts = |words: &[u16]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    let counted = |count: usize, bytes: Vec<u8>| [(count as u32).to_le_bytes().into(), bytes].concat();
    let texts = |texts: &[&str]| counted(texts.len(), (texts.join("\0") + "\0").into());
    let (type_names, sizes): (Vec<_>, Vec<_>) = types.iter().copied().unzip();
    let sections = [
        ("NAME", texts(&names)),
        ("TYPE", texts(&type_names)),
        ("TLEN", shorts(&sizes)),
        ("STRC", counted(structs.len(), shorts(&words))),
    ];
    let mut tables = b"SDNA".to_vec();
    for (code, bytes) in sections {
        tables.extend([code.as_bytes(), &bytes].concat());
        tables.resize(tables.len().next_multiple_of(4), 0);
    }
    [b"BLENDER-v300", blocks, &block(b"DNA1", 1, 0, 1, &tables), &block(b"ENDB", 0, 0, 0, &[])].concat()
}

pub fn id(name: &str) -> Vec<u8> {
    [&[0; 16], name.as_bytes(), &vec![0; 72 - name.len()]].concat()
}

pub fn mesh(vertices: u32) -> Vec<u8> {
    let structs = [
        declare("MVert", 16, &[("float", "co[3]"), ("int", "flag")]),
        declare("Mesh", 96, &[("ID", "id"), ("MVert", "*mvert")]),
    ];
    let owner = block(b"ME\0\0", 4096, FIRST + 1, 1, &[id("MEa"), 8192_u64.to_le_bytes().into()].concat());
    blend(
        &structs,
        &[owner, block(b"DATA", 8192, FIRST, vertices, &vec![0; 16 * vertices as usize])].concat(),
    )
}

/// `count` values of a one-byte struct that is embedded `depth` deep.
pub fn nested(declarator: &str, depth: u32, count: u32) -> Vec<u8> {
    let mut structs = vec![declare("S0", 1, &[("char", "a")])];
    structs.extend(
        (0..depth).map(|level| declare(&format!("S{}", level + 1), 1, &[(&format!("S{level}"), declarator)])),
    );
    blend(&structs, &block(b"GLOB", 4096, FIRST + depth, count, &vec![0; count as usize]))
}

pub fn bones(keys: impl IntoIterator<Item = (String, u32)>) -> Vec<u8> {
    let mut motion = Motion::default();
    let encoding = motion.encoding;
    motion.bones.extend(
        keys.into_iter().map(|(name, frame)| VmdBoneFrame::new(encoding.encode(&name).unwrap(), frame)),
    );
    motion.to_bytes().unwrap()
}
