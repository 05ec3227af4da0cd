//! What makesdna knows of targets and their headers, against their compilers.

use std::collections::HashMap;
use std::fs;
use std::process::{Command, Stdio};

use makesdna::Builder;
use makesdna_tests::c_oracle::assert_agreement;
use makesdna_tests::outside::{c_compiler, succeed};

/// They tell of a processor's model, of flags, of a compiler's version or of its spelling of types.
const NO_CONCERN: &str = "FMT __FLT __DBL __LDBL __DECIMAL ATOMIC _FAST _LEAST SUFFIX _WIDTH__ OPENCL SYNC __GCC_ __GXX __tune \
    __k8 __core2 __pentium __i686 __code_model __SEG __seg _MATH __FXSR __MMX __SSE __SSSE __LAHF __PI __pi __NO_ __OBJC __PRAGMA \
    _PREFIX__ __VERSION__ __clang __llvm __CONSTANT __BITINT __BLOCKS __block __DYNAMIC __SSP __ENVIRONMENT __ARM_ __ARM64_ \
    __AARCH64_ __APCS __THUMB __VFP __WINT FLOAT128 __STDC_NO _EXECUTION cdecl call pascal __declspec null __strong __weak \
    __unsafe _M_IX86_FP __POPCNT __GNUC_MINOR __GNUC_PATCH _MSC_VER _MSC_FULL __CRC32 HAVE_ __k6 __nocona";

#[test]
#[ignore = "needs `clang`; CI runs it"]
fn the_predefined_macros_are_those_of_clang() {
    for triple in [
        "x86_64-pc-windows-msvc",
        "i686-pc-windows-msvc",
        "aarch64-pc-windows-msvc",
        "x86_64-pc-windows-gnu",
        "i686-pc-windows-gnu",
        "x86_64-apple-darwin",
        "aarch64-apple-darwin",
        "aarch64-linux-android",
        "armv7-linux-androideabi",
        "x86_64-linux-android",
        "wasm32-unknown-unknown",
        "wasm32-unknown-emscripten",
        "x86_64-unknown-linux-gnux32",
        "x86_64-unknown-linux-gnu",
        "i686-unknown-linux-gnu",
        "aarch64-unknown-linux-gnu",
    ] {
        let macros_of = |triple: &str| -> HashMap<String, String> {
            let text = succeed(
                Command::new("clang")
                    .arg(format!("--target={triple}"))
                    .args(["-dM", "-E", "-xc", "-"])
                    .stdin(Stdio::null()),
            );
            let lines = text.lines().filter_map(|line| line.strip_prefix("#define ")?.split_once(' '));
            let is_wanted = |name: &str| !NO_CONCERN.split_whitespace().any(|part| name.contains(part));
            lines.filter(|line| is_wanted(line.0)).map(|(name, value)| (name.into(), value.into())).collect()
        };
        let (own, mut header) = (macros_of(triple), String::from("struct Wrong { char none;\n"));
        for (name, value) in &own {
            let differs = if value.starts_with(char::is_numeric) && name != "__GNUC__" {
                format!("{name} != {value}")
            } else {
                "0".into()
            };
            header += &format!("#if !defined({name}) || {differs}\nchar wrong{name};\n#endif\n");
        }
        let others = [
            "x86_64-pc-windows-gnu",
            "i686-pc-windows-msvc",
            "aarch64-apple-darwin",
            "armv7-linux-androideabi",
            "x86_64-linux-gnu",
        ];
        let foreign: HashMap<_, _> =
            others.into_iter().flat_map(macros_of).filter(|(name, _)| !own.contains_key(name)).collect();
        foreign.keys().for_each(|name| header += &format!("#ifdef {name}\nchar extra{name};\n#endif\n"));
        let dna =
            Builder::new().target(triple.parse().unwrap()).header_text("a.h", header + "};").load().unwrap();
        assert_eq!(crate::members(dna.schema(), "Wrong"), "char none", "{triple}");
        assert!(own.len() > 40, "{own:?}");
    }
}

#[test]
fn the_compiler_gives_its_folders_its_macros_and_its_answers() {
    let header = "#include <stdio.h>\n#include <time.h>\n#include <limits.h>\n#include <stdint.h>
        struct A { FILE *file; struct tm when; int_fast16_t fast; uint64_t fixed; char name[CHAR_BIT];
        #if __has_builtin(__builtin_fabs) && !__has_attribute(no_such_thing) && __has_include(<stdio.h>) && defined(EOF)
        short answered;
        #endif
        };";
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.h");
    fs::write(&path, header).unwrap();
    let dna = Builder::new().header(&path).system_includes(true).load().unwrap();
    let entry = dna.schema().require_struct("A").unwrap();
    assert!(dna.warnings().is_empty() && entry.find_member("answered").is_some());
    assert_agreement(&mut c_compiler(), &path, &[("struct A".into(), entry)]);

    let foreign =
        Builder::new().header(&path).system_includes(true).target("s390x-unknown-linux-gnu".parse().unwrap());
    assert!(
        foreign.load().is_err_and(
            |error| error.to_string().contains("s390x") || error.to_string().contains("cannot read")
        )
    );
    let portable = "#include <stdint.h>\nstruct B { int64_t wide; uint64_t wider; };";
    Builder::new().header_text("b.h", portable).system_includes(true).strict(true).load().unwrap();
}

#[test]
#[ignore = "needs the headers of Linux in /usr/include/linux; CI runs it"]
fn the_c_compiler_agrees_on_the_headers_of_linux() {
    let (mut pending, mut checked) = (vec![std::path::PathBuf::from("/usr/include/linux")], 0);
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
            continue;
        }
        let text = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
        if !text.contains("struct")
            || !c_compiler().args(["-w", "-fsyntax-only"]).arg(&path).output().unwrap().status.success()
        {
            continue;
        }
        match Builder::new().header(&path).system_includes(true).load() {
            Ok(dna) => {
                let spelled = dna.schema().structs().map(|entry| (format!("struct {}", entry.name()), entry));
                let structs: Vec<_> =
                    spelled.filter(|(spelling, _)| text.contains(&format!("{spelling} {{"))).collect();
                assert_agreement(&mut c_compiler(), &path, &structs);
                checked += structs.len();
            }
            Err(error) => {
                let is_fair =
                    |message: &str| message.starts_with("no struct") || message.contains("65535 bytes");
                assert!(error.diagnostics().iter().all(|found| is_fair(found.message())), "{error}");
            }
        }
    }
    assert!(checked > 2000, "{checked}");
}
