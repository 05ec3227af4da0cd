//! Rust as people write it. The layouts are those of the compiler that builds this test.

use std::collections::BTreeSet;
use std::fs;
use std::mem::offset_of;
use std::process::Command;

use makesdna::Builder;
use makesdna_tests::outside::succeed;

use crate::{builder, members};

#[path = "../../headers/real.rs"]
#[allow(dead_code, clippy::non_minimal_cfg)]
mod real;

macro_rules! assert_layout {
    ($sdna:expr, $name:literal, $ty:ty: $($member:tt)*) => {
        let entry = $sdna.require_struct($name).unwrap();
        assert_eq!((entry.size(), entry.align()), (size_of::<$ty>(), align_of::<$ty>()), $name);
        $(
            let member = entry.find_member(stringify!($member)).or(entry.find_member(concat!("_", stringify!($member))));
            assert_eq!(member.unwrap().offset(), offset_of!($ty, $member), "{}.{}", $name, stringify!($member));
        )*
    };
}

#[test]
fn an_ordinary_source_file_has_the_layouts_of_rustc() {
    let dna = Builder::new().header("headers/real.rs").load().unwrap();
    let sdna = dna.schema();
    assert_layout!(sdna, "Everything", real::Everything:
        id pair corners precise ring bytes facing number aligned tight table port call counter long len end);
    assert_layout!(sdna, "Pair", real::Pair: 0 1);
    assert_layout!(sdna, "Ring_Pair_2", real::Ring<real::Pair>: len items next);
    assert_layout!(sdna, "Ring_u8_17", real::Bytes<17>: items next);
    assert_layout!(sdna, "Number", real::Number: whole point big);
    assert_layout!(sdna, "Tight", real::Tight: value);
    assert_layout!(sdna, "shapes_Point", real::shapes::Point: y);
    assert_layout!(sdna, "shapes_precise_Point", real::shapes::precise::Point: all);
    assert!(
        dna.warnings().len() == 1
            && dna.warnings()[0].message().contains("several structs are called `Point`")
    );
    assert_eq!(sdna.enums()[0].items, [("North".into(), 0), ("South".into(), 7)]);
}

#[test]
fn cfg_follows_the_target_and_the_features() {
    let header = "#[repr(C)] struct A { always: u8, #[cfg(windows)] windows: u8, #[cfg(target_arch = \"wasm32\")] wasm: u8,
        #[cfg(all(unix, target_os = \"macos\"))] mac: u8, #[cfg(feature = \"net\")] net: u8, #[cfg(test)] test: u8 }
        #[cfg(not(feature = \"net\"))] #[repr(C)] struct Offline { a: String }";
    for (triple, expected) in [
        ("x86_64-pc-windows-msvc", "windows"),
        ("wasm32-unknown-unknown", "wasm"),
        ("aarch64-apple-darwin", "mac"),
    ] {
        let dna = Builder::new()
            .target(triple.parse().unwrap())
            .cfg("feature=\"net\"")
            .header_text("a.rs", header)
            .load()
            .unwrap();
        assert_eq!(members(dna.schema(), "A"), format!("uchar always; uchar {expected}; uchar net"));
    }
}

#[test]
fn the_options_of_a_target_are_those_of_rustc() {
    let triples = "x86_64-unknown-linux-gnu x86_64-unknown-linux-gnux32 i686-unknown-linux-musl x86_64-pc-windows-msvc \
        i686-pc-windows-gnu aarch64-pc-windows-gnullvm aarch64-apple-darwin aarch64-apple-ios aarch64-linux-android \
        armv7-linux-androideabi armv7-unknown-linux-gnueabihf thumbv7em-none-eabihf riscv32imac-unknown-none-elf \
        riscv64gc-unknown-linux-gnu powerpc64le-unknown-linux-gnu s390x-unknown-linux-gnu x86_64-unknown-freebsd \
        wasm32-unknown-unknown wasm32-wasip1 wasm32-unknown-emscripten x86_64-unknown-uefi sparcv9-sun-solaris";
    let of_flags = ["debug_assertions", "panic", "target_abi", "target_feature", "target_has_atomic"];
    let options_of = |triple| {
        let printed = succeed(Command::new("rustc").args(["--print", "cfg", "--target", triple]));
        let lines = printed.lines().filter(|line| !of_flags.iter().any(|name| line.starts_with(name)));
        (triple, lines.map(String::from).collect::<BTreeSet<_>>())
    };
    let targets: Vec<_> = triples.split_whitespace().map(options_of).collect();
    let all: BTreeSet<_> = targets.iter().flat_map(|target| &target.1).collect();
    let fields: String =
        all.iter().enumerate().map(|(index, option)| format!("#[cfg({option})] m{index}: u8,")).collect();
    for (triple, expected) in &targets {
        let builder = Builder::new().target(triple.parse().unwrap()).strict(true);
        let dna = builder.header_text("a.rs", format!("#[repr(C)] struct A {{ {fields} }}")).load().unwrap();
        let entry = dna.schema().require_struct("A").unwrap();
        let found =
            all.iter().enumerate().filter(|(index, _)| entry.find_member(&format!("m{index}")).is_some());
        assert_eq!(&found.map(|(_, &option)| option.clone()).collect::<BTreeSet<_>>(), expected, "{triple}");
    }
}

