//! Has a C compiler judge a layout. Nothing is run, so the compiler may be for any target.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use dna_runtime::Endian;
use dna_runtime::sdna::Struct;

/// Bytes of each probe before its struct, which no alignment in the tests is above.
const MARKER_BYTES: usize = 128;

/// Panics unless `compiler` gives each struct, spelled like this, our size and offsets, and our bits to each bit-field.
pub fn assert_agreement(compiler: &mut Command, header: &Path, structs: &[(String, Struct<'_>)]) {
    let (mut program, mut probes) = (format!("#include {header:?}\n"), Vec::new());
    for (ty, entry) in structs {
        let mut claims = vec![
            format!("sizeof({ty}) == {}", entry.size()),
            format!("__alignof__({ty}) == {}", entry.align()),
        ];
        for member in entry.declared_members().filter(|member| !member.is_padding()) {
            let name = member.name();
            writeln!(program, "#undef {name}").unwrap();
            if let Some(bits) = member.bit_range() {
                let marker = format!("<probe {}>", probes.len());
                let number = probes.len();
                writeln!(program, "struct {{ char m[{MARKER_BYTES}]; {ty} s; }} probe{number} = {{ {marker:?}, {{ .{name} = -1 }} }};").unwrap();
                probes.push((marker, entry, name, bits));
                continue;
            }
            claims.push(format!("__builtin_offsetof({ty}, {name}) == {}", member.offset()));
            claims.extend(
                (member.size() > 0).then(|| format!("sizeof((({ty} *)0)->{name}) == {}", member.size())),
            );
        }
        claims.iter().for_each(|claim| writeln!(program, "_Static_assert({claim}, {claim:?});").unwrap());
    }
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("probe.c"), program).unwrap();
    let output =
        compiler.current_dir(folder.path()).args(["-w", "-c", "probe.c", "-o", "probe.o"]).output().unwrap();
    let errors: Vec<_> = str::from_utf8(&output.stderr)
        .unwrap()
        .lines()
        .filter(|line| line.contains("error"))
        .take(3)
        .collect();
    assert!(output.status.success(), "{}: {errors:#?}", header.display());

    let object = fs::read(folder.path().join("probe.o")).unwrap();
    for (marker, entry, name, bits) in probes {
        let start = object.windows(marker.len()).position(|window| window == marker.as_bytes()).unwrap()
            + MARKER_BYTES;
        let is_little = entry.sdna().endian() == Endian::Little;
        let is_set =
            |&bit: &usize| object[start + bit / 8] >> if is_little { bit % 8 } else { 7 - bit % 8 } & 1 == 1;
        let set: Vec<_> = (0..8 * entry.size()).filter(is_set).collect();
        assert_eq!(set, Vec::from_iter(bits), "{}.{name} in {}", entry.name(), header.display());
    }
}