#[test]
fn a_file_of_a_crate_sees_the_rest_of_it() {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in [
        ("Cargo.toml", ""),
        (
            "src/lib.rs",
            "mod net; #[path = \"odd.rs\"] mod types; pub use types::*; #[repr(C)] struct Other { text: String }",
        ),
        (
            "src/odd.rs",
            "pub type Port = u16; pub type c_long = i8; #[repr(C)] pub struct Address(pub [u8; 6]);",
        ),
        ("src/net/mod.rs", "mod packet; const LEN: usize = 3;"),
        (
            "src/net/packet.rs",
            "use crate::{Address, Port}; #[repr(C)] struct Packet { port: Port, to: Address, body: [crate::c_long; super::LEN] }",
        ),
    ] {
        fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
        fs::write(folder.path().join(path), text).unwrap();
    }
    let dna = builder().header(folder.path().join("src/net/packet.rs")).load().unwrap();
    assert_eq!(members(dna.schema(), "Packet"), "ushort port; Address to; int8_t body[3]; char _pad0[1]");
    assert!(dna.warnings().is_empty() && dna.inputs().iter().any(|input| input.ends_with("odd.rs")));

    let whole = builder().header(folder.path().join("src/lib.rs"));
    assert!(whole.load().unwrap_err().to_string().contains("`String` owns memory"));
    assert_eq!(whole.only(["net::packet::Packet"]).load().unwrap().chosen().collect::<Vec<_>>(), ["Packet"]);
}

#[test]
fn what_rustc_does_not_fix_or_makes_wider_is_refused() {
    for (member, cause) in [
        ("Loose", "lacks `#[repr(C)]`"),
        ("Ptr<[Loose]>", "lacks `#[repr(C)]`"),
        ("Ptr<[Typo]>", "unknown type `Typo`"),
        ("WithData", "variant with data"),
        ("*const [u8]", "holds a length too"),
        ("*const Slice", "holds a length too"),
        ("*const Tailed", "ends in a slice"),
        ("*mut dyn Send", "second address"),
        ("Option<*mut u8>", "no fixed layout"),
        ("Option<Option<fn()>>", "no fixed layout"),
        ("(u8, u32)", "no fixed layout"),
        ("Wrap<String>", "`String` here"),
    ] {
        let header = format!(
            "struct Loose(u8); #[repr(u8)] enum WithData {{ A(u8) }} type Slice = [u8]; struct Tailed(u8, [u8]);
             #[repr(C)] struct Wrap<T>(T); #[repr(C)] struct A {{ a: {member} }}"
        );
        let error = builder().header_text("a.rs", header).load().unwrap_err();
        assert!(error.diagnostics().len() == 1 && error.to_string().contains(cause), "{member}: {error}");
    }
}

#[test]
fn the_help_for_a_vec_can_be_followed() {
    for element in ["String", "Vec<String>", "[f32; 3]", "usize"] {
        let load =
            |ty: &str| builder().header_text("a.rs", format!("#[repr(C)] struct A {{ a: {ty} }}")).load();
        let error = load(&format!("Vec<{element}>")).unwrap_err().to_string();
        load(error.split("help: use `").nth(1).unwrap().split('`').next().unwrap()).unwrap();
    }
}
